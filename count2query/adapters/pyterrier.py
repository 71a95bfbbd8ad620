"""A PyTerrier indexer and retriever."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

import count2query
from count2query.output.runs import falling_scores
from expander.errors import require
from expander.paths import Location

require("pyterrier", "pyterrier")

import pandas  # noqa: E402
import pyterrier  # noqa: E402


class Retriever(pyterrier.Transformer):
    """Queries to ranked passages. `scoring` is `Searcher`'s keywords."""

    def __init__(self, index: Location, num_results: int = 1000, threads: int | None = None, **scoring: Any) -> None:
        self.searcher, self.num_results, self.threads = count2query.Searcher(index, **scoring), num_results, threads

    def transform(self, topics: pandas.DataFrame) -> pandas.DataFrame:
        pyterrier.validate.query_frame(topics, extra_columns=["query"])
        rows = list(map(str, range(len(topics))))
        found = self.searcher.batch_search(topics["query"].tolist(), rows, self.num_results, self.threads).values()
        results = topics.iloc[np.repeat(np.arange(len(topics)), list(map(len, found)) or 0)].reset_index(drop=True)
        return results.assign(
            docno=pandas.Series([docid for hits in found for docid in hits.docids], dtype=object),
            score=np.concatenate([np.zeros(0), *(falling_scores(hits.scores) for hits in found if hits)]),
            rank=np.concatenate([np.zeros(0, np.int64), *(np.arange(len(hits)) for hits in found)]),
        )

    def __repr__(self) -> str:
        return f"count2query({self.searcher.index_dir}, lambda={self.searcher.scoring.lambda_:g})"


class Indexer(pyterrier.Indexer):
    """Records with `docno` and `text` to an index. `options` is `build_index`'s keywords."""

    def __init__(self, index: Location, table: "count2query.Table | Location | None" = None, **options: Any) -> None:
        self._index, self._table, self._options = index, table, {"id_column": "docno", **options}

    def index(self, iter: Iterable[Mapping[str, Any]], **options: Any) -> "Indexer":
        count2query.build_index(iter, self._table, self._index, **(self._options | options))
        return self

    def retriever(self, **options: Any) -> Retriever:
        return Retriever(self._index, **options)
