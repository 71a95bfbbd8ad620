"""Time a whole process, and print figures beside a peer's."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Timed:
    seconds: float
    megabytes: float  # peak resident memory, mapped files included
    output: str

    @property
    def answer(self) -> Any:
        return json.loads(self.output.splitlines()[-1])


def timed(*command: object, cores: int, repeats: int = 1) -> Timed:
    """The median run of a command that may use only `cores` cores."""
    runs = [_once(list(map(str, command)), cores) for _ in range(repeats)]
    middle = statistics.median_low(run.seconds for run in runs)
    return next(run for run in runs if run.seconds == middle)


def module(name: str, *arguments: object, cores: int, repeats: int = 1) -> Timed:
    return timed(sys.executable, "-m", name, *arguments, cores=cores, repeats=repeats)


def _once(command: list[str], cores: int) -> Timed:
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
        start = time.perf_counter()
        child = subprocess.Popen(
            command, stdout=out, stderr=errors, preexec_fn=lambda: os.sched_setaffinity(0, allowed)
        )
        _, child.returncode, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        errors.seek(0)
        if child.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{errors.read()[-2000:]}")
        return Timed(seconds, usage.ru_maxrss / 1024, out.read())


def megabytes_on_disk(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 2**20


@dataclass(frozen=True)
class Measurement:
    task: str
    system: str
    value: float
    unit: str  # a time, so lower is better
    speedup: float  # the task's first system's time over this one's
    memory: float | None
    disk: float | None


@dataclass
class Report:
    figures: list[Measurement] = field(default_factory=list)

    def add(
        self, task: str, system: str, value: float, unit: str, memory: float | None = None, disk: float | None = None
    ) -> None:
        baseline = next((figure.value for figure in self.figures if figure.task == task), value)
        self.figures.append(Measurement(task, system, value, unit, baseline / value, memory, disk))
        sizes = "".join(f"{size:8,.0f} MB {kind}" for size, kind in ((memory, "memory"), (disk, "disk")) if size)
        print(f"{task:30}{system:28}{value:10,.2f} {unit:3}{baseline / value:8.2f}x{sizes}", flush=True)

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(list(map(asdict, self.figures)), indent=1))
