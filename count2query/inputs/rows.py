"""A batch of records in columns, each of which can say where it came from."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from expander.errors import InputError

MAX_ID_CHARACTERS = 512
_NOT_IN_A_RUN = re.compile(r"[\s\x00-\x1f\x7f\ufeff\ud800-\udfff]")
HOLDS_HTML = "\0html"  # no column's name
_BLOCK = 1 << 20
_MAX_BATCH_CHARACTERS = 1 << 20


class Origin(NamedTuple):
    """A file or data set. Lines are counted from the byte `start`, which is not 0 for a range of a file."""

    name: str
    unit: str = "line"
    path: str = ""
    start: int = 0

    def place(self, number: int) -> str:
        if self.start:  # only an error pays for counting the lines before the range
            with open(self.path, "rb") as file:
                number += sum(file.read(min(_BLOCK, left)).count(b"\n") for left in range(self.start, 0, -_BLOCK))
        return f"{self.name}, {self.unit} {number}"

    def error(self, number: int, problem: object) -> InputError:
        return InputError(f"{self.place(number)}: {problem}")


@dataclass(frozen=True)
class Rows:
    origin: Origin
    lines: Sequence[int]
    columns: dict[str, Sequence[str]]  # by role
    left_out: tuple[str, ...] = ()  # the names of columns that hold text and have no role; and perhaps HOLDS_HTML

    def error(self, row: int, problem: str) -> InputError:
        return self.origin.error(self.lines[row], problem)

    def ids(self, role: str = "id") -> Sequence[str]:
        """A column of ids, each of which a run file can hold."""
        ids = self.columns[role]
        if _NOT_IN_A_RUN.search("".join(ids)) or not all(ids) or max(map(len, ids), default=0) > MAX_ID_CHARACTERS:
            for row, value in enumerate(ids):
                if not 0 < len(value) <= MAX_ID_CHARACTERS:
                    raise self.error(row, f"the id has {len(value):,} characters; give it 1 to {MAX_ID_CHARACTERS}")
                if _NOT_IN_A_RUN.search(value):
                    problem = "holds white space or a control character, which a run cannot carry"
                    cure = "take that out, or give --escape-ids to every command"
                    raise self.error(row, f"the id {value[:60]!r} {problem}; {cure}")
        return ids

    def texts(self) -> Sequence[str]:
        return self.columns["text"]

    def numbers(self, role: str) -> list[float]:
        try:
            values = list(map(float, self.columns[role]))
            if all(map(math.isfinite, values)) and "_" not in "".join(self.columns[role]):
                return values
        except ValueError:
            pass
        row = next(row for row, value in enumerate(self.columns[role]) if not is_number(value))
        raise self.error(row, f"the {role} is {self.columns[role][row][:30]!r}; write a number, such as 2")

    def whole_numbers(self, role: str, low: int, high: int, other_cure: str = "") -> list[int]:
        values = self.numbers(role)
        for row, value in enumerate(values):
            if not (low <= value <= high and value.is_integer()):
                raise self.error(
                    row, f"the {role} is {value:g}; write a whole number from {low:,} to {high:,}{other_cure}"
                )
        return list(map(int, values))

    @property
    def size(self) -> int:
        return sum(sum(map(len, column)) + len(column) for column in self.columns.values())

    def take(self, rows: Sequence[int]) -> Rows:
        columns: dict[str, Sequence[str]] = {role: [column[i] for i in rows] for role, column in self.columns.items()}
        return replace(self, lines=[self.lines[i] for i in rows], columns=columns)

    def in_pieces(self) -> Iterator[Rows]:
        """Readers that count records make a vast batch of long documents, and its arrays would be vaster."""
        count = len(self.lines)
        if count == 1 or self.size <= _MAX_BATCH_CHARACTERS:
            yield self
            return
        for half in range(count // 2), range(count // 2, count):
            yield from self.take(half).in_pieces()


def is_number(text: str) -> bool:
    try:
        return math.isfinite(float(text)) and "_" not in text
    except ValueError:
        return False


def may_need_escaping(ids: Sequence[str]) -> bool:
    return bool(_NOT_IN_A_RUN.search("".join(ids))) or "\n#" in "\n".join(["", *ids])


def escape_id(value: str) -> str:
    """As in a URL, but only what a run cannot carry. So an id that is escaped already stays as it is."""
    escaped = _NOT_IN_A_RUN.sub(lambda found: quote(found[0], errors="surrogatepass"), value)
    return "%23" + escaped[1:] if escaped.startswith("#") else escaped  # which would start a comment


def repeated_id(value: str, first: str, second: str, other_cure: str) -> InputError:
    return InputError(f"{second}: the id {value!r} is also at {first}; give each its own id{other_cure}")
