"""Documents' terms to terms' postings, by a counting sort."""

from collections.abc import Sequence

import numpy as np

from expander.arrays import Array, Ragged, kernel

MAX_DOCUMENTS = 1 << 24  # an entry is a document above a byte


def invert(batches: Sequence[tuple[Ragged, Array | None]], vocabulary: int) -> bytearray:
    """One field, as InvertedField.java reads it. Each batch has a frequency for each token, or None for all 1."""
    first = vocabulary + 2  # the first entry's word
    field = bytearray(4 * (first + sum(len(tokens.values) for tokens, _ in batches)))
    words, doc = np.frombuffer(field, np.uint32), 0
    # Summed, the counts in words[2:] leave each term's start one word before. Placing moves that on to its end.
    words[1] = first
    for tokens, _ in batches:
        _count(tokens.values, words[2:])
    np.cumsum(words[:first], out=words[:first])
    for tokens, frequencies in batches:
        frequencies = np.ones(len(tokens.values), np.uint8) if frequencies is None else frequencies
        _place(*tokens, frequencies, doc, words[1:], words)
        doc += tokens.rows
    words[0] = first
    return field


@kernel
def _count(tokens: Array, counts: Array) -> None:
    for term in tokens:
        counts[term] += 1


@kernel
def _place(tokens: Array, ends: Array, frequencies: Array, first: int, starts: Array, words: Array) -> None:
    for row in range(len(ends) - 1):
        for i in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            place = starts[tokens[i]]
            words[place], starts[tokens[i]] = (first + row) << 8 | frequencies[i], place + 1
