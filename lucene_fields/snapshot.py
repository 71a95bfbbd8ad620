"""An index as it was when it was opened."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

import numpy as np

from expander.errors import InputError
from expander.kernels.arrays import Array
from expander.manifest import Manifest
from lucene_fields.documents import Document
from lucene_fields.held_files import HeldFiles
from lucene_fields.hits import DocumentSource
from lucene_fields.reader import IndexReader
from lucene_fields.search.engine import Engine


class IndexSnapshot:
    """Threads may share one. Searches that are running when it is closed end as usual."""

    def __init__(self, path: Path, manifest: Manifest, engine: Engine, lucene_files: HeldFiles) -> None:
        self.path, self.manifest = path.absolute(), manifest
        self.is_cut, self.hidden_terms = bool(manifest.settings.passage_words), frozenset(manifest.hidden_terms)
        self._open: tuple[Engine, HeldFiles] | None = engine, lucene_files

    @property
    def engine(self) -> Engine:
        return self._while_open()[0]

    @property
    def reader(self) -> IndexReader:
        return self._while_open()[1].reader

    @property
    def source(self) -> DocumentSource:
        """For hits, which may outlive this snapshot. They hold on to its stored text, and to nothing else."""
        return self._while_open()[1].document if self.manifest.settings.store_text else Document.without_text

    def documents(self, ids: Sequence[str]) -> dict[str, Document]:
        """The passages that the index holds, in the order given."""
        engine, lucene_files = self._while_open()
        if self.manifest.settings.store_text:
            return lucene_files.documents(ids)
        return {docid: Document.without_text(docid) for docid in compress(ids, engine.find(ids) >= 0)}

    def passages_by_id(self, ids: Sequence[str]) -> dict[str, list[str]]:
        """What the index holds under each id that was indexed: that passage, those that it was cut into, or none."""
        if self.is_cut:
            return self.engine.passages_of(ids)
        return {docid: [docid] if doc >= 0 else [] for docid, doc in zip(ids, self.engine.find(ids), strict=True)}

    def numbers_of(self, ids: Sequence[str]) -> Array:
        """The engine's numbers for the passages that these ids stand for. Other ids are passed over.

        The id of a document that was cut stands for its passages, even if another document's passage has that id too.
        """
        of_documents = np.zeros(0, np.int64)
        if self.is_cut:
            found = self.engine.by_document.find_all(ids)
            of_documents, ids = found.values, list(compress(ids, found.lengths == 0))
        docs = self.engine.find(ids) if ids else of_documents[:0]
        return np.concatenate([of_documents, docs[docs >= 0]])

    def close(self) -> None:
        self._open = None

    def _while_open(self) -> tuple[Engine, HeldFiles]:
        parts = self._open
        if parts is None:
            raise InputError(f"{self.path}: this searcher is closed; open another")
        return parts
