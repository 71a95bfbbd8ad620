"""Whether one run beats another on the same queries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr


class Difference(NamedTuple):
    change: float  # of the mean
    p: float  # two-sided paired t-test
    won: int
    lost: int


def compare(baseline: NDArray[np.float64], other: NDArray[np.float64]) -> Difference:
    changes = np.round(other - baseline, 12)
    if len(changes) < 2 or not changes.any():
        p = 1.0
    elif (error := changes.std(ddof=1) / np.sqrt(len(changes))) == 0:
        p = 0.0
    else:
        p = 2 * float(stdtr(len(changes) - 1, -abs(changes.mean()) / error))
    return Difference(float(changes.mean()), p, int((changes > 0).sum()), int((changes < 0).sum()))
