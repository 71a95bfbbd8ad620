"""Read one file, or a range of its lines, in whichever format it has."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

from count2query.inputs import delimited, lines, records, trec_topics
from count2query.inputs.lines import Block
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError


class Span(NamedTuple):
    """The lines of a file that start at or after byte `start` and before byte `stop`; all if `stop` is None."""

    name: str
    path: str
    start: int = 0
    stop: int | None = None


def read(span: Span, schema: Schema) -> Iterator[Rows]:
    return (rows for rows in _read(span, schema) if rows.lines)


def _read(span: Span, schema: Schema) -> Iterator[Rows]:
    origin = Origin("standard input" if span.path == "-" else span.name, path=span.path)
    if _suffix(span.name) == ".parquet":
        yield from records.read_parquet(origin, schema)
        return
    with lines.opened(origin) as file:
        number, first, blocks = _first_line(lines.blocks(file, origin, schema.encoding))
        if not first:
            return
        kind = _format(span.name, first, schema)
        try:
            layout = delimited.tsv_layout(first, schema) if kind == "tsv" else None
        except InputError as error:
            raise origin.error(number, error) from None
        if span.stop is not None:
            start, stop = _line_start(file, span.start), _line_start(file, span.stop)
            origin = origin._replace(start=file.seek(start))
            blocks = lines.blocks(file, origin, schema.encoding, stop - start)
        if layout:
            yield from delimited.read_tsv(blocks, origin, schema, layout)
        elif kind == "csv":
            yield from delimited.read_csv(blocks, origin, schema, delimited.csv_delimiter(first))
        elif kind == "trec":
            yield from trec_topics.read(blocks, origin)
        else:
            yield from records.read_jsonl(blocks, origin, schema)


def can_split(path: Path, schema: Schema) -> bool:
    """Whether each line feed in the file's bytes ends a record, and the first line is the first record."""
    if not path.is_file() or _suffix(path.name) == ".parquet":
        return False
    with path.open("rb") as file:
        head = file.readline(1 << 16)
    if head.startswith(lines.GZIP_MAGIC) or not _is_utf8(schema.encoding):
        return False
    first = head.decode("utf-8-sig", "replace")
    if not first.strip() or lines.ends_lines_with_returns(first):
        return False
    return _format(path.name, first, schema) in ("tsv", "jsonl")


def _is_utf8(encoding: str) -> bool:
    try:
        return codecs.lookup(encoding).name == "utf-8"
    except LookupError:
        return False


def _suffix(name: str) -> str:
    return os.path.splitext(name.lower().removesuffix(".gz"))[1]


def _format(name: str, first: str, schema: Schema) -> str:
    """By the name if that says, or else by the first line."""
    if _suffix(name) in (".jsonl", ".json", ".ndjson") or first.lstrip().startswith('{"'):
        return "jsonl"
    # R and spreadsheets can quote a TSV's cells. A query may start with a quote, but an id does not.
    if _suffix(name) == ".csv" or re.match(
        r'"[^"\s]+"\t' if "id" in schema.roles else r'("[^\t]*"\t)+"[^\t]*"$', first
    ):
        return "csv"
    if schema.kind == "topics" and first.lstrip().startswith("<") and "\t" not in first.strip():
        return "trec"
    cells = first.split(delimited.csv_delimiter(first))
    named = any(schema.knows(cell, role) for cell in cells for role in schema.roles)
    return "csv" if named and "\t" not in first and len(cells) > 1 else "tsv"


def _first_line(blocks: Iterator[Block]) -> tuple[int, str, Iterator[Block]]:
    """The first line that is not blank, its number, and all the blocks again."""
    for block in blocks:
        for number, line in enumerate(block.lines, block.first):
            if line.strip():
                # The blank lines before the block are put back, since the CSV reader counts lines itself.
                return number, line, chain([Block(1, [""] * (block.first - 1)), block], blocks)
    return 0, "", blocks


def _line_start(file: IO[bytes], offset: int) -> int:
    """Where the first line that starts at or after `offset` does."""
    if offset == 0:
        return 0
    file.seek(offset - 1)
    while (rest := file.readline(1 << 20)) and not rest.endswith(b"\n"):
        pass
    return file.tell()
