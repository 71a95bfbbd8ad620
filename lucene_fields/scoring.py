"""The score's parameters. The formula itself is in ExpansionSimilarity.java."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from expander.bm25 import K1, B
from expander.errors import InputError, check_number
from lucene_fields.runtime import jvm

_MAX_PARAMETER = 1e6


@dataclass(frozen=True)
class Scoring:
    """`scale` and `table_gamma` come from the table; the rest are the user's."""

    scale: float = 1.0
    table_gamma: float = 1.0
    k1: float = K1
    b: float = B
    lambda_: float = 1.0
    gamma: float | None = None

    def __post_init__(self) -> None:
        check_number("k1", self.k1, 0, _MAX_PARAMETER)
        check_number("b", self.b, 0, 1)
        check_number("lambda", self.lambda_, 0, _MAX_PARAMETER)
        check_number("gamma", self.body_weight, 0, _MAX_PARAMETER)
        if self.lambda_ == self.body_weight == 0:
            raise InputError("lambda and gamma are both 0, so nothing would score; raise one of them")

    @property
    def body_weight(self) -> float:
        if self.gamma is not None:
            return self.gamma
        return self.table_gamma if self.lambda_ else 1.0

    @property
    def values(self) -> tuple[float, float, float, float]:
        """k1, b, gamma, and the frequency that a byte of 255 stands for."""
        return float(self.k1), float(self.b), float(self.body_weight), float(self.lambda_ * self.scale)

    @cached_property
    def similarity(self) -> Any:
        return jvm.gateway().similarity(*self.values)
