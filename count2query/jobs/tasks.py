"""Run one task for each part of a job. A part's folder appears only when it is whole, and is then kept."""

import shutil
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import orjson

from count2query.formats import parts
from count2query.formats.parts import Part
from count2query.formats.schemas import Schema
from count2query.formats.sources import Source
from count2query.jobs.disk import sync_folder
from count2query.jobs.progress import progress
from count2query.jobs.workers import Workers
from expander import json_files
from expander.manifest import FORMAT_VERSION

_RESULT = "result.json"
_CUT_FOR = "cut-for-"

type Task = Callable[[Any, Path, Any], dict[str, Any]]


class Piece(Protocol):
    @property
    def size(self) -> int: ...

    def fingerprint(self) -> str: ...


class Finished(NamedTuple):
    folder: Path
    result: dict[str, Any]


def split(source: Source, schema: Schema, workers: Workers, folder: Path) -> tuple[Iterator[Part], int | None]:
    """A job that goes on is cut as it first was, however many workers it has now."""
    counts = [int(path.name.removeprefix(_CUT_FOR)) for path in folder.glob(f"{_CUT_FOR}*")] or [workers.count]
    (folder / f"{_CUT_FOR}{counts[0]}").touch()
    return parts.split(source, schema, counts[0])


def run(
    task: Task, pieces: Iterable[Piece], context: Any, *, settings: Any, workers: Workers, folder: Path, label: str,
    total: int | None,
) -> Iterator[Finished]:  # fmt: skip
    """Call `task(part, its folder, context)` for each part that no earlier run finished with these `settings`."""
    job = json_files.digest([FORMAT_VERSION, task.__name__, settings])[:16]
    for entry in folder.iterdir():
        if not entry.name.startswith((job, _CUT_FOR)) or "." in entry.name:
            shutil.rmtree(entry, ignore_errors=True)

    def named() -> Iterator[tuple[Piece, Path]]:
        for number, part in enumerate(pieces):
            place = folder / f"{job}-{number}-{part.fingerprint()[:16]}"
            for stale in set(folder.glob(f"{job}-{number}-*")) - {place}:
                shutil.rmtree(stale, ignore_errors=True)
            yield part, place

    with progress(label, total, "B") as bar, workers.sharing(context, folder) as shared:
        for finished, size in workers.map(_once, named(), task, shared):
            bar.update(size)
            yield finished


def _once(item: tuple[Piece, Path], task: Task, context: Any) -> tuple[Finished, int]:
    part, folder = item
    if not folder.exists():
        # Under a name of its own, since a worker that was given up for lost may still be writing.
        attempt = folder.with_suffix(f".{uuid.uuid4().hex}")
        attempt.mkdir()
        (attempt / _RESULT).write_bytes(orjson.dumps(task(part, attempt, context)))
        sync_folder(attempt)
        with suppress(OSError):
            attempt.rename(folder)
    return Finished(folder, orjson.loads((folder / _RESULT).read_bytes())), part.size
