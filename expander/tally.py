"""The expansion kernel: count the votes of each document's terms, and find the best new terms."""

from typing import NamedTuple

import numpy as np

from expander.arrays import Array, Ragged, Scalar, grown, inlined, kernel
from expander.selection import select
from expander.votes import Votes

# A row of `Tally.facts`. COUNT and the positions FIRST and LAST are 0 for a new term.
COUNT, FIRST, LAST, VOTES, SUPPORT, SCORE = range(6)
_ENTRY = np.dtype([("target", np.uint32), ("weight", np.float32)])


class Tally(NamedTuple):
    """For each document, its distinct terms in order of appearance and then its best new terms."""

    terms: Array
    facts: Array
    offsets: Array
    held: Array  # how many of each document's terms are its own
    tokens: Array  # the documents themselves
    ends: Array


class Counter:
    """Owns the kernel's scratch space. For one thread at a time."""

    def __init__(self, votes: Votes) -> None:
        self._rows = votes.offsets
        self._entries = np.empty(len(votes.targets), _ENTRY)
        self._entries["target"], self._entries["weight"] = votes.targets, votes.discounted()
        most_voters = np.bincount(votes.targets, minlength=1).max()
        self._bonus = (np.arange(most_voters + 1.0) ** votes.beta).astype(np.float32)
        self._sums = np.zeros((votes.candidates, 2), np.float32)
        self._voted = np.zeros(votes.candidates + 1, np.uint32)
        self._scores = np.zeros(votes.candidates, np.float32)
        self._best = np.zeros(votes.candidates + 1, np.uint32)
        self._places = np.zeros(0, np.uint32)

    def tally(self, documents: Ragged, vocabulary: int, m: int) -> Tally:
        """`vocabulary` is above every term number in `documents`; each gets at most `m` new terms."""
        self._places = grown(self._places, vocabulary)
        room = len(documents.values) + documents.rows * min(m, len(self._sums)) + 1
        terms, facts = np.empty(room, np.uint32), np.empty((room, 6), np.float32)
        offsets, held = np.zeros(documents.rows + 1, np.int64), np.empty(documents.rows, np.int64)
        _tally(
            *documents, self._rows, self._entries, self._bonus, m,
            self._places, self._sums, self._voted, self._scores, self._best, terms, facts, offsets, held,
        )  # fmt: skip
        return Tally(terms, facts, offsets, held, *documents)


@inlined
def _score(votes: Scalar, support: Scalar, bonus: Array) -> Scalar:
    return votes * bonus[np.uint32(support)]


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
        facts[places[term] - 1, LAST] = position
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


@kernel
def _tally(
    tokens: Array, ends: Array, rows: Array, entries: Array, bonus: Array, m: int,
    places: Array, sums: Array, voted: Array, scores: Array, best: Array,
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
            facts[i, VOTES], facts[i, SUPPORT], facts[i, SCORE] = votes, support, _score(votes, support, bonus)
        for i in range(touched):
            scores[i] = _score(sums[voted[i], 0], sums[voted[i], 1], bonus)
        for place in best[: select(scores[:touched], m, best)]:
            term = voted[place]
            terms[end], facts[end, COUNT], facts[end, FIRST], facts[end, LAST] = term, 0, 0, 0
            facts[end, VOTES], facts[end, SUPPORT], facts[end, SCORE] = sums[term, 0], sums[term, 1], scores[place]
            end += 1
        for term in voted[:touched]:
            sums[term, 0] = sums[term, 1] = 0
        offsets[doc + 1] = end
