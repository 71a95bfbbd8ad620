"""Texts to term numbers, with one call of the analyzer for each distinct word.

A kernel cuts the text into chunks (see `chunking.py`), and looks each one up. Only a chunk that is new goes to the
analyzer, whose terms for it are then cached.
"""

from collections.abc import Sequence
from itertools import accumulate, batched, chain

import numpy as np

from expander.analysis.analyzer import Analyzer
from expander.analysis.chunking import Chunker
from expander.analysis.vocabulary import Vocabulary
from expander.kernels.arrays import Int64s, Ragged, UInt32s, grown, offsets_of, pack, total_length
from expander.kernels.compiling import kernel

MAX_CHUNKS = 1_000_000  # a web collection's vocabulary never stops growing
_TEXTS_AT_ONCE = 4096
_PLACE_OF_LITERALS = 0  # the number of the empty chunk
_NO_TERMS = np.zeros(0, np.uint32)


class WordCache:
    """Numbers terms as they appear, after the `known_terms`. For one thread at a time."""

    def __init__(self, analyzer: Analyzer, known_terms: Sequence[str] = ()) -> None:
        self.vocabulary = Vocabulary()
        self.vocabulary.add(known_terms)
        self._analyzer, self._known_terms = analyzer, known_terms
        self._chunker, self._chunks = Chunker(analyzer), Vocabulary()
        self._chunks.add([""])
        self._terms_of_chunks = Ragged(np.zeros(0, np.uint32), np.zeros(2, np.int64))

    def bounded(self) -> WordCache:
        """This cache, or an empty one in place of one that has grown too large. That numbers its terms anew."""
        size = max(self._chunks.size, self.vocabulary.size - len(self._known_terms))
        return self if size <= MAX_CHUNKS else WordCache(self._analyzer, self._known_terms)

    def encode(self, texts: Sequence[str]) -> Ragged:
        """Each text's terms, in order."""
        folded, edges, offsets, literal_edges, literal_ends = self._chunker.cut(pack(texts))
        cached = self._chunks.size
        chunks = self._chunks.add_spans(folded, edges, 2)
        if self._chunks.size > cached:
            self._analyse_chunks(cached)
        literals = self.vocabulary.add_spans(folded, literal_edges, 2) if len(literal_edges) else _NO_TERMS
        terms = np.empty(total_length(chunks, self._terms_of_chunks.offsets) + len(literals), np.uint32)
        _replace_chunks_by_terms(chunks, offsets, *self._terms_of_chunks, literals, literal_ends, terms)
        return Ragged(terms, offsets)

    def encode_many(self, texts: Sequence[str]) -> Ragged:
        """`encode` for a whole collection, which would need several times its size in scratch space."""
        batches = [self.encode(batch) for batch in batched(texts, _TEXTS_AT_ONCE, strict=False)] or [self.encode([])]
        lengths = np.concatenate([batch.lengths for batch in batches])
        return Ragged(np.concatenate([batch.values for batch in batches]), offsets_of(lengths))

    def _analyse_chunks(self, first: int) -> None:
        """Cache the terms of the chunks numbered from `first` on."""
        words = list(map(self._analyzer.split, self._chunks.strings(first)))
        numbers = self.vocabulary.add(self._analyzer.stem(list(chain.from_iterable(words))))
        used = int(self._terms_of_chunks.offsets[first])
        values = grown(self._terms_of_chunks.values, used + len(numbers))
        offsets = grown(self._terms_of_chunks.offsets, self._chunks.size + 1)
        values[used : used + len(numbers)] = numbers
        offsets[first : self._chunks.size + 1] = list(accumulate(map(len, words), initial=used))
        self._terms_of_chunks = Ragged(values, offsets)


@kernel
def _replace_chunks_by_terms(
    chunks: UInt32s, offsets: Int64s, cached: UInt32s, cached_offsets: Int64s, literals: UInt32s, literal_ends: Int64s,
    terms: UInt32s,
) -> None:  # fmt: skip
    """`offsets` counts each text's chunks before this, and its terms afterwards."""
    count = first_chunk = runs = first_literal = 0
    for row in range(1, len(offsets)):
        for chunk in chunks[first_chunk : offsets[row]]:
            start, stop = cached_offsets[chunk], cached_offsets[chunk + np.uint32(1)]
            if stop - start == 1:  # as nearly all are, and a loop costs more
                terms[np.uint64(count)] = cached[start]
                count += 1
                continue
            found = cached[start:stop]
            if chunk == _PLACE_OF_LITERALS:
                found = literals[first_literal : literal_ends[runs]]
                first_literal, runs = literal_ends[runs], runs + 1
            for term in found:
                terms[np.uint64(count)] = term
                count += 1
        first_chunk, offsets[row] = offsets[row], count
