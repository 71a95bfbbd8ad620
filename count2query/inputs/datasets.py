"""Passages, topics and judgments from ir_datasets."""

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
    # A year alone has all its topics, since some are judged only for passages and some only for documents.
    r"dl(19|20)": r"msmarco-passage/trec-dl-20\1",
    r"dl(2[123])": r"msmarco-passage-v2/trec-dl-20\1",
    r"dl(19|20)-passage": r"msmarco-passage/trec-dl-20\1/judged",
    r"dl(19|20)-doc": r"msmarco-document/trec-dl-20\1/judged",
    r"dl(2[123])-passage": r"msmarco-passage-v2/trec-dl-20\1/judged",
    r"dl(2[123])-doc": r"msmarco-document-v2/trec-dl-20\1/judged",
    r"beir-v1\.0\.0-cqadupstack-(\w+)[.-]test": r"beir/cqadupstack/\1",
    r"beir-v1\.0\.0-webis-touche2020[.-]test": "beir/webis-touche2020/v2",
    r"beir-v1\.0\.0-(arguana|climate-fever|nq|scidocs|trec-covid)[.-]test": r"beir/\1",
    r"beir-v1\.0\.0-([\w-]+)[.-]test": r"beir/\1/test",
}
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


def read(name: str, dataset: Any, schema: Schema) -> Iterator[Rows]:
    return records.read_objects(_records(name, dataset, schema), Origin(name, "record"), with_record_column(schema))


def _records(name: str, dataset: Any, schema: Schema) -> Iterator[dict[str, Any]]:
    names_text = "text" in schema.named or "title" in schema.named
    try:
        for item in getattr(dataset, f"{_HOLDS[schema.kind]}_iter")():
            if schema.kind == "judgments" or names_text or not hasattr(item, "default_text"):
                yield item._asdict()
                continue
            ids = {field: getattr(item, field, "") for field in schema.named.get("id", ())} or {"id": item[0]}
            whole = {RECORD_COLUMN: as_json(item._asdict())} if schema.keeps_records else {}
            yield ids | {"text": item.default_text()} | whole
    except Exception as error:  # a download may raise anything
        problem = f"ir_datasets cannot supply it ({first_line(error)})"
        raise InputError(f"{name}: {problem}; check the network, or give a file") from error
