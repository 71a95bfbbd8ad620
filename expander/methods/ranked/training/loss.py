"""What the network is fitted to, and the gradients of that by its outputs' logits."""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, row_indices, row_numbers
from expander.methods.ranked.method import SCALE
from expander.methods.ranked.training.examples import RankingExamples, UseExamples
from expander.training.ranking import saturation

_USE_LOSS_WEIGHT = 0.05  # beside the ranking loss
_SHARPNESSES = 2 ** np.arange(-4, 2.1, 0.5, dtype=np.float32)


class Minibatch(NamedTuple):
    ranking: RankingExamples
    uses: UseExamples

    @classmethod
    def of(cls, ranking: RankingExamples, lists: Array, uses: UseExamples, use_rows: Array) -> Minibatch:
        candidates, list_offsets = row_indices(ranking.list_offsets, lists)
        matches, match_offsets = row_indices(ranking.match_offsets, candidates)
        chosen = RankingExamples(
            list_offsets=list_offsets,
            body_score=ranking.body_score[candidates],
            gain=ranking.gain[candidates],
            sample_weight=ranking.sample_weight[candidates],
            length_norm=ranking.length_norm[candidates],
            match_offsets=match_offsets,
            match_idf=ranking.match_idf[matches],
            match_features=ranking.match_features[matches],
        )
        return cls(chosen, UseExamples(*(column[use_rows] for column in uses)))


def ranking_loss(examples: RankingExamples, weights: Array, sharpness: Array) -> tuple[float, Array, Array]:
    """The cross-entropy of a softmax over each list, under the real score times `sharpness`.

    Its target shares each list's probability among the answers, by their gains.

    `weights` is the network's first output for each match. Returns the mean loss, and its gradients by the logits of
    those weights and by the logarithm of the sharpness.
    """
    candidate_of_match, list_of_candidate = row_numbers(examples.match_offsets), row_numbers(examples.list_offsets)

    saturated = saturation(SCALE * weights, examples.length_norm[candidate_of_match])
    exp_score = np.bincount(candidate_of_match, examples.match_idf * saturated, len(examples.body_score))
    logits = sharpness * (examples.body_score + exp_score)
    highest = np.maximum.reduceat(logits, examples.list_offsets[:-1])
    logits -= highest[list_of_candidate]  # so that the exponential cannot overflow
    probability = np.exp(logits) * examples.sample_weight
    probability /= np.bincount(list_of_candidate, probability)[list_of_candidate]
    target = examples.gain / np.bincount(list_of_candidate, examples.gain)[list_of_candidate]
    loss = -(target @ np.log(probability + 1e-30)) / examples.lists

    logit_gradient = (probability - target) / examples.lists
    saturated_gradient = sharpness * logit_gradient[candidate_of_match] * examples.match_idf
    # The chain rule through the saturation s and the sigmoid w: ds/dw = s(1 - s) / w, and dw/dlogit = w(1 - w).
    weight_gradient = saturated_gradient * saturated * (1 - saturated) * (1 - weights)
    return float(loss), weight_gradient, np.array([logit_gradient @ logits])


def use_loss(examples: UseExamples, chances: Array, lists: int) -> tuple[float, Array]:
    """The binary cross-entropy of the network's second output, and its gradient by that output's logits.

    Like the ranking loss, it is divided by the number of lists in the minibatch.
    """
    likelihood = np.where(examples.used, chances, 1 - chances)
    loss = -_USE_LOSS_WEIGHT * (examples.sample_weight @ np.log(likelihood + 1e-30)) / lists
    error = (chances - examples.used) * examples.sample_weight
    return float(loss), _USE_LOSS_WEIGHT * error / lists


def best_sharpness(examples: RankingExamples, weights: Array) -> np.float32:
    """A long query's scores lie much further apart than a short one's, so the softmax needs the right scale."""
    return min(_SHARPNESSES, key=lambda sharpness: ranking_loss(examples, weights, np.array(sharpness))[0])
