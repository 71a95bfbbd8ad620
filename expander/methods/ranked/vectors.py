"""Term vectors, and how near each candidate term lies to its document. Terms of one subject point the same way."""

from typing import Any, NamedTuple

import numpy as np

from expander.expansion.candidates import CandidateTerms
from expander.kernels.arrays import Array
from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import prefetch
from expander.methods.ranked.statistics import statistics_of

DIMENSIONS = 128
# Directions are whole numbers: a vector then fills two cache lines, and a dot product is exact in any order.
_TERM_UNIT, _DOCUMENT_UNIT = 127, 2**14
_CACHE_LINE = 64


class TermVectors(NamedTuple):
    """For the table's first terms, which may be none of them. Any other term's vector is 0."""

    lengths: Array
    directions: Array  # DIMENSIONS signed bytes for each, in one flat array

    @classmethod
    def of(cls, vectors: Array) -> "TermVectors":
        """From a row for each term, with at most DIMENSIONS columns."""
        lengths = np.linalg.norm(vectors, axis=1)
        directions = np.zeros((len(vectors), DIMENSIONS), np.int8)
        directions[:, : vectors.shape[1]] = np.rint(_TERM_UNIT * vectors / np.maximum(lengths, 1e-12)[:, None])
        return cls(lengths.astype("<f4"), directions.reshape(-1))

    @classmethod
    def none(cls) -> "TermVectors":
        return cls.of(np.zeros((0, DIMENSIONS)))

    @classmethod
    def from_bytes(cls, data: bytes) -> "TermVectors":
        count = len(data) // (4 + DIMENSIONS)
        directions = np.frombuffer(data, np.int8, offset=4 * count).reshape(count * DIMENSIONS)
        return cls(np.frombuffer(data, "<f4", count).copy(), directions.copy())

    def to_bytes(self) -> bytes:
        return self.lengths.tobytes() + self.directions.tobytes()


class Nearness(NamedTuple):
    """A document's row is log(1 + tf) * idf for each term. Its vector is the sum of its terms', with those weights."""

    cosines: Array  # by candidate: between its vector and its document's
    dot_products: Array  # by candidate: of its vector and its document's direction
    document_lengths: Array  # of each document's vector
    row_lengths: Array


def nearness(candidates: CandidateTerms, statistics: Array, vectors: TermVectors) -> Nearness:
    documents = len(candidates.own_counts)
    by_candidate, by_document = np.zeros((2, candidates.size), np.float32), np.zeros((2, documents), np.float32)
    found = Nearness(by_candidate[0], by_candidate[1], by_document[0], by_document[1])
    if len(vectors.lengths):
        total, direction = np.empty(DIMENSIONS, np.float32), np.empty(DIMENSIONS, np.int16)
        _measure(tuple(candidates), statistics, *vectors, total, direction, tuple(found))
    return found


@kernel
def _measure(
    plain_candidates: Any, statistics: Array, lengths: Array, directions: Array, total: Array, direction: Array,
    plain_out: Any,
) -> None:  # fmt: skip
    candidates, out = CandidateTerms(*plain_candidates), Nearness(*plain_out)
    for doc in range(len(candidates.own_counts)):
        start, end = candidates.offsets[doc], candidates.offsets[doc + 1]
        for term in candidates.terms[start:end]:  # the vectors lie far apart, so all are asked for before any is needed
            for line in range(0, DIMENSIONS, _CACHE_LINE):
                prefetch(directions, np.int64(term) * DIMENSIONS + line)

        total[:] = 0
        row_square = np.float32(0)
        for i in range(start, start + candidates.own_counts[doc]):
            term, tf = candidates.terms[i], candidates.evidence[i].tf
            weight = statistics_of(statistics, term).idf * (np.float32(np.log(2)) if tf == 1 else np.log1p(tf))
            row_square += weight * weight
            if term < len(lengths):
                own, weight = directions[np.int64(term) * DIMENSIONS :], weight * lengths[term] / np.float32(_TERM_UNIT)
                for dimension in range(DIMENSIONS):
                    total[dimension] += weight * np.float32(own[dimension])
        square = np.float32(0)
        for dimension in range(DIMENSIONS):
            square += total[dimension] * total[dimension]
        out.row_lengths[doc], out.document_lengths[doc] = np.sqrt(row_square), np.sqrt(square)
        to_units = np.float32(_DOCUMENT_UNIT) / max(np.sqrt(square), np.float32(1e-9))
        for dimension in range(DIMENSIONS):
            direction[dimension] = np.int16(total[dimension] * to_units)

        for i in range(start, end):
            term = candidates.terms[i]
            if term < len(lengths):
                own, product = directions[np.int64(term) * DIMENSIONS :], np.int32(0)
                for dimension in range(DIMENSIONS):
                    product = np.int32(product + np.int32(own[dimension]) * np.int32(direction[dimension]))
                out.cosines[i] = np.float32(product) * np.float32(1 / (_TERM_UNIT * _DOCUMENT_UNIT))
                out.dot_products[i] = out.cosines[i] * lengths[term]
