"""The expansion kernel: add up the votes of each document's terms, and find the best new terms.

A passage casts some 2,000 votes, and adding them up is nearly half of `expand`. So each entry of the table is packed
into one 64-bit integer, and a vote costs one read and one addition:

    high bits: the weight, in fixed point  |  `support_bits`: the number 1  |  `target_bits`: the term voted for

Shifting the target out leaves a value to add to that term's total. The total then holds the sum of the weights in its
high bits, and the number of voters in its low bits. Integer sums also do not depend on the order of the words.
"""

from typing import NamedTuple

import numpy as np

from expander.expansion.candidates import EVIDENCE, CandidateTerms
from expander.expansion.votes import NO_VOTES, Votes
from expander.kernels.arrays import Array, Float32s, Int64s, Ragged, Scalar, UInt32s, grown, plain, row_of
from expander.kernels.compiling import inlined, kernel
from expander.kernels.intrinsics import prefetch
from expander.kernels.top_k import top_k

_ENTRIES_PER_CACHE_LINE = 8
_CACHE_LINES_PER_ROW = 7  # for a full row of 50 entries


class PackedVotes(NamedTuple):
    entries: Int64s
    row_offsets: Int64s  # up to the last term that votes
    target_bits: int
    support_bits: int
    weight_unit: float  # the weight that 1 stands for in fixed point
    support_bonus: Float32s  # support^beta, by support

    @classmethod
    def of(cls, votes: Votes) -> PackedVotes:
        weights = votes.discounted()
        most_voters = int(np.bincount(votes.targets, minlength=1).max())
        support_bits, target_bits = most_voters.bit_length(), votes.query_terms.bit_length()
        # The unit is as fine as it can be while a term's total, and an entry with its target, both fit in 62 bits.
        largest_total = np.bincount(votes.targets, weights, minlength=1).max()
        largest_entry = weights.max(initial=1e-9) * 2**target_bits
        weight_unit = max(largest_total, largest_entry) / 2 ** (62 - support_bits)
        fixed_point = np.ceil(weights / weight_unit).astype(np.int64)
        entries = (fixed_point << support_bits | 1) << target_bits | votes.targets
        row_offsets = votes.offsets[: np.searchsorted(votes.offsets, len(weights)) + 1]
        support_bonus = (np.arange(most_voters + 1.0) ** votes.beta).astype(np.float32)
        return cls(entries, row_offsets, target_bits, support_bits, weight_unit, support_bonus)


class _Scratch(NamedTuple):
    """Room for the work on one document."""

    own_index_of_term: UInt32s  # by term: 1 + its index among the document's own terms. All 0 between documents.
    totals: Int64s  # by query term: its packed total. All 0 between documents.
    voted_terms: UInt32s  # the query terms that got a vote
    voted_totals: Int64s  # their totals
    voted_scores: Float32s  # their vote scores
    best: UInt32s  # the indices in those three of the best new terms


class VoteCounter:
    """For one thread at a time, since it owns the kernel's scratch space."""

    def __init__(self, votes: Votes, neighbours: Votes = NO_VOTES, neighbour_share: float = 0) -> None:
        self._votes, self._neighbours = PackedVotes.of(votes), PackedVotes.of(neighbours)
        self._neighbour_share = neighbour_share
        self._query_terms = size = max(votes.query_terms, neighbours.query_terms)
        self._scratch = _Scratch(
            own_index_of_term=np.zeros(0, np.uint32),
            totals=np.zeros(size, np.int64),
            voted_terms=np.zeros(size + 1, np.uint32),
            voted_totals=np.zeros(size, np.int64),
            voted_scores=np.zeros(size, np.float32),
            best=np.zeros(size + 1, np.uint32),
        )

    def candidates(self, documents: Ragged, vocabulary_size: int, m: int) -> CandidateTerms:
        """Each document gets at most `m` new terms."""
        if len(self._scratch.own_index_of_term) < vocabulary_size:
            larger = grown(self._scratch.own_index_of_term, vocabulary_size)
            self._scratch = self._scratch._replace(own_index_of_term=larger)
        rows = documents.rows
        room = len(documents.values) + rows * min(m, self._query_terms) + 1
        candidates = CandidateTerms(
            np.empty(room, np.uint32), np.empty(room, EVIDENCE), np.zeros(rows + 1, np.int64), np.empty(rows, np.int64)
        )
        from_neighbours = round(m * self._neighbour_share)
        _find_candidates(
            plain(documents), plain(self._votes), plain(self._neighbours), plain(self._scratch), plain(candidates),
            m - from_neighbours, from_neighbours,
        )  # fmt: skip
        return candidates


