"""From a tally to `exp` weights: what a training method must provide, and the published recipe's way."""

from typing import NamedTuple, Protocol

import numpy as np

from expander.arrays import Array, kernel
from expander.tally import SCORE, Tally
from expander.votes import NEW_TERMS


class Expansions(NamedTuple):
    """For each document, terms and their weights in (0, 1], in no set order."""

    terms: Array
    weights: Array
    offsets: Array

    @classmethod
    def room_for(cls, tally: Tally) -> "Expansions":
        size = tally.offsets[-1] + 1
        return cls(np.empty(size, np.uint32), np.empty(size, np.float32), np.zeros(len(tally.offsets), np.int64))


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


class Recipe:
    """The published recipe: the new terms alone, each as a share of the best one's score."""

    method = "counts"
    scale = 1.0
    gamma = 1.0
    new_terms = NEW_TERMS

    def weigh(self, tally: Tally) -> Expansions:
        expansions = Expansions.room_for(tally)
        _share_of_best(*tally, *expansions)
        return expansions


@kernel
def _share_of_best(
    terms: Array, facts: Array, offsets: Array, held: Array, kept: Array, weights: Array, ends: Array
) -> None:
    size = 0
    for doc in range(len(held)):
        best = offsets[doc] + held[doc]
        for i in range(best, offsets[doc + 1]):
            kept[size], weights[size] = terms[i], facts[i, SCORE] / facts[best, SCORE]
            size += 1
        ends[doc + 1] = size
