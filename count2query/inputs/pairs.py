"""Training pairs: a query's text, and the text of a passage that answers it."""

import logging
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from count2query.inputs.grades import is_id_name
from count2query.inputs.labels import with_numeric_grades
from count2query.inputs.rows import Rows
from count2query.inputs.schemas import PAIRS, Schema, plain_name
from count2query.inputs.sources import Input, Source, resolve

MAX_COUNT = 10**9
_looks_like_id = re.compile(r"(?=.*\d)[!-~]{1,100}").fullmatch
_is_printed_list = re.compile(r"""\[(\{?['"].*)?\]""", re.DOTALL).fullmatch
log = logging.getLogger("count2query")


class Pair(NamedTuple):
    query: str
    passage: str
    times: int  # that they were seen together
    grade: float


def read_pairs(source: Source | Input, min_grade: float | None = None) -> Iterator[Pair]:
    """The relevant ones. With no `min_grade`, a grade above 0 is relevant."""
    source = resolve(source, PAIRS)
    incomplete = 0
    for number, rows in enumerate(source.read()):
        if number == 0:
            _refuse_ids(rows, source.schema)
            _refuse_printed_lists(rows)
        counts = [1] * len(rows.lines)
        if "count" in rows.columns:
            as_grades = ", or if these are scores, name the column with {} and give --min-grade"
            counts = rows.whole_numbers("count", 0, MAX_COUNT, source.schema.offer("grade", as_grades))
        grades = _relevant_grades(rows, min_grade, source.schema)
        for query, text, count, grade in zip(rows.columns["query"], rows.texts(), counts, grades, strict=True):
            if not (query.strip() and text.strip()):
                incomplete += 1  # such as a spreadsheet's row of totals
            elif count and grade is not None:
                yield Pair(query, text, count, grade)
    if incomplete:
        log.warning("%s: %s rows have no query or no passage, and are left out", source.name, f"{incomplete:,}")


def _relevant_grades(rows: Rows, min_grade: float | None, schema: Schema) -> Sequence[float | None]:
    """None for a row that is not relevant."""
    if "grade" not in rows.columns:
        if min_grade is not None:
            cure = "leave out --min-grade" + schema.offer("grade", ", or name their column with {}")
            raise rows.error(0, f"has no grades; {cure}")
        return [1] * len(rows.lines)
    grades = with_numeric_grades(rows).numbers("grade")
    if min_grade is not None:
        return [grade if grade >= min_grade else None for grade in grades]
    for row, grade in enumerate(grades):
        if not grade.is_integer():
            raise rows.error(
                row, f"the score {grade:g} may or may not mean relevant; give the lowest that does, as --min-grade"
            )
    return [grade if grade > 0 else None for grade in grades]


def _refuse_ids(rows: Rows, schema: Schema) -> None:
    """Judgments, triples of ids and collections all have columns that would pass for pairs."""
    for role, what in ("query", "queries"), ("text", "passages"):
        is_vouched_for = any(not is_id_name(plain_name(name)) for name in schema.named.get(role, ()))
        if not is_vouched_for and all(map(_looks_like_id, rows.columns[role])):
            problem = f"the {what} are ids, such as {rows.columns[role][0]!r}, and pairs hold text"
            by_flag = schema.offer(role, ", or name the column of text with {}")
            raise rows.error(0, f"{problem}; give ids as --qrels, with --collection and --queries{by_flag}")


def _refuse_printed_lists(rows: Rows) -> None:
    """CSV has no lists, so pandas writes one as Python prints it."""
    if all(map(_is_printed_list, rows.texts())):
        raise rows.error(0, "the passages are lists that were saved as text; save the file as JSONL or Parquet")
