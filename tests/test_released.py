"""What released commits wrote still opens whole, and gives the runs that it gave."""

import shutil
from pathlib import Path

import pytest

from count2query import Searcher, delete
from tests.support import DATA, snapshot, write_tsv

RELEASED = DATA.parent / "released"
pytestmark = pytest.mark.real_data

# Listed, and not found by a pattern, so that a missing sample fails and is not passed over.
INDEXES = [("dbe4ca5", "counts"), ("dbe4ca5", "ranked")]
SHARDS = [("dbe4ca5", "ranked")]
ADDED = [("new1", "Steam the leeks for 9 minutes."), ("new2", "Quinces sell for four dollars a pound.")]


def copy_here(commit):
    shutil.copytree(RELEASED / commit, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    for path in [Path(), *Path().rglob("*")]:
        path.chmod(0o755)


def run_of(cli, index):
    return cli(f"search --index {index} --topics queries.test.tsv --hits 10 --output -").out


def test_every_sample_is_listed():
    def found(kind):
        return sorted((path.parent.name, path.name.split("-")[0]) for path in RELEASED.glob(f"*/*-{kind}"))

    assert (found("index"), found("table"), found("shards")) == (INDEXES, INDEXES, SHARDS)


@pytest.mark.parametrize(("commit", "method"), INDEXES)
def test_a_stored_index_gives_its_stored_run(commit, method, cli):
    copy_here(commit)
    assert run_of(cli, f"{method}-index") == Path(f"{method}.run").read_text()
    assert "voted for by" in cli(f"explain --index {method}-index --query cost --doc p1").out


@pytest.mark.parametrize(("commit", "method"), INDEXES)
def test_a_stored_table_builds_the_stored_run(commit, method, cli):
    copy_here(commit)
    assert "50 test vectors, 0 mismatches" in cli(f"verify {method}-table").out
    cli(f"index --collection collection.tsv --table {method}-table --index built")
    assert run_of(cli, "built") == Path(f"{method}.run").read_text()


@pytest.mark.parametrize(("commit", "method"), SHARDS)
def test_stored_shards_build_the_stored_run(commit, method, cli):
    copy_here(commit)
    cli(f"index --input {method}-shards --index built")
    assert run_of(cli, "built") == Path(f"{method}.run").read_text()


@pytest.mark.parametrize(("commit", "method"), INDEXES)
def test_appending_to_a_stored_index_scores_as_one_build(commit, method, cli):
    copy_here(commit)
    added = write_tsv(Path("added.tsv"), ADDED).read_text()
    Path("whole.tsv").write_text(Path("collection.tsv").read_text() + added)
    cli(f"index --collection added.tsv --index {method}-index --append")
    cli(f"index --collection whole.tsv --table {method}-table --index whole")
    assert run_of(cli, f"{method}-index") == run_of(cli, "whole") != Path(f"{method}.run").read_text()
    with Searcher(f"{method}-index") as searcher:
        assert searcher.search("quinces")[0].docid == "new2"


@pytest.mark.parametrize(("commit", "method"), INDEXES)
def test_an_upgraded_index_gives_its_stored_run_and_a_search_changes_nothing(commit, method, cli):
    copy_here(commit)
    index = Path(f"{method}-index")
    before = snapshot(index)
    run_of(cli, index)
    assert snapshot(index) == before
    assert "upgraded" in cli(f"upgrade --index {index}").out
    assert "up to date" in cli(f"upgrade --index {index}").out
    assert Searcher(index).manifest.format_version == 2
    assert run_of(cli, index) == Path(f"{method}.run").read_text()


@pytest.mark.parametrize(("commit", "method"), INDEXES)
def test_deleting_from_a_stored_index_scores_as_a_fresh_build(commit, method, cli):
    copy_here(commit)
    first, *rest = Path("collection.tsv").read_text().splitlines(True)
    Path("rest.tsv").write_text("".join(rest))
    assert delete(f"{method}-index", [first.split()[0]]) == 1
    cli(f"index --collection rest.tsv --table {method}-table --index fresh")
    assert run_of(cli, f"{method}-index") == run_of(cli, "fresh")
