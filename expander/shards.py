"""Expanded documents as JSONL, written straight from the kernel's arrays and read back into them."""

from collections.abc import Iterator
from itertools import chain
from typing import IO

import numpy as np
import orjson

from expander.analyzers import Finished
from expander.arrays import Array, Scalar, inlined, kernel, pack, total_length
from expander.bm25 import FULL_BYTE
from expander.documents import Documents
from expander.instructions import BLOCK, copy_block
from expander.lexicon import Lexicon

_BYTES_AT_ONCE = 1 << 18
_ID, _BODY, _EXP, _TEXT, _HEX, _ESCAPE = (
    np.frombuffer(text, np.uint8)
    for text in (b'{"id": "', b'", "body": "', b'", "exp": {', b', "text": "', b"0123456789abcdef", b"\\u00")
)
_QUOTE, _BACKSLASH, _SPACE, _CLOSE, _NEWLINE = b'"\\ }\n'
_LONGEST_ESCAPE = 6
# What follows a term of `exp`, for each byte.
_VALUES, _VALUE_STARTS = pack([f'": {byte}, ' for byte in range(FULL_BYTE + 1)])


def lines(documents: Documents) -> memoryview:
    ids, pool, bodies, added, added_bytes, texts = documents
    names, stored = pack(ids), pack(texts)
    size = total_length(bodies.values, pool.offsets) + total_length(added.values, pool.offsets)
    size = _LONGEST_ESCAPE * (size + len(names.values) + len(stored.values))
    out = np.empty(size + len(bodies.values) + 10 * len(added_bytes) + 64 * len(ids) + BLOCK, np.uint8)
    size = _write(*names, *stored, pool.data, pool.offsets, pool.plain, *bodies, *added, added_bytes, out)
    return out[:size].data


def read(shard: IO[bytes]) -> Iterator[Documents]:
    """The caller has made sure that this is what `lines` wrote."""
    lexicon = Lexicon(Finished())
    while records := list(map(orjson.loads, shard.readlines(_BYTES_AT_ONCE))):
        lexicon, added = lexicon.bounded(), [record["exp"] for record in records]
        yield Documents(
            [record["id"] for record in records],
            lexicon.terms,
            lexicon.encode([record["body"] for record in records]),
            lexicon.encode(list(map(" ".join, added))),
            np.frombuffer(bytearray(chain.from_iterable(map(dict.values, added))), np.uint8),
            [record["text"] for record in records if "text" in record],
        )


@inlined
def _put_all(out: Array, at: int, text: Array) -> int:
    for i in range(len(text)):
        out[at + i] = text[i]
    return at + len(text)


@inlined
def _put_row(out: Array, at: int, data: Array, starts: Array, row: Scalar, plain: bool) -> int:
    """A `plain` row needs no escapes, and may be copied in whole blocks, the last of which runs over."""
    start, stop = starts[row], starts[row + 1]
    if plain:
        copy_block(out, at, data, start)
        for done in range(BLOCK, stop - start, BLOCK):
            copy_block(out, at + done, data, start + done)
        return int(at + stop - start)
    for byte in data[start:stop]:
        out[at] = byte
        if byte < _SPACE or byte in (_QUOTE, _BACKSLASH):
            at = _put_all(out, at, _ESCAPE) + 1
            out[at - 1], out[at] = _HEX[byte >> 4], _HEX[byte & 15]
        at += 1
    return at


@kernel
def _write(
    ids: Array, id_ends: Array, texts: Array, text_ends: Array, spellings: Array, starts: Array, plain: bool,
    tokens: Array, token_ends: Array, added: Array, added_ends: Array, added_bytes: Array, out: Array,
) -> int:  # fmt: skip
    at = 0
    for doc in range(len(id_ends) - 1):
        at = _put_all(out, at, _ID)
        at = _put_row(out, at, ids, id_ends, doc, False)
        at = _put_all(out, at, _BODY)
        for term in tokens[token_ends[doc] : token_ends[doc + 1]]:
            at = _put_row(out, at, spellings, starts, term, plain) + 1
            out[at - 1] = _SPACE
        at = _put_all(out, at - 1, _EXP)
        for i in range(added_ends[doc], added_ends[doc + 1]):
            out[at] = _QUOTE
            at = _put_row(out, at + 1, spellings, starts, added[i], plain)
            at = _put_row(out, at, _VALUES, _VALUE_STARTS, added_bytes[i], True)
        at += -1 if added_ends[doc] < added_ends[doc + 1] else 1  # the brace replaces the last comma and space
        out[at - 1] = _CLOSE
        if len(text_ends) > 1:
            at = _put_all(out, at, _TEXT)
            at = _put_row(out, at, texts, text_ends, doc, False) + 1
            out[at - 1] = _QUOTE
        out[at], out[at + 1] = _CLOSE, _NEWLINE
        at += 2
    return at
