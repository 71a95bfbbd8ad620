"""A Lucene index as a collection: the documents that a stock Pyserini index, or one of ours, stores."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from count2query.inputs import records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST


def is_index(path: Path) -> bool:
    return path.is_dir() and any(path.glob("segments_*")) and any(path.glob("_*.si"))


def read(folder: Path, schema: Schema) -> Iterator[Rows]:
    """A raw document that is a JSON object is read as any other record is, but under the id that the index has."""
    from lucene_fields.reader import IndexReader  # it loads Numba, which `eval` need not wait for

    origin, done = Origin(str(folder), "document"), 0
    if "id" in schema.named:
        raise InputError(f"{folder}: is an index, which has its own ids; leave out --id-column")
    is_ours, schema = (folder / INDEX_MANIFEST).exists(), replace(schema, named={**schema.named, "id": ["id"]})
    with closing(IndexReader(folder)) as reader:
        for batch in reader.all_stored():
            numbers = range(done + 1, done + len(batch) + 1)
            found = [_as_record(*stored, is_ours, schema) for stored in batch]
            if None in found:
                raise origin.error(numbers[found.index(None)], _no_text(batch[found.index(None)].raw, is_ours))
            rows = records.from_mappings(found, numbers, origin, schema)
            if schema.keeps_records:
                stored_records = (_stored_record(stored.raw, stored.contents, is_ours) for stored in batch)
                made = rows.columns["record"]
                rows.columns["record"] = [own or other for own, other in zip(stored_records, made, strict=True)]
            yield rows
            done += len(batch)


def _stored_record(raw: str | None, contents: str | None, is_ours: bool) -> str | None:
    """With `--store-text` alone, our raw field is the text, whatever it looks like."""
    is_record = contents is not None if is_ours else raw is not None and raw.lstrip().startswith("{")
    return raw if is_record else None


def _as_record(docid: str, raw: str | None, contents: str | None, is_ours: bool, schema: Schema) -> Any:
    record = _stored_record(raw, contents, is_ours)
    if record is not None and (contents is None or schema.named.keys() - {"id"}):
        with suppress(ValueError, RecursionError):
            return {**json.loads(record, strict=False), "id": docid}
    if contents is None and (raw is None or (raw.lstrip().startswith("<") and not is_ours)):
        return None
    return {"id": docid, "contents": raw if contents is None else contents}


def _no_text(raw: str | None, is_ours: bool) -> str:
    if raw is not None:
        return "stores only markup; give the collection's own files, or build that index again with --storeContents"
    flag = "--store-text" if is_ours else "--storeRaw or --storeContents"
    return f"stores no text; give the collection's own files, or build that index again with {flag}"
