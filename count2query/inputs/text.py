"""A file's bytes to text and lines. A line ends at a line feed, or at a carriage return in a file that has none."""

import codecs
import re
import sys
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import IO, NamedTuple

from count2query.inputs.rows import Origin
from count2query.inputs.schemas import Schema
from expander.errors import InputError, first_line

# Of one record, with any blank lines and comments before it. So no file can be read for long to no purpose.
MAX_RECORD_CHARACTERS = 32 << 20
_CHUNK_BYTES = 1 << 17  # so that all the arrays made from a chunk stay in the processor's cache
_HEAD_CHARACTERS = 1 << 16
_SAMPLE_LINES = 20
_could_be_record = re.compile(r"#[^\s#,;]+[\s,;].*[\s,;]-?[\d.]+([\s,;]|$)").match


class Block(NamedTuple):
    numbers: Sequence[int]
    lines: list[str]  # without their line ends


class TextStream:
    """A file that is read once, as `chunks` or as `blocks`. Its `head` may be looked at first."""

    def __init__(self, file: IO[bytes], origin: Origin, schema: Schema) -> None:
        self.origin, self._file, self._schema = origin, file, schema
        self._line = 1  # that the decoder has reached
        self._since_record, self._line_after_record = 0, 1
        self.chunks = self._decode(sys.maxsize)
        self.head, self._head_is_all = self._read_head()
        self.has_line_feeds = "\n" in self.head.rstrip() or "\r" not in self.head.rstrip()
        if not self.has_line_feeds:  # as Excel for the Mac wrote
            self.head = self.head.replace("\r", "\n")
            self.chunks = (chunk.replace("\r", "\n") for chunk in self.chunks)
        self.chunks = chain([self.head], self.chunks)

    def sample(self) -> Block:
        """The file's first lines that hold something."""
        lines = self.head.split("\n")
        filled = self.filled(_block(1, lines if self._head_is_all else lines[:-1] or lines))
        return Block(filled.numbers[:_SAMPLE_LINES], filled.lines[:_SAMPLE_LINES])

    def restrict(self, start: int, stop: int) -> None:
        """Give only the lines that start at or after the byte `start`, and before the byte `stop`."""
        start, stop = self._line_start(start), self._line_start(stop)
        self.origin = self.origin._replace(start=self._file.seek(start))
        self._line, self._since_record = 1, 0
        self.chunks = self._decode(stop - start)

    def blocks(self) -> Iterator[Block]:
        number, unfinished = 1, []
        for chunk in self.chunks:
            unfinished.append(chunk)
            if "\n" in chunk:
                *lines, rest = "".join(unfinished).split("\n")
                yield _block(number, lines)
                number, unfinished = number + len(lines), [rest]
        yield _block(number, ["".join(unfinished)])

    def filled(self, block: Block) -> Block:
        """Without blank lines. Where ids and numbers are all there is, `#` starts a comment, as in trec_eval."""
        numbers, lines = block
        has_comments = not self._schema.free_text and "#" in {line[:1] for line in lines}
        if all(lines) and not any(map(str.isspace, lines)) and not has_comments:
            return block
        kept = [i for i, line in enumerate(lines) if line.strip() and not self.is_comment(line, numbers[i])]
        return Block([numbers[i] for i in kept], [lines[i] for i in kept])

    def is_comment(self, line: str, number: int) -> bool:
        if self._schema.free_text or self._schema.kind == "ids" or not line.startswith("#"):
            return False
        if not _could_be_record(line):
            return True
        if self._schema.escape_ids:
            return False
        cure = "put a space after the # of a comment, or give --escape-ids for an id"
        raise self.origin.error(number, f"may be a comment, or a topic whose id starts with #; {cure}")

    def note_record(self) -> None:
        """A reader calls this when it has got a whole record."""
        self._since_record, self._line_after_record = 0, self._line

    def _read_head(self) -> tuple[str, bool]:
        """Enough to tell the format by, and whether that is all. It has a whole line of any format but JSON."""
        pieces, size, has_line = [], 0, False
        for chunk in self.chunks:
            pieces.append(chunk)
            content = chunk if size else chunk.lstrip()
            has_line |= "\n" in content or "\r" in content or (not size and content.startswith(("[", "{")))
            size += len(content)
            if size >= _HEAD_CHARACTERS and has_line:
                return "".join(pieces), False
        return "".join(pieces), True

    def _decode(self, size: int) -> Iterator[str]:
        """The text of the next `size` bytes."""
        encoding = self._schema.encoding
        decoder = codecs.getincrementaldecoder(encoding)()
        data = self._read(min(max(_CHUNK_BYTES, 512), size))
        at_start = self.origin.start == 0
        if at_start:
            _refuse_archives(data, self.origin)
        while True:
            try:
                text = decoder.decode(data, final=not data)
            except UnicodeError as error:
                good = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
                line = self._line + good.decode(encoding, "ignore").count("\n")
                cure = self._schema.offer("encoding", ", or name its encoding with {}, such as utf-16 or cp1252")
                raise self.origin.error(line, f"is not {encoding}; save it as UTF-8{cure}") from error
            if at_start and "\0" in text[:4]:
                cure = self._schema.offer("encoding", ", or if it is UTF-16, give {} utf-16-le or utf-16-be")
                raise self.origin.error(1, f"starts with zero bytes; save it as UTF-8{cure}")
            if self._since_record > MAX_RECORD_CHARACTERS + _CHUNK_BYTES:
                problem = f"is over the limit of {MAX_RECORD_CHARACTERS:,} characters without a whole record"
                raise self.origin.error(self._line_after_record, f"{problem}; split it, or take out the empty lines")
            self._line += text.count("\n")
            self._since_record += len(text)
            yield text.lstrip("\ufeff") if at_start else text
            if not data:
                return
            size -= len(data)
            data, at_start = self._read(min(_CHUNK_BYTES, size)), False

    def _read(self, size: int) -> bytes:
        try:
            return self._file.read(size)
        except Exception as error:  # each decompressor has errors of its own
            if getattr(error, "errno", None) or isinstance(error, MemoryError):
                raise
            problem = f"the compressed data is damaged or cut short ({first_line(error)})"
            raise InputError(f"{self.origin.name}: {problem}; copy it again") from error

    def _line_start(self, offset: int) -> int:
        """Where the first line that starts at or after `offset` does."""
        if offset == 0:
            return 0
        self._file.seek(offset - 1)
        while (rest := self._file.readline(1 << 20)) and not rest.endswith(b"\n"):
            pass
        return self._file.tell()


def _block(first_number: int, lines: list[str]) -> Block:
    # Files that were joined with `cat` may have a byte-order mark at the start of any line.
    return Block(range(first_number, first_number + len(lines)), [line.lstrip("\ufeff").rstrip("\r") for line in lines])


def _refuse_archives(start: bytes, origin: Origin) -> None:
    if start.startswith(b"PK\x03\x04"):
        raise InputError(f"{origin.name}: is a zip archive or an Excel workbook; unpack it, or save the sheet as CSV")
    if start[257:262] == b"ustar" and b"\0" in start[:257]:
        raise InputError(f"{origin.name}: is a tar archive; unpack it, and give the file or folder that it holds")
