"""The pairs that a student learns from, and a teacher's score for each."""

from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from count2query.reranking.passages import Passages
from count2query.reranking.reranker import Reranker
from count2query.reranking.shortlist import Ranking, Shortlist

type TeacherTargets = tuple[Shortlist, NDArray[np.float32]]


def from_scores(
    scored: Iterable[tuple[str, str, float]], topics: Mapping[str, str], passages: Passages, named_in: str, limit: int
) -> TeacherTargets:
    """`scored` gives a topic's id, a passage's id and their score."""
    candidates: Ranking = {}
    scores: dict[str, list[float]] = {}
    for qid, docid, score in islice(scored, limit):
        candidates.setdefault(qid, []).append(docid)
        scores.setdefault(qid, []).append(score)
    return Shortlist.of(topics, candidates, passages, named_in), np.concatenate(list(scores.values()), dtype=np.float32)


def from_model(
    teacher: str, ranking: Ranking, topics: Mapping[str, str], passages: Passages, named_in: str, limit: int,
    device: str | None,
) -> TeacherTargets:  # fmt: skip
    unscored = ((qid, docid, 0.0) for qid, ids in ranking.items() for docid in ids)
    pairs, _ = from_scores(unscored, topics, passages, named_in, limit)
    return pairs, pairs.scores(Reranker(teacher, device=device))
