"""The figures that the docs give, on public collections that are not part of this repository."""

import sys
from pathlib import Path

import pytest

from count2query import Table
from expander import analyzers
from tests.support import DATA, ROOT, process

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
    ours, theirs = Table.load("table").votes, Table.load(DATA / "published-format-table").votes
    assert ours.rows == theirs.rows == 6335
    numbers = {term: number for number, term in enumerate(ours.terms)}
    for number, term in enumerate(theirs.terms):
        if expected := theirs.row(number):
            row = ours.row(numbers[term])
            assert [weight for _, weight in row] == pytest.approx([weight for _, weight in expected], abs=1e-6)
            assert all(weight == pytest.approx(dict(row).get(v, row[-1][1]), abs=1e-6) for v, weight in expected)
    assert reciprocal_rank(cli, MARCO, "dev", "--lambda 0") == pytest.approx(0.602, abs=0.002)
    assert reciprocal_rank(cli, MARCO, "dev") == pytest.approx(0.630, abs=0.002)


def test_the_default_word_pieces_are_berts():
    assert analyzers.make("wordpiece").terms("Tokenizers, unaffable") == [
        "token",
        "##izer",
        "##s",
        ",",
        "una",
        "##ffa",
        "##ble",
    ]


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_copy_runs_the_whole_job(route, tmp_path):
    pip = [sys.executable, "-m", "pip", "--quiet"]
    source = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        process(*pip, "wheel", "--no-deps", source, check=True)
        [source] = Path().glob("*.whl")
    process(*pip, "install", "--no-deps", "--target", "site", source, check=True)
    installed = {"PYTHONPATH": str(tmp_path / "site"), "XDG_CACHE_HOME": str(tmp_path / "cache")}
    home = process(sys.executable, "-c", "import lucene_fields; print(lucene_fields.__file__)", env=installed)
    assert home.stdout.startswith(str(tmp_path))
    assert "expanded.run" in process("site/bin/count2query", "demo", env=installed, check=True).stdout.split("$")[-1]
