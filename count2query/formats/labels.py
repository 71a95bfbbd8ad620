"""Topics, judgments and training pairs, read whole."""

from collections.abc import Iterator
from itertools import chain

from count2query.formats import sources
from count2query.formats.rows import Rows, repeated
from count2query.formats.schemas import PAIRS, QRELS, TEACHER, TOPICS, Schema
from count2query.formats.sources import Source

type Qrels = dict[str, dict[str, int]]

MAX_COUNT = 10**9
_MAX_GRADE = 10**4


def read_topics(source: Source, schema: Schema = TOPICS) -> dict[str, str]:
    """Each topic's text by its id, in the file's order."""
    topics: dict[str, str] = {}
    batches: list[Rows] = []
    for rows in sources.read(source, schema):
        batches.append(rows)
        for row, (qid, text) in enumerate(zip(rows.ids(), rows.texts(), strict=True)):
            if qid in topics:
                earlier = next(batch for batch in batches if qid in batch.ids())
                first = earlier.origin.place(earlier.lines[earlier.ids().index(qid)])
                raise repeated("topic id", qid, first, rows.origin.place(rows.lines[row]))
            topics[qid] = text
    if not topics:
        raise sources.nothing_in(source, schema)
    return topics


def read_qrels(source: Source, schema: Schema = QRELS) -> Qrels:
    qrels: Qrels = {}
    for rows in sources.read(source, schema):
        grades = rows.whole_numbers("grade", -_MAX_GRADE, _MAX_GRADE)
        for row, (qid, docid, grade) in enumerate(zip(rows.ids("query"), rows.ids("passage"), grades, strict=True)):
            if (earlier := qrels.setdefault(qid, {}).setdefault(docid, grade)) != grade:
                raise rows.error(row, f"grades {docid!r} {grade} for {qid!r}, and an earlier line {earlier}; keep one")
    if not qrels:
        raise sources.nothing_in(source, schema)
    return qrels


def read_teacher(source: Source, schema: Schema = TEACHER) -> Iterator[tuple[str, str, float]]:
    """A query's id, a passage's id and a teacher's score for them."""
    for rows in sources.read(source, schema):
        sides = [("passage", "score"), ("other", "other score")][: 1 + ("other" in rows.columns)]
        scored = (zip(rows.ids("query"), rows.ids(ids), rows.numbers(scores), strict=True) for ids, scores in sides)
        yield from chain.from_iterable(zip(*scored, strict=True))


def read_pairs(source: Source, schema: Schema = PAIRS) -> Iterator[tuple[str, str, int]]:
    """Query, passage and how many times they were seen together. A count or grade of 0 is no pair."""
    for rows in sources.read(source, schema):
        ones = [1] * len(rows.lines)
        counts = rows.whole_numbers("count", 0, MAX_COUNT) if "count" in rows.columns else ones
        grades = rows.numbers("grade") if "grade" in rows.columns else ones
        for query, text, count, grade in zip(rows.columns["query"], rows.texts(), counts, grades, strict=True):
            if count and grade > 0:
                yield query, text, count
