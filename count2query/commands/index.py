"""A collection, or its expanded shards, to a Lucene index."""

from typing import Any, Unpack

from count2query.execution.starting import start_workers
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import COLLECTION
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.passes import indexing
from count2query.passes.expansion import TABLE_COPY_PATTERN, ExpansionJob
from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST, Totals
from expander.paths import Location, user_path
from expander.shards.folder import ShardFolder
from expander.tables.table import Table
from lucene_fields.index import FILE_PATTERN, IndexFolder
from lucene_fields.runtime import jvm

INDEX = FolderKind("a count2query index", (INDEX_MANIFEST,), f"{FILE_PATTERN}|{TABLE_COPY_PATTERN}")


def build_index(
    collection: Source | None = None,
    table: Table | Location | None = None,
    index: Location | None = None,
    *,
    input: Location | None = None,
    language: str | None = None,
    m: int | None = None,
    store_text: bool = False,
    overwrite: bool = False,
    append: bool = False,
    replace_existing: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    **reading: Unpack[ReadKeywords],
) -> Totals:
    """Expand and index `collection` with `table`, or index the `input` folder that `expand` wrote.

    With no `table`, one is learned from the collection.
    With `append`, the index's own table and settings are the defaults.
    Returns the totals of the new documents.
    """
    if index is None or (collection is None) == (input is None):
        raise InputError("give --index, with either --collection or --input")
    if input is not None and (store_text or table is not None or m is not None):
        raise InputError("--input is already expanded; give the table and the other settings to `expand`")
    if (append and overwrite) or (replace_existing and not append):
        raise InputError("give --overwrite, --append, or --append with --replace")
    files = ReadOptions(**reading)
    passages = None if collection is None else files.main(collection, COLLECTION)
    files.refuse_unused()
    base = IndexFolder(user_path(index)) if append else None

    with (
        publishing.folder(index, INDEX, overwrite or append) as workspace,
        start_workers(threads, scheduler) as workers,
    ):
        staged = IndexFolder(workspace.staged)
        if base:
            settings = base.read_manifest().settings
            table = base.table if table is None else table
            m, store_text = settings.m if m is None else m, store_text or settings.store_text
        if passages is not None:
            jvm.start_java()  # so that a missing JDK is reported before any work
            if table is None:
                from count2query.training.without_labels import default_table  # SciPy takes a second to load

                table, passages = default_table(passages, language, workers, workspace.parts)
            job = ExpansionJob.prepare(table, language, m, store_text, staged.table, workers)
            new, new_ids = indexing.index_collection(passages, job, base, workers, workspace.parts)
        elif input is not None:
            jvm.start_java()
            shards = ShardFolder(user_path(input))
            new, new_ids = indexing.index_shards(shards, language, staged.table, base, workers, workspace.parts)
        staged.write(new, base, indexing.replaced_ids(base, new_ids, replace_existing) if base else ())
    return new.totals
