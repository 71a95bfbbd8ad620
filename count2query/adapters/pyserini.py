"""Make Pyserini's `LuceneSearcher` and `LuceneIndexReader` right on a count2query index.

Each public method is replaced, known to be right as it is, or refused. So one that a later Pyserini adds is refused.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from count2query.adapters.pyserini_reader import RIGHT_IN_READER, ReaderMethods, refuse
from count2query.searcher import Searcher
from expander.bm25 import K1, B
from expander.errors import InputError

_RIGHT_IN_BOTH = {"from_prebuilt_index", "list_prebuilt_indexes", "doc"}
# `search` and `batch_search` only hand on to the raw ones, since relevance feedback is refused.
_RIGHT_IN_SEARCHER = {"search", "batch_search", "batch_doc", "is_using_rm3", "is_using_rocchio"}
_RIGHT_IN_SEARCHER |= {"unset_rm3", "unset_rocchio"}


def adapt[S](stock: S, **scoring: Any) -> S:
    """Have a searcher or a reader analyse and score as `Searcher` does. `scoring` is `Searcher`'s keywords.

    The object stays Pyserini's, and so do its hits. `Searcher` itself is much faster.
    """
    if hasattr(stock, "search_raw"):
        _adapt_searcher(stock, scoring)
    elif hasattr(stock, "get_term_counts"):
        _adapt_reader(stock, Searcher(_folder_of(stock), **scoring))
    else:
        raise InputError(f"adapt was given a {type(stock).__name__}; give a LuceneSearcher or a LuceneIndexReader")
    return stock


def _adapt_searcher(stock: Any, scoring: Mapping[str, Any]) -> None:
    from jnius import cast

    if stock.is_using_rm3() or stock.is_using_rocchio():
        refuse("relevance feedback")
    similarity = type(stock).get_similarity(stock)
    if not similarity.toString().startswith("BM25"):
        refuse("a similarity other than BM25")
    bm25 = cast("org.apache.lucene.search.similarities.BM25Similarity", similarity)
    own = {"k1": bm25.getK1(), "b": bm25.getB()}
    is_default = np.allclose([own["k1"], own["b"]], [K1, B])  # and so not the user's choice
    ours = Searcher(stock.index_dir, **({} if is_default else own) | dict(scoring))

    def search_raw(
        q: Any, k: int = 10, query_generator: Any = None, fields: Any = None, *more: Any, **options: Any
    ) -> Any:
        if query_generator or fields:
            refuse("a query generator or field weights")
        if not isinstance(q, str) and not q.toString().startswith("expanded("):
            refuse("a Lucene query that `lucene_query` did not make")
        query = ours.lucene_query(q) if isinstance(q, str) else q
        return type(stock).search_raw(stock, query, k, None, {}, *more, **options)

    def batch_search_raw(
        queries: Sequence[str], qids: Sequence[str], k: int = 10, threads: int = 1, *more: Any, **options: Any
    ) -> dict[str, Any]:
        return {qid: search_raw(query, k, *more, **options) for qid, query in zip(qids, queries, strict=True)}

    def close() -> None:
        ours.close()
        type(stock).close(stock)

    replaced: dict[str, Callable[..., Any]] = {
        "search_raw": search_raw,
        "batch_search_raw": batch_search_raw,
        "set_bm25": ours.set_bm25,
        "get_similarity": lambda: ours.scoring.similarity,
        "close": close,
    }
    _replace_methods(stock, replaced, _RIGHT_IN_SEARCHER)
    stock.num_docs = ours.num_docs
    _adapt_reader(stock.index_reader, ours)


def _adapt_reader(stock: Any, ours: Searcher) -> None:
    methods = ReaderMethods(stock, ours)
    _replace_methods(stock, {name: getattr(methods, name) for name in _public_methods(methods)}, RIGHT_IN_READER)


def _replace_methods(stock: Any, replaced: Mapping[str, Callable[..., Any]], right: set[str]) -> None:
    def doc_by_field(field: str, q: str) -> Any:
        return stock.doc(q) if field == "id" else refuse("doc_by_field with a field other than the id")

    replaced = {"doc_by_field": doc_by_field, **replaced}
    for name in _public_methods(stock) - right - _RIGHT_IN_BOTH:
        setattr(stock, name, replaced.get(name, partial(refuse, name)))


def _public_methods(instance: object) -> set[str]:
    kind = type(instance)
    return {name for name in dir(kind) if not name.startswith("_") and callable(getattr(kind, name))}


def _folder_of(reader: Any) -> str:
    from jnius import cast

    directory = cast("org.apache.lucene.index.DirectoryReader", reader.reader).directory()
    return cast("org.apache.lucene.store.FSDirectory", directory).getDirectory().toString()
