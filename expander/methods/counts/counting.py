"""Learn votes by counting: the training half of the published recipe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from expander.expansion.votes import Votes
from expander.kernels.arrays import Array, Ragged, offsets_of
from expander.methods.trainer import Mapper
from expander.training.pairs import TrainingPairs
from expander.training.term_mapping import TermMapping
from expander.training.term_matrices import term_sets

MIN_COUNT = 5
ROW_LENGTH = 50
_PASSAGES_PER_TASK = 100_000

type Association = Callable[[Array, Array, Array, float], Array]


@dataclass(frozen=True)
class PairCounts:
    """Numbers of pairs: with u in the passage and v in the query, with u, with v, and in all."""

    both: sparse.csr_array
    in_passage: Array
    in_query: Array
    pairs: float

    def __add__(self, other: PairCounts) -> PairCounts:
        return PairCounts(
            self.both + other.both,
            self.in_passage + other.in_passage,
            self.in_query + other.in_query,
            self.pairs + other.pairs,
        )


class _PassageBlock(NamedTuple):
    passages: Ragged
    query_terms: sparse.csr_array  # for each passage, how many of its pairs have each term in the query
    pairs: Array  # how many pairs each passage is in


def count(pairs: TrainingPairs, mapper: Mapper = map) -> PairCounts:
    """Count a block of passages at a time, wherever `mapper` runs its calls, and add the blocks up."""
    links = pairs.links()
    query_terms = links @ term_sets(pairs.queries, len(pairs.terms))
    pairs_of_passage = links.sum(axis=1)
    paired = np.flatnonzero(pairs_of_passage)
    blocks = (
        _PassageBlock(pairs.passages.take(rows), query_terms[rows], pairs_of_passage[rows])
        for rows in np.array_split(paired, len(paired) // _PASSAGES_PER_TASK + 1)
    )
    return reduce(add, mapper(_count_block, blocks))


def _count_block(block: _PassageBlock) -> PairCounts:
    passages_of_term = term_sets(block.passages, block.query_terms.shape[1]).T.tocsr()
    return PairCounts(
        both=passages_of_term @ block.query_terms,
        in_passage=passages_of_term @ block.pairs,
        in_query=block.query_terms.sum(axis=0),
        pairs=float(block.pairs.sum()),
    )


def log_likelihood_ratio(both: Array, in_passage: Array, in_query: Array, pairs: float) -> Array:
    """Dunning's G² over the 2x2 table of pairs."""
    total = np.zeros(len(both))
    for observed, row, column in (
        (both, in_passage, in_query),
        (in_passage - both, in_passage, pairs - in_query),
        (in_query - both, pairs - in_passage, in_query),
        (pairs - in_passage - in_query + both, pairs - in_passage, pairs - in_query),
    ):
        total += xlogy(observed, observed * pairs / np.maximum(row * column, 1e-9))
    return 2 * total


def best_rows(counts: PairCounts, min_count: int, association: Association = log_likelihood_ratio) -> sparse.coo_array:
    """w(u, v), ordered by u and then best first."""
    entries = counts.both.tocoo(copy=False)
    frequent = entries.data >= min_count
    u, v, both = entries.row[frequent], entries.col[frequent], entries.data[frequent]
    above_chance = (u != v) & (both * counts.pairs > counts.in_passage[u] * counts.in_query[v])
    u, v, both = u[above_chance], v[above_chance], both[above_chance]

    strength = association(both, counts.in_passage[u], counts.in_query[v], counts.pairs)
    order = np.lexsort((v, -strength, u))
    rank_in_row = np.arange(len(u)) - offsets_of(np.bincount(u))[u[order]]
    kept = order[(rank_in_row < ROW_LENGTH) & (strength[order] > 0)]
    u, v, strength = u[kept], v[kept], strength[kept]
    row_sums = np.bincount(u, strength)
    return sparse.coo_array((strength / row_sums[u], (u, v)), shape=entries.shape)


def votes_from(
    pairs: TrainingPairs, rows: sparse.coo_array, more_terms: Sequence[Array] = ()
) -> tuple[Votes, TermMapping]:
    size = len(pairs.terms)
    background = np.bincount(rows.col, rows.data * pairs.document_frequencies[rows.row] / pairs.documents, size)
    queries = pairs.queries.take(np.unique(pairs.query))
    query_share = term_sets(queries, size).sum(axis=0, dtype=np.float64) / max(queries.rows, 1)
    return arranged(pairs.terms, rows, background, query_share, more_terms)


def arranged(
    names: list[str], rows: sparse.coo_array, background: Array, query_share: Array, more_terms: Sequence[Array]
) -> tuple[Votes, TermMapping]:
    """The table's terms are those that are voted for, then those that only vote, and then the rest of `more_terms`."""
    size = len(names)
    query_terms = np.unique(rows.col)
    terms = np.concatenate([query_terms, np.setdiff1d(rows.row, query_terms)])
    for more in more_terms:
        terms = np.concatenate([terms, more[~np.isin(more, terms)]])
    table_number = np.zeros(size, np.uint32)
    table_number[terms] = np.arange(len(terms))
    order = np.argsort(table_number[rows.row], kind="stable")
    votes = Votes(
        terms=[names[number] for number in terms.tolist()],
        offsets=offsets_of(np.bincount(table_number[rows.row], minlength=len(terms))),
        targets=table_number[rows.col[order]],
        weights=rows.data[order].round(9),  # short on disk, and the same once read back
        background=background[query_terms],
        query_share=query_share[query_terms],
    )
    return votes, TermMapping(terms, size)
