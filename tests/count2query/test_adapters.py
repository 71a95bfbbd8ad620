"""Pyserini's own classes on our index, and its indexes as collections."""

import json
from pathlib import Path

import pytest

import count2query
from count2query import InputError, Searcher
from count2query.inputs import labels
from eval.offline_pyserini import skip_download
from lucene_fields.runtime.jvm import java_class
from tests.support import DEMO, jsonl, saved

TOPICS = labels.read_topics(DEMO / "queries.test.tsv")
TEXTS = dict(line.split("\t") for line in (DEMO / "collection.tsv").read_text().splitlines())


@pytest.fixture(autouse=True)
def importable_pyserini():
    count2query.start_java()
    skip_download()


@pytest.fixture(params=[pytest.param("LuceneSearcher", marks=pytest.mark.needs_torch)])
def stock(demo_index):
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


def test_every_way_to_search_is_right_or_refused(stock, demo_index):
    ours = Searcher(demo_index)
    count2query.adapt(stock)
    assert same(stock.search_raw("cost of rice"), ours.search("cost of rice"))
    assert same(stock.batch_search_raw(["cost of rice"], ["q"], 5)["q"], ours.search("cost of rice", 5))
    assert same(stock.search(ours.lucene_query("cost")), ours.search("cost"))
    assert stock.index_reader.analyze("Universities") == ours.analyzer.terms("Universities")
    assert stock.doc_by_field("id", "p3").raw() == stock.batch_doc(["p3"], 1)["p3"].raw() == ours.doc("p3").raw()
    assert "gamma" in stock.get_similarity().toString()
    other_query = java_class("org.apache.lucene.search.MatchAllDocsQuery")()
    for call in (
        lambda: stock.search(other_query),
        lambda: stock.search_raw("cost", fields={"contents": 1}),
        lambda: stock.get_feedback_terms("cost"),
        lambda: stock.doc_by_field("contents", "rice"),
        lambda: stock.set_language("de"),
        stock.set_qld,
        stock.set_rocchio,
    ):
        with pytest.raises(InputError, match="not supported"):
            call()


def test_a_method_that_a_later_pyserini_adds_is_refused(stock, monkeypatch):
    monkeypatch.setattr(type(stock), "search_anew", lambda self: [], raising=False)
    with pytest.raises(InputError, match="search_anew is not supported"):
        count2query.adapt(stock).search_anew()


UNIVERSITIES = [("a", "The university organized universities"), ("b", "A university town"), ("c", "Figs, kale, figs")]


@pytest.mark.parametrize("with_deletion", [False, True])
def test_an_adapted_reader_counts_our_terms(demo_table, with_deletion):
    from pyserini.index.lucene import LuceneIndexReader

    filler = [(f"f{i}", "filler") for i in range(21_000 * with_deletion)]  # so that Lucene only marks the deletion
    gone = [("gone", "university zebra")] * with_deletion
    count2query.build_index([*UNIVERSITIES, *gone, *filler], demo_table, "index", store_text=True)
    count2query.delete("index", [docid for docid, _ in gone])
    reader, ours = count2query.adapt(LuceneIndexReader(str(Path("index").absolute()))), Searcher("index")
    [term] = reader.analyze("university")

    assert reader.get_term_counts("university") == reader.get_term_counts(term, analyzer=None) == (2, 3)
    assert reader.get_term_counts("zebra") == reader.get_term_counts("?") == (0, 0)
    assert [(posting.docid, posting.tf) for posting in reader.get_postings_list("University")] == [(0, 2), (1, 1)]
    assert reader.get_postings_list("zebra") is None
    counts = {found.term: (found.df, found.cf) for found in reader.terms()}
    assert (counts[term], counts["fig"], "zebra" in counts) == ((2, 3), (1, 2), False)
    assert reader.get_document_vector("c") == {"fig": 2, "kale": 1}
    assert reader.get_term_positions("c") == {"fig": [0, 2], "kale": [1]}
    assert reader.doc_contents("c") == reader.doc_raw("c") == reader.doc("c").raw() == UNIVERSITIES[2][1]
    assert reader.doc("gone") is reader.get_document_vector("gone") is None
    assert (
        reader.convert_internal_docid_to_collection_docid(reader.convert_collection_docid_to_internal_docid("b")) == "b"
    )
    assert (reader.stats()["documents"], reader.stats()["total_terms"]) == (3 + len(filler), 10 + len(filler))
    assert reader.compute_query_document_score("a", "the university") == pytest.approx(
        ours.search("the university")[0].score
    )
    plain = dict(Searcher("index", k1=1.2, lambda_=0).search("university"))
    assert reader.compute_bm25_term_weight("b", "university", k1=1.2) == plain["b"]
    for call in lambda: reader.dump_documents_BM25("file"), lambda: reader.get_term_counts("two words"):
        with pytest.raises(InputError):
            call()


