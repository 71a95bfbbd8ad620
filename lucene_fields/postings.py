"""A segment's postings in memory, with both fields together, by document or by term.

An *entry* is one 64-bit integer, so that sorting moves one value and not three:

    bits 36-62: a term's number, or a document's      bits 8-35: the body's tf      bits 0-7: the byte in `exp`

Its low 36 bits are the posting's *code*, which is never 0.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Array, Int64s, Ragged, UInt8s, UInt32s, offsets_of, pack, row_of, unpack
from expander.kernels.compiling import kernel

BYTE_BITS, CODE_BITS = 8, 36
BYTE_MASK, CODE_MASK = (1 << BYTE_BITS) - 1, (1 << CODE_BITS) - 1
MAX_TERM_BYTES = 32_766  # Lucene's limit


class SegmentDocuments(NamedTuple):
    ids: Ragged  # UTF-8, as are the terms
    terms: Ragged
    entries: Ragged  # a row for each document, with an entry for each of its distinct terms
    lengths: Array  # of the bodies, in tokens

    @classmethod
    def of(cls, batches: Sequence[QuantisedBatch]) -> SegmentDocuments:
        """The batches share a vocabulary."""
        vocabulary, ids = batches[0].vocabulary, pack([docid for batch in batches for docid in batch.ids])
        room = sum(len(batch.bodies.values) + len(batch.exp_bytes) for batch in batches)
        entries, offsets = np.empty(room, np.int64), np.zeros(ids.rows + 1, np.int64)
        index_of_term, done = np.full(vocabulary.size, -1, np.int64), 0
        for batch in batches:
            _merge_fields(batch.bodies, batch.exp_terms, batch.exp_bytes, index_of_term, entries, offsets[done:])
            done += len(batch.ids)
        terms = vocabulary.spellings
        if terms.lengths.max() > MAX_TERM_BYTES:
            terms = pack(list(map(fit, unpack(terms))))
        lengths = np.concatenate([batch.bodies.lengths for batch in batches])
        return cls(ids, terms, Ragged(entries[: offsets[-1]], offsets), lengths)


def fit(term: str) -> str:
    """The term itself, or a digest of one too long for Lucene. No real term starts with a space."""
    encoded = term.encode(errors="replace")
    return term if len(encoded) <= MAX_TERM_BYTES else f" {hashlib.sha256(encoded).hexdigest()}"


def invert(entries: Ragged, columns: int, order: Array | None = None, into: Array | None = None) -> Ragged:
    """Turn rows of documents into rows of terms, or the other way, by a counting sort.

    The result has so many `columns` as its rows, and is written `into` an array if one is given. The present row
    `order[i]` is numbered i there. An `order` may leave rows out, and has -1 for a number that is not used.
    """
    order = np.arange(entries.rows) if order is None else order
    counts = np.zeros(columns, np.int64)
    _count(entries, np.sort(order[order >= 0]), counts)
    offsets = offsets_of(counts)
    inverted = np.empty(offsets[-1], np.int64) if into is None else into
    _scatter(entries, order, offsets[:-1].copy(), inverted)
    return Ragged(inverted, offsets)


@kernel
def _merge_fields(
    bodies: Ragged[UInt32s], exp_terms: Ragged[UInt32s], exp_bytes: UInt8s, index_of_term: Int64s, entries: Int64s,
    offsets: Int64s,
) -> None:  # fmt: skip
    for doc in range(len(bodies.offsets) - 1):
        start = end = offsets[doc]
        for term in row_of(bodies, doc):
            is_new = index_of_term[term] < start  # a lower index is left over from an earlier document
            entries[np.uint64(end)] = np.int64(term) << CODE_BITS
            index = index_of_term[term] = end if is_new else index_of_term[term]
            entries[np.uint64(index)] += 1 << BYTE_BITS
            end += is_new
        for i in range(np.uint64(exp_terms.offsets[doc]), np.uint64(exp_terms.offsets[doc + 1])):
            term = exp_terms.values[i]
            is_new = index_of_term[term] < start
            entries[np.uint64(end)] = np.int64(term) << CODE_BITS
            entries[np.uint64(end if is_new else index_of_term[term])] += exp_bytes[i]
            end += is_new
        offsets[doc + 1] = end


@kernel
def _count(entries: Ragged[Int64s], rows: Int64s, counts: Int64s) -> None:
    for row in rows:
        for entry in row_of(entries, row):
            counts[np.uint64(entry >> CODE_BITS)] += 1


@kernel
def _scatter(entries: Ragged[Int64s], order: Int64s, next_free: Int64s, inverted: Int64s) -> None:
    """Rows come in their new order, so putting each entry at its column's next free index leaves every list sorted."""
    for number, row in enumerate(order):
        if row < 0:
            continue
        for entry in row_of(entries, row):
            column = np.uint64(entry >> CODE_BITS)
            inverted[np.uint64(next_free[column])] = number << CODE_BITS | entry & CODE_MASK
            next_free[column] += 1
