"""Write a segment's documents as a posting file."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from expander.bm25 import norms_of
from expander.kernels.arrays import Array, Int64s, Ragged, UInt8s, UInt32s, offsets_of, row_of
from expander.kernels.compiling import inlined, kernel
from lucene_fields.checksums import write_checked
from lucene_fields.postings import BYTE_BITS, BYTE_MASK, CODE_MASK, SegmentDocuments, invert
from lucene_fields.search import dense_lists, dictionary, layout, sparse_lists
from lucene_fields.search.bit_packing import bit_length
from lucene_fields.search.layout import BLOCK_DOCS, END_OF_TERM, LIST_HEADER_BYTES, ListHeader, place_in_block

_SPARE_BYTES = 16  # after the last part, since kernels read several bytes at a time
_MOST_BYTES_PER_POSTING, _MOST_BYTES_PER_TERM = 16, 48  # fillers and bitmaps included
_TOTALS = np.dtype([(name, np.int64) for name in ("terms", "size", "tokens", "body_postings", "exp_postings")])


class WrittenTerms(NamedTuple):
    """The terms' part of a file, while it grows."""

    data: UInt8s
    starts: Int64s  # of each term in the data
    totals: Annotated[Array, _TOTALS]  # one record

    @classmethod
    def room_for(cls, terms: int, spelling_bytes: int, postings: int) -> WrittenTerms:
        """The part that is never written takes no memory."""
        room = _MOST_BYTES_PER_POSTING * postings + _MOST_BYTES_PER_TERM * terms + spelling_bytes
        return cls(np.empty(room, np.uint8), np.empty(terms, np.int64), np.zeros(1, _TOTALS))


def write_posting_file(documents: SegmentDocuments, path: Path, rows: Array | None = None) -> None:
    """Of all the `documents`, or of those `rows`: at least one, and at most `layout.MAX_DOCUMENTS`."""
    rows = np.arange(documents.ids.rows) if rows is None else rows
    order, norms = _number_by_length(rows, norms_of(documents.lengths[rows]))
    lists = invert(documents.entries, documents.terms.rows, order)
    terms = WrittenTerms.room_for(lists.rows, documents.terms.offsets[-1], len(lists.values))
    _write_terms(documents.terms, lists, len(norms), terms)
    write_file(terms, norms, documents.ids, order, path)


def write_file(terms: WrittenTerms, norms: Array, ids: Ragged, order: Array, path: Path) -> None:
    """The document with the number i has the id `order[i]`, or none if that is -1."""
    count, size, *totals = terms.totals[0].item()
    table = np.zeros(dictionary.CELLS_PER_TERM * count, "<u4")
    _fill_dictionary(terms.data, terms.starts[:count], table)

    id_lengths = np.where(order >= 0, ids.lengths[order], 0)
    id_starts = offsets_of(BLOCK_DOCS * id_lengths.reshape(-1, BLOCK_DOCS).max(axis=1)).astype("<i8")
    padded_ids = np.zeros(id_starts[-1] + _SPARE_BYTES, np.uint8)
    _write_ids(ids, order, id_starts, padded_ids)

    parts = norms, id_starts, table, terms.data[:size], padded_ids
    counts = np.count_nonzero(order >= 0), *totals, len(norms), len(table)
    offsets = layout.FILE_HEADER.itemsize + offsets_of([part.nbytes for part in parts[:-1]])
    write_checked([np.array([(*counts, *offsets)], layout.FILE_HEADER), *parts], path)


def _number_by_length(rows: Array, norms: Array) -> tuple[Array, Array]:
    """The row that each document number stands for, or -1; and each block's norm."""
    counts = np.bincount(norms)
    blocks = -(-counts // BLOCK_DOCS)
    by_length = np.argsort(norms, kind="stable")
    left_over_before = BLOCK_DOCS * offsets_of(blocks) - offsets_of(counts)
    order = np.full(BLOCK_DOCS * blocks.sum(), -1)
    order[np.arange(len(rows)) + left_over_before[norms[by_length]]] = rows[by_length]
    return order, np.repeat(np.arange(len(blocks)), blocks).astype(np.uint8)


@kernel
def _write_terms(spellings: Ragged[UInt8s], lists: Ragged[Int64s], blocks: int, out: WrittenTerms) -> None:
    for term in range(len(lists.offsets) - 1):
        write_term(row_of(spellings, term), row_of(lists, term), blocks, out)


@inlined
def write_term(spelling: Array, entries: Array, blocks: int, out: WrittenTerms) -> None:
    """Unless it has no entries. They have documents' numbers, in order."""
    if not len(entries):
        return
    totals, data = out.totals[0], out.data
    out.starts[totals.terms] = start = totals.size
    for i in range(len(spelling)):
        data[start + i] = spelling[i]
    data[start + len(spelling)] = END_OF_TERM
    header_at = start + len(spelling) + 1

    tokens = in_body = in_exp = any_bits = 0
    for i in range(len(entries)):
        code = entries[i] & CODE_MASK
        tokens += code >> BYTE_BITS
        in_body += code >> BYTE_BITS != 0
        in_exp += code & BYTE_MASK != 0
        any_bits |= code
    code_bits, docs = bit_length(any_bits), BLOCK_DOCS * blocks
    if len(entries) * dense_lists.ONE_DOCUMENT_IN >= docs:
        end = dense_lists.write(entries, blocks, data, dense_lists.locate(header_at, blocks, code_bits))
        size, gap_bits = len(entries), 0
    else:
        end, size, gap_bits = sparse_lists.write(entries, docs, code_bits, data, header_at + LIST_HEADER_BYTES)
    header = ListHeader(min(in_body, 1), in_body if in_body else in_exp, size, gap_bits, code_bits)
    layout.write_list_header(data, header_at, header)
    totals.terms, totals.size = totals.terms + 1, end
    totals.tokens += tokens
    totals.body_postings += in_body
    totals.exp_postings += in_exp


@kernel
def _fill_dictionary(data: UInt8s, starts: Int64s, table: UInt32s) -> None:
    for start in starts:
        dictionary.insert(table, dictionary.hash_of(data, start, dictionary.spelling_end(data, start)), start)


@kernel
def _write_ids(ids: Ragged[UInt8s], order: Int64s, starts: Int64s, out: UInt8s) -> None:
    for doc, row in enumerate(order):
        if row >= 0:
            block = doc // BLOCK_DOCS
            width = (starts[block + 1] - starts[block]) // BLOCK_DOCS
            for at, byte in enumerate(row_of(ids, row), starts[block] + place_in_block(doc) * width):
                out[at] = byte
