"""Check a test vector against a table whose stored numbers may be rounded.

The published tables give weights to 4 decimals and `bg` to 6, and their test vectors may come from the exact values.
A small `bg` then has few digits left, and no fixed tolerance is both safe and strict. So each term's score is bounded
from below and from above, and the vector must fit between the bounds.
"""

from dataclasses import replace

import numpy as np

from expander.bm25 import FULL_BYTE
from expander.expansion.vote_counting import VoteCounter
from expander.expansion.votes import Votes
from expander.kernels.arrays import Ragged, offsets_of
from expander.methods.method import WEIGHT_TOLERANCE, WeightedTerms

_WEIGHT_ERROR, _BACKGROUND_ERROR = 0.5e-4, 0.5e-6
_LEAST_BACKGROUND = 1e-12


class ScoreBounds:
    def __init__(self, votes: Votes) -> None:
        self._terms = votes.terms
        self._numbers = {term: number for number, term in enumerate(votes.terms)}
        lowest = replace(
            votes,
            weights=np.maximum(votes.weights - _WEIGHT_ERROR, 0),
            # A bg of 0 may be a true 0, and then the term is never added.
            background=np.where(votes.background > 0, votes.background + _BACKGROUND_ERROR, 0),
        )
        highest = replace(
            votes,
            weights=votes.weights + _WEIGHT_ERROR,
            background=np.maximum(votes.background - _BACKGROUND_ERROR, _LEAST_BACKGROUND),
        )
        self._counters = VoteCounter(lowest), VoteCounter(highest)

    def allow(self, units: list[str], expected: WeightedTerms, m: int) -> bool:
        """Whether `expected` can be the best `m` new terms, each as a share of the best score."""
        lowest, highest = (self._scores(counter, units) for counter in self._counters)
        listed = dict(expected)
        if not listed:
            return m == 0 or not lowest
        if len(listed) > m or abs(max(listed.values()) - 1) > WEIGHT_TOLERANCE:
            return False
        # The best score is unknown too. Each term says how low, and how high, it can be.
        cut = min(listed.values()) if len(listed) == m else 0.5 / FULL_BYTE
        at_least = max(
            (score / (listed.get(term, cut) + WEIGHT_TOLERANCE) for term, score in lowest.items()), default=0
        )
        at_most = min(
            highest.get(term, 0) / (weight - WEIGHT_TOLERANCE) for term, weight in expected if weight > WEIGHT_TOLERANCE
        )
        return at_least <= at_most > 0

    def _scores(self, counter: VoteCounter, units: list[str]) -> dict[str, float]:
        """Of every new term that gets a vote."""
        known = np.array([self._numbers[unit] for unit in units if unit in self._numbers], np.uint32)
        found = counter.candidates(Ragged(known, offsets_of([len(known)])), len(self._terms), len(self._terms))
        new = slice(found.own_counts[0], found.size)
        terms = [self._terms[number] for number in found.terms[new].tolist()]
        return dict(zip(terms, found.evidence["vote_score"][new].tolist(), strict=True))
