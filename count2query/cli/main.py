"""The `count2query` command, and how any failure of it reaches the user."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from count2query.cli import building, demo, evaluating, inspecting, reranking, searching
from expander.errors import InputError


class Parser(argparse.ArgumentParser):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"allow_abbrev": False, **options})

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}; see `{self.prog} --help`\n")


def make_parser() -> Parser:
    parser = Parser("count2query", description="Document expansion for BM25, learned by counting.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (building, searching, reranking, evaluating, inspecting):
        module.add_commands(commands)
    demo.add_commands(commands, dispatch)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    return guarded(lambda: dispatch(argv))


def script(*command: str) -> NoReturn:
    """`main`, in a process that is ours alone."""
    # Reading makes millions of small objects with no cycles, which the collector would keep walking.
    gc.set_threshold(200_000)
    # Dask's client logs a traceback for a lost scheduler, which we report in a line.
    logging.getLogger("distributed.client").disabled = True
    status = main([*command, *sys.argv[1:]])
    gc.freeze()  # nor need it walk them at exit
    sys.exit(status)


def dispatch(argv: Sequence[str] | None) -> None:
    options = vars(make_parser().parse_args(argv))
    options.pop("command")(**options)


def guarded(work: Callable[[], object]) -> int:
    """Run a command. Results go to standard output; notes and errors, a line each, to standard error."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log, handler = logging.getLogger("count2query"), logging.StreamHandler()
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        work()
        sys.stdout.flush()
    except InputError as error:
        return _fail(str(error))
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # or Python complains again at exit
        return 141
    except OSError as error:
        return _fail(
            f"{error.filename}: {error.strerror}; check the path and its permissions" if error.filename else str(error)
        )
    except MemoryError:
        return _fail("out of memory; use fewer --threads, or a larger machine")
    except KeyboardInterrupt:
        return _fail("stopped, and nothing was replaced; the same command goes on from its finished parts", 130)
    finally:
        log.removeHandler(handler)
    return 0


def _fail(message: str, status: int = 1) -> int:
    print("count2query: error:", " ".join(message.splitlines()), file=sys.stderr)
    return status
