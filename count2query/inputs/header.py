"""Whether the first row of a TSV or CSV file is a header, and what it calls the columns.

Each test looks at a sample of the first rows. Where they allow two readings, the file is refused.
"""

import re
from collections.abc import Sequence
from statistics import median

from count2query.inputs.positions import Sample, check_usual_order, has_digit, is_count
from count2query.inputs.rows import Origin, is_number
from count2query.inputs.schemas import Schema
from expander.errors import InputError

_is_short_name = re.compile(r"\s*[^\W\d][\w.()#/:-]{1,30}( [\w.()#/:-]{1,20})?\s*").fullmatch
_long_name = re.compile(r"\s*(?:[^\W_]{1,20}[ _]){1,3}([^\W_]{1,20})\s*").fullmatch


def has_header(sample: Sample, schema: Schema) -> bool:
    """The error has no place yet."""
    first = sample[0]
    if schema.header is not None:
        return schema.header
    if any(not name.isdecimal() for role in schema.required for name in schema.named.get(role, ())):
        return True
    if not schema.free_text and not schema.roles.keys() <= set(schema.id_roles):
        return not any(map(is_number, first))  # every record has a grade, a rank or a score
    if schema.is_header(first) or not schema.free_text:
        return schema.is_header(first)
    if _has_numbered_names(first) and not any(map(_has_numbered_names, sample[1:])):
        raise _doubt(first, schema)
    if "id" in schema.roles and _starts_with_id(sample):
        return False
    if _has_long_name(first, schema) and len(sample) > 1 and not _has_long_name(sample[1], schema):
        raise _doubt(first, schema)
    if not all(_is_short_name(cell) or is_number(cell) or not cell for cell in first):
        return False
    if any(map(schema.role_of, first)):
        return True
    if _stands_out(sample, schema):
        raise _doubt(first, schema)
    return False


def refuse_late_header(rows: Sample, lines: Sequence[int], origin: Origin, schema: Schema) -> None:
    """Such as one below a spreadsheet's title. One that only repeats the first row's names is none of these."""
    headers = [i for i, row in enumerate(rows) if schema.is_header("\t".join(row).split("\t"))]
    if headers and headers[0] and schema.header is not False and len(schema.required) > 1:
        problem = "is a header row, and not the first line; remove it, or the lines above it"
        raise origin.error(lines[headers[0]], problem)


def _doubt(first: Sequence[str], schema: Schema) -> InputError:
    by_flag = schema.offer("header", "give {} or --no-header")
    usual = " and ".join(map(repr, schema.positions[2]))
    cure = by_flag or f"make the first line a header row of {usual}"
    return InputError(f"{' and '.join(map(repr, first[:2]))} may be the names of columns, or a record; {cure}")


def _starts_with_id(sample: Sample) -> bool:
    """A name such as md5 has a digit too, but is unlike the ids below it."""
    first, *below = (row[0] for row in sample)
    if not has_digit(first):
        return False
    if not below or not _is_short_name(first):
        return True
    return any(len(other) == len(first) or re.sub(r"\d+", "", other) == re.sub(r"\d+", "", first) for other in below)


def _has_long_name(cells: Sequence[str], schema: Schema) -> bool:
    """Such as Full Article Text, where the text would be: a few words, the last of which names a text."""
    found = _long_name(cells[1]) if len(cells) > 1 else None
    return found is not None and schema.role_of(found[1]) == "text"


def _has_numbered_names(cells: Sequence[str]) -> bool:
    """Such as sentence1 and sentence2, or pandas' 0 and 1."""
    stem = cells[0][:-1]
    return any(list(cells[:2]) == [f"{stem}{number}", f"{stem}{number + 1}"] for number in (0, 1))


def _stands_out(sample: Sample, schema: Schema) -> bool:
    """Whether a first row of short names is unlike the rows below: their ids have digits, or their texts are long."""
    first, below = sample[0], [row for row in sample[1:] if len(row) > 1]
    if not below or len(first) < 2 or not _is_short_name(first[0]):
        return False
    is_title = not first[1]  # a spreadsheet's title fills only the first cell
    if not (is_title or _is_short_name(first[1])):
        return False
    if "id" in schema.roles and all(has_digit(row[0]) for row in below):
        return True
    return not is_title and median(len(row[1]) for row in below) > 2 * len(first[1])


def header_names(sample: Sample, schema: Schema) -> Sequence[str]:
    """A name that we do not know stands for the usual column in its place, if the file has just the usual columns."""
    first, below = sample[0], sample[1:]
    has_row_names = all(len(row) == len(first) + 1 and row[0].isdecimal() and row[-1].strip() for row in below)
    if has_row_names and below and (len(below) > 1 or below[0][0] == "1"):
        problem = f"names {len(first)} columns, and the rows have {len(first) + 1}, as with R's row names"
        raise InputError(f"{problem}; give every column a name")
    usual = schema.positions.get(len(first))
    roles = [schema.role_of(cell) for cell in first]
    if usual is None or schema.named or schema.is_header(first):
        return first
    in_usual_places = all(role in (None, schema.role_of(name)) for role, name in zip(roles, usual, strict=True))
    is_surely_header = schema.header or not schema.free_text or (roles[0] and len(first) == 2)
    if not (in_usual_places and is_surely_header):
        return first
    check_usual_order(below, schema)
    has_no_counts = usual[-1] == "count" and below and not is_count(below[0][-1])
    return [*usual[:-1], first[-1]] if has_no_counts else usual
