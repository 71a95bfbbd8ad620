"""The memory that one thread ranks in, and what it knows of a query's terms."""

from typing import Annotated, NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Float32s, Float64s, Int64s, Scalar, UInt16s, UInt32s, aligned
from lucene_fields.search.layout import WINDOW_BLOCKS, WINDOW_DOCS
from lucene_fields.search.score import WEIGHT_FIELDS
from lucene_fields.search.sparse_lists import CURSOR_FIELDS
from lucene_fields.search.top_hits import MOST_OFFERED

# How often each was used, so that tests can show that they reached it.
STRATEGIES = (
    "query", "second pass", "skip", "few allowed", "block-max", "dense scan", "best first",
    "binary search", "list scan", "dense probe",
)  # fmt: skip
QUERY, SECOND_PASS, SKIPPED_WINDOW, FEW_ALLOWED, BLOCK_MAX, DENSE_SCAN, BEST_FIRST = range(7)
BINARY_SEARCH, LIST_SCAN, DENSE_PROBE = range(7, 10)

QUERY_TERM = np.dtype(
    [
        *WEIGHT_FIELDS,
        # For a term that is sparse in the present file:
        *CURSOR_FIELDS,
        ("entries_end", np.int64),  # of its postings in `Scratch.entries`
        # For one that is dense:
        ("header_at", np.int64),
        ("postings", np.int64),
        ("window_bound", np.float64),  # an upper bound on its score in the present window
        ("bound", np.float64),  # the same for all the windows that the waiting candidates are from
    ],
    align=True,
)
type QueryTerms = Annotated[Array, QUERY_TERM]


class Scratch(NamedTuple):
    entries: Int64s  # the sparse terms' postings in the window
    upper_bounds: UInt16s  # by document of the window
    marks: Int64s  # a bit for each of those
    candidates: UInt32s  # documents that wait for their exact scores
    sums: Float64s  # their scores so far
    candidate_of: UInt16s  # by document of the window: its index there, plus 1, while it is probed. Otherwise 0.
    steps: UInt16s  # this and the next four are for some postings of one term
    holders: UInt32s  # their documents' indices among the candidates
    codes: Int64s
    inverse_norms: Float32s
    scores: Float64s
    counters: Int64s  # by strategy

    @classmethod
    def new(cls) -> Scratch:
        postings, candidates = (WINDOW_DOCS + 1,), (WINDOW_DOCS + MOST_OFFERED,)
        upper_bounds = aligned((WINDOW_DOCS,), np.uint16)
        upper_bounds[:] = 0
        return cls(
            entries=np.empty(0, np.int64),
            upper_bounds=upper_bounds,
            marks=aligned((WINDOW_BLOCKS,), np.int64),
            candidates=aligned(candidates, np.uint32),
            sums=aligned(candidates, np.float64),
            candidate_of=np.zeros(WINDOW_DOCS, np.uint16),
            steps=aligned(postings, np.uint16),
            holders=aligned(postings, np.uint32),
            codes=aligned(postings, np.int64),
            inverse_norms=aligned(postings, np.float32),
            scores=aligned(postings, np.float64),
            counters=np.zeros(len(STRATEGIES), np.int64),
        )

    def with_room(self, entries: int) -> Scratch:
        """The part that is never written takes no memory."""
        return self if entries <= len(self.entries) else self._replace(entries=np.empty(entries, np.int64))


class FileTerms(NamedTuple):
    """A query in one file."""

    terms: QueryTerms
    sparse: Array  # indices into those
    dense: Array  # the same, highest weight first
    steps_per_point: Scalar  # see upper_bounds.py
    allowed: Array  # a bit for each document of the index, or nothing if all may be hits
    first_block: int  # of the file, in the index
    blocks: int


class Window(NamedTuple):
    """A run of a file's blocks."""

    first: int
    end: int
