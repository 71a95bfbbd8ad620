"""Texts to term numbers, with one call of the analyzer for each distinct word.

The kernel knows no rule of any analyzer. It cuts ASCII text where the analyzer's `ascii_folding` says,
and keeps anything else whole from blank to blank, since normalising and lower-casing look at neighbours.
The analyzer then says what each new chunk spells.
"""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from expander.analyzers import BLANKS, Analyzer
from expander.arrays import BLOCK, Array, Ragged, grown, kernel, offsets_of, pack, total_length
from expander.string_pool import StringPool, find_or_add, shift_in

_BLANK, _BREAK, _WHOLE = -1, -2, -3


class Lexicon:
    """Numbers terms as they appear, after the `known` ones. For one thread at a time."""

    def __init__(self, analyzer: Analyzer, known: Sequence[str] = ()) -> None:
        self.terms = StringPool()
        self.terms.add(known)
        self._analyzer = analyzer
        self._chunks = StringPool()
        self._spellings = Ragged(np.zeros(0, np.uint32), np.zeros(1, np.int64))
        self._folding = np.full(256, _WHOLE, np.int16)
        self._folding[:128] = [code or _BREAK for code in analyzer.ascii_folding()]
        self._folding[list(BLANKS.encode())] = _BLANK
        self._folding[0] = _WHOLE

    @property
    def chunks_seen(self) -> int:
        return self._chunks.size

    def encode(self, texts: Sequence[str]) -> Ragged:
        """Each text's terms, in order."""
        text, ends = pack(texts)
        pool, known = self._chunks, self._chunks.size
        chunks = np.empty(len(text) // 2 + len(texts), np.uint32)
        offsets = np.zeros(len(ends), np.int64)
        row = 0
        while True:
            row, pool.size = _cut(
                text, ends, row, self._folding, pool.slots, pool.data, pool.offsets, pool.size, chunks, offsets
            )
            if row == len(texts):
                break
            size = int(ends[row + 1] - ends[row])
            pool.reserve(size + 1, 2 * size)
        if pool.size > known:
            self._learn(known)
        terms = np.empty(total_length(chunks[: offsets[-1]], self._spellings.offsets), np.uint32)
        _spell(chunks, offsets, *self._spellings, terms)
        return Ragged(terms, offsets)

    def _learn(self, known: int) -> None:
        spelled = list(map(self._analyzer.terms, self._chunks.strings(known)))
        numbers = self.terms.add(list(chain.from_iterable(spelled)))
        used = int(self._spellings.offsets[known])
        values = grown(self._spellings.values, used + len(numbers))
        offsets = grown(self._spellings.offsets, self._chunks.size + 1)
        values[used : used + len(numbers)] = numbers
        offsets[known : self._chunks.size + 1] = used + offsets_of(list(map(len, spelled)))
        self._spellings = Ragged(values, offsets)


@kernel
def _cut(
    text: Array, ends: Array, first: int, folding: Array,
    slots: Array, data: Array, starts: Array, size: int, chunks: Array, offsets: Array,
) -> tuple[int, int]:  # fmt: skip
    """Number the chunks of the rows from `first` on. Stops at a row that the pool may have no room for."""
    for row in range(first, len(ends) - 1):
        at, end = ends[row], ends[row + 1]
        # Twice the length, because a run's ASCII words may be added before the whole run is.
        if size + end - at + 1 > len(slots) // 2 or starts[size] + 2 * (end - at) + BLOCK > len(data):
            return row, size
        count = offsets[row]
        run_start, run_count = at, count
        while at < end:
            tail, length, key, code = starts[size], 0, np.uint64(0), _BLANK
            while at < end:
                code = folding[text[np.uint64(at)]]
                at += 1
                if code < 0:
                    break
                data[np.uint64(tail + length)] = code
                key = shift_in(key, code)
                length += 1
            if code == _WHOLE:
                at, count, length, key, code = run_start, run_count, 0, np.uint64(0), _BLANK
                while at < end and folding[text[at]] != _BLANK:
                    data[tail + length] = text[at]
                    key = shift_in(key, text[at])
                    length += 1
                    at += 1
            if length:
                number = find_or_add(slots, data, starts, size, length, key)
                size += number == size
                chunks[np.uint64(count)] = number
                count += 1
            if code == _BLANK:
                run_start, run_count = at, count
        offsets[row + 1] = count
    return len(ends) - 1, size


@kernel
def _spell(chunks: Array, offsets: Array, spellings: Array, starts: Array, terms: Array) -> None:
    """Replace chunks by their terms, and turn `offsets` from counting chunks to counting terms."""
    count = begin = 0
    for row in range(1, len(offsets)):
        for chunk in chunks[begin : offsets[row]]:
            at, stop = starts[chunk], starts[chunk + np.uint32(1)]
            while at < stop:
                terms[np.uint64(count)] = spellings[np.uint64(at)]
                count += 1
                at += 1
        begin, offsets[row] = offsets[row], count
