"""The step of expansion that each method does in its own way: choosing among candidates, and weighing them."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages, TermEmbeddings
from expander.expansion.votes import Votes
from expander.kernels.arrays import Float32s, Int64s, Ragged, UInt32s
from expander.long_queries import LongQueryRule


class KeptTerms(NamedTuple):
    """The candidates that go into `exp`. Document d has those from `offsets[d]` to `offsets[d + 1]`."""

    indices: UInt32s  # among the batch's candidates
    weights: Float32s  # in (0, 1]
    offsets: Int64s

    @classmethod
    def room_for(cls, candidates: CandidateTerms) -> KeptTerms:
        size = len(candidates.terms)
        return cls(np.empty(size, np.uint32), np.empty(size, np.float32), np.zeros(len(candidates.offsets), np.int64))

    def trimmed(self) -> KeptTerms:
        """Without the room that a kernel did not fill."""
        size = self.offsets.item(-1)
        return KeptTerms(self.indices[:size], self.weights[:size], self.offsets)


class Weighting(ABC):
    """What expansion needs of a trained method. Threads may share one."""

    votes: Votes
    # A second source of candidates, from which this share of the new terms comes. Its votes are not evidence.
    neighbours: Votes
    neighbour_share: float
    new_terms: int  # how many new terms are candidates for a document, unless the user gives `m`
    scale: float  # the term frequency that a weight of 1 stands for
    gamma: float  # the weight of the body in the score
    long_queries: LongQueryRule | None = None
    embeddings: TermEmbeddings | None = None  # a third source of candidates, if the table has an encoder

    @abstractmethod
    def weigh(self, documents: Ragged, candidates: CandidateTerms, embedded: EmbeddedPassages | None) -> KeptTerms:
        """A document's result must not depend on the other documents of the batch."""
