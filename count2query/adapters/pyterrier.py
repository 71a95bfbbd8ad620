"""A PyTerrier indexer, retriever and text loader. None starts a JVM here, so they work beside Terrier's own."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any
from uuid import UUID, uuid4
from weakref import WeakValueDictionary

import numpy as np

import count2query
from count2query.adapters import own_process
from count2query.filters import IdsByTopic, PassageIds, stored_ids
from count2query.inputs.records import records_in
from count2query.output.runs import falling_scores
from count2query.searcher import Searcher
from expander.errors import InputError, require
from expander.paths import Location, user_path
from lucene_fields.hits import Hits
from lucene_fields.index import IndexFolder

require("pyterrier", "pyterrier")

import pandas  # noqa: E402
import pyterrier  # noqa: E402

_originals: WeakValueDictionary[UUID, Retriever] = WeakValueDictionary()


def _scoring_parameter(name: str) -> property:
    """PyTerrier's grid search and its inspection both take a transformer's parameters to be attributes."""

    def change(retriever: Retriever, value: Any) -> None:
        scoring = replace(retriever.searcher.scoring, **{name: value})
        retriever.searcher.set_bm25(scoring.k1, scoring.b)
        retriever.searcher.set_expansion(scoring.lambda_, scoring.gamma)

    return property(lambda retriever: getattr(retriever.searcher.scoring, name), change)


class Retriever(pyterrier.Transformer):
    """Queries to ranked passages, or another retriever's hits to their scores here.

    `k1`, `b`, `lambda_`, `gamma` and `num_results` are parameters that `pt.GridSearch` may set. With `max_passage`, it
    ranks the documents that the index cut.
    """

    k1, b, lambda_, gamma = map(_scoring_parameter, ("k1", "b", "lambda_", "gamma"))

    def __init__(
        self, index: Location, num_results: int = 1000, threads: int | None = None, *, k1: float | None = None,
        b: float | None = None, lambda_: float = 1.0, gamma: float | None = None, max_passage: bool = False,
    ) -> None:  # fmt: skip
        self.searcher = Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma)
        self._index = self.searcher.folder.path
        self.num_results, self.threads, self.max_passage = num_results, threads, max_passage
        self._identity, self._home_process, self._has_been_away = uuid4(), os.getpid(), False
        _originals[self._identity] = self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_has_been_away": os.getpid() != self._home_process}

    def set_parameter(self, name: str, value: Any) -> None:
        """A parallel grid search sets its best values on the copy that a worker sent back, and means the original."""
        super().set_parameter(name, value)
        if self._has_been_away and (original := _originals.get(self._identity)) is not None:
            original.set_parameter(name, value)

    def transform(self, frame: pandas.DataFrame) -> pandas.DataFrame:
        with pyterrier.validate.any(frame) as modes:
            modes.query_frame(extra_columns=["query"], mode="retrieve")
            modes.result_frame(extra_columns=["query"], mode="rescore")
        return self._retrieve(frame) if modes.mode == "retrieve" else self._rescore(frame)

    def text_loader(self, fields: Sequence[str] | str = "*", *, verbose: bool = False) -> TextLoader:
        return TextLoader(self.searcher.folder.path, fields)

    def __repr__(self) -> str:
        return f"count2query({self.searcher.index_dir}, lambda={self.searcher.scoring.lambda_:g})"

    def _search(self, queries: dict[str, str], k: int, only: IdsByTopic = None) -> dict[str, Hits]:
        return self.searcher.batch_search(queries, None, k, self.threads, only=only, max_passage=self.max_passage)

    def _retrieve(self, topics: pandas.DataFrame) -> pandas.DataFrame:
        rows = list(map(str, range(len(topics))))
        found = self._search(dict(zip(rows, topics["query"], strict=True)), self.num_results).values()
        results = topics.iloc[np.repeat(np.arange(len(topics)), list(map(len, found)) or 0)].reset_index(drop=True)
        return results.assign(
            docno=pandas.Series([docid for hits in found for docid in hits.docids], dtype=object),
            score=np.concatenate([np.zeros(0), *(falling_scores(hits.scores) for hits in found if hits)]),
            rank=np.concatenate([np.zeros(0, np.int64), *(np.arange(len(hits)) for hits in found)]),
        )

    def _rescore(self, hits: pandas.DataFrame) -> pandas.DataFrame:
        """Every hit stays. One that holds none of the query's terms scores 0."""
        queries, ids = hits["query"].tolist(), hits["docno"].astype(str).tolist()
        engine, ids = self.searcher.snapshot.engine, stored_ids(self.searcher.snapshot, ids)
        find = engine.by_document.find if self.max_passage else engine.find
        _check_found(ids, find(ids) >= 0, self.searcher.index_dir)
        only: dict[str, list[str]] = {}
        for query, docid in zip(queries, ids, strict=True):
            only.setdefault(query, []).append(docid)
        depth = max(map(len, only.values()), default=1)
        filters = {query: own if self.max_passage else PassageIds(own) for query, own in only.items()}
        found = self._search({query: query for query in only}, depth, filters)
        scores = {query: dict(own) for query, own in found.items()}
        column = np.array([scores[query].get(docid, 0.0) for query, docid in zip(queries, ids, strict=True)])
        ranked = pyterrier.model.add_ranks(hits.assign(score=column))
        return ranked.sort_values(["qid", "rank"], ignore_index=True)


