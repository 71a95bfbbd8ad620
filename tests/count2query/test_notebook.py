"""A whole experiment through Python calls, beside the commands."""

import json
from pathlib import Path

import pytest

import count2query
from count2query import InputError, Searcher
from count2query.inputs import labels
from count2query.measures.significance import holm
from tests.support import COMMAND, DEMO, process

TOPICS, QRELS = labels.read_topics(DEMO / "queries.test.tsv"), labels.read_qrels(DEMO / "qrels.test.txt")
SEARCH = f"--topics {DEMO}/queries.test.tsv"


def test_results_are_written_and_scored_as_the_commands_do(demo_table, cli):
    texts = dict(line.split("\t") for line in (DEMO / "collection.tsv").read_text().splitlines())
    count2query.build_index({docid: {"title": "", "text": text} for docid, text in texts.items()}, demo_table, "index")
    results = Searcher("index", lambda_=0).batch_search(TOPICS, k=1000)  # which has many ties
    cli(f"search --index index {SEARCH} --lambda 0 --output command.run --tag 100%{{x}}")
    count2query.write_run(results, "python.run", tag="100%{x}")
    assert Path("python.run").read_text() == Path("command.run").read_text()
    assert Path("python.run").read_text().endswith(" 100%{x}\n")

    expected = count2query.evaluate(DEMO / "qrels.test.txt", "command.run")
    assert count2query.evaluate(QRELS, results) == expected
    assert count2query.evaluate(QRELS, {qid: list(hits) for qid, hits in results.items()}) == expected


@pytest.mark.parametrize("flags", ["--tag 'a b'", "--tag ''", "--tag a --output-format msmarco"])
def test_a_tag_that_a_run_cannot_hold_is_refused(flags, demo_index, refused):
    assert "tag" in refused(f"search --index {demo_index} {SEARCH} --output run {flags}")


def test_holms_correction():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
    assert (holm([0.6, 0.7]), holm([])) == ([1, 1], [])


def test_tables_have_a_row_for_each_run_and_keep_names_as_text(demo_index, cli):
    runs = {
        name: Searcher(demo_index, lambda_=x).batch_search(TOPICS) for name, x in (("a", 0), ("b|_&", 1), ("c", 0.1))
    }
    result = count2query.compare(QRELS, runs, ["RR@10", "R@10"])
    _, second, third = result.figures[:3]
    assert [second["corrected_p"], third["corrected_p"]] == holm([second["p"], third["p"]]) != [second["p"], third["p"]]
    header, _, *rows = result.table().splitlines()
    assert (header, len(rows)) == ("| run | RR@10 | p (Holm) | R@10 | p (Holm) |", 3)
    assert rows[1].startswith(rf"| b\|\_\& | {second['value']:.4f} | {second['corrected_p']:.2g} |")
    assert rf"b\textbar{{}}\_\& & {second['value']:.4f} & " in result.table("latex")

    for number, results in enumerate(runs.values()):
        count2query.write_run(results, f"{number}.run")
    command = f"eval --qrels {DEMO}/qrels.test.txt 0.run 1.run 2.run --measures RR@10 R@10 --names a 'b|_&' c"
    assert cli(f"{command} --table latex --json figures.json").out == result.table("latex") + "\n"
    assert json.loads(Path("figures.json").read_text()) == result.figures
    with pytest.raises(InputError, match="give a name for each run"):
        count2query.evaluate(QRELS, runs["a"], names=["a", "b"])


def test_the_version():
    assert process(*COMMAND, "--version").stdout == f"count2query {count2query.__version__}\n"
