"""A collection, or its expanded shards, to a Lucene index."""

import shutil
import zlib
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from count2query.formats import sources
from count2query.formats.parts import Part
from count2query.formats.schemas import COLLECTION
from count2query.formats.sources import Source
from count2query.jobs import index_folder, publishing, tasks, unique_ids
from count2query.jobs.expand import SHARD, TABLE_COPY, Expansion, expand_part, prepare, run_parts
from count2query.jobs.joining import SEGMENTS, Built, check_fits, check_same, join
from count2query.jobs.publishing import Kind, Location, Workspace
from count2query.jobs.workers import Needs, Workers, working
from expander import manifest, table_files
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER, Manifest, Settings, Totals
from expander.table import Table
from lucene_fields import indexer, jvm

INDEX = Kind(
    "a count2query index", (manifest.INDEX,), rf"count2query\.json|write\.lock|{index_folder.LUCENE_FILE}|{TABLE_COPY}"
)


def build_index(
    collection: Source | None = None,
    table: Table | Location | None = None,
    index: Location | None = None,
    *,
    input: Location | None = None,
    m: int | None = None,
    store_text: bool = False,
    overwrite: bool = False,
    append: bool = False,
    replace_existing: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> Totals:
    """Expand and index `collection` with `table`, or index the `input` folder that `expand` wrote.

    With `append`, the index's own table and settings are the defaults. Returns the totals of the new documents.
    """
    if index is None or (collection is None) == (input is None) or (input is None and table is None and not append):
        raise InputError("give --index, with --collection and --table or with --input")
    if input is not None and (store_text or any(x is not None for x in (table, m, id_column, text_column, encoding))):
        raise InputError("--input is already expanded; give the table and the other settings to `expand`")
    if (append and overwrite) or (replace_existing and not append):
        raise InputError("give --overwrite, --append, or --append with --replace")
    target = Path(index).expanduser()
    with publishing.folder(index, INDEX, overwrite or append) as workspace, working(threads, scheduler) as workers:
        old = Manifest.read(target / manifest.INDEX).settings if append else None
        if old and input is None:
            table = target / TABLE_FOLDER if table is None else table
            m, store_text = old.m if m is None else m, store_text or old.store_text
        if collection is not None and table is not None:
            schema = COLLECTION.with_options(encoding, id=id_column, text=text_column)
            sources.paths(collection, schema)
            jvm.start_java()
            expansion = prepare(table, m, store_text, workspace, workers)
            check_same(target, old, expansion.settings)
            finished, totals = run_parts(_index_part, collection, schema, expansion, workspace, workers, check_fits)
            folders = [folder for folder, _ in finished]
            built = Built(expansion.settings, folders, totals, (r for f in folders for r in unique_ids.noted(f)))
        elif input is not None:
            built = _index_shards(Path(input).expanduser(), target, old, workspace, workers)
        join(built, target if append else None, replace_existing, workspace.staged)
    return built.totals


def _index_part(part: Part, folder: Path, expansion: Expansion) -> dict[str, Any]:
    result = expand_part(part, folder, expansion)
    _index_into(folder, folder / SHARD, expansion.sharers)
    (folder / SHARD).unlink()  # so at most one shard for each worker waits on disk
    return result


def _index_into(folder: Path, shard: Path, sharers: int) -> None:
    (folder / SEGMENTS).mkdir()
    indexer.index_shard(shard, folder / SEGMENTS, sharers)


@dataclass(frozen=True)
class _Shard:
    path: Path
    size: int
    crc32: int

    def fingerprint(self) -> str:
        return f"{self.crc32:08x}{self.size:x}"


def _index_shards(folder: Path, target: Path, old: Settings | None, workspace: Workspace, workers: Workers) -> Built:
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
    jvm.start_java()
    shards = [
        _Shard((folder / name).absolute(), about["bytes"], about["crc32"]) for name, about in described.files.items()
    ]
    workers.check(Needs(workspace.parts, [shard.path for shard in shards], java=True))
    finished = tasks.run(
        _index_shard, shards, workers.threads_per_process, settings=asdict(described.settings), workers=workers,
        folder=workspace.parts, label="shards", total=sum(shard.size for shard in shards),
    )  # fmt: skip
    schema = COLLECTION.with_options(id="id", text="body")
    paths = [*(shard.path for shard in shards), folder / manifest.EMPTY]
    ids = (rows for path in paths for rows in sources.read(path, schema))
    return Built(described.settings, [part for part, _ in finished], described.totals, ids)


def _index_shard(shard: _Shard, folder: Path, sharers: int) -> dict[str, Any]:
    checksum = 0
    with shard.path.open("rb") as file:
        while block := file.read(1 << 20):
            checksum = zlib.crc32(block, checksum)
    if checksum != shard.crc32:
        raise InputError(f"{shard.path}: was edited or cut short after `expand`; run that again")
    _index_into(folder, shard.path, sharers)
    return {}
