"""The whole job, as users run it."""

import sys
from pathlib import Path

import ir_datasets
import pytest

import count2query
from count2query.cli.msmarco import main as index_msmarco
from count2query.commands import index_msmarco as msmarco
from count2query.inputs import datasets
from tests.support import DEMO, ROOT, process, random_passages, snapshot, write_tsv

PYSERINI_NAMES = [
    "msmarco-passage-dev-subset",
    "msmarco-v1-passage.dev",
    "msmarco-v1-passage-dev",
    "msmarco-passage.dev",
    "msmarco-passage.dev-subset",
    "msmarco-doc-dev",
    "msmarco-doc.dev",
    "msmarco-v2-passage.dev",
    "msmarco-v2-passage.dev2",
    "msmarco-v2-doc.dev",
    "msmarco-v2-doc.dev2",
    "dl19-passage",
    "dl19-doc",
    "dl20",
    "dl20-passage",
    "dl20-doc",
    "dl21",
    "dl21-doc",
    "dl22-passage",
    "dl22-doc",
    "beir-v1.0.0-scifact-test",
    "beir-v1.0.0-nfcorpus.test",
    "beir-v1.0.0-trec-covid-test",
    "beir-v1.0.0-cqadupstack-tex-test",
    "beir-v1.0.0-webis-touche2020-test",
    "beir-v1.0.0-dbpedia-entity-test",
    "beir-v1.0.0-nq-test",
    "beir-v1.0.0-climate-fever-test",
]


def register(name, split):
    files = DEMO / "collection.tsv", DEMO / f"queries.{split}.tsv", DEMO / f"qrels.{split}.txt"
    if name not in ir_datasets.registry:
        ir_datasets.registry.register(name, ir_datasets.create_dataset(*map(str, files)))
    return name


def test_one_step_and_two_steps_give_one_run_on_any_number_of_threads(cli, table, small_parts):
    write_tsv(Path("c.tsv"), random_passages(1, 600))
    write_tsv(Path("q.tsv"), random_passages(2, 30))
    cli(f"index --collection c.tsv --table {table} --index one --threads 1")
    cli(f"expand --collection c.tsv --table {table} --output shards --threads 3")
    cli("index --input shards --index two --threads 2")
    assert len(list(Path("shards").glob("*.jsonl"))) > 3
    cli("search --index one --topics q.tsv --output one.run --threads 1 --hits 50")
    cli("search --index two --topics q.tsv --output two.run --threads 4 --hits 50")
    assert Path("one.run").read_text() == Path("two.run").read_text() != ""


def test_expansion_finds_a_passage_that_shares_no_word_with_the_query(demo_index):
    with count2query.Searcher(demo_index) as searcher:
        texts = dict(line.split("\t") for line in (DEMO / "collection.tsv").read_text().splitlines())
        assert "dollar" in texts[searcher.search("cost")[0].docid]
        assert searcher.batch_search(["cost", ""], ["a", "b"]) == {"a": searcher.search("cost"), "b": []}
        searcher.set_expansion(lambda_=0)
        assert searcher.search("cost") == []


def test_a_word_piece_index_needs_no_tokenizer_file(cli, demo, tokenizer_file):
    Path("tokenizer.json").write_bytes(tokenizer_file.read_bytes())
    files = "--collection collection.tsv --queries queries.train.tsv --qrels qrels.train.txt"
    cli(f"train {files} --method counts --analyzer wordpiece --tokenizer tokenizer.json --output t")
    Path("tokenizer.json").unlink()
    cli("index --collection collection.tsv --table t --index i")
    assert count2query.Searcher("i").analyzer.terms("cooking") == ["cook", "##ing"]


def test_a_data_set_trains_the_same_table_as_its_files(cli, demo_table):
    cli(f"train --dataset {register('local/train', 'train')} --method counts --output t")
    assert snapshot(Path("t")) == snapshot(demo_table)


def test_the_ms_marco_names_exist_in_ir_datasets():
    assert ir_datasets.load(msmarco.COLLECTION).has_docs()
    assert all(
        ir_datasets.load(name).has_qrels() for name in [msmarco.TRAINING, *map(datasets.dataset_id, PYSERINI_NAMES)]
    )


