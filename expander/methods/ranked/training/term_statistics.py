"""Count the statistics of each term: how passages use it, and how queries do."""

import numpy as np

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


class StatisticsCounter:
    """Counts once what needs no queries, and the rest for each subset of the pairs."""

    def __init__(self, pairs: TrainingPairs) -> None:
        commonest = np.argsort(-pairs.document_frequencies, kind="stable")[:MAX_TERMS]
        # These get statistics of their own, even if they have no votes.
        self.known_terms = commonest[pairs.document_frequencies[commonest] >= _MIN_DOCUMENT_FREQUENCY]

        tf = term_counts(pairs.passages, len(pairs.terms))
        holding = np.bincount(tf.indices, minlength=len(pairs.terms))
        repeating = np.bincount(tf.indices, tf.data > 1, len(pairs.terms))
        self._from_passages = statistics = np.zeros(len(pairs.terms), TERM_STATISTICS)
        statistics["idf"] = idf(np.maximum(pairs.document_frequencies, 1), pairs.documents)
        statistics["burstiness"] = (repeating + 0.4) / (holding + 2)
        statistics["starts_with_digit"] = [term[0].isdigit() for term in pairs.terms]
        statistics["characters"] = np.minimum(list(map(len, pairs.terms)), 12)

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

        records = np.concatenate([statistics[terms], np.zeros(2, TERM_STATISTICS)])
        unknown, edge = records[UNKNOWN_TERM], records[PASSAGE_EDGE]
        # An unknown term is taken to be as rare as any, and otherwise like one that was counted 0 times.
        unknown["idf"], unknown["log_use_rate"] = idf(1, pairs.documents), np.log(band_rates[-1])
        unknown["burstiness"], unknown["mismatch_rate"], unknown["characters"] = 0.2, 0.25, 7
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
