"""Texts to term numbers, with one call of the analyzer for each distinct word.

A kernel cuts the text into chunks, and looks each one up. Only a chunk that is new goes to the analyzer, whose
terms for it are then cached. The kernel knows no rule of any analyzer. It cuts ASCII text where the analyzer's
`ascii_folding` says. It keeps anything else whole from blank to blank, since normalising and lower-casing look
at a character's neighbours.
"""

from collections.abc import Sequence
from itertools import accumulate, batched, chain

import numpy as np

from expander.analysis.analyzer import BLANKS, Analyzer
from expander.analysis.vocabulary import Vocabulary
from expander.kernels.arrays import Array, Ragged, grown, offsets_of, pack, total_length
from expander.kernels.compiling import kernel

MAX_CHUNKS = 1_000_000  # a web collection's vocabulary never stops growing
_TEXTS_AT_ONCE = 4096
# In the table of bytes, these stand for a byte that is not simply folded to another.
_BLANK, _ENDS_WORD, _NOT_ASCII = -1, -2, -3
_ONE = np.uint64(1)


class WordCache:
    """Numbers terms as they appear, after the `known_terms`. For one thread at a time."""

    def __init__(self, analyzer: Analyzer, known_terms: Sequence[str] = ()) -> None:
        self.vocabulary = Vocabulary()
        self.vocabulary.add(known_terms)
        self._analyzer, self._known_terms = analyzer, known_terms
        self._chunks = Vocabulary()
        self._terms_of_chunks = Ragged(np.zeros(0, np.uint32), np.zeros(1, np.uint32))
        self._byte_table = np.full(256, _NOT_ASCII, np.int16)
        self._byte_table[:128] = [code or _ENDS_WORD for code in analyzer.ascii_folding()]
        self._byte_table[list(BLANKS.encode())] = _BLANK
        self._byte_table[0] = _NOT_ASCII  # `ascii_folding` cannot say that 0 stays 0

    def bounded(self) -> "WordCache":
        """This cache, or an empty one in place of one that has grown too large. That numbers its terms anew."""
        return self if self._chunks.size <= MAX_CHUNKS else WordCache(self._analyzer, self._known_terms)

    def encode(self, texts: Sequence[str]) -> Ragged:
        """Each text's terms, in order."""
        text, text_offsets = pack(texts)
        folded = np.empty_like(text)
        edges = np.empty(len(text) + 2 * len(text_offsets), np.int64)
        offsets = np.zeros(len(text_offsets), np.int64)
        edge_count = _cut_into_chunks(text, text_offsets, self._byte_table, folded, edges, offsets)

        cached = self._chunks.size
        chunks = self._chunks.add_spans(folded, edges[:edge_count], 2)
        if self._chunks.size > cached:
            self._analyse_chunks(cached)
        terms = np.empty(total_length(chunks, self._terms_of_chunks.offsets), np.uint32)
        _replace_chunks_by_terms(chunks, offsets, *self._terms_of_chunks, terms)
        return Ragged(terms, offsets)

    def encode_many(self, texts: Sequence[str]) -> Ragged:
        """`encode` for a whole collection, which would need several times its size in scratch space."""
        batches = [self.encode(batch) for batch in batched(texts, _TEXTS_AT_ONCE)] or [self.encode([])]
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
def _cut_into_chunks(
    text: Array, text_offsets: Array, byte_table: Array, folded: Array, edges: Array, chunk_offsets: Array
) -> int:
    """Write the folded text, and in `edges` each chunk's start and then its end. Returns the number of edges."""
    count = np.uint64(0)
    for row in range(len(text_offsets) - 1):
        at, end = np.uint64(text_offsets[row]), np.uint64(text_offsets[row + 1])
        in_chunk, first_edge = False, count
        while at < end:
            code = byte_table[text[at]]
            if code == _NOT_ASCII:
                # Go back to the last blank, forget the edges since then, and take all up to the next blank as it is.
                while at > text_offsets[row] and byte_table[text[at - _ONE]] != _BLANK:
                    at -= _ONE
                while count > first_edge and edges[count - _ONE] >= at:
                    count -= _ONE
                edges[count], count, in_chunk = at, count + _ONE, True
                while at < end and byte_table[text[at]] != _BLANK:
                    folded[at] = text[at]
                    at += _ONE
                continue
            # Every position is written as an edge, and kept only if a chunk starts or ends there. That needs no branch.
            folded[at], edges[count] = code, at
            count += np.uint64(in_chunk != (code >= 0))
            at, in_chunk = at + _ONE, code >= 0
        edges[count] = end
        count += np.uint64(in_chunk)
        chunk_offsets[row + 1] = count >> _ONE
    return int(np.int64(count))


@kernel
def _replace_chunks_by_terms(chunks: Array, offsets: Array, cached: Array, cached_offsets: Array, terms: Array) -> None:
    """`offsets` counts each text's chunks before this, and its terms afterwards."""
    count = first_chunk = 0
    for row in range(1, len(offsets)):
        for chunk in chunks[first_chunk : offsets[row]]:
            start, stop = cached_offsets[chunk], cached_offsets[chunk + np.uint32(1)]
            if stop - start == 1:  # as nearly all are, and a loop costs more
                terms[np.uint64(count)] = cached[start]
                count += 1
                continue
            for term in cached[start:stop]:
                terms[np.uint64(count)] = term
                count += 1
        first_chunk, offsets[row] = offsets[row], count
