"""Search an index with plain text."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import batched, chain
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple, Self

from count2query.execution.workers import Workers
from count2query.filters import IdFilter, Ids, IdsByTopic, as_collection, for_each_topic, is_by_topic, stored_ids
from count2query.max_passage import best_documents
from count2query.operators import note_operators
from expander.analysis.analyzer import Analyzer
from expander.bm25 import K1, B
from expander.errors import InputError, check_count
from expander.kernels.arrays import Array
from expander.manifest import Manifest
from expander.paths import Location, user_path
from lucene_fields.documents import Document
from lucene_fields.hits import Hit, Hits
from lucene_fields.index import IndexFolder
from lucene_fields.reader import lucene_query
from lucene_fields.scoring import Scoring
from lucene_fields.snapshot import IndexSnapshot

_HITS_PER_CALL, _QUERIES_PER_CALL = 8000, 128


class AnalysedQuery(NamedTuple):
    terms: list[str]
    scoring: Scoring  # for a query of its length


class _SearchState(NamedTuple):
    """It is replaced as a whole, so that a search on another thread never sees half of a change."""

    snapshot: IndexSnapshot
    analyzer: Analyzer
    scoring: Scoring
    filter: IdFilter

    def search(self, queries: Iterable[str], k: int, allowed: Array | None, max_passage: bool) -> list[Hits]:
        if not max_passage:
            return self._ranked(list(map(self.analysed, queries)), k, allowed)
        if not self.snapshot.is_cut:
            raise InputError(f"{self.snapshot.path}: cut no documents; build it with --passage-words for --max-passage")
        return [best_documents(partial(self._passages, self.analysed(query), allowed), k) for query in queries]

    def analysed(self, text: str) -> AnalysedQuery:
        if not isinstance(text, str):
            raise InputError(f"a query is a {type(text).__name__}; give it as a string")
        terms, hidden = self.analyzer.terms(text), self.snapshot.hidden_terms
        shown = [term for term in terms if term not in hidden] if hidden else terms
        return AnalysedQuery(shown, self.scoring.for_query(len(terms)))

    def _passages(self, query: AnalysedQuery, allowed: Array | None, k: int) -> Hits:
        return self._ranked([query], k, allowed)[0]

    def _ranked(self, queries: list[AnalysedQuery], k: int, allowed: Array | None) -> list[Hits]:
        """The engine takes one scoring for each call."""
        engine, source, results = self.snapshot.engine, self.snapshot.source, dict[int, Hits]()
        if all(query.scoring is self.scoring for query in queries):  # as when none is long
            return engine.search([query.terms for query in queries], self.scoring, k, allowed, source)
        places = defaultdict(list)
        for place, query in enumerate(queries):
            places[query.scoring.values].append(place)
        for own in places.values():
            found = engine.search([queries[place].terms for place in own], queries[own[0]].scoring, k, allowed, source)
            results.update(zip(own, found, strict=True))
        return [results[place] for place in range(len(queries))]


class Searcher:
    """Named like Pyserini's `LuceneSearcher`. Threads may share one. It sees the index as it was until `refresh`.

    `lambda_` weighs the expansions, and `gamma` the body. With no `gamma`, the table supplies it, and `lambda_=0`
    resets it to 1, which is plain BM25. With neither `k1` nor `b`, they are 0.9 and 0.4, and the table may raise them
    for a long query.
    """

    _has_noted_operators = False

    def __init__(
        self, index_dir: Location, *, k1: float | None = None, b: float | None = None, lambda_: float = 1.0,
        gamma: float | None = None,
    ) -> None:  # fmt: skip
        scoring = Scoring(k1=k1, b=b, lambda_=lambda_, gamma=gamma)
        self.index_dir = user_path(index_dir)
        self.folder = IndexFolder(self.index_dir.absolute())
        self._state = self._open(IndexFolder(self.index_dir), scoring)

    @property
    def snapshot(self) -> IndexSnapshot:
        return self._state.snapshot

    @property
    def manifest(self) -> Manifest:
        return self.snapshot.manifest

    @property
    def analyzer(self) -> Analyzer:
        return self._state.analyzer

    @property
    def scoring(self) -> Scoring:
        return self._state.scoring

    @property
    def num_docs(self) -> int:
        return self.manifest.totals.documents

    def search(
        self, q: str, k: int = 10, *, only: Ids = None, exclude: Ids = None, max_passage: bool = False
    ) -> list[Hit]:
        """The best `k` hits among the ids `only`, if given, and not in `exclude`.

        With `max_passage`, they are the documents that the index cut, ranked by their best passage.
        """
        state = self._state
        state.filter.check_keys("only", only)
        state.filter.check_keys("exclude", exclude)
        hits = state.search([q], _checked_hits(k), state.filter.allowed(only, exclude), max_passage)[0]
        self._has_noted_operators = self._has_noted_operators or note_operators(q)
        return list(hits)

    def batch_search(
        self, queries: Sequence[str] | Mapping[str, str], qids: Sequence[str] | int | None = None, k: int | None = None,
        threads: int | None = None, *, only: IdsByTopic = None, exclude: IdsByTopic = None, max_passage: bool = False,
    ) -> dict[str, Hits]:  # fmt: skip
        """Each query's `k` hits by its id, 10 by default. The filters may be dicts of ids by topic.

        `threads` defaults to all.
        """
        if isinstance(queries, Mapping) and isinstance(qids, Integral) and (k is None or threads is None):
            qids, k, threads = None, int(qids), threads if k is None else k  # a dict needs no ids, so k comes second
        texts, qids = _topics(queries, qids)
        state, k = self._state, _checked_hits(10 if k is None else k)
        with Workers(threads) as workers:
            if is_by_topic(only) or is_by_topic(exclude):
                filters = zip(for_each_topic("only", only, qids), for_each_topic("exclude", exclude, qids), strict=True)
                results = workers.map_here(
                    lambda topic: state.search([topic[0]], k, state.filter.allowed(*topic[1]), max_passage),
                    zip(texts, filters, strict=True),
                )
            else:
                # Calls are few enough to cost little, and short enough to keep every thread busy to the end.
                size = max(min(_HITS_PER_CALL // k, len(texts) // (4 * workers.count), _QUERIES_PER_CALL), 1)
                search = partial(
                    state.search, k=k, allowed=state.filter.allowed(only, exclude), max_passage=max_passage
                )
                results = workers.map_here(search, batched(texts, size, strict=False))
        return dict(zip(qids, chain.from_iterable(results), strict=True))

    def analysed(self, text: str) -> AnalysedQuery:
        """The terms and the parameters that a query is searched with."""
        return self._state.analysed(text)

    def lucene_query(self, text: str) -> Any:
        """A Lucene query that any searcher on this index ranks as `search` does."""
        return lucene_query(*self.analysed(text))

    def doc(self, docid: str | int) -> Document | None:
        """A passage by its id, or by Lucene's number for it as in Pyserini. None if there is none."""
        if isinstance(docid, str):
            return self.batch_doc([docid]).get(docid)
        reader = self.snapshot.reader
        found = reader.stored([int(docid)] if 0 <= docid < reader.max_doc else [])
        return Document(found[0]) if found and found[0].docid is not None else None

    def batch_doc(self, docids: Iterable[str], threads: int | None = None) -> dict[str, Document]:
        """The passages that the index holds, by id. `threads` is Pyserini's, and changes nothing here."""
        snapshot, given = self.snapshot, as_collection(docids)
        stored = stored_ids(snapshot, given)
        found = snapshot.documents(stored)
        return {docid: found[own] for docid, own in zip(given, stored, strict=True) if own in found}

    def set_bm25(self, k1: float | None = K1, b: float | None = B) -> None:
        """For queries of any length. With None for both, the table chooses them again."""
        self._state = self._state._replace(scoring=replace(self.scoring, k1=k1, b=b))

    def set_expansion(self, lambda_: float = 1.0, gamma: float | None = None) -> None:
        self._state = self._state._replace(scoring=replace(self.scoring, lambda_=lambda_, gamma=gamma))

    def refresh(self) -> bool:
        """See what has since been appended, replaced or deleted. Returns whether anything had changed."""
        has_changed = bool(self.snapshot.engine) and self.folder.read_manifest() != self.manifest
        if has_changed:
            self._state = self._open(self.folder, self.scoring)
        return has_changed

    def close(self) -> None:
        self.snapshot.close()

    def __getstate__(self) -> tuple[Path, Scoring]:
        """A copy opens the index again, as it is then."""
        return self.folder.path, replace(self.scoring)  # without Java's object

    def __setstate__(self, state: tuple[Path, Scoring]) -> None:
        self.index_dir, scoring = state
        self.folder = IndexFolder(self.index_dir)
        self._state = self._open(self.folder, scoring)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _open(self, folder: IndexFolder, scoring: Scoring) -> _SearchState:
        snapshot = folder.open()
        settings = snapshot.manifest.settings
        scoring = replace(
            scoring, scale=settings.scale, table_gamma=settings.gamma, long_queries=settings.long_query_rule
        )
        return _SearchState(snapshot, settings.checked_analyzer(folder.path), scoring, IdFilter(snapshot))


def _topics(queries: Any, qids: Any) -> tuple[Sequence[str], Sequence[str]]:
    if isinstance(queries, Mapping) and qids is None:
        return list(queries.values()), list(queries)
    are_lists = not isinstance(queries, str | Mapping) and hasattr(qids, "__len__")
    if not (are_lists and len(queries) == len(qids) == len(set(qids))):
        raise InputError("batch_search takes a dict of queries by id, or a list of queries and a list of different ids")
    return queries, qids


def _checked_hits(k: int) -> int:
    return check_count("the number of hits", k, high=2**63)
