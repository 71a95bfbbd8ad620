"""TSV and CSV, and TREC's lines of ids and numbers with any white space between them."""

import csv
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from count2query.inputs import header, positions, tsv_quotes
from count2query.inputs.columns import ColumnChoice
from count2query.inputs.rows import Origin, Rows, is_number
from count2query.inputs.schemas import MAX_NAME_CHARACTERS, Schema
from count2query.inputs.text import MAX_RECORD_CHARACTERS, Block, TextStream
from expander.errors import InputError

_CSV_ROWS_AT_ONCE = 1024
_SAMPLE_ROWS = 20


@dataclass(frozen=True)
class _Table:
    """What the first rows say of all the rows."""

    choice: ColumnChoice
    header_row: Sequence[str] | None

    @classmethod
    def of(cls, sample: Sequence[list[str]], place: str, schema: Schema, tabs_are_text: bool) -> _Table:
        # Spreadsheets and scripts may end every line with a separator.
        least = min(schema.positions)
        width = max(least, *(max((i + 1 for i, cell in enumerate(row) if cell.strip()), default=0) for row in sample))
        sample = [row[:width] for row in sample]
        try:
            if header.has_header(sample, schema):
                return cls(ColumnChoice.of(header.header_names(sample, schema), schema), sample[0])
            return cls(ColumnChoice.of(positions.unnamed_columns(sample, schema, tabs_are_text), schema), None)
        except InputError as error:
            raise InputError(f"{place}: {error.with_flags}") from None

    @property
    def width(self) -> int:
        return self.choice.width

    def rows(self, origin: Origin, lines: Sequence[int], cells: list[list[str]], cure: str) -> Rows:
        """`cure` is for a row with the wrong number of columns."""
        if set(map(len, cells)) != {self.width}:
            for line, row in zip(lines, cells, strict=True):
                if len(row) < self.width or "".join(row[self.width :]).strip():
                    raise origin.error(line, f"has {len(row)} columns, not {self.width}; {cure}")
        headers = self._header_rows(origin, lines, cells)
        if headers:
            lines = [line for i, line in enumerate(lines) if i not in headers]
            cells = [row for i, row in enumerate(cells) if i not in headers]
        if not cells:
            return Rows(origin, [], {})
        return self.choice.to_rows(origin, lines, lambda column: [row[column] for row in cells])

    def _header_rows(self, origin: Origin, lines: Sequence[int], cells: list[list[str]]) -> set[int]:
        """Files that were joined repeat their header, which is passed over. Any other header row is refused."""
        schema, found = self.choice.schema, set()
        if self.header_row:
            first, whole = self.header_row[0], list(map(str.strip, self.header_row))
            found = {
                i for i, row in enumerate(cells) if row[0] == first and [*map(str.strip, row[: self.width])] == whole
            }
        if schema.free_text and schema.header is None:
            text = self.choice.by_role["text"][0]
            for i in [i for i, row in enumerate(cells) if len(row[text]) <= MAX_NAME_CHARACTERS and i not in found]:
                if schema.role_of(cells[i][text].partition("\t")[0]):
                    header.refuse_late_header([[], cells[i]], [0, lines[i]], origin, schema)
        return found


def read_tsv(stream: TextStream, schema: Schema) -> Iterator[Rows]:
    """Each record is one line, so the file may be read from any line on."""
    numbers, lines = stream.sample()
    header.refuse_late_header([line.split("\t") for line in lines], numbers, Origin(stream.origin.name), schema)
    reader = _TextLines if schema.free_text else _NumberLines
    read_block = reader(lines, Origin(stream.origin.name).place(numbers[0]), schema) if lines else None
    for block in stream.blocks():
        block = stream.filled(block)
        if block.lines:
            read_block = read_block or reader(block.lines, stream.origin.place(block.numbers[0]), schema)
            rows = read_block(block, stream.origin)
            if rows.lines:
                stream.note_record()
                yield rows


