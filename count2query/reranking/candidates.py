"""What a cross-encoder needs of each candidate: its text, and stock Anserini's BM25 score."""

import logging
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from itertools import batched
from pathlib import Path

from count2query.formats import sources
from count2query.formats.schemas import COLLECTION, Schema
from count2query.formats.sources import Source
from count2query.jobs import index_folder, publishing
from count2query.jobs.publishing import Kind, Location
from count2query.jobs.searcher import Searcher
from count2query.jobs.workers import progress, working
from count2query.reranking.layout import Layout
from expander import json_files
from expander.errors import InputError
from lucene_fields import stock
from lucene_fields.reader import IndexReader

_STAMP = "built-from"
_STOCK = Kind("a stock BM25 index of ours", (_STAMP,), rf"{_STAMP}|{index_folder.LUCENE_FILE}")
log = logging.getLogger("count2query")


@dataclass(frozen=True)
class Passages:
    """An index's passages, from its stored text or else from the collection that it was built from."""

    searcher: Searcher
    collection: Source | None = None
    schema: Schema = COLLECTION
    bm25_index: Location | None = None  # by default, beside the index

    def texts(self, ids: Iterable[str], named_in: str) -> dict[str, str]:
        wanted, index = list(dict.fromkeys(ids)), self.searcher.index_dir
        numbers = self.searcher.reader.find(wanted)
        if missing := [docid for docid, number in zip(wanted, numbers, strict=True) if number < 0]:
            raise InputError(
                f"{named_in}: {missing[0]!r} and {len(missing) - 1:,} more are not in {index}; give its index"
            )
        if self.collection is None:
            if not self.searcher.manifest.settings.store_text:
                raise InputError(f"{index}: stores no text; give --collection, or build it with --store-text")
            return {
                docid: self.searcher.reader.stored(number)[1][0]
                for number, docid in sorted(zip(numbers, wanted, strict=True))
            }
        found = dict.fromkeys(wanted, "")
        for batch_ids, texts in self._all():
            found.update(pair for pair in zip(batch_ids, texts, strict=True) if pair[0] in found)
        if missing := [docid for docid, text in found.items() if not text]:
            raise InputError(
                f"{sources.name_of(self.collection)}: has no text for {missing[0]!r}; give the collection of {index}"
            )
        return found

    def bm25(
        self, topics: Mapping[str, str], candidates: Mapping[str, Sequence[str]], layout: Layout
    ) -> dict[str, list[float]]:
        """To four decimals, as Anserini reports them."""
        with closing(IndexReader(self._stock_index())) as reader:
            return {
                qid: [round(score, 4) for score in reader.stock_scores(topics[qid], ids, layout.k1, layout.b)]
                for qid, ids in candidates.items()
            }

    def _stock_index(self) -> Path:
        index = self.searcher.index_dir.resolve()
        folder = Path(self.bm25_index or index.with_name(f"{index.name}.stock-bm25")).expanduser()
        files = [] if self.collection is None else sources.paths(self.collection, self.schema)
        stats = [(path.stat().st_size, path.stat().st_mtime_ns) for path in files]
        stamp = json_files.digest([asdict(self.searcher.manifest), stats, ascii(self.schema), self.collection is None])
        if (folder / _STAMP).is_file() and (folder / _STAMP).read_text() == stamp:
            return folder
        log.info("%s: building a stock BM25 index, once for this index", folder)
        with publishing.folder(folder, _STOCK, overwrite=True) as workspace:
            with stock.building(workspace.staged) as add, working(None) as workers:
                for _ in workers.map(lambda batch: add(*batch), self._all()):
                    pass
            (workspace.staged / _STAMP).write_text(stamp)
        return folder

    def _all(self) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
        totals, reader = self.searcher.manifest.totals, self.searcher.reader
        with progress("passages", totals.documents, "") as bar:
            if self.collection is None:
                for numbers in batched(range(totals.documents), 1000):
                    yield reader.stored(numbers[0], len(numbers))
                    bar.update(len(numbers))
                return
            count = 0
            for rows in sources.read(self.collection, self.schema):
                yield rows.ids(), rows.texts()
                count += len(rows.lines)
                bar.update(len(rows.lines))
        # BM25's statistics would silently be those of another collection.
        if not totals.documents <= count <= totals.documents + totals.empty:
            found = f"gives {count:,} passages, and {self.searcher.index_dir} has {totals.documents:,}"
            raise InputError(f"{sources.name_of(self.collection)}: {found}; give the index's own collection, as a file")
