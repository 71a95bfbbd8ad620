"""Other toolkits' own classes on our index."""

import sys
from unittest.mock import MagicMock

import pandas
import pyterrier
import pytest

import count2query
from count2query import InputError, Searcher
from count2query.adapters.pyterrier import Indexer
from count2query.inputs import labels
from tests.support import DEMO, needs_pyserini_2_3

TOPICS = labels.read_topics(DEMO / "queries.test.tsv")


# When they are imported, these load torch or download a list of names. Searching a folder needs nothing from them.
UNUSED_PYSERINI_MODULES = [
    "pyserini.prebuilt_index_info",
    "pyserini.search._base",
    "pyserini.search.lucene._hnsw_searcher",
    "pyserini.search.lucene._impact_searcher",
]


@pytest.fixture
def stock(demo_index, monkeypatch):
    """Pyserini's real searcher on real Lucene, even where Pyserini was installed without its dependencies."""
    count2query.start_java()
    if needs_pyserini_2_3.args[0]:
        for name in UNUSED_PYSERINI_MODULES:
            monkeypatch.setitem(sys.modules, name, MagicMock())
    from pyserini.search.lucene import LuceneSearcher

    return LuceneSearcher(str(demo_index))


def same(theirs, ours):
    return [(hit.docid, hit.score) for hit in theirs] == [
        (docid, pytest.approx(score, abs=2e-4)) for docid, score in ours
    ]


def test_a_stock_searcher_runs_our_query(stock, demo_index):
    ours = Searcher(demo_index)
    assert all(same(stock.search(ours.lucene_query(text), 20), ours.search(text, 20)) for text in TOPICS.values())
    assert stock.doc("p3").raw() == ours.doc("p3").raw()


def test_the_adapter_makes_plain_text_right(stock, demo_index):
    assert stock.search("cost") == []
    stock.set_bm25(1.2, 0.75)
    assert count2query.adapt(stock) is stock
    assert same(stock.search("cost"), Searcher(demo_index, k1=1.2, b=0.75).search("cost"))
    stock.set_bm25(0.9, 0.4)
    batch = list(TOPICS.values()), list(TOPICS)
    ours = Searcher(demo_index).batch_search(*batch, k=5)
    assert all(same(hits, ours[qid]) for qid, hits in stock.batch_search(*batch, k=5, threads=2).items())
    with pytest.raises(InputError, match="set_rm3 is not supported"):
        stock.set_rm3()
    stock.close()


def test_pyserinis_index_reader(stock, demo_index):
    from pyserini.index.lucene import LuceneIndexReader

    reader = LuceneIndexReader(str(demo_index))
    assert reader.stats()["documents"] == 48
    assert reader.get_term_counts("quinoa", analyzer=None) == (4, 4)


def test_the_pyterrier_indexer_needs_no_table():
    index = Indexer("index").index(iter([{"docno": "d1", "text": "Leeks sell well."}, {"docno": "d2", "text": "Figs"}]))
    assert index.retriever().search("leek")["docno"].tolist() == ["d1"]


def test_a_pyterrier_experiment(demo_table, cli):
    documents = (
        dict(zip(("docno", "text"), line.split("\t"), strict=True))
        for line in (DEMO / "collection.tsv").read_text().splitlines()
    )
    index = Indexer("index", demo_table).index(documents)
    topics = pandas.DataFrame([*TOPICS.items(), ("none", "?")], columns=["qid", "query"])
    qrels = pyterrier.io.read_qrels(str(DEMO / "qrels.test.txt"))
    table = pyterrier.Experiment(
        [index.retriever(lambda_=0), index.retriever() % 10], topics, qrels, [pyterrier.measures.RR @ 10]
    )
    for flags, value in zip(["--lambda 0", ""], table["RR@10"], strict=True):
        cli(f"search --index index --topics {DEMO}/queries.test.tsv --output run {flags}")
        assert cli(f"eval --qrels {DEMO}/qrels.test.txt run --measures RR@10").out == f"RR@10\t{value:.4f}\n"
    assert list(index.retriever()(topics[:0]).columns) == ["qid", "query", "docno", "score", "rank"]
