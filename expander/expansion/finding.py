"""A batch's candidate terms, from all of a table's sources."""

from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages
from expander.expansion.vote_counting import VoteCounter
from expander.expansion.weighting import Weighting
from expander.kernels.arrays import Ragged


class CandidateFinder:
    """For one thread at a time."""

    def __init__(self, weighting: Weighting) -> None:
        self._weighting = weighting
        self._counter = VoteCounter(weighting.votes, weighting.neighbours, weighting.neighbour_share)

    def find(
        self, documents: Ragged, vocabulary_size: int, m: int, embedded: EmbeddedPassages | None
    ) -> CandidateTerms:
        """Each document gets at most `m` new terms. An encoder brings its share of those."""
        embeddings = self._weighting.embeddings
        if not (embeddings and embedded):
            return self._counter.candidates(documents, vocabulary_size, m)
        from_encoder = m * embeddings.new_terms // self._weighting.new_terms
        voted = self._counter.candidates(documents, vocabulary_size, m - from_encoder)
        return embeddings.add_nearest(voted, embedded, from_encoder)
