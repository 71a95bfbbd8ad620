"""What each part records of the rows that it read, and the checks of the whole collection that use that.

An id that is used twice is found from sorted hashes on disk, so memory stays bounded for any number of parts.
"""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import orjson

from count2query.execution.parts import Part
from count2query.execution.tasks import FinishedPart
from count2query.inputs.rows import Origin, Rows, repeated_id
from count2query.inputs.schemas import Schema
from count2query.inputs.sources import Input
from expander.kernels.arrays import Array, Int64s, UInt8s, UInt64s, pack
from expander.kernels.compiling import kernel

_HASHES, _IDS, _LEFT_OUT = "id-hashes.npy", "ids.jsonl", "left-out.json"
_HASHES_AT_ONCE = 1 << 20
# A few bytes of gzip can repeat an id without end. So ids are also checked on the way, whenever their number has grown
# so many times, which adds little to the cost of checking them once.
_GROWTH_BETWEEN_CHECKS = 4


def read_and_record(part: Part, folder: Path) -> Iterator[Rows]:
    hashes, count, next_check = [np.zeros(0, np.uint64)], 0, 1
    left_out: dict[str, None] = {}
    with (folder / _IDS).open("wb") as file:
        for rows in part.read():
            ids = rows.ids()
            # As bytes in hex, because JSON cannot hold a path that is not UTF-8.
            name, path = (os.fsencode(text).hex() for text in (rows.origin.name, rows.origin.path))
            file.write(orjson.dumps([name, rows.origin.unit, path, rows.origin.start, list(rows.lines), ids]) + b"\n")
            left_out.update(dict.fromkeys(rows.left_out if part.spans else ()))  # the client reports what it read
            hashes.append(hash_ids(ids))
            count += len(ids)
            if count >= next_check:
                file.flush()
                _check_hashes(np.concatenate(hashes), [folder], part.schema)
                next_check = _GROWTH_BETWEEN_CHECKS * count
            yield rows
    np.save(folder / _HASHES, np.sort(np.concatenate(hashes)))
    (folder / _LEFT_OUT).write_bytes(orjson.dumps(list(left_out)))


def recorded_ids(folder: Path) -> Iterator[Rows]:
    with (folder / _IDS).open("rb") as file:
        for name, unit, path, start, lines, ids in map(orjson.loads, file):
            origin = Origin(os.fsdecode(bytes.fromhex(name)), unit, os.fsdecode(bytes.fromhex(path)), start)
            yield Rows(origin, lines, {"id": ids})


def checked(parts: Iterable[FinishedPart], collection: Input) -> Iterator[FinishedPart]:
    """The same parts. On the way, a repeated id is refused; at the end, columns that were left out are reported."""
    folders, next_check = list[Path](), 2
    for part in parts:
        folders.append(part.folder)
        if len(folders) == next_check:
            _check_parts(folders, collection.schema)
            next_check *= _GROWTH_BETWEEN_CHECKS
        yield part
    if folders:
        _check_parts(folders, collection.schema)
    left_out = (name for folder in folders for name in orjson.loads((folder / _LEFT_OUT).read_bytes()))
    collection.report_left_out(dict.fromkeys(left_out))


def _check_parts(folders: Sequence[Path], schema: Schema) -> None:
    """Each part's hashes are sorted, so one slice of the hash range can be read from all parts at a time."""
    total = sum((folder / _HASHES).stat().st_size // 8 for folder in folders)
    slices = total // _HASHES_AT_ONCE + 1
    for low, high in pairwise(2**64 * i // slices for i in range(slices + 1)):
        _check_hashes(np.concatenate([_between(folder, low, high - 1) for folder in folders]), folders, schema)


def _between(folder: Path, low: int, high: int) -> Array:
    hashes = np.load(folder / _HASHES, mmap_mode="r")
    return np.array(hashes[hashes.searchsorted(np.uint64(low)) : hashes.searchsorted(np.uint64(high), "right")])


def _check_hashes(hashes: Array, folders: Sequence[Path], schema: Schema) -> None:
    """Raises if an id is repeated. Different ids may merely share a hash, so the ids themselves decide."""
    hashes.sort()
    suspects = hashes[1:][hashes[1:] == hashes[:-1]]
    seen: dict[str, tuple[Origin, int]] = {}
    for rows in (rows for folder in folders for rows in recorded_ids(folder)) if len(suspects) else ():
        ids = rows.columns["id"]
        for row in np.flatnonzero(np.isin(hash_ids(ids), suspects)).tolist():
            if ids[row] in seen:
                origin, line = seen[ids[row]]
                by_flag = schema.offer("keep_first", ", or give {}")
                raise repeated_id(ids[row], origin.place(line), rows.origin.place(rows.lines[row]), by_flag)
            seen[ids[row]] = rows.origin, rows.lines[row]


def hash_ids(ids: Sequence[str]) -> Array:
    """The same on every machine, and spread evenly. Samples are drawn by it, so another would change every table."""
    hashes = np.empty(len(ids), np.uint64)
    _hash(*pack(ids), hashes)
    return hashes


@kernel
def _hash(data: UInt8s, offsets: Int64s, hashes: UInt64s) -> None:
    for row in range(len(hashes)):
        value = np.uint64(1)
        for byte in data[offsets[row] : offsets[row + 1]]:
            value = (value ^ np.uint64(byte)) * np.uint64(0x9E3779B97F4A7C15)
            value ^= value >> np.uint64(29)
        hashes[row] = value
