"""Count the statistics of each term: how passages use it, and how queries do."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from expander.kernels.arrays import Array, Bools, Float64Rows, Float64s, Int64s, Ragged, UInt32s, row_of
from expander.kernels.compiling import side_kernel
from expander.methods.ranked.statistics import PASSAGE_EDGE, TERM_STATISTICS, UNKNOWN_TERM
from expander.training.pairs import TrainingPairs
from expander.training.ranking import idf
from expander.training.term_matrices import term_sets

MAX_TERMS = 200_000
_MIN_DOCUMENT_FREQUENCY = 2
_PRIOR_PAIRS = 5  # a rate is smoothed as if so many more pairs had shown its usual value
_NEXT_WORD, _PREVIOUS_WORD = range(2)


def commonest(document_frequencies: Array, most: int) -> Array:
    """The terms that are worth statistics of their own."""
    ranked = np.argsort(-document_frequencies, kind="stable")[:most]
    return ranked[document_frequencies[ranked] >= _MIN_DOCUMENT_FREQUENCY]


def from_passages(tf: sparse.csr_array, terms: Sequence[str], documents: int) -> Array:
    """A record for each term, with 0 for what needs queries."""
    holding = np.bincount(tf.indices, minlength=len(terms))
    repeating = np.bincount(tf.indices, tf.data > 1, len(terms))
    statistics = np.zeros(len(terms), TERM_STATISTICS)
    statistics["idf"] = idf(np.maximum(holding, 1), documents)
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
    """Adds what a subset of the pairs shows to the statistics `from_sample`, which had so many `passages`."""

    def __init__(self, pairs: TrainingPairs, from_sample: Array, passages: int) -> None:
        self.known_terms = commonest(pairs.document_frequencies, MAX_TERMS)  # even if they have no votes
        self._from_sample, self._passages = from_sample.copy(), passages
        # The whole collection gives surer frequencies. They keep the sample's scale, which the built-in network knows.
        frequencies = np.clip(pairs.document_frequencies * (passages / pairs.documents), 1, passages)
        self._from_sample["idf"] = idf(frequencies, passages)
        self._query_sets = term_sets(pairs.queries, len(pairs.terms))
        self._passage_sets = term_sets(pairs.passages, len(pairs.terms))

    def count(self, pairs: TrainingPairs, terms: Array) -> Array:
        """A record for each of `terms`, for an unknown term and for a passage's edge."""
        # A query with many answers is more evidence than a query with one, but less than as many queries.
        links = pairs.links()
        links = links @ sparse.diags_array(np.maximum(links.sum(axis=0), 1) ** -0.5)
        asked_of_passage = links @ self._query_sets
        in_query, in_passage = asked_of_passage.sum(axis=0), links.sum(axis=1) @ self._passage_sets
        in_both = (asked_of_passage * self._passage_sets).sum(axis=0)

        statistics = self._from_sample.copy()
        # A term's use rate is drawn towards the rate among all terms of about the same idf.
        idf_band = np.round(statistics["idf"]).astype(np.int64)
        band_rates = (np.bincount(idf_band, in_both) + 0.1) / (np.bincount(idf_band, in_passage) + 1)
        use_rate = (in_both + _PRIOR_PAIRS * band_rates[idf_band]) / (in_passage + _PRIOR_PAIRS)
        lifts = _neighbour_lifts(pairs, self._query_sets, use_rate)
        statistics["log_use_rate"] = np.log(use_rate)
        statistics["log_passage_count"] = np.log1p(in_passage)
        statistics["log_query_count"] = np.log1p(in_query)
        statistics["mismatch_rate"] = (in_query - in_both + 0.5) / (in_query + 2)
        statistics["next_word_lift"], statistics["previous_word_lift"] = lifts[:PASSAGE_EDGE].T

        records = with_unknown(statistics[terms], self._passages)
        unknown, edge = records[UNKNOWN_TERM], records[PASSAGE_EDGE]
        unknown["log_use_rate"], unknown["mismatch_rate"] = np.log(band_rates[-1]), 0.25  # as if counted 0 times
        edge["next_word_lift"], edge["previous_word_lift"] = lifts[PASSAGE_EDGE]
        return records


def _neighbour_lifts(pairs: TrainingPairs, query_sets: sparse.csr_array, use_rate: Array) -> Array:
    """For each term and then a passage's edge, log(observed / expected) uses of the next word and the previous one."""
    queries = Ragged(query_sets.indices.astype(np.uint32), query_sets.indptr.astype(np.int64))
    query, passage = np.ascontiguousarray(pairs.query, np.int64), np.ascontiguousarray(pairs.passage, np.int64)
    observed, expected = np.zeros((2, len(use_rate) + 1, 2))
    in_query = np.zeros(len(use_rate), np.bool_)
    _count_neighbours(queries, pairs.passages, query, passage, use_rate, in_query, observed, expected)
    return np.log((observed + _PRIOR_PAIRS) / (expected + _PRIOR_PAIRS))


@side_kernel
def _count_neighbours(
    queries: Ragged[UInt32s], passages: Ragged[UInt32s], query: Int64s, passage: Int64s, use_rate: Float64s,
    in_query: Bools, observed: Float64Rows, expected: Float64Rows,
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
