"""The exact top k, a window of documents at a time.

1. Each document gets an upper bound on its score (upper_bounds.py), from the sparse lists' postings and the dense
   lists' block maxima. As in MaxScore, a dense term may be left out as *non-essential*, and counted for all documents.
2. The *candidates* are the documents whose bounds reach the *threshold*, which is the k-th best score so far.
3. The lists are probed for their exact scores (probing.py), and those that last are offered (top_hits.py).
"""

from typing import NamedTuple

import numpy as np

from expander.kernels.arrays import CACHE_LINE, Array, Float32s, Int64Rows, Int64s, Ragged, UInt8s
from expander.kernels.compiling import inlined, large_kernel
from expander.kernels.intrinsics import prefetch
from lucene_fields.search import dense_lists, dictionary, probing, sparse_lists, top_hits, upper_bounds
from lucene_fields.search.layout import WINDOW_BLOCKS, read_list_header
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.score import MATCH, ScoreParameters, weigh, weights_of
from lucene_fields.search.top_hits import TopHits
from lucene_fields.search.workspace import (
    BEST_FIRST,
    FEW_ALLOWED,
    QUERY,
    QUERY_TERM,
    SECOND_PASS,
    SKIPPED_WINDOW,
    FileTerms,
    QueryTerms,
    Scratch,
    Window,
)

# Candidates wait until they are so many, even through several windows, since probes cost less in a crowd.
_ENOUGH_CANDIDATES = 64
_BLOCKS_PER_CANDIDATE = 8  # a probe costs about as much as a dense term's bounds for so many blocks
_POSTINGS_PER_HIT = 12  # reading so many costs as much as the needless probes that block maxima leave for each hit
_QUERIES_PER_FAILURE = 16  # of an estimated threshold, at least
_FEWEST_BEST_FIRST = WINDOW_BLOCKS // _BLOCKS_PER_CANDIDATE


class QueryBatch(NamedTuple):
    """Each query's distinct terms, and room for those of the longest."""

    spellings: UInt8s
    spelling_offsets: Int64s
    repeats: Int64s
    query_offsets: Int64s  # into the terms
    terms: QueryTerms
    headers: Int64Rows  # by term and file: where its list is, or ABSENT
    indices: Int64Rows  # a row for the sparse terms and one for the dense

    @classmethod
    def of(cls, spellings: Ragged, repeats: list[int], offsets: list[int], longest: int, files: int) -> QueryBatch:
        room = np.empty(longest, QUERY_TERM), np.empty((longest, files), np.int64), np.empty((2, longest), np.int64)
        return cls(*spellings, np.array(repeats, np.int64), np.array(offsets), *room)


@large_kernel
def rank_queries(
    index: MappedFiles, parameters: ScoreParameters, queries: QueryBatch, allowed: Int64s, scratch: Scratch,
    top: TopHits, scores: Float32s, ids: UInt8s, ends: Int64Rows,
) -> None:  # fmt: skip
    """Fill `scores` and `ids` as `top_hits.finish` does, and `ends` with where each query's end in the two.

    `allowed` has a bit for each document, or is empty if all are.
    """
    hits = id_bytes = 0
    for query in range(len(ends)):
        size = _look_up(index, queries, query, parameters)
        # Where the files differ in their subjects, estimates often fail, and are then seldom tried.
        estimates = scratch.counters[SECOND_PASS] * _QUERIES_PER_FAILURE <= scratch.counters[QUERY]
        scratch.counters[QUERY] += 1
        while not _rank_files(index, queries, size, allowed, estimates, parameters, scratch, top):
            scratch.counters[SECOND_PASS] += 1
            estimates = False
        more_hits, more_bytes = top_hits.finish(top, index, scores[hits:], ids[id_bytes:])
        hits, id_bytes = hits + more_hits, id_bytes + more_bytes
        ends[query, 0], ends[query, 1] = hits, id_bytes


