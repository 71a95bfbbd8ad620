"""A small file that unpacks without end is refused, under caps on memory, time and disk."""

import gzip
import re
import resource

import pytest

from count2query import build_index
from tests.support import COMMAND, as_foreign, process, saved


def endless(start, repeated, gigabytes=20):
    piece = repeated * (2**24 // len(repeated))
    return gzip.compress(start) + gzip.compress(piece) * 64 * gigabytes


def capped(*flags):
    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (3 << 29, 3 << 29))
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 26, 1 << 26))

    result = process(*COMMAND, *flags, preexec_fn=cap, env={"OPENBLAS_NUM_THREADS": "1"})
    assert (result.returncode, result.stderr.count("\n")) == (1, 1), result.stderr
    return result.stderr


@pytest.mark.parametrize(
    ("name", "start", "repeated", "cause"),
    [
        ("c.tsv.gz", b"", b"d1\tw1\n", "line 2: the id 'd1' is also at"),
        ("c.tsv.gz", b"", b"".join(b"d%d\tw1\n" % i for i in range(30_000)), "line 30001: the id 'd0' is also at"),
        ("c.tsv.gz", b"", b"\n", "without a whole record"),
        ("c.tsv.gz", b"d1\t", b"a", "line 1: is over the limit of 33,554,432 characters"),
        ("c.csv.gz", b"id,text\nd1,w1\n", b",,,,,,,,\n", "without a whole record"),
        ("c.json.gz", b'[{"id": "a", "text": "', b"w1 ", "without a whole record"),
    ],
    ids=["one id", "a cycle of ids", "blank lines", "one line", "empty rows", "one string"],
)
def test_collections(name, start, repeated, cause, table):
    collection = saved(name, endless(start, repeated, 1 if len(repeated) > 100 else 20))
    assert cause in capped("expand", "--collection", collection, "--table", table, "--output", "out", "--threads", 2)


def test_topics(table):
    flags = "search", "--index", "i", "--output", "run", "--topics"
    assert "without a whole record" in capped(*flags, saved("t.gz", endless(b"", b"<top><num>1<title>x\n")))
    many = gzip.compress(b"".join(b"%d\tq\n" % i for i in range(2_100_000)), 1)
    assert "over the limit of 2,000,000 topics" in capped(*flags, saved("t.gz", many))
    text = gzip.compress(b"q" * 2**20 + b"\n")
    long = b"".join(gzip.compress(b"%d\t" % i) + text for i in range(5000))
    assert "over the limit of 250,000,000 characters" in capped(*flags, saved("t.gz", long))


@pytest.mark.parametrize("repeated", [b"[],", b"\n"])
def test_tables(repeated, table):
    (as_foreign(table) / "table.jsonl.gz").write_bytes(gzip.compress(b"[") + gzip.compress(repeated * 10**7) * 8)
    assert "over the limit of 4,000,000" in capped("verify", "foreign")


def test_a_long_first_line_and_a_stored_book_are_not_gone_through_again_and_again(table, cli, monkeypatch):
    """Counted in characters given to the regular expressions that once saw all of them, and not in seconds."""
    longest, substitute = [0], re.sub
    monkeypatch.setattr(re, "sub", lambda *call, **more: (longest.append(len(call[2])), substitute(*call, **more))[1])
    build_index(saved("c.tsv", "book\t" + "w1 w2 " * 500_000 + "\n"), table, "index", store_text=True)
    assert max(longest) < 20_000
    assert cli("search --index index --query w1").out.endswith("w1 w2 w1 w ...\n")