@pytest.mark.parametrize("flags", [[], ["--train", "--method", "counts"]])
def test_index_msmarco_and_named_topics(flags, cli, demo_table, demo_index, monkeypatch):
    monkeypatch.setattr(msmarco, "COLLECTION", register("local/train", "train"))
    monkeypatch.setattr(msmarco, "TRAINING", "local/train")
    monkeypatch.setattr(msmarco, "PUBLISHED_TABLE", str(demo_table))
    monkeypatch.setattr(datasets, "PYSERINI_NAMES", {"dl20": register("local/test", "test")})
    assert index_msmarco(flags) == 0
    cli("search --index indexes/msmarco-passage --topics dl20 --output named.run")
    cli(f"search --index {demo_index} --topics {DEMO}/queries.test.tsv --output files.run")
    assert Path("named.run").read_text() == Path("files.run").read_text()
    assert cli("eval --qrels dl20 named.run").out == cli(f"eval --qrels {DEMO}/qrels.test.txt named.run").out


def test_the_two_scripts_take_local_files_and_pyserinis_flags(demo, demo_table):
    built = process(sys.executable, ROOT / "index_msmarco.py", "--collection", "collection.tsv", "--table", demo_table)
    assert "48 passages" in built.stdout
    flags = "--index indexes/msmarco-passage --topics queries.test.tsv --output run --output-format msmarco"
    flags += " --bm25 --k1 0.82 --b 0.68 --hits 2 --batch-size 36 --threads 2"
    assert process(sys.executable, ROOT / "search.py", *flags.split()).returncode == 0
    assert [line.split("\t")[2] for line in Path("run").read_text().splitlines()] == ["1", "2"] * 24


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("train --output t", "give --collection, alone or with --queries and --qrels"),
        ("train --pairs nowhere.tsv --output t", "nowhere.tsv: no such file"),
        ("train --dataset no/such --output t", "no such file, folder or ir_datasets id"),
        ("train --pairs collection.tsv --output t --min-count 0", "--min-count is 0"),
        ("train --pairs collection.tsv --output t --method best", "there is no method 'best'"),
        ("train --pairs collection.tsv --output t --analyzer x", "there is no analyzer 'x'"),
        ("index --collection collection.tsv --table nowhere --index i", "nowhere: holds no config.json"),
        ("index --collection collection.tsv --table {table} --index i --m -1", "m is -1"),
        ("index --collection collection.tsv --table {table} --index i --threads 0", "threads is 0"),
        ("index --input {table} --index i", "made by `count2query expand`"),
        ("search --index {table} --topics queries.test.tsv --output r", "made by `count2query index`"),
        ("search --index {index} --topics queries.test.tsv --output r --k1 nan", "k1 is nan"),
        ("search --index {index} --topics queries.test.tsv --output r --b 1.5", "b is 1.5"),
        ("search --index {index} --topics queries.test.tsv --output r --lambda -1", "lambda is -1"),
        ("search --index {index} --topics queries.test.tsv --output r --gamma inf", "gamma is inf"),
        ("search --index {index} --topics queries.test.tsv --output r --hits 0", "--hits is 0"),
        ("search --index {index} --topics queries.test.tsv --output r --hits many", "invalid int"),
        ("search --index {index} --topics queries.test.tsv --output queries.test.tsv", "would change the input"),
        ("eval --qrels qrels.test.txt r --measures Best@3", "'Best@3' is not a measure"),
    ],
)
def test_bad_input_gets_one_line_and_writes_nothing(line, cause, refused, demo, demo_table, demo_index, tmp_path):
    before = snapshot(tmp_path), sorted(tmp_path.iterdir())
    assert cause in refused(line.format(table=demo_table, index=demo_index))
    assert (snapshot(tmp_path), sorted(tmp_path.iterdir())) == before


def test_python_calls_write_what_the_commands_write(cli, demo, demo_index, demo_table):
    cli(f"search --index {demo_index} --topics queries.test.tsv --output command.run --hits 5")
    assert count2query.search(demo_index, "queries.test.tsv", "call.run", hits=5) == ("call.run", 24, 0)
    assert Path("call.run").read_text() == Path("command.run").read_text()
    printed = cli("eval --qrels qrels.test.txt call.run --measures RR@10").out
    assert printed == f"RR@10\t{count2query.evaluate('qrels.test.txt', 'call.run', ['RR@10'])['RR@10']:.4f}\n"
    cli(f"export --index {demo_index} --output command")
    assert count2query.export(demo_index, "call") == 48
    assert snapshot(Path("call")) == snapshot(Path("command")) != {}
    assert count2query.verify(demo_table).mismatches == []
    assert "cost" in dict(count2query.inspect(table=demo_table, word="dollars").votes["dollar"])
