"""Run one task for each part of a job. A part's folder appears only when it is whole, and is then kept."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import orjson

from count2query.execution import parts
from count2query.execution.parts import Part
from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.inputs.sources import Input
from count2query.output.disk import sync_folder
from expander import json_files

_RESULT = "result.json"
_PARTS_VERSION = 3  # of what tasks leave in their folders; a job goes on only from parts of this version
_CUT_FOR = "cut-for-"
EARLIER_PASS = "earlier-pass"  # a folder among the parts, for those of a pass that the job made first

type Task = Callable[[Any, Path, Any], dict[str, Any]]


class WorkItem(Protocol):
    """A part of a collection, or a shard."""

    @property
    def size(self) -> int: ...

    def fingerprint(self) -> str: ...


class FinishedPart(NamedTuple):
    folder: Path
    result: dict[str, Any]


def split(source: Input, workers: Workers, folder: Path) -> tuple[Iterator[Part], int | None]:
    """A job that goes on is cut as it first was, however many workers it has now."""
    counts = [int(path.name.removeprefix(_CUT_FOR)) for path in folder.glob(f"{_CUT_FOR}*")] or [workers.count]
    (folder / f"{_CUT_FOR}{counts[0]}").touch()
    return parts.split(source, counts[0])


def run(
    task: Task, items: Iterable[WorkItem], context: Any, *, settings: Any, workers: Workers, folder: Path, label: str,
    total: int | None,
) -> Iterator[FinishedPart]:  # fmt: skip
    """Call `task(part, its folder, context)` for each part that no earlier run finished with these `settings`."""
    job = json_files.digest([_PARTS_VERSION, task.__name__, settings])[:16]
    for entry in folder.iterdir():
        if not entry.name.startswith((job, _CUT_FOR, EARLIER_PASS)) or "." in entry.name:
            shutil.rmtree(entry, ignore_errors=True)

    def named() -> Iterator[tuple[WorkItem, Path]]:
        for number, part in enumerate(items):
            place = folder / f"{job}-{number}-{part.fingerprint()[:16]}"
            for stale in set(folder.glob(f"{job}-{number}-*")) - {place}:
                shutil.rmtree(stale, ignore_errors=True)
            yield part, place

    with progress(label, total, "B") as bar, workers.sharing(context, folder) as shared:
        for finished, size in workers.map(_once, named(), task, shared):
            bar.update(size)
            yield finished


def _once(item: tuple[WorkItem, Path], task: Task, context: Any) -> tuple[FinishedPart, int]:
    part, folder = item
    if not folder.exists():
        # Under a name of its own, since a worker that was given up for lost may still be writing.
        attempt = folder.with_suffix(f".{uuid.uuid4().hex}")
        attempt.mkdir()
        (attempt / _RESULT).write_bytes(orjson.dumps(task(part, attempt, context)))
        sync_folder(attempt)
        with suppress(OSError):
            attempt.rename(folder)
    return FinishedPart(folder, orjson.loads((folder / _RESULT).read_bytes())), part.size
