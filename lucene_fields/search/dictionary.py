"""A file's hash table of terms. A cell has 4 bytes: 0, or 1 more than the offset of a spelling among the terms.

It uses linear probing, and is half full. The hash is part of the format.
"""

import numpy as np

from expander.kernels.arrays import Array, Record
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import load_uint32, prefetch
from lucene_fields.search.layout import END_OF_TERM

CELLS_PER_TERM = 2
ABSENT = -1
_FNV_OFFSET, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_MIXER = np.uint64(0x9E3779B97F4A7C15)


@inlined
def hash_of(text: Array, start: int, end: int) -> int:
    """The top 30 bits of 64-bit FNV-1a, multiplied once more so that the last byte reaches them."""
    value = _FNV_OFFSET
    for i in range(start, end):
        value = (value ^ np.uint64(text[np.uint64(i)])) * _FNV_PRIME
    return np.int64(value * _MIXER >> np.uint64(34))  # type: ignore[return-value]


@inlined
def first_cell(hashed: int, cells: int) -> int:
    return hashed * cells >> 30


@inlined
def next_cell(cell: int, cells: int) -> int:
    return cell + 1 if cell + 1 < cells else 0


@inlined
def insert(table: Array, hashed: int, value: int) -> None:
    cell = first_cell(hashed, len(table))
    while table[cell]:
        cell = next_cell(cell, len(table))
    table[cell] = value + 1


@inlined
def find_in_each(data: Array, files: Array, text: Array, start: int, end: int, found: Array) -> None:
    """For each file, the offset of the term's list header, or ABSENT.

    Nearly all the cost is waiting for memory, so each step is taken for all the files before the next.
    """
    hashed = hash_of(text, start, end)
    for file in files:
        prefetch(data, file.dictionary_at + 4 * first_cell(hashed, file.dictionary_cells))
    for file in files:
        prefetch(data, spelling_at(data, file, first_cell(hashed, file.dictionary_cells)))
    for number, file in enumerate(files):
        cell = first_cell(hashed, file.dictionary_cells)
        at = spelling_at(data, file, cell)
        while at != ABSENT and not _is_spelled(data, at, text, start, end):
            cell = next_cell(cell, file.dictionary_cells)
            at = spelling_at(data, file, cell)
        found[number] = ABSENT if at == ABSENT else at + end - start + 1


@inlined
def spelling_at(data: Array, file: Record, cell: int) -> int:
    value = load_uint32(data, file.dictionary_at + 4 * cell)
    return file.terms_at + value - 1 if value else ABSENT


@inlined
def spelling_end(data: Array, at: int) -> int:
    while data[np.uint64(at)] != END_OF_TERM:
        at += 1
    return at


@inlined
def are_equal(one: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """It reads no further than the first difference."""
    same = 0
    while same < length and one[np.uint64(start + same)] == other[np.uint64(other_start + same)]:
        same += 1
    return same == length


@inlined
def _is_spelled(data: Array, at: int, text: Array, start: int, end: int) -> bool:
    return are_equal(data, at, text, start, end - start) and data[at + end - start] == END_OF_TERM
