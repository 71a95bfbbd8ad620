"""Documents' ids: read them, compare them, and find a document by its id."""

from collections.abc import Sequence

import numpy as np

from expander.kernels.arrays import Array, Int64s, Ragged, Scalar, UInt8s, UInt32s, pack, plain
from expander.kernels.compiling import inlined, side_kernel
from expander.kernels.intrinsics import load_int64, trailing_zeros
from lucene_fields.search import dictionary
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, place_in_block
from lucene_fields.search.mapping import MappedFiles

_CELLS_PER_ID = 2


@inlined
def id_start(index: MappedFiles, doc: Scalar) -> int:
    block = np.uint64(doc >> BLOCK_BITS)
    return index.id_starts[block] + place_in_block(doc) * index.id_widths[block]


@inlined
def id_span(index: MappedFiles, doc: Scalar) -> tuple[int, int]:
    """Where the id lies in the data, without its padding."""
    start = id_start(index, doc)
    end = start + index.id_widths[np.uint64(doc >> BLOCK_BITS)]
    while end > start and not index.data[np.uint64(end - 1)]:
        end -= 1
    return start, end


@inlined
def has_smaller_id(index: MappedFiles, one: Scalar, other: Scalar) -> bool:
    """As UTF-8 bytes."""
    start, other_start = id_start(index, one), id_start(index, other)
    width, other_width = index.id_widths[np.uint64(one >> BLOCK_BITS)], index.id_widths[np.uint64(other >> BLOCK_BITS)]
    for at in range(0, max(width, other_width), 8):
        first = _eight_bytes(index.data, start, at, width)
        second = _eight_bytes(index.data, other_start, at, other_width)
        if first != second:
            differing_byte = trailing_zeros(first ^ second) & ~7
            return first >> differing_byte & 0xFF < second >> differing_byte & 0xFF
    return False


@inlined
def _eight_bytes(data: Array, start: int, at: int, width: int) -> int:
    """Of an id, from `at` on, with zeros past its width."""
    if at >= width:
        return 0
    word = load_int64(data, start + at)
    return word if width - at >= 8 else word & ((1 << 8 * (width - at)) - 1)


class IdTable:
    """A hash table of an index's ids. It is not stored, since only filters and changes need it."""

    def __init__(self, index: MappedFiles) -> None:
        self._index = plain(index)
        self._cells = np.zeros(_CELLS_PER_ID * index.total("documents") + 1, np.uint32)
        _insert_all(self._index, self._cells)

    def find(self, ids: Sequence[str]) -> Array:
        """The number of each id's document, or -1."""
        docs = np.empty(len(ids), np.int64)
        _find_all(self._index, self._cells, plain(pack(ids)), docs)
        return docs


@side_kernel
def _insert_all(index: MappedFiles, cells: UInt32s) -> None:
    for doc in range(BLOCK_DOCS * len(index.norms)):
        start, end = id_span(index, doc)
        if end > start:
            dictionary.insert(cells, dictionary.hash_of(index.data, start, end), doc)


@side_kernel
def _find_all(index: MappedFiles, cells: UInt32s, ids: Ragged[UInt8s], docs: Int64s) -> None:
    for i in range(len(docs)):
        wanted, length = ids.offsets[i], ids.offsets[i + 1] - ids.offsets[i]
        cell = dictionary.first_cell(dictionary.hash_of(ids.values, wanted, wanted + length), len(cells))
        while cells[cell]:
            start, end = id_span(index, np.int64(cells[cell]) - 1)
            if end - start == length and dictionary.are_equal(index.data, start, ids.values, wanted, length):
                break
            cell = dictionary.next_cell(cell, len(cells))
        docs[i] = np.int64(cells[cell]) - 1
