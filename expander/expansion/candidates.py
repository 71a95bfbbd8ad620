"""The terms that a method may put in a document's `exp` field, with what is known of each."""

from typing import Annotated, NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Int64s, UInt32s

EVIDENCE = np.dtype(
    [
        ("tf", np.float32),  # how often the document holds the term; this and the positions are 0 for a new term
        ("first_position", np.float32),
        ("last_position", np.float32),
        ("votes", np.float32),  # the sum of the discounted votes that the document's terms cast for it
        ("support", np.float32),  # how many of those terms voted for it
        ("vote_score", np.float32),  # votes * support^beta
    ]
)


class CandidateTerms(NamedTuple):
    """For each document of a batch: its own distinct terms in order of appearance, and then its best new terms.

    Document d has the candidates from `offsets[d]` to `offsets[d + 1]`. The arrays may go on past the last one.
    """

    terms: UInt32s
    evidence: Annotated[Array, EVIDENCE]  # for each of `terms`
    offsets: Int64s
    own_counts: Int64s  # how many of each document's candidates are its own terms

    @property
    def size(self) -> int:
        return self.offsets.item(-1)
