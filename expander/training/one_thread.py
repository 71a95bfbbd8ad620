"""A matrix product's rounding depends on how many threads share it, and training makes small differences large."""

from contextlib import AbstractContextManager

import scipy.linalg  # noqa: F401  It has a BLAS of its own, and only those that are loaded can be limited.
from threadpoolctl import threadpool_limits


def blas_on_one_thread() -> AbstractContextManager[object]:
    """So that a seed gives one table on any number of cores. Our own threads still work side by side."""
    return threadpool_limits(1)
