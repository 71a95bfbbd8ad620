"""The postings of a term that few documents hold. They can only be read in order.

Each is the gap from the last document above its code, in the widths that the list's header gives. A gap that is
too long for its width is bridged by fillers, whose code is 0.
"""

import numpy as np

from expander.kernels.arrays import CACHE_LINE, Array, Record
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import prefetch
from lucene_fields.postings import CODE_BITS, CODE_MASK
from lucene_fields.search.bit_packing import bit_length, read_bits, write_bits
from lucene_fields.search.layout import LIST_HEADER_BYTES, ListHeader

# A list that is being read. `doc` is the last document that was, and `position` and `end` count bits.
CURSOR_FIELDS = [(name, np.int64) for name in ("doc", "position", "end", "gap_bits", "code_bits")]
_LONGEST_GAP = 3  # in mean gaps. A bit more would cost more than the fillers that it saves.


@inlined
def write(entries: Array, docs: int, code_bits: int, data: Array, at: int) -> tuple[int, int, int]:
    """The file has so many `docs`. Returns the list's end, its size, and the width of its gaps."""
    gap_bits = bit_length(min(_LONGEST_GAP * docs // len(entries), docs - 1))
    longest_gap, width = (1 << gap_bits) - 1, gap_bits + code_bits
    position, pending, last_doc, size = 8 * at, 0, 0, len(entries)
    for entry in entries:
        gap = (entry >> CODE_BITS) - last_doc
        last_doc += gap
        while gap > longest_gap:
            position, pending = write_bits(data, position, width, longest_gap << code_bits, pending)
            gap -= longest_gap
            size += 1
        position, pending = write_bits(data, position, width, gap << code_bits | entry & CODE_MASK, pending)
    return (position + 7) >> 3, size, gap_bits


@inlined
def start(cursor: Record, header: ListHeader, header_at: int) -> None:
    cursor.doc, cursor.gap_bits, cursor.code_bits = 0, header.gap_bits, header.code_bits
    cursor.position = 8 * (header_at + LIST_HEADER_BYTES)
    cursor.end = cursor.position + header.size * (header.gap_bits + header.code_bits)


@inlined
def read_until(data: Array, cursor: Record, end_doc: int, entries: Array, size: int) -> int:
    """Read on up to `end_doc`, and add the postings and fillers to `size` entries. Returns their new number."""
    doc, position, end, code_bits = cursor.doc, cursor.position, cursor.end, cursor.code_bits
    width, code_mask = cursor.gap_bits + code_bits, (1 << code_bits) - 1
    while position < end:
        value = read_bits(data, position, width)
        if doc + (value >> code_bits) >= end_doc:
            break
        doc += value >> code_bits
        position += width
        entries[np.uint64(size)] = doc << CODE_BITS | value & code_mask
        size += 1
    # The next window will read about as much, and the processor does not follow so many short streams by itself.
    for ahead in range(0, ((position - cursor.position) >> 3) + CACHE_LINE, CACHE_LINE):
        prefetch(data, (position >> 3) + CACHE_LINE + ahead)
    cursor.doc, cursor.position = doc, position
    return size
