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

MAX_CHUNKS = 1_000_000  # a web collection's vocabulary never stops growing
_BLANK, _BREAK, _WHOLE = -1, -2, -3
_ONE = np.uint64(1)


class Lexicon:
    """Numbers terms as they appear, after the `known` ones. For one thread at a time."""

    def __init__(self, analyzer: Analyzer, known: Sequence[str] = ()) -> None:
        self.terms = StringPool()
        self.terms.add(known)
        self._analyzer, self._known = analyzer, known
        self._chunks = StringPool()
        self._spellings = Ragged(np.zeros(0, np.uint32), np.zeros(1, np.uint32))
        self._folding = np.full(256, _WHOLE, np.int16)
        self._folding[:128] = [code or _BREAK for code in analyzer.ascii_folding()]
        self._folding[list(BLANKS.encode())] = _BLANK
        self._folding[0] = _WHOLE

    def bounded(self) -> "Lexicon":
        """This one, or a new one in place of one that has grown too large."""
        return self if self._chunks.size <= MAX_CHUNKS else Lexicon(self._analyzer, self._known)

    def encode(self, texts: Sequence[str]) -> Ragged:
        """Each text's terms, in order."""
        text, ends = pack(texts)
        folded, edges = np.empty_like(text), np.empty(len(text) + 2 * len(ends), np.int64)
        offsets, known = np.zeros(len(ends), np.int64), self._chunks.size
        count = _cut(text, ends, self._folding, folded, edges, offsets)
        chunks = self._chunks.add_spans(folded, edges[:count], 2)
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
def _cut(text: Array, ends: Array, folding: Array, folded: Array, edges: Array, offsets: Array) -> int:
    """Fold the text, and list where each chunk starts and then where it stops. ASCII takes no branch."""
    count = np.uint64(0)
    for row in range(len(ends) - 1):
        at, end, inside, first = np.uint64(ends[row]), np.uint64(ends[row + 1]), False, count
        while at < end:
            code = folding[text[at]]
            if code == _WHOLE:
                while at > ends[row] and folding[text[at - _ONE]] != _BLANK:
                    at -= _ONE
                while count > first and edges[count - _ONE] >= at:
                    count -= _ONE
                edges[count], count, inside = at, count + _ONE, True
                while at < end and folding[text[at]] != _BLANK:
                    folded[at] = text[at]
                    at += _ONE
                continue
            folded[at], edges[count] = code, at
            count += np.uint64(inside != (code >= 0))
            at, inside = at + _ONE, code >= 0
        edges[count] = end
        count += np.uint64(inside)
        offsets[row + 1] = count >> _ONE
    return int(np.int64(count))


@kernel
def _spell(chunks: Array, offsets: Array, spellings: Array, starts: Array, terms: Array) -> None:
    """Replace chunks by their terms, and turn `offsets` from counting chunks to counting terms."""
    count = begin = 0
    for row in range(1, len(offsets)):
        for chunk in chunks[begin : offsets[row]]:
            at, stop = starts[chunk], starts[chunk + np.uint32(1)]
            if stop - at == 1:  # as nearly all are, and a loop costs more
                terms[np.uint64(count)] = spellings[at]
                count += 1
                continue
            for term in spellings[at:stop]:
                terms[np.uint64(count)] = term
                count += 1
        begin, offsets[row] = offsets[row], count
