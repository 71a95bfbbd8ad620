"""Which column is which. Every reader hands its columns to `to_rows`, so these rules hold for every format."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from numbers import Integral
from typing import Any

from count2query.inputs.grades import could_be_labels
from count2query.inputs.rows import Origin, Rows, escape_id
from count2query.inputs.schemas import POSITIVES, Schema, plain_name
from expander.errors import InputError

NO_COLUMN = "none"  # as the name of an optional column: the file has none
_NUMERIC_ROLES = ("count", "grade", "rank", "score", "rank or score", "other score")
_SAMPLE_ROWS = 50
# Two words, or a script that is written without spaces.
_is_text = re.compile(r"[^\W\d]\S*\s+\S*[^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{4}").search

type ColumnReader = Callable[[int], Sequence[Any]]


@dataclass(frozen=True)
class ColumnChoice:
    """The roles of a file's columns. Only the text may have several columns, which are joined."""

    schema: Schema
    names: Sequence[str]
    by_role: Mapping[str, Sequence[int]]

    @classmethod
    def of(cls, names: Sequence[str], schema: Schema) -> ColumnChoice:
        """The error has no place yet."""
        by_role = {role: _named_columns(role, names, schema) for role in schema.named}
        taken = {column for columns in by_role.values() for column in columns}
        for role in schema.roles:
            if role not in by_role:
                by_role[role] = _known_column(role, names, taken, schema)
        return cls(schema, names, {role: columns for role, columns in by_role.items() if columns})

    def to_rows(self, origin: Origin, lines: Sequence[int], read_column: ColumnReader) -> Rows:
        """`read_column` gives a column's values by its index. They may be of any type."""
        used = {column for columns in self.by_role.values() for column in columns}
        unused = {}
        if self.schema.free_text:
            unused = {name: read_column(i) for i, name in enumerate(self.names) if i not in used}
        if self.schema.kind == "pairs" and "grade" not in self.schema.named:
            self._refuse_unknown_labels(unused, origin, lines)

        values = {column: read_column(column) for column in used}
        if self._may_hold_lists():
            self._refuse_unlabelled_lists(values, origin, lines)
            lines, values = _one_row_for_each_item(self.by_role["text"][0], lines, values, origin)
        columns = {}
        for role, indices in self.by_role.items():
            parts = [_as_strings(values[column], role, origin, lines, self.schema) for column in indices]
            columns[role] = parts[0] if len(parts) == 1 else list(map(_joined, *parts, strict=True))
        if "title" in columns:
            is_contents = plain_name(self.names[self.by_role["text"][0]]) == "contents"
            columns["text"] = list(
                map(_joined_once if is_contents else _joined, columns.pop("title"), columns["text"], strict=True)
            )
        if self.schema.keeps_records and "record" not in columns:
            everything = zip(*map(read_column, range(len(self.names))), strict=True)
            columns["record"] = [as_json(dict(zip(self.names, row, strict=True))) for row in everything]
        if self.schema.escape_ids:
            columns |= {role: list(map(escape_id, columns[role])) for role in self.schema.id_roles if role in columns}
        return Rows(origin, lines, columns, tuple(name for name, column in unused.items() if _holds_text(column)))

    def _may_hold_lists(self) -> bool:
        return self.schema.kind == "pairs" and ("text" in self.schema.named or self._names_positives())

    def _names_positives(self) -> bool:
        return plain_name(self.names[self.by_role["text"][0]]) in map(plain_name, POSITIVES)

    def _refuse_unlabelled_lists(
        self, values: Mapping[int, Sequence[Any]], origin: Origin, lines: Sequence[int]
    ) -> None:
        if self._names_positives() or "grade" in self.schema.named:
            return
        column = self.by_role["text"][0]
        for line, cell in zip(lines, values[column], strict=True):
            if len(_items(cell)) > 1:
                cure = self.schema.offer("grade", "name the list of their grades with {0}, or give {0} " + NO_COLUMN)
                raise origin.error(
                    line, f"the list {self.names[column]!r} may hold negatives too; {cure} if it does not"
                )

    def _refuse_unknown_labels(self, unused: Mapping[str, Sequence[Any]], origin: Origin, lines: Sequence[int]) -> None:
        """To pass over a column of labels would be to learn negatives as positives."""
        grades = [plain_name(self.names[column]) for column in self.by_role.get("grade", ())]
        if grades and grades != ["score"]:
            return
        for name, column in unused.items():
            if could_be_labels(plain_name(name), column, has_evidence=bool(grades) or "count" in self.by_role):
                problem = f"the column {name!r} may say which passages are relevant"
                cure = "if it holds grades, where higher is better, name it with {0}, or else give {0} " + NO_COLUMN
                cure = self.schema.offer("grade", cure) or "call it label, or take it out"
                raise origin.error(lines[0], f"{problem}; {cure}")


