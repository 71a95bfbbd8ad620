"""The index's score in arrays, so that training needs no JVM. Tests hold it to Lucene's."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from expander.bm25 import FULL_BYTE, K1, NORM_LENGTHS, B, norms_of
from expander.kernels.arrays import Array, Float32s, Ragged, UInt32s
from expander.kernels.compiling import side_kernel
from expander.kernels.top_k import top_k
from expander.long_queries import LongQueryRule
from expander.training.term_matrices import term_counts


def idf(document_frequency: Any, documents: int) -> Any:
    return np.log1p((documents - document_frequency + 0.5) / (document_frequency + 0.5))


def saturation(tf: Array, length_norm: Array) -> Array:
    """The share of its idf that a term earns."""
    return tf / (tf + length_norm)


class DocumentPool:
    """Documents to rank among."""

    def __init__(self, documents: Ragged, vocabulary_size: int) -> None:
        self.documents, lengths = documents, documents.lengths
        mean = max(lengths.sum() / max(np.count_nonzero(lengths), 1), 1)
        self._relative_lengths = NORM_LENGTHS[norms_of(lengths)] / mean  # as Lucene stores them
        self._body = _Field.of(term_counts(documents, vocabulary_size).tocsc())

    def index(
        self, gamma: float = 1, scale: float = 0, exp: sparse.csr_array | None = None,
        long_queries: LongQueryRule | None = None,
    ) -> ArrayIndex:  # fmt: skip
        """`exp` has a row of weights for each document. With none, and no rule, this is plain BM25."""
        fields, frequencies = [self._body._replace(weight=gamma)], self._body.postings.lengths
        if exp is not None:
            added = exp.tocsc()
            added.data = np.rint(FULL_BYTE * added.data) * np.float32(scale / FULL_BYTE)
            added.eliminate_zeros()
            fields.append(_Field.of(added))
            frequencies = np.where(frequencies, frequencies, np.diff(added.indptr))
        idfs = idf(frequencies, int(np.count_nonzero(self.documents.lengths)))
        return ArrayIndex(fields, idfs.astype(np.float32), self._relative_lengths, long_queries)


class _Field(NamedTuple):
    postings: Ragged  # each term's documents
    frequencies: Array  # beside those
    weight: float = 1

    @classmethod
    def of(cls, by_term: sparse.csc_array) -> _Field:
        postings = Ragged(by_term.indices.astype(np.uint32), by_term.indptr.astype(np.int64))
        return cls(postings, by_term.data.astype(np.float32))


@dataclass(frozen=True)
class ArrayIndex:
    fields: list[_Field]
    idf: Array
    relative_lengths: Array
    long_queries: LongQueryRule | None

    def length_norms(self, query_lengths: Array, documents: Array) -> Array:
        """BM25's K for each of `documents`, beside a query of so many terms."""
        distinct, places = np.unique(query_lengths, return_inverse=True)
        k1, b = np.array([self._bm25(length) for length in distinct.tolist()]).reshape(-1, 2)[places].T
        return _length_norms(k1, b, self.relative_lengths[documents])

    def search(self, queries: Ragged, k: int) -> Iterator[tuple[Array, Array]]:
        """For each query, its best matching documents and their scores, best first."""
        scores, shortlist_scores = np.empty((2, len(self.relative_lengths)), np.float32)
        shortlist, chosen = np.empty((2, len(scores) + 1), np.uint32)
        norms_for = cache(lambda k1, b: _length_norms(k1, b, self.relative_lengths))
        for row in range(queries.rows):
            terms = queries.values[queries.offsets[row] : queries.offsets[row + 1]]
            norms = norms_for(*self._bm25(len(terms)))
            scores.fill(0)
            for postings, frequencies, weight in self.fields:
                _add_scores(terms, postings, frequencies, self.idf, float(weight), norms, scores)
            found = _best_documents(scores, k, shortlist, shortlist_scores, chosen)
            best = shortlist[chosen[:found]]
            best = best[np.argsort(-scores[best], kind="stable")]
            yield best, scores[best]

    def _bm25(self, terms: int) -> tuple[float, float]:
        return self.long_queries.parameters(terms) if self.long_queries else (K1, B)


def _length_norms(k1: Any, b: Any, relative_lengths: Array) -> Array:
    return (k1 * (1 - b + b * relative_lengths)).astype(np.float32)


@side_kernel
def _add_scores(
    terms: UInt32s, postings: Ragged[UInt32s], frequencies: Float32s, idfs: Float32s, field_weight: float,
    length_norms: Float32s, scores: Float32s,
) -> None:  # fmt: skip
    for term in terms:
        weight = idfs[term] * np.float32(field_weight)
        for i in range(np.uint64(postings.offsets[term]), np.uint64(postings.offsets[term + 1])):
            doc, tf = postings.values[i], frequencies[i]
            scores[doc] += weight * tf / (tf + length_norms[doc])


@side_kernel
def _best_documents(scores: Float32s, k: int, shortlist: UInt32s, shortlist_scores: Float32s, chosen: UInt32s) -> int:
    """Fills `chosen` with indices into `shortlist`, and returns how many."""
    # The k-th best score of the first few documents is a threshold for the k-th best of all, and few reach it.
    threshold = np.float32(0)
    if top_k(scores[: len(scores) // 16], k, chosen) == k:
        threshold = scores[chosen[0]]
        for doc in chosen[:k]:
            threshold = min(threshold, scores[doc])
    size = 0
    for doc in range(len(scores)):
        if scores[doc] >= threshold and scores[doc] > 0:
            shortlist[size], shortlist_scores[size] = doc, scores[doc]
            size += 1
    return top_k(shortlist_scores[:size], k, chosen)
