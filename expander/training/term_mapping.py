"""Expand training texts with a table that is still being trained."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from expander.expansion.candidates import CandidateTerms
from expander.expansion.embeddings import EmbeddedPassages
from expander.expansion.finding import CandidateFinder
from expander.expansion.weighting import Weighting
from expander.kernels.arrays import Array, Ragged, offsets_of

_TOKENS_AT_ONCE = 100_000


class CandidateBatch(NamedTuple):
    first_row: int  # among all the documents given
    documents: Ragged  # in the table's numbering, as are the candidates
    candidates: CandidateTerms
    embedded: EmbeddedPassages | None
    training_terms: Array  # the candidates' terms, in the training pairs' numbering


@dataclass(frozen=True)
class TermMapping:
    """A table numbers its own terms, and the training pairs number theirs. This goes between the two."""

    training_numbers: Array  # of the table's terms
    vocabulary_size: int  # of the training pairs

    @cached_property
    def to_training(self) -> Array:
        """By table number. Terms that the table lacks are numbered after its own."""
        not_in_table = np.setdiff1d(np.arange(self.vocabulary_size), self.training_numbers, assume_unique=True)
        return np.concatenate([self.training_numbers, not_in_table])

    @cached_property
    def to_table(self) -> Array:
        return np.argsort(self.to_training).astype(np.uint32)

    def candidates(
        self, weighting: Weighting, documents: Ragged, embedded: EmbeddedPassages | None
    ) -> Iterator[CandidateBatch]:
        """The candidate terms of `documents`, which are in the training pairs' numbering."""
        finder = CandidateFinder(weighting)
        starts = np.searchsorted(documents.offsets[:-1], np.arange(0, len(documents.values) + 1, _TOKENS_AT_ONCE))
        for start, stop in zip(starts, [*starts[1:], documents.rows], strict=True):
            offsets = documents.offsets[start : stop + 1]
            batch = Ragged(self.to_table[documents.values[offsets[0] : offsets[-1]]], offsets - offsets[0])
            own = embedded and embedded.take(slice(start, stop))
            candidates = finder.find(batch, self.vocabulary_size, weighting.new_terms, own)
            training_terms = self.to_training[candidates.terms[: candidates.size]]
            yield CandidateBatch(int(start), batch, candidates, own, training_terms)

    def expand(
        self, weighting: Weighting, documents: Ragged, embedded: EmbeddedPassages | None = None
    ) -> sparse.csr_array:
        """A row of weights for each document, with a column for each of the training pairs' terms."""
        terms, weights, lengths = [], [], []
        for batch in self.candidates(weighting, documents, embedded):
            kept = weighting.weigh(batch.documents, batch.candidates, batch.embedded)
            terms.append(batch.training_terms[kept.indices].astype(np.int32))
            weights.append(kept.weights)
            lengths.append(np.diff(kept.offsets))
        offsets = offsets_of(np.concatenate(lengths)).astype(np.int32)
        shape = documents.rows, self.vocabulary_size
        return sparse.csr_array((np.concatenate(weights), np.concatenate(terms), offsets), shape=shape)
