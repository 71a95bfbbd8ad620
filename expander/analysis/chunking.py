"""The word cache's kernel: cut UTF-8 text into chunks whose terms do not depend on the text around them.

ASCII is cut where the analyzer's `ascii_folding` says. Any other stretch between two blanks is cut by the analyzer's
`kind_of` each character: at separators, and around a run of paired characters. Such a run seldom comes twice, so it
is no use as a chunk. Its terms, which are spans of the text as it stands, are listed here as *literals*, and an
empty chunk keeps its place.
"""

import unicodedata
from typing import NamedTuple

import numpy as np

from expander.analysis.analyzer import BLANKS, Analyzer, CharacterKind
from expander.kernels.arrays import Array, Bools, Int16s, Int64s, Ragged, Scalar, UInt8s
from expander.kernels.compiling import inlined, kernel

# In the table of bytes, these stand for a byte that is not simply folded to another.
_BLANK, _ENDS_WORD, _NOT_ASCII = -1, -2, -3
# In the table of code points. A mark's entry has its combining class added.
_NOT_YET_KNOWN = 0
_SEPARATOR, _LETTER, _OTHER, _PAIRED, _STANDS_ALONE, _MARK = (kind.value for kind in CharacterKind)
_ONE = np.uint64(1)
_SMALL_A, _SMALL_Z, _TO_SMALL = ord("a"), ord("z"), ord("a") - ord("A")


class Chunks(NamedTuple):
    folded: Array  # the text, with its ASCII words folded
    edges: Array  # each chunk's start in that, and then its end
    offsets: Array  # of each text's chunks
    literal_edges: Array
    literal_ends: Array  # for each empty chunk in turn, how many literals there are up to its end


class Chunker:
    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer
        self._byte_table = np.full(256, _NOT_ASCII, np.int16)
        self._byte_table[:128] = [code or _ENDS_WORD for code in analyzer.ascii_folding()]
        self._byte_table[list(BLANKS.encode())] = _BLANK
        self._byte_table[0] = _NOT_ASCII  # `ascii_folding` cannot say that 0 stays 0
        self._is_idle_at_end = np.isin(np.arange(256), list(analyzer.idle_at_end.encode()))
        self._is_idle_capital = np.isin(np.arange(256), list(analyzer.idle_capitals.encode()))
        self._kinds = np.zeros(0x110000, np.uint8)  # filled in as characters are met

    def cut(self, texts: Ragged) -> Chunks:
        """The arrays of edges have just the right length."""
        text, size = texts.values, len(texts.values)
        folded, offsets = np.empty_like(text), np.zeros(len(texts.offsets), np.int64)
        # A character gives at most one chunk, or as one of three bytes at least, two literals.
        edges, literal_edges = np.empty(2 * (size + len(offsets)), np.int64), np.empty(2 * size, np.int64)
        literal_ends = np.empty(size, np.int64)
        while True:
            edge_count, literal_count, runs, is_all_known = _cut(
                text, texts.offsets, self._byte_table, self._kinds, folded, edges, offsets, literal_edges, literal_ends
            )
            if is_all_known:
                if self._analyzer.idle_at_end or self._analyzer.idle_capitals:
                    _simplify(folded, edges[:edge_count], self._is_idle_at_end, self._is_idle_capital)
                return Chunks(
                    folded, edges[:edge_count], offsets, literal_edges[: 2 * literal_count], literal_ends[:runs]
                )
            self._learn_kinds(text.tobytes().decode())

    def _learn_kinds(self, text: str) -> None:
        for character in set(text):
            if self._kinds[ord(character)] == _NOT_YET_KNOWN:
                kind = self._analyzer.kind_of(character).value
                self._kinds[ord(character)] = kind + (unicodedata.combining(character) if kind == _MARK else 0)


