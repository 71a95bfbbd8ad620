"""A ranked table from passages alone: their own statistics and vectors, and the built-in network."""

from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from expander.kernels.arrays import Ragged
from expander.methods.counts import counting
from expander.methods.ranked import built_in
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.method import RankedMethod
from expander.methods.ranked.training import term_statistics, term_vectors
from expander.methods.ranked.training.examples import CountedTable
from expander.methods.ranked.vectors import TermVectors
from expander.methods.trainer import DEFAULT_BUDGET, Mapper, TrainingOptions
from expander.training.term_mapping import TermMapping
from expander.training.term_matrices import term_counts

_MAX_TERMS = 50_000
_MAX_TARGETS = 8000  # the commonest so many of the voters can be voted for
_MAX_VOTER_SHARE = 0.2  # of the passages; a commoner term says nothing of their subjects
_FEWEST_NEW_TERMS, _MOST_NEW_TERMS = 20, 300


def train(passages: Ragged, terms: list[str], options: TrainingOptions, mapper: Mapper) -> RankedMethod:
    table = describe(passages, terms, options.seed, mapper)
    return table.with_network(built_in.read(), options.budget or DEFAULT_BUDGET)


def describe(passages: Ragged, terms: list[str], seed: int, mapper: Mapper = map) -> CountedTable:
    """`terms` are sorted. Each term votes for its nearest neighbours, which so become candidates."""
    counts, documents = term_counts(passages, len(terms)), int(np.count_nonzero(passages.lengths))
    frequencies = np.bincount(counts.indices, minlength=len(terms))
    known = np.sort(term_statistics.commonest(frequencies, _MAX_TERMS))
    # From here on, a term's number is its place among the known ones.
    counts, frequencies, names = counts[:, known], frequencies[known], [terms[number] for number in known.tolist()]
    statistics = term_statistics.from_passages(counts, names, frequencies, documents)

    voters = np.flatnonzero(frequencies <= _MAX_VOTER_SHARE * documents)
    targets = np.sort(voters[term_statistics.commonest(frequencies[voters], _MAX_TARGETS)])
    with threadpool_limits(1):  # a matrix product's rounding depends on how many threads share it
        vectors = term_vectors.learn(counts, statistics["idf"], seed)
        rows = term_vectors.neighbours(vectors, voters, targets, mapper)

    votes, among_known = counting.arranged(
        names, rows, np.ones(len(known)), np.zeros(len(known)), np.arange(len(known))
    )
    votes = replace(votes, alpha=0, beta=0)  # so that a term's vote score is the plain sum of its votes
    order = among_known.training_numbers
    mean_length = len(passages.values) / documents
    lexicon = Lexicon(
        term_statistics.with_unknown(statistics[order], documents), TermVectors.of(vectors[order]), mean_length
    )
    # A longer passage has a larger budget, and so needs more candidates.
    new_terms = int(np.clip(counts.nnz / documents, _FEWEST_NEW_TERMS, _MOST_NEW_TERMS))
    return CountedTable(votes, lexicon, new_terms, TermMapping(known[order], len(terms)))