@inlined
def _rank_files(
    index: MappedFiles, queries: QueryBatch, size: int, allowed: Array, estimates: bool, parameters: ScoreParameters,
    scratch: Scratch, top: TopHits,
) -> bool:  # fmt: skip
    """Offer all that may be hits of a query with `size` terms. Returns False if an estimated threshold was too high."""
    scale, documents = upper_bounds.steps_per_point(queries.terms[:size]), 0
    top_hits.reset(top)
    for number, file in enumerate(index.files):
        documents += file.documents
        top_hits.expect_share(top, documents / parameters.documents if estimates else 1.0)
        sparse, dense = _start_lists(index, number, queries, size)
        terms = FileTerms(queries.terms, sparse, dense, scale, allowed, file.first_block, file.blocks)
        _rank_file(index, terms, parameters, scratch, top)
    return top_hits.is_complete(top)


@inlined
def _look_up(index: MappedFiles, queries: QueryBatch, query: int, parameters: ScoreParameters) -> int:
    """Find and weigh a query's terms, and return how many it has."""
    first, end = queries.query_offsets[query], queries.query_offsets[query + 1]
    for term in range(first, end):
        start, stop = queries.spelling_offsets[term], queries.spelling_offsets[term + 1]
        frequency = document_frequency(index, queries.spellings, start, stop, queries.headers[term - first])
        weigh(queries.terms[term - first], queries.repeats[term], frequency, parameters)
    return end - first


@inlined
def document_frequency(index: MappedFiles, text: Array, start: int, end: int, headers: Array) -> int:
    """A term that no body holds takes it from `exp`. `headers` gets the place of the term's list in each file."""
    dictionary.find_in_each(index.data, index.files, text, start, end, headers)
    in_body = in_exp = 0
    for header_at in headers:
        if header_at != dictionary.ABSENT:
            header = read_list_header(index.data, header_at)
            in_body += header.document_frequency if header.is_in_body else 0
            in_exp += 0 if header.is_in_body else header.document_frequency
    return in_body if in_body else in_exp


@inlined
def _start_lists(index: MappedFiles, file: int, queries: QueryBatch, size: int) -> tuple[Array, Array]:
    """The indices of the terms that are sparse in a file, and of those that are dense."""
    sparse, dense, sparse_count, dense_count = queries.indices[0], queries.indices[1], 0, 0
    for number in range(size):
        term, header_at = queries.terms[number], queries.headers[number, file]
        if header_at == dictionary.ABSENT:
            continue
        header = read_list_header(index.data, header_at)
        if header.gap_bits:
            sparse_lists.start(term, header, header_at)
            sparse[sparse_count] = number
            sparse_count += 1
            continue
        term.header_at, term.code_bits, term.postings = header_at, header.code_bits, header.size
        place = dense_count
        while place and queries.terms[dense[place - 1]].exp_weight < term.exp_weight:
            dense[place] = dense[place - 1]
            place -= 1
        dense[place] = number
        dense_count += 1
    return sparse[:sparse_count], dense[:dense_count]


