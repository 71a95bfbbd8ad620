"""The best k documents of those that are offered, and the threshold that a document must reach to join them.

Hits pile up unsorted, and are cut back now and then, which costs less than a heap. All that tie with the k-th stay,
so ids are read only at the end, unless the ties are too many to hold.

For a large k the k-th score so far is a poor threshold until late. So it may be *estimated*: a tenth of the documents
should hold about a tenth of the hits. If an estimate was too high, fewer than k are left at the end, which shows it.
"""

from typing import Annotated, NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Int64s
from expander.kernels.compiling import inlined
from expander.kernels.intrinsics import BLOCK, copy_block, prefetch
from expander.kernels.top_k import kth_highest
from lucene_fields.search.ids import id_span, id_start
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.score import MATCH
from lucene_fields.search.sorting import DIGITS, DOC_BITS, DOC_MASK, sort_hits

MOST_OFFERED = 512  # at once
_MOST_TIES = 512  # beyond k
# A sum just under the k-th score may round up to it as a 32-bit float, and then win the tie.
_ROUNDING_MARGIN = 1 - 1e-6
# An estimate allows for so many standard deviations, and so many hits, more than a random share would hold. Both are
# generous, since passages on one subject lie together.
_SPARE_DEVIATIONS, _SPARE_HITS = 6, 20
_STATE = np.dtype(
    [
        ("size", np.int64),
        ("cut_at", np.int64),  # the size at which the hits are next cut back
        ("rank", np.int64),  # of the hit whose score becomes the threshold: k, or less for an estimate
        ("least_bits", np.int64),  # of that score
        ("threshold", np.float64),
    ]
)
_SPACE = ord(" ")


class TopHits(NamedTuple):
    k: int
    state: Annotated[Array, _STATE]  # one record
    hits: Int64s  # as sorting.py lays them out
    spare: Int64s
    counts: Int64s

    @classmethod
    def room_for(cls, k: int) -> TopHits:
        size = 2 * (k + _MOST_TIES) + MOST_OFFERED
        return cls(
            k, np.empty(1, _STATE), np.empty(size, np.int64), np.empty(size, np.int64), np.empty(DIGITS, np.int64)
        )


@inlined
def reset(top: TopHits) -> None:
    state = top.state[0]
    state.size, state.cut_at, state.least_bits = 0, 0, 0
    state.rank, state.threshold = top.k, MATCH / 2


@inlined
def expect_share(top: TopHits, share: float) -> None:
    """The documents so far, with those that come next, are this `share` of all. With 1, nothing is estimated."""
    expected, state = top.k * share, top.state[0]
    state.rank = min(int(expected + _SPARE_DEVIATIONS * np.sqrt(expected * (1 - share))) + _SPARE_HITS, top.k)


@inlined
def rank(top: TopHits) -> int:
    return top.state[0].rank


@inlined
def is_complete(top: TopHits) -> bool:
    """After the last offer, whether no estimate has shut out a hit."""
    _cut(top)
    return top.state[0].size >= top.k or not top.state[0].least_bits


@inlined
def threshold(top: TopHits) -> float:
    return top.state[0].threshold


@inlined
def offer(top: TopHits, index: MappedFiles, first_doc: int, docs: Array, sums: Array, count: int) -> None:
    """`docs` count from `first_doc`."""
    state = top.state[0]
    size, least = state.size, state.threshold
    for i in range(count):
        top.hits[np.uint64(size)] = np.int64(np.float32(sums[i]).view(np.int32)) << DOC_BITS | first_doc + docs[i]
        size += sums[i] >= least
    state.size = size
    if size >= max(state.cut_at, state.rank):
        _cut(top)
        if state.size > top.k + _MOST_TIES:
            _sort(top, index)
        state.cut_at = state.size + state.size // 2 + 1


@inlined
def finish(top: TopHits, index: MappedFiles, scores: Array, ids: Array) -> tuple[int, int]:
    """Write the scores, best first, and the ids, each with a space after it. Returns how much of each was written.

    `ids` needs a BLOCK to spare.
    """
    _sort(top, index)
    at = 0
    for i in range(top.state[0].size):
        scores[i] = np.int32(top.hits[i] >> DOC_BITS).view(np.float32)
        start, end = id_span(index, top.hits[i] & DOC_MASK)
        for copied in range(0, end - start, BLOCK):
            copy_block(ids, at + copied, index.data, start + copied)
        at += end - start
        ids[np.uint64(at)] = _SPACE
        at += 1
    return top.state[0].size, at


@inlined
def _cut(top: TopHits) -> None:
    """Raise the threshold to the score at the present rank, and drop the hits below it."""
    state, score_bits = top.state[0], top.spare.view(np.int32)
    for i in range(state.size):
        score_bits[i] = top.hits[i] >> DOC_BITS
    state.least_bits, kept = max(state.least_bits, kth_highest(score_bits[: state.size], state.rank)), 0
    for i in range(state.size):
        top.hits[np.uint64(kept)] = top.hits[i]
        kept += score_bits[i] >= state.least_bits
    state.size = kept
    state.threshold = max(state.threshold, np.int32(state.least_bits).view(np.float32) * _ROUNDING_MARGIN)


@inlined
def _sort(top: TopHits, index: MappedFiles) -> None:
    """Put the hits in their final order, and keep the first k."""
    hits = top.hits[: top.state[0].size]
    for i in range(len(hits)):
        prefetch(index.data, id_start(index, hits[i] & DOC_MASK))
    sort_hits(hits, top.spare, top.counts, index)
    top.state[0].size = min(len(hits), top.k)
