"""Divide pairs so that no query and no passage is on both sides."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from expander.arrays import Array, Ragged
from expander.pairs import Pairs

_STRIPES_PER_FOLD = 20


def distinct(pairs: Pairs) -> Pairs:
    """Texts that analyse alike become one, and each pair counts once, so a popular one teaches no more."""
    (queries, query), (passages, passage) = _merged(pairs.queries), _merged(pairs.passages)
    query, passage = query[pairs.query], passage[pairs.passage]
    usable = (np.diff(queries.offsets)[query] > 0) & (np.diff(passages.offsets)[passage] > 0)
    query, passage = np.unique(np.stack([query[usable], passage[usable]]), axis=1)
    return replace(pairs, queries=queries, passages=passages, query=query, passage=passage, count=np.ones_like(query))


def _merged(texts: Ragged) -> tuple[Ragged, Array]:
    data, bounds = texts.values.tobytes(), (texts.offsets * texts.values.itemsize).tolist()
    numbers: dict[bytes, int] = {}
    renumber = [numbers.setdefault(data[start:stop], len(numbers)) for start, stop in pairwise(bounds)]
    if len(numbers) == texts.rows:
        return texts, np.arange(texts.rows)
    return texts.take(np.unique(renumber, return_index=True)[1]), np.array(renumber)


def folds(pairs: Pairs, count: int) -> Array:
    """A fold for each pair. Pairs linked by a query or a passage stay together, unless they are very many.

    Folds are stripes of the input's order, because neighbours in a file tend to share a subject.
    """
    size = pairs.passages.rows + pairs.queries.rows
    links = sparse.coo_array((pairs.count, (pairs.passage, pairs.passages.rows + pairs.query)), shape=(size, size))
    component = connected_components(links, directed=False)[1][pairs.passage]
    first = np.full(size, size)
    np.minimum.at(first, component, pairs.passage)
    vast = np.bincount(component)[component] > max(len(component) // (2 * count), 1)
    # Those go by whichever side links more pairs, so that `apart` has fewer to leave out.
    by_query = np.square(np.bincount(pairs.query[vast])).sum() > np.square(np.bincount(pairs.passage[vast])).sum()
    group = np.where(vast, pairs.passages.rows + pairs.query if by_query else pairs.passage, first[component])
    before = np.searchsorted(np.sort(group), group)
    stripes = min(count * _STRIPES_PER_FOLD, len(np.unique(group)))
    return before * stripes // len(group) % count


def apart(pairs: Pairs, held: Array) -> tuple[Pairs, Pairs]:
    """The pairs that share nothing with the `held` ones, and those."""
    shares = np.isin(pairs.query, pairs.query[held]) | np.isin(pairs.passage, pairs.passage[held])
    return pairs.only(~shares), pairs.only(held)
