"""Count the statistics of each term: how passages use it, and how queries do."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from expander.arrays import Array, Ragged, kernel
from expander.counting import Counts
from expander.pairs import Pairs, term_counts, term_sets
from expander.ranked import score
from expander.ranked.statistics import (
    ASKED,
    BURST,
    COLUMNS,
    DIGITS,
    EDGE,
    EVIDENCE,
    FOLLOWS,
    IDF,
    LEADS,
    LETTERS,
    UNSAID,
    USE,
)

MAX_TERMS = 200_000
_MIN_PASSAGES = 2
_PRIOR_PAIRS = 5


@dataclass(frozen=True)
class Usage:
    """The statistics that need no queries, for every term of `pairs`."""

    pairs: Pairs

    @cached_property
    def known(self) -> Array:
        """The terms that get statistics of their own."""
        commonest = np.argsort(-self.pairs.frequencies, kind="stable")[:MAX_TERMS]
        return commonest[self.pairs.frequencies[commonest] >= _MIN_PASSAGES]

    @cached_property
    def columns(self) -> Array:
        pairs = self.pairs
        counts = term_counts(pairs.passages, len(pairs.terms))
        holders = np.bincount(counts.indices, minlength=len(pairs.terms))
        columns = np.zeros((len(pairs.terms), COLUMNS), np.float32)
        columns[:, IDF] = score.idf(np.maximum(pairs.frequencies, 1), pairs.documents)
        columns[:, BURST] = (np.bincount(counts.indices, counts.data > 1, len(holders)) + 0.4) / (holders + 2)
        columns[:, DIGITS] = [term[0].isdigit() for term in pairs.terms]
        columns[:, LETTERS] = np.minimum(list(map(len, pairs.terms)), 12)
        return columns

    def statistics(self, pairs: Pairs, counts: Counts, numbers: Array) -> Array:
        """A row for each of `numbers`, then UNKNOWN and EDGE. `counts` are those of `pairs`."""
        columns, both = self.columns.copy(), counts.both.diagonal()
        # How often a query uses a word of its passage, drawn towards the rate among words as rare.
        rarity = np.round(columns[:, IDF]).astype(np.int64)
        usual = ((np.bincount(rarity, both) + 0.1) / (np.bincount(rarity, counts.in_passage) + 1))[rarity]
        use = (both + _PRIOR_PAIRS * usual) / (counts.in_passage + _PRIOR_PAIRS)
        columns[:, USE] = np.log(use)
        columns[:, EVIDENCE] = np.log1p(counts.in_passage)
        columns[:, ASKED] = np.log1p(counts.in_query)
        columns[:, UNSAID] = (counts.in_query - both + 0.5) / (counts.in_query + 2)
        lifts = _neighbour_lifts(pairs, use)
        columns[:, [LEADS, FOLLOWS]] = lifts[:-1]

        unknown, edge = np.zeros((2, COLUMNS), np.float32)
        unknown[[IDF, BURST, UNSAID, LETTERS]] = score.idf(1, pairs.documents), 0.2, 0.25, 7
        unknown[USE] = np.log(usual[np.argmax(rarity)])
        edge[[LEADS, FOLLOWS]] = lifts[-1]
        return np.vstack([columns[numbers], unknown, edge])


def _neighbour_lifts(pairs: Pairs, use: Array) -> Array:
    """For each word, how much more often than usual the word after it, and the one before, is in the query."""
    asked: sparse.csr_array = term_sets(pairs.queries, len(use))
    seen, expected = np.zeros((2, len(use) + 1, 2))
    queries = Ragged(asked.indices, asked.indptr)
    marks = np.zeros(len(use), np.bool_)
    _count_neighbours(*pairs.passages, *queries, pairs.query, pairs.passage, use, marks, seen, expected)
    return np.log((seen + _PRIOR_PAIRS) / (expected + _PRIOR_PAIRS))


@kernel
def _count_neighbours(
    tokens: Array, ends: Array, words: Array, word_ends: Array, query: Array, passage: Array,
    use: Array, marks: Array, seen: Array, expected: Array,
) -> None:  # fmt: skip
    for pair in range(len(query)):
        asked = words[word_ends[query[pair]] : word_ends[query[pair] + 1]]
        text = tokens[ends[passage[pair]] : ends[passage[pair] + 1]]
        for term in asked:
            marks[term] = True
        for i, term in enumerate(text):
            before = np.int64(text[i - 1]) if i else EDGE
            after = np.int64(text[i + 1]) if i + 1 < len(text) else EDGE
            seen[before, 0] += marks[term]
            seen[after, 1] += marks[term]
            expected[before, 0] += use[term]
            expected[after, 1] += use[term]
        for term in asked:
            marks[term] = False
