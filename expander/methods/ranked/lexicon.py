"""All that a ranked table knows of terms and of its collection, apart from the votes."""

from typing import NamedTuple

from expander.kernels.arrays import Array
from expander.methods.ranked.vectors import TermVectors


class Lexicon(NamedTuple):
    statistics: Array  # see statistics.py
    vectors: TermVectors
    mean_length: float  # of a passage, in tokens
