"""The pass that learning without labels makes: a seeded sample of the whole collection, of bounded size."""

from collections.abc import Sequence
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
from expander.analysis.analyzer import encodable
from expander.kernels.arrays import Array

SAMPLE_CHARACTERS = 16_000_000  # some 45,000 passages of MS MARCO
_MAX_TEXT_CHARACTERS = 100_000  # so that a few books cannot fill the sample
_CHARACTERS_PER_PASSAGE = 20  # what a passage costs besides its text, which bounds the number of short ones
# Of files that are larger than this together, only some stripes are read, a quarter of it in all.
READ_WHOLE_BYTES = 512 << 20
_STRIPES = 2048
_COPY = "passages.jsonl"
_ODD_NUMBER = 0x9E3779B97F4A7C15

type _Drawn = tuple[int, str]  # a passage's lot, and its text


@dataclass(frozen=True)
class _Request:
    seed: int
    characters: int
    copies: bool


class Sample(NamedTuple):
    texts: list[str]
    collection: Input  # the same passages, to be read again


def sample(collection: Input, seed: int, workers: Workers, folder: Path, reads_again: bool) -> Sample:
    """The passages whose ids draw the lowest lots, so the sample does not depend on how the work was split.

    If the caller `reads_again` a source that can be read only once, such as a pipe, it is copied into `folder`.
    """
    is_files = bool(collection.paths) and all(path.is_file() for path in collection.paths)
    request = _Request(seed, SAMPLE_CHARACTERS, reads_again and (collection.schema.keep_first or not is_files))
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
    drawn, copies = list[_Drawn](), []
    for part_folder, result in recording.checked(running, collection):
        drawn = _lowest([*drawn, *map(tuple, result["drawn"])], request.characters)
        copies.append(part_folder / _COPY)
    if not drawn:
        raise collection.empty_error()
    copied = with_record_column(replace(COLLECTION, keeps_records=collection.schema.keeps_records))
    again = of_files(collection.name, tuple(copies), copied) if request.copies else collection
    return Sample([text for _, text in drawn], again)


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
    drawn, held, highest_lot = list[_Drawn](), 0, 2**64 - 1
    with (folder / _COPY).open("wb") as copy:
        for rows in recording.read_and_record(part, folder):
            ids, texts = rows.columns["id"], rows.texts()
            if request.copies:
                copy.write(_as_jsonl(rows))
            lots = lots_of(ids, request.seed)
            low = np.flatnonzero(lots <= highest_lot)
            new = [
                (lot, texts[row][:_MAX_TEXT_CHARACTERS])
                for lot, row in zip(lots[low].tolist(), low.tolist(), strict=True)
            ]
            drawn += new
            held += sum(_cost(text) for _, text in new)
            if held > 2 * room:
                drawn, held = _lowest(drawn, room), room
                highest_lot = drawn[-1][0]
    return {"drawn": [(lot, encodable(text)) for lot, text in _lowest(drawn, room)]}


def _as_jsonl(rows: Rows) -> bytes:
    names = [RECORD_COLUMN if role == "record" else role for role in rows.columns]
    records = (dict(zip(names, map(encodable, row), strict=True)) for row in zip(*rows.columns.values(), strict=True))
    return b"\n".join(map(orjson.dumps, records)) + b"\n"


def lots_of(ids: Sequence[str], seed: int) -> Array:
    return (recording.hash_ids(ids) ^ np.uint64(seed * _ODD_NUMBER % 2**64)) * np.uint64(_ODD_NUMBER)


def _lowest(drawn: list[_Drawn], characters: int) -> list[_Drawn]:
    drawn.sort()
    return drawn[: count_that_fill([text for _, text in drawn], characters)]


def count_that_fill(texts: Sequence[str], characters: int = SAMPLE_CHARACTERS) -> int:
    """How many of the first texts it takes to fill so many characters, or more than there are."""
    return int(np.searchsorted(np.cumsum(list(map(_cost, texts))), characters)) + 1


def _cost(text: str) -> int:
    return len(text) + _CHARACTERS_PER_PASSAGE
