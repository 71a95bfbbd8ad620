"""The hits of a run that are reranked, and their new order."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import batched

import numpy as np
from numpy.typing import NDArray

from count2query.execution.progress import progress
from count2query.inputs.runs import Ranking
from count2query.reranking import stock_scores
from count2query.reranking.layout import Layout
from count2query.reranking.passages import Passages
from count2query.reranking.reranker import Reranker
from expander.errors import InputError
from lucene_fields.hits import Hits

_PAIRS_AT_ONCE = 2048


@dataclass(frozen=True)
class Shortlist:
    """Candidates with their text. Making one finds what is missing before any model is loaded."""

    topics: Mapping[str, str]
    candidates: Mapping[str, Sequence[str]]
    texts: Mapping[str, str]
    source: Passages

    @classmethod
    def of(cls, topics: Mapping[str, str], candidates: Ranking, source: Passages, named_in: str) -> Shortlist:
        if not candidates:
            raise InputError(f"{named_in}: holds no hits; check that it is the right file")
        if missing := [qid for qid in candidates if qid not in topics]:
            raise InputError(
                f"{named_in}: the topic {missing[0]!r} is not among the topics given; give those that it came from"
            )
        return cls(
            topics, candidates, source.texts((docid for ids in candidates.values() for docid in ids), named_in), source
        )

    def inputs(self, layout: Layout) -> list[tuple[str, str, float]]:
        """Query, passage and BM25 score, topic by topic. The score is 0 for a model that reads none."""
        bm25 = stock_scores.bm25(self.source, self.topics, self.candidates, layout) if layout.with_score else None
        return [
            (self.topics[qid], self.texts[docid], bm25[qid][i] if bm25 else 0.0)
            for qid, ids in self.candidates.items()
            for i, docid in enumerate(ids)
        ]

    def scores(self, reranker: Reranker) -> NDArray[np.float32]:
        inputs, scores = self.inputs(reranker.layout), []
        with progress("pairs", len(inputs), "") as bar:
            for batch in batched(inputs, _PAIRS_AT_ONCE, strict=False):
                scores.append(reranker.score(*zip(*batch, strict=True)))
                bar.update(len(batch))
        return np.concatenate(scores)


def reranked(ranking: Ranking, depth: int, logits: NDArray[np.float32]) -> Iterator[tuple[str, Hits]]:
    """The hits below `depth` keep their order under the others, so recall is unchanged."""
    if not np.isfinite(logits).all():
        raise InputError("the model gave a score that is not a number; try --precision full, or another model")
    start = 0
    for qid, ids in ranking.items():
        top = logits[start : start + min(depth, len(ids))].astype(np.float64)
        scores = np.concatenate([top, top.min() - 1 - np.arange(len(ids) - len(top)) / len(ids)])
        yield qid, Hits.of(ids, scores)[np.argsort(-scores, kind="stable")]
        start += len(top)
