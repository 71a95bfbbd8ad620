"""Learn votes by counting: the training half of the published recipe."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from expander.arrays import Array, offsets_of
from expander.pairs import Pairs, term_sets
from expander.votes import Votes

MIN_COUNT = 5
ROW_LENGTH = 50
_PASSAGES_PER_TASK = 100_000

type Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
type Association = Callable[[Array, Array, Array, float], Array]


@dataclass(frozen=True)
class Counts:
    """Numbers of pairs: with u in the passage and v in the query, with u, with v, and in all."""

    both: sparse.csr_array
    in_passage: Array
    in_query: Array
    pairs: float

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.both + other.both,
            self.in_passage + other.in_passage,
            self.in_query + other.in_query,
            self.pairs + other.pairs,
        )


def count(pairs: Pairs, mapper: Mapper = map) -> Counts:
    """Count a block of passages at a time, wherever `mapper` runs its calls, and add the blocks up."""
    links, size = pairs.links(), len(pairs.terms)
    asked = links @ term_sets(pairs.queries, size)
    times = links.sum(axis=1)
    used = np.flatnonzero(times)
    blocks = np.array_split(used, len(used) // _PASSAGES_PER_TASK + 1)
    return reduce(add, mapper(_count_block, ((pairs.passages.take(rows), asked[rows], times[rows]) for rows in blocks)))


def _count_block(block: tuple[Any, sparse.csr_array, Array]) -> Counts:
    passages, asked, times = block
    held = term_sets(passages, asked.shape[1]).T.tocsr()
    return Counts(held @ asked, held @ times, asked.sum(axis=0), float(times.sum()))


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


def best_rows(counts: Counts, min_count: int, association: Association = log_likelihood_ratio) -> sparse.coo_array:
    """w(u, v), ordered by u and then best first."""
    entries = counts.both.tocoo(copy=False)
    frequent = entries.data >= min_count
    u, v, both = entries.row[frequent], entries.col[frequent], entries.data[frequent]
    attracted = (u != v) & (both * counts.pairs > counts.in_passage[u] * counts.in_query[v])
    u, v, both = u[attracted], v[attracted], both[attracted]
    strength = association(both, counts.in_passage[u], counts.in_query[v], counts.pairs)
    order = np.lexsort((v, -strength, u))
    place_in_row = np.arange(len(u)) - offsets_of(np.bincount(u))[u[order]]
    kept = order[(place_in_row < ROW_LENGTH) & (strength[order] > 0)]
    u, v, strength = u[kept], v[kept], strength[kept]
    return sparse.coo_array((strength / np.bincount(u, strength)[u], (u, v)), shape=entries.shape)


def votes_from(pairs: Pairs, rows: sparse.coo_array, also: Array | None = None) -> tuple[Votes, Array]:
    """Votes over the terms that they use and then those in `also`, and the number that each has in `pairs`."""
    size = len(pairs.terms)
    background = np.bincount(rows.col, rows.data * pairs.frequencies[rows.row] / pairs.documents, size)
    queries = pairs.queries.take(np.unique(pairs.query))
    query_share = term_sets(queries, size).sum(axis=0, dtype=np.float64) / max(queries.rows, 1)
    candidates = np.unique(rows.col)
    numbers = np.concatenate([candidates, np.setdiff1d(rows.row, candidates)])
    if also is not None:
        numbers = np.concatenate([numbers, np.setdiff1d(also, numbers)])
    renumber = np.zeros(size, np.uint32)
    renumber[numbers] = np.arange(len(numbers))
    order = np.argsort(renumber[rows.row], kind="stable")
    votes = Votes(
        terms=[pairs.terms[number] for number in numbers.tolist()],
        offsets=offsets_of(np.bincount(renumber[rows.row], minlength=len(numbers))),
        targets=renumber[rows.col[order]],
        weights=rows.data[order].round(9),  # short on disk, and the same once read back
        background=background[candidates],
        query_share=query_share[candidates],
    )
    return votes, numbers
