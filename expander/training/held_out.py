"""Try a table, learned from some pairs, on the queries of others."""

import numpy as np
from scipy import sparse

from expander.expansion.weighting import Weighting
from expander.kernels.arrays import Array
from expander.training.pairs import TrainingPairs
from expander.training.ranking import ArrayIndex, DocumentPool
from expander.training.term_mapping import TermMapping

MAX_POOL = 100_000  # passages, besides the relevant ones
_MAX_POOL_TOKENS = 10_000_000


class HeldOutSet:
    """A sample of queries, and a pool that holds their relevant passages among many others."""

    def __init__(self, pairs: TrainingPairs, max_queries: int, rng: np.random.Generator) -> None:
        query_rows = np.sort(rng.permutation(np.unique(pairs.query))[:max_queries])
        pairs = pairs.only(np.isin(pairs.query, query_rows))
        others = rng.permutation(pairs.passages.rows)[:MAX_POOL]
        others = others[np.cumsum(pairs.passages.lengths[others]) <= _MAX_POOL_TOKENS]
        passage_rows = np.union1d(pairs.passage, others)
        self.queries = pairs.queries.take(query_rows)
        self.pool = DocumentPool(pairs.passages.take(passage_rows), len(pairs.terms))
        self.embedded = pairs.embedded and pairs.embedded.take(passage_rows)

        links = np.searchsorted(query_rows, pairs.query), np.searchsorted(passage_rows, pairs.passage)
        judgments = sparse.csr_array((pairs.grade, links), shape=(len(query_rows), len(passage_rows)))
        self.relevant = np.split(judgments.indices, judgments.indptr[1:-1])  # for each query, rows of the pool
        self.grades = np.split(judgments.data, judgments.indptr[1:-1])  # of those
        # Judged passages come first in the pool, so breaking ties by row would favour them.
        self._tie_breakers = rng.random(len(passage_rows))

    def index(self, weighting: Weighting, mapping: TermMapping) -> ArrayIndex:
        exp = mapping.expand(weighting, self.pool.documents, self.embedded)
        return self.pool.index(weighting.gamma, weighting.scale, exp, weighting.long_queries)

    def ndcg(self, index: ArrayIndex, depth: int = 10) -> Array:
        """Each query's, with the grade as the gain, as in trec_eval."""
        by_query, discounts = np.zeros(self.queries.rows), 1 / np.log2(np.arange(depth) + 2)
        for row, (documents, scores) in enumerate(index.search(self.queries, 3 * depth)):
            ranking = documents[np.lexsort((self._tie_breakers[documents], -scores))][:depth]
            gains = (ranking[:, None] == self.relevant[row]) @ self.grades[row]
            ideal = np.sort(self.grades[row])[::-1][:depth]
            by_query[row] = gains @ discounts[: len(gains)] / (ideal @ discounts[: len(ideal)])
        return by_query
