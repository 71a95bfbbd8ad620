"""Explain, inspect, compare, export, and Pyserini's flags."""

import json
from pathlib import Path

import pytest
from scipy import stats

import count2query
from count2query import Searcher
from count2query.commands.explain import explain
from count2query.inputs import runs
from eval import plain, stock
from tests.support import random_pairs, random_passages, write_tsv


@pytest.mark.parametrize("scoring", [{}, {"lambda_": 0}, {"gamma": 0, "k1": 2}])
def test_shares_add_up_to_the_score(scoring, small_parts):
    count2query.train("table", pairs=random_pairs(1, 300), method="ranked")
    count2query.build_index(write_tsv(Path("c.tsv"), random_passages(1, 300)), "table", "index")
    with Searcher("index", **scoring) as searcher:
        for hit in searcher.search(query := "w1 w7 w7 forw3 w90 unheard", 300)[::25]:
            assert sum(
                share.body + share.exp for share in explain("index", query, hit.docid, **scoring)
            ) == pytest.approx(hit.score, 1e-6)


def test_explain_names_the_passages_own_voters(demo_index, demo_table, cli, refused):
    searcher = Searcher(demo_index)
    [hit] = searcher.search("cost", 1)
    [share] = explain(demo_index, "cost", hit.docid)
    rows = plain.PlainCounts(demo_table).rows
    votes = {
        u: dict(rows[u])["cost"] for u in plain.stems(searcher.doc(hit.docid).raw()) if "cost" in dict(rows.get(u, []))
    }
    assert dict(share.voters) == pytest.approx({u: vote / sum(votes.values()) for u, vote in votes.items()})
    printed = cli(f"explain --index {demo_index} --query cost --doc {hit.docid}").out.splitlines()
    assert "dollar" in printed[1]
    assert printed[2].split() == ["total", "0.0000", f"{hit.score:.4f}", f"{hit.score:.4f}"]
    assert "has no passage 'nowhere'" in refused(f"explain --index {demo_index} --query cost --doc nowhere")


def test_inspect(demo_index, demo_table, cli):
    assert "cost" in cli(f"inspect --table {demo_table} --word Dollars").out
    assert "nothing" in cli(f"inspect --table {demo_table} --word unheard").out
    [(term, _), *_] = count2query.Table.load(demo_table).expand("boil for ten minutes")
    assert cli(f"inspect --index {demo_index} --text 'boil for ten minutes'").out.split()[:3] == [term, "1.000", "new"]
    assert f"{Searcher(demo_index).manifest.totals.postings_ratio:.2f}x" in cli(f"inspect --index {demo_index}").out
    assert "counts" in cli(f"inspect --table {demo_table}").out


def test_a_typed_query_prints_its_hits_as_harmless_text(table, cli):
    count2query.build_index([("a", "w1 \x1b[2J\nnext"), ("b", "w2")], table, "index", store_text=True)
    assert cli("search --index index --query w1 --lambda 0").out.split()[2:] == ["a", "w1", "[2J", "next"]
    assert cli("search --index index --query unheard").out == "no hits\n"
    searcher = Searcher("index")
    assert (searcher.doc("b").raw(), searcher.doc(1).docid(), searcher.doc("c"), searcher.num_docs) == (
        "w2",
        "b",
        None,
        2,
    )


def test_max_passage_and_remove_query(table, cli):
    count2query.build_index([("a#1", "x y y"), ("a#2", "x x x"), ("b#1", "x x y"), ("q", "x y y y")], table, "index")
    write_tsv(Path("topics.tsv"), [("q", "x")])

    def found(flags):
        cli(f"search --index index --topics topics.tsv {flags}")
        return list(runs.read_run("run.topics.tsv.bm25.txt")["q"])

    assert found("--remove-query --remove-duplicates") == ["a#2", "b#1", "a#1"]
    assert found("--max-passage") == ["a", "b", "q"]
    assert found("--max-passage --max-passage-hits 1 --max-passage-delimiter 2") == ["a#"]


@pytest.mark.parametrize("flag", ["--rm3", "--qld", "--fields title=2", "--prcl.r 3"])
def test_a_pyserini_flag_that_we_lack_says_so(flag, refused):
    assert f"{flag.split()[0]} is a Pyserini flag that count2query does not" in refused(
        f"search --index i --topics t {flag}"
    )


def test_eval_compares_runs(cli, refused):
    ranks = {"old": [1, 2, 2, 4, 5], "new$x^": [1, 1, 4, 1, 2]}
    write_tsv(Path("qrels"), [(qid, 0, "right", 1) for qid in range(5)])
    for name, column in ranks.items():
        write_tsv(
            Path(name), [(q, "right" if r == rank else r, r) for q, rank in enumerate(column) for r in range(1, 6)]
        )
    printed = cli("eval --qrels qrels old 'new$x^' --measures RR@10 --json out.json --plot out.png").out
    p = stats.ttest_rel(*([1 / rank for rank in column] for column in ranks.values())).pvalue
    assert printed.splitlines()[2].split() == ["RR@10", "new$x^", "0.7500", "+0.2600", f"{p:.2g}", "3", "1"]
    figure = json.loads(Path("out.json").read_text())[1]
    assert (figure["p"], figure["queries"]["2"]) == (pytest.approx(p), 0.25)
    assert Path("out.png").read_bytes().startswith(b"\x89PNG")
    assert "give two runs" in refused("eval --qrels qrels old --plot out.png")


def test_stock_anserini_serves_the_export(table, cli, small_parts):
    count2query.build_index(write_tsv(Path("c.tsv"), random_passages(1, 200)), table, "index")
    topics = {"a": "W1 w30 w30 forw5", "b": "w200, w3", "none": "?"}
    write_tsv(Path("topics.tsv"), topics.items())
    cli("export --index index --topics topics.tsv --output out --steps 100")
    stock.index(Path("out/vectors"), Path("impacts"), 1, "-impact", "-pretokenized", collection="JsonVectorCollection")
    stock.search(Path("impacts"), Path("out/topics.tsv"), Path("run"), 1, "-impact", "-pretokenized")
    for qid in "a", "b":
        served = {docid: score / 100 for docid, score in runs.read_run("run")[qid].items()}
        assert served == pytest.approx(dict(Searcher("index").search(topics[qid], 200)), abs=0.025)
