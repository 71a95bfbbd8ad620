"""Texts to term numbers, with one call of the analyzer for each distinct word.

The kernel knows no rule of any analyzer. It cuts ASCII text where the analyzer's `ascii_folding` says,
and keeps anything else whole from blank to blank, since normalising and lower-casing look at neighbours.
The analyzer then says what each new chunk spells.
"""

from collections.abc import Sequence
from itertools import accumulate, chain

import numpy as np

from expander.analyzers import BLANKS, Analyzer
from expander.arrays import Array, Ragged, grown, kernel, pack, total_length
from expander.string_pool import StringPool

_BLANK, _BREAK, _WHOLE = -1, -2, -3
_ONE = np.uint64(1)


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
        folded, spans = np.empty_like(text), np.empty((2, len(text) // 2 + len(ends)), np.int64)
        offsets, known = np.zeros(len(ends), np.int64), self._chunks.size
        count = _cut(text, ends, self._folding, folded, spans, offsets)
        chunks = self._chunks.add_spans(folded, spans[0, :count], spans[1, :count])
        if self._chunks.size > known:
            self._learn(known)
        terms = np.empty(total_length(chunks, self._spellings.offsets), np.uint32)
        _spell(chunks, offsets, *self._spellings, terms)
        return Ragged(terms, offsets)

    def _learn(self, known: int) -> None:
        spelled = list(map(self._analyzer.split, self._chunks.strings(known)))
        numbers = self.terms.add(self._analyzer.finish(list(chain.from_iterable(spelled))))
        used = int(self._spellings.offsets[known])
        values = grown(self._spellings.values, used + len(numbers))
        offsets = grown(self._spellings.offsets, self._chunks.size + 1)
        values[used : used + len(numbers)] = numbers
        offsets[known : self._chunks.size + 1] = list(accumulate(map(len, spelled), initial=used))
        self._spellings = Ragged(values, offsets)


@kernel
def _cut(text: Array, ends: Array, folding: Array, folded: Array, spans: Array, offsets: Array) -> int:
    """Fold the text, and note where each chunk starts and stops. ASCII takes no branch."""
    starts, stops, count = spans[0], spans[1], np.uint64(0)
    for row in range(len(ends) - 1):
        at, end, inside, first = np.uint64(ends[row]), np.uint64(ends[row + 1]), False, count
        start = at
        while at < end:
            code = folding[text[at]]
            if code == _WHOLE:
                start = at
                while start > ends[row] and folding[text[start - _ONE]] != _BLANK:
                    start -= _ONE
                while count > first and starts[count - _ONE] >= start:
                    count -= _ONE
                at = start
                while at < end and folding[text[at]] != _BLANK:
                    folded[at] = text[at]
                    at += _ONE
                inside = True
                continue
            folded[at], starts[count], stops[count] = code, start, at
            at += _ONE
            count += np.uint64(inside & (code < 0))
            inside = code >= 0
            start = start if inside else at
        starts[count], stops[count] = start, end
        count += np.uint64(inside)
        offsets[row + 1] = count
    return int(np.int64(count))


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
