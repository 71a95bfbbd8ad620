"""Read a shard back into the batches that were written to it.

A JSON library would make a Python string of every term, under the GIL. With orjson in place of this,
`index --input` takes 1.6 times as long.
"""

from collections.abc import Iterator
from typing import IO, NamedTuple

import numpy as np

from expander.analysis import word_cache
from expander.analysis.vocabulary import Vocabulary
from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Array, Int64Rows, Int64s, Ragged, Scalar, UInt8s
from expander.kernels.compiling import inlined, side_kernel
from expander.kernels.intrinsics import BLOCK
from expander.shards import syntax
from expander.shards.syntax import BACKSLASH, COMMA, QUOTE, SPACE

_BYTES_AT_ONCE = 1 << 18
_ZERO, _NINE, _LETTER_A = b"09a"


class _ParsedLines(NamedTuple):
    """A span is a start and an end in the parsed bytes."""

    id_spans: Int64Rows
    text_spans: Int64Rows  # an end of 0 where the text is not stored
    body_spans: Int64Rows  # for each token
    body_offsets: Int64s
    exp_spans: Int64Rows
    exp_bytes: UInt8s
    exp_offsets: Int64s

    @classmethod
    def room_for(cls, lines: int, size: int) -> _ParsedLines:
        id_spans, text_spans = np.zeros((2, lines, 2), np.int64)
        body_spans, exp_spans = np.empty((2, size, 2), np.int64)
        body_offsets, exp_offsets = np.zeros((2, lines + 1), np.int64)
        return cls(id_spans, text_spans, body_spans, body_offsets, exp_spans, np.empty(size, np.uint8), exp_offsets)


def read_batches(shard: IO[bytes]) -> Iterator[QuantisedBatch]:
    """The caller has made sure that the shard is as `writer.py` wrote it."""
    vocabulary = Vocabulary()
    while lines := shard.read(_BYTES_AT_ONCE) + shard.readline():
        if vocabulary.size > word_cache.MAX_CHUNKS:
            vocabulary = Vocabulary()
        content = bytearray(lines + bytes(BLOCK))
        data, parsed = np.frombuffer(content, np.uint8), _ParsedLines.room_for(lines.count(b"\n"), len(lines))
        _parse(data[: len(lines)], parsed)
        tokens, exp_size = parsed.body_offsets[-1], parsed.exp_offsets[-1]
        yield QuantisedBatch(
            ids=[content[start:end].decode() for start, end in parsed.id_spans.tolist()],
            vocabulary=vocabulary,
            bodies=Ragged(vocabulary.add_spans(data, parsed.body_spans[:tokens].ravel(), 2), parsed.body_offsets),
            exp_terms=Ragged(vocabulary.add_spans(data, parsed.exp_spans[:exp_size].ravel(), 2), parsed.exp_offsets),
            exp_bytes=parsed.exp_bytes[:exp_size].copy(),
            texts=[content[start:end].decode() for start, end in parsed.text_spans.tolist() if end],
        )


@side_kernel
def _parse(data: UInt8s, out: _ParsedLines) -> None:
    at = tokens = exp_size = 0
    for doc in range(len(out.id_spans)):
        at = _read_string(data, at + len(syntax.BEFORE_ID), QUOTE, out.id_spans[doc])

        at += len(syntax.BEFORE_BODY) - 1
        while at < len(data) and (tokens == out.body_offsets[doc] or data[at] == SPACE):
            at = _read_string(data, at + 1, SPACE, out.body_spans[tokens])
            tokens += 1

        at += len(syntax.BEFORE_EXP)
        while at < len(data) and data[at] == QUOTE:
            at = _read_string(data, at + 1, QUOTE, out.exp_spans[exp_size]) + len('": ')
            byte = 0
            while at < len(data) and _ZERO <= data[at] <= _NINE:
                byte, at = 10 * byte + data[at] - _ZERO, at + 1
            out.exp_bytes[exp_size] = byte
            exp_size += 1
            if at < len(data) and data[at] == COMMA:
                at += len(", ")
        at += len("}")

        if at < len(data) and data[at] == COMMA:
            at = _read_string(data, at + len(syntax.BEFORE_TEXT), QUOTE, out.text_spans[doc]) + len('"')
        at += len("}\n")
        out.body_offsets[doc + 1], out.exp_offsets[doc + 1] = tokens, exp_size


@inlined
def _read_string(data: Array, start: int, separator: int, span: Array) -> int:
    """Undo the escapes, in place, up to a quote or the `separator`. Sets the `span`, and returns where it stopped."""
    at = end = start = min(start, len(data))
    while at < len(data) and data[at] != QUOTE and data[at] != separator:
        byte = data[at]
        if byte == BACKSLASH and at + syntax.ESCAPE_LENGTH <= len(data):
            at += syntax.ESCAPE_LENGTH - 1
            byte = 16 * _hex_value(data[at - 1]) + _hex_value(data[at])
        data[end] = byte
        at, end = at + 1, end + 1
    span[0], span[1] = start, end
    return at


@inlined
def _hex_value(digit: Scalar) -> Scalar:
    return digit - _ZERO if digit <= _NINE else digit - _LETTER_A + 10