@inlined
def _rank_file(
    index: MappedFiles, query: FileTerms, parameters: ScoreParameters, scratch: Scratch, top: TopHits
) -> None:
    waiting = 0
    for first_block in range(0, query.blocks, WINDOW_BLOCKS):
        window, threshold = Window(first_block, min(first_block + WINDOW_BLOCKS, query.blocks)), top_hits.threshold(top)
        rest = _bound_dense_terms(index.data, query, window, waiting > 0, parameters)
        for block in range(window.first, window.end, CACHE_LINE // 4):
            prefetch(parameters.inverse_norms, query.first_block + block)
        sparse_postings = upper_bounds.read_sparse_terms(index.data, query, window, scratch)
        marked = dense_terms = 0
        if sparse_postings or rest >= threshold:
            rest, marked, dense_terms = _find_candidates(index.data, query, window, rest, top, parameters, scratch)
        else:
            scratch.counters[SKIPPED_WINDOW] += 1

        # Of many candidates the best go first, since they may raise the threshold above most of the others.
        wanted = max(top_hits.rank(top), _FEWEST_BEST_FIRST)
        while True:
            goes_on = marked > wanted + wanted // 2
            if goes_on:
                scratch.counters[BEST_FIRST] += 1
                upper_bounds.mark_best(query, window, upper_bounds.steps_for(threshold - rest, query), wanted, scratch)
            if marked:
                first, waiting = waiting, upper_bounds.take_marked(window, scratch, waiting)
                if waiting < _ENOUGH_CANDIDATES:
                    probing.prefetch_first_probe(index.data, query, scratch.candidates[first:waiting])
                probing.add_sparse_terms(query, first, waiting, parameters, scratch)
            if goes_on or waiting >= _ENOUGH_CANDIDATES or window.end == query.blocks:
                probing.finish_candidates(index, query, waiting, parameters, scratch, top)
                waiting = 0
            if not goes_on:
                break
            threshold, wanted = top_hits.threshold(top), 8 * wanted
            marked = upper_bounds.mark(query, window, upper_bounds.steps_for(threshold - rest, query), scratch)
        upper_bounds.clear(window, sparse_postings, dense_terms > 0, scratch)


@inlined
def _bound_dense_terms(
    data: Array, query: FileTerms, window: Window, are_waiting: bool, parameters: ScoreParameters
) -> float:
    """Set each dense term's bounds, and return their sum for this window. Its first documents are its shortest."""
    inverse_norm = parameters.inverse_norms[query.first_block + window.first]
    window_number, total = window.first // WINDOW_BLOCKS, 0.0
    for number in query.dense:
        term = query.terms[number]
        parts = dense_lists.locate(term.header_at, query.blocks, term.code_bits)
        weights = weights_of(term, parameters)
        term.window_bound = dense_lists.window_bound(data, parts, window_number, weights, inverse_norm) + MATCH
        term.bound = max(term.bound, term.window_bound) if are_waiting else term.window_bound
        total += term.window_bound
    return total


@inlined
def _find_candidates(
    data: Array, query: FileTerms, window: Window, rest: float, top: TopHits, parameters: ScoreParameters,
    scratch: Scratch,
) -> tuple[float, int, int]:  # fmt: skip
    """Add dense terms to the bounds, strongest first, until few documents are marked.

    `rest` bounds the terms that are not added. Returns that, the number of marked documents, and the terms added.
    """
    threshold = top_hits.threshold(top)
    few = (window.end - window.first) // _BLOCKS_PER_CANDIDATE
    if len(query.allowed):
        marked = upper_bounds.mark_allowed(query, window, scratch)
        if marked <= few:
            scratch.counters[FEW_ALLOWED] += 1
            return rest, marked, 0
    hits_per_block = top_hits.rank(top) / (query.first_block + window.end)  # that are likely to enter the top k here
    upper_bounds.add_sparse_postings(query, window, parameters, scratch)
    for added, number in enumerate(query.dense):
        if rest < threshold:  # or else a document with no bound so far could still be a hit
            marked = upper_bounds.mark(query, window, upper_bounds.steps_for(threshold - rest, query), scratch)
            if marked <= few:
                return rest, marked, added
        term = query.terms[number]
        if term.postings / query.blocks < _POSTINGS_PER_HIT * hits_per_block:
            upper_bounds.add_dense_postings(data, query, term, window, parameters, scratch)
        else:
            upper_bounds.add_block_maxima(data, query, term, window, parameters, scratch)
        rest = max(rest * (1 + 1e-12) - term.window_bound, 0)  # the margin is for rounding
    return 0.0, upper_bounds.mark(query, window, upper_bounds.steps_for(threshold, query), scratch), len(query.dense)
