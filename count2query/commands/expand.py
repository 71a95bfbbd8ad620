"""A collection and a table to JSONL shards."""

import re
from pathlib import Path
from typing import Any, Unpack

from count2query.commands.preparing import prepare_expansion
from count2query.commands.rebuilding import SourceIndex
from count2query.execution.parts import Part
from count2query.execution.starting import start_workers
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import COLLECTION
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.passes.expansion import TABLE_COPY_PATTERN, ExpandedPart, ExpansionJob
from expander import json_files
from expander.errors import InputError
from expander.manifest import EMPTY_PASSAGES, SHARDS_MANIFEST, Totals
from expander.neural.encoder import EncoderSource
from expander.paths import Location, link
from expander.shards.folder import SHARD_PATTERN, Shard, ShardFolder
from expander.tables.table import Table

_PART_SHARD = "shard.jsonl"
SHARDS = FolderKind(
    "expanded documents",
    (SHARDS_MANIFEST, EMPTY_PASSAGES),
    "|".join([re.escape(SHARDS_MANIFEST), re.escape(EMPTY_PASSAGES), SHARD_PATTERN, TABLE_COPY_PATTERN]),
)


def expand(
    collection: Source,
    table: Table | Location | None = None,
    output: Location | None = None,
    *,
    encoder: EncoderSource | None = None,
    language: str | None = None,
    m: int | None = None,
    store_text: bool | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    **reading: Unpack[ReadKeywords],
) -> Totals:
    """Write the collection as `output/*.jsonl`, a line of `id`, `body` and `exp` for each passage.

    With no `table`, one is learned from the collection, with the help of any `encoder`.
    """
    if output is None:
        raise InputError("give --output")
    files = ReadOptions(**reading)
    passages, source = files.main(collection, COLLECTION), SourceIndex.of(collection)
    store_text = bool(source) if store_text is None else store_text  # an index that is a collection stores its text
    files.refuse_unused()
    with publishing.folder(output, SHARDS, overwrite) as workspace, start_workers(threads, scheduler) as workers:
        staged = ShardFolder(workspace.staged)
        job, passages = prepare_expansion(
            passages, source, table, encoder, language, m, store_text, staged.table, workers, workspace.parts
        )
        finished, totals = job.run(_expand_part, passages, workers, workspace.parts)
        shards: list[Shard] = []
        for folder, result in finished:
            if documents := result["totals"]["documents"]:
                shards.append(Shard(staged.shard_path(len(shards)), documents, result["bytes"], result["crc32"]))
                link(folder / _PART_SHARD, shards[-1].path)
        staged.empty_passages.write_bytes(b"".join((part.folder / EMPTY_PASSAGES).read_bytes() for part in finished))
        staged.write_manifest(job.settings, totals, shards)
    return totals


def _expand_part(part: Part, folder: Path, job: ExpansionJob) -> dict[str, Any]:
    expanded = ExpandedPart(part, folder, job)
    shard = Shard.write(folder / _PART_SHARD, expanded)
    json_files.write_lines(folder / EMPTY_PASSAGES, ({"id": docid, "body": ""} for docid in expanded.empty_ids))
    return {**expanded.finish(), "bytes": shard.size, "crc32": shard.crc32}
