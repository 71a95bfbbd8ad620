import random
from pathlib import Path

import ir_measures
import numpy as np
import pytest
import pytrec_eval

import count2query
from count2query.inputs.runs import read_run
from count2query.output import runs
from lucene_fields.hits import Hits
from tests.support import write_tsv


@pytest.mark.parametrize("top", [0, 1e-7, 0.9, 17, 5000, 3e9, -8])
def test_written_scores_fall_strictly_as_32_bit_floats_and_stay_close(top):
    rng = np.random.default_rng(1)
    scores = np.sort(np.float32(top) - rng.integers(0, 5, 1000).astype(np.float32) * np.float32(abs(top) / 3))[::-1]
    hits = Hits.of([f"é{i}" for i in range(1000)], scores)
    cells = [line.split() for line in runs.RunFormat().lines({"q%s": hits, "none": hits[:0]}).decode().splitlines()]
    assert [row[:4] for row in cells] == [["q%s", "Q0", f"é{i}", str(i + 1)] for i in range(1000)]
    written = np.array([row[4] for row in cells], np.float64)
    assert (np.diff(written.astype(np.float32)) < 0).all()
    assert written[0] == pytest.approx(scores[0], abs=1e-6)
    assert written == pytest.approx(scores, abs=1e-3 * (1 + abs(top)))


def test_the_rank_column_trec_eval_and_ir_measures_agree_on_ties(cli, table):
    ids = [f"d{number}" for number in random.Random(1).sample(range(100), 9)]
    count2query.build_index([(docid, "w1 w2") for docid in ids], table, "index")
    write_tsv(Path("topics.tsv"), [(f"q{docid}", "w1") for docid in ids])
    write_tsv(Path("qrels"), [(f"q{docid}", 0, docid, 1) for docid in ids])
    cli("search --index index --topics topics.tsv --output run --hits 1000000")
    expected = {f"q{docid}": 1 / rank for rank, docid in enumerate(sorted(ids), 1)}
    cells = [line.split() for line in Path("run").read_text().splitlines()]
    assert {qid: 1 / int(rank) for qid, _, docid, rank, *_ in cells if qid == f"q{docid}"} == expected
    assert list(dict.fromkeys(row[0] for row in cells)) == [f"q{docid}" for docid in ids]

    qrels = {f"q{docid}": {docid: 1} for docid in ids}
    by_trec_eval = pytrec_eval.RelevanceEvaluator(qrels, {"recip_rank"}).evaluate(read_run("run"))
    assert {qid: values["recip_rank"] for qid, values in by_trec_eval.items()} == expected
    by_ir_measures = ir_measures.iter_calc([ir_measures.RR @ 10], qrels, ir_measures.read_trec_run("run"))
    assert {metric.query_id: metric.value for metric in by_ir_measures} == expected

    cli("search --index index --topics topics.tsv --output marco --output-format msmarco")
    assert cli("eval --qrels qrels marco").out == cli("eval --qrels qrels run").out


def test_a_judged_query_with_no_hit_counts_as_zero(cli, refused):
    Path("qrels").write_text("a 0 x 1\nb 0 y 1\n")
    Path("run").write_text("a Q0 z 1 2 t\na Q0 x 2 1 t\nunjudged Q0 x 1 1 t\n")
    printed = cli("eval --qrels qrels run --measures RR@10 R@100")
    assert printed.out == "RR@10\t0.2500\nR@100\t0.5000\n"
    assert "1 of 2 judged topics have no hit" in printed.err
    Path("run").write_text("unjudged Q0 x 1 1 t\n")
    assert "none of its topics" in refused("eval --qrels qrels run")


def test_very_long_tokens_documents_and_queries(table):
    token, many = "é" * 40_000, [f"t{i}" for i in range(5000)]
    passages = [("a", token + "a"), ("b", token + "b"), ("long", " ".join(many) + " w1" * 500_000), ("last", many[-1])]
    count2query.build_index(passages, table, "index")
    searcher = count2query.Searcher("index", lambda_=0)
    assert [hit.docid for hit in searcher.search(token + "b")] == ["b"]
    one_by_one = sum(dict(hits)["long"] for hits in searcher.batch_search(many, many).values())
    assert dict(searcher.search(" ".join(many))) == {
        "long": pytest.approx(one_by_one),
        **dict(searcher.search(many[-1], 1)),
    }
    assert searcher.search("unheard") == searcher.search("?!") == []


def test_judgments_that_name_missing_things_are_counted(cli, refused, demo):
    train = "train --collection collection.tsv --queries queries.train.tsv --method counts --output table --qrels "
    judged = Path("qrels.train.txt").read_text()
    qid = judged.split()[0]
    Path("more").write_text(f"{judged}lost 0 p1 1\n{qid} 0 gone 1\n{qid} 0 away 1\n{qid} 0 p1 0\n")
    printed = cli(train + "more")
    assert "1 of 75 relevant judgments name queries" in printed.err
    assert "2 of 74 relevant judgments name passages" in printed.err
    assert "from 72 pairs" in printed.out
    assert "names only queries that are not in queries.train.tsv" in refused(train + "qrels.test.txt --overwrite")
    Path("other").write_text(f"{qid} 0 gone 1\n")
    assert "names only passages that are not in collection.tsv" in refused(train + "other --overwrite")
