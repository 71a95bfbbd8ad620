"""The text of the passages that are reranked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

from count2query import cutting
from count2query.execution.progress import progress
from count2query.inputs.sources import Input
from count2query.searcher import Searcher
from expander.errors import InputError, ids_are
from expander.paths import Location


@dataclass(frozen=True)
class Passages:
    """An index's passages, from its stored text or else from the collection that it was built from."""

    searcher: Searcher
    collection: Input | None = None
    bm25_index: Location | None = None  # by default, beside the index

    def of_documents(self, ids: Iterable[str]) -> dict[str, list[str]]:
        """For each id, the passages that its document was cut into, or else the id itself.

        An id that is both a document's and a passage's is the document's if all the other ids are documents' too.
        """
        wanted, engine = list(dict.fromkeys(ids)), self.searcher.snapshot.engine
        cut = engine.passages_of(wanted)
        if self.searcher.snapshot.is_cut and all(cut.values()):
            return cut
        passages = set(compress(wanted, engine.find(wanted) >= 0))
        return {docid: own if own and docid not in passages else [docid] for docid, own in cut.items()}

    def texts(self, ids: Iterable[str], named_in: str) -> dict[str, str]:
        wanted, index = list(dict.fromkeys(ids)), self.searcher.index_dir
        numbers = self.searcher.snapshot.engine.find(wanted)
        if missing := [docid for docid, number in zip(wanted, numbers, strict=True) if number < 0]:
            raise InputError(f"{named_in}: {ids_are(missing)} not in {index}; give its index")
        if self.collection is None:
            if not self.searcher.manifest.settings.store_text:
                raise InputError(f"{index}: stores no text; give --collection, or build it with --store-text")
            return {docid: document.contents() or "" for docid, document in self.searcher.batch_doc(wanted).items()}
        found = dict.fromkeys(wanted, "")
        for batch_ids, texts in self.batches():
            found.update(pair for pair in zip(batch_ids, texts, strict=True) if pair[0] in found)
        if missing := [docid for docid, text in found.items() if not text]:
            raise InputError(f"{self.collection.name}: has no text for {missing[0]!r}; give the collection of {index}")
        return found

    def batches(self) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
        totals, settings = self.searcher.manifest.totals, self.searcher.manifest.settings
        with progress("passages", totals.documents, "") as bar:
            if self.collection is None:
                for stored in self.searcher.snapshot.reader.all_stored():
                    yield [fields.docid for fields in stored], [fields.text for fields in stored]
                    bar.update(len(stored))
                return
            count = 0
            for rows in self.collection.read():
                if settings.passage_words:
                    rows = cutting.cut(rows, settings.passage_words, settings.passage_overlap)
                yield rows.ids(), rows.texts()
                count += len(rows.lines)
                bar.update(len(rows.lines))
        # BM25's statistics would silently be those of another collection.
        if not totals.documents <= count <= totals.documents + totals.empty:
            found = f"gives {count:,} passages, and {self.searcher.index_dir} has {totals.documents:,}"
            raise InputError(f"{self.collection.name}: {found}; give the index's own collection, as a file")
