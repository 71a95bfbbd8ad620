"""Search an index's posting files with finished terms. No JVM takes part."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from expander.kernels.arrays import Array, Int64s, pack, plain
from expander.kernels.compiling import side_kernel
from expander.kernels.intrinsics import BLOCK
from lucene_fields.hits import DocumentSource, Hits
from lucene_fields.postings import MAX_TERM_BYTES, fit
from lucene_fields.scoring import Scoring
from lucene_fields.search.ids import IdTable
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, WINDOW_DOCS, place_in_block
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.ranking import QueryBatch, rank_queries
from lucene_fields.search.score import ScoreParameters
from lucene_fields.search.top_hits import TopHits
from lucene_fields.search.workspace import STRATEGIES, Scratch

_ALL_ALLOWED = np.zeros(0, np.int64)


class Engine:
    """Threads may share one. Its files stay mapped, as they were when it opened, until it is dropped."""

    def __init__(self, paths: Sequence[Path]) -> None:
        self.index = MappedFiles.open(paths)
        self.documents = self.index.total("documents")
        self._longest_id = int(self.index.id_widths.max(initial=0))
        self._all_id_bytes = BLOCK_DOCS * int(self.index.id_widths.sum()) + self.documents
        # In one file. A list has no more fillers than postings.
        self._most_entries = 2 * int(
            (self.index.files["body_postings"] + self.index.files["exp_postings"]).max(initial=0)
        )
        self._idle_scratch = deque[Scratch]()
        self._last_parameters: tuple[Scoring, ScoreParameters] | None = None

    def search(
        self, queries: Iterable[Sequence[str]], scoring: Scoring, k: int, allowed: Array | None = None,
        source: DocumentSource | None = None,
    ) -> list[Hits]:  # fmt: skip
        """One query or more, on this thread and without the GIL. `allowed` comes from the method of that name."""
        batch, k = _as_batch(queries, len(self.index.files)), max(min(k, self.documents), 1)
        count = len(batch.query_offsets) - 1
        scores, ends = np.empty(count * k, np.float32), np.empty((count, 2), np.int64)
        ids = np.empty(count * min(k * (self._longest_id + 1), self._all_id_bytes) + BLOCK, np.uint8)
        try:
            scratch = self._idle_scratch.pop()
        except IndexError:
            scratch = Scratch.new()
        scratch = scratch.with_room(min(len(batch.terms) * WINDOW_DOCS, self._most_entries))
        rank_queries(
            plain(self.index), plain(self.parameters(scoring)), plain(batch),
            _ALL_ALLOWED if allowed is None else allowed, plain(scratch), plain(TopHits.room_for(k)), scores, ids, ends,
        )  # fmt: skip
        self._idle_scratch.append(scratch)

        results, first_hit, first_byte = [], 0, 0
        for end_hit, end_byte in ends.tolist():
            results.append(Hits(ids[first_byte:end_byte].tobytes(), scores[first_hit:end_hit], source))
            first_hit, first_byte = end_hit, end_byte
        return results

    def find(self, ids: Sequence[str]) -> Array:
        """The number of each id's document here, or -1. These are not Lucene's numbers."""
        return self._id_table.find(ids)

    def allowed(self, only: Sequence[str] | None, exclude: Sequence[str]) -> Array:
        """A bit for each document. An id that is not here is passed over."""
        bits = np.full(len(self.index.norms), -1 if only is None else 0, np.int64)
        for ids, is_allowed in (only, True), (exclude, False):
            if ids:
                _set_bits(bits, self.find(ids), is_allowed)
        return bits

    def parameters(self, scoring: Scoring) -> ScoreParameters:
        last = self._last_parameters
        if last is None or last[0] is not scoring:
            made = ScoreParameters.of(scoring, self.documents, self.index.total("tokens"), self.index.norms)
            last = self._last_parameters = scoring, made
        return last[1]

    def strategy_counts(self) -> dict[str, int]:
        return {
            name: sum(int(scratch.counters[number]) for scratch in self._idle_scratch)
            for number, name in enumerate(STRATEGIES)
        }

    @cached_property
    def _id_table(self) -> IdTable:
        return IdTable(self.index)


def _as_batch(queries: Iterable[Sequence[str]], files: int) -> QueryBatch:
    terms, repeats, offsets, longest = list[str](), list[int](), [0], 0
    for query in queries:
        if len(set(query)) == len(query):  # as it nearly always is, and counting is slow
            terms += query
            repeats += [1] * len(query)
        else:
            counts = Counter(query)
            terms += counts
            repeats += counts.values()
        longest = max(longest, len(terms) - offsets[-1])
        offsets.append(len(terms))
    spellings = pack(terms)
    if len(spellings.values) > MAX_TERM_BYTES:
        spellings = pack(list(map(fit, terms)))
    return QueryBatch.of(spellings, repeats, offsets, longest, files)


@side_kernel
def _set_bits(bits: Int64s, docs: Int64s, value: bool) -> None:
    for doc in docs:
        if doc >= 0:
            block, bit = doc >> BLOCK_BITS, 1 << place_in_block(doc)
            bits[block] = bits[block] | bit if value else bits[block] & ~bit
