"""What released commits wrote still opens whole, and gives the runs that it gave."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

from count2query import Searcher, delete
from tests.support import DATA, snapshot, write_tsv

RELEASED = DATA.parent / "released"
pytestmark = pytest.mark.real_data


class Sample(NamedTuple):
    """An index, and how it was built and searched."""

    commit: str
    name: str
    collection: str = "collection.tsv"
    topics: str = "queries.test.tsv"
    index_flags: str = ""
    search_flags: str = ""
    passage: str = "p1"
    appended: tuple = ()
    deleted: tuple = ()

    @property
    def index(self):
        return f"{self.name}-index"

    @property
    def stored_run(self):
        return Path(f"{self.name}.run").read_text()

    def copy_here(self):
        shutil.copytree(RELEASED / self.commit, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
        for path in [Path(), *Path().rglob("*")]:
            path.chmod(0o755)

    def rows(self):
        rows = [tuple(line.split("\t")) for line in Path(self.collection).read_text().splitlines()]
        return [row for row in [*rows, *self.appended] if row[0] not in self.deleted]

    def run_of(self, cli, index):
        return cli(f"search --index {index} --topics {self.topics} --hits 10 --output - {self.search_flags}").out

    def run_of_a_fresh_build(self, cli, rows, table=None):
        collection, table = write_tsv(Path("rows.tsv"), rows), table or f"{self.index}/table"
        cli(f"index --collection {collection} --table {table} --index fresh {self.index_flags}")
        return self.run_of(cli, "fresh")


# Listed, and not found by a pattern, so that a missing sample fails and is not passed over.
WITH_TABLES = [
    Sample("dbe4ca5", "counts"),
    Sample("dbe4ca5", "ranked"),
    Sample("ee28b30", "ranked"),
    Sample("ee28b30", "unlabelled"),
]
WITH_SHARDS = [Sample("dbe4ca5", "ranked"), Sample("ee28b30", "unlabelled")]
LATE = "late1", "Steam the leeks for 9 minutes, and then leave them to cool in the pan."
CUT = Sample(
    "ee28b30", "cut", index_flags="--passage-words 8", search_flags="--max-passage", passage="p1#0", appended=(LATE,),
    deleted=("p2",),
)  # fmt: skip
GERMAN = Sample("ee28b30", "german", collection="mixed.tsv", topics="queries.mixed.tsv", passage="m2")
INDEXES = [*WITH_TABLES, CUT, GERMAN]
ADDED = [("new1", "Steam the leeks for 9 minutes."), ("new2", "Quinces sell for four dollars a pound.")]


def each(samples):
    return pytest.mark.parametrize("sample", samples, ids=lambda sample: f"{sample.commit}-{sample.name}")


@pytest.fixture
def copied(sample):
    sample.copy_here()


@pytest.mark.parametrize(("kind", "listed"), [("index", INDEXES), ("table", WITH_TABLES), ("shards", WITH_SHARDS)])
def test_every_sample_is_listed(kind, listed):
    found = [(path.parent.name, path.name.removesuffix(f"-{kind}")) for path in RELEASED.glob(f"*/*-{kind}")]
    assert sorted(found) == sorted((sample.commit, sample.name) for sample in listed)


@each(INDEXES)
def test_a_stored_index_gives_its_stored_run(sample, copied, cli):
    assert sample.run_of(cli, sample.index) == sample.stored_run


@each(INDEXES)
def test_a_stored_index_explains_its_best_hit(sample, copied, cli):
    query = Path(sample.topics).read_text().splitlines()[0].split("\t")[1]
    with Searcher(sample.index) as searcher:
        [best] = searcher.search(query, 1)
    assert f"{best.score:.4f}" in cli(f"explain --index {sample.index} --query '{query}' --doc {best.docid}").out


@each(WITH_TABLES[:2])
def test_a_stored_index_names_its_voters(sample, copied, cli):
    assert "voted for by" in cli(f"explain --index {sample.index} --query cost --doc p1").out


@each([sample for sample in INDEXES if sample.commit == "ee28b30"])
def test_a_stored_index_still_has_its_text(sample, copied):
    with Searcher(sample.index) as searcher:
        text = searcher.doc(sample.passage).contents()
    assert len(text.split()) >= 6
    assert dict(sample.rows())[sample.passage.removesuffix("#0")].startswith(text)


@each(WITH_TABLES)
def test_a_stored_table_builds_the_stored_run(sample, copied, cli):
    assert "50 test vectors, 0 mismatches" in cli(f"verify {sample.name}-table").out
    assert sample.run_of_a_fresh_build(cli, sample.rows(), f"{sample.name}-table") == sample.stored_run


@each(WITH_SHARDS)
def test_stored_shards_build_the_stored_run(sample, copied, cli):
    cli(f"index --input {sample.name}-shards --index built")
    assert sample.run_of(cli, "built") == sample.stored_run


@each(INDEXES)
def test_appending_to_a_stored_index_scores_as_one_build(sample, copied, cli):
    cli(f"index --collection {write_tsv(Path('added.tsv'), ADDED)} --index {sample.index} --append")
    whole = sample.run_of_a_fresh_build(cli, [*sample.rows(), *ADDED])
    assert sample.run_of(cli, sample.index) == whole != sample.stored_run
    with Searcher(sample.index) as searcher:
        assert searcher.search("quinces", max_passage=sample is CUT)[0].docid == "new2"


@each(INDEXES)
def test_an_upgraded_index_gives_its_stored_run_and_a_search_changes_nothing(sample, copied, cli):
    index = Path(sample.index)
    before = snapshot(index)
    sample.run_of(cli, index)
    assert snapshot(index) == before
    assert ("upgraded" if sample.commit == "dbe4ca5" else "up to date") in cli(f"upgrade --index {index}").out
    assert "up to date" in cli(f"upgrade --index {index}").out
    assert Searcher(index).manifest.format_version == (3 if sample.commit == "dbe4ca5" else 2)
    assert sample.run_of(cli, index) == sample.stored_run


@each(INDEXES)
def test_deleting_from_a_stored_index_scores_as_a_fresh_build(sample, copied, cli):
    (first, _), *rest = sample.rows()
    before = Searcher(sample.index).num_docs
    assert delete(sample.index, [first]) == before - Searcher(sample.index).num_docs > 0
    assert sample.run_of(cli, sample.index) == sample.run_of_a_fresh_build(cli, rest) != sample.stored_run
