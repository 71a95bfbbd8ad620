"""Bytes to blocks of lines. A line ends at a line feed, or at a carriage return in a file that has none."""

import codecs
import gzip
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import IO, Any, NamedTuple

from count2query.inputs.rows import Origin
from expander.errors import InputError, first_line

MAX_LINE_CHARACTERS = 32 << 20
GZIP_MAGIC = b"\x1f\x8b"
_BLOCK_BYTES = 1 << 17  # so that all the arrays made from a block stay in the cache


class Block(NamedTuple):
    first: int  # the number of its first line
    lines: list[str]


@contextmanager
def opened(origin: Origin) -> Iterator[IO[bytes]]:
    """The file's bytes, unpacked if it is gzip. The path `-` is standard input."""
    try:
        with ExitStack() as stack:
            file: Any = sys.stdin.buffer if origin.path == "-" else stack.enter_context(open(origin.path, "rb"))
            if file.peek(2)[:2] == GZIP_MAGIC:
                file = stack.enter_context(gzip.open(file))
            yield file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(
            f"{origin.name}: the gzip data is damaged or cut short ({first_line(error)}); copy it again"
        ) from error


def blocks(file: IO[bytes], origin: Origin, encoding: str, size: int = sys.maxsize) -> Iterator[Block]:
    """The lines in the next `size` bytes, without their LF or CRLF."""
    decoder = _decoder(encoding)
    number, unfinished, at_start, only_returns = 1, "", origin.start == 0, False
    while True:
        data = file.read(min(_BLOCK_BYTES, size))
        size -= len(data)
        try:
            text = unfinished + decoder.decode(data, final=not data)
        except UnicodeError as error:
            good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            cure = "save it as UTF-8, or name its encoding with --encoding, such as utf-16 or cp1252"
            raise origin.error(
                number + good.decode(encoding, "ignore").count("\n"), f"is not {encoding}; {cure}"
            ) from error
        if at_start:
            text, at_start, only_returns = _checked_start(text, origin), False, ends_lines_with_returns(text)
        if only_returns:
            text = text.replace("\r", "\n")
        lines = text.split("\n")
        if len(lines[0]) > MAX_LINE_CHARACTERS:
            raise origin.error(number, f"is over the limit of {MAX_LINE_CHARACTERS:,} characters; split the document")
        unfinished = lines.pop() if data else ""
        if "\r" in text:
            lines = [line.removesuffix("\r") for line in lines]
        if lines:
            yield Block(number, lines)
        number += len(lines)
        if not data:
            return


def _decoder(encoding: str) -> codecs.IncrementalDecoder:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text, too
    except (LookupError, UnicodeError) as error:
        raise InputError(f"there is no encoding {encoding!r}; give one such as utf-8, utf-16 or cp1252") from error
    return codecs.getincrementaldecoder(encoding)()


def ends_lines_with_returns(start: str) -> bool:
    """As Excel for the Mac did."""
    return "\r" in start.rstrip() and "\n" not in start.rstrip()


def _checked_start(text: str, origin: Origin) -> str:
    if "\0" in text[:4]:
        raise origin.error(1, "starts with zero bytes; if it is UTF-16 text, give --encoding utf-16-le or utf-16-be")
    return text.lstrip("\ufeff")
