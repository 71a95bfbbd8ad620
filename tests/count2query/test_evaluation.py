"""`eval` on runs and judgments as other tools write them."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import pytest

import count2query
from count2query.inputs import datasets
from count2query.inputs.schemas import QRELS
from count2query.measures import conventions
from count2query.measures.scores import DEFAULT_MEASURES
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
    assert conventions.min_grade(name, datasets.load(name, QRELS)) == grade


def test_a_named_set_defaults_to_its_official_measures(cli, monkeypatch):
    graded = [{"query_id": "a", "doc_id": f"x{grade}", "relevance": grade} for grade in (1, 2, 3)]
    monkeypatch.setattr(datasets, "_records", lambda *arguments: iter(graded))  # in place of the download
    saved("run", TREC_RUN)
    assert cli("eval --qrels dl19-passage run").out.split()[::2] == [
        "nDCG@10",
        "RR(rel=2)",
        "AP(rel=2)",
        "R(rel=2)@1000",
    ]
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


def pyserinis_settings():
    """From its reproduction pages' own files: the names of topics and of judgments, and trec_eval's flags."""
    folder, found = Path(find_spec("pyserini").origin).parent / "2cr", set()
    for path in [*folder.glob("msmarco-v[12]-*.yaml"), folder / "beir.yaml"]:
        blocks = re.findall(
            r"topic_key: (\S+)\s+eval_key: (\S+)\s+metric_definitions:\n((?:.*: -c .*\n)+)", path.read_text()
        )
        found |= {(topics, qrels, flags) for topics, qrels, block in blocks for flags in re.findall(r"-c .*", block)}
    return found


def as_measure(flags):
    name, _, depth = flags.split()[-1].partition(".")
    name = {"map": "AP", "recip_rank": "RR", "recall": "R", "ndcg_cut": "nDCG"}[name]
    depth = depth or re.search(r"-M (\d+)", flags)[1]
    return f"{name}{'(rel=2)' * ('-l 2' in flags)}@{depth}".replace(
        "AP(rel=2)@1000", "AP(rel=2)"
    )  # a run's whole depth


def test_named_sets_have_pyserinis_measures_and_topics():
    not_public = ("bioasq", "signal1m", "trec-news", "robust04")  # ir_datasets lacks BEIR's versions of these
    settings = [row for row in pyserinis_settings() if not any(name in row[1] for name in not_public)]
    assert len({qrels for _, qrels, _ in settings}) > 35
    for topics, qrels, flags in settings:
        usual = conventions.usual_measures(qrels, datasets.load(qrels, QRELS)) or DEFAULT_MEASURES
        assert as_measure(flags) in usual, (qrels, flags)
        if re.fullmatch(r"dl\d\d", topics):
            assert datasets.load(topics, QRELS).metadata()["queries"]["count"] in (200, 477, 500, 700)


@pytest.mark.parametrize(
    "names", [("train.tsv", "test.tsv"), ("qrels.dev.txt", "qrels.test.txt"), ("train/0", "val/0")]
)
def test_the_judgments_of_several_splits_are_not_merged(names, refused, cli):
    for name in names:
        saved(f"qrels/{name}", "a 0 x1 1\n")
    saved("run", TREC_RUN)
    assert "several splits" in refused("eval --qrels qrels run")
    for number in 0, 1:
        saved(f"parts/test-{number}.txt", f"{'ab'[number]} 0 x1 1\n")
    assert cli("eval --qrels parts run --measures NumQ").out == "NumQ\t2.0000\n"


@pytest.mark.parametrize(
    ("qrels", "run"),
    [
        ("1 0 101 1\n2 0 102.0 1\n", "1 Q0 101 1 2 x\n2 Q0 102 1 2 x\n"),
        ("1 0 101 1\n2 0 102 1\n", "1 Q0 101 1 2 x\n2 Q0 102.0 1 2 x\n"),
        ("1 0 101 1\n2.0 0 102 1\n", "1 Q0 101 1 2 x\n2 Q0 102 1 2 x\n"),
    ],
)
def test_ids_that_became_floats_are_named(qrels, run, cli, refused):
    assert "without the .0" in refused(f"eval --qrels {saved('qrels', qrels)} {saved('run', run)}")
    for spelling in "", ".0":  # either is right, if both files have it
        for name, text in ("qrels", qrels), ("run", run):
            saved(name, re.sub(r"\b(102|^2)(\.0)? ", rf"\1{spelling} ", text, flags=re.M))
        assert cli("eval --qrels qrels run --measures RR@10").out == "RR@10\t1.0000\n"
