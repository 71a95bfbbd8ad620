"""Whether one run beats another on the same queries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Difference(NamedTuple):
    change: float  # of the mean
    p: float  # two-sided paired t-test
    won: int
    lost: int


def compare(baseline: NDArray[np.float64], other: NDArray[np.float64]) -> Difference:
    changes = np.round(other - baseline, 12)
    if len(changes) < 2 or not changes.any():
        p = 1.0
    elif (changes == changes[0]).all():  # with no variance, t is not defined
        p = 0.0
    else:
        from scipy.stats import ttest_1samp  # slow to import, and one run alone needs no test

        p = float(ttest_1samp(changes, 0).pvalue)
    return Difference(float(changes.mean()), p, int((changes > 0).sum()), int((changes < 0).sum()))


def holm(p_values: list[float]) -> list[float]:
    """Each corrected for all these comparisons, by Holm's method."""
    order, corrected = np.argsort(p_values), np.empty(len(p_values))
    corrected[order] = np.maximum.accumulate(np.sort(p_values) * np.arange(len(p_values), 0, -1))
    return np.minimum(corrected, 1).tolist()