class TextLoader(pyterrier.Transformer):
    """What `pt.text.get_text` gives. It adds the `text`, or for an index with `store_raw`, any field of the records."""

    def __init__(self, index: Location, fields: Sequence[str] | str = "*") -> None:
        self.index, self.fields = index, [fields] if isinstance(fields, str) else list(fields)
        if not IndexFolder(user_path(index)).read_manifest().settings.store_text:
            raise InputError(f"{index}: stores no text; build it with store_text=True, or store_raw=True")
        self._records = own_process.StoredRecords(index)

    def transform(self, hits: pandas.DataFrame) -> pandas.DataFrame:
        pyterrier.validate.columns(hits, includes=["docno"])
        ids = hits["docno"].astype(str).tolist()
        records = self._records.of(list(set(ids))) if ids else {}
        _check_found(ids, [docid in records for docid in ids], self.index)
        stored = dict.fromkeys(["text", *(field for record in records.values() for field in record)])
        fields = (
            [field for field in stored if field not in hits or field == "text"] if "*" in self.fields else self.fields
        )
        if ids and (unknown := [field for field in fields if field not in stored]):
            raise InputError(f"{self.index}: stores no {unknown[0]!r}; choose among {', '.join(stored)}")
        return hits.assign(**{field: [records[docid].get(field) for docid in ids] for field in fields})


class Indexer(pyterrier.Indexer):
    """Records with `docno` and `text` to an index. `options` is `build_index`'s keywords."""

    def __init__(self, index: Location, table: count2query.Table | Location | None = None, **options: Any) -> None:
        self._index, self._table, self._options = index, table, {"id_column": "docno", **options}

    def index(self, iter: Iterable[Mapping[str, Any]], **options: Any) -> Indexer:
        own_process.build_index(records_in(iter), self._table, self._index, self._options | options)
        return self

    def index_inputs(self) -> list[list[str]]:
        named = self._options.get("text_column") or "text"
        return [[str(self._options["id_column"]), *([named] if isinstance(named, str) else map(str, named))]]

    def retriever(self, **options: Any) -> Retriever:
        return Retriever(self._index, **options)

    def text_loader(self, fields: Sequence[str] | str = "*", *, verbose: bool = False) -> TextLoader:
        return TextLoader(self._index, fields)


def _check_found(ids: list[str], are_found: Iterable[bool], index: Location) -> None:
    for docid, is_found in zip(ids, are_found, strict=True):
        if not is_found:
            raise InputError(f"{index}: has no passage {docid!r}; give the index of the same collection")
