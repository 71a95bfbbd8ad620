"""The `count2query` command, and how any failure of it reaches the user."""

import argparse
import gc
import logging
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import count2query
from count2query.cli import building, changing, compiling, demo, evaluating, inspecting, reranking, searching
from count2query.cli.printing import escaped
from expander.errors import InputError


class _StoreOnce(argparse.Action):
    """argparse would keep the last of `--collection a --collection b`, and drop the first without a word."""

    def __call__(self, parser: Any, namespace: Any, values: Any, flag: str | None = None) -> None:
        if parser.given.setdefault(self.dest, repr(values)) != repr(values):
            parser.error(f"{flag} is given twice, and takes one value")
        setattr(namespace, self.dest, values)


class Parser(argparse.ArgumentParser):
    """For one command line."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **{"allow_abbrev": False, **options})
        self.given: dict[str, Any] = {}
        self.register("action", None, _StoreOnce)

    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {escaped(message)}; see `{self.prog} --help`\n")


class _EscapingFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return escaped(vars(record)["with_flags"])


def make_parser() -> Parser:
    parser = Parser("count2query", description="Document expansion for BM25, learned by counting.")
    parser.add_argument("--version", action="version", version=f"count2query {count2query.__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for module in (building, changing, searching, reranking, evaluating, inspecting, compiling):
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
    handler.setFormatter(_EscapingFormatter())
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        work()
        sys.stdout.flush()
    except InputError as error:
        return _fail(error.with_flags)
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
    print("count2query: error:", escaped(message), file=sys.stderr)
    return status
