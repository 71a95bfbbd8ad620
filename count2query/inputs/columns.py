"""Which column is which. Every reader hands its columns to `to_rows`, so these rules hold for every format."""

import json
import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from numbers import Integral
from typing import Any

from count2query.inputs.grades import could_be_labels
from count2query.inputs.nested import follow, items_of, paths_with_text, spread
from count2query.inputs.rows import HOLDS_HTML, Origin, Rows, escape_id
from count2query.inputs.schemas import POSITIVES, Schema, plain_name
from expander.errors import InputError

NO_COLUMN = "none"  # as the name of an optional column: the file has none
_NUMERIC_ROLES = ("count", "grade", "rank", "score", "rank or score", "other score")
_has_html = re.compile(r"</[a-z][a-z0-9]*>|<br ?/?>|&(?:[a-z]{2,8}|#\d{2,5});", re.IGNORECASE).search

type ColumnReader = Callable[[int], Sequence[Any]]
type Columns = dict[int, Sequence[Any]]


@dataclass(frozen=True)
class ColumnChoice:
    """The roles of a file's columns. Only the text may have several columns, which are joined."""

    schema: Schema
    names: Sequence[str]  # the file's own, and then the paths into them that the user has named
    width: int  # how many are its own
    by_role: Mapping[str, Sequence[int]]

    @classmethod
    def of(cls, names: Sequence[str], schema: Schema) -> ColumnChoice:
        """The error has no place yet."""
        paths = [path for own in schema.named.values() for path in own if path.partition(".")[0] in names]
        width, names = len(names), [*names, *(path for path in dict.fromkeys(paths) if path not in names)]
        by_role = {role: _named_columns(role, names, schema) for role in schema.named}
        taken = {column for columns in by_role.values() for column in columns}
        for role in schema.roles:
            if role not in by_role:
                by_role[role] = _known_column(role, names, taken, schema)
        return cls(schema, names, width, {role: columns for role, columns in by_role.items() if columns})

    def to_rows(self, origin: Origin, lines: Sequence[int], read_column: ColumnReader) -> Rows:
        """`read_column` gives a column's values by its index. They may be of any type."""
        used = {column for columns in self.by_role.values() for column in columns}
        unused = {}
        if self.schema.free_text:
            unused = {name: read_column(i) for i, name in enumerate(self.names[: self.width]) if i not in used}
        if self.schema.kind == "pairs" and "grade" not in self.schema.named:
            self._refuse_unknown_labels(unused, origin, lines)

        values = {column: self._values(column, read_column, origin, lines) for column in used}
        if self.schema.kind == "pairs" and set(map(type, values[self.by_role["text"][0]])) != {str}:
            lines, values = self._one_row_for_each_passage(values, origin, lines)
        columns = {}
        for role, indices in self.by_role.items():
            parts = [self._as_strings(column, values[column], role, origin, lines) for column in indices]
            columns[role] = parts[0] if len(parts) == 1 else list(map(_joined, *parts, strict=True))
        if self.schema.html:
            columns |= {role: list(map(_text_of_html, columns[role])) for role in ("title", "text") if role in columns}
        if "title" in columns:
            is_contents = plain_name(self.names[self.by_role["text"][0]]) == "contents"
            join = _joined_once if is_contents else _joined
            columns["text"] = list(map(join, columns.pop("title"), columns["text"], strict=True))
        if self.schema.keeps_records and "record" not in columns:
            everything = zip(*map(read_column, range(self.width)), strict=True)
            columns["record"] = [as_json(dict(zip(self.names, row, strict=False))) for row in everything]
        if self.schema.escape_ids:
            columns |= {role: list(map(escape_id, columns[role])) for role in self.schema.id_roles if role in columns}
        with_text = (path for name, column in unused.items() for path in paths_with_text(name, column))
        notes = [path for path in with_text if path not in self.names[self.width :]]
        if "html" in self.schema.flags and not self.schema.html and _holds_html(columns["text"][:20]):
            notes.append(HOLDS_HTML)
        return Rows(origin, lines, columns, tuple(notes))

    def _values(self, column: int, read_column: ColumnReader, origin: Origin, lines: Sequence[int]) -> Sequence[Any]:
        if column < self.width:
            return read_column(column)
        (outer, *keys), values = self.names[column].split("."), []
        try:
            for cell in read_column(self.names.index(outer)):
                values.append(follow(cell, keys))
        except KeyError, TypeError:
            raise origin.error(lines[len(values)], f"has no {self.names[column]!r}; check the name") from None
        return values

    def _as_strings(self, column: int, values: Sequence[Any], role: str, origin: Origin, lines: Sequence[int]) -> Any:
        if set(map(type, values)) == {str}:
            return values
        strings = [_as_string(value, role) for value in values]
        if None not in strings:
            return strings
        row, wanted = strings.index(None), "a number" if role in _NUMERIC_ROLES else "a string"
        inner = text_cure(self.schema, {self.names[column]: values[row:]}) if role == "text" else ""
        cure = self.schema.offer("title", ", or give {}") if role == "title" else inner
        raise origin.error(lines[row], f"the {role} is a {type(values[row]).__name__}; write it as {wanted}{cure}")

    def _one_row_for_each_passage(
        self, values: Columns, origin: Origin, lines: Sequence[int]
    ) -> tuple[Sequence[int], Columns]:
        text = self.by_role["text"][0]
        are_positives = plain_name(self.names[text]) in map(plain_name, POSITIVES)
        counts = [len(items_of(cell)) for cell in values[text]]
        if max(counts) > 1 and not are_positives and "grade" not in self.schema.named:
            cure = self.schema.offer("grade", "name the list of their grades with {0}, or give {0} " + NO_COLUMN)
            problem = f"the list {self.names[text]!r} may hold negatives too; {cure} if it does not"
            raise origin.error(lines[counts.index(max(counts))], problem)
        lines = spread(lines, counts)
        values = {column: spread(cells, counts) for column, cells in values.items()}
        values[text] = [_passage_text(item, origin, line) for item, line in zip(values[text], lines, strict=True)]
        return lines, values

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


