"""The expansion kernel: count the votes of each document's terms, and find the best new terms."""

from typing import NamedTuple

import numpy as np

from expander.arrays import Array, Ragged, Scalar, grown, inlined, kernel
from expander.votes import BETA, Votes

# A row of `Tally.facts`. COUNT and FIRST are 0 for a new term.
COUNT, FIRST, VOTES, SUPPORT, SCORE = range(5)
_ENTRY = np.dtype([("target", np.uint32), ("weight", np.float32)])
_BONUS = (np.arange(1024) ** BETA).astype(np.float32)
_BUCKETS = 256


class Tally(NamedTuple):
    """For each document, its distinct terms in order of appearance and then its new terms, best first."""

    terms: Array
    facts: Array
    offsets: Array
    held: Array  # how many of each document's terms are its own


class Counter:
    """Owns the kernel's scratch space. For one thread at a time."""

    def __init__(self, votes: Votes) -> None:
        self._rows = votes.offsets
        self._entries = np.empty(len(votes.targets), _ENTRY)
        self._entries["target"], self._entries["weight"] = votes.targets, votes.discounted()
        self._sums = np.zeros((votes.candidates, 2), np.float32)
        self._voted = np.zeros(votes.candidates + 1, np.uint32)
        self._ranked = np.zeros(votes.candidates + 1, np.uint64)
        self._histogram = np.zeros(_BUCKETS, np.int32)
        self._places = np.zeros(0, np.uint32)

    def tally(self, documents: Ragged, vocabulary: int, m: int) -> Tally:
        """`vocabulary` is above every term number in `documents`; each gets at most `m` new terms."""
        self._places = grown(self._places, vocabulary)
        room = len(documents.values) + documents.rows * min(m, len(self._sums)) + 1
        terms, facts = np.empty(room, np.uint32), np.empty((room, 5), np.float32)
        offsets, held = np.zeros(documents.rows + 1, np.int64), np.empty(documents.rows, np.int64)
        _tally(
            *documents, self._rows, self._entries, m,
            self._places, self._sums, self._voted, self._ranked, self._histogram, terms, facts, offsets, held,
        )  # fmt: skip
        return Tally(terms, facts, offsets, held)


@inlined
def _score(votes: Scalar, support: Scalar) -> np.float32:
    bonus = _BONUS[np.uint32(support)] if support < len(_BONUS) else np.float32(support**BETA)
    return np.float32(votes * bonus)


@inlined
def _distinct(document: Array, places: Array, terms: Array, facts: Array) -> int:
    """List the document's distinct terms with their counts. `places` is all 0 before and after."""
    size = 0
    for position in range(len(document)):
        term = document[position]
        terms[size], facts[size, COUNT], facts[size, FIRST] = term, 0, position
        size += places[term] == 0
        places[term] = places[term] if places[term] else size
        facts[places[term] - 1, COUNT] += 1
    for term in terms[:size]:
        places[term] = 0
    return size


@inlined
def _vote(voters: Array, rows: Array, entries: Array, sums: Array, voted: Array) -> int:
    """Add up the voters' rows in `sums`, and list the terms that got a vote."""
    size = np.uint64(0)
    for voter in voters:
        if voter < len(rows) - 1:
            for i in range(np.uint64(rows[voter]), np.uint64(rows[voter + 1])):
                target = entries[i].target
                support = sums[target, 1]
                voted[size] = target
                size += np.uint64(support == 0)
                sums[target, 0] += entries[i].weight
                sums[target, 1] = support + np.float32(1)
    return int(np.int64(size))


@inlined
def _best(voted: Array, sums: Array, m: int, ranked: Array, histogram: Array) -> int:
    """Put the best `m` first in `ranked`, as `score bits << 32 | ~term`, so the lower number wins a tie.

    A histogram of the scores' leading bits finds the cut without a branch for each term.
    """
    for i in range(_BUCKETS):
        histogram[i] = 0
    top = np.uint64(0)
    for i in range(len(voted)):
        bits = np.uint64(np.float32(_score(sums[voted[i], 0], sums[voted[i], 1])).view(np.uint32))
        ranked[i] = (bits << np.uint64(32)) | np.uint64(np.uint32(~voted[i]))
        top = max(top, ranked[i])
    step = np.uint64(52)  # eight buckets for each halving of the score
    for key in ranked[: len(voted)]:
        histogram[min((top >> step) - (key >> step), np.uint64(_BUCKETS - 1))] += 1
    depth, enough = 0, histogram[0]
    while enough < m and depth < _BUCKETS - 1:
        depth += 1
        enough += histogram[depth]
    floor = np.uint64(max(int(np.int64(top >> step)) - depth, 0) if depth < _BUCKETS - 1 else 0) << step
    floor = max(floor, np.uint64(1) << np.uint64(32))  # a score of 0 is no expansion
    size = 0
    for i in range(len(voted)):
        key = ranked[i]
        ranked[np.uint64(size)] = key
        size += key >= floor
    sort_descending(ranked[:size])
    return min(size, m)


@inlined
def sort_descending(keys: Array) -> None:
    """Shell sort: plain insertion for the usual few dozen keys, and not quadratic for thousands."""
    gap = 1
    while gap * 40 < len(keys):
        gap = 3 * gap + 1
    while gap:
        for i in range(gap, len(keys)):
            key = keys[i]
            while i >= gap and keys[np.uint64(i - gap)] < key:
                keys[np.uint64(i)] = keys[np.uint64(i - gap)]
                i -= gap
            keys[np.uint64(i)] = key
        gap //= 3


@kernel
def _tally(
    tokens: Array, ends: Array, rows: Array, entries: Array, m: int,
    places: Array, sums: Array, voted: Array, ranked: Array, histogram: Array,
    terms: Array, facts: Array, offsets: Array, held: Array,
) -> None:  # fmt: skip
    for doc in range(len(held)):
        start = offsets[doc]
        held[doc] = _distinct(tokens[ends[doc] : ends[doc + 1]], places, terms[start:], facts[start:])
        end = start + held[doc]
        touched = _vote(terms[start:end], rows, entries, sums, voted)
        for i in range(start, end):
            votes = support = np.float32(0)
            if terms[i] < len(sums):
                votes, support = sums[terms[i], 0], sums[terms[i], 1]
                sums[terms[i], 0] = 0  # the document holds it, so it cannot be a new term
            facts[i, VOTES], facts[i, SUPPORT], facts[i, SCORE] = votes, support, _score(votes, support)
        for key in ranked[: _best(voted[:touched], sums, m, ranked, histogram)]:
            term = np.uint32(~key)
            votes, support = sums[term, 0], sums[term, 1]
            terms[end], facts[end, COUNT], facts[end, FIRST] = term, 0, 0
            facts[end, VOTES], facts[end, SUPPORT], facts[end, SCORE] = votes, support, _score(votes, support)
            end += 1
        for term in voted[:touched]:
            sums[term, 0] = sums[term, 1] = 0
        offsets[doc + 1] = end
