"""A collection and a table to JSONL shards."""

import re
import socket
import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from count2query.formats import sources
from count2query.formats.parts import Part
from count2query.formats.schemas import COLLECTION, Schema
from count2query.formats.sources import Source
from count2query.jobs import publishing, tasks, unique_ids
from count2query.jobs.publishing import Kind, Location, Workspace
from count2query.jobs.tasks import Finished
from count2query.jobs.workers import Needs, Workers, working
from expander import manifest, shards, table_files
from expander.analyzers import PROBE
from expander.errors import InputError
from expander.manifest import EMPTY, TABLE_FOLDER, Manifest, Settings, Totals
from expander.table import Table

SHARD = "shard.jsonl"
TABLE_FILES = "|".join(map(re.escape, table_files.FILES))
TABLE_COPY = f"{TABLE_FOLDER}(/({TABLE_FILES}))?"
SHARDS = Kind(
    "expanded documents", (manifest.SHARDS, EMPTY), rf"manifest\.json|empty\.ndjson|shard-\d+\.jsonl|{TABLE_COPY}"
)


@dataclass(frozen=True)
class Expansion:
    """What each task needs."""

    table: Table
    settings: Settings
    sharers: int  # tasks that run in one process at a time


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
        finished, totals = run_parts(expand_part, collection, schema, expansion, workspace, workers)
        files: dict[str, dict[str, int]] = {}
        for folder, result in finished:
            if documents := result["totals"]["documents"]:
                name = f"shard-{len(files):05}.jsonl"
                files[name] = {
                    "documents": documents,
                    "bytes": (folder / SHARD).stat().st_size,
                    "crc32": result["crc32"],
                }
                publishing.link(folder / SHARD, workspace.staged / name)
        (workspace.staged / EMPTY).write_bytes(b"".join((folder / EMPTY).read_bytes() for folder, _ in finished))
        Manifest(expansion.settings, totals, files).write(workspace.staged / manifest.SHARDS)
    return totals


def prepare(
    table: Table | Location, m: int | None, store_text: bool, workspace: Workspace, workers: Workers
) -> Expansion:
    """Load the table, and copy it into the output so that this stands alone."""
    loaded = table if isinstance(table, Table) else Table.load(table)
    table_files.write(loaded, workspace.staged / TABLE_FOLDER)
    words = sorted({*PROBE.split(), *(word for example in loaded.examples[:5] for word in example.text.split())})
    settings = Settings(
        analyzer=loaded.analyzer.describe(),
        probe={word: loaded.analyzer.terms(word) for word in words},
        table=table_files.fingerprint(workspace.staged / TABLE_FOLDER),
        method=loaded.weighting.method,
        scale=loaded.weighting.scale,
        gamma=loaded.weighting.gamma,
        m=loaded.new_terms(m),
        store_text=store_text,
    )
    return Expansion(loaded, settings, workers.threads_per_process)


def run_parts(
    task: Callable[[Part, Path, Expansion], dict[str, Any]],
    collection: Source,
    schema: Schema,
    expansion: Expansion,
    workspace: Workspace,
    workers: Workers,
    watch: Callable[[int], object] = int,
) -> tuple[list[Finished], Totals]:
    """`watch` sees the number of documents so far, and may stop the job."""
    workers.check(
        Needs(workspace.parts, sources.paths(collection, schema), expansion.table.analyzer, task is not expand_part)
    )
    pieces, size = tasks.split(collection, schema, workers, workspace.parts)
    finished, totals = [], Totals()
    for part in tasks.run(
        task, pieces, expansion, settings=asdict(expansion.settings), workers=workers, folder=workspace.parts,
        label="passages", total=size,
    ):  # fmt: skip
        finished.append(part)
        totals += Totals(**part.result["totals"])
        watch(totals.documents)
    if totals.empty and not totals.documents:
        raise InputError(f"{sources.name_of(collection)}: no passage holds a word; check which column is the text")
    if not totals.documents:
        raise sources.nothing_in(collection, schema)
    unique_ids.check([folder for folder, _ in finished])
    return finished, totals


def expand_part(part: Part, folder: Path, expansion: Expansion) -> dict[str, Any]:
    totals, checksum, settings = Totals(), 0, expansion.settings
    settings.checked_analyzer(Path(socket.gethostname()))  # a worker may have joined since the job began
    with (folder / SHARD).open("wb") as shard, (folder / EMPTY).open("wb") as empty:
        for rows in unique_ids.noting(part, folder):
            texts = rows.texts()
            expanded = expansion.table.expand_batch(texts, settings.m)
            lines, added = shards.lines(rows.columns["id"], expanded, texts if settings.store_text else None)
            shard.write(lines)
            for row in np.flatnonzero(expanded.body_postings == 0).tolist():
                empty.write(orjson.dumps({"id": rows.columns["id"][row], "body": ""}) + b"\n")
            totals, checksum = totals + added, zlib.crc32(lines, checksum)
    return {"totals": asdict(totals), "crc32": checksum}
