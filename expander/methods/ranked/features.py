"""What the network sees of each candidate term of a document."""

import math
from typing import Annotated

import numpy as np

from expander.expansion.candidates import CandidateTerms
from expander.kernels.arrays import Array, Int64s, Ragged, Scalar, UInt32s, aligned, plain, row_of
from expander.kernels.compiling import inlined, kernel
from expander.methods.ranked.encoder_features import ENCODER_FEATURE_NAMES
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.statistics import PASSAGE_EDGE, UNKNOWN_TERM, Statistics, statistics_of
from expander.methods.ranked.vectors import Nearness, nearness

# In the order of the network's inputs. Stored tables rely on that order.
FEATURE_NAMES = (
    # The term's own statistics; see statistics.py.
    "idf",
    "log_use_rate",
    "log_passage_count",
    "log_query_count",
    "mismatch_rate",
    "burstiness",
    "starts_with_digit",
    "characters",
    # Where the document holds it. These are all 0 for a new term.
    "is_in_document",
    "log_tf",
    "log_first_position",
    "relative_first_position",
    "relative_spread",  # from its first position to its last
    "relative_tf_idf",  # against the document's largest
    "lift_from_previous_word",  # these four are of the words beside its first position
    "lift_from_next_word",
    "previous_word_idf",
    "next_word_idf",
    # The votes from training pairs that the document's terms cast for it.
    "log_votes",
    "log_support",
    "log_relative_vote_score",  # against the document's best
    # The document as a whole.
    "log_length",
    "mean_idf",
    "distinct_share",  # distinct terms for each token
    # The same against the collection, so that one network can serve collections of any size.
    "relative_idf",  # against the largest
    "largest_idf",  # which says how many passages the statistics are from
    "log_relative_length",  # against the mean
    # The term's vector and the document's; see vectors.py. These are all 0 in a table with no vectors, and for a
    # document's own terms: from those, a network would learn to demote every subject that its queries never ask about.
    "cosine",
    "dot_product",
    "log_expected_tf",  # the log(1 + tf) that the two vectors predict
    "explained_share",  # of the document's row, by its vector
)
FEATURES = len(FEATURE_NAMES)
ALL_FEATURE_NAMES = *FEATURE_NAMES, *ENCODER_FEATURE_NAMES
ALL_FEATURES = len(ALL_FEATURE_NAMES)

# A block holds the features of LANES candidates, one feature after another, so that the network can work on a
# whole vector of candidates with each instruction.
LANES = 64
_BLOCK = np.dtype([(name, np.float32, LANES) for name in FEATURE_NAMES])


class Features:
    """Those of a batch's candidates."""

    def __init__(
        self, documents: Ragged, candidates: CandidateTerms, lexicon: Lexicon, from_encoder: Array | None
    ) -> None:
        self._from_encoder = from_encoder
        near = nearness(candidates, lexicon.statistics, lexicon.vectors)
        self._inputs = plain(documents), plain(candidates), lexicon.statistics, lexicon.mean_length, plain(near)

    def of(self, wanted: Array) -> Array:
        """For the candidates at the ascending indices `wanted`, with the shape (blocks, features, LANES)."""
        blocks = aligned((math.ceil(len(wanted) / LANES), FEATURES, LANES), np.float32)
        blocks[-1:] = 0  # its last lanes are unused, and must not hold values that are slow to multiply
        _compute(*self._inputs, wanted, np.frombuffer(blocks, _BLOCK))
        if self._from_encoder is None:
            return blocks
        more = np.pad(self._from_encoder[:, wanted], [(0, 0), (0, -len(wanted) % LANES)])
        return np.concatenate([blocks, more.reshape(len(more), len(blocks), LANES).transpose(1, 0, 2)], axis=1)


def as_rows(blocks: Array, size: int) -> Array:
    """The same features with a row for each of the first `size` candidates."""
    return blocks.transpose(0, 2, 1).reshape(-1, blocks.shape[1])[:size]


