"""The figures that the docs give, on public collections that are not part of this repository."""

from pathlib import Path

import pytest

from count2query import Searcher, Table, start_java
from count2query.inputs import labels
from count2query.reranking import stock_scores
from count2query.reranking.layout import BM25CAT
from count2query.reranking.passages import Passages
from eval import stock
from eval.offline_pyserini import skip_download
from expander.analysis import registry as analyzers
from tests.support import DATA

pytestmark = pytest.mark.real_data
MARCO = DATA / "msmarco-sample"


def trained(cli, folder, flags):
    files = (
        f"--collection {folder}/collection.tsv.gz --queries {folder}/queries.train.tsv --qrels {folder}/qrels.train.txt"
    )
    cli(f"train {files} --output table {flags}")
    return float(
        cli(f"index --collection {folder}/collection.tsv.gz --table table --index index")
        .out.split(", ")[1]
        .split("x")[0]
    )


def reciprocal_rank(cli, folder, split, flags=""):
    cli(f"search --index index --topics {folder}/queries.{split}.tsv --output run --hits 10 {flags}")
    return float(cli(f"eval --qrels {folder}/qrels.{split}.txt run --measures RR@10").out.split()[-1])


def test_the_recipe_matches_an_independent_implementation(cli):
    assert "50 test vectors, 0 mismatches" in cli(f"verify {DATA}/published-format-table").out
    assert trained(cli, MARCO, "--method counts") == pytest.approx(1.5, abs=0.02)
    ours, theirs = (Table.load(folder).method.votes for folder in ("table", DATA / "published-format-table"))
    assert ours.rows == theirs.rows == 6335
    numbers = {term: number for number, term in enumerate(ours.terms)}
    for number, term in enumerate(theirs.terms):
        if expected := theirs.row(number):
            row = ours.row(numbers[term])
            assert [weight for _, weight in row] == pytest.approx([weight for _, weight in expected], abs=1e-6)
            assert all(weight == pytest.approx(dict(row).get(v, row[-1][1]), abs=1e-6) for v, weight in expected)
    assert reciprocal_rank(cli, MARCO, "dev", "--lambda 0") == pytest.approx(0.602, abs=0.002)
    assert reciprocal_rank(cli, MARCO, "dev") == pytest.approx(0.630, abs=0.002)


def test_the_ranked_method_triples_the_recipes_gain_and_survives_export(cli):
    assert trained(cli, MARCO, "") <= 2
    ours = reciprocal_rank(cli, MARCO, "dev")
    assert ours > 0.7
    # Half of the sample is about these queries' subjects, which no training query asks about.
    cli(f"search --index index --topics {MARCO}/queries.dl19.tsv --output run --hits 10")
    assert float(cli(f"eval --qrels {MARCO}/qrels.dl19.txt run --measures nDCG@10").out.split()[-1]) > 0.48
    cli(f"export --index index --topics {MARCO}/queries.dev.tsv --output out")
    stock.index(Path("out/vectors"), Path("impacts"), 2, "-impact", "-pretokenized", collection="JsonVectorCollection")
    stock.search(Path("impacts"), Path("out/topics.tsv"), Path("run"), 2, "-impact", "-pretokenized", "-hits", "10")
    served = float(cli(f"eval --qrels {MARCO}/qrels.dev.txt run --measures RR@10").out.split()[-1])
    print(f"RR@10 {ours}, exported {served}")
    assert served == pytest.approx(ours, abs=0.003)


@pytest.mark.needs_torch
def test_bm25cats_numbers_are_those_of_pyserinis_own_search(cli):
    start_java()
    skip_download()
    from pyserini.search.lucene import LuceneSearcher

    cli(
        f"index --collection {MARCO}/collection.tsv.gz --table {DATA}/published-format-table --index index --store-text"
    )
    stock.write_json_collection(str(MARCO / "collection.tsv.gz"), Path("json"), 2)
    stock.index(Path("json"), Path("stock"), 2)
    theirs, ours = LuceneSearcher(str(Path("stock").absolute())), Searcher("index")
    theirs.set_bm25(0.82, 0.68)
    topics = labels.read_topics(MARCO / "queries.dl19.tsv")
    candidates = {
        qid: hits.docids for qid, hits in ours.batch_search(list(topics.values()), list(topics), 1000).items()
    }
    equal = []
    for qid, scores in stock_scores.bm25(Passages(ours), topics, candidates, BM25CAT).items():
        found = {hit.docid: hit.score for hit in theirs.search(topics[qid], 20_000)}
        pairs = zip(candidates[qid], scores, strict=True)
        equal += [BM25CAT.number(score) == int((found.get(docid, 0) / 50) * 100) for docid, score in pairs]
    print(f"{sum(equal)} of {len(equal)} numbers are equal")
    assert sum(equal) >= 0.999 * len(equal) > 40_000


def test_the_default_word_pieces_are_berts(monkeypatch):
    # The environment may set one of years, which the HTTP client cannot wait for.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT", 300)
    assert analyzers.make("wordpiece").terms("Tokenizers, unaffable") == [
        "token",
        "##izer",
        "##s",
        ",",
        "una",
        "##ffa",
        "##ble",
    ]
