"""A collection, or its expanded shards, to a Lucene index."""

import logging
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

from count2query.commands.preparing import prepare_expansion
from count2query.commands.rebuilding import SourceIndex
from count2query.execution.starting import start_workers
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import COLLECTION, Schema
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.output.locations import FolderKind
from count2query.passes import indexing, replacing
from count2query.passes.expansion import TABLE_COPY_PATTERN, no_word_error
from expander.errors import InputError, check_count, counted
from expander.manifest import INDEX_MANIFEST, Totals
from expander.neural.encoder import EncoderSource
from expander.paths import Location, user_path
from expander.shards.folder import ShardFolder
from expander.tables.table import Table
from lucene_fields import segments
from lucene_fields.index import FILE_PATTERN, IndexFolder

INDEX = FolderKind(
    "a count2query index", (INDEX_MANIFEST,), f"{FILE_PATTERN}|{TABLE_COPY_PATTERN}", ", or --append to add to it"
)
log = logging.getLogger("count2query")


def build_index(
    collection: Source | None = None,
    table: Table | Location | None = None,
    index: Location | None = None,
    *,
    input: Location | None = None,
    encoder: EncoderSource | None = None,
    language: str | None = None,
    m: int | None = None,
    store_text: bool | None = None,
    store_raw: bool | None = None,
    passage_words: int | None = None,
    passage_overlap: int | None = None,
    overwrite: bool = False,
    append: bool = False,
    replace_existing: bool = False,
    threads: int | None = None,
    scheduler: Any = None,
    **reading: Unpack[ReadKeywords],
) -> Totals:
    """Expand and index `collection` with `table`, or index the `input` folder that `expand` wrote.

    With no `table`, one is learned from the collection. An `encoder` is a sentence-transformers model's name or folder,
    or a function from texts to vectors. With `passage_words`, each document is cut into passages.
    The index that is appended to, or else one of ours that is the collection, gives the defaults for the settings.
    Returns the totals of the new passages.
    """
    if index is None:
        raise InputError("give the index's folder as index=; the second argument is a table")
    if (collection is None) == (input is None):
        raise InputError("give either --collection or --input")
    if input is not None and (store_raw or passage_words is not None or passage_overlap is not None):
        raise InputError("--input holds no whole records or documents; give --collection")
    if input is not None and any(given is not None for given in (store_text, table, encoder, m)):
        raise InputError("--input is already expanded; give the table and the other settings to `expand`")
    if (append and overwrite) or (replace_existing and not append):
        raise InputError("give --overwrite, --append, or --append with --replace")
    base = IndexFolder(user_path(index)) if append else None

    with (
        publishing.folder(index, INDEX, overwrite or append) as workspace,
        start_workers(threads, scheduler) as workers,
    ):
        staged, source = IndexFolder(workspace.staged), SourceIndex.of(collection)
        own = base.read_manifest().settings if base else source.settings if source else None
        if own:
            store_raw = own.store_raw and store_text is not False if store_raw is None else store_raw
            store_text = own.store_text if store_text is None else store_text
            if own.passage_words and passage_words in (None, own.passage_words):
                passage_words = own.passage_words
                passage_overlap = own.passage_overlap if passage_overlap is None else passage_overlap
        if base and own:
            table, m = base.table if table is None else table, own.m if m is None else m
        files, schema = ReadOptions(**reading), _schema(bool(store_raw), passage_words, passage_overlap)
        if source and source.settings.passage_words and source.settings.store_text:
            if (source.settings.passage_words, source.settings.passage_overlap) == schema.cutting:
                schema = replace(schema, is_cut=True)
            else:
                collection = source.whole_documents()
        passages = None if collection is None else files.main(collection, schema)
        files.refuse_unused()
        segments.prepare()
        if passages is not None:
            job, passages = prepare_expansion(
                passages, source, table, encoder, language, m, bool(store_text), staged.table, workers, workspace.parts
            )
            new, new_ids = indexing.index_collection(passages, job, base, workers, workspace.parts)
        elif input is not None:
            shards = ShardFolder(user_path(input))
            new, new_ids = indexing.index_shards(shards, language, staged.table, base, workers, workspace.parts)
        replaced = replacing.replaced_passages(base, new_ids, replace_existing) if base else {}
        if passages is not None and not new.totals.documents and not replaced:
            raise no_word_error(passages.name)
        staged.write(new, base, list(chain.from_iterable(replaced.values())))
        if replaced:
            log.info("%s: the old text of %s is replaced", index, counted(len(replaced), "id"))
        if replaced and new.totals.empty:
            replacing.report_emptied(staged, list(replaced))
    return new.totals


def _schema(store_raw: bool, words: int | None, overlap: int | None) -> Schema:
    if words is None or words == 0:
        if overlap is not None:
            raise InputError("--passage-overlap needs --passage-words")
        return replace(COLLECTION, keeps_records=store_raw)
    if store_raw:
        problem = "--store-raw would keep a whole document with each of its passages"
        raise InputError(f"{problem}; give --store-text and --no-store-raw")
    words = check_count("--passage-words", words)
    # With more, each word would be indexed over ten times.
    overlap = check_count("--passage-overlap", words // 2 if overlap is None else overlap, 0, 9 * words // 10)
    return replace(COLLECTION, passage_words=words, passage_overlap=overlap)
