"""The formats of input files, and how a file's format is told. A new one is a reader, and an entry in FORMATS."""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedReader
from typing import IO, Any, NamedTuple

from xopen import xopen

from count2query.inputs import delimited, json_formats, markup, records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from count2query.inputs.text import TextStream
from expander.errors import InputError


class TextFormat(NamedTuple):
    read: Callable[[TextStream, Schema], Iterator[Rows]]
    suffixes: tuple[str, ...] = ()
    has_rows: bool = False  # and so perhaps a header row
    one_record_a_line: bool = False  # so that a range of its lines can be read on its own


FORMATS = {
    "tsv": TextFormat(delimited.read_tsv, has_rows=True, one_record_a_line=True),
    "quoted-tsv": TextFormat(delimited.read_quoted_tsv, has_rows=True),
    "csv": TextFormat(delimited.read_csv, (".csv",), has_rows=True),
    "jsonl": TextFormat(json_formats.read_lines, (".jsonl", ".ndjson", ".json"), one_record_a_line=True),
    "json": TextFormat(json_formats.read_document),
    "trec": TextFormat(markup.read),
}
PARQUET = "parquet"  # the one format that is not text


class FileSpan(NamedTuple):
    """The lines of a file that start at or after byte `start` and before byte `stop`; all if `stop` is None."""

    name: str
    path: str  # or - for standard input
    start: int = 0
    stop: int | None = None


def read(span: FileSpan, schema: Schema) -> Iterator[Rows]:
    origin = Origin(span.name, path=span.path)
    with _opened(span.path) as (raw, file):
        stream = None if _is_parquet(span.name, raw, schema) else TextStream(file, origin, schema)
        name = PARQUET if stream is None else schema.format or _format_of(span.name, stream, schema)
        if schema.header is not None and not (stream and FORMATS[name].has_rows):
            raise InputError(f"{origin.name}: is {name}, which has no header row; leave out --header and --no-header")
        if stream is None:
            yield from records.read_parquet(raw, origin, schema)
        elif stream.head.strip():
            if span.stop is not None:
                stream.restrict(span.start, span.stop)
            yield from (rows for rows in FORMATS[name].read(stream, schema) if rows.lines)


def can_split(span: FileSpan, schema: Schema) -> bool:
    """Whether each line feed in the file's bytes ends a record."""
    with _opened(span.path) as (raw, file):
        if file is not raw or schema.encoding != "utf-8" or _is_parquet(span.name, raw, schema):
            return False
        stream = TextStream(file, Origin(span.name), schema)
        name = schema.format or _format_of(span.name, stream, schema)
        return stream.has_line_feeds and FORMATS[name].one_record_a_line


def is_text(name: str, schema: Schema) -> bool:
    return schema.format != PARQUET and _suffix(name) != ".parquet"


@contextmanager
def _opened(path: str) -> Iterator[tuple[BufferedReader, IO[bytes]]]:
    """The file as it is, and decompressed. Both are one object if it is not compressed."""
    with ExitStack() as stack:
        # Opened by its descriptor, so that xopen goes by its content: browsers unpack a download and keep its name.
        raw: Any = sys.stdin.buffer if path == "-" else stack.enter_context(open(os.open(path, os.O_RDONLY), "rb"))
        is_zstd = re.match(rb"[P-_]\*M\x18", raw.peek(4))  # with a skippable frame first, which xopen does not know
        file = xopen(raw, "rb", threads=0, format="zst" if is_zstd else None)
        yield raw, file if file is raw else stack.enter_context(file)


def _is_parquet(name: str, raw: BufferedReader, schema: Schema) -> bool:
    if schema.format is not None:
        return schema.format == PARQUET
    return _suffix(name) == ".parquet" or raw.peek(5).startswith(b"PAR1\x15")


def _suffix(name: str) -> str:
    return os.path.splitext(re.sub(r"\.(gz|bz2|xz|zst)$", "", name.lower()))[1]


def _format_of(name: str, stream: TextStream, schema: Schema) -> str:
    """By how the text starts if that is unmistakable, then by the file's name, and then by its first line."""
    first = "".join(stream.sample().lines[:1]).lstrip(" ")[:10_000]
    by_name = next((format for format, about in FORMATS.items() if _suffix(name) in about.suffixes), None)
    if not schema.free_text and re.fullmatch(r'[^,;"\[{]+', first):
        by_name = None  # a run is in TREC's or MS MARCO's format, whatever `search` was told to call it
    if by_name == "jsonl" or re.match(r'\s*(\[\s*)?\{\s*"', stream.head):
        return "json" if json_formats.is_document(stream.head, schema) else "jsonl"
    if first.startswith("<") and not re.match(r"<[^\t]*\t[^<]|<\w+:\S*>\t", first) and by_name is None:
        return "trec"
    if by_name:
        return by_name
    # R and spreadsheets can quote a TSV's cells. A query may start with a quote, but an id does not.
    if re.match(r'("[^\t]*"\t)+"[^\t]*"$' if schema.kind == "pairs" else r'"[^"\s]*"\t', first):
        return "quoted-tsv"
    cells = first.split(delimited.csv_delimiter(first))
    has_csv_header = "\t" not in first and len(cells) > 1 and any(map(schema.role_of, cells))
    return "csv" if has_csv_header else "tsv"
