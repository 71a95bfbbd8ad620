"""An embedding model with exact search, and its hybrid with BM25, as baselines."""

from collections import Counter

import numpy as np

from count2query.inputs.runs import Run
from expander.neural.encoder import TextEncoder

DEPTH = 1000  # of each run that the hybrid fuses


def search(encoder: TextEncoder, passages: dict[str, str], topics: dict[str, str], hits: int) -> Run:
    ids, vectors = np.array(list(passages), object), encoder.passages(list(passages.values()))
    run = {}
    for qid, query in zip(topics, encoder.words(list(topics.values())), strict=True):
        scores = vectors @ query
        best = np.argpartition(-scores, min(hits, len(ids)) - 1)[:hits]
        run[qid] = dict(zip(ids[best], scores[best].tolist(), strict=True))
    return run


def hybrid(one: dict[str, float], other: dict[str, float], hits: int) -> dict[str, float]:
    """The sum of two systems' scores for a topic, each scaled from 0 to 1."""
    total: Counter[str] = Counter()
    for scores in filter(None, (one, other)):
        low, high = min(scores.values()), max(scores.values())
        total.update({docid: (score - low) / ((high - low) or 1) for docid, score in scores.items()})
    return dict(total.most_common(hits))