@kernel
def _cut(
    text: UInt8s, text_offsets: Int64s, byte_table: Int16s, kinds: UInt8s, folded: UInt8s, edges: Int64s,
    chunk_offsets: Int64s, literal_edges: Int64s, literal_ends: Int64s,
) -> tuple[int, int, int, bool]:  # fmt: skip
    """Returns the numbers of edges, literals and runs, unless it meets a character whose kind it does not know."""
    count, literals, runs = np.uint64(0), 0, 0
    for row in range(len(text_offsets) - 1):
        at, end = np.uint64(text_offsets[row]), np.uint64(text_offsets[row + 1])
        in_chunk, first_edge = False, count
        while at < end:
            code = byte_table[text[at]]
            if code != _NOT_ASCII:
                # Every position is written as an edge, and kept only if a chunk starts or ends there: no branch.
                folded[at], edges[count] = code, at
                count += np.uint64(in_chunk != (code >= 0))
                at, in_chunk = at + _ONE, code >= 0
                continue

            # Go back to the last blank, forget the edges since then, and cut up to the next blank by characters.
            while at > text_offsets[row] and byte_table[text[at - _ONE]] != _BLANK:
                at -= _ONE
            while count > first_edge and edges[count - _ONE] >= at:
                count -= _ONE
            start = stop = int(np.int64(at))
            while stop < end and byte_table[text[stop]] != _BLANK:
                folded[stop] = text[stop]
                stop += 1
            while start < stop:
                segment_end, next_start, is_splittable = _find_segment(text, start, stop, kinds)
                if segment_end < 0:
                    return 0, 0, 0, False
                while start < segment_end:
                    piece_end, is_run = (
                        _find_piece(text, start, segment_end, kinds) if is_splittable else (segment_end, False)
                    )
                    edges[count], edges[count + _ONE] = start, start if is_run else piece_end
                    count += np.uint64(2)
                    if is_run:
                        literals = _list_literals(text, start, piece_end, kinds, literal_edges, literals)
                        literal_ends[runs] = literals
                        runs += 1
                    start = piece_end
                start = next_start
            at, in_chunk = np.uint64(stop), False
        edges[count] = end
        count += np.uint64(in_chunk)
        chunk_offsets[row + 1] = count >> _ONE
    return int(np.int64(count)), literals, runs, True


@kernel
def _simplify(folded: UInt8s, edges: Int64s, is_idle_at_end: Bools, is_idle_capital: Bools) -> None:
    """For example, "Word," becomes "word". No chunk becomes empty, since an empty one stands for literals."""
    for chunk in range(len(edges) // 2):
        start, end = np.uint64(edges[2 * chunk]), np.uint64(edges[2 * chunk + 1])
        if end > start + _ONE:
            second = folded[start + _ONE]
            folded[start] |= _TO_SMALL * (is_idle_capital[folded[start]] & (second >= _SMALL_A) & (second <= _SMALL_Z))
            end -= np.uint64(is_idle_at_end[folded[end - _ONE]])
            edges[2 * chunk + 1] = end


@inlined
def _find_segment(text: Array, start: int, stop: int, kinds: Array) -> tuple[int, int, bool]:
    """Where the next separator starts and ends, or -1 at an unknown character, and whether to split up to there.

    That takes paired characters, and nothing that normalising might change along with its neighbours.
    """
    at, previous, has_paired, is_regular = start, _SEPARATOR, False, True
    while at < stop:
        kind, after = _kind_at(text, at, kinds)
        if kind == _NOT_YET_KNOWN:
            return -1, -1, False
        if kind == _SEPARATOR:
            return at, after, has_paired and is_regular
        is_stray_mark = kind >= _MARK and (previous < _PAIRED or _MARK < kind < previous)  # or one out of order
        is_regular &= kind != _OTHER and not is_stray_mark
        has_paired |= kind >= _PAIRED
        at, previous = after, kind
    return stop, stop, has_paired and is_regular


@inlined
def _find_piece(text: Array, start: int, stop: int, kinds: Array) -> tuple[int, bool]:
    """Where the word or the run of paired characters that starts here ends, and whether it is such a run."""
    kind, at = _kind_at(text, start, kinds)
    is_run = kind != _LETTER
    while at < stop:
        kind, after = _kind_at(text, at, kinds)
        if (kind != _LETTER) != is_run:
            break
        at = after
    return at, is_run


@inlined
def _list_literals(text: Array, start: int, stop: int, kinds: Array, edges: Array, count: int) -> int:
    """A run's terms, in the analyzer's order: a character if it stands alone, and then the pair that it starts."""
    at, previous = start, -1
    while at < stop:
        kind, end = _kind_at(text, at, kinds)
        while end < stop:
            next_kind, after = _kind_at(text, end, kinds)
            if next_kind < _MARK:
                break
            end = after
        if previous >= 0:
            edges[2 * count], edges[2 * count + 1] = previous, end
            count += 1
        if kind == _STANDS_ALONE or (at == start and end == stop):
            edges[2 * count], edges[2 * count + 1] = at, end
            count += 1
        previous, at = at, end
    return count


@inlined
def _kind_at(text: Array, at: int, kinds: Array) -> tuple[Scalar, int]:
    """The kind of the character that starts here, and where it ends. Its first byte says how long it is."""
    code: Scalar = np.int64(text[np.uint64(at)])
    length = 1 + int(code >= 0xC0) + int(code >= 0xE0) + int(code >= 0xF0)
    if length > 1:
        code &= 0x7F >> length
        for i in range(at + 1, at + length):
            code = code << 6 | text[np.uint64(i)] & 0x3F
    return np.int64(kinds[np.uint64(code)]), at + length
