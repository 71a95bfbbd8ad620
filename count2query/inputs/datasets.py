"""Passages, topics and judgments from ir_datasets."""

from collections.abc import Iterator
from typing import Any

from count2query.inputs import records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError, first_line

PYSERINI_NAMES = {
    "msmarco-passage-dev-subset": "msmarco-passage/dev/small",
    "dl19-passage": "msmarco-passage/trec-dl-2019/judged",
    "dl20": "msmarco-passage/trec-dl-2020/judged",
    "dl20-passage": "msmarco-passage/trec-dl-2020/judged",
}
_HOLDS = {"passages": "docs", "topics": "queries", "judgments": "qrels"}


def load(name: str, schema: Schema) -> Any:
    if schema.kind not in _HOLDS:
        raise InputError(f"{name}: no such file or folder; check the path")
    import ir_datasets

    try:
        dataset = ir_datasets.load(PYSERINI_NAMES.get(name, name))
    except KeyError:
        raise InputError(f"{name}: no such file, folder or ir_datasets id; check the spelling") from None
    if not dataset.has(_HOLDS[schema.kind]):
        raise InputError(f"{name}: this data set has no {schema.kind}; name one of its parts that has")
    return dataset


def read(name: str, dataset: Any, schema: Schema) -> Iterator[Rows]:
    return records.read_objects(_items(name, dataset, schema), Origin(name, "record"), schema)


def _items(name: str, dataset: Any, schema: Schema) -> Iterator[Any]:
    try:
        for item in getattr(dataset, f"{_HOLDS[schema.kind]}_iter")():
            if schema.kind == "judgments":
                yield {"query_id": item.query_id, "docid": item.doc_id, "relevance": item.relevance}
            elif not schema.unnamed:  # the user named the columns
                yield item._asdict()
            else:
                yield {"id": item[0], "text": item.default_text()}
    except Exception as error:  # a download may raise anything
        raise InputError(
            f"{name}: ir_datasets cannot supply it ({first_line(error)}); check the network, or give a file"
        ) from error
