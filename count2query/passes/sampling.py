"""The pass that learning without labels makes: a seeded sample of the whole collection, of bounded size."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import orjson

from count2query.execution import tasks
from count2query.execution.parts import Part
from count2query.execution.workers import WorkerNeeds, Workers
from count2query.inputs.schemas import COLLECTION
from count2query.inputs.sources import Input, of_files
from count2query.passes import recording
from expander.analysis.analyzer import encodable

SAMPLE_CHARACTERS = 16_000_000  # some 45,000 passages of MS MARCO
_MAX_TEXT_CHARACTERS = 100_000  # so that a few books cannot fill the sample
_CHARACTERS_PER_PASSAGE = 20  # what a passage costs besides its text, which bounds the number of short ones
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
    again = of_files(collection.name, tuple(copies), COLLECTION) if request.copies else collection
    return Sample([text for _, text in drawn], again)


def _sample_part(part: Part, folder: Path, request: _Request) -> dict[str, Any]:
    # Some times its share of the sample, since a share of the bytes is only roughly one of the characters.
    room = min(request.characters, int(3 * request.characters * part.share) + 20 * _MAX_TEXT_CHARACTERS)
    drawn, held, highest_lot = list[_Drawn](), 0, 2**64 - 1
    with (folder / _COPY).open("wb") as copy:
        for rows in recording.read_and_record(part, folder):
            ids, texts = rows.columns["id"], rows.texts()
            if request.copies:
                records = ({"id": docid, "text": encodable(text)} for docid, text in zip(ids, texts, strict=True))
                copy.write(b"\n".join(map(orjson.dumps, records)) + b"\n")
            lots = (recording.hash_ids(ids) ^ np.uint64(request.seed * _ODD_NUMBER % 2**64)) * np.uint64(_ODD_NUMBER)
            low = np.flatnonzero(lots <= highest_lot)
            new = [
                (lot, texts[row][:_MAX_TEXT_CHARACTERS])
                for lot, row in zip(lots[low].tolist(), low.tolist(), strict=True)
            ]
            drawn += new
            held += sum(map(_cost, new))
            if held > 2 * room:
                drawn, held = _lowest(drawn, room), room
                highest_lot = drawn[-1][0]
    return {"drawn": [(lot, encodable(text)) for lot, text in _lowest(drawn, room)]}


def _lowest(drawn: list[_Drawn], characters: int) -> list[_Drawn]:
    """Those with the lowest lots, up to the one that fills so many characters."""
    drawn.sort()
    filled = np.cumsum(list(map(_cost, drawn)))
    return drawn[: np.searchsorted(filled, characters) + 1]


def _cost(drawn: _Drawn) -> int:
    return len(drawn[1]) + _CHARACTERS_PER_PASSAGE
