"""What a trained method provides: it weighs candidate terms (see `Weighting`), and is stored and checked."""

from abc import abstractmethod
from collections.abc import Callable, Set
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from expander.expansion.weighting import Weighting

WEIGHT_TOLERANCE = 1e-3  # of a test vector
ERASED = "<erased-"  # and a number, in place of a term that was erased. No analyzer gives such a term.

type WeightedTerms = list[tuple[str, float]]


class Method(Weighting):
    """What a `Trainer` learned. With an analyzer, it makes a table."""

    name: ClassVar[str]
    format_version: ClassVar[int]  # of the tables that it writes
    file_names: ClassVar[tuple[str, ...]]  # that `write` writes

    @classmethod
    @abstractmethod
    def read(cls, folder: Path, config: dict[str, Any]) -> Self:
        """`config` is the table's config.json, whose `expansion` object includes `settings`."""

    @abstractmethod
    def write(self, folder: Path) -> None: ...

    @property
    def settings(self) -> dict[str, Any]:
        """Those that only this method has, for config.json and for `inspect`."""
        return {}

    @property
    def size(self) -> dict[str, int]:
        """Of its votes and its neighbours together."""
        return {"rows": self.votes.rows + self.neighbours.rows, "entries": self.votes.entries + self.neighbours.entries}

    @property
    def terms_from_passages(self) -> list[str]:
        """Those that it may add to a passage, and that no training query gave it."""
        targets = np.union1d(self.neighbours.targets, self.embeddings.records["term"] if self.embeddings else [])
        targets = targets.astype(np.int64)
        return [self.votes.terms[number] for number in targets[targets >= self.votes.query_terms].tolist()]

    @abstractmethod
    def without(self, terms: Set[str]) -> Self:
        """It no longer knows these `terms`, none of which is a query term. A text without them expands as before."""

    def units(self, terms: list[str]) -> list[str]:
        """What a test vector records of its text's terms: all that expansion depends on."""
        return terms

    @abstractmethod
    def reproduces(self, units: list[str], expected: WeightedTerms, expand: Callable[[int], WeightedTerms]) -> bool:
        """Whether a test vector holds. `expand(m)` expands its units with at most m new terms."""
