"""Index the folder of shards that `expand` wrote."""

import shutil
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from count2query.formats import sources
from count2query.formats.schemas import COLLECTION
from count2query.jobs import tasks
from count2query.jobs.joining import SEGMENTS, Built, check_fits, check_same
from count2query.jobs.publishing import Workspace
from count2query.jobs.workers import Needs, Workers
from expander import manifest, shards, table_files
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER, Manifest, Settings
from lucene_fields import indexer


@dataclass(frozen=True)
class _Shard:
    path: Path
    size: int
    crc32: int

    def fingerprint(self) -> str:
        return f"{self.crc32:08x}{self.size:x}"


def index_shards(folder: Path, target: Path, old: Settings | None, workspace: Workspace, workers: Workers) -> Built:
    described = Manifest.read(folder / manifest.SHARDS)
    described.settings.checked_analyzer(folder)
    check_same(target, old, described.settings)
    check_fits(described.totals.documents)
    names = {path.name for path in folder.glob("*.jsonl")}
    if odd := sorted(names ^ described.files.keys()):
        raise InputError(f"{folder / odd[0]}: was added or removed after `expand`; run that again")
    if table_files.fingerprint(folder / TABLE_FOLDER) != described.settings.table:
        raise InputError(f"{folder / TABLE_FOLDER}: was changed after `expand`; run that again")
    shutil.copytree(folder / TABLE_FOLDER, workspace.staged / TABLE_FOLDER, copy_function=shutil.copyfile)
    found = [
        _Shard((folder / name).absolute(), about["bytes"], about["crc32"]) for name, about in described.files.items()
    ]
    workers.check(Needs(workspace.parts, [shard.path for shard in found], java=True))
    finished = tasks.run(
        _index_shard, found, workers.threads_per_process, settings=asdict(described.settings), workers=workers,
        folder=workspace.parts, label="shards", total=sum(shard.size for shard in found),
    )  # fmt: skip
    schema = COLLECTION.with_options(id="id", text="body")
    paths = [*(shard.path for shard in found), folder / manifest.EMPTY]
    ids = (rows for path in paths for rows in sources.read(path, schema))
    return Built(described.settings, [part for part, _ in finished], described.totals, ids)


def _index_shard(shard: _Shard, folder: Path, sharers: int) -> dict[str, Any]:
    checksum = 0
    with shard.path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
        if checksum != shard.crc32:
            raise InputError(f"{shard.path}: was edited or cut short after `expand`; run that again")
        file.seek(0)
        indexer.index(shards.read(file), folder / SEGMENTS, sharers)
    return {}
