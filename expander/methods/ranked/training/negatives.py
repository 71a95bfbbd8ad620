"""Choose what each query's relevant passage is ranked against: the wrong answers that now rank highest."""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, offsets_of
from expander.training.held_out import HeldOutSet
from expander.training.ranking import ArrayIndex

_DEPTH = 300
_HARD_NEGATIVES = 48  # the best wrong answers, which are all taken
_SAMPLED_NEGATIVES = 8  # about so many more, evenly spaced, stand for the rest down to the depth
_MAX_LISTS_PER_QUERY = 3


class CandidateLists(NamedTuple):
    """List i has the candidates from `offsets[i]` to `offsets[i + 1]`: a relevant passage, and then wrong ones."""

    offsets: Array
    query: Array  # by candidate, as are the next two
    document: Array
    sample_weight: Array  # how many of the ranking's documents it stands for

    @property
    def is_relevant(self) -> Array:
        flags = np.zeros(len(self.query), np.bool_)
        flags[self.offsets[:-1]] = True
        return flags


def candidate_lists(held_out: HeldOutSet, index: ArrayIndex, rng: np.random.Generator) -> CandidateLists:
    queries, documents, sample_weights = [], [], []
    for query, (ranking, _) in enumerate(index.search(held_out.queries, _DEPTH)):
        relevant = held_out.relevant[query]
        wrong = ranking[(ranking[:, None] != relevant).all(axis=1)]  # faster than np.isin for so few
        hard = wrong[:_HARD_NEGATIVES]
        spacing = max((len(wrong) - _HARD_NEGATIVES) // _SAMPLED_NEGATIVES, 1)
        sampled = wrong[_HARD_NEGATIVES + rng.integers(spacing) :: spacing]
        weights = np.concatenate([np.ones(1 + len(hard)), np.full(len(sampled), spacing)])

        if len(relevant) > _MAX_LISTS_PER_QUERY:
            relevant = rng.choice(relevant, _MAX_LISTS_PER_QUERY, replace=False)
        for positive in relevant:
            queries.append(query)
            documents.append(np.concatenate([[positive], hard, sampled]))
            sample_weights.append(weights)
    sizes = np.array(list(map(len, documents)))
    return CandidateLists(
        offsets=offsets_of(sizes),
        query=np.repeat(queries, sizes),
        document=np.concatenate(documents),
        sample_weight=np.concatenate(sample_weights).astype(np.float32),
    )
