import gzip
import json
import shutil
from pathlib import Path

import pytest

import count2query
from count2query import InputError, Table
from expander import json_files
from tests.support import COMMAND, DEMO, as_foreign, process, random_pairs, read_jsonl

NAMES = ["candidates.jsonl", "config.json", "examples.jsonl", "table.jsonl.gz"]


def test_we_write_exactly_the_published_files(table):
    assert sorted(path.name for path in table.iterdir()) == NAMES
    config = json.loads((table / "config.json").read_text())
    assert list(config) == ["format_version", "unit", "table", "background", "expansion", "scoring", "stats"]
    assert len(read_jsonl(table / "examples.jsonl")) == 50
    for line in gzip.decompress((table / "table.jsonl.gz").read_bytes()).splitlines():
        weights = [weight for _, weight in json.loads(line)["expansions"]]
        assert weights == sorted(weights, reverse=True)
        assert sum(weights) == pytest.approx(1)


def test_a_table_holds_no_training_passage(demo_table):
    examples = (demo_table / "examples.jsonl").read_text()
    assert not any(line.split("\t")[1] in examples for line in (DEMO / "collection.tsv").read_text().splitlines())


@pytest.mark.parametrize("analyzer", ["stem", "words"])
def test_examples_show_a_foreign_tables_analyzer(analyzer):
    ours = count2query.train("ours", pairs=random_pairs(1, 300), method="counts", analyzer=analyzer)
    foreign = Table.load(as_foreign("ours"))
    assert foreign.analyzer.name == analyzer
    assert foreign.expand("w1 w2 w30") == ours.expand("w1 w2 w30") != []


def test_another_snowball_release_is_accepted_and_its_words_named(table, cli):
    older = {"universiti": "univers", "organiz": "organ", "add": "ad", "internat": "intern"}
    folder = as_foreign(
        table, lambda examples: examples[0].update(units=[older.get(u, u) for u in examples[0]["units"]])
    )
    printed = cli(f"verify {folder}").out
    assert "0 mismatches" in printed
    assert "added, international, organization, university" in printed


@pytest.mark.parametrize(
    "change",
    [
        lambda examples: examples[0]["units"].remove("poni"),
        lambda examples: examples[0]["units"].append("stranger"),
        lambda examples: examples[1]["expansions"].pop(0),
        lambda examples: examples[1]["expansions"][2].__setitem__(1, 0.001),
    ],
)
def test_a_wrong_vector_fails(table, change, refused):
    folder = as_foreign(table, change)
    assert "fails its test vectors" in refused(f"verify {folder}")
    with pytest.raises(InputError, match="1 of 50 test vectors fail"):
        Table.load(folder)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("foreign", [False, True])
def test_a_file_cut_short_is_refused(table, name, foreign, refused):
    folder = as_foreign(table) if foreign else Path(shutil.copytree(table, "ours"))
    (folder / name).write_bytes((folder / name).read_bytes()[:-30])
    assert "train the table again" in refused(f"verify {folder}")


def test_an_edit_that_no_vector_would_notice_is_refused(table, refused):
    config = Path(shutil.copytree(table, "ours"), "config.json")
    config.write_text(config.read_text().replace('"gamma": 1.0', '"gamma": 2.0'))
    assert "was edited" in refused("verify ours")


def test_a_newer_format_asks_for_an_upgrade(table, refused):
    (as_foreign(table) / "config.json").write_text('{"format_version": 99}')
    assert "format version 99" in refused("verify foreign")


def test_a_table_over_the_limit_is_refused_without_unpacking_it_all(table, refused):
    (as_foreign(table) / "table.jsonl.gz").write_bytes(gzip.compress(b"\n" * (1 << 24)) * 4000)
    assert "over the limit of 256 MiB" in refused("verify foreign")


def test_a_table_on_the_hub_loads_from_its_cache(table, tmp_path):
    repository, commit = tmp_path / "hub" / "models--owner--tables", "0" * 40
    shutil.copytree(table, repository / "snapshots" / commit / "stem")
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text(commit)
    offline = {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    assert "0 mismatches" in process(*COMMAND, "verify", "hf://owner/tables/stem", env=offline).stdout
    shutil.copytree(repository, repository.with_name("datasets--owner--tables"))
    (repository / "refs" / "v2").write_text(commit)
    for name in "hf://owner/tables@v2/stem/", "hf://datasets/owner/tables/stem":
        assert "0 mismatches" in process(*COMMAND, "verify", name, env=offline).stdout
    assert "cannot be downloaded" in process(*COMMAND, "verify", "hf://owner/tables@v3/stem", env=offline).stderr
    assert "is not of the form" in process(*COMMAND, "verify", "hf://owner/tables/../x", env=offline).stderr
    missing = process(*COMMAND, "verify", "hf://owner/other/stem", env=offline)
    assert (missing.returncode, missing.stderr.count("\n")) == (1, 1)
    assert "cannot be downloaded" in missing.stderr


@pytest.mark.parametrize("version", [2, 99, "1.0"])
def test_another_programs_format_version_says_nothing(table, version):
    config = as_foreign(table) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"format_version": version}))
    assert Table.load("foreign").expand("w1 w30") == Table.load(table).expand("w1 w30")


def test_a_foreign_table_may_be_rounded_but_not_wrong():
    rare = [(f"d{i}", "w1") for i in range(30_000)]  # so that most values of bg keep only a digit or two
    count2query.train(
        "ours",
        pairs=random_pairs(1, 1500),
        collection=[*rare, ("x", " ".join(f"w{i}" for i in range(400)))],
        method="counts",
        min_count=2,
    )
    folder = as_foreign("ours")
    candidates = read_jsonl(folder / "candidates.jsonl")
    rows = list(map(json.loads, gzip.decompress((folder / "table.jsonl.gz").read_bytes()).splitlines()))

    def write(change):
        json_files.write_lines(
            folder / "candidates.jsonl", [{**v, "bg": round(change(v["bg"]), 6)} for v in candidates]
        )
        return Table.load_unchecked(folder)

    rounded = [{**row, "expansions": [[v, round(weight, 4)] for v, weight in row["expansions"]]} for row in rows]
    json_files.write_lines(folder / "table.jsonl.gz", rounded)
    table = write(lambda bg: bg)
    errors = [
        abs(dict(table.expand(text, 200)).get(v, 0) - w) for text, _, weights in table.examples for v, w in weights
    ]
    assert max(errors) > 0.007
    assert table.verify().mismatches == []
    assert len(write(lambda bg: bg**0.9).verify().mismatches) > 40


def test_a_foreign_table_with_no_rows_or_an_unknown_analyzer_is_refused(table, refused):
    def cut_short(examples):
        for example in examples:
            example["units"] = [unit[:2] for unit in example["units"]]

    folder = as_foreign(table, cut_short)
    assert "fails its test vectors" in refused("verify foreign")
    (folder / "table.jsonl.gz").write_bytes(gzip.compress(b""))
    assert "holds no rows" in refused("verify foreign")
