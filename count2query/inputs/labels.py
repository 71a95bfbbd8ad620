"""Topics, judgments and training pairs, read whole."""

from collections.abc import Iterator
from itertools import chain

from count2query.inputs.rows import Rows, repeated
from count2query.inputs.schemas import PAIRS, QRELS, TEACHER, TOPICS
from count2query.inputs.sources import Input, Source, resolve

type Qrels = dict[str, dict[str, int]]

MAX_COUNT = 10**9
_MAX_GRADE = 10**4


def read_topics(source: Source | Input) -> dict[str, str]:
    """Each topic's text by its id, in the file's order."""
    source = resolve(source, TOPICS)
    topics: dict[str, str] = {}
    batches: list[Rows] = []
    for rows in source.read():
        batches.append(rows)
        for row, (qid, text) in enumerate(zip(rows.ids(), rows.texts(), strict=True)):
            if qid in topics:
                earlier = next(batch for batch in batches if qid in batch.ids())
                first = earlier.origin.place(earlier.lines[earlier.ids().index(qid)])
                raise repeated("topic id", qid, first, rows.origin.place(rows.lines[row]))
            topics[qid] = text
    if not topics:
        raise source.empty_error()
    return topics


def read_qrels(source: Source | Input) -> Qrels:
    source = resolve(source, QRELS)
    qrels: Qrels = {}
    for rows in source.read():
        grades = rows.whole_numbers("grade", -_MAX_GRADE, _MAX_GRADE)
        for row, (qid, docid, grade) in enumerate(zip(rows.ids("query"), rows.ids("passage"), grades, strict=True)):
            if (earlier := qrels.setdefault(qid, {}).setdefault(docid, grade)) != grade:
                raise rows.error(row, f"grades {docid!r} {grade} for {qid!r}, and an earlier line {earlier}; keep one")
    if not qrels:
        raise source.empty_error()
    return qrels


def read_teacher(source: Source | Input) -> Iterator[tuple[str, str, float]]:
    """A query's id, a passage's id and a teacher's score for them."""
    for rows in resolve(source, TEACHER).read():
        sides = [("passage", "score"), ("other", "other score")][: 1 + ("other" in rows.columns)]
        scored = (zip(rows.ids("query"), rows.ids(ids), rows.numbers(scores), strict=True) for ids, scores in sides)
        yield from chain.from_iterable(zip(*scored, strict=True))


def read_pairs(source: Source | Input) -> Iterator[tuple[str, str, int]]:
    """Query, passage and how many times they were seen together. A count or grade of 0 is no pair."""
    for rows in resolve(source, PAIRS).read():
        ones = [1] * len(rows.lines)
        counts = rows.whole_numbers("count", 0, MAX_COUNT) if "count" in rows.columns else ones
        grades = rows.numbers("grade") if "grade" in rows.columns else ones
        for query, text, count, grade in zip(rows.columns["query"], rows.texts(), counts, grades, strict=True):
            if count and grade > 0:
                yield query, text, count
