"""The counted part of a table: which query terms each passage term votes for."""

from dataclasses import dataclass

import numpy as np

from expander.arrays import Array

NEW_TERMS = 20


@dataclass(frozen=True)
class Votes:
    """A sparse matrix w(u, v) over `terms`, a row for each, best entry first.

    The candidates, which are the terms that can be voted for, come first in `terms`, sorted.
    """

    terms: list[str]
    offsets: Array
    targets: Array
    weights: Array
    background: Array  # bg of each candidate
    query_share: Array  # qf of each candidate
    alpha: float = 0.5  # how far the votes for a common query term are discounted
    beta: float = 0.75  # how far agreement among voters is rewarded

    @property
    def candidates(self) -> int:
        return len(self.background)

    @property
    def rows(self) -> int:
        return int(np.count_nonzero(np.diff(self.offsets)))

    def row(self, number: int) -> list[tuple[str, float]]:
        span = slice(self.offsets[number], self.offsets[number + 1])
        targets = [self.terms[target] for target in self.targets[span].tolist()]
        return list(zip(targets, self.weights[span].tolist(), strict=True))

    def discounted(self) -> Array:
        """w(u, v) * bg[v]^-alpha for each entry; 0 where bg is 0, so that term is never added."""
        discount = np.power(self.background, -self.alpha, out=np.zeros(self.candidates), where=self.background > 0)
        return self.weights * discount[self.targets]
