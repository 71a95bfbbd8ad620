"""Find an id that is used twice, across any number of parts, in bounded memory."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import orjson

from count2query.execution.parts import Part
from count2query.inputs.rows import Origin, Rows, repeated
from expander.analysis.analyzer import encodable
from expander.kernels.arrays import Array, pack
from expander.kernels.compiling import kernel

_HASHES, _IDS = "id-hashes.npy", "ids.jsonl"
_HASHES_AT_ONCE = 1 << 20


def read_and_record(part: Part, folder: Path) -> Iterator[Rows]:
    """The part's rows. Their ids are checked, and recorded in `folder` for `check` and `recorded`."""
    hashes = [np.zeros(0, np.uint64)]
    with (folder / _IDS).open("wb") as file:
        for rows in part.read():
            ids = rows.ids()
            hashes.append(hash_ids(ids))
            origin = [encodable(value) if isinstance(value, str) else value for value in rows.origin]
            file.write(orjson.dumps([origin, list(rows.lines), ids]) + b"\n")
            yield rows
    np.save(folder / _HASHES, np.sort(np.concatenate(hashes)))


def recorded(folder: Path) -> Iterator[Rows]:
    with (folder / _IDS).open("rb") as file:
        for origin, lines, ids in map(orjson.loads, file):
            yield Rows(Origin(*origin), lines, {"id": ids})


def check(folders: Sequence[Path]) -> None:
    """Each part's hashes are sorted, so one slice of the hash range can be read from all parts at a time."""
    total = sum((folder / _HASHES).stat().st_size // 8 for folder in folders)
    slices = total // _HASHES_AT_ONCE + 1
    for low, high in pairwise(2**64 * i // slices for i in range(slices + 1)):
        hashes = np.sort(np.concatenate([_between(folder, low, high - 1) for folder in folders]))
        if len(suspects := hashes[1:][hashes[1:] == hashes[:-1]]):
            _name_repeat(folders, suspects)


def _between(folder: Path, low: int, high: int) -> Array:
    hashes = np.load(folder / _HASHES, mmap_mode="r")
    return np.array(hashes[hashes.searchsorted(np.uint64(low)) : hashes.searchsorted(np.uint64(high), "right")])


def _name_repeat(folders: Sequence[Path], suspects: Array) -> None:
    """Raises, unless different ids merely share a hash."""
    seen: dict[str, tuple[Origin, int]] = {}
    for rows in (rows for folder in folders for rows in recorded(folder)):
        ids = rows.columns["id"]
        hashes = hash_ids(ids)
        for row in np.flatnonzero(suspects.take(suspects.searchsorted(hashes), mode="clip") == hashes).tolist():
            if ids[row] in seen:
                origin, line = seen[ids[row]]
                raise repeated("id", ids[row], origin.place(line), rows.origin.place(rows.lines[row]))
            seen[ids[row]] = rows.origin, rows.lines[row]


def hash_ids(ids: Sequence[str]) -> Array:
    """The same on every machine, and spread evenly."""
    hashes = np.empty(len(ids), np.uint64)
    _hash(*pack(ids), hashes)
    return hashes


@kernel
def _hash(data: Array, ends: Array, hashes: Array) -> None:
    for row in range(len(hashes)):
        value = np.uint64(1)
        for byte in data[ends[row] : ends[row + 1]]:
            value = (value ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(29)
        hashes[row] = value
