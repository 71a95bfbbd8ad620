"""An index as it was when it was opened."""

from collections.abc import Sequence
from pathlib import Path

from expander.errors import InputError
from expander.manifest import Manifest
from lucene_fields.documents import Document, StoredFields
from lucene_fields.held_files import HeldFiles
from lucene_fields.reader import IndexReader
from lucene_fields.search.engine import Engine


class IndexSnapshot:
    """Threads may share one. Searches that are running when it is closed end as usual."""

    def __init__(self, path: Path, manifest: Manifest, engine: Engine, lucene_files: HeldFiles) -> None:
        self.path, self.manifest = path.absolute(), manifest
        self._engine: Engine | None = engine
        self._lucene: HeldFiles | IndexReader | None = lucene_files

    @property
    def is_closed(self) -> bool:
        return self._engine is None

    @property
    def engine(self) -> Engine:
        engine = self._engine
        if engine is None:
            raise self._closed_error()
        return engine

    @property
    def reader(self) -> IndexReader:
        """Search needs no JVM, so Lucene's files are opened on first use."""
        lucene = self._lucene
        if lucene is None:
            raise self._closed_error()
        if isinstance(lucene, HeldFiles):
            lucene = lucene.open()
            self._lucene = None if self.is_closed else lucene
        return lucene

    def documents(self, ids: Sequence[str]) -> dict[str, Document]:
        """Those that the index holds, in the order given."""
        if self.manifest.settings.store_text:
            # Stored fields are compressed in blocks, so they are read in the index's order.
            stored = self.reader.stored(sorted({doc for doc in self.reader.find(ids) if doc >= 0}))
        else:
            docs = self.engine.find(ids)
            stored = [StoredFields(docid, None, None) for docid, doc in zip(ids, docs, strict=True) if doc >= 0]
        found = {fields.docid: Document(fields) for fields in stored}
        return {docid: found[docid] for docid in ids if docid in found}

    def close(self) -> None:
        self._engine = self._lucene = None

    def _closed_error(self) -> InputError:
        return InputError(f"{self.path}: this searcher is closed; open another")