class _TextLines:
    """Tabs beyond those that the columns need are text, if the text column is last."""

    def __init__(self, sample: list[str], place: str, schema: Schema) -> None:
        if "\t" not in sample[0]:
            roles = " and the ".join(schema.required)
            raise InputError(
                f"{place}: holds no tab; put one between the {roles}{schema.offer('format', ', or give {}')}"
            )
        self._schema = schema
        self._always_quoted = tsv_quotes.writer_quotes(sample)
        cells = [self._unquoted(line) or line.split("\t") for line in sample]
        self._table = _Table.of(cells, place, schema, tabs_are_text=True)
        last = self._table.width - 1
        self._max_splits = last if last in self._table.choice.by_role["text"] else -1

    def __call__(self, block: Block, origin: Origin) -> Rows:
        numbers, lines = block
        cells = [line.split("\t", self._max_splits) for line in lines]
        for i in [i for i, line in enumerate(lines) if '"' in line and ('\t"' in line or line[0] == '"')]:
            unquoted = self._unquoted(lines[i])
            if unquoted and len(unquoted) >= self._table.width and not any(unquoted[self._table.width :]):
                cells[i] = unquoted
            elif self._schema.format is None and tsv_quotes.runs_over_lines(lines, i):
                cure = self._schema.offer("format", "give {0} quoted-tsv if so, and {0} tsv if not") or "save it as CSV"
                raise origin.error(numbers[i], f"a text in quotes seems to go on over several lines; {cure}")
        if self._schema.kind == "pairs" and not self._table.header_row:
            if self._max_splits == 1:
                self._refuse_late_counts(numbers, cells, origin)
            elif self._table.choice.names == self._schema.positions[3]:
                cells = [row if len(row) <= 3 else self._around_passage("\t".join(row)) for row in cells]
        cure = "keep each record on one line, with a tab between its columns"
        return self._table.rows(origin, numbers, cells, cure)

    def _unquoted(self, line: str) -> list[str] | None:
        return tsv_quotes.unquoted(line, self._always_quoted) if self._schema.format is None else None

    @staticmethod
    def _around_passage(line: str) -> list[str]:
        """A pair's query, passage and count. Any further tabs are in the passage."""
        rest, _, count = line.rstrip().rpartition("\t")
        return [*rest.split("\t", 1), count]

    @staticmethod
    def _refuse_late_counts(numbers: Sequence[int], cells: list[list[str]], origin: Origin) -> None:
        for number, row in zip(numbers, cells, strict=True):
            _, tab, last = row[-1][-40:].rstrip().rpartition("\t")
            if tab and is_number(last):
                raise origin.error(number, "ends in a count, but the first line does not; give every line a count")


class _NumberLines:
    """Any white space separates the columns, unless tabs alone give a usual number of them."""

    def __init__(self, sample: list[str], place: str, schema: Schema) -> None:
        tabs, words = sample[0].rstrip().count("\t"), sample[0].split()
        is_trec = len(words) > 3 and len(words) in schema.positions and words[1] in positions.ITERATIONS
        is_header = tabs > 1 and not any(map(is_number, words))
        self._by_tabs = len(words) == tabs + 1 or is_header or (tabs + 1 in schema.positions and not is_trec)
        self._has_quotes = any('"' in line for line in sample)
        self._table = _Table.of(list(map(self._cells, sample)), place, schema, tabs_are_text=False)

    def __call__(self, block: Block, origin: Origin) -> Rows:
        width, cells = self._table.width, list(map(str.split, block.lines))
        if self._has_quotes or (self._by_tabs and self._table.header_row):
            cells = list(map(self._cells, block.lines))
        elif self._by_tabs and set(map(len, cells)) != {width}:
            cells = [
                row if len(row) == width else self._cells(line) for row, line in zip(cells, block.lines, strict=True)
            ]
        return self._table.rows(origin, block.numbers, cells, "give every line the same columns, and no id a space")

    def _cells(self, line: str) -> list[str]:
        """R puts quotes around every id that is not a number."""
        cells = map(str.strip, line.split("\t")) if self._by_tabs and "\t" in line else line.split()
        return [cell[1:-1] if len(cell) > 2 and cell[0] == cell[-1] == '"' else cell for cell in cells]


def csv_delimiter(first_line: str) -> str:
    found = re.match(r'(?:"[^"]*")*[^,;\t]*([,;\t])', first_line)
    return found[1] if found else ","


def read_csv(stream: TextStream, schema: Schema, delimiter: str | None = None) -> Iterator[Rows]:
    delimiter = delimiter or csv_delimiter("".join(stream.sample().lines[:1]))
    table = None
    for numbers, cells in _csv_batches(stream, schema, delimiter):
        if table is None:
            header.refuse_late_header(cells[:_SAMPLE_ROWS], numbers, stream.origin, schema)
        table = table or _Table.of(cells[:_SAMPLE_ROWS], stream.origin.place(numbers[0]), schema, tabs_are_text=False)
        yield table.rows(stream.origin, numbers, cells, f"put text in quotes, with {delimiter!r} between the columns")


read_quoted_tsv = partial(read_csv, delimiter="\t")


def _csv_batches(stream: TextStream, schema: Schema, delimiter: str) -> Iterator[tuple[list[int], list[list[str]]]]:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_RECORD_CHARACTERS))
    lines = (line + "\n" for block in stream.blocks() for line in block.lines)
    reader = csv.reader(lines, delimiter=delimiter, strict=True, skipinitialspace=True)
    numbers, rows, number = [], [], 1
    try:
        for cells in reader:
            is_excels_hint = number == 1 and cells[:1] == ["sep="]
            if "".join(cells).strip() and not is_excels_hint and not stream.is_comment(",".join(cells), number):
                stream.note_record()
                numbers.append(number)
                rows.append(cells)
            if len(rows) == _CSV_ROWS_AT_ONCE:
                yield numbers, rows
                numbers, rows = [], []
            number = reader.line_num + 1
    except csv.Error as error:
        cure = "close each quote, and double the quotes in text"
        if delimiter == "\t" and (schema.format or "id" not in schema.roles):  # or else the ids would keep their quotes
            cure += schema.offer("format", ", or give {} tsv")
        raise stream.origin.error(number, f"is not CSV ({error}); {cure}") from error
    if rows:
        yield numbers, rows
