"""The pass that learning without labels makes: a seeded sample of the whole collection, of bounded size."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from count2query.execution import tasks
from count2query.execution.parts import Part
from count2query.execution.workers import WorkerNeeds, Workers
from count2query.inputs.formats import FileSpan
from count2query.inputs.rows import Rows
from count2query.inputs.schemas import COLLECTION, RECORD_COLUMN, with_record_column
from count2query.inputs.sources import Input, of_files
from count2query.passes import recording
from count2query.passes.lots import LowestLots
from expander.analysis.analyzer import encodable

SAMPLE_CHARACTERS = 16_000_000  # some 45,000 passages of MS MARCO
_MAX_TEXT_CHARACTERS = 100_000  # so that a few books cannot fill the sample
_CHARACTERS_PER_PASSAGE = 20  # what a passage costs besides its text, which bounds the number of short ones
# Of files that are larger than this together, only some stripes are read, a quarter of it in all.
READ_WHOLE_BYTES = 512 << 20
_STRIPES = 2048
_COPY = "passages.jsonl"


@dataclass(frozen=True)
class _Request:
    seed: int
    characters: int
    copies: bool


class Sample(NamedTuple):
    texts: list[str]
    collection: Input  # the same passages, to be read again


def sample(collection: Input, seed: int, workers: Workers, folder: Path, reads_again: bool) -> Sample:
    """If the caller `reads_again` a source that can be read only once, such as a pipe, it is copied into `folder`."""
    request = _Request(
        seed, SAMPLE_CHARACTERS, reads_again and (collection.schema.keep_first or not collection.is_files)
    )
    folder.mkdir(exist_ok=True)
    workers.check(WorkerNeeds(folder, collection.paths))
    parts, size = tasks.split(collection, workers, folder)
    if size is not None and size > READ_WHOLE_BYTES:
        parts = iter(_in_stripes(list(parts), size, seed))
    running = tasks.run(
        _sample_part,
        parts,
        request,
        settings=asdict(request),
        workers=workers,
        folder=folder,
        label="sample",
        total=size,
    )
    drawn, copies = LowestLots(request.characters, cost_in_characters), []
    for part_folder, result in recording.checked(running, collection):
        drawn.add(result["drawn"])
        copies.append(part_folder / _COPY)
    texts = [text for _, text in drawn.lowest()]
    if not texts:
        raise collection.empty_error()
    copied = with_record_column(replace(COLLECTION, keeps_records=collection.schema.keeps_records))
    again = of_files(collection.name, tuple(copies), copied) if request.copies else collection
    return Sample(texts, again)


def _in_stripes(parts: list[Part], total: int, seed: int) -> list[Part]:
    """The stripes lie evenly over each file, wherever it was cut into parts. Packed files have to be read whole."""
    if any(span.stop is None for part in parts for span in part.spans):
        return parts
    period, width = total // _STRIPES, READ_WHOLE_BYTES // 4 // _STRIPES
    phase = int(np.random.default_rng(seed).integers(period))

    def stripes(span: FileSpan) -> list[FileSpan]:
        start, stop = span.start, span.stop or 0
        edges = ((edge, edge + width) for edge in range(start - (start - phase) % period, stop, period))
        return [span._replace(start=max(left, start), stop=min(right, stop)) for left, right in edges if right > start]

    return [replace(part, spans=tuple(stripe for span in part.spans for stripe in stripes(span))) for part in parts]


def _sample_part(part: Part, folder: Path, request: _Request) -> dict[str, Any]:
    # Some times its share of the sample, since a share of the bytes is only roughly one of the characters.
    room = min(request.characters, int(3 * request.characters * part.share) + 20 * _MAX_TEXT_CHARACTERS)
    drawn = LowestLots(room, cost_in_characters)
    with (folder / _COPY).open("wb") as copy:
        for rows in recording.read_and_record(part, folder):
            if request.copies:
                copy.write(_as_jsonl(rows))
            drawn.draw(rows.columns["id"], rows.texts(), request.seed, _MAX_TEXT_CHARACTERS)
    return {"drawn": drawn.lowest()}


def _as_jsonl(rows: Rows) -> bytes:
    names = [RECORD_COLUMN if role == "record" else role for role in rows.columns]
    records = (dict(zip(names, map(encodable, row), strict=True)) for row in zip(*rows.columns.values(), strict=True))
    return b"\n".join(map(orjson.dumps, records)) + b"\n"


def cost_in_characters(text: str) -> int:
    return len(text) + _CHARACTERS_PER_PASSAGE
