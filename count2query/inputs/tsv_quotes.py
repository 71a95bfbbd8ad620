"""Quotes in TSV. Most writers leave them as text, but pandas, R and spreadsheets quote a cell as CSV does."""

import re
from collections.abc import Sequence

_QUOTED_CELL = r'"(?:[^"]|"")*+"'
_is_csv_line = re.compile(rf'(?:(?:{_QUOTED_CELL}|[^"\t]*+)(?:\t|$))++').fullmatch
_opens_quote = re.compile(r'\t"(?:[^"]|"")*+$').search
_stays_in_quote = re.compile(r'(?:[^"]|"")*+').fullmatch
_closes_quote = re.compile(r'(?:[^"]|"")*+"(?:\t|$)').match


def unquoted(line: str, always_quoted: bool) -> list[str] | None:
    """The line's cells as CSV gives them, if its quotes can only be CSV's: they guard a quote or a tab.

    Quotes around plain text are CSV's too if the file's writer is known to have `always_quoted`.
    """
    if '"' not in line or not _is_csv_line(line):
        return None
    cells = [cell[1:-1].replace('""', '"') if cell.startswith('"') else cell for cell in _cells(line)]
    return cells if always_quoted or any('"' in cell or "\t" in cell for cell in cells) else None


def _cells(line: str) -> list[str]:
    return re.findall(rf'(?:^|\t)({_QUOTED_CELL}|[^"\t]*)', line)


def writer_quotes(sample: Sequence[str]) -> bool:
    """Whether the first lines show a CSV writer: a quote is doubled, or each line but the first has a quoted cell."""
    if any('""' in line and unquoted(line, False) for line in sample):
        return True
    return len(sample) > 2 and all(unquoted(line, True) for line in sample[1:])


def runs_over_lines(lines: Sequence[str], first: int) -> bool:
    """Whether a quote opens on line `first` and closes on a later one, with lines between that start with no id.

    MS MARCO has texts that open a quote and never close it. There, every line starts with an id of the same shape.
    """
    if not _opens_quote(lines[first]):
        return False
    for last in range(first + 1, len(lines)):
        if not _stays_in_quote(lines[last]):
            shapes = {_shape(line) for line in lines[first : last + 1]}
            return bool(_closes_quote(lines[last])) and (len(shapes) > 1 or "9" not in shapes.pop())
    return False


def _shape(line: str) -> str:
    start, tab, _ = line.partition("\t")
    return ("9" if re.search(r"\d", start) else "") + ("a" if re.search(r"[^\W\d]", start) else "") + tab
