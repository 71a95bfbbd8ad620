"""Count the statistics of each term: how passages use it, and how queries do."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from expander.kernels.arrays import Array, Ragged, row_of
from expander.kernels.compiling import kernel
from expander.methods.counts.counting import PairCounts
from expander.methods.ranked.statistics import PASSAGE_EDGE, TERM_STATISTICS, UNKNOWN_TERM
from expander.training.pairs import TrainingPairs
from expander.training.ranking import idf
from expander.training.term_matrices import term_counts, term_sets

MAX_TERMS = 200_000
_MIN_DOCUMENT_FREQUENCY = 2
_PRIOR_PAIRS = 5  # a rate is smoothed as if so many more pairs had shown its usual value
_NEXT_WORD, _PREVIOUS_WORD = range(2)


def commonest(document_frequencies: Array, most: int) -> Array:
    """The terms that are worth statistics of their own."""
    ranked = np.argsort(-document_frequencies, kind="stable")[:most]
    return ranked[document_frequencies[ranked] >= _MIN_DOCUMENT_FREQUENCY]


def from_passages(tf: sparse.csr_array, terms: Sequence[str], document_frequencies: Array, documents: int) -> Array:
    """A record for each term, with 0 for what needs queries. The passages of `tf` may be some of the `documents`."""
    holding = np.bincount(tf.indices, minlength=len(terms))
    repeating = np.bincount(tf.indices, tf.data > 1, len(terms))
    statistics = np.zeros(len(terms), TERM_STATISTICS)
    statistics["idf"] = idf(np.maximum(document_frequencies, 1), documents)
    statistics["burstiness"] = (repeating + 0.4) / (holding + 2)
    statistics["starts_with_digit"] = [term[0].isdigit() for term in terms]
    statistics["characters"] = np.minimum(list(map(len, terms)), 12)
    return statistics


def with_unknown(statistics: Array, documents: int) -> Array:
    """Adds the records for a passage's edge and for an unknown term, which is taken to be as rare as any."""
    records = np.concatenate([statistics, np.zeros(2, TERM_STATISTICS)])
    unknown = records[UNKNOWN_TERM]
    unknown["idf"], unknown["burstiness"], unknown["characters"] = idf(1, documents), 0.2, 7
    return records


class StatisticsCounter:
    """Counts once what needs no queries, and the rest for each subset of the pairs."""

    def __init__(self, pairs: TrainingPairs) -> None:
        self.known_terms = commonest(pairs.document_frequencies, MAX_TERMS)  # even if they have no votes
        tf = term_counts(pairs.passages, len(pairs.terms))
        self._from_passages = from_passages(tf, pairs.terms, pairs.document_frequencies, pairs.documents)

    def count(self, pairs: TrainingPairs, counts: PairCounts, terms: Array) -> Array:
        """A record for each of `terms`, for an unknown term and for a passage's edge. `counts` are those of `pairs`."""
        statistics, in_both = self._from_passages.copy(), counts.both.diagonal()
        # A term's use rate is drawn towards the rate among all terms of about the same idf.
        idf_band = np.round(statistics["idf"]).astype(np.int64)
        band_rates = (np.bincount(idf_band, in_both) + 0.1) / (np.bincount(idf_band, counts.in_passage) + 1)
        use_rate = (in_both + _PRIOR_PAIRS * band_rates[idf_band]) / (counts.in_passage + _PRIOR_PAIRS)
        lifts = _neighbour_lifts(pairs, use_rate)
        statistics["log_use_rate"] = np.log(use_rate)
        statistics["log_passage_count"] = np.log1p(counts.in_passage)
        statistics["log_query_count"] = np.log1p(counts.in_query)
        statistics["mismatch_rate"] = (counts.in_query - in_both + 0.5) / (counts.in_query + 2)
        statistics["next_word_lift"], statistics["previous_word_lift"] = lifts[:PASSAGE_EDGE].T

        records = with_unknown(statistics[terms], pairs.documents)
        unknown, edge = records[UNKNOWN_TERM], records[PASSAGE_EDGE]
        unknown["log_use_rate"], unknown["mismatch_rate"] = np.log(band_rates[-1]), 0.25  # as if counted 0 times
        edge["next_word_lift"], edge["previous_word_lift"] = lifts[PASSAGE_EDGE]
        return records


def _neighbour_lifts(pairs: TrainingPairs, use_rate: Array) -> Array:
    """For each term and then a passage's edge, log(observed / expected) uses of the next word and the previous one."""
    query_sets = term_sets(pairs.queries, len(use_rate))
    queries = Ragged(query_sets.indices, query_sets.indptr)
    observed, expected = np.zeros((2, len(use_rate) + 1, 2))
    in_query = np.zeros(len(use_rate), np.bool_)
    _count_neighbours(queries, pairs.passages, pairs.query, pairs.passage, use_rate, in_query, observed, expected)
    return np.log((observed + _PRIOR_PAIRS) / (expected + _PRIOR_PAIRS))


@kernel
def _count_neighbours(
    queries: Ragged, passages: Ragged, query: Array, passage: Array, use_rate: Array, in_query: Array,
    observed: Array, expected: Array,
) -> None:  # fmt: skip
    for pair in range(len(query)):
        query_terms, tokens = row_of(queries, query[pair]), row_of(passages, passage[pair])
        for term in query_terms:
            in_query[term] = True
        for i, term in enumerate(tokens):
            before = np.int64(tokens[i - 1]) if i else PASSAGE_EDGE
            after = np.int64(tokens[i + 1]) if i + 1 < len(tokens) else PASSAGE_EDGE
            observed[before, _NEXT_WORD] += in_query[term]
            expected[before, _NEXT_WORD] += use_rate[term]
            observed[after, _PREVIOUS_WORD] += in_query[term]
            expected[after, _PREVIOUS_WORD] += use_rate[term]
        for term in query_terms:
            in_query[term] = False
