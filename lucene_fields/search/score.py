"""ExpansionSimilarity.java's score, for kernels.

Each operation is Lucene's, in its order and in 32-bit floats, so the results are the same bit for bit. The tests hold
every path to that. Nothing here may be fused or reordered, which is why these helpers are `exact`.
"""

from typing import NamedTuple

import numpy as np

from expander.bm25 import FULL_BYTE, NORM_LENGTHS
from expander.kernels.arrays import Array, Float32s, Record, Scalar
from expander.kernels.compiling import exact
from lucene_fields.postings import BYTE_BITS, BYTE_MASK, CODE_MASK
from lucene_fields.scoring import Scoring

# Every match scores this much more, which no 32-bit float can show. So a sum is above 0 exactly if the document
# matches, even where the parameters round all its scores to 0.
MATCH = 1e-100
WEIGHT_FIELDS = [(name, np.float32) for name in ("body_weight", "exp_weight", "grid", "byte_unit")]
_EXPONENT_BITS = 0x7F800000
_SATURATED = np.float32(1e7)  # a frequency of so many times K scores all that it can, and more could overflow


class ScoreParameters(NamedTuple):
    """A `Scoring`, for one index."""

    documents: int
    gamma: np.float32
    byte_unit: np.float32  # the frequency that a byte of 1 stands for, or 0 if `exp` does not score
    field_mask: int  # the bits of a code that score
    inverse_norms: Float32s  # 1 / K, by block

    @classmethod
    def of(cls, scoring: Scoring, documents: int, tokens: int, norms: Array) -> ScoreParameters:
        k1, b, gamma, full_byte = np.array(scoring.values, np.float32)
        mean_length = np.float32(tokens / documents if documents else 1)
        with np.errstate(divide="ignore", over="ignore", invalid="ignore"):
            inverses = 1 / (k1 * ((1 - b) + b * NORM_LENGTHS.astype(np.float32) / mean_length))
        byte_unit = max(full_byte / np.float32(FULL_BYTE), np.finfo(np.float32).smallest_normal) if full_byte else 0
        field_mask = (CODE_MASK & ~BYTE_MASK if gamma else 0) | (BYTE_MASK if full_byte else 0)
        return cls(documents, gamma, np.float32(byte_unit), field_mask, inverses[norms])


class TermWeights(NamedTuple):
    """WEIGHT_FIELDS as plain values, which a loop can keep in registers, and the bits of a code that score."""

    body_weight: np.float32
    exp_weight: np.float32
    grid: np.float32
    byte_unit: np.float32
    field_mask: int


@exact
def weigh(term: Record, repeats: int, document_frequency: int, parameters: ScoreParameters) -> None:
    """Set the WEIGHT_FIELDS of a `term` that the query has so many times."""
    odds = (parameters.documents - document_frequency + 0.5) / (document_frequency + 0.5)
    idf, boost = np.float32(np.log(1 + odds)), np.float32(repeats)
    term.body_weight = boost * parameters.gamma * idf
    term.exp_weight = boost * idf
    term.byte_unit = parameters.byte_unit
    highest_score = np.float32(boost * idf * (parameters.gamma + np.float32(1)))
    power_of_two = np.int32(highest_score.view(np.int32) & _EXPONENT_BITS).view(np.float32)
    term.grid = 2 * power_of_two if parameters.byte_unit else 0


@exact
def weights_of(term: Record, parameters: ScoreParameters) -> TermWeights:
    return TermWeights(term.body_weight, term.exp_weight, term.grid, term.byte_unit, parameters.field_mask)


@exact
def plain_score(weights: TermWeights, code: Scalar, inverse_norm: Scalar) -> np.float32:
    """What a posting adds to a score. It never falls as the tf or the byte rises, or as the length falls.

    An entry serves as its code.
    """
    code &= weights.field_mask
    tf, byte = np.float32(np.int32(code >> BYTE_BITS)), np.float32(np.int32(code & BYTE_MASK))
    body = _field_score(weights.body_weight, tf, inverse_norm, weights.grid)
    return body + _field_score(weights.exp_weight, byte * weights.byte_unit, inverse_norm, weights.grid)


@exact
def score(weights: TermWeights, code: Scalar, inverse_norm: Scalar) -> float:
    """`plain_score` with MATCH, and in 64 bits, in which Lucene adds scores up."""
    return np.float64(plain_score(weights, code, inverse_norm)) + (MATCH if code & weights.field_mask else 0.0)


@exact
def rough_score(weights: TermWeights, code: Scalar, inverse_norm: Scalar) -> np.float32:
    """`plain_score` to within a millionth of the term's highest. Over one denominator, it takes half as long."""
    code &= weights.field_mask
    per_tf = min(inverse_norm, _SATURATED)
    per_byte = min(weights.byte_unit * inverse_norm, _SATURATED) if weights.byte_unit else np.float32(0)
    body, exp = np.float32(np.int32(code >> BYTE_BITS)) * per_tf, np.float32(np.int32(code & BYTE_MASK)) * per_byte
    body_denominator, exp_denominator = np.float32(1) + body, np.float32(1) + exp
    numerator = weights.body_weight * body * exp_denominator + weights.exp_weight * exp * body_denominator
    return numerator / (body_denominator * exp_denominator)


@exact
def _field_score(weight: Scalar, frequency: Scalar, inverse_norm: Scalar, grid: Scalar) -> Scalar:
    ratio = frequency * inverse_norm if frequency else np.float32(0)  # with k1 at 0, that would be 0 times infinity
    return (weight - weight / (np.float32(1) + ratio) + grid) - grid
