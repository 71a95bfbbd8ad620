"""BM25's k1 and b for a query of any length.

A question is best served by a passage that has each of its few words. A page of text has many words, and any long
passage matches some of them by chance. So a longer query gets a larger b, which holds long passages back. It also gets
a larger k1, so that a passage's main words count for more than those that it only mentions.
"""

import math
from typing import NamedTuple

from expander.bm25 import K1, B

_STEPS = 8  # few, since an index prepares its lengths for each k1 and b


class LongQueryRule(NamedTuple):
    """Queries of up to `short` terms have the usual k1 and b, and those of `long` terms or more have these."""

    short: float
    long: float
    k1: float
    b: float

    def parameters(self, terms: int) -> tuple[float, float]:
        """k1 and b rise in even steps with the logarithm of the number of terms."""
        if terms <= self.short:
            return K1, B
        share = min(round(_STEPS * math.log(terms / self.short, self.long / self.short)) / _STEPS, 1)
        return round(K1 + share * (self.k1 - K1), 4), round(B + share * (self.b - B), 4)

    def __str__(self) -> str:
        return f"k1 and b rise from {self.short:g} terms, to {self.k1:g} and {self.b:g} at {self.long:g} terms"

    def scaled(self, terms_per_word: float) -> LongQueryRule:
        """For a script that gives several terms for each word."""
        return self._replace(short=round(self.short * terms_per_word, 1), long=round(self.long * terms_per_word, 1))
