"""Documents' terms to terms' postings, by a counting sort."""

from collections.abc import Sequence

import numpy as np

from expander.arrays import Array, Ragged, kernel


def invert(batches: Sequence[tuple[Ragged, Array | None]], vocabulary: int) -> bytearray:
    """One field, as InvertedField.java reads it. Each batch has a frequency for each token, or None for all 1."""
    first = vocabulary + 2
    field = bytearray(4 * (first + sum(len(tokens.values) for tokens, _ in batches)))
    words, doc = np.frombuffer(field, np.uint32), 0
    words[1] = first
    for tokens, _ in batches:
        _count(tokens.values, words[2:])
    np.cumsum(words[:first], out=words[:first])
    for tokens, frequencies in batches:
        _place(*tokens, np.ones(len(tokens.values), np.uint8) if frequencies is None else frequencies, doc, words)
        doc += tokens.rows
    words[0] = first
    return field


@kernel
def _count(tokens: Array, counts: Array) -> None:
    for term in tokens:
        counts[term] += 1


@kernel
def _place(tokens: Array, ends: Array, frequencies: Array, first: int, words: Array) -> None:
    """Each term's start moves on as its entries are placed, and so becomes its end."""
    starts = words[1:]
    for row in range(len(ends) - 1):
        for i in range(np.uint64(ends[row]), np.uint64(ends[row + 1])):
            place = starts[tokens[i]]
            words[place], starts[tokens[i]] = (first + row) << 8 | frequencies[i], place + 1
