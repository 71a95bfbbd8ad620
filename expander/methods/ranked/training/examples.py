"""The training examples of one fold: all that the loss needs, as arrays.

A query's candidate list holds documents, each of which is one *entry* here. A *match* is a query term that is among
the candidate terms of an entry's document. Only matches add to a score, so only their features are kept.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from expander.kernels.arrays import Array, Int64s, Ragged, offsets_of, row_indices, row_numbers, row_of
from expander.kernels.compiling import side_kernel
from expander.methods.ranked.features import Features, as_rows
from expander.methods.ranked.method import RankedMethod
from expander.methods.ranked.training.negatives import CandidateLists, candidate_lists
from expander.training.held_out import HeldOutSet
from expander.training.ranking import saturation
from expander.training.term_mapping import CandidateBatch, TermMapping
from expander.training.term_matrices import term_counts

_UNUSED_TERMS_PER_SAMPLE = 8


class RankingExamples(NamedTuple):
    """For the network's first output. In each list, the entries with the most gain should score highest.

    An entry's score is its `body_score`, plus a part for each of its matches that depends on the network.
    """

    list_offsets: Array  # into the entries
    body_score: Array  # by entry, as are the next four
    gain: Array
    sample_weight: Array
    length_norm: Array
    match_offsets: Array  # into the matches
    match_idf: Array  # times the term's count in the query
    match_features: Array

    @property
    def lists(self) -> int:
        return len(self.list_offsets) - 1


class UseExamples(NamedTuple):
    """For the network's second output: candidate terms of relevant passages, and whether the query used them."""

    features: Array
    used: Array
    sample_weight: Array


class TrainingExamples(NamedTuple):
    ranking: RankingExamples
    uses: UseExamples


class _Matches(NamedTuple):
    """Those in one batch of documents."""

    entry: Array
    term_index: Array  # among the batch's candidate terms
    idf: Array


def make(
    held_out: HeldOutSet, method: RankedMethod, mapping: TermMapping, is_first_round: bool, rng: np.random.Generator
) -> TrainingExamples:
    """The examples for both outputs. The `method` ranks, and its budget decides which matches are kept.

    But in the first round BM25 ranks, and every match is kept, so that the network sees terms that it would drop.
    """
    pool = held_out.pool
    index = pool.index(long_queries=method.long_queries) if is_first_round else held_out.index(method, mapping)
    lists = candidate_lists(held_out, index, rng)
    is_relevant = lists.gain > 0
    length_norm = index.length_norms(held_out.queries.lengths[lists.query], lists.document)
    query_terms = term_counts(held_out.queries, mapping.vocabulary_size)

    # A document may be in many lists. It is expanded once, so the entries are gone through by document.
    documents, document_row = np.unique(lists.document, return_inverse=True)
    by_document = Ragged(np.argsort(document_row, kind="stable"), offsets_of(np.bincount(document_row)))

    body_score = np.zeros(len(lists.query), np.float32)
    kept_matches, uses = [], []
    embedded = held_out.embedded and held_out.embedded.take(documents)
    for batch in mapping.candidates(method, pool.documents.take(documents), embedded):
        features = method.features(batch.documents, batch.candidates, batch.embedded)
        first, end = batch.first_row, batch.first_row + batch.documents.rows
        entries = by_document.values[by_document.offsets[first] : by_document.offsets[end]]
        batch_row = document_row[entries] - first
        matches = _find_matches(batch, entries, batch_row, lists, query_terms, index.idf)

        tf = batch.candidates.evidence["tf"][matches.term_index]
        body_parts = np.float32(method.gamma) * matches.idf * saturation(tf, length_norm[matches.entry])
        np.add.at(body_score, matches.entry, body_parts)

        relevant = is_relevant[entries]
        sampled, used = _sample_uses(batch, entries[relevant], batch_row[relevant], matches, rng)
        uses.append((_feature_rows(features, sampled), used))

        # The budget comes last: the body scores without it, and the chance of use is what it goes by.
        if not is_first_round:
            in_budget = method.weigh(batch.documents, batch.candidates, batch.embedded).indices
            is_kept = np.isin(matches.term_index, in_budget, kind="table")
            matches = _Matches(*(column[is_kept] for column in matches))
        kept_matches.append((matches.entry, matches.idf, _feature_rows(features, matches.term_index)))

    match_entry, match_idf, match_features = map(np.concatenate, zip(*kept_matches, strict=True))
    order = np.argsort(match_entry, kind="stable")
    ranking = RankingExamples(
        list_offsets=lists.offsets,
        body_score=body_score,
        gain=lists.gain,
        sample_weight=lists.sample_weight,
        length_norm=length_norm,
        match_offsets=offsets_of(np.bincount(match_entry, minlength=len(lists.query))),
        match_idf=match_idf[order],
        match_features=match_features[order],
    )
    use_features, used = map(np.concatenate, zip(*uses, strict=True))
    use_weights = np.where(used, 1, _UNUSED_TERMS_PER_SAMPLE).astype(np.float32)
    return TrainingExamples(ranking, UseExamples(use_features, used, use_weights))


def _find_matches(
    batch: CandidateBatch, entries: Array, batch_row: Array, lists: CandidateLists, query_terms: sparse.csr_array,
    idf: Array,
) -> _Matches:  # fmt: skip
    """`entries` are those whose documents are in this batch, at the ascending rows `batch_row`."""
    cells, offsets = row_indices(query_terms.indptr, lists.query[entries])
    wanted = Ragged(query_terms.indices[cells].astype(np.int64), offsets)
    found = np.empty(len(cells), np.int64)
    scratch = np.full(query_terms.shape[1], -1, np.int64)
    _look_up(wanted, batch_row, Ragged(batch.training_terms, batch.candidates.offsets), scratch, found)
    is_match = found >= 0
    return _Matches(
        entry=entries[row_numbers(offsets)[is_match]],
        term_index=found[is_match],
        idf=idf[wanted.values[is_match]] * query_terms.data[cells[is_match]],
    )


@side_kernel
def _look_up(
    wanted: Ragged[Int64s], rows: Int64s, candidate_terms: Ragged[Int64s], index_of_term: Int64s, found: Int64s
) -> None:
    """For each term in row i of `wanted`, its index in `candidate_terms` if row `rows[i]` has it, or else -1."""
    for i, row in enumerate(rows):
        start = candidate_terms.offsets[row]
        if i == 0 or row != rows[i - 1]:
            for index, term in enumerate(row_of(candidate_terms, row), start):
                index_of_term[term] = index
        for entry in range(wanted.offsets[i], wanted.offsets[i + 1]):
            index = index_of_term[wanted.values[entry]]
            found[entry] = index if index >= start else -1  # a lower one is left over from an earlier row


def _sample_uses(
    batch: CandidateBatch, relevant: Array, batch_row: Array, matches: _Matches, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Candidate terms of the `relevant` entries: all that their queries used, and a sample of the many others."""
    indices, offsets = row_indices(batch.candidates.offsets, batch_row)
    owners = relevant[row_numbers(offsets)]
    # An entry and a term are put into one integer, so that pairs of them can be looked up.
    used = np.isin(owners << 32 | indices, matches.entry << 32 | matches.term_index)
    sampled = used | (rng.random(len(used)) * _UNUSED_TERMS_PER_SAMPLE < 1)
    return indices[sampled], used[sampled]


def _feature_rows(features: Features, term_indices: Array) -> Array:
    """In half precision, since these rows are most of training's memory."""
    distinct, row_of_term = np.unique(term_indices, return_inverse=True)
    return as_rows(features.of(distinct), len(distinct))[row_of_term].astype(np.float16)
