import os
import re
import shlex
import shutil
import sys
from importlib.util import find_spec

import pytest

import count2query
from count2query.cli.main import main
from count2query.execution import parts
from tests.support import DEMO, process, random_pairs

COMPILE = "from count2query.commands.compile import *; jvm.start_java(); compile_kernels(portable=False)"


def pytest_sessionstart():
    """A test that reads standard error must not meet the line that says that something compiles."""
    if "PYTEST_XDIST_WORKER" not in os.environ:
        process(sys.executable, "-c", COMPILE, check=True)


def pytest_runtest_setup(item):
    if item.get_closest_marker("needs_torch") and not find_spec("sentence_transformers"):
        pytest.skip("needs the rerank extra, and Pyserini with its dependencies")


def pytest_make_parametrize_id(val, argname):
    """Packed bytes hold the time, and the processes that share the tests must agree on their names."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def cli(capsys):
    """Run a command line that must succeed, and return what it printed."""

    def run(line):
        status = main(shlex.split(line))
        printed = capsys.readouterr()
        assert status == 0, printed.err
        return printed

    return run


@pytest.fixture
def refused(capsys):
    """Run a command line that must fail with one line, and return that line."""

    def run(line):
        try:
            status = main(shlex.split(line))
        except SystemExit as stop:
            status = stop.code
        error = capsys.readouterr().err
        assert status != 0
        assert error.count("\n") == 1, error
        return error

    return run


@pytest.fixture
def demo(tmp_path):
    """The demo's files, in the current folder."""
    for path in [*DEMO.glob("*.tsv"), *DEMO.glob("*.txt")]:
        shutil.copyfile(path, tmp_path / path.name)


@pytest.fixture
def small_parts(monkeypatch):
    """Make a few hundred passages enough for several parts, and so for several segments."""
    monkeypatch.setattr(parts, "MIN_BYTES", 1000)
    monkeypatch.setattr(parts, "USUAL_BYTES", 10_000)


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    """A counts table for `random_passages`."""
    folder = tmp_path_factory.mktemp("random") / "table"
    count2query.train(folder, pairs=random_pairs(0, 1500), method="counts", min_count=3)
    return folder


@pytest.fixture(scope="session")
def demo_table(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo") / "table"
    files = {"queries": DEMO / "queries.train.tsv", "qrels": DEMO / "qrels.train.txt"}
    count2query.train(folder, collection=DEMO / "collection.tsv", method="counts", **files)
    return folder


@pytest.fixture(scope="session")
def demo_index(demo_table):
    folder = demo_table.with_name("index")
    count2query.build_index(DEMO / "collection.tsv", demo_table, folder, store_text=True)
    return folder


@pytest.fixture(scope="session")
def tokenizer_file(tmp_path_factory):
    """BERT's rules with a small vocabulary."""
    from tokenizers import BertWordPieceTokenizer

    pieces = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]", *'"\\,.[]東', "cook", "##ing", "##s", "rice", "sep"]
    pieces += [prefix + letter for prefix in ("", "##") for letter in "abcdefghijklmnopqrtuvwxyz0123456789"] + ["s"]
    path = tmp_path_factory.mktemp("tokenizer") / "tokenizer.json"
    BertWordPieceTokenizer({piece: number for number, piece in enumerate(pieces)}).save(str(path))
    return path


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """With random weights, and the demo's words."""
    import torch
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    folder = tmp_path_factory.mktemp("models") / "tiny"
    lines = [line for name in ("collection.tsv", "queries.test.tsv") for line in (DEMO / name).read_text().splitlines()]
    text = " ".join(line.split("\t")[1] for line in lines)
    words = sorted({*re.findall(r"\w+", text.lower()), *map(str, range(200))})
    vocabulary = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "[", "]", "sep", *words]
    BertTokenizer(vocab={word: number for number, word in enumerate(vocabulary)}, model_max_length=512).save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(vocabulary), num_labels=1, initializer_range=0.2, **sizes)
    BertForSequenceClassification(config).save_pretrained(folder)
    return folder
