"""The PyTerrier adapter, in PyTerrier's own pipelines."""

import pickle

import pandas
import pyterrier
import pytest

from count2query import InputError, Searcher, build_index
from count2query.adapters.pyterrier import Indexer, Retriever
from count2query.inputs import labels
from lucene_fields.runtime import jdk
from tests.support import DEMO, python

TOPICS = pandas.DataFrame(labels.read_topics(DEMO / "queries.test.tsv").items(), columns=["qid", "query"])
QRELS = pyterrier.io.read_qrels(str(DEMO / "qrels.test.txt"))
TEXTS = dict(line.split("\t") for line in (DEMO / "collection.tsv").read_text().splitlines())
RR = pyterrier.measures.RR @ 10


def test_an_experiment(demo_table, cli):
    index = Indexer("index", demo_table).index({"docno": docid, "text": text} for docid, text in TEXTS.items())
    topics = pandas.concat([TOPICS, pandas.DataFrame({"qid": ["none"], "query": ["?"]})])
    table = pyterrier.Experiment([index.retriever(lambda_=0), index.retriever() % 10], topics, QRELS, [RR])
    for flags, value in zip(["--lambda 0", ""], table["RR@10"], strict=True):
        cli(f"search --index index --topics {DEMO}/queries.test.tsv --output run {flags}")
        assert cli(f"eval --qrels {DEMO}/qrels.test.txt run --measures RR@10").out == f"RR@10\t{value:.4f}\n"
    assert list(index.retriever()(topics[:0]).columns) == ["qid", "query", "docno", "score", "rank"]
    with pytest.raises(InputError, match="already holds"):
        index.index([{"docno": "d1", "text": "Figs"}])


def test_a_grid_search_sets_the_scores_parameters(demo_index):
    retriever = Retriever(demo_index, k1=1.2)
    pyterrier.GridSearch(retriever, {retriever: {"lambda_": [0, 1], "b": [0.75]}}, TOPICS, QRELS, "recip_rank")
    assert [retriever.get_parameter(name) for name in ("k1", "b", "lambda_")] == [1.2, 0.75, 1]
    assert retriever(TOPICS).equals(Retriever(demo_index, k1=1.2, b=0.75)(TOPICS))


def test_another_retrievers_hits_are_rescored(demo_index):
    hits = pandas.DataFrame({"qid": "q", "query": "quinoa", "docno": list(TEXTS), "score": 1.0, "kept": range(48)})
    rescored, expected = Retriever(demo_index)(hits), dict(Searcher(demo_index).search("quinoa", 48))
    assert 0 < len(expected) < 48
    assert dict(zip(rescored["docno"], rescored["score"], strict=True)) == dict.fromkeys(TEXTS, 0) | expected
    assert rescored["rank"].tolist() == list(range(48)) and rescored["score"].is_monotonic_decreasing
    assert sorted(rescored["kept"]) == list(range(48))
    with pytest.raises(InputError, match="has no passage 'lost'"):
        Retriever(demo_index)(hits.assign(docno="lost"))


def test_text_is_loaded(demo_table):
    build_index([{"docno": "d1", "text": "Leeks sell well.", "year": 1999}], demo_table, "index", store_raw=True)
    retriever = Retriever("index")
    found = (retriever >> pyterrier.text.get_text(retriever, ["text", "year"])).search("leek")
    assert found[["docno", "text", "year"]].values.tolist() == [["d1", "Leeks sell well.", 1999]]
    build_index([("d1", "Leeks")], demo_table, "bare")
    with pytest.raises(InputError, match="stores no text"):
        pyterrier.text.get_text(Retriever("bare"), "text")


@pytest.mark.parametrize("jvm_first", [True, False])
def test_the_jvm_is_left_to_terrier_in_either_order(jvm_first):
    """Terrier's jars need a download. So this starts the JVM as PyTerrier does, which is where the two clashed."""
    start = "jnius_config.add_classpath('terrier.jar'); import jnius; jnius.autoclass('java.lang.System')"
    ours = """
records = iter([{"docno": "d1", "text": "Leeks"}, {"docno": "d2", "text": "Figs"}])
index = Indexer("index", store_text=True).index(records)
print((index.retriever() >> pyterrier.text.get_text(index, "text")).search("leek")["text"].tolist())
"""
    imports = "import jnius_config, pyterrier; from count2query.adapters.pyterrier import Indexer"
    code = "\n".join([imports, start, ours] if jvm_first else [imports, ours, start])
    assert python(code, env={"JAVA_HOME": str(jdk.find())}) == "['Leeks']"


def test_cut_documents_are_retrieved_and_rescored_whole(demo_table):
    build_index(TEXTS, demo_table, "index", passage_words=4)
    retriever = Retriever("index", 5, max_passage=True)
    found = retriever.search("price of carrots")
    assert found["docno"].tolist() == [
        hit.docid for hit in Searcher("index").search("price of carrots", 5, max_passage=True)
    ]
    assert retriever(found.assign(score=0))["score"].tolist() == pytest.approx(found["score"].tolist(), abs=1e-4)


def test_transformers_are_pickled_inspected_and_searched_over_in_processes(demo_index):
    retriever = Retriever(demo_index, num_results=5, k1=1.3)
    loader = retriever.text_loader()
    topics = pandas.DataFrame({"qid": ["1"], "query": ["price of rice"]})
    hits = (retriever >> loader)(topics)
    assert hits.equals(pickle.loads(pickle.dumps(retriever >> loader))(topics))

    assert ["qid", "query"] in pyterrier.inspect.transformer_inputs(retriever)
    for transformer in retriever, retriever >> loader:
        assert pyterrier.inspect.transformer_outputs(transformer, ["qid", "query"]) == list(transformer(topics).columns)
    attributes = {attribute.name: attribute.value for attribute in pyterrier.inspect.transformer_attributes(retriever)}
    assert (attributes["k1"], attributes["num_results"]) == (1.3, 5)
    changed = pyterrier.inspect.transformer_apply_attributes(retriever, b=0.9)
    assert changed(topics).equals(Retriever(demo_index, num_results=5, k1=1.3, b=0.9)(topics))
    assert pyterrier.inspect.transformer_apply_attributes(loader, fields="text")(hits[["docno"]])["text"].all()
    assert pyterrier.inspect.indexer_inputs(pyterrier.inspect.transformer_apply_attributes(Indexer("new"))) == [
        ["docno", "text"]
    ]

    qrels = pandas.DataFrame({"qid": ["1"], "docno": hits["docno"][:1], "label": [1]})
    grid = {retriever: {"lambda_": [0, 0.9]}}
    serial, parallel = (pyterrier.GridScan(retriever, grid, topics, qrels, ["map"], jobs=jobs) for jobs in (1, 2))
    assert serial["map"].tolist() == parallel["map"].tolist() and serial["map"].is_unique
    pickle.loads(pickle.dumps(retriever)).set_parameter("lambda_", 5)
    assert retriever.lambda_ != 5
    retriever.lambda_ = 1
    assert pyterrier.GridSearch(retriever, grid, topics, qrels, "map", jobs=2).lambda_ == 0.9


def test_a_passage_is_rescored_although_a_document_has_its_id(table):
    build_index({"faq": "w5 w6 w1 w2", "faq#1": "w3"}, table, "index", passage_words=2, passage_overlap=0)
    hits = Retriever("index", lambda_=0).search("w1")
    assert hits["docno"].tolist() == ["faq#1"]
    assert Retriever("index", lambda_=0)(hits)["score"].tolist() == pytest.approx(hits["score"].tolist())