@kernel
def _find_candidates(
    documents: Ragged[UInt32s], votes: PackedVotes, neighbours: PackedVotes, scratch: _Scratch, out: CandidateTerms,
    from_votes: int, from_neighbours: int,
) -> None:  # fmt: skip
    """Fill `out`. Each source's new terms come in the order of their first votes, and the earlier wins a tie."""
    totals = scratch.totals
    for doc in range(len(out.own_counts)):
        start = out.offsets[doc]
        own_count = _list_own_terms(
            row_of(documents, doc), scratch.own_index_of_term, out.terms[start:], out.evidence[start:]
        )
        out.own_counts[doc] = own_count
        end = start + own_count
        own_terms = out.terms[start:end]

        voted_count = _add_up_votes(own_terms, votes, totals, scratch.voted_terms)
        for i in range(start, end):
            own = out.evidence[i]
            own.votes, own.support, own.vote_score = _unpack_total(_take_total(out.terms[i], totals), votes)
        for i in scratch.best[: _choose_new_terms(voted_count, votes, scratch, from_votes)]:
            _list_new_term(scratch.voted_terms[i], scratch.voted_totals[i], votes, out, end)
            end += 1

        if from_neighbours:
            voted_count = _add_up_votes(own_terms, neighbours, totals, scratch.voted_terms)
            for term in out.terms[start:end]:
                _take_total(term, totals)
            for i in scratch.best[: _choose_new_terms(voted_count, neighbours, scratch, from_neighbours)]:
                _list_new_term(scratch.voted_terms[i], 0, votes, out, end)
                end += 1
        out.offsets[doc + 1] = end


@inlined
def _take_total(term: Scalar, totals: Array) -> int:
    """A term that is a candidate already takes its total away with it, so it scores 0 as a new term."""
    total: Scalar = 0
    if term < len(totals):
        total, totals[term] = totals[term], 0
    return total


@inlined
def _choose_new_terms(voted_count: int, votes: PackedVotes, scratch: _Scratch, m: int) -> int:
    """Fill `scratch.best`, and return with how many. Copying the totals out also clears them for their next use."""
    for i in range(voted_count):
        term = scratch.voted_terms[i]
        total, scratch.totals[term] = scratch.totals[term], 0
        scratch.voted_totals[i] = total
        _, _, scratch.voted_scores[i] = _unpack_total(total, votes)
    return top_k(scratch.voted_scores[:voted_count], m, scratch.best)


@inlined
def _list_new_term(term: Scalar, total: Scalar, votes: PackedVotes, out: CandidateTerms, index: int) -> None:
    out.terms[index] = term
    new = out.evidence[index]
    new.tf, new.first_position, new.last_position = 0, 0, 0
    new.votes, new.support, new.vote_score = _unpack_total(total, votes)


@inlined
def _list_own_terms(document: Array, own_index_of_term: Array, terms: Array, evidence: Array) -> int:
    """List the document's distinct terms, with their frequencies and positions. Returns how many there are."""
    size = 0
    for position in range(len(document)):
        term = document[position]
        # Whether a token is the first of its term is hard to predict, so there is no branch on it. Every token is
        # written to the next free slot, and the slot is kept only if it is.
        terms[size] = term
        evidence[size].tf, evidence[size].first_position = 0, position
        is_first = np.int64(own_index_of_term[term] == 0)
        size += int(is_first)
        index_plus_1 = own_index_of_term[term] + is_first * size
        own_index_of_term[term] = index_plus_1

        known = evidence[np.uint64(index_plus_1 - 1)]
        known.tf += np.float32(1)
        known.last_position = position
    for term in terms[:size]:
        own_index_of_term[term] = 0
    return size


@inlined
def _add_up_votes(voters: Array, votes: PackedVotes, totals: Array, voted_terms: Array) -> int:
    """Add the voters' rows to `totals`, and list the terms that got a vote. Returns how many did."""
    entries, row_offsets, target_bits = votes.entries, votes.row_offsets, votes.target_bits
    rows = len(row_offsets) - 1
    for voter in voters:  # the rows lie far apart in memory, so all are asked for before any is needed
        start = row_offsets[np.uint64(min(int(np.int64(voter)), rows))]
        for line in range(_CACHE_LINES_PER_ROW):
            prefetch(entries, start + _ENTRIES_PER_CACHE_LINE * line)

    size, target_mask = np.uint64(0), (1 << target_bits) - 1
    for voter in voters:
        if voter < rows:
            row = entries[row_offsets[voter] : row_offsets[voter + 1]]
            for i in range(len(row)):
                entry = row[i]
                target = np.uint32(entry & target_mask)
                before = totals[target]
                totals[target] = before + (entry >> target_bits)
                voted_terms[size] = target  # kept only if this is the term's first vote, again with no branch
                size += np.uint64(before == 0)
    return int(np.int64(size))


@inlined
def _unpack_total(total: Scalar, votes: PackedVotes) -> tuple[Scalar, Scalar, Scalar]:
    """The sum of the votes, the number of voters, and the vote score."""
    vote_sum = np.float32(total >> votes.support_bits) * np.float32(votes.weight_unit)
    support = np.uint32(total & ((1 << votes.support_bits) - 1))
    return vote_sum, np.float32(support), vote_sum * votes.support_bonus[support]
