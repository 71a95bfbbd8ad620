"""Each engine's index and search, behind one interface. The benchmark runs each in a process of its own.

The peers have their fastest settings, drop stop words, and are not asked for more than their own arrays.
"""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from count2query.inputs import schemas, sources
from eval.offline_pyserini import skip_download
from expander.bm25 import K1, B


class Ours:
    def __init__(self, index: Path, threads: int) -> None:
        from count2query import Searcher

        self.engine: Any = Searcher(index)
        self.threads = threads

    def searcher(self, queries: list[str], k: int) -> Callable[[], Any]:
        """A call that answers the queries, from their text."""
        qids = list(map(str, range(len(queries))))
        return lambda: self.engine.batch_search(queries, qids, k=k, threads=self.threads)


class Pyserini(Ours):
    def __init__(self, index: Path, threads: int) -> None:
        skip_download()
        from pyserini.search.lucene import LuceneSearcher

        self.engine, self.threads = LuceneSearcher(str(index)), threads


class Bm25s:
    def __init__(self, index: Path, threads: int) -> None:
        import bm25s

        self.engine, self.threads = bm25s.BM25.load(index, override_params={"backend": "numba"}), threads

    @staticmethod
    def tokenize(texts: list[str], **options: Any) -> Any:
        import bm25s
        import Stemmer

        return bm25s.tokenize(texts, stopwords="en", stemmer=Stemmer.Stemmer("english"), show_progress=False, **options)

    @classmethod
    def build(cls, collection: str, index: Path, threads: int) -> None:
        import bm25s

        engine = bm25s.BM25(k1=K1, b=B, backend="numba")
        texts = [text for rows in sources.resolve(collection, schemas.COLLECTION).read() for text in rows.texts()]
        engine.index(cls.tokenize(texts), show_progress=False)
        engine.save(index)

    def searcher(self, queries: list[str], k: int) -> Callable[[], Any]:
        options = {"k": k, "n_threads": self.threads, "show_progress": False}
        return lambda: self.engine.retrieve(self.tokenize(queries, return_ids=False), **options)


class PisaMaxScore:
    algorithm = "maxscore"

    def __init__(self, index: Path, threads: int) -> None:
        from pyterrier_pisa import PisaIndex

        self.engine, self.threads = PisaIndex(str(index), threads=threads), threads

    @staticmethod
    def build(collection: str, index: Path, threads: int) -> None:
        from pyterrier_pisa import PisaIndex

        engine = PisaIndex(str(index), text_field="text", threads=threads, overwrite=True)
        batches = sources.resolve(collection, schemas.COLLECTION).read()
        engine.index(
            {"docno": i, "text": text} for rows in batches for i, text in zip(rows.ids(), rows.texts(), strict=True)
        )
        engine.bm25(k1=K1, b=B)  # compresses the postings and stores their bounds

    def searcher(self, queries: list[str], k: int) -> Callable[[], Any]:
        import pandas

        retriever = self.engine.bm25(k1=K1, b=B, num_results=k, threads=self.threads, query_algorithm=self.algorithm)
        topics = pandas.DataFrame({"qid": list(map(str, range(len(queries)))), "query": queries})
        return lambda: retriever(topics)


class PisaBlockMax(PisaMaxScore):
    algorithm = "block_max_wand"


ENGINES: dict[str, Any] = {engine.__name__: engine for engine in (Ours, Pyserini, Bm25s, PisaMaxScore, PisaBlockMax)}

if __name__ == "__main__":
    name, collection, index, threads = sys.argv[1:]
    ENGINES[name].build(collection, Path(index), int(threads))
