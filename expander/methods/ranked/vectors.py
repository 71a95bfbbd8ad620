"""Term vectors, and how near each candidate term lies to its document. Terms of one subject point the same way."""

from typing import NamedTuple

import numpy as np

from expander.expansion.candidates import CandidateTerms
from expander.expansion.votes import Votes
from expander.kernels.arrays import CACHE_LINE, Array, Float32s, Int8s, Int16s, aligned, offsets_of, plain
from expander.kernels.compiling import kernel
from expander.kernels.intrinsics import prefetch
from expander.methods.ranked.statistics import Statistics, statistics_of

DIMENSIONS = 128
NEIGHBOURS = 24
# Directions are whole numbers: a vector then fills two cache lines, and a dot product is exact in any order.
_TERM_UNIT, _DOCUMENT_UNIT = 127, 2**14

# A record of vectors.bin. A term's neighbours are the terms whose vectors lie nearest, best first.
_RECORD = np.dtype(
    [
        ("length", "<f4"),
        ("direction", "i1", DIMENSIONS),
        ("neighbours", "<u4", NEIGHBOURS),
        ("neighbour_weights", "<f2", NEIGHBOURS),  # they sum to 1, and an unused place has 0
    ]
)


class TermVectors:
    """A record for each of the table's first terms, which may be none of them. Any other term's vector is 0."""

    def __init__(self, stored: bytes = b"") -> None:
        self.records = np.frombuffer(stored, _RECORD)
        if len(self.records) and self.records["neighbours"].max() >= len(self.records):
            raise ValueError("a neighbour has no vector")
        self.lengths = self.records["length"].copy()
        self.directions = aligned((len(self.records) * DIMENSIONS,), np.int8)
        self.directions[:] = self.records["direction"].reshape(-1)

    @classmethod
    def of(cls, vectors: Array, neighbours: Array, weights: Array) -> TermVectors:
        """From a row for each term, with at most DIMENSIONS columns. The last terms may have no neighbours."""
        records = np.zeros(len(vectors), _RECORD)
        records["length"] = lengths = np.linalg.norm(vectors, axis=1)
        directions = np.rint(_TERM_UNIT * vectors / np.maximum(lengths, 1e-12)[:, None])
        records["direction"][:, : vectors.shape[1]] = directions
        records["neighbours"][: len(neighbours)], records["neighbour_weights"][: len(neighbours)] = neighbours, weights
        return cls(records.tobytes())

    def renumbered(self, numbers: Array) -> TermVectors:
        """With term i as term `numbers[i]`."""
        records = np.zeros(numbers.max() + 1 if len(numbers) else 0, _RECORD)
        records[numbers] = self.records
        records["neighbours"][numbers] = numbers[self.records["neighbours"]]
        return TermVectors(records.tobytes())

    def without_neighbours_of(self, is_silenced: Array) -> TermVectors:
        records, rows = self.records.copy(), is_silenced[: len(self.records)]
        records["neighbours"][rows], records["neighbour_weights"][rows] = 0, 0
        return TermVectors(records.tobytes())

    def neighbour_votes(self, terms: list[str]) -> Votes:
        """Each of the table's `terms` votes for its neighbours. A vote score is then the plain sum of the votes."""
        is_used = self.records["neighbour_weights"] > 0
        targets = self.records["neighbours"][is_used]
        size = int(targets.max(initial=0)) + 1
        return Votes(
            terms=terms,
            offsets=offsets_of(np.pad(is_used.sum(axis=1), (0, len(terms) - len(is_used)))),
            targets=targets,
            weights=self.records["neighbour_weights"][is_used].astype(np.float32),
            background=np.ones(size),
            query_share=np.zeros(size),
            alpha=0,
            beta=0,
        )


class Nearness(NamedTuple):
    """A document's row is log(1 + tf) * idf for each term. Its vector is the sum of its terms', with those weights."""

    cosines: Float32s  # by candidate, and 0 for a document's own terms: between its vector and its document's
    dot_products: Float32s  # likewise: of its vector and its document's direction
    document_lengths: Float32s  # of each document's vector
    row_lengths: Float32s


def nearness(candidates: CandidateTerms, statistics: Array, vectors: TermVectors) -> Nearness:
    documents = len(candidates.own_counts)
    by_candidate, by_document = np.zeros((2, candidates.size), np.float32), np.zeros((2, documents), np.float32)
    found = Nearness(by_candidate[0], by_candidate[1], by_document[0], by_document[1])
    if len(vectors.lengths):
        total, direction = np.empty(DIMENSIONS, np.float32), np.empty(DIMENSIONS, np.int16)
        _measure(plain(candidates), statistics, vectors.lengths, vectors.directions, total, direction, plain(found))
    return found


@kernel
def _measure(
    candidates: CandidateTerms, statistics: Statistics, lengths: Float32s, directions: Int8s, total: Float32s,
    direction: Int16s, out: Nearness,
) -> None:  # fmt: skip
    for doc in range(len(candidates.own_counts)):
        start, end = candidates.offsets[doc], candidates.offsets[doc + 1]
        for term in candidates.terms[start:end]:  # the vectors lie far apart, so all are asked for before any is needed
            for line in range(0, DIMENSIONS, CACHE_LINE):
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

        for i in range(start + candidates.own_counts[doc], end):
            term = candidates.terms[i]
            if term < len(lengths):
                own, product = directions[np.int64(term) * DIMENSIONS :], np.int32(0)
                for dimension in range(DIMENSIONS):
                    product = np.int32(product + np.int32(own[dimension]) * np.int32(direction[dimension]))
                out.cosines[i] = np.float32(product) * np.float32(1 / (_TERM_UNIT * _DOCUMENT_UNIT))
                out.dot_products[i] = out.cosines[i] * lengths[term]
