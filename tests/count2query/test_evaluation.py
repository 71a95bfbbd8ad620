"""`eval` on runs and judgments as other tools write them."""

import json
from pathlib import Path

import ir_datasets
import pytest

import count2query
from count2query.inputs import datasets
from count2query.inputs.schemas import QRELS
from tests.support import saved

QRELS_LINES = "a 0 x1 1\na 0 x3 0\nb 0 y2 1\n"
HITS = [("a", "x1", 1, 9.5), ("a", "x2", 2, 7.5), ("a", "x3", 3, 2.5), ("b", "y1", 1, 8.5), ("b", "y2", 2, 3.5)]
BY_TOPIC = {qid: {docid: score for topic, docid, _, score in HITS if topic == qid} for qid in "ab"}


def lines(pattern, hits=HITS):
    return "".join(pattern.format(q=q, d=d, r=r, s=s, whole=int(100 * s), zero=r - 1) + "\n" for q, d, r, s in hits)


TREC_RUN = lines("{q} Q0 {d} {r} {s} tag")


def value(cli, measure="RR@10", qrels=QRELS_LINES, run=TREC_RUN):
    return float(cli(f"eval --qrels {saved('qrels', qrels)} {saved('run', run)} --measures {measure}").out.split()[-1])


@pytest.mark.parametrize(
    "run",
    [
        TREC_RUN,
        "# my best run\n" + TREC_RUN + "#\n",
        lines("{q} Q0 {d} {r} {s}"),
        lines("{q}\t{d}\t{r}"),
        lines("{q}\t{d}\t{zero}"),
        lines("{q}\t{d}\t{r}.0"),
        lines("{q}\t{d}\t{r}", [HITS[i] for i in (1, 4, 0, 3, 2)]),
        lines("{q}\t{d}\t{s}"),
        lines("{q}\t{d}\t{s}", [HITS[i] for i in (1, 4, 0, 3, 2)]),
        lines("{q}\t{d}\t{whole}"),
        lines("{q}\t{d}\t{whole}.0"),
        lines("{q}\t{d}\t{r}\t{s}"),
        "qid\tdocid\tscore\n" + lines("{q}\t{d}\t{whole}", HITS[::-1]),
        json.dumps(BY_TOPIC),
        json.dumps(BY_TOPIC, indent=2),
    ],
)
def test_runs(run, cli):
    assert value(cli, run=run) == 0.75


@pytest.mark.parametrize(
    "qrels",
    [
        "# judging round 2\n" + QRELS_LINES,
        "query-id\tcorpus-id\tscore\t\na\tx1\t1\t\nb\ty2\t1\t\n",
        "query-id\tcorpus-id\tscore\na\tx1\t1\nquery-id\tcorpus-id\tscore\nb\ty2\t1\n",
        "topic,doc,relevant\na,x1,yes\nb,y1,no\nb,y2,TRUE\n",
        '{"a": {"x1": 1}, "b": {"y2": 1}}',
    ],
)
def test_judgments(qrels, cli):
    assert value(cli, qrels=qrels) == 0.75


def test_python_dicts():
    assert count2query.evaluate({"a": {"x1": 1}, "b": {"y2": 1}}, BY_TOPIC, ["RR@10"]) == {"RR@10": 0.75}


def test_a_third_column_that_could_be_either_is_refused_until_it_is_named(cli, refused):
    falling = lines("{q}\t{d}\t{r}", HITS[::-1])
    assert "ranks or scores" in refused(f"eval --qrels {saved('qrels', QRELS_LINES)} {saved('run', falling)}")
    assert value(cli, run="qid docid rank\n" + falling) == 0.75
    assert value(cli, run="qid docid score\n" + falling) == 0.6667
    assert "holds judgments" in refused(f"eval --qrels qrels {saved('run', '1 0 55 1')}")


@pytest.mark.parametrize("scores", [(1, 1, 1), (1 + 2e-9, 1 + 1e-9, 1)])
def test_every_measure_breaks_ties_as_trec_eval_does(scores, cli):
    tied = "".join(f"a Q0 x{rank} {rank} {score} t\n" for rank, score in enumerate(scores, 1))
    assert [value(cli, measure, run=tied) for measure in ("RR@10", "RR", "Judged@1")] == [0.1667, 0.1667, 0.5]


def test_a_topic_with_only_junk_counts_as_zero(cli):
    assert value(cli, "nDCG@10 AP Bpref RR@10", qrels="a 0 x1 1\nb 0 y1 -2\nb 0 y2 -2\n") == 0.5


def test_judgments_of_another_version_are_told_from_a_poor_run(cli, refused):
    saved("run", TREC_RUN)
    message = refused(f"eval --qrels {saved('qrels', 'a 0 x1-0-512 1')} run")
    assert all(part in message for part in ("no hit is judged", "'x1'", "'x1-0-512'"))
    assert "no hit is judged" in cli(f"eval --qrels {saved('qrels', 'a 0 x9 1')} run").err


def test_measures_by_any_usual_name(cli, refused):
    assert value(cli, "ERR@10") == pytest.approx((1 / 16 + 1 / 32) / 2, abs=1e-4)
    printed = cli("eval --qrels qrels run --measures map ndcg_cut.10 ndcg@5 mrr@10 --measures P.1,2 recall_100").out
    assert printed.split() == [
        "AP",
        "0.7500",
        "nDCG@10",
        "0.8155",
        "nDCG@5",
        "0.8155",
        "RR@10",
        "0.7500",
        "P@1",
        "0.5000",
        "P@2",
        "0.5000",
        "R@100",
        "1.0000",
    ]
    assert "grades up to 4" in refused(f"eval --qrels {saved('qrels', 'a 0 x1 5')} run --measures ERR@10")


@pytest.mark.parametrize(
    ("name", "grade"),
    [("dl19-passage", 2), ("dl21", 2), ("dl21-doc", 1), ("antique/train", 3), ("msmarco-v1-passage.dev", None)],
)
def test_the_thresholds_of_real_data_sets(name, grade):
    assert datasets.min_grade(name, datasets.load(name, QRELS)) == grade


def test_a_named_set_defaults_to_its_official_measures(cli, monkeypatch):
    graded = [
        ir_datasets.formats.TrecQrel("a", docid, grade, "0") for docid, grade in [("x1", 1), ("x2", 2), ("x3", 3)]
    ]
    monkeypatch.setattr(datasets, "_items", lambda *arguments: iter(graded))  # in place of the download
    saved("run", TREC_RUN)
    assert cli("eval --qrels dl19-passage run").out.split()[::2] == ["nDCG@10", "RR(rel=2)", "AP(rel=2)"]
    assert cli("eval --qrels antique/test run").out.startswith("RR(rel=3)@10\t0.3333\nnDCG@10")
    assert "give --min-grade 2" in cli("eval --qrels dl19-passage run --measures RR").err
    assert cli("eval --qrels dl19-passage run --measures RR --min-grade 2").out == "RR(rel=2)\t0.5000\n"
    assert not list(Path().glob(".*"))


def test_a_record_after_a_hash_is_refused_until_it_is_settled(cli, refused):
    saved("qrels", "#a 0 x2 1\n" + QRELS_LINES)
    saved("run", "#a Q0 x2 1 1.0 t\n" + TREC_RUN)
    assert "qrels, line 1: may be a comment" in refused("eval --qrels qrels run")
    assert cli("eval --qrels qrels run --measures RR --escape-ids").out == "RR\t0.8333\n"
    assert value(cli, qrels="# a 0 x2 1\n" + QRELS_LINES) == 0.75
