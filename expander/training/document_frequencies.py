"""How many documents of a collection hold each term."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from expander.kernels.arrays import Array, Int64s, Ragged, UInt32s, row_of
from expander.kernels.compiling import side_kernel


@dataclass
class DocumentFrequencies:
    documents: int = 0  # those that hold a term
    by_term: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, documents: Ragged, terms: Sequence[str]) -> DocumentFrequencies:
        frequencies = np.zeros(len(terms), np.int64)
        counted = add_frequencies(documents, frequencies)
        return cls(counted, Counter(dict(zip(terms, frequencies.tolist(), strict=True))))

    def add(self, other: DocumentFrequencies) -> None:
        self.documents += other.documents
        self.by_term.update(other.by_term)


def add_frequencies(documents: Ragged, frequencies: Array) -> int:
    """Add 1 to a term's frequency for each document that holds it. Returns how many documents hold any."""
    _add_frequencies(documents, frequencies)
    return int(np.count_nonzero(documents.lengths))


@side_kernel
def _add_frequencies(documents: Ragged[UInt32s], frequencies: Int64s) -> None:
    for doc in range(len(documents.offsets) - 1):
        # A frequency is negative while its term has been counted for this document, so a repeat adds nothing.
        for term in row_of(documents, doc):
            frequency = frequencies[term]
            frequencies[term] = -(frequency + 1) if frequency >= 0 else frequency
        for term in row_of(documents, doc):
            frequencies[term] = abs(frequencies[term])
