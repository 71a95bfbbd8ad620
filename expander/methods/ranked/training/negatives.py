"""Choose what each query's answers are ranked against: the wrong answers that now rank highest."""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import Array, offsets_of, row_numbers
from expander.training.held_out import HeldOutSet
from expander.training.ranking import ArrayIndex

_DEPTH = 300
_HARD_NEGATIVES = 48  # the best wrong answers, which are all taken
_SAMPLED_NEGATIVES = 8  # about so many more, evenly spaced, stand for the rest down to the depth
_MAX_ANSWERS = 32  # in a list; those that rank highest come first, since only they can reach the top ten


class CandidateLists(NamedTuple):
    """List i has the candidates from `offsets[i]` to `offsets[i + 1]`: a query's answers, and then wrong ones."""

    offsets: Array
    query: Array  # by candidate, as are the next three
    document: Array
    gain: Array  # its grade, which is 0 for a wrong answer
    sample_weight: Array  # how many documents it stands for


def candidate_lists(held_out: HeldOutSet, index: ArrayIndex, rng: np.random.Generator) -> CandidateLists:
    documents, gains, sample_weights = [], [], []
    for query, (ranking, _) in enumerate(index.search(held_out.queries, _DEPTH)):
        answers, grades = held_out.relevant[query], held_out.grades[query]
        is_answer = ranking[:, None] == answers  # faster than np.isin for so few
        wrong = ranking[~is_answer.any(axis=1)]
        hard = wrong[:_HARD_NEGATIVES]
        spacing = max((len(wrong) - _HARD_NEGATIVES) // _SAMPLED_NEGATIVES, 1)
        sampled = wrong[_HARD_NEGATIVES + rng.integers(spacing) :: spacing]

        if len(answers) > _MAX_ANSWERS:
            rank = _DEPTH + rng.random(len(answers))
            ranks_found, found = np.nonzero(is_answer)
            rank[found] = ranks_found
            chosen = np.argsort(rank)[:_MAX_ANSWERS]
            answers, grades = answers[chosen], grades[chosen]
        documents.append(np.concatenate([answers, hard, sampled]))
        gains.append(np.concatenate([grades, np.zeros(len(hard) + len(sampled))]))
        sample_weights.append(np.concatenate([np.ones(len(answers) + len(hard)), np.full(len(sampled), spacing)]))
    offsets = offsets_of(list(map(len, documents)))
    return CandidateLists(
        offsets=offsets,
        query=row_numbers(offsets),
        document=np.concatenate(documents),
        gain=np.concatenate(gains).astype(np.float32),
        sample_weight=np.concatenate(sample_weights).astype(np.float32),
    )
