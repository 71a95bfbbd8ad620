"""A collection, or its expanded shards, to a Lucene index."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from count2query.formats import sources
from count2query.formats.parts import Part
from count2query.formats.schemas import COLLECTION
from count2query.formats.sources import Source
from count2query.jobs import index_folder, publishing, unique_ids
from count2query.jobs.expanding import TABLE_COPY, ExpandedPart, Expansion, prepare, run_parts
from count2query.jobs.index_shards import index_shards
from count2query.jobs.joining import SEGMENTS, Built, check_fits, check_same, join
from count2query.jobs.locations import Kind, Location
from count2query.jobs.workers import working
from expander import manifest
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER, Manifest, Totals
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
            finished, totals = run_parts(
                _index_part, collection, schema, expansion, workspace, workers, java=True, watch=check_fits
            )
            folders = [folder for folder, _ in finished]
            built = Built(expansion.settings, folders, totals, (r for f in folders for r in unique_ids.noted(f)))
        elif input is not None:
            jvm.start_java()
            built = index_shards(Path(input).expanduser(), target, old, workspace, workers)
        join(built, target if append else None, replace_existing, workspace.staged)
    return built.totals


def _index_part(part: Part, folder: Path, expansion: Expansion) -> dict[str, Any]:
    expanded = ExpandedPart(part, folder, expansion)
    indexer.index(expanded, folder / SEGMENTS, expansion.sharers)
    return {"totals": asdict(expanded.totals)}
