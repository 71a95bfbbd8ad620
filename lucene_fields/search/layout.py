"""The layout of a posting file, which holds all that search needs of up to a million documents.

    a header       FILE_HEADER; its offsets count from the start of the file
    the norms      a byte for each block: its documents' length, as Lucene encodes it
    the id starts  an offset into the ids for each block, and one more
    a dictionary   a hash table of offsets into the terms; see dictionary.py
    the terms      for each, its spelling, END_OF_TERM, its ListHeader, and its sparse or dense list
    the ids        each padded with zeros to the longest of its block
    a checksum     see checksums.py

Documents are numbered by length, shortest first, and each length starts a new *block* of 64 numbers. So a score's
length norm is found in an array small enough to stay in the processor's cache, and a bound for a run of documents is
tight. A number that is left over, or deleted, has an empty id and no posting. A *window* is the run ranked at once.

Postings hold counts and no scores, so one file serves any k1, b, lambda and gamma. All numbers are little-endian.
"""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Scalar
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import load_int64, store_int64

SUFFIX = ".postings"
BLOCK_BITS, WINDOW_BITS = 6, 14
BLOCK_DOCS, WINDOW_DOCS = 1 << BLOCK_BITS, 1 << WINDOW_BITS
WINDOW_BLOCKS = WINDOW_DOCS // BLOCK_DOCS
MAX_DOCUMENTS = 1_000_000  # in a file, so that a gap and a code fit in 56 bits
END_OF_TERM = 0xFF  # which UTF-8 never has
LIST_HEADER_BYTES = 8

FILE_COUNTS = ("documents", "tokens", "body_postings", "exp_postings", "blocks", "dictionary_cells")
FILE_OFFSETS = ("norms_at", "id_starts_at", "dictionary_at", "terms_at", "ids_at")
FILE_HEADER = np.dtype([(name, "<i8") for name in (*FILE_COUNTS, *FILE_OFFSETS)])

_COUNT_BITS, _WIDTH_BITS = 22, 6


@inlined
def place_in_block(doc: Scalar) -> Scalar:
    return doc & (BLOCK_DOCS - 1)  # `%` would cost five more instructions, to be right for negative numbers


@inlined
def place_in_window(doc: Scalar) -> Scalar:
    return np.uint64(doc & (WINDOW_DOCS - 1))


class ListHeader(NamedTuple):
    """Stored as one 64-bit integer, with the first field in the highest bits."""

    is_in_body: Scalar  # of any document here
    document_frequency: Scalar  # in the body, or if it is in none, in `exp`
    size: Scalar  # the postings, and a sparse list's fillers
    gap_bits: Scalar  # 0 for a dense list
    code_bits: Scalar


@inlined
def write_list_header(data: Array, at: int, header: ListHeader) -> None:
    value = header.is_in_body << _COUNT_BITS | header.document_frequency
    value = value << _COUNT_BITS | header.size
    value = value << _WIDTH_BITS | header.gap_bits
    store_int64(data, at, value << _WIDTH_BITS | header.code_bits)


@inlined
def read_list_header(data: Array, at: int) -> ListHeader:
    value, code_bits = divmod(load_int64(data, at), 1 << _WIDTH_BITS)
    value, gap_bits = divmod(value, 1 << _WIDTH_BITS)
    value, size = divmod(value, 1 << _COUNT_BITS)
    is_in_body, document_frequency = divmod(value, 1 << _COUNT_BITS)
    return ListHeader(is_in_body, document_frequency, size, gap_bits, code_bits)
