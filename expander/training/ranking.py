"""The index's score in arrays, so that training needs no JVM. Tests hold it to Lucene's."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

from expander.bm25 import FULL_BYTE, K1, NORM_LENGTHS, B, norms_of
from expander.kernels.arrays import Array, Float32s, Ragged, UInt32s
from expander.kernels.compiling import side_kernel
from expander.kernels.top_k import top_k
from expander.training.term_matrices import term_counts


def idf(document_frequency: Any, documents: int) -> Any:
    return np.log1p((documents - document_frequency + 0.5) / (document_frequency + 0.5))


def saturation(tf: Array, length_norm: Array) -> Array:
    """The share of its idf that a term earns."""
    return tf / (tf + length_norm)


def length_norms(lengths: Array) -> Array:
    """BM25's K for each document, from its length as Lucene stores it."""
    stored = NORM_LENGTHS[norms_of(lengths)]
    mean = max(lengths.sum() / max(np.count_nonzero(lengths), 1), 1)
    return (K1 * (1 - B + B * stored / mean)).astype(np.float32)


class DocumentPool:
    """Documents to rank among."""

    def __init__(self, documents: Ragged, vocabulary_size: int) -> None:
        self.documents = documents
        self.length_norms = length_norms(documents.lengths)
        self._body = term_counts(documents, vocabulary_size).tocsc()
        self._body.data = saturation(self._body.data, self.length_norms[self._body.indices])

    def index(self, gamma: float = 1, scale: float = 0, exp: sparse.csr_array | None = None) -> ArrayIndex:
        """`exp` has a row of weights for each document. With none, this is plain BM25."""
        impacts, frequencies = self._body * np.float32(gamma), np.diff(self._body.indptr)
        if exp is not None:
            added = exp.tocsc()
            tf = np.rint(FULL_BYTE * added.data) * np.float32(scale / FULL_BYTE)
            added.data = saturation(tf, self.length_norms[added.indices])
            added.eliminate_zeros()
            impacts = impacts + added
            frequencies = np.where(frequencies, frequencies, np.diff(added.indptr))
        idfs = idf(frequencies, int(np.count_nonzero(self.documents.lengths)))
        return ArrayIndex(impacts, idfs.astype(np.float32))


class ArrayIndex:
    """A document's score is the sum, over the query's terms, of idf times impact."""

    def __init__(self, impacts: sparse.csc_array, idfs: Array) -> None:
        self.idf = idfs
        self._postings = Ragged(impacts.indices.astype(np.uint32), impacts.indptr.astype(np.int64))
        self._impacts = impacts.data
        self._documents = impacts.shape[0]

    def search(self, queries: Ragged, k: int) -> Iterator[tuple[Array, Array]]:
        """For each query, its best matching documents and their scores, best first."""
        scores, shortlist_scores = np.empty((2, self._documents), np.float32)
        shortlist, chosen = np.empty((2, self._documents + 1), np.uint32)
        for row in range(queries.rows):
            terms = queries.values[queries.offsets[row] : queries.offsets[row + 1]]
            _score_all(terms, self._postings, self._impacts, self.idf, scores)
            found = _best_documents(scores, k, shortlist, shortlist_scores, chosen)
            best = shortlist[chosen[:found]]
            best = best[np.argsort(-scores[best], kind="stable")]
            yield best, scores[best]


@side_kernel
def _score_all(terms: UInt32s, postings: Ragged[UInt32s], impacts: Float32s, idfs: Float32s, scores: Float32s) -> None:
    for doc in range(len(scores)):
        scores[doc] = 0
    for term in terms:
        weight = idfs[term]
        for i in range(np.uint64(postings.offsets[term]), np.uint64(postings.offsets[term + 1])):
            scores[postings.values[i]] += weight * impacts[i]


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
