"""Search an index's posting files with finished terms. No JVM takes part."""

from collections import Counter, deque
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from expander.kernels.arrays import Array, Bools, Int64s, Ragged, UInt8s, pack, plain, unpack
from expander.kernels.compiling import kernel, side_kernel
from expander.kernels.intrinsics import BLOCK
from lucene_fields.hits import DocumentSource, Hits
from lucene_fields.passage_ids import number_of
from lucene_fields.postings import MAX_TERM_BYTES, fit
from lucene_fields.scoring import Scoring
from lucene_fields.search import dictionary
from lucene_fields.search.id_tables import IdTable
from lucene_fields.search.ids import numbers_in, read_ids
from lucene_fields.search.layout import BLOCK_BITS, BLOCK_DOCS, WINDOW_DOCS, place_in_block, read_list_header
from lucene_fields.search.mapping import MappedFiles
from lucene_fields.search.ranking import QueryBatch, rank_queries
from lucene_fields.search.score import ScoreParameters
from lucene_fields.search.top_hits import TopHits
from lucene_fields.search.workspace import STRATEGIES, Scratch

_ALL_ALLOWED = np.zeros(0, np.int64)
_MAX_KEPT_PARAMETERS = 20  # enough for each step of a rule for long queries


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
        self._parameters: dict[tuple[float, ...], ScoreParameters] = {}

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

    @cached_property
    def by_document(self) -> IdTable:
        return IdTable(self.index, by_document=True)

    def passages_of(self, documents: Sequence[str]) -> dict[str, list[str]]:
        """The ids of each document's passages, in their order."""
        found = self.by_document.find_all(documents)
        ids, spans = unpack(read_ids(self.index, found.values)), pairwise(found.offsets.tolist())
        in_order = (sorted(ids[start:end], key=number_of) for start, end in spans)
        return dict(zip(documents, in_order, strict=True))

    def all_ids(self) -> list[str]:
        return list(filter(None, unpack(read_ids(self.index, numbers_in(self.index.files)))))

    def in_no_body(self, terms: Sequence[str]) -> list[str]:
        """Those of the `terms` that no passage holds in its own text."""
        is_held = np.zeros(len(terms), bool)
        _find_in_bodies(self.index, pack(list(map(fit, terms))), np.empty(len(self.index.files), np.int64), is_held)
        return list(compress(terms, ~is_held))

    def allowed(self, only: Array | None, exclude: Array | None) -> Array:
        """A bit for each document. The filters are numbers, as `find` gives them."""
        bits = np.full(len(self.index.norms), -1 if only is None else 0, np.int64)
        for docs, is_allowed in (only, True), (exclude, False):
            if docs is not None:
                _set_bits(bits, docs, is_allowed)
        return bits

    def parameters(self, scoring: Scoring) -> ScoreParameters:
        found = self._parameters.get(scoring.values)
        if found is None:
            found = ScoreParameters.of(scoring, self.documents, self.index.total("tokens"), self.index.norms)
            kept = self._parameters if len(self._parameters) < _MAX_KEPT_PARAMETERS else {}
            self._parameters = kept | {scoring.values: found}
        return found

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
        block, bit = doc >> BLOCK_BITS, 1 << place_in_block(doc)
        bits[block] = bits[block] | bit if value else bits[block] & ~bit


@kernel
def _find_in_bodies(index: MappedFiles, terms: Ragged[UInt8s], headers: Int64s, is_held: Bools) -> None:
    for term in range(len(is_held)):
        start, end = terms.offsets[term], terms.offsets[term + 1]
        dictionary.find_in_each(index.data, index.files, terms.values, start, end, headers)
        for header_at in headers:
            if header_at != dictionary.ABSENT and read_list_header(index.data, header_at).is_in_body:
                is_held[term] = True
