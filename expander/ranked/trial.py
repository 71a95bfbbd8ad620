"""Try a table, counted on some pairs, on the queries of others."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from expander.arrays import Array, Ragged, offsets_of
from expander.pairs import Pairs
from expander.ranked.score import Index, Pool
from expander.tally import Counter, Tally
from expander.votes import Votes
from expander.weighting import Weighting

MAX_POOL = 100_000
_MAX_POOL_TOKENS = 10_000_000
_TOKENS_AT_ONCE = 100_000


@dataclass(frozen=True)
class Counted:
    """Votes, and the number that each of their terms has among the pairs' terms."""

    votes: Votes
    numbers: Array
    vocabulary: int

    def tallies(self, documents: Ragged, m: int) -> Iterator[tuple[int, Tally, Array]]:
        """Batch by batch: the first document's row, the tally, and its terms in the pairs' numbering."""
        back = np.concatenate([self.numbers, np.setdiff1d(np.arange(self.vocabulary), self.numbers, True)])
        renumber, counter = np.argsort(back).astype(np.uint32), Counter(self.votes)
        cuts = np.searchsorted(documents.offsets[:-1], np.arange(0, len(documents.values) + 1, _TOKENS_AT_ONCE))
        for start, stop in zip(cuts, [*cuts[1:], documents.rows], strict=True):
            offsets = documents.offsets[start : stop + 1]
            batch = Ragged(renumber[documents.values[offsets[0] : offsets[-1]]], offsets - offsets[0])
            tally = counter.tally(batch, self.vocabulary, m)
            yield int(start), tally, back[tally.terms[: tally.offsets[-1]]]

    def expand(self, documents: Ragged, weighting: Weighting) -> sparse.csr_array:
        """A row of weights for each document."""
        terms, weights, lengths = [], [], []
        for _, tally, spelled in self.tallies(documents, weighting.new_terms):
            expansions = weighting.weigh(tally)
            terms.append(spelled[expansions.places].astype(np.int32))
            weights.append(expansions.weights)
            lengths.append(np.diff(expansions.offsets))
        parts = np.concatenate(weights), np.concatenate(terms), offsets_of(np.concatenate(lengths)).astype(np.int32)
        return sparse.csr_array(parts, shape=(documents.rows, self.vocabulary))


class Trial:
    """Some queries, and a pool that holds their passages among many others."""

    def __init__(self, pairs: Pairs, max_queries: int, rng: np.random.Generator) -> None:
        asked = np.sort(rng.permutation(np.unique(pairs.query))[:max_queries])
        pairs = pairs.only(np.isin(pairs.query, asked))
        others = rng.permutation(pairs.passages.rows)[:MAX_POOL]
        others = others[np.cumsum(np.diff(pairs.passages.offsets)[others]) <= _MAX_POOL_TOKENS]
        rows = np.union1d(pairs.passage, others)
        self.queries = pairs.queries.take(asked)
        self.pool = Pool(pairs.passages.take(rows), len(pairs.terms))
        links = np.searchsorted(asked, pairs.query), np.searchsorted(rows, pairs.passage)
        relevant = sparse.csr_array((pairs.count, links), shape=(len(asked), len(rows)))
        self.relevant = np.split(relevant.indices, relevant.indptr[1:-1])
        # Judged passages come first in `rows`, so ties go by lot and not by place.
        self._lots = rng.random(len(rows))

    def index(self, counted: Counted, weighting: Weighting) -> Index:
        return self.pool.index(weighting.gamma, weighting.scale, counted.expand(self.pool.documents, weighting))

    def reciprocal_ranks(self, index: Index, depth: int = 10) -> Array:
        ranks = np.zeros(self.queries.rows)
        for row, (documents, scores) in enumerate(index.top(self.queries, 3 * depth)):
            found = np.isin(documents[np.lexsort((self._lots[documents], -scores))][:depth], self.relevant[row])
            ranks[row] = 1 / (found.argmax() + 1) if found.any() else 0
        return ranks
