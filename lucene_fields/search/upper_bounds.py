"""An upper bound on the score of each document of a window, and the documents whose bounds are high enough.

The bounds are rounded up to 16-bit whole numbers of *steps*, so that a block's 64 documents take a few vector
instructions. One that fills up is twice the highest possible score, so it is still a bound. Between windows all are 0.
"""

import numpy as np

from expander.kernels.arrays import Array, Record
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import add_to_lanes, count_ones, lanes_at_least, trailing_zeros
from lucene_fields.postings import CODE_BITS
from lucene_fields.search import dense_lists, sparse_lists
from lucene_fields.search.layout import BLOCK_DOCS, place_in_window
from lucene_fields.search.score import ScoreParameters, rough_score, weights_of
from lucene_fields.search.workspace import BLOCK_MAX, DENSE_SCAN, FileTerms, Scratch, Window

_STEPS_IN_HIGHEST_SCORE, _MOST_STEPS = 1 << 15, (1 << 16) - 1
_FEW_TO_CLEAR = 700  # clearing so many one by one costs as much as clearing the window
_ROUNDING_MARGIN = 0.1  # steps; more than the 32-bit arithmetic can lose


@inlined
def steps_per_point(terms: Array) -> np.float32:
    highest_score = 1e-30
    for term in terms:
        highest_score += term.body_weight + term.exp_weight
    return np.float32(_STEPS_IN_HIGHEST_SCORE / highest_score)


@inlined
def steps_for(points: float, query: FileTerms) -> int:
    """A document that gets so many points from the terms that were added has at least this bound."""
    return max(int(min(points * query.steps_per_point - _ROUNDING_MARGIN + 1, _MOST_STEPS)), 1)


@inlined
def read_sparse_terms(data: Array, query: FileTerms, window: Window, scratch: Scratch) -> int:
    """Put the window's postings in `scratch.entries`, one term's after another. Returns their number."""
    size = 0
    for number in query.sparse:
        term = query.terms[number]
        size = term.entries_end = sparse_lists.read_until(data, term, BLOCK_DOCS * window.end, scratch.entries, size)
    return size


@inlined
def add_sparse_postings(query: FileTerms, window: Window, parameters: ScoreParameters, scratch: Scratch) -> None:
    start = 0
    for number in query.sparse:
        term = query.terms[number]
        _add_postings(scratch.entries[start : term.entries_end], query, term, window, parameters, scratch)
        start = term.entries_end


@inlined
def add_dense_postings(
    data: Array, query: FileTerms, term: Record, window: Window, parameters: ScoreParameters, scratch: Scratch
) -> None:
    """As if the term were sparse, which is tighter than its block maxima."""
    scratch.counters[DENSE_SCAN] += 1
    parts = dense_lists.locate(term.header_at, query.blocks, term.code_bits)
    count = dense_lists.read_blocks(data, parts, window.first, window.end, scratch.codes)
    _add_postings(scratch.codes[:count], query, term, window, parameters, scratch)


@inlined
def _add_postings(
    entries: Array, query: FileTerms, term: Record, window: Window, parameters: ScoreParameters, scratch: Scratch
) -> None:
    """Each is scored as if its document were as short as the window's first."""
    bounds, steps, weights = scratch.upper_bounds, scratch.steps, weights_of(term, parameters)
    inverse_norm = parameters.inverse_norms[query.first_block + window.first]
    for i in range(len(entries)):
        steps[i] = np.int32(rough_score(weights, entries[i], inverse_norm) * query.steps_per_point) + 1
    for i in range(len(entries)):
        place = place_in_window(entries[i] >> CODE_BITS)
        bounds[place] = min(np.int64(bounds[place]) + steps[i], _MOST_STEPS)


@inlined
def add_block_maxima(
    data: Array, query: FileTerms, term: Record, window: Window, parameters: ScoreParameters, scratch: Scratch
) -> None:
    """It adds at most its block's maximum, and only where its bitmap is set, so no posting is read."""
    scratch.counters[BLOCK_MAX] += 1
    parts, weights = dense_lists.locate(term.header_at, query.blocks, term.code_bits), weights_of(term, parameters)
    inverse_norms = parameters.inverse_norms[query.first_block + window.first :]
    for i in range(window.end - window.first):
        bound = dense_lists.block_bound(data, parts, window.first + i, weights, inverse_norms[i])
        scratch.steps[i] = np.int32(bound * query.steps_per_point) + 1
    for i in range(window.end - window.first):
        bits = dense_lists.bits_of(data, parts, window.first + i)
        add_to_lanes(scratch.upper_bounds, BLOCK_DOCS * i, bits, scratch.steps[i])


@inlined
def mark(query: FileTerms, window: Window, steps: int, scratch: Scratch) -> int:
    """Set the bits in `scratch.marks` of the allowed documents whose bounds have so many `steps`. Returns how many."""
    marks, count = scratch.marks, 0
    for i in range(window.end - window.first):
        marks[i] = lanes_at_least(scratch.upper_bounds, BLOCK_DOCS * i, steps)
    if len(query.allowed):
        allowed = query.allowed[query.first_block + window.first :]
        for i in range(window.end - window.first):
            marks[i] &= allowed[i]
    for i in range(window.end - window.first):
        count += count_ones(marks[i])
    return count


@inlined
def mark_allowed(query: FileTerms, window: Window, scratch: Scratch) -> int:
    """`mark`, whatever the bounds."""
    allowed, count = query.allowed[query.first_block + window.first :], 0
    for i in range(window.end - window.first):
        scratch.marks[i] = allowed[i]
        count += count_ones(allowed[i])
    return count


@inlined
def mark_best(query: FileTerms, window: Window, steps: int, wanted: int, scratch: Scratch) -> None:
    """Mark at least the `wanted` best, and few more, of the documents with so many `steps`."""
    too_many_steps = _MOST_STEPS + 1
    while too_many_steps - steps > 1 + steps // 64:
        middle = (steps + too_many_steps) // 2
        count = mark(query, window, middle, scratch)
        if wanted <= count <= wanted + wanted // 4:
            return
        steps, too_many_steps = (steps, middle) if count < wanted else (middle, too_many_steps)
    mark(query, window, steps, scratch)


@inlined
def take_marked(window: Window, scratch: Scratch, waiting: int) -> int:
    """Add them to the `waiting` candidates, and return how many wait. Their bounds are cleared, to take them once."""
    # The blocks with a mark are listed first, since a branch on each would often be mispredicted.
    blocks, count = scratch.holders, 0
    for i in range(window.end - window.first):
        blocks[np.uint64(count)] = i
        count += scratch.marks[i] != 0
    for block in blocks[:count]:
        bits = scratch.marks[block]
        while bits:
            place = BLOCK_DOCS * block + trailing_zeros(bits)
            scratch.upper_bounds[np.uint64(place)] = 0
            scratch.candidates[np.uint64(waiting)] = BLOCK_DOCS * window.first + place
            scratch.sums[np.uint64(waiting)] = 0
            bits &= bits - 1
            waiting += 1
    return waiting


@inlined
def clear(window: Window, sparse_postings: int, has_dense_terms: bool, scratch: Scratch) -> None:
    if has_dense_terms or sparse_postings > _FEW_TO_CLEAR:
        for i in range(BLOCK_DOCS * (window.end - window.first)):
            scratch.upper_bounds[i] = 0
    else:
        for i in range(sparse_postings):
            scratch.upper_bounds[place_in_window(scratch.entries[i] >> CODE_BITS)] = 0
