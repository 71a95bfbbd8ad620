"""From a tally to `exp` weights: what a training method must provide, and the published recipe's way."""

from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from expander.arrays import Array, kernel
from expander.tally import SCORE, Tally
from expander.votes import NEW_TERMS


class Expansions(NamedTuple):
    """For each document, the places in a tally of the terms that it keeps, and their weights in (0, 1]."""

    places: Array
    weights: Array
    offsets: Array

    @classmethod
    def room_for(cls, tally: Tally) -> "Expansions":
        size = tally.offsets[-1] + 1
        return cls(np.empty(size, np.uint32), np.empty(size, np.float32), np.zeros(len(tally.offsets), np.int64))

    def trimmed(self) -> "Expansions":
        size = self.offsets[-1]
        return Expansions(self.places[:size], self.weights[:size], self.offsets)


class Weighting(Protocol):
    @property
    def method(self) -> str: ...

    @property
    def scale(self) -> float:
        """The term frequency that a weight of 1 stands for."""

    @property
    def gamma(self) -> float:
        """The weight of the body in the score."""

    @property
    def new_terms(self) -> int:
        """How many new terms to tally for a document, unless the user says."""

    def weigh(self, tally: Tally) -> Expansions: ...


@dataclass(frozen=True)
class Recipe:
    """The published recipe: the new terms alone, each as a share of the best one's score."""

    method = "counts"
    scale = 1.0
    gamma = 1.0
    new_terms: int = NEW_TERMS

    def weigh(self, tally: Tally) -> Expansions:
        expansions = Expansions.room_for(tally)
        _share_of_best(tally.facts, tally.offsets, tally.held, *expansions)
        return expansions.trimmed()


@kernel
def _share_of_best(facts: Array, offsets: Array, held: Array, kept: Array, weights: Array, ends: Array) -> None:
    size = 0
    for doc in range(len(held)):
        best = np.float32(0)
        for i in range(offsets[doc] + held[doc], offsets[doc + 1]):
            best = max(best, facts[i, SCORE])
        for i in range(offsets[doc] + held[doc], offsets[doc + 1]):
            kept[size], weights[size] = i, facts[i, SCORE] / best
            size += 1
        ends[doc + 1] = size
