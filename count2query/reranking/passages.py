"""The text of the passages that are reranked."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import batched

from count2query.execution.progress import progress
from count2query.inputs.sources import Input
from count2query.searcher import Searcher
from expander.errors import InputError
from expander.paths import Location


@dataclass(frozen=True)
class Passages:
    """An index's passages, from its stored text or else from the collection that it was built from."""

    searcher: Searcher
    collection: Input | None = None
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
        for batch_ids, texts in self.batches():
            found.update(pair for pair in zip(batch_ids, texts, strict=True) if pair[0] in found)
        if missing := [docid for docid, text in found.items() if not text]:
            raise InputError(f"{self.collection.name}: has no text for {missing[0]!r}; give the collection of {index}")
        return found

    def batches(self) -> Iterator[tuple[Sequence[str], Sequence[str]]]:
        totals, reader = self.searcher.manifest.totals, self.searcher.reader
        with progress("passages", totals.documents, "") as bar:
            if self.collection is None:
                for numbers in batched(range(totals.documents), 1000):
                    yield reader.stored(numbers[0], len(numbers))
                    bar.update(len(numbers))
                return
            count = 0
            for rows in self.collection.read():
                yield rows.ids(), rows.texts()
                count += len(rows.lines)
                bar.update(len(rows.lines))
        # BM25's statistics would silently be those of another collection.
        if not totals.documents <= count <= totals.documents + totals.empty:
            found = f"gives {count:,} passages, and {self.searcher.index_dir} has {totals.documents:,}"
            raise InputError(f"{self.collection.name}: {found}; give the index's own collection, as a file")
