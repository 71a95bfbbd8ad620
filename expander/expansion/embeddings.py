"""An encoder's vectors for a table's terms, and which of those lie nearest to a passage's.

An encoder's vectors all lean the same way. So words and passages are each centred on their own mean, and scaled to unit
length. These *directions* are whole numbers, so a dot product is exact, in any order and in any batch.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, NamedTuple

import numpy as np

from expander.expansion.candidates import EVIDENCE, CandidateTerms
from expander.kernels.arrays import Array, Float32Rows, Float32s, Int64s, UInt32Rows, plain
from expander.kernels.compiling import side_kernel
from expander.kernels.top_k import top_k
from expander.neural.encoder import EncoderRecord, unit_rows

TERM_UNIT, PASSAGE_UNIT = 127, 2**11  # their product is far below 2^24, up to which float32 is exact
_PASSAGES_AT_ONCE = 256
type _TermDirections = Annotated[Array, np.int8, 2]
type _PassageDirections = Annotated[Array, np.int16, 2]


class EmbeddedPassages(NamedTuple):
    directions: Array
    nearest: Array  # rows of the TermEmbeddings, the nearest first

    def take(self, rows: Array | slice) -> EmbeddedPassages:
        return EmbeddedPassages(self.directions[rows], self.nearest[rows])


def record_type(dimensions: int) -> np.dtype:
    """Of embeddings.bin. A term's spread is the deviation of its cosines with passages, over that of all terms'."""
    return np.dtype([("term", "<u4"), ("spread", "<f4"), ("direction", "i1", dimensions)])


@dataclass(frozen=True, eq=False)
class TermEmbeddings:
    encoder: EncoderRecord
    records: Array
    passage_mean: Array
    deviation: float  # of the cosine of any term with any passage. In this unit, all encoders' cosines are alike.
    new_terms: int  # that it brings as a passage's candidates

    def renumbered(self, numbers: Array) -> TermEmbeddings:
        """With term i as term `numbers[i]`. The rows stay where they are."""
        records = self.records.copy()
        records["term"] = numbers[records["term"]]
        return replace(self, records=records)

    def without(self, is_erased: Array) -> TermEmbeddings:
        """A word's vector would give the word away."""
        return replace(self, records=self.records[~is_erased[self.records["term"]]])

    def embed(self, vectors: Array) -> EmbeddedPassages:
        """From the encoder's unit vectors."""
        return self._with_nearest(vectors - self.passage_mean)

    def embed_terms(self, terms: Array) -> EmbeddedPassages:
        """One passage, as the sum of its terms. It stands in for the encoder in test vectors, which need no model."""
        rows = self._rows_of(terms)
        return self._with_nearest(self._directions[rows[rows >= 0]].sum(axis=0, keepdims=True, dtype=np.float64))

    def add_nearest(self, candidates: CandidateTerms, embedded: EmbeddedPassages, count: int) -> CandidateTerms:
        """Each passage gets up to `count` more: its nearest terms that are no candidates yet."""
        room = candidates.size + len(embedded.nearest) * min(count, embedded.nearest.shape[1])
        terms, evidence = np.empty(room, np.uint32), np.zeros(room, EVIDENCE)
        merged = CandidateTerms(terms, evidence, np.zeros_like(candidates.offsets), candidates.own_counts)
        last_passage = np.full(len(self._row_of_term), -1, np.int64)
        _merge(plain(candidates), self._terms[embedded.nearest], count, last_passage, plain(merged))
        return merged

    def similarities(self, candidates: CandidateTerms, embedded: EmbeddedPassages) -> tuple[Array, Array]:
        """Each candidate's cosine with its passage, in deviations, and its spread. Both are 0 if it has no vector."""
        rows, products = self._rows_of(candidates.terms[: candidates.size]), np.zeros(candidates.size, np.float32)
        _dot_products(rows, candidates.offsets, self._directions, np.ascontiguousarray(embedded.directions), products)
        spreads = np.append(self.records["spread"], np.float32(0))
        return products * np.float32(1 / (TERM_UNIT * PASSAGE_UNIT * self.deviation)), spreads[rows]

    def _with_nearest(self, centred: Array) -> EmbeddedPassages:
        directions = np.rint(PASSAGE_UNIT * unit_rows(centred.astype(np.float64))).astype(np.int16)
        # Twice as many as are wanted, since many are the passage's own.
        nearest = np.zeros((len(directions), min(2 * self.new_terms, len(self.records))), np.uint32)
        for start in range(0, len(directions) if nearest.size else 0, _PASSAGES_AT_ONCE):
            rows = slice(start, start + _PASSAGES_AT_ONCE)
            products = directions[rows].astype(np.float32) @ self._float_directions
            products += 2 * TERM_UNIT * PASSAGE_UNIT  # top_k takes only positive scores
            _best_columns(products, nearest[rows])
            order = np.argsort(-np.take_along_axis(products, nearest[rows], 1), axis=1, kind="stable")
            nearest[rows] = np.take_along_axis(nearest[rows], order, 1)
        return EmbeddedPassages(directions, nearest)

    def _rows_of(self, terms: Array) -> Array:
        """Or -1."""
        return self._row_of_term[np.minimum(terms, len(self._row_of_term) - 1)]

    @cached_property
    def _terms(self) -> Array:
        return np.ascontiguousarray(self.records["term"])

    @cached_property
    def _row_of_term(self) -> Array:
        """Its last entry stands for all later terms."""
        rows = np.full(int(self._terms.max(initial=0)) + 2, -1, np.int64)
        rows[self._terms] = np.arange(len(self._terms))
        return rows

    @cached_property
    def _directions(self) -> Array:
        return np.ascontiguousarray(self.records["direction"])

    @cached_property
    def _float_directions(self) -> Array:
        return self._directions.T.astype(np.float32)


@side_kernel
def _best_columns(scores: Float32Rows, best: UInt32Rows) -> None:
    for row in range(len(scores)):
        top_k(scores[row], best.shape[1], best[row])


@side_kernel
def _merge(given: CandidateTerms, nearest: UInt32Rows, count: int, last_passage: Int64s, out: CandidateTerms) -> None:
    """`last_passage` has, for each term, the last passage of which it was a candidate."""
    end = 0
    for passage in range(len(nearest)):
        for i in range(given.offsets[passage], given.offsets[passage + 1]):
            out.terms[end], out.evidence[end] = given.terms[i], given.evidence[i]
            end += 1
            if given.terms[i] < len(last_passage):
                last_passage[given.terms[i]] = passage
        limit = end + count if given.own_counts[passage] else end
        for term in nearest[passage]:
            if end < limit and last_passage[term] != passage:
                out.terms[end] = term
                end += 1
        out.offsets[passage + 1] = end


@side_kernel
def _dot_products(
    rows: Int64s, offsets: Int64s, terms: _TermDirections, passages: _PassageDirections, out: Float32s
) -> None:
    for passage in range(len(passages)):
        direction = passages[passage]
        for i in range(offsets[passage], offsets[passage + 1]):
            if rows[i] >= 0:
                own, product = terms[rows[i]], np.int32(0)
                for dimension in range(len(direction)):
                    product = np.int32(product + np.int32(own[dimension]) * np.int32(direction[dimension]))
                out[i] = product
