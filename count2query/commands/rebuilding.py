"""One of our indexes as a collection: it brings its settings, for all that the user leaves unsaid."""

import logging
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import batched

from count2query import cutting
from count2query.inputs.sources import Source
from expander.analysis import registry as analyzers
from expander.analysis.languages import language_code
from expander.analysis.registry import AnalyzerChoice
from expander.manifest import INDEX_MANIFEST, ExpansionSettings
from expander.methods.trainer import MIN_BUDGET, default_budget
from expander.neural.encoder import TextEncoder
from expander.paths import user_path
from expander.tables.table import Table
from lucene_fields.index import IndexFolder
from lucene_fields.passage_ids import document_of

_DOCUMENTS_AT_ONCE = 256
log = logging.getLogger("count2query")


@dataclass(frozen=True)
class SourceIndex:
    folder: IndexFolder
    settings: ExpansionSettings

    @classmethod
    def of(cls, collection: Source | None) -> SourceIndex | None:
        """All its files are checked, since damage would pass into the new index unseen."""
        if not isinstance(collection, str | os.PathLike) or not (user_path(collection) / INDEX_MANIFEST).is_file():
            return None
        folder = IndexFolder(user_path(collection))
        manifest = folder.read_manifest()
        folder.check_files(manifest, check_all=True)
        return cls(folder, manifest.settings)

    def analyzer_choice(self, language: str | None) -> AnalyzerChoice:
        """Its own, unless the user names another language. But `unicode` gives way to the default, which extends it."""
        own = analyzers.restore(self.settings.analyzer)
        if not self._has_language(language):
            return analyzers.choice(language=language)
        return analyzers.choice(language=own.language) if own.name == "unicode" else lambda texts: own

    @property
    def budget(self) -> float | None:
        """If the user gave it. The default depends on whether the new table has an encoder."""
        if not self._table or self._budget < MIN_BUDGET:
            return None
        return None if self._budget == default_budget(bool(self._table.method.embeddings)) else self._budget

    @property
    def encoder(self) -> TextEncoder | None:
        return self._table.encoder if self._table and self._table.method.embeddings else None

    @property
    def m(self) -> int | None:
        """If the user gave it. The table's own suits only that table."""
        return self.settings.m if self._table and self.settings.m != self._table.method.new_terms else None

    def table_to_keep(self, language: str | None) -> Table | None:
        """A table with labels cannot be learned again from the passages. Any other is, for their new words."""
        if not self._table or (self._budget >= MIN_BUDGET and not self._table.method.votes.query_terms):
            return None
        if not self._has_language(language):
            log.warning("%s: its table was trained with labels for another language, and is not used", self.folder.path)
            return None
        log.info("%s: its table was trained with labels, so it is kept; for another, give --table", self.folder.path)
        return self._table

    def whole_documents(self) -> Iterator[tuple[str, str]]:
        """The documents that it cut, put together again."""
        snapshot = self.folder.open()
        documents = dict.fromkeys(map(document_of, snapshot.engine.all_ids()))
        for batch in batched(documents, _DOCUMENTS_AT_ONCE, strict=False):
            passages = snapshot.passages_by_id(batch)
            stored = snapshot.documents([passage for own in passages.values() for passage in own])
            for document, own in passages.items():
                texts = [stored[passage].contents() or "" for passage in own]
                yield document, cutting.rejoin(texts, self.settings.passage_overlap)

    def _has_language(self, language: str | None) -> bool:
        return language is None or language_code(language) == analyzers.restore(self.settings.analyzer).language

    @property
    def _budget(self) -> float:
        return self._table.method.settings.get("budget", 0) if self._table else 0

    @cached_property
    def _table(self) -> Table | None:
        return Table.load(self.folder.table) if self.folder.table.is_dir() else None
