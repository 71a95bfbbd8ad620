"""The counted part of a table: which query terms each passage term votes for."""

from dataclasses import dataclass, replace

import numpy as np

from expander.kernels.arrays import Array, offsets_of, row_indices


@dataclass(frozen=True)
class Votes:
    """The weights w(u, v), as a sparse matrix with a row for each of `terms` and the best entry first.

    Row u is `targets[offsets[u]:offsets[u + 1]]`, with the same span of `weights`. The query terms, which are the
    terms that can be voted for, come first in `terms`, sorted.
    """

    terms: list[str]
    offsets: Array
    targets: Array
    weights: Array
    background: Array  # bg of each query term: the vote that it gets from an average passage
    query_share: Array  # qf of each query term: the share of training queries that hold it
    alpha: float = 0.5  # how far the votes for a common query term are discounted
    beta: float = 0.75  # how far agreement among voters is rewarded

    @property
    def query_terms(self) -> int:
        return len(self.background)

    @property
    def rows(self) -> int:
        """How many terms vote."""
        return int(np.count_nonzero(np.diff(self.offsets)))

    @property
    def entries(self) -> int:
        return len(self.targets)

    def row(self, number: int) -> list[tuple[str, float]]:
        span = slice(self.offsets[number], self.offsets[number + 1])
        targets = [self.terms[target] for target in self.targets[span].tolist()]
        return list(zip(targets, self.weights[span].tolist(), strict=True))

    def cast_by(self, term: str) -> list[tuple[str, float]]:
        """The query terms that `term` votes for, best first."""
        return self.row(self.terms.index(term)) if term in self.terms else []

    def cast_for(self, term: str) -> dict[str, float]:
        """The terms that vote for the query term `term`, with their weights."""
        if term not in self.terms:
            return {}
        entries = np.flatnonzero(self.targets == self.terms.index(term))
        voters = np.searchsorted(self.offsets, entries, "right") - 1
        return {self.terms[u]: w for u, w in zip(voters.tolist(), self.weights[entries].tolist(), strict=True)}

    def rearranged(self, terms: list[str], order: Array, is_silenced: Array) -> Votes:
        """With the row `order[i]` for `terms[i]`, or none if that row `is_silenced`. The query terms must not move."""
        entries, _ = row_indices(self.offsets, order[~is_silenced[order]])
        offsets = offsets_of((np.diff(self.offsets) * ~is_silenced)[order])
        return replace(self, terms=terms, offsets=offsets, targets=self.targets[entries], weights=self.weights[entries])

    def discounted(self) -> Array:
        """w(u, v) * bg[v]^-alpha for each entry; 0 where bg is 0, so that term is never added."""
        discount = np.power(self.background, -self.alpha, out=np.zeros(self.query_terms), where=self.background > 0)
        return self.weights * discount[self.targets]


NO_VOTES = Votes([], np.zeros(1, np.int64), np.zeros(0, np.uint32), np.zeros(0), np.zeros(0), np.zeros(0))
