"""Write an index anew from what it shows, so that no file keeps a trace of what was deleted from it."""

from collections.abc import Set
from dataclasses import replace
from itertools import batched
from pathlib import Path

import numpy as np

from expander.kernels.arrays import Ragged, offsets_of, unpack
from expander.tables import files as table_files
from lucene_fields import segments
from lucene_fields.index import IndexFolder, NewSegments
from lucene_fields.postings import BYTE_MASK, CODE_BITS, SegmentDocuments
from lucene_fields.search import unpacking
from lucene_fields.snapshot import IndexSnapshot

_TEXTS_AT_ONCE = 4096


def write_purged(base: IndexFolder, target: IndexFolder, scratch: Path) -> None:
    """Its hits stay the same. No passage is expanded again, so it needs no stored text."""
    snapshot = base.open(check_all=True)
    table, files = base.shown_table(snapshot), snapshot.engine.index
    table_files.write(table, target.table)
    scratch.mkdir()
    for file in range(len(files.files)):
        documents = _only_shown(unpacking.read_documents(files, range(file, file + 1)), snapshot.hidden_terms)
        has_exp = np.diff(offsets_of(documents.entries.values & BYTE_MASK > 0)[documents.entries.offsets]) > 0
        texts, records = _stored(snapshot, unpack(documents.ids))
        segments.write_segment(documents, segments.for_java(texts), segments.for_java(records), has_exp, scratch, file)
    settings = replace(snapshot.manifest.settings, table=table_files.fingerprint(target.table), probe=table.probe)
    target.write(NewSegments([scratch], settings, snapshot.manifest.totals, table.method))


def _only_shown(documents: SegmentDocuments, hidden_terms: Set[str]) -> SegmentDocuments:
    """Without the hidden terms' postings, and without the numbers that stand for no passage."""
    is_hidden = np.array([term in hidden_terms for term in unpack(documents.terms)], bool)
    is_kept = ~is_hidden[documents.entries.values >> CODE_BITS]
    entries = Ragged(documents.entries.values[is_kept], offsets_of(is_kept)[documents.entries.offsets])
    rows = np.flatnonzero(documents.lengths)
    return SegmentDocuments(documents.ids.take(rows), documents.terms, entries.take(rows), documents.lengths[rows])


def _stored(snapshot: IndexSnapshot, ids: list[str]) -> tuple[list[str], list[str]]:
    """The texts and the whole records, as far as the index keeps them."""
    settings, texts, records = snapshot.manifest.settings, list[str](), list[str]()
    for batch in batched(ids if settings.store_text else (), _TEXTS_AT_ONCE, strict=False):
        for document in snapshot.documents(batch).values():
            texts.append(document.contents() or "")
            if settings.store_raw:
                records.append(document.raw() or "")
    return texts, records
