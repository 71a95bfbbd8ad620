"""A ranked table's weighting: give every candidate a weight, and keep as many as the budget allows."""

from dataclasses import dataclass

import numpy as np

from expander.arrays import Array, kernel
from expander.bm25 import FULL_BYTE, K1
from expander.ranked import features
from expander.ranked.network import Network
from expander.ranked.statistics import IDF, row_of
from expander.selection import select
from expander.tally import Tally
from expander.weighting import Expansions

BUDGET = 2.0
MIN_BUDGET, MAX_BUDGET = 1.05, 10.0
SCALE = 8.0
GAMMA = 0.5
NEW_TERMS = 30


@dataclass(frozen=True, eq=False)
class Ranked:
    """A document of n distinct terms gets at most `(budget - 1) * n` postings in `exp`."""

    statistics: Array
    network: Network
    budget: float
    scale: float = SCALE
    gamma: float = GAMMA
    new_terms: int = NEW_TERMS
    method = "ranked"

    def weigh(self, tally: Tally) -> Expansions:
        every = np.arange(tally.offsets[-1])
        weight, chance = self.network.apply(features.compute(tally, self.statistics, every))
        kept = Expansions.room_for(tally)
        _choose(tally.terms, tally.offsets, tally.held, self.statistics, weight, chance, self.scale, self.budget, *kept)
        return kept.trimmed()


@kernel
def _choose(
    terms: Array, starts: Array, held: Array, statistics: Array, weight: Array, worth: Array,
    scale: float, budget: float, places: Array, weights: Array, offsets: Array,
) -> None:  # fmt: skip
    """A posting's worth is the chance that a query uses it, times roughly what it would then add."""
    for i in range(starts[-1]):
        idf = statistics[row_of(statistics, terms[i]), IDF]
        stored = weight[i] > 0.5 / FULL_BYTE
        worth[i] *= stored * idf * weight[i] / (weight[i] + np.float32(K1 / scale))
    for doc in range(len(held)):
        allowed = int((budget - 1) * held[doc] + 1e-9)
        at = offsets[doc]
        offsets[doc + 1] = at + select(worth[starts[doc] : starts[doc + 1]], allowed, places[at:])
        for i in range(at, offsets[doc + 1]):
            places[i] += starts[doc]
            weights[i] = weight[places[i]]
