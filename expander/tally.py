"""The expansion kernel: count the votes of each document's terms, and find the best new terms."""

from typing import NamedTuple

import numpy as np

from expander.arrays import Array, Ragged, Scalar, grown, inlined, kernel
from expander.instructions import prefetch
from expander.selection import select
from expander.votes import Votes

# A row of `Tally.facts`. COUNT and the positions FIRST and LAST are 0 for a new term.
COUNT, FIRST, LAST, VOTES, SUPPORT, SCORE = range(6)


class Tally(NamedTuple):
    """For each document, its distinct terms in order of appearance and then its best new terms."""

    terms: Array
    facts: Array
    offsets: Array
    held: Array  # how many of each document's terms are its own
    tokens: Array  # the documents themselves
    ends: Array


class Counter:
    """Owns the kernel's scratch space. For one thread at a time.

    A vote is one integer: its weight in fixed point, above a 1 that counts the voter. One addition then
    gives both the votes and the support, and the sum does not depend on the order of the words.
    """

    def __init__(self, votes: Votes) -> None:
        weights = votes.discounted()
        most_voters = int(np.bincount(votes.targets, minlength=1).max())
        self._shift, self._target_bits = most_voters.bit_length(), votes.candidates.bit_length()
        largest_sum = np.bincount(votes.targets, weights, minlength=1).max()
        self._unit = max(largest_sum, weights.max(initial=1e-9) * 2**self._target_bits) / 2 ** (62 - self._shift)
        # An entry is its vote above its target.
        fixed = np.ceil(weights / self._unit).astype(np.int64)
        self._entries = (fixed << self._shift | 1) << self._target_bits | votes.targets
        self._rows = votes.offsets[: np.searchsorted(votes.offsets, len(weights)) + 1]
        self._bonus = (np.arange(most_voters + 1.0) ** votes.beta).astype(np.float32)
        self._sums = np.zeros((2, votes.candidates), np.int64)
        self._lists = np.zeros((2, votes.candidates + 1), np.uint32)
        self._scores = np.zeros(votes.candidates, np.float32)
        self._places = np.zeros(0, np.uint32)

    def tally(self, documents: Ragged, vocabulary: int, m: int) -> Tally:
        """`vocabulary` is above every term number in `documents`; each gets at most `m` new terms."""
        self._places = grown(self._places, vocabulary)
        room = len(documents.values) + documents.rows * min(m, len(self._scores)) + 1
        terms, facts = np.empty(room, np.uint32), np.empty((room, 6), np.float32)
        offsets, held = np.zeros(documents.rows + 1, np.int64), np.empty(documents.rows, np.int64)
        _tally(
            *documents, self._rows, self._entries, self._target_bits, self._shift, self._unit, self._bonus, m,
            self._places, self._sums, self._lists, self._scores, terms, facts, offsets, held,
        )  # fmt: skip
        return Tally(terms, facts, offsets, held, *documents)


@inlined
def _unpack(total: Scalar, shift: int, unit: float, bonus: Array) -> tuple[Scalar, Scalar, Scalar]:
    """The votes, the support and the score."""
    votes, support = np.float32(total >> shift) * np.float32(unit), np.uint32(total & ((1 << shift) - 1))
    return votes, np.float32(support), votes * bonus[support]


@inlined
def _distinct(document: Array, places: Array, terms: Array, facts: Array) -> int:
    """List the document's distinct terms with their counts. `places` is all 0 before and after."""
    size = 0
    for position in range(len(document)):
        term = document[position]
        terms[size], facts[size, COUNT], facts[size, FIRST] = term, 0, position
        new = np.int64(places[term] == 0)
        size += int(new)
        place = places[term] + new * size
        places[term] = place
        facts[np.uint64(place - 1), COUNT] += np.float32(1)
        facts[np.uint64(place - 1), LAST] = position
    for term in terms[:size]:
        places[term] = 0
    return size


@inlined
def _vote(voters: Array, rows: Array, entries: Array, target_bits: int, sums: Array, voted: Array) -> int:
    """Add up the voters' rows in `sums`, and list the terms that got a vote."""
    for voter in voters:
        start = rows[np.uint64(min(int(np.int64(voter)), len(rows) - 1))]
        for line in range(7):  # a full row
            prefetch(entries, start + 8 * line)
    size, mask = np.uint64(0), (1 << target_bits) - 1
    for voter in voters:
        if voter < len(rows) - 1:
            row = entries[rows[voter] : rows[voter + 1]]
            for i in range(len(row)):
                entry = row[i]
                target = np.uint32(entry & mask)
                before = sums[target]
                sums[target], voted[size] = before + (entry >> target_bits), target
                size += np.uint64(before == 0)
    return int(np.int64(size))


@kernel
def _tally(
    tokens: Array, ends: Array, rows: Array, entries: Array, target_bits: int, shift: int, unit: float, bonus: Array,
    m: int, places: Array, both_sums: Array, lists: Array, scores: Array,
    terms: Array, facts: Array, offsets: Array, held: Array,
) -> None:  # fmt: skip
    sums, taken, voted, best = both_sums[0], both_sums[1], lists[0], lists[1]
    for doc in range(len(held)):
        start = offsets[doc]
        held[doc] = _distinct(tokens[ends[doc] : ends[doc + 1]], places, terms[start:], facts[start:])
        end = start + held[doc]
        touched = _vote(terms[start:end], rows, entries, target_bits, sums, voted)
        for i in range(start, end):
            total = 0
            if terms[i] < len(scores):
                total, sums[terms[i]] = sums[terms[i]], 0  # the document holds it, so it is no new term
            facts[i, VOTES], facts[i, SUPPORT], facts[i, SCORE] = _unpack(total, shift, unit, bonus)
        for i in range(touched):
            term = voted[i]
            total, sums[term] = sums[term], 0
            taken[i], scores[i] = total, _unpack(total, shift, unit, bonus)[2]
        for place in best[: select(scores[:touched], m, best)]:
            terms[end], facts[end, COUNT], facts[end, FIRST], facts[end, LAST] = voted[place], 0, 0, 0
            facts[end, VOTES], facts[end, SUPPORT], facts[end, SCORE] = _unpack(taken[place], shift, unit, bonus)
            end += 1
        offsets[doc + 1] = end
