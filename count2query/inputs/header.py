"""Whether the first row of a TSV or CSV file is a header, and what its columns are called if it is not.

Each test looks at a sample of the first rows. Where they allow two readings, the file is refused.
"""

import re
from collections.abc import Sequence
from statistics import median

from count2query.inputs.rows import is_number
from count2query.inputs.schemas import Schema
from expander.errors import InputError

type Sample = Sequence[Sequence[str]]

_is_short_name = re.compile(r"\s*[^\W\d][\w.()#/:-]{1,30}( [\w.()#/:-]{1,20})?\s*").fullmatch
_has_digit = re.compile(r"\d").search
_is_sentence = re.compile(r"\S+\s+\S+\s+\S|[?？]$").search


def has_header(sample: Sample, schema: Schema) -> bool:
    """The error has no place yet."""
    first = sample[0]
    if schema.header is not None:
        return schema.header
    if any(not name.isdecimal() for role in schema.required for name in schema.named.get(role, ())):
        return True
    if not schema.free_text:
        return not any(map(is_number, first))  # every record has a grade, a rank or a score
    roles = [schema.role_of(cell) for cell in first]
    if set(schema.required) <= set(roles):
        return True
    if _has_numbered_names(first) and not any(map(_has_numbered_names, sample[1:])):
        raise _doubt(first, schema)
    starts_with_id = "id" in schema.roles and _has_digit(first[0])
    if starts_with_id or not all(_is_short_name(cell) or is_number(cell) or not cell for cell in first):
        return False
    if any(roles):
        return True
    if _stands_out(sample, schema):
        raise _doubt(first, schema)
    return False


def _doubt(first: Sequence[str], schema: Schema) -> InputError:
    by_flag = schema.offer("header", "give {} or --no-header")
    usual = " and ".join(map(repr, schema.positions[2]))
    cure = by_flag or f"make the first line a header row of {usual}"
    return InputError(f"{' and '.join(map(repr, first[:2]))} may be the names of columns, or a record; {cure}")


def _has_numbered_names(cells: Sequence[str]) -> bool:
    """Such as sentence1 and sentence2, or pandas' 0 and 1."""
    stem = cells[0][:-1]
    return any(list(cells[:2]) == [f"{stem}{number}", f"{stem}{number + 1}"] for number in (0, 1))


def _stands_out(sample: Sample, schema: Schema) -> bool:
    """Whether a first row of short names is unlike the rows below: their ids have digits, or their texts are long."""
    first, below = sample[0], [row for row in sample[1:] if len(row) > 1]
    if not below or len(first) < 2 or not all(_is_short_name(cell) for cell in first[:2]):
        return False
    if "id" in schema.roles and all(_has_digit(row[0]) for row in below):
        return True
    return median(len(row[1]) for row in below) > 2 * len(first[1])


def header_names(first: Sequence[str], schema: Schema) -> Sequence[str]:
    """A name that we do not know stands for the usual column in its place, if the file has just the usual columns."""
    usual = schema.positions.get(len(first))
    roles = [schema.role_of(cell) for cell in first]
    if usual is None or schema.named or set(schema.required) <= set(roles):
        return first
    in_usual_places = all(role in (None, schema.role_of(name)) for role, name in zip(roles, usual, strict=True))
    is_surely_header = schema.header or not schema.free_text or (roles[0] and len(first) == 2)
    return usual if in_usual_places and is_surely_header else first


def unnamed_columns(sample: Sample, schema: Schema, tabs_are_text: bool) -> Sequence[str]:
    """The names that the columns of a file with no header go by. The error has no place yet."""
    width = len(sample[0])
    numbered = [str(number) for number in range(1, width + 1)]
    if (
        tabs_are_text
        and "id" in schema.roles
        and "text" not in schema.named
        and schema.named.get("id") in (None, ["1"])
    ):
        numbered = numbered[:2]
    if any(name.isdecimal() for names in schema.named.values() for name in names):
        # The user counts the columns. Those that were not named keep their usual roles.
        usual = schema.positions[2] if schema.free_text else schema.positions.get(width, [])
        kept = {i: name for i, name in enumerate(usual) if schema.role_of(name) not in schema.named}
        return [kept.get(i, number) for i, number in enumerate(numbered)]
    if "id" in schema.roles and width > 1:
        _check_first_column_is_ids(sample, schema)
        width = len(numbered)
    if schema.kind == "pairs" and width > 2 and not _is_count(sample[0][-1]):
        return [*schema.positions[2], *numbered[2:]]  # a query, its passage, and negatives
    if schema.kind == "pairs" and tabs_are_text and (len(sample) == 1 or min(map(len, sample)) <= 3):
        width = min(width, 3)  # a passage holds a tab. If every line had more columns, they might be negatives.
    if width not in schema.positions:
        wanted = " or ".join(f"{count} ({', '.join(names)})" for count, names in schema.positions.items())
        raise InputError(f"has {width} columns, and {schema.kind} have {wanted}; mend it, or add a header row")
    return schema.positions[width]


def _is_count(cell: str) -> bool:
    """Or a number that is no good count, which is then refused as that."""
    return is_number(cell.replace(",", ""))


def _check_first_column_is_ids(sample: Sample, schema: Schema) -> None:
    if not schema.escape_ids and all(_is_sentence(row[0][:200]) for row in sample):
        cure = "start each line with an id and a tab, or give --escape-ids if these are the ids"
        raise InputError(f"the ids are missing, since the first column is text such as {sample[0][0][:40]!r}; {cure}")
    if not all(len(row) > 2 and row[0].isdecimal() for row in sample):
        return
    could_be_ids = all(len(row[1].split()) == 1 and "://" not in row[1] for row in sample)
    if could_be_ids and (sample[0][0] == "0" or all(_has_digit(row[1]) for row in sample)):
        by_flags = schema.offer("id", ", or count the columns, as in {} 2") + schema.offer("text", " {} 3")
        problem = "the first column may be row numbers, with the ids in the second"
        raise InputError(f"{problem}; add a header row that names 'id' and 'text'{by_flags}")