def _named_columns(role: str, names: Sequence[str], schema: Schema) -> list[int]:
    columns = []
    for wanted in schema.named[role]:
        exact = [i for i, name in enumerate(names) if name == wanted]  # so that `_id` can be told from `id`
        found = exact or [i for i, name in enumerate(names) if plain_name(name) == plain_name(wanted)]
        if not found and wanted.isdecimal() and 0 < int(wanted) <= len(names):
            found = [int(wanted) - 1]
        if not found and wanted == NO_COLUMN and role in schema.optional:
            continue
        if len(found) != 1:
            problem = f"has {'two columns' if found else 'no column'} {wanted!r} among {_listed(names)}"
            raise InputError(f"{problem}; name one of those, or give its number")
        columns += found
    return columns


def _known_column(role: str, names: Sequence[str], taken: set[int], schema: Schema) -> list[int]:
    free = [(i, plain_name(name)) for i, name in enumerate(names) if i not in taken]
    by_flag = schema.offer(role, ", or name it with {}")
    for group in schema.roles[role]:
        known = set(map(plain_name, group))
        found = [i for i, name in free if name in known]
        if len(found) > 1:
            raise InputError(f"{names[found[0]]!r} and {names[found[1]]!r} could each be the {role}; keep one{by_flag}")
        if found:
            return found
    if role not in schema.optional:
        usual = "text" if role == "text" else schema.roles[role][0][0]
        raise InputError(f"found no {role} among {_listed(names)}; call it {usual!r}{by_flag}")
    return []


def _listed(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:30]) for name in names[:12]) or "its keys"


def _one_row_for_each_item(
    column: int, lines: Sequence[int], values: dict[int, Sequence[Any]], origin: Origin
) -> tuple[Sequence[int], dict[int, Sequence[Any]]]:
    """An item is a text, or a record with a `text` and perhaps a `title`."""
    if set(map(type, values[column])) == {str}:
        return lines, values
    rows, texts = [], []
    for row, cell in enumerate(values[column]):
        for place, item in enumerate(_items(cell)):
            if isinstance(item, Mapping):
                text, title = item.get("text", item.get("contents")), item.get("title") or ""
                if not (isinstance(text, str) and isinstance(title, str)):
                    raise origin.error(lines[row], "a passage is a record with no text; give it a string 'text'")
                item = _joined(title, text)
            rows.append((row, place))
            texts.append(item)

    def beside(cell: Any, row: int, place: int) -> Any:
        """A list as long as that of the passages has a value for each. Any other value is for them all."""
        items = _items(cell)
        return items[place] if len(items) == len(_items(values[column][row])) else cell

    others: dict[int, Sequence[Any]] = {
        other: [beside(cells[row], row, place) for row, place in rows]
        for other, cells in values.items()
        if other != column
    }
    return [lines[row] for row, _ in rows], others | {column: texts}


def _items(cell: Any) -> Sequence[Any]:
    items = cell.tolist() if hasattr(cell, "tolist") else cell  # pandas holds a list as an array
    return items if isinstance(items, list | tuple) else [items]


def _as_strings(
    values: Sequence[Any], role: str, origin: Origin, lines: Sequence[int], schema: Schema
) -> Sequence[str]:
    """Whole numbers are spelled out. A fraction is no id, since its spelling is already lost."""
    if set(map(type, values)) == {str}:
        return values
    strings = []
    for line, value in zip(lines, values, strict=True):
        if value is None:
            strings.append("")
        elif isinstance(value, str | Integral) and not isinstance(value, bool):
            strings.append(str(value))
        elif role in _NUMERIC_ROLES and hasattr(value, "__float__") and not hasattr(value, "__len__"):
            strings.append(repr(float(value)))
        else:
            wanted = "a number" if role in _NUMERIC_ROLES else "a string"
            by_flag = schema.offer("title", ", or give {}") if role == "title" else ""
            raise origin.error(line, f"the {role} is a {type(value).__name__}; write it as {wanted}{by_flag}")
    return strings


def _plain_value(value: Any) -> Any:
    """For what JSON has no type for, such as an array or a date."""
    return value.tolist() if hasattr(value, "tolist") else str(value)


as_json = json.JSONEncoder(ensure_ascii=False, default=_plain_value).encode


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _joined_once(title: str, contents: str) -> str:
    """Pyserini's `contents` often starts with the title already, in quotes or not."""
    start, title_words = contents.lstrip('" \n'), title.strip('" ')
    has_title = start.startswith(title_words) and not start[len(title_words) :][:1].isalnum()
    return contents if has_title else _joined(title, contents)


def _holds_text(column: Sequence[Any]) -> bool:
    """Single words count if they mostly differ, as titles do and categories do not."""
    values = [value[:200] for value in islice(column, _SAMPLE_ROWS) if isinstance(value, str)]
    return any(map(_is_text, values)) or len(set(filter(str.isalpha, values))) > max(len(values) // 2, 1)
