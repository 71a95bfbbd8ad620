"""Topics, judgments, lists of ids and a teacher's scores, read whole."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from count2query.inputs.grades import YES_OR_NO
from count2query.inputs.rows import Origin, Rows, repeated_id
from count2query.inputs.schemas import EXCLUSIONS, QRELS, TEACHER, TOPICS
from count2query.inputs.sources import Input, Source, resolve

type Qrels = dict[str, dict[str, int]]

_MAX_GRADE = 10**4


def read_topics(source: Source | Input) -> dict[str, str]:
    """Each topic's text by its id, in the file's order."""
    source = resolve(source, TOPICS)
    topics: dict[str, str] = {}
    places: dict[str, tuple[Origin, int]] = {}
    for rows in source.read():
        for line, qid, text in zip(rows.lines, rows.ids(), rows.texts(), strict=True):
            if qid in topics:
                origin, first_line = places[qid]
                by_flag = source.schema.offer("keep_first", ", or give {}")
                raise repeated_id(qid, origin.place(first_line), rows.origin.place(line), by_flag)
            topics[qid], places[qid] = text, (rows.origin, line)
    if not topics:
        raise source.empty_error()
    return topics


def read_qrels(source: Source | Input) -> Qrels:
    source = resolve(source, QRELS)
    qrels: Qrels = {}
    for rows in source.read():
        grades = with_numeric_grades(rows).whole_numbers("grade", -_MAX_GRADE, _MAX_GRADE)
        for row, (qid, docid, grade) in enumerate(zip(rows.ids("query"), rows.ids("passage"), grades, strict=True)):
            if (earlier := qrels.setdefault(qid, {}).setdefault(docid, grade)) != grade:
                raise rows.error(row, f"grades {docid!r} {grade} for {qid!r}, and an earlier line {earlier}; keep one")
    if not qrels:
        raise source.empty_error()
    return qrels


def read_ids(source: Input) -> list[str]:
    ids = list(dict.fromkeys(docid for rows in source.read() for docid in rows.ids("passage")))
    if not ids and source.is_text:
        raise source.empty_error()
    return ids


def read_exclusions(source: Source | Input) -> dict[str, list[str]]:
    """The ids that each topic must not find."""
    excluded: dict[str, list[str]] = {}
    for rows in resolve(source, EXCLUSIONS).read():
        for qid, docid in zip(rows.ids("query"), rows.ids("passage"), strict=True):
            excluded.setdefault(qid, []).append(docid)
    return excluded


def with_numeric_grades(rows: Rows) -> Rows:
    """Spreadsheets and pandas write a yes-or-no label as a word."""
    grades = [YES_OR_NO.get(grade.strip().lower(), grade) for grade in rows.columns["grade"]]
    return replace(rows, columns={**rows.columns, "grade": grades})


def read_teacher(source: Source | Input) -> Iterator[tuple[str, str, float]]:
    """A query's id, a passage's id and a teacher's score for them."""
    for rows in resolve(source, TEACHER).read():
        sides = [("passage", "score"), ("other", "other score")][: 1 + ("other score" in rows.columns)]
        scored = (zip(rows.ids("query"), rows.ids(ids), rows.numbers(scores), strict=True) for ids, scores in sides)
        yield from chain.from_iterable(zip(*scored, strict=True))
