"""TSV, CSV and white-space separated lines, with or without a header row."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from count2query.inputs.lines import MAX_LINE_CHARACTERS, Block
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError

_CSV_ROWS_AT_ONCE = 1024
_HEADER_REACH = 10  # how far down a header under a title or a second header is noticed
_ends_in_count = re.compile(r"\t *[-+]?\d[\d.,]*([eE][-+]?\d+)?\s*$").search


@dataclass(frozen=True)
class ColumnLayout:
    """What the first line says of all the lines."""

    columns: dict[str, int]
    width: int
    has_header: bool
    schema: Schema

    @classmethod
    def of(cls, cells: Sequence[str], schema: Schema, width: int) -> "ColumnLayout":
        """`width` is how many columns the line has if it is no header. The error has no place yet."""
        leading, *others = (role for role in schema.roles if role not in schema.optional)
        named = [role for role in schema.roles if any(schema.knows(cell, role) for cell in cells)]
        if (leading in named and (len(cells) > 2 or len(named) > 1)) or not schema.unnamed:
            return cls(schema.resolve(cells), len(cells), True, schema)
        if width not in schema.unnamed:
            wanted = " or ".join(
                f"{count} ({', '.join(r or '-' for r in roles)})" for count, roles in schema.unnamed.items()
            )
            raise InputError(f"has {len(cells)} columns, and {schema.kind} have {wanted}; mend it, or add a header row")
        columns = {role: i for i, role in enumerate(schema.unnamed[width]) if role}
        if schema.knows(cells[0], leading):
            return cls(columns, width, True, schema)
        if schema.knows(cells[1], leading) or schema.knows(cells[0], others[0]):  # a header, in another order
            return cls(schema.resolve(cells), len(cells), True, schema)
        if others[0] in named and not re.search(r"\d", cells[0]) and "id" in schema.roles:
            return cls(
                schema.resolve(cells), len(cells), True, schema
            )  # a header with an id column that we do not know
        return cls(columns, width, False, schema)

    def rows(self, origin: Origin, lines: Sequence[int], cells: Sequence[Sequence[str]], between: str) -> Rows:
        if set(map(len, cells)) - {self.width}:
            row = next(row for row, found in enumerate(cells) if len(found) != self.width)
            problem = f"has {len(cells[row])} columns, not {self.width}; keep each record on one line, with {between}"
            raise origin.error(lines[row], f"{problem} between its columns")
        for line, early in zip(lines[:_HEADER_REACH], cells, strict=False) if origin.start == 0 else ():
            if line <= _HEADER_REACH and all(self.schema.knows(early[i], role) for role, i in self.columns.items()):
                raise origin.error(line, "is a header row, and not the first line; remove the lines above it")
        return Rows(origin, lines, {role: [row[i] for row in cells] for role, i in self.columns.items()})


def filled(block: Block) -> tuple[Sequence[int], list[str]]:
    """The lines that are not blank, and their numbers."""
    numbers = range(block.first, block.first + len(block.lines))
    if all(block.lines) and not any(map(str.isspace, block.lines)):
        return numbers, block.lines
    kept = [(number, line) for number, line in zip(numbers, block.lines, strict=True) if line.strip()]
    return [number for number, _ in kept], [line for _, line in kept]


def tsv_layout(first: str, schema: Schema) -> ColumnLayout:
    if not schema.free_text:
        cells = first.split("\t") if "\t" in first.strip() and not re.search(r"\d", first) else first.split()
        return ColumnLayout.of(cells, schema, len(cells))
    cells = first.split("\t")
    if len(cells) < 2:
        raise InputError(f"holds no tab; put one between the {' and the '.join(list(schema.roles)[:2])}")
    counted = "count" in schema.roles and len(cells) > 2 and _ends_in_count(first)
    layout = ColumnLayout.of(cells, schema, 3 if counted else 2)
    if "count" in schema.roles and not (counted or layout.has_header) and "".join(cells[2:]).strip():
        raise InputError("has a third column that is no count, perhaps a negative passage; add a header row")
    return layout


def read_tsv(blocks: Iterable[Block], origin: Origin, schema: Schema, layout: ColumnLayout) -> Iterator[Rows]:
    """Quotes are text. So are the tabs beyond those that the columns need, if the text column is last."""
    skip = layout.has_header and origin.start == 0
    for block in blocks:
        numbers, lines = filled(block)
        if skip and lines:
            numbers, lines, skip = numbers[1:], lines[1:], False
        if not schema.free_text:
            yield layout.rows(origin, numbers, list(map(str.split, lines)), "spaces or tabs")
            continue
        if "count" in schema.roles and not layout.has_header:
            _check_counts(origin, numbers, lines, "count" in layout.columns)
        yield layout.rows(origin, numbers, _split(lines, layout), "a tab")


def _split(lines: list[str], layout: ColumnLayout) -> list[list[str]]:
    if not layout.has_header and layout.width == 3:
        return [[*head.split("\t", 1), count] for head, _, count in (line.rstrip().rpartition("\t") for line in lines)]
    cuts = layout.width - 1 if layout.columns["text"] == layout.width - 1 else -1
    return [line.split("\t", cuts) for line in lines]


def _check_counts(origin: Origin, numbers: Sequence[int], lines: list[str], expected: bool) -> None:
    for number, line in zip(numbers, lines, strict=True):
        if bool(_ends_in_count(line[-40:]) and line.count("\t") > 1) != expected:
            found = (
                "has no count, but the first line has" if expected else "ends in a count, but the first line does not"
            )
            raise origin.error(number, f"{found}; give every line a count, or add a header row")


def csv_delimiter(first: str) -> str:
    found = re.match(r'(?:"[^"]*")*[^,;\t]*([,;\t])', first)
    return found[1] if found else ","


def read_csv(blocks: Iterable[Block], origin: Origin, schema: Schema, delimiter: str) -> Iterator[Rows]:
    layout = None
    for batch in batched(_csv_records(blocks, origin, delimiter), _CSV_ROWS_AT_ONCE):
        numbers, cells = zip(*batch, strict=True)
        if layout is None:
            try:
                layout = ColumnLayout.of(cells[0], schema, len(cells[0]))
            except InputError as error:
                raise origin.error(numbers[0], error) from None
            numbers, cells = numbers[layout.has_header :], cells[layout.has_header :]
        yield layout.rows(origin, numbers, cells, f"text in quotes and {delimiter!r}")


def _csv_records(blocks: Iterable[Block], origin: Origin, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_CHARACTERS))
    lines = (line + "\n" for block in blocks for line in block.lines)
    reader, number = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True), 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)) and not (number == 1 and cells[0] == "sep="):  # Excel's hint
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise origin.error(number, f"is not CSV ({error}); close each quote, and double the quotes in text") from error