def _passage_text(item: Any, origin: Origin, line: int) -> Any:
    """An item is a text, or a record with a `text` and perhaps a `title`."""
    if not isinstance(item, Mapping):
        return item
    text, title = item.get("text", item.get("contents")), item.get("title") or ""
    if not (isinstance(text, str) and isinstance(title, str)):
        raise origin.error(line, "a passage is a record with no text; give it a string 'text'")
    return _joined(title, text)


def _as_string(value: Any, role: str) -> str | None:
    """Whole numbers are spelled out. A fraction is no id, since its spelling is already lost. NaN is no value."""
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, str | Integral) and not isinstance(value, bool):
        return str(value)
    if role in _NUMERIC_ROLES and hasattr(value, "__float__") and not hasattr(value, "__len__"):
        return repr(float(value))
    is_sentences = role in ("text", "title") and all(isinstance(item, str | None) for item in items_of(value))
    return _joined(*items_of(value)) if is_sentences else None


def text_cure(schema: Schema, columns: Mapping[str, Sequence[Any]]) -> str:
    """For text that lies inside a column's records."""
    paths = [path for name, column in columns.items() for path in paths_with_text(name, column) if path != name]
    return f", or give {schema.flags['text']} {paths[0][:100]}" if paths and "text" in schema.flags else ""


def _holds_html(sample: Sequence[str]) -> bool:
    """Plain text from the web has a stray entity here and there."""
    return sum(map(bool, map(_has_html, sample))) > len(sample) / 5


def _text_of_html(text: str) -> str:
    from inscriptis import get_text

    return " ".join(get_text(text).split()) if "<" in text or "&" in text else text


def _plain_value(value: Any) -> Any:
    """For what JSON has no type for, such as an array or a date."""
    return value.tolist() if hasattr(value, "tolist") else float(value) if isinstance(value, Decimal) else str(value)


as_json = json.JSONEncoder(ensure_ascii=False, default=_plain_value).encode


def _joined(*parts: str) -> str:
    return " ".join(filter(None, parts))


def _joined_once(title: str, contents: str) -> str:
    """Pyserini's `contents` often starts with the title already, in quotes or not."""
    start, title_words = contents.lstrip('" \n'), title.strip('" ')
    has_title = start.startswith(title_words) and not start[len(title_words) :][:1].isalnum()
    return contents if has_title else _joined(title, contents)
