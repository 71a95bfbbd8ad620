"""Search an index with plain text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import batched, chain
from typing import Any, Self

from count2query.execution.workers import Workers
from expander.bm25 import K1, B
from expander.errors import InputError, check_count
from expander.paths import Location, user_path
from lucene_fields.hits import Hit, Hits
from lucene_fields.index import IndexFolder
from lucene_fields.scoring import Scoring

_HITS_PER_CALL, _QUERIES_PER_CALL = 8000, 64


class Document:
    """Named like Pyserini's. Its text is None unless the index was built with `store_text`."""

    def __init__(self, docid: str, text: str | None) -> None:
        self._fields = {"id": docid, "raw": text, "contents": text}

    def get(self, field: str) -> str | None:
        return self._fields.get(field)

    def docid(self) -> str | None:
        return self.get("id")

    def raw(self) -> str | None:
        return self.get("raw")

    id = docid
    contents = raw


class Searcher:
    """Named like Pyserini's `LuceneSearcher`. Threads may share one.

    `lambda_` weighs the expansions, and 0 is plain BM25. `gamma` weighs the body; the table supplies it.
    """

    def __init__(
        self, index_dir: Location, *, k1: float = K1, b: float = B, lambda_: float = 1.0, gamma: float | None = None
    ) -> None:
        scoring = Scoring(k1=k1, b=b, lambda_=lambda_, gamma=gamma)
        self.index_dir = user_path(index_dir)
        self.folder = IndexFolder(self.index_dir)
        self.manifest, self.reader = self.folder.open()
        settings = self.manifest.settings
        self.analyzer = settings.checked_analyzer(self.index_dir)
        self.num_docs = self.manifest.totals.documents
        self.scoring = replace(scoring, scale=settings.scale, table_gamma=settings.gamma)

    def search(self, q: str, k: int = 10) -> list[Hit]:
        """The best `k` hits, each with a `docid` and a `score`."""
        return list(self.reader.search([self._terms(q)], self.scoring, _checked_hits(k))[0])

    def batch_search(
        self, queries: Sequence[str], qids: Sequence[str], k: int = 10, threads: int | None = None
    ) -> dict[str, Hits]:
        """Each query's hits by its id. `threads` defaults to all cores."""
        if isinstance(queries, str) or len(queries) != len(qids) or len(set(qids)) != len(qids):
            raise InputError("batch_search takes a list of queries, and a list with a different id for each")
        scoring = self.scoring
        with Workers(threads) as workers:
            # Calls are few enough to cost little, and short enough to keep every thread busy to the end.
            size = min(_HITS_PER_CALL // _checked_hits(k), len(queries) // (8 * workers.count), _QUERIES_PER_CALL)
            batches = batched(queries, max(size, 1))
            results = workers.map_here(lambda batch: self.reader.search(map(self._terms, batch), scoring, k), batches)
        return dict(zip(qids, chain.from_iterable(results), strict=True))

    def lucene_query(self, text: str) -> Any:
        """A Lucene query that any searcher on this index ranks as `search` does."""
        return self.reader.query(self._terms(text), self.scoring)

    def doc(self, docid: str | int) -> Document | None:
        """A passage by its id, or by Lucene's number for it as in Pyserini. None if there is none."""
        number = self.reader.find([docid])[0] if isinstance(docid, str) else docid
        if not 0 <= number < self.num_docs:
            return None
        [name], [text] = self.reader.stored(number)
        return Document(name, text)

    def set_bm25(self, k1: float = K1, b: float = B) -> None:
        self.scoring = replace(self.scoring, k1=k1, b=b)

    def set_expansion(self, lambda_: float = 1.0, gamma: float | None = None) -> None:
        self.scoring = replace(self.scoring, lambda_=lambda_, gamma=gamma)

    def close(self) -> None:
        self.reader.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _terms(self, text: str) -> list[str]:
        if not isinstance(text, str):
            raise InputError(f"a query is a {type(text).__name__}; give it as a string")
        return self.analyzer.terms(text)


def _checked_hits(k: int) -> int:
    return check_count("the number of hits", k, high=2**63)
