"""A collection and a table to JSONL shards."""

import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

from count2query.formats.parts import Part
from count2query.formats.schemas import COLLECTION
from count2query.formats.sources import Source
from count2query.jobs import disk, publishing
from count2query.jobs.expanding import TABLE_COPY, ExpandedPart, Expansion, prepare, run_parts
from count2query.jobs.locations import Kind, Location
from count2query.jobs.workers import working
from expander import json_files, manifest, shards
from expander.manifest import EMPTY, Manifest, Totals
from expander.table import Table

_SHARD = "shard.jsonl"
SHARDS = Kind(
    "expanded documents", (manifest.SHARDS, EMPTY), rf"manifest\.json|empty\.ndjson|shard-\d+\.jsonl|{TABLE_COPY}"
)


def expand(
    collection: Source,
    table: Table | Location,
    output: Location,
    *,
    m: int | None = None,
    store_text: bool = False,
    overwrite: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Totals:
    """Write the collection as `output/*.jsonl`, a line of `id`, `body` and `exp` for each passage."""
    schema = COLLECTION.with_options(encoding, id=id_column, text=text_column)
    with publishing.folder(output, SHARDS, overwrite) as workspace, working(threads, scheduler) as workers:
        expansion = prepare(table, m, store_text, workspace, workers)
        finished, totals = run_parts(_expand_part, collection, schema, expansion, workspace, workers)
        files: dict[str, dict[str, int]] = {}
        for folder, result in finished:
            if documents := result["totals"]["documents"]:
                name = f"shard-{len(files):05}.jsonl"
                files[name] = {
                    "documents": documents,
                    "bytes": (folder / _SHARD).stat().st_size,
                    "crc32": result["crc32"],
                }
                disk.link(folder / _SHARD, workspace.staged / name)
        (workspace.staged / EMPTY).write_bytes(b"".join((folder / EMPTY).read_bytes() for folder, _ in finished))
        Manifest(expansion.settings, totals, files).write(workspace.staged / manifest.SHARDS)
    return totals


def _expand_part(part: Part, folder: Path, expansion: Expansion) -> dict[str, Any]:
    expanded, checksum = ExpandedPart(part, folder, expansion), 0
    with (folder / _SHARD).open("wb") as shard:
        for lines in map(shards.lines, expanded):
            shard.write(lines)
            checksum = zlib.crc32(lines, checksum)
    json_files.write_lines(folder / EMPTY, ({"id": docid, "body": ""} for docid in expanded.empty_ids))
    return {"totals": asdict(expanded.totals), "crc32": checksum}
