"""The score's parameters. The formula itself is in ExpansionSimilarity.java."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import Any

from expander.bm25 import K1, B
from expander.errors import InputError, check_number
from expander.long_queries import LongQueryRule
from lucene_fields.runtime import jvm

_MAX_PARAMETER = 1e6


@dataclass(frozen=True)
class Scoring:
    """The first three come from the table. The rest are the user's, and None where the user gave none."""

    scale: float = 1.0
    table_gamma: float = 1.0
    long_queries: LongQueryRule | None = None
    k1: float | None = None
    b: float | None = None
    lambda_: float = 1.0
    gamma: float | None = None

    def __post_init__(self) -> None:
        check_number("k1", self.bm25[0], 0, _MAX_PARAMETER)
        check_number("b", self.bm25[1], 0, 1)
        check_number("lambda", self.lambda_, 0, _MAX_PARAMETER)
        check_number("gamma", self.body_weight, 0, _MAX_PARAMETER)
        if self.lambda_ == self.body_weight == 0:
            raise InputError("lambda and gamma are both 0, so nothing would score; raise one of them")

    def for_query(self, terms: int) -> Scoring:
        """Under the table's rule for long queries, unless the user gave k1 or b, or asked for plain BM25."""
        rule = self.long_queries
        if rule is None or terms <= rule.short or self.k1 is not None or self.b is not None or not self.lambda_:
            return self
        return _with_bm25(self, *rule.parameters(terms))

    @property
    def bm25(self) -> tuple[float, float]:
        return K1 if self.k1 is None else self.k1, B if self.b is None else self.b

    @property
    def body_weight(self) -> float:
        if self.gamma is not None:
            return self.gamma
        return self.table_gamma if self.lambda_ else 1.0

    @cached_property
    def values(self) -> tuple[float, float, float, float]:
        """k1, b, gamma, and the frequency that a byte of 255 stands for."""
        k1, b = self.bm25
        return float(k1), float(b), float(self.body_weight), float(self.lambda_ * self.scale)

    @cached_property
    def similarity(self) -> Any:
        return jvm.gateway().similarity(*self.values)


@lru_cache  # so that its similarity is made once
def _with_bm25(scoring: Scoring, k1: float, b: float) -> Scoring:
    return replace(scoring, k1=k1, b=b)
