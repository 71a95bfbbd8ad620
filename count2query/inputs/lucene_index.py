"""A Lucene index as a collection: the documents that a stock Pyserini index, or one of ours, stores."""

import json
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from count2query.inputs import records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import RECORD_COLUMN, Schema, with_record_column
from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST
from lucene_fields.documents import StoredFields


def is_index(path: Path) -> bool:
    return path.is_dir() and any(path.glob("segments_*")) and any(path.glob("_*.si"))


def read(folder: Path, schema: Schema) -> Iterator[Rows]:
    """A raw document that is a JSON object is read as any other record is, but under the id that the index has."""
    from lucene_fields.reader import IndexReader  # it loads Numba, which `eval` need not wait for

    if "id" in schema.named:
        raise InputError(f"{folder}: is an index, which has its own ids; leave out --id-column")
    is_ours, with_id = (folder / INDEX_MANIFEST).exists(), replace(schema, named={**schema.named, "id": ["id"]})
    with closing(IndexReader(folder)) as reader:
        found = (_as_record(stored, folder, is_ours, schema) for batch in reader.all_stored() for stored in batch)
        yield from records.read_objects(found, Origin(str(folder), "document"), with_record_column(with_id))


def _as_record(stored: StoredFields, folder: Path, is_ours: bool, schema: Schema) -> dict[str, Any]:
    docid, raw, contents = stored
    # With `--store-text` alone, our raw field is the text, whatever it looks like.
    is_record = contents is not None if is_ours else (raw or "").lstrip().startswith("{")
    own = {"id": docid, RECORD_COLUMN: raw} if is_record and schema.keeps_records else {"id": docid}
    if is_record and (contents is None or schema.named):
        with suppress(ValueError, RecursionError):
            return json.loads(raw, strict=False) | own
    if contents is None and (raw is None or (raw.lstrip().startswith("<") and not is_ours)):
        problem = "stores no text" if raw is None else "stores only markup"
        flag = "--store-text" if is_ours else "--storeRaw or --storeContents" if raw is None else "--storeContents"
        raise InputError(f"{folder}: {problem}; give the collection's own files, or build that index again with {flag}")
    return {"id": docid, "contents": stored.text} | own
