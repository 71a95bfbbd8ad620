"""Documents' ids: read them and compare them."""

import numpy as np

from expander.kernels.arrays import Array, Int64s, Ragged, Scalar, UInt8s
from expander.kernels.compiling import inlined, side_kernel
from expander.kernels.intrinsics import BLOCK, load_int64, trailing_zeros
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, place_in_block
from lucene_fields.search.mapping import MappedFiles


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


def read_ids(index: MappedFiles, docs: Array) -> Ragged:
    """A row for each of these numbers, which is empty for one that stands for no passage."""
    room = index.id_widths[docs >> BLOCK_BITS].sum() + BLOCK
    ids = Ragged(np.empty(room, np.uint8), np.zeros(len(docs) + 1, np.int64))
    _read_ids(index, docs, ids)
    return ids


def numbers_in(files: Array) -> Array:
    """All the numbers of some files that follow each other."""
    return BLOCK_DOCS * files["first_block"][:1].sum() + np.arange(BLOCK_DOCS * files["blocks"].sum())


@side_kernel
def _read_ids(index: MappedFiles, docs: Int64s, out: Ragged[UInt8s]) -> None:
    for row in range(len(docs)):
        start, end = id_span(index, docs[row])
        for i in range(end - start):
            out.values[out.offsets[row] + i] = index.data[start + i]
        out.offsets[row + 1] = out.offsets[row] + end - start
