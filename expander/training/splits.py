"""Divide pairs so that no query is on both sides, and no passage either if that can be avoided."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from expander.kernels.arrays import Array, Ragged
from expander.training.pairs import TrainingPairs

_STRIPES_PER_FOLD = 20


def distinct(pairs: TrainingPairs) -> TrainingPairs:
    """Texts that analyse alike become one, and each pair counts once, so a popular one teaches no more."""
    queries, query_number = _merge_equal(pairs.queries)
    passages, passage_number = _merge_equal(pairs.passages)
    query, passage = query_number[pairs.query], passage_number[pairs.passage]
    has_terms = (queries.lengths[query] > 0) & (passages.lengths[passage] > 0)
    best_first = np.flatnonzero(has_terms)[np.argsort(-pairs.grade[has_terms], kind="stable")]
    (query, passage), firsts = np.unique(np.stack([query[best_first], passage[best_first]]), axis=1, return_index=True)
    return replace(
        pairs, queries=queries, passages=passages, query=query, passage=passage, count=np.ones_like(query),
        grade=pairs.grade[best_first[firsts]], sample=passage_number[pairs.sample],
        embedded=pairs.embedded and pairs.embedded.take(np.unique(passage_number, return_index=True)[1]),
    )  # fmt: skip


def _merge_equal(texts: Ragged) -> tuple[Ragged, Array]:
    """The distinct texts, and each text's number among them."""
    data, bounds = texts.values.tobytes(), (texts.offsets * texts.values.itemsize).tolist()
    numbers: dict[bytes, int] = {}
    new_number = [numbers.setdefault(data[start:stop], len(numbers)) for start, stop in pairwise(bounds)]
    if len(numbers) == texts.rows:
        return texts, np.arange(texts.rows)
    _, first_of_each = np.unique(new_number, return_index=True)
    return texts.take(first_of_each), np.array(new_number)


def folds(pairs: TrainingPairs, count: int) -> Array:
    """A fold for each pair. Folds are stripes of the input's order, because neighbours tend to share a subject."""
    group = _groups(pairs, largest=max(pairs.size // (2 * count), 1))
    pairs_in_earlier_groups = np.searchsorted(np.sort(group), group)
    stripes = min(count * _STRIPES_PER_FOLD, len(np.unique(group)))
    return pairs_in_earlier_groups * stripes // pairs.size % count


def _groups(pairs: TrainingPairs, largest: int) -> Array:
    """A number that each pair shares with those that must be in its fold.

    Queries and passages are the nodes of a graph, and pairs its edges. A group is a connected component, under the
    number of its first passage. A component of more than `largest` pairs is cut up, by query or by passage.
    """
    nodes = pairs.passages.rows + pairs.queries.rows
    query_node = pairs.passages.rows + pairs.query
    graph = sparse.coo_array((pairs.count, (pairs.passage, query_node)), shape=(nodes, nodes))
    _, component_of_node = connected_components(graph, directed=False)
    component = component_of_node[pairs.passage]
    first_passage = np.full(nodes, nodes)
    np.minimum.at(first_passage, component, pairs.passage)

    too_large = np.bincount(component)[component] > largest
    # The side that links more pairs stays together, so that `hold_out` has fewer to leave out.
    linked_by_queries = np.square(np.bincount(pairs.query[too_large])).sum()
    linked_by_passages = np.square(np.bincount(pairs.passage[too_large])).sum()
    piece = query_node if linked_by_queries > linked_by_passages else pairs.passage
    return np.where(too_large, piece, first_passage[component])


def hold_out(pairs: TrainingPairs, held: Array) -> tuple[TrainingPairs, TrainingPairs]:
    """The pairs that share no query with the `held` ones, and the held ones.

    They share passages only where queries have so many answers that all are linked, as new queries then would too.
    """
    overlaps = np.isin(pairs.query, pairs.query[held])
    return pairs.only(~overlaps), pairs.only(held)
