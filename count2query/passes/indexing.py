"""The pass that `index` makes: each part of a collection, or each shard, becomes Lucene segments."""

from collections.abc import Iterable, Iterator
from dataclasses import asdict
from itertools import batched
from pathlib import Path
from typing import Any

import orjson

from count2query.execution import tasks
from count2query.execution.parts import Part
from count2query.execution.workers import WorkerNeeds, Workers
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.sources import Input
from count2query.passes import recording
from count2query.passes.expansion import ExpandedPart, ExpansionJob
from expander.analysis.suitability import check_language
from expander.paths import copy_files
from expander.shards.folder import Shard, ShardFolder
from lucene_fields import segments
from lucene_fields.index import IndexFolder, NewSegments, check_fits

_SEGMENTS = "segments"  # in a part's folder
_IDS_AT_ONCE = 1024

# The segments, and their passages' ids, which are read only if they are needed.
type Indexed = tuple[NewSegments, Iterable[Rows]]


def index_collection(
    collection: Input, job: ExpansionJob, base: IndexFolder | None, workers: Workers, parts_folder: Path
) -> Indexed:
    """`base` is the index that they will be appended to."""
    if base:
        base.check_appendable(job.settings)
    finished, totals = job.run(
        _index_part, collection, workers, parts_folder, java=True, is_append=bool(base), check_count=check_fits
    )
    ids = (rows for part in finished for rows in recording.recorded_ids(part.folder))
    return NewSegments([part.folder / _SEGMENTS for part in finished], job.settings, totals, job.table.method), ids


def _index_part(part: Part, folder: Path, job: ExpansionJob) -> dict[str, Any]:
    expanded = ExpandedPart(part, folder, job)
    segments.write_segments(expanded, folder / _SEGMENTS, job.threads_per_process)
    return expanded.finish()


def index_shards(
    folder: ShardFolder,
    language: str | None,
    table_copy: Path,
    base: IndexFolder | None,
    workers: Workers,
    parts_folder: Path,
) -> Indexed:
    manifest = folder.read_manifest()
    check_language(manifest.settings.checked_analyzer(folder.path), language, folder.path)
    if base:
        base.check_appendable(manifest.settings)
    check_fits(manifest.totals.documents)
    shards = folder.shards(manifest)
    copy_files(folder.table, table_copy)

    paths = [shard.path for shard in shards]
    workers.check(WorkerNeeds(parts_folder, paths, java=True))
    finished = tasks.run(
        _index_shard, shards, workers.threads_per_process, settings=asdict(manifest.settings), workers=workers,
        folder=parts_folder, label="shards", total=sum(shard.size for shard in shards),
    )  # fmt: skip
    new = NewSegments([part.folder / _SEGMENTS for part in finished], manifest.settings, manifest.totals)
    return new, (rows for path in [*paths, folder.empty_passages] for rows in _ids_in(path))


def _ids_in(shard: Path) -> Iterator[Rows]:
    with shard.open("rb") as lines:
        for batch in batched(enumerate(lines, 1), _IDS_AT_ONCE, strict=False):
            ids = [orjson.loads(line)["id"] for _, line in batch]
            yield Rows(Origin(str(shard)), [number for number, _ in batch], {"id": ids})


def _index_shard(shard: Shard, folder: Path, threads_per_process: int) -> dict[str, Any]:
    segments.write_segments(shard.read(), folder / _SEGMENTS, threads_per_process)
    return {}
