"""The exact spelling of a shard's line, which the writer and the reader share. It is ordinary JSON:

{"id": "d7", "body": "the nile flow north", "exp": {"river": 255, "longest": 131}, "text": "The Nile flows north."}

A quote, a backslash or a control character is always written as \\u00XX, and nothing else is escaped.
"""

import numpy as np

from expander.kernels.arrays import Array


def _constant(text: bytes) -> Array:
    return np.frombuffer(text, np.uint8)


BEFORE_ID = _constant(b'{"id": "')
BEFORE_BODY = _constant(b'", "body": "')
BEFORE_EXP = _constant(b'", "exp": {')
BEFORE_TEXT = _constant(b', "text": "')
ESCAPE = _constant(b"\\u00")
ESCAPE_LENGTH = len(ESCAPE) + 2
HEX_DIGITS = _constant(b"0123456789abcdef")
QUOTE, BACKSLASH, SPACE, COMMA, CLOSING_BRACE, NEWLINE = b'"\\ ,}\n'
