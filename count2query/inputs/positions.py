"""What the columns of a file with no header are, by their places. A sample that belies those places is refused.

The errors have no place yet.
"""

import re
from collections.abc import Sequence

from count2query.inputs.rows import is_number
from count2query.inputs.schemas import QRELS, RUN, Schema
from expander.errors import InputError

type Sample = Sequence[Sequence[str]]

ITERATIONS = {"0", "Q0"}  # the second column of TREC's runs and judgments, nearly always
has_digit = re.compile(r"\d").search
_is_sentence = re.compile(r"\S+\s+\S+\s+\S|[?？]$").search
_is_grade = re.compile(r"-?[0-4]").fullmatch


def unnamed_columns(sample: Sample, schema: Schema, tabs_are_text: bool) -> Sequence[str]:
    """The names that the columns go by."""
    width = len(sample[0])
    numbered = [str(number) for number in range(1, width + 1)]
    starts_with_id = "id" in schema.roles and schema.named.get("id") in (None, ["1"])
    if tabs_are_text and starts_with_id and "text" not in schema.named:
        _check_topics_have_one_text(sample, schema)
        numbered = numbered[:2]
    if any(name.isdecimal() for names in schema.named.values() for name in names):
        return _counted_by_user(numbered, sample, schema)
    if "id" in schema.roles and width > 1:
        _check_first_column_is_ids(sample, schema)
        width = len(numbered)
    if schema.kind == "pairs" and width > 2 and not is_count(sample[0][-1]):
        return [*schema.positions[2], *numbered[2:]]  # a query, its passage, and negatives
    if schema.kind == "pairs" and tabs_are_text and (len(sample) == 1 or min(map(len, sample)) <= 3):
        width = min(width, 3)  # a passage holds a tab. If every line had more columns, they might be negatives.
    if width not in schema.positions:
        wanted = " or ".join(f"{count} ({', '.join(names)})" for count, names in schema.positions.items())
        raise InputError(f"has {width} columns, and {schema.kind} have {wanted}; mend it, or add a header row")
    check_usual_order(sample, schema)
    return schema.positions[width]


def _counted_by_user(numbered: list[str], sample: Sample, schema: Schema) -> list[str]:
    """The columns that no flag names keep their usual roles."""
    usual = schema.positions.get(len(numbered), [])
    if schema.free_text and not (usual and is_count(sample[0][-1])):
        usual = schema.positions[2]
    taken = {name for names in schema.named.values() for name in names}
    kept = {i: name for i, name in enumerate(usual) if schema.role_of(name) not in schema.named}
    return [number if number in taken else kept.get(i, number) for i, number in enumerate(numbered)]


def is_count(cell: str) -> bool:
    """Or a number that is no good count, which is then refused as that."""
    return is_number(cell.replace(",", ""))


def _check_topics_have_one_text(sample: Sample, schema: Schema) -> None:
    """A title and a body make one passage, but a query and its answer or its narrative do not make one query."""
    has_more = all("".join(row[2:]).strip() for row in sample) and sum(len(row) - 2 for row in sample) > 1
    if schema.kind == "topics" and schema.format is None and has_more:
        by_flag = schema.offer("text", ", or count the columns, as in {} 2")
        by_flag += schema.offer("format", ", or give {} tsv if it is all one query")
        raise InputError(f"every line has more than an id and a query; add a header row that names those{by_flag}")


def _check_first_column_is_ids(sample: Sample, schema: Schema) -> None:
    if not schema.escape_ids and all(_is_sentence(row[0][:200]) for row in sample):
        cure = "start each line with an id and a tab, or give --escape-ids if these are the ids"
        raise InputError(f"the ids are missing, since the first column is text such as {sample[0][0][:40]!r}; {cure}")
    if not all(len(row) > 2 and row[0].isdecimal() for row in sample):
        return
    could_be_ids = all(len(row[1].split()) == 1 and "://" not in row[1] for row in sample)
    if could_be_ids and (sample[0][0] == "0" or all(has_digit(row[1]) for row in sample)):
        by_flags = schema.offer("id", ", or give {0} 1 if not, and {0} 2") + schema.offer("text", " {} 3 if so")
        problem = "the first column may be row numbers, with the ids in the second"
        raise InputError(f"{problem}; add a header row that names 'id' and 'text'{by_flags}")


def check_usual_order(records: Sample, schema: Schema) -> None:
    """Runs and judgments are all ids and numbers, so columns in another order would be read without a hitch."""
    if schema.kind not in (RUN.kind, QRELS.kind) or not records or len(records[0]) < 4:
        return
    records = [row for row in records if len(row) == len(records[0])]
    if problem := _other_order(records, schema):
        names = "qid, docid and " + ("grade" if schema.kind == QRELS.kind else "score")
        raise InputError(f"{problem}; start it with a header row that names each column, with {names} among them")


def _other_order(records: Sample, schema: Schema) -> str | None:
    first, second, third = ([row[column] for row in records] for column in range(3))
    has_iterations = set(second) <= ITERATIONS
    if not has_iterations and counts_from(0, first) and len(set(third)) > 1:
        return "the first column may be row numbers"
    if schema.kind == QRELS.kind:
        return "the third column may be the grades" if not has_iterations and all(map(_is_grade, third)) else None
    names = schema.positions[len(records[0])]
    topic = [row for row in records if row[0] == first[0]]
    ranks, scores = ([row[names.index(name)] for row in topic] for name in ("rank", "score"))
    if len(topic) > 1 and ranks != scores and (counts_from(0, scores) or counts_from(1, scores)):
        return "the scores count up, so they may be the ranks"
    return None


def counts_from(start: int, values: Sequence[str | float]) -> bool:
    return all(value in (number, str(number)) for number, value in enumerate(values, start))
