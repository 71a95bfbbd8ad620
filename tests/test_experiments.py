import shutil
from pathlib import Path

import pytest

from eval import data
from eval.quality import __main__ as quality
from eval.quality.lab import Lab
from tests.support import DEMO


@pytest.fixture
def offline_studies(monkeypatch, tokenizer_file):
    monkeypatch.setattr("expander.analysis.wordpiece.DEFAULT_TOKENIZER", str(tokenizer_file))


def cells(printed, label):
    return next(line.split(" | ") for line in printed.splitlines() if line.startswith(f"| {label} |"))


def test_the_reproduction_shows_published_figures_only_on_the_full_collection(
    offline_studies, capsys, monkeypatch, cli, demo_index
):
    quality.run_study("published", [str(DEMO)], Path("work"))
    printed = capsys.readouterr().out
    assert len(printed.strip().splitlines()) == 2 + 10  # the header, and a row for each system
    assert "published" not in printed
    cli(f"search --index {demo_index} --topics {DEMO}/queries.test.tsv --output run")
    ours = float(cli(f"eval --qrels {DEMO}/qrels.test.txt run --measures RR@10").out.split()[1])
    assert cells(printed, "+ stem table")[1] == f"{ours:.3f}"

    files = {"queries_source": "queries.{}.tsv", "qrels_source": "qrels.{}.txt"}
    for name, pattern in files.items():
        monkeypatch.setattr(
            data.Data, name, lambda self, split, p=pattern: str(DEMO / p.format(split.replace("dev", "test")))
        )
    monkeypatch.setattr(data.Data, "collection", str(DEMO / "collection.tsv"))
    monkeypatch.setattr(data.Data, "splits", ["dev"])
    quality.run_study("published", [data.FULL_MS_MARCO], Path("work"))
    assert cells(capsys.readouterr().out, "+ stem table")[1] == f"{ours:.3f} (published 0.200)"


def test_ablations_plot_and_resume(capsys, monkeypatch):
    quality.run_study("ablations", [str(DEMO)], Path("work"))
    printed = capsys.readouterr().out
    assert cells(printed, "m = 20")[1:3] == cells(printed, "the recipe")[1:3] != cells(printed, "m = 5")[1:3]
    assert Path("work/ablations-demo-test.png").stat().st_size > 10_000
    monkeypatch.setattr(Lab, "index", None)
    quality.run_study("ablations", [str(DEMO)], Path("work"))
    assert capsys.readouterr().out == printed


def test_transfer_needs_no_training_split(capsys):
    shutil.copytree(DEMO, "other", ignore=shutil.ignore_patterns("*train*", "__*"))
    quality.run_study("transfer", [str(DEMO), "other"], Path("work"))
    printed = capsys.readouterr().out
    assert printed.startswith("| other, test")
    assert float(cells(printed, "counts")[1]) > float(cells(printed, "BM25")[1])
