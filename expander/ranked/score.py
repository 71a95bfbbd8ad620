"""The index's score in arrays, so that training needs no JVM. Tests hold it to Lucene's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from expander.arrays import Array, Ragged, kernel
from expander.bm25 import FULL_BYTE, K1, B
from expander.pairs import term_counts
from expander.selection import select

_EXACT_LENGTHS = 24


def idf(frequency: Any, documents: int) -> Any:
    return np.log1p((documents - frequency + 0.5) / (frequency + 0.5))


def saturated(frequency: Array, half: Array) -> Array:
    return frequency / (frequency + half)


def half_points(lengths: Array) -> Array:
    """K for each document: the frequency that earns half the idf. Lucene keeps four bits of a long length."""
    over = np.maximum(lengths - _EXACT_LENGTHS, 0)
    stored = lengths - over % 2 ** np.maximum(np.frexp(over)[1] - 4, 0)
    return (K1 * (1 - B + B * stored / max(lengths.sum() / max(np.count_nonzero(lengths), 1), 1))).astype(np.float32)


class Pool:
    """Documents to rank among."""

    def __init__(self, documents: Ragged, vocabulary: int) -> None:
        self.documents = documents
        self.half = half_points(np.diff(documents.offsets))
        self._body = term_counts(documents, vocabulary).tocsc()
        self._body.data = saturated(self._body.data, self.half[self._body.indices])

    def index(self, gamma: float = 1, scale: float = 0, exp: sparse.csr_array | None = None) -> "Index":
        """`exp` has a row of weights for each document. With none, this is plain BM25."""
        parts, frequencies = self._body * np.float32(gamma), np.diff(self._body.indptr)
        if exp is not None:
            added = exp.tocsc()
            stored = np.rint(FULL_BYTE * added.data) * np.float32(scale / FULL_BYTE)
            added.data = saturated(stored, self.half[added.indices])
            added.eliminate_zeros()
            parts, frequencies = parts + added, np.where(frequencies, frequencies, np.diff(added.indptr))
        weights = idf(frequencies, int(np.count_nonzero(np.diff(self.documents.offsets))))
        return Index(parts, weights.astype(np.float32))


class Index:
    def __init__(self, parts: sparse.csc_array, weights: Array) -> None:
        self.idf = weights
        self._postings = parts.indptr.astype(np.int64), parts.indices.astype(np.uint32), parts.data
        self._size = parts.shape[0]

    def top(self, queries: Ragged, k: int) -> Iterator[tuple[Array, Array]]:
        """For each query, its best matching documents and their scores, best first."""
        scores, near = np.empty((2, self._size), np.float32)
        places, chosen = np.empty((2, self._size + 1), np.uint32)
        for row in range(queries.rows):
            terms = queries.values[queries.offsets[row] : queries.offsets[row + 1]]
            best = places[chosen[: _top(terms, *self._postings, self.idf, k, scores, near, places, chosen)]]
            best = best[np.argsort(-scores[best], kind="stable")]
            yield best, scores[best]


@kernel
def _top(
    terms: Array, starts: Array, documents: Array, parts: Array, weights: Array, k: int,
    scores: Array, near: Array, places: Array, chosen: Array,
) -> int:  # fmt: skip
    for i in range(len(scores)):
        scores[i] = 0
    for term in terms:
        weight = weights[term]
        for i in range(np.uint64(starts[term]), np.uint64(starts[term + 1])):
            scores[documents[i]] += weight * parts[i]
    # The kth best of the first few is a floor for the kth best of all, and few pass it.
    floor = np.float32(0)
    if select(scores[: len(scores) // 16], k, chosen) == k:
        floor = scores[chosen[0]]
        for place in chosen[:k]:
            floor = min(floor, scores[place])
    size = 0
    for i in range(len(scores)):
        if scores[i] >= floor and scores[i] > 0:
            places[size], near[size] = i, scores[i]
            size += 1
    return select(near[:size], k, chosen)
