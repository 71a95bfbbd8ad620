"""A ranked table from a sample of passages alone: their own statistics and vectors, and the built-in network."""

import re
from typing import NamedTuple

import numpy as np
from scipy import sparse

from expander.analysis.characters import PAIRED, compiled
from expander.analysis.standard import PUNCTUATION
from expander.expansion.embeddings import TermEmbeddings
from expander.expansion.votes import Votes
from expander.kernels.arrays import Array, Ragged
from expander.methods.counts import counting
from expander.methods.ranked import built_in
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.method import GAMMA, GAMMA_WITH_ENCODER, RankedMethod
from expander.methods.ranked.training import term_statistics, term_vectors
from expander.methods.ranked.vectors import TermVectors
from expander.methods.trainer import Mapper, TrainingOptions, default_budget
from expander.training.one_thread import blas_on_one_thread
from expander.training.term_mapping import TermMapping
from expander.training.term_matrices import term_counts

_MAX_TERMS = 50_000
_MAX_TARGETS = 8000  # the commonest so many of the voters can be neighbours
_MAX_VOTER_SHARE = 0.2  # of the passages; a commoner term says nothing of their subjects
_FEWEST_NEW_TERMS, _MOST_NEW_TERMS = 20, 300
_TERMS_PER_PAIRED_WORD = 3.5  # a Chinese word of two characters gives four terms, and a Thai one about three
is_exact = re.compile(f"^[0-9]|{PUNCTUATION}").search


class SampleModel(NamedTuple):
    """What a sample shows of its terms. They have the training data's numbers."""

    terms: list[str]
    passages: int
    mean_length: float
    statistics: Array  # of every term
    known: Array  # the terms with vectors, those that are neighbours first
    vectors: TermVectors  # of those, and numbered by their places there
    new_terms: int
    budget: float
    terms_per_word: float
    embeddings: TermEmbeddings | None

    @property
    def wanted_terms(self) -> list[Array]:
        """Those that a table must have."""
        return [self.known, self.embeddings.records["term"].astype(np.int64)] if self.embeddings else [self.known]

    def table(self) -> tuple[RankedMethod, TermMapping]:
        """With no labels."""
        size = len(self.terms)
        no_rows = sparse.coo_array((size, size))
        votes, mapping = counting.arranged(self.terms, no_rows, np.zeros(size), np.zeros(size), self.wanted_terms)
        statistics = term_statistics.with_unknown(self.statistics[mapping.training_numbers], self.passages)
        return self.method(votes, mapping, statistics, 0), mapping

    def method(self, votes: Votes, mapping: TermMapping, statistics: Array, voted_terms: int) -> RankedMethod:
        """The `votes` add so many candidates to those that the neighbours give."""
        vectors = self.vectors.renumbered(mapping.to_table[self.known])
        embeddings = self.embeddings and self.embeddings.renumbered(mapping.to_table)
        new_terms = self.new_terms + voted_terms
        return RankedMethod(
            votes=votes,
            neighbours=vectors.neighbour_votes(votes.terms),
            neighbour_share=self.new_terms / new_terms,
            lexicon=Lexicon(statistics, vectors, self.mean_length),
            network=built_in.read(with_encoder=bool(embeddings)),
            budget=self.budget,
            new_terms=new_terms + (embeddings.new_terms if embeddings else 0),
            gamma=GAMMA_WITH_ENCODER if embeddings else GAMMA,
            embeddings=embeddings,
            long_queries=built_in.LONG_QUERIES.scaled(self.terms_per_word),
        )


def describe(
    passages: Ragged,
    terms: list[str],
    options: TrainingOptions,
    mapper: Mapper = map,
    embeddings: TermEmbeddings | None = None,
) -> SampleModel:
    counts, documents = term_counts(passages, len(terms)), max(int(np.count_nonzero(passages.lengths)), 1)
    frequencies = np.bincount(counts.indices, minlength=len(terms))
    statistics = term_statistics.from_passages(counts, terms, documents)

    known = term_statistics.commonest(frequencies, _MAX_TERMS)
    is_voter = frequencies[known] <= _MAX_VOTER_SHARE * documents
    # Who types a number or a name with punctuation in it wants just that, so no such term is ever added to a passage.
    is_target = is_voter & np.array([not is_exact(terms[number]) for number in known.tolist()], bool)
    known = np.concatenate([known[is_target], known[is_voter & ~is_target], known[~is_voter]])
    voters, targets = int(is_voter.sum()), min(int(is_target.sum()), _MAX_TARGETS)
    with blas_on_one_thread():
        vectors = term_vectors.learn(counts[:, known], statistics["idf"][known], options.seed)
        neighbours = term_vectors.neighbours(vectors[:voters], targets, mapper)
    return SampleModel(
        terms=terms,
        passages=documents,
        mean_length=max(len(passages.values) / documents, 1),
        statistics=statistics,
        known=known,
        vectors=TermVectors.of(vectors, *neighbours),
        new_terms=count_of_new_terms(int(frequencies[known].sum()), documents),
        budget=options.budget or default_budget(has_encoder=bool(embeddings)),
        terms_per_word=_terms_per_word(passages, terms),
        embeddings=embeddings,
    )


def count_of_new_terms(postings: int, documents: int) -> int:
    """From one source of candidates. A longer passage has a larger budget, and so needs more."""
    return int(np.clip(postings / documents, _FEWEST_NEW_TERMS, _MOST_NEW_TERMS))


def _terms_per_word(passages: Ragged, terms: list[str]) -> float:
    occurrences = np.bincount(passages.values, minlength=len(terms))
    is_paired = np.array([not term.isascii() and bool(compiled(PAIRED).match(term)) for term in terms], bool)
    words = occurrences[~is_paired].sum() + occurrences[is_paired].sum() / _TERMS_PER_PAIRED_WORD
    return float(occurrences.sum() / words) if words else 1.0
