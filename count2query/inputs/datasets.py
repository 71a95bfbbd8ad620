"""Passages, topics and judgments from ir_datasets, and what it knows of how they are judged."""

import re
from collections.abc import Iterator
from typing import Any

from count2query.inputs import records
from count2query.inputs.columns import as_json
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import RECORD_COLUMN, Schema, with_record_column
from expander.errors import InputError, first_line

# Pyserini's names for topics and judgments, past and present, as patterns.
PYSERINI_NAMES = {
    r"msmarco(-v1)?-passage[.-]dev(-subset)?": "msmarco-passage/dev/small",
    r"msmarco(-v1)?-doc[.-]dev": "msmarco-document/dev",
    r"msmarco-v2-passage[.-]dev": "msmarco-passage-v2/dev1",
    r"msmarco-v2-passage[.-]dev2": "msmarco-passage-v2/dev2",
    r"msmarco-v2-doc[.-]dev": "msmarco-document-v2/dev1",
    r"msmarco-v2-doc[.-]dev2": "msmarco-document-v2/dev2",
    r"dl(19|20)(-passage)?": r"msmarco-passage/trec-dl-20\1/judged",
    r"dl(19|20)-doc": r"msmarco-document/trec-dl-20\1/judged",
    r"dl(21|22)(-passage)?": r"msmarco-passage-v2/trec-dl-20\1/judged",
    r"dl(21|22)-doc": r"msmarco-document-v2/trec-dl-20\1/judged",
    r"dl23(-passage)?": "msmarco-passage-v2/trec-dl-2023",
    r"beir-v1\.0\.0-cqadupstack-(\w+)[.-]test": r"beir/cqadupstack/\1",
    r"beir-v1\.0\.0-webis-touche2020[.-]test": "beir/webis-touche2020/v2",
    r"beir-v1\.0\.0-(arguana|climate-fever|nq|scidocs|trec-covid)[.-]test": r"beir/\1",
    r"beir-v1\.0\.0-([\w-]+)[.-]test": r"beir/\1/test",
}
# The lowest grade that counts as relevant, where a set's official measures do not say, or say it for only some.
_MIN_GRADES = {r"antique/.*": 3, r"msmarco-document.*": 1, r"msmarco-passage.*/trec-dl.*": 2}
_HOLDS = {"passages": "docs", "topics": "queries", "judgments": "qrels"}


def dataset_id(name: str) -> str:
    for pattern, target in PYSERINI_NAMES.items():
        if found := re.fullmatch(pattern, name):
            return found.expand(target)
    return name


def load(name: str, schema: Schema) -> Any:
    if schema.kind not in _HOLDS:
        raise InputError(f"{name}: no such file or folder; check the path")
    import ir_datasets

    try:
        dataset = ir_datasets.load(dataset_id(name))
    except KeyError:
        raise InputError(f"{name}: no such file, folder or ir_datasets id; check the spelling") from None
    if not dataset.has(_HOLDS[schema.kind]):
        raise InputError(f"{name}: this data set has no {schema.kind}; name one of its parts that has")
    return dataset


def official_measures(dataset: Any) -> list[str]:
    """None for a file, or for a set that names none."""
    return list(dataset.documentation().get("official_measures", ())) if hasattr(dataset, "documentation") else []


def min_grade(name: str, dataset: Any) -> int | None:
    """The lowest grade that the set's makers count as relevant, if we know of one."""
    for pattern, grade in _MIN_GRADES.items() if dataset else ():
        if re.fullmatch(pattern, dataset_id(name)):
            return grade
    return max(map(int, re.findall(r"rel=(\d+)", " ".join(official_measures(dataset)))), default=None)


def read(name: str, dataset: Any, schema: Schema) -> Iterator[Rows]:
    return records.read_objects(_records(name, dataset, schema), Origin(name, "record"), with_record_column(schema))


def _records(name: str, dataset: Any, schema: Schema) -> Iterator[dict[str, Any]]:
    names_text = "text" in schema.named or "title" in schema.named
    for item in _items(name, dataset, schema):
        if schema.kind == "judgments" or names_text or not hasattr(item, "default_text"):
            yield item._asdict()
        else:
            ids = {field: getattr(item, field, "") for field in schema.named.get("id", ())} or {"id": item[0]}
            yield {
                **ids,
                "text": item.default_text(),
                **({RECORD_COLUMN: as_json(item._asdict())} if schema.keeps_records else {}),
            }


def _items(name: str, dataset: Any, schema: Schema) -> Iterator[Any]:
    try:
        yield from getattr(dataset, f"{_HOLDS[schema.kind]}_iter")()
    except Exception as error:  # a download may raise anything
        raise InputError(
            f"{name}: ir_datasets cannot supply it ({first_line(error)}); check the network, or give a file"
        ) from error
