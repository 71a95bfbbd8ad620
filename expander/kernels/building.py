"""Compile kernels into the cache, on several cores."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from typing import NamedTuple

from expander import cache
from expander.errors import Interrupted
from expander.kernels.processors import Processor

COMPILER = "expander.kernels.compiler"
_MOST_COMPILERS = 4  # with more, all would wait for the one that has the largest kernel


class CompileJob(NamedTuple):
    module: str
    kernel: str
    processors: list[Processor]


def build(jobs: Sequence[CompileJob]) -> None:
    """They are started in this order. No compiler outlives the call."""
    cache.announce_compiling()
    # Not by multiprocessing, which would run the user's script again, and which a Dask worker may not use.
    command = [sys.executable, "-P", "-m", COMPILER, str(cache.writable_folder()), json.dumps(jobs)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with ExitStack() as stack:
        errors = stack.enter_context(tempfile.TemporaryFile("w+", errors="replace"))
        queue, end = os.pipe()
        stack.callback(os.close, queue)
        with open(end, "wb") as numbers:
            numbers.write(b"".join(number.to_bytes(2) for number in range(len(jobs))))
        compilers = []
        for _ in range(min(len(jobs), os.process_cpu_count() or 1, _MOST_COMPILERS)):
            compiler = subprocess.Popen(command, stdin=queue, stdout=errors, stderr=errors, env=environment)
            compilers.append(stack.enter_context(compiler))
            stack.callback(compiler.kill)
        if any(compiler.wait() for compiler in compilers):
            errors.seek(0)
            raise _failure(errors.read().strip())
    cache.remove_unused()


def _failure(printed: str) -> Interrupted:
    cause = printed.rpartition("\n")[2] or "the compiler was killed"
    error = Interrupted(f"{cache.writable_folder()}: cannot compile into it ({cause}); check the disk and the memory")
    error.add_note(printed)  # for one who is changing a kernel; the command line does not show it
    return error
