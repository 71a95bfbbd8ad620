"""The published recipe: keep a document's best new terms, each weighted by its share of the best one's score."""

from collections.abc import Callable, Set
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from expander.bm25 import FULL_BYTE
from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages
from expander.expansion.votes import NO_VOTES, Votes
from expander.expansion.weighting import KeptTerms
from expander.kernels.arrays import Ragged
from expander.kernels.compiling import side_kernel
from expander.methods import votes_files
from expander.methods.counts.rounding import ScoreBounds
from expander.methods.method import WEIGHT_TOLERANCE, Method, WeightedTerms

NEW_TERMS = 20
ROWS = "table.jsonl.gz"


@dataclass(frozen=True, eq=False)
class CountsMethod(Method):
    name = "counts"
    format_version = 1
    file_names = (votes_files.CANDIDATES, ROWS)
    scale = 1.0
    gamma = 1.0
    neighbours = NO_VOTES
    neighbour_share = 0.0

    votes: Votes
    new_terms: int = NEW_TERMS

    @classmethod
    def read(cls, folder: Path, config: dict[str, Any] | None) -> Self:
        """With no `config`, as for another program's table, the settings are the published ones."""
        return cls(votes_files.read(folder / ROWS, config), config["expansion"]["m"] if config else NEW_TERMS)

    def write(self, folder: Path) -> None:
        votes_files.write(self.votes, folder / ROWS)

    def weigh(self, documents: Ragged, candidates: CandidateTerms, embedded: EmbeddedPassages | None) -> KeptTerms:
        kept = KeptTerms.room_for(candidates)
        _keep_new_terms(candidates, kept)
        return kept.trimmed()

    def without(self, terms: Set[str]) -> Self:
        is_erased = np.array([term in terms for term in self.votes.terms], bool)
        kept = list(compress(self.votes.terms, ~is_erased))
        return replace(self, votes=self.votes.rearranged(kept, np.flatnonzero(~is_erased), is_erased))

    def units(self, terms: list[str]) -> list[str]:
        return sorted(set(terms))

    def reproduces(self, units: list[str], expected: WeightedTerms, expand: Callable[[int], WeightedTerms]) -> bool:
        """The first check is quick. The second allows for rounding, and for more ties than the first looks at."""
        m = self.new_terms
        return is_top(expected, expand(10 * m), m) or self._score_bounds.allow(units, expected, m)

    @cached_property
    def _score_bounds(self) -> ScoreBounds:
        return ScoreBounds(self.votes)


def is_top(expected: WeightedTerms, ranking: WeightedTerms, m: int) -> bool:
    """Whether `expected` is the best `m` of `ranking`, whichever way ties at the cut fell."""
    weights, listed = dict(ranking), dict(expected)
    never_stored = 0.5 / FULL_BYTE
    cut = min(listed.values(), default=0) if len(listed) == m else never_stored
    return (
        len(listed) <= m
        and all(abs(weight - weights.get(term, 0)) <= WEIGHT_TOLERANCE for term, weight in expected)
        and all(term in listed or weight <= cut + WEIGHT_TOLERANCE for term, weight in ranking)
    )


@side_kernel
def _keep_new_terms(candidates: CandidateTerms, kept: KeptTerms) -> None:
    size = 0
    for doc in range(len(candidates.own_counts)):
        first_new, end = candidates.offsets[doc] + candidates.own_counts[doc], candidates.offsets[doc + 1]
        best = np.float32(0)
        for i in range(first_new, end):
            best = max(best, candidates.evidence[i].vote_score)
        for i in range(first_new, end):
            kept.indices[size] = i
            kept.weights[size] = candidates.evidence[i].vote_score / best
            size += 1
        kept.offsets[doc + 1] = size