SCRIPT = """
hits = searcher.search("young carrots", k=3)
record = json.loads(searcher.doc(hits[0].docid).raw())
assert record == json.loads(hits[0].lucene_document.get("raw")) == json.loads(reader.doc(hits[0].docid).raw())
result = "carrot" in record["contents"].lower(), record["shelf"], reader.get_term_counts("quinoa"), searcher.num_docs
"""


def stock_index(folder, records, *flags):
    Path("json").mkdir(exist_ok=True)
    saved("json/0.jsonl", jsonl(*records))
    arguments = ["-collection", "JsonCollection", "-input", Path("json").absolute(), "-index", Path(folder).absolute()]
    java_class("io.anserini.index.IndexCollection").main([*map(str, arguments), "-threads", "1", "-quiet", *flags])
    return folder


RECORDS = [{"id": docid, "contents": text, "shelf": [1, {"a": None}]} for docid, text in TEXTS.items()]


def test_a_stock_index_is_upgraded_and_its_script_runs_with_only_its_set_up_changed(stock, cli):
    from pyserini.index.lucene import LuceneIndexReader

    stock_index("stock", RECORDS, "-storeRaw")
    cli("index --collection stock --index ours --store-raw")
    results = []
    for name, set_up in ("stock", lambda opened: opened), ("ours", count2query.adapt):
        folder = str(Path(name).absolute())
        names = {"json": json, "searcher": set_up(type(stock)(folder)), "reader": set_up(LuceneIndexReader(folder))}
        exec(SCRIPT, names)
        results.append(names["result"])
    assert results[0] == results[1] == (True, [1, {"a": None}], (4, 4), 48)
    assert Searcher("ours").doc("p3").raw() == type(stock)(str(Path("stock").absolute())).doc("p3").raw()


@pytest.mark.parametrize("flags", [["-storeRaw"], ["-storeContents"], ["-storeRaw", "-storeContents"]])
def test_a_stock_index_gives_the_hits_of_its_collection(flags, demo_table, demo_index, cli):
    cli(f"index --collection {stock_index('stock', RECORDS, *flags)} --table {demo_table} --index ours --store-text")
    cli(f"index --collection ours --table {demo_table} --index again --store-raw")
    expected = Searcher(demo_index).batch_search(TOPICS)
    assert Searcher("ours").batch_search(TOPICS) == Searcher("again").batch_search(TOPICS) == expected
    assert json.loads(Searcher("again").doc("p3").raw()) == {"id": "p3", "contents": TEXTS["p3"]}


def test_an_index_with_no_text_is_refused(refused):
    error = refused(f"index --collection {stock_index('stock', RECORDS)} --index ours")
    assert "stores no text" in error and "--storeRaw" in error
    assert not Path("ours").exists()
    assert "as the --collection" in refused("search --index stock --query figs")


def test_an_append_by_pyserinis_indexer_is_named(demo_table, refused):
    count2query.build_index(UNIVERSITIES, demo_table, "index")
    stock_index("index", RECORDS[:2], "-append")
    assert "Pyserini's own indexer" in refused("search --index index --query figs")


@pytest.mark.needs_torch
def test_an_adapted_searcher_follows_the_rule_for_long_queries_and_counts_compounds():
    from pyserini.search.lucene import LuceneSearcher

    count2query.build_index(TEXTS | {"hinge": "The KX-4410 hinge"}, index="index")
    query, stock = " ".join(list(TEXTS.values())[:9]), count2query.adapt(LuceneSearcher(str(Path("index").absolute())))
    [best, *_] = hits = Searcher("index").search(query)
    assert same(stock.search(query), hits)
    assert stock.index_reader.compute_query_document_score(best.docid, query) == pytest.approx(best.score)
    assert stock.index_reader.get_term_counts("KX-4410") == (1, 1)
    stock.set_bm25(0.9, 0.4)
    assert same(stock.search(query), Searcher("index", k1=0.9).search(query)) and not same(stock.search(query), hits)
