"""Write a batch as JSONL, straight from the kernel's arrays.

A JSON library would need a Python string for every term. With orjson in place of this, the `expand` command takes
1.4 to 1.5 times as long.
"""

import numpy as np

from expander.bm25 import FULL_BYTE
from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Array, Ragged, Scalar, UInt8s, UInt32s, pack, row_of, total_length
from expander.kernels.compiling import inlined, side_kernel
from expander.kernels.intrinsics import BLOCK, copy_block
from expander.shards import syntax
from expander.shards.syntax import BACKSLASH, CLOSING_BRACE, NEWLINE, QUOTE, SPACE

_LONGEST_EXP_PUNCTUATION = len('"": 255, ')
_LONGEST_LINE_PUNCTUATION = 64
# What follows a term of `exp`, for each byte.
_AFTER_EXP_TERM = pack([f'": {byte}, ' for byte in range(FULL_BYTE + 1)])


def json_lines(batch: QuantisedBatch) -> memoryview:
    ids, texts, spellings = pack(batch.ids), pack(batch.texts), batch.vocabulary.spellings
    term_bytes = sum(total_length(field.values, spellings.offsets) for field in (batch.bodies, batch.exp_terms))
    room = syntax.ESCAPE_LENGTH * (term_bytes + len(ids.values) + len(texts.values)) + len(batch.bodies.values)
    room += _LONGEST_EXP_PUNCTUATION * len(batch.exp_bytes) + _LONGEST_LINE_PUNCTUATION * ids.rows + BLOCK
    out = np.empty(room, np.uint8)
    escape_terms = batch.vocabulary.needs_json_escapes
    size = _write_lines(ids, texts, spellings, escape_terms, batch.bodies, batch.exp_terms, batch.exp_bytes, out)
    return out[:size].data


@side_kernel
def _write_lines(
    ids: Ragged[UInt8s], texts: Ragged[UInt8s], spellings: Ragged[UInt8s], escape_terms: bool, bodies: Ragged[UInt32s],
    exp_terms: Ragged[UInt32s], exp_bytes: UInt8s, out: UInt8s,
) -> int:  # fmt: skip
    """Returns the number of bytes written. Like each helper below, it keeps that count in `at`."""
    at = 0
    for doc in range(len(ids.offsets) - 1):
        at = _put(out, at, syntax.BEFORE_ID)
        at = _put_row(out, at, ids, doc, True)

        at = _put(out, at, syntax.BEFORE_BODY)
        for term in row_of(bodies, doc):
            at = _put_row(out, at, spellings, term, escape_terms)
            at = _put_byte(out, at, SPACE)
        at -= len(" ")

        at = _put(out, at, syntax.BEFORE_EXP)
        first, end = exp_terms.offsets[doc], exp_terms.offsets[doc + 1]
        for i in range(first, end):
            at = _put_byte(out, at, QUOTE)
            at = _put_row(out, at, spellings, exp_terms.values[i], escape_terms)
            at = _put_row(out, at, _AFTER_EXP_TERM, exp_bytes[i], False)
        if first < end:
            at -= len(", ")
        at = _put_byte(out, at, CLOSING_BRACE)

        if len(texts.offsets) > 1:
            at = _put(out, at, syntax.BEFORE_TEXT)
            at = _put_row(out, at, texts, doc, True)
            at = _put_byte(out, at, QUOTE)
        at = _put_byte(out, at, CLOSING_BRACE)
        at = _put_byte(out, at, NEWLINE)
    return at


@inlined
def _put_byte(out: Array, at: int, byte: Scalar) -> int:
    out[at] = byte
    return at + 1


@inlined
def _put(out: Array, at: int, text: Array) -> int:
    for i in range(len(text)):
        out[at + i] = text[i]
    return at + len(text)


@inlined
def _put_row(out: Array, at: int, strings: Ragged, row: Scalar, escape: bool) -> int:
    start, stop = strings.offsets[row], strings.offsets[row + 1]
    if not escape:
        # Whole blocks are copied. What the last one copies too much is written over next.
        copy_block(out, at, strings.values, start)
        for copied in range(BLOCK, stop - start, BLOCK):
            copy_block(out, at + copied, strings.values, start + copied)
        return int(at + stop - start)
    for byte in strings.values[start:stop]:
        if byte < SPACE or byte in (QUOTE, BACKSLASH):
            at = _put(out, at, syntax.ESCAPE)
            at = _put_byte(out, at, syntax.HEX_DIGITS[byte >> 4])
            at = _put_byte(out, at, syntax.HEX_DIGITS[byte & 15])
        else:
            at = _put_byte(out, at, byte)
    return at
