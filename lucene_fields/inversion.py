"""Invert a segment: from each document's terms to each term's postings, by a counting sort.

The result is one array of 32-bit integers, which InvertedField.java reads as it lies:

    first, an offset for each term and one more: term t has the entries from array[t] up to array[t + 1]
    then the entries, by term and then by document: the document's number in 24 bits, above a frequency in 8

A token of the body is an entry with the frequency 1, so a repeated term has several, which Java adds up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Ragged
from expander.kernels.compiling import kernel

_FREQUENCY_BITS = 8
MAX_SEGMENT_DOCUMENTS = 1 << (32 - _FREQUENCY_BITS)


class FieldBatch(NamedTuple):
    """One field of some documents."""

    tokens: Ragged
    frequencies: Array | None = None  # a byte for each token, or None if all are 1


def invert(batches: Sequence[FieldBatch], vocabulary_size: int) -> bytearray:
    """The batches together hold at most MAX_SEGMENT_DOCUMENTS, which `segments.py` sees to."""
    counts = np.zeros(vocabulary_size, np.uint32)
    for batch in batches:
        _count_tokens(batch.tokens.values, counts)

    first_entry = vocabulary_size + 1
    field = bytearray(4 * (first_entry + int(counts.sum())))  # a bytearray is what pyjnius passes on fastest
    array = np.frombuffer(field, np.uint32)
    array[0] = first_entry
    array[1:first_entry] = first_entry + np.cumsum(counts)

    # Documents come in order, so putting each token at its term's next free index leaves every list sorted.
    next_free, first_document = array[:vocabulary_size].copy(), 0
    for tokens, frequencies in batches:
        if frequencies is None:
            frequencies = np.ones(len(tokens.values), np.uint8)
        _write_entries(tokens, frequencies, first_document, next_free, array)
        first_document += tokens.rows
    return field


@kernel
def _count_tokens(tokens: Array, counts: Array) -> None:
    for term in tokens:
        counts[term] += 1


@kernel
def _write_entries(tokens: Ragged, frequencies: Array, first_document: int, next_free: Array, array: Array) -> None:
    for row in range(len(tokens.offsets) - 1):
        document = first_document + row
        for i in range(np.uint64(tokens.offsets[row]), np.uint64(tokens.offsets[row + 1])):
            term = tokens.values[i]
            index = next_free[term]
            array[index] = document << _FREQUENCY_BITS | frequencies[i]
            next_free[term] = index + 1
