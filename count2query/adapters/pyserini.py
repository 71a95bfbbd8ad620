"""Make a stock `LuceneSearcher` right on a count2query index."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NoReturn

from count2query.searcher import Searcher
from expander.errors import InputError

# Each of these would be ignored, or would use Anserini's analyzer and leave out `exp`.
_UNSUPPORTED = ("set_analyzer", "set_language", "set_qld", "set_rm3", "set_rocchio")


def adapt[S](searcher: S, **scoring: Any) -> S:
    """Have `search` and `batch_search` take plain text as `Searcher` does. `scoring` is `Searcher`'s keywords.

    The object stays Pyserini's, and so do its hits. `Searcher` itself is much faster.
    """
    stock: Any = searcher
    if stock.is_using_rm3() or stock.is_using_rocchio():
        _refuse("relevance feedback")
    similarity = stock.get_similarity()
    if not similarity.toString().startswith("BM25"):
        _refuse("a similarity other than BM25")
    from jnius import cast

    bm25 = cast("org.apache.lucene.search.similarities.BM25Similarity", similarity)
    ours = Searcher(stock.index_dir, **{"k1": bm25.getK1(), "b": bm25.getB(), **scoring})
    stock_search, stock_close = partial(type(stock).search, stock), stock.close

    def search(q: Any, k: int = 10, query_generator: Any = None, fields: Any = None, **options: Any) -> Any:
        if query_generator or fields:
            _refuse("a query generator or field weights")
        return stock_search(ours.lucene_query(q) if isinstance(q, str) else q, k, **options)

    def batch_search(queries: Sequence[str], qids: Sequence[str], k: int = 10, threads: int = 1, **options: Any) -> Any:
        return {qid: search(query, k, **options) for qid, query in zip(qids, queries, strict=True)}

    def close() -> None:
        ours.close()
        stock_close()

    stock.search, stock.batch_search, stock.set_bm25, stock.close = search, batch_search, ours.set_bm25, close
    for name in _UNSUPPORTED:
        setattr(stock, name, partial(_refuse, name))
    return searcher


def _refuse(feature: str, *arguments: object, **options: object) -> NoReturn:
    raise InputError(f"{feature} is not supported on a count2query index; use a stock index for it")
