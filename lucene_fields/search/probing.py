"""Exact scores: look the candidates up in each list, and drop each once it cannot reach the threshold."""

import numpy as np

from expander.kernels.arrays import Array, Record, Scalar
from expander.kernels.compiling import inlined
from lucene_fields.postings import CODE_BITS
from lucene_fields.search import dense_lists, top_hits
from lucene_fields.search.bit_packing import read_bits
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, place_in_window
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.score import ScoreParameters, score, weights_of
from lucene_fields.search.top_hits import MOST_OFFERED, TopHits
from lucene_fields.search.workspace import BINARY_SEARCH, DENSE_PROBE, LIST_SCAN, FileTerms, Scratch

_POSTINGS_PER_BINARY_SEARCH = 10  # a scan of so many costs as much


@inlined
def prefetch_first_probe(data: Array, query: FileTerms, docs: Array) -> None:
    """What it will read of these candidates then arrives while they wait."""
    for number in query.dense[:1]:
        parts = dense_lists.locate(query.terms[number].header_at, query.blocks, query.terms[number].code_bits)
        for doc in docs:
            dense_lists.prefetch_block(data, parts, doc >> BLOCK_BITS)


@inlined
def add_sparse_terms(query: FileTerms, first: int, waiting: int, parameters: ScoreParameters, scratch: Scratch) -> None:
    """To the candidates from `first` on, which are in the present window."""
    for i in range(first, waiting):
        scratch.candidate_of[place_in_window(scratch.candidates[np.uint64(i)])] = i + 1
    start = 0
    for number in query.sparse:
        term = query.terms[number]
        entries = scratch.entries[start : term.entries_end]
        start = term.entries_end
        if (waiting - first) * _POSTINGS_PER_BINARY_SEARCH < len(entries):
            found = _search_for_candidates(entries, first, waiting, scratch)
        else:
            found = _scan_for_candidates(entries, scratch)
        for i in range(found):
            scratch.inverse_norms[i] = _inverse_norm(query, scratch.codes[i] >> CODE_BITS, parameters)
        _add_scores(term, found, scratch.sums, parameters, scratch)
    for i in range(first, waiting):
        scratch.candidate_of[place_in_window(scratch.candidates[np.uint64(i)])] = 0


@inlined
def _search_for_candidates(entries: Array, first: int, waiting: int, scratch: Scratch) -> int:
    """Put the candidates' postings in the scratch, and return their number."""
    scratch.counters[BINARY_SEARCH] += 1
    found = 0
    for candidate in range(first, waiting):
        doc: Scalar = np.int64(scratch.candidates[np.uint64(candidate)])
        at, size, next_doc = 0, len(entries), (doc + 1) << CODE_BITS
        while size > 1:
            half = size >> 1
            # All ones if the entry is before the next document. A comparison would become a mispredicted branch.
            is_before = int(entries[np.uint64(at + half)] - next_doc) >> 63
            at += half & is_before
            size -= half
        scratch.holders[np.uint64(found)], scratch.codes[np.uint64(found)] = candidate, entries[np.uint64(at)]
        found += entries[np.uint64(at)] >> CODE_BITS == doc
    return found


@inlined
def _scan_for_candidates(entries: Array, scratch: Scratch) -> int:
    """The same, for when the candidates are many."""
    scratch.counters[LIST_SCAN] += 1
    found = 0
    for i in range(len(entries)):
        candidate = scratch.candidate_of[place_in_window(entries[i] >> CODE_BITS)]
        scratch.holders[np.uint64(found)], scratch.codes[np.uint64(found)] = candidate - 1, entries[i]
        found += int(candidate) > 0
    return found


@inlined
def finish_candidates(
    index: MappedFiles, query: FileTerms, waiting: int, parameters: ScoreParameters, scratch: Scratch, top: TopHits
) -> None:
    """Add the dense terms, and offer the candidates that last. The threshold rises after each share of them."""
    all_bounds = 0.0
    for number in query.dense:
        all_bounds += query.terms[number].bound
    for start in range(0, waiting, MOST_OFFERED):
        docs, sums, count = scratch.candidates[start:], scratch.sums[start:], min(MOST_OFFERED, waiting - start)
        needed = top_hits.threshold(top) - all_bounds * (1 + 1e-9)  # the margin is for the rounding of this sum
        for number in query.dense:
            if count:
                term = query.terms[number]
                count = _probe(index.data, query, term, docs, sums, count, needed, parameters, scratch)
                needed += term.bound
        top_hits.offer(top, index, query.first_block * BLOCK_DOCS, docs, sums, count)


@inlined
def _probe(
    data: Array, query: FileTerms, term: Record, docs: Array, sums: Array, count: int, needed: float,
    parameters: ScoreParameters, scratch: Scratch,
) -> int:  # fmt: skip
    """Add one term to the candidates that have the `needed` sum before it, and return how many are left.

    Each loop is short and has no branch, so the processor waits for many reads from memory at once.
    """
    scratch.counters[DENSE_PROBE] += 1
    parts = dense_lists.locate(term.header_at, query.blocks, term.code_bits)
    holders, needed_without = scratch.holders, needed + term.bound
    kept = found = 0
    for i in range(count):
        doc, total = docs[i], sums[i]
        is_holder = dense_lists.holds(data, parts, doc) & (total >= needed)
        docs[np.uint64(kept)], sums[np.uint64(kept)], holders[np.uint64(found)] = doc, total, kept
        found += is_holder
        kept += is_holder | (total >= needed_without)

    positions = scratch.codes
    for i in range(found):
        positions[i] = dense_lists.position_of(data, parts, docs[holders[i]])
    for i in range(found):
        scratch.codes[i] = read_bits(data, positions[i], parts.code_bits)
        scratch.inverse_norms[i] = _inverse_norm(query, docs[holders[i]], parameters)
    _add_scores(term, found, sums, parameters, scratch)
    return kept


@inlined
def _inverse_norm(query: FileTerms, doc: int, parameters: ScoreParameters) -> np.float32:
    return parameters.inverse_norms[np.uint64(query.first_block + (doc >> BLOCK_BITS))]


@inlined
def _add_scores(term: Record, found: int, sums: Array, parameters: ScoreParameters, scratch: Scratch) -> None:
    """Of the postings in the scratch. They are scored in a loop of their own, which becomes vector code."""
    weights = weights_of(term, parameters)
    for i in range(found):
        scratch.scores[i] = score(weights, scratch.codes[i], scratch.inverse_norms[i])
    for i in range(found):
        sums[scratch.holders[i]] += scratch.scores[i]
