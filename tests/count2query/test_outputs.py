"""An output replaces only a writable file of its own kind, or an empty one."""

import errno
import fcntl
import gzip
import os
from pathlib import Path

import pytest
from xopen import xopen

from tests.support import COMMAND, process, saved


@pytest.fixture
def search(demo, demo_index):
    return f"search --index {demo_index} --topics queries.test.tsv --output"


@pytest.mark.parametrize(
    "content",
    [
        "q1 0 d1 1\nq1 0 d2 2\n",
        "q1\td1\t1\nq2\td2\t1\n",
        "q1\td1\t1\nq1\td2\t1\n",
        "q1\td1\t1\nq1\td2\t2\n",
        "d1\tBoil it 9 1.5 minutes\nd2\tthe end\n",
        "# notes\n",
        gzip.compress(b"d1\ttext\n"),
        b"\x1f\x8b broken",
    ],
)
def test_search_replaces_nothing_but_a_run(content, search, refused):
    before = Path(saved("mine", content)).read_bytes()
    Path("link").symlink_to("mine")
    for name in "mine", "link":
        assert "is not clearly a run; name another output, or remove that file" in refused(f"{search} {name}")
    assert Path("mine").read_bytes() == before


@pytest.mark.parametrize("name", ["run", "run.gz", "run.bz2", "run.xz", "run.zst"])
def test_a_run_is_compressed_by_its_name_and_replaced_by_the_next(name, search, cli):
    expected = cli(f"{search} -").out
    Path(name).touch()
    for flags in "--output-format msmarco", "--hits 1", "":
        cli(f"{search} {name} {flags}")
    with xopen(name) as file:
        assert file.read() == expected
    assert (Path(name).read_bytes() == expected.encode()) == (name == "run")
    assert cli(f"eval --qrels qrels.test.txt {name} --measures RR@10").out == "RR@10\t0.7986\n"


def test_a_read_only_run_is_kept(search, cli, refused):
    cli(f"{search} run")
    Path("run").chmod(0o444)
    assert "is read-only" in refused(f"{search} run --hits 1")


def test_eval_replaces_only_its_own_files(search, cli, refused):
    cli(f"{search} a.run")
    cli(f"{search} b.run --lambda 0")
    before = Path("a.run").read_bytes(), Path(saved("thesis.pdf", "%PDF-1.7 my work")).read_bytes()
    assert "is not clearly JSON" in refused("eval --qrels qrels.test.txt --json a.run b.run")
    assert "is not clearly a plot" in refused("eval --qrels qrels.test.txt a.run b.run --json j --plot thesis.pdf")
    assert (Path("a.run").read_bytes(), Path("thesis.pdf").read_bytes()) == before
    assert not Path("j").exists()
    for plot in ["p.png", "p.svg", "p.pdf", "p.jpg"] * 2:
        cli(f"eval --qrels qrels.test.txt a.run b.run --json j --plot {plot}")


def test_a_file_system_with_no_locks_gets_one_line(search, refused, monkeypatch):
    def unsupported(*arguments):
        raise OSError(errno.ENOSYS, "Function not implemented")

    monkeypatch.setattr(fcntl, "flock", unsupported)
    assert "run: its file system cannot lock a file" in refused(f"{search} run")
    assert not list(Path().glob(".*"))


def test_control_characters_in_names_do_not_reach_the_terminal(search, cli, refused, demo_table):
    name = "\x1b[2Jx"
    shown = [
        refused(f"eval --qrels qrels.test.txt {name}"),
        refused(f"search --{name} --index i --query q"),
        cli(f"{search} {name}.run").err,
        cli(f"expand --collection collection.tsv --table {demo_table} --output {name}").out,
    ]
    assert all("\\x1b[2Jx" in text and "\x1b" not in text for text in shown)


def test_paths_that_are_not_utf8(demo, demo_table):
    def run(*flags):
        result = process(*COMMAND, *flags)
        return result.returncode, result.stderr.count("\n"), result.stderr

    odd = os.fsdecode(b"caf\xe9")
    Path("collection.tsv").rename(odd)
    assert run("index", "--collection", odd, "--table", demo_table, "--index", "i") == (0, 0, "")
    assert run("search", "--index", "i", "--topics", "queries.test.tsv", "--output", f"{odd}.run")[:2] == (0, 1)
    assert run("eval", "--qrels", "qrels.test.txt", f"{odd}.run", "--json", "j")[0] == 0
    status, lines, error = run("index", "--collection", odd, "--table", demo_table, "--index", f"{odd}-index")
    assert (status, lines, "is not UTF-8" in error) == (1, 1, True)
    assert run("search", "--index", "~nobody-here/i", "--query", "x")[:2] == (1, 1)