@kernel
def _compute(
    documents: Ragged[UInt32s], candidates: CandidateTerms, statistics: Statistics, mean_length: float, near: Nearness,
    wanted: Int64s, blocks: Annotated[Array, _BLOCK],
) -> None:  # fmt: skip
    one, epsilon = np.float32(1), np.float32(0.01)
    edge, largest_idf = statistics[PASSAGE_EDGE], statistics[UNKNOWN_TERM].idf
    done = 0
    for doc in range(len(candidates.own_counts)):
        start, end = candidates.offsets[doc], candidates.offsets[doc + 1]
        if done == len(wanted) or wanted[done] >= end:
            continue

        # First, what all the document's candidates are compared with.
        tokens = row_of(documents, doc)
        max_tf_idf, sum_tf_idf, max_vote_score = epsilon, epsilon, epsilon
        for i in range(start, end):
            tf_idf = candidates.evidence[i].tf * statistics_of(statistics, candidates.terms[i]).idf
            max_tf_idf = max(max_tf_idf, tf_idf)
            sum_tf_idf += tf_idf
            max_vote_score = max(max_vote_score, candidates.evidence[i].vote_score)
        per_token = one / np.float32(len(tokens))
        log_length, log_max_vote_score = _fast_log2(len(tokens)), _fast_log2(max_vote_score)
        log_relative_length = log_length - _fast_log2(mean_length)
        vector_length = near.document_lengths[doc]
        explained_share = vector_length / max(near.row_lengths[doc], epsilon)

        while done < len(wanted) and wanted[done] < end:
            candidate = np.uint64(wanted[done])
            evidence = candidates.evidence[candidate]
            term = statistics_of(statistics, candidates.terms[candidate])
            first = np.int64(evidence.first_position)
            previous_word = statistics_of(statistics, tokens[first - 1]) if first else edge
            next_word = statistics_of(statistics, tokens[first + 1]) if first + 1 < len(tokens) else edge
            is_in_document = np.float32(evidence.tf > 0)
            out, lane = blocks[np.uint64(done // LANES)], np.uint64(done % LANES)

            out.idf[lane] = term.idf
            out.log_use_rate[lane] = term.log_use_rate
            out.log_passage_count[lane] = term.log_passage_count
            out.log_query_count[lane] = term.log_query_count
            out.mismatch_rate[lane] = term.mismatch_rate
            out.burstiness[lane] = term.burstiness
            out.starts_with_digit[lane] = term.starts_with_digit
            out.characters[lane] = term.characters

            out.is_in_document[lane] = is_in_document
            out.log_tf[lane] = _fast_log2(evidence.tf + one)
            out.log_first_position[lane] = _fast_log2(first + 1)
            out.relative_first_position[lane] = evidence.first_position * per_token
            out.relative_spread[lane] = (evidence.last_position - evidence.first_position) * per_token
            out.relative_tf_idf[lane] = evidence.tf * term.idf / max_tf_idf
            out.lift_from_previous_word[lane] = is_in_document * previous_word.next_word_lift
            out.lift_from_next_word[lane] = is_in_document * next_word.previous_word_lift
            out.previous_word_idf[lane] = is_in_document * previous_word.idf
            out.next_word_idf[lane] = is_in_document * next_word.idf

            out.log_votes[lane] = _fast_log2(evidence.votes + epsilon)
            out.log_support[lane] = _fast_log2(evidence.support + one)
            out.log_relative_vote_score[lane] = _fast_log2(evidence.vote_score + epsilon) - log_max_vote_score

            out.log_length[lane] = log_length
            out.mean_idf[lane] = sum_tf_idf * per_token
            out.distinct_share[lane] = np.float32(candidates.own_counts[doc]) * per_token

            out.relative_idf[lane] = term.idf / largest_idf
            out.largest_idf[lane] = largest_idf
            out.log_relative_length[lane] = log_relative_length

            out.cosine[lane] = near.cosines[candidate]
            out.dot_product[lane] = near.dot_products[candidate]
            out.log_expected_tf[lane] = near.dot_products[candidate] * vector_length / max(term.idf, one)
            out.explained_share[lane] = (one - is_in_document) * explained_share
            done += 1


@inlined
def _fast_log2(value: Scalar) -> np.float32:
    """Exact at powers of two, and a straight line between them.

    A float's bits are its exponent above 23 bits of fraction. Read as an integer, less the bits of 1.0, they are
    this logarithm in fixed point. It costs two instructions.
    """
    bits_of_one = 0x3F800000
    return np.float32(np.float32(value).view(np.int32) - bits_of_one) * np.float32(2**-23)
