"""Files as users have them read like clean ones, or are refused with file, line and cause."""

import csv
import gzip
import io
import json
import os
import random
from pathlib import Path

import pandas
import pyarrow
import pytest
from pyarrow import parquet

from count2query import InputError
from count2query.execution import parts
from count2query.inputs import labels, runs, sources
from count2query.inputs.options import ReadOptions
from count2query.inputs.pairs import read_pairs
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import COLLECTION
from tests.support import COMMAND, process, random_passages, saved, write_tsv

PASSAGES = [("007", '"Quoted" text,\twith a tab'), ("1e3", "line\u2028and\x85next\x0bone"), ("NA", "çay; 東京")]
TSV = "".join(f"{docid}\t{text}\n" for docid, text in PASSAGES)


def jsonl(*keys, rows=PASSAGES, **others):
    return "".join(json.dumps(dict(zip(keys, row, strict=True)) | others, ensure_ascii=False) + "\n" for row in rows)


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def passages(source, **flags):
    found = ReadOptions(**flags).main(source, COLLECTION)
    return [pair for rows in found.read() for pair in zip(rows.ids(), rows.texts(), strict=True)]


FORMS = {
    "clean.tsv": TSV,
    "no-last-newline.tsv": TSV.rstrip("\n"),
    "windows.txt": "\ufeff" + TSV.replace("\n", "\r\n"),
    "blank-lines.tsv": "\n \n" + TSV.replace("\n", "\n\r\n\t\n"),
    "header.tsv": "DocID\tText\n" + TSV,
    "header-with-an-odd-text-name.tsv": "id\tabstract\n" + TSV,
    "extra-column.tsv": "url\tpid\tpassage\n" + "".join(f"x\t{line}\n" for line in TSV.split("\n")[:-1]),
    "packed.tsv.gz": gzip.compress(TSV.encode()),
    "packed-but-not-named-so.tsv": gzip.compress(TSV.encode()),
    "pyserini.jsonl": jsonl("id", "contents"),
    "pyserini.json": "\ufeff" + jsonl("ID", "Contents").replace("\n", "\r\n\n"),
    "beir.jsonl": jsonl("_id", "text", title="", metadata={"a": [1]}),
    "mrtydi": jsonl("docid", "text"),
    "quoted.tsv": as_csv(PASSAGES, quoting=csv.QUOTE_ALL, delimiter="\t"),
    "hinted.csv": "sep=;\n" + as_csv([("id", "text"), *PASSAGES], delimiter=";"),
    "header.csv": as_csv([("id", "text"), *PASSAGES]),
    "bare.csv": as_csv(PASSAGES, quoting=csv.QUOTE_ALL),
    "excel.CSV": "\ufeff" + as_csv([("Text", "Doc ID"), *(row[::-1] for row in PASSAGES), ("", "")], delimiter=";"),
    "csv-by-its-header": as_csv([("id", "text"), *PASSAGES]),
}


@pytest.mark.parametrize("name", FORMS)
@pytest.mark.parametrize("block_bytes", [1 << 19, 7])
def test_each_form_reads_like_the_clean_file(name, block_bytes, monkeypatch):
    monkeypatch.setattr("count2query.inputs.text._CHUNK_BYTES", block_bytes)
    assert passages(saved(name, FORMS[name])) == PASSAGES


def test_a_carriage_return_ends_lines_only_where_no_line_feed_does():
    assert passages(saved("mac.tsv", TSV.replace("\n", "\r"))) == PASSAGES
    assert passages(saved("c.tsv", "a\tone\rtwo\nb\tthree\n")) == [("a", "one\rtwo"), ("b", "three")]


def test_parquet_folders_and_python_records():
    parquet.write_table(pyarrow.Table.from_pylist([{"_id": i, "text": text} for i, text in PASSAGES]), "c.parquet")
    saved("shards/a/1.tsv", TSV.split("\n")[0])
    saved("shards/b.jsonl.gz", gzip.compress(jsonl("id", "contents", rows=PASSAGES[1:]).encode()))
    for junk in "README.md", "_SUCCESS", ".DS_Store", ".git/HEAD":
        saved(f"shards/{junk}", "not data")
    for source in "c.parquet", "shards", PASSAGES, dict(PASSAGES), ({"docno": i, "text": t} for i, t in PASSAGES):
        assert passages(source) == PASSAGES


def test_a_data_frame_with_gaps_and_two_id_columns():
    frame = pandas.DataFrame({"_id": ["x", "y"], "id": [1, 2], "title": ["T", None], "text": ["a", "b"]})
    assert passages(frame, id_column="id") == [("1", "T a"), ("2", "b")]


def test_trecs_first_topics_match_their_judgments():
    assert list(labels.read_topics(saved("t", "<top><num> Number: 051\n<title> a\n<top><num>007\n<title> b"))) == [
        "51",
        "007",
    ]


def test_titles_numbers_and_nulls():
    content = '{"_id": 12, "title": "A title", "text": "and text"}\n{"_id": "b", "text": null}\n'
    assert passages(saved("c.jsonl", content)) == [("12", "A title and text"), ("b", "")]


@pytest.mark.parametrize("encoding", ["utf-16", "gb18030"])
def test_flags_name_the_columns_and_the_encoding(encoding):
    name = saved(
        "c.csv", as_csv([("id", "key", "title", "abstract"), *(("x", i, "y", t) for i, t in PASSAGES)]).encode(encoding)
    )
    assert passages(name, encoding=encoding, id_column="key", text_column="abstract", no_title=True) == PASSAGES


def test_standard_input(demo_table):
    flags = "--collection", "-", "--table", demo_table, "--output", "out", "--store-text"
    assert process(*COMMAND, "expand", *flags, stdin=FORMS["header.csv"]).returncode == 0
    assert passages("out/shard-00000.jsonl", text_column="text") == PASSAGES


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("c.tsv", "a\tone\nno tab here\n", "line 2: has 1 columns, not 2"),
        ("c.tsv", "a one\n", "line 1: holds no tab"),
        ("c.tsv", "a\tone\n\nb c\ttwo\n", "line 3: the id 'b c' holds white space"),
        ("c.tsv", "a\tone\n\ttwo\n", "line 2: the id has 0 characters"),
        ("c.tsv", "a\tone\nb\tcaf\xe9\n".encode("latin-1"), "line 2: is not utf-8"),
        ("c.tsv", TSV.encode("utf-16"), "line 1: is not utf-8"),
        ("c.tsv", "a\tone\n".encode("utf-16-le"), "line 1: starts with zero bytes"),
        ("c.csv", "Report,\nid,text\na,one\n", "line 2: is a header row"),
        ("c.tsv", "key\ttext\na\tone\n", "line 1: found no id among 'key', 'text'"),
        ("c.tsv", "id\ttext\turl\na\tone\ttab\tx\n", "line 2: has 4 columns, not 3"),
        ("c.tsv.gz", gzip.compress(TSV.encode())[:-9], "cut short"),
        ("c.csv", "id,text\na,one, two\n", "line 2: has 3 columns, not 2"),
        ("c.csv", 'id,text\na,"two\nlines"\nb,"open\nc,x\n', "line 4: is not CSV"),
        ("c.jsonl", '{"id": "a", "text": "x"}\n{"id": "b", "te', "line 2: is not JSON"),
        ("c.jsonl", '{"id": "a", "text": "x"}\n{"id": "b"}', "line 2: found no text"),
        ("c.jsonl", '{"id": "a", "docid": "b", "text": "x"}', "line 1: 'id' and 'docid' could each be the id"),
        ("c.jsonl", '{"id": 1.50, "text": "x"}', "line 1: the id is a float"),
        ("c.jsonl", '{"id": "a", "text": [1]}', "line 1: the text is a list"),
        ("c.jsonl", '{"id": "a", "text": "x"}\n["b", "y"]', "line 2: is a list"),
        ("c.jsonl", '{"id": "a", "text": "x", "deep": ' + "[" * 10**5 + "]" * 10**5 + "}", "line 1: is not JSON"),
        ("c.parquet", "PAR1", "is not whole Parquet"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 60 else "",
)
def test_a_bad_file_is_refused_with_its_line(name, content, message):
    with pytest.raises(InputError) as error:
        passages(saved(name, content))
    assert str(error.value).startswith(name)
    assert message in str(error.value)


@pytest.mark.parametrize("workers", [1, 2, 7])
@pytest.mark.parametrize("name", ["c.tsv", "c.jsonl", "c.tsv.gz", "shards"])
def test_parts_cover_each_line_once(name, workers, small_parts):
    rows = [(docid, f"{text} é") for docid, text in random_passages(workers, 400)] + [
        ("long", "x" * 30_000),
        ("z", "y"),
    ]
    content = write_tsv(Path("c.tsv"), [("\ufeffid", "text"), *rows]).read_bytes()
    saved("c.jsonl", jsonl("id", "contents", rows=rows))
    saved("c.tsv.gz", gzip.compress(content))
    for i in range(0, len(rows), 60):
        saved(f"shards/{i:03}.jsonl", jsonl("id", "text", rows=rows[i : i + 60]))
    found = [rows for part in parts.split(sources.resolve(name, COLLECTION), workers)[0] for rows in part.read()]
    assert [pair for rows in found for pair in zip(rows.ids(), rows.texts(), strict=True)] == rows
    if name != "shards":
        assert found[-1].origin.place(found[-1].lines[-1]) == f"{name}, line {len(rows) + ('tsv' in name)}"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.tsv", "10\tb & c\n9\ta\n"),
        ("q.jsonl", '{"_id": "10", "text": "b & c"}\n{"query_id": 9, "query": "a"}\n'),
        ("q.jsonl", '{"id": "10", "title": "b & c"}\n{"id": "9", "title": "", "text": "a"}\n'),
        ("q.txt", "<top>\n<num> Number: 10 \n<title> b\n& c\n\n<desc> Description:\nx\n</top>\n"
                  "<top><num>9</num><title>Topic: a</title></top>"),
        ("q.xml", '<?xml version="1.0"?><topics>\n<topic number="10"><query>b &amp; c</query></topic>'
                  '<topic number="9"><query>a</query></topic></topics>'),
    ],
    ids=["tsv", "beir", "pyserini", "trec", "xml"],
)  # fmt: skip
def test_topics_keep_their_order(name, content):
    assert list(labels.read_topics(saved(name, content)).items()) == [("10", "b & c"), ("9", "a")]


def test_a_repeated_topic_names_both_lines():
    with pytest.raises(InputError, match=r"q.tsv, line 4: the id 'a' is also at q.tsv, line 1"):
        labels.read_topics(saved("q.tsv", "a\tx\nb\ty\n\na\tz\n"))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("trec", "01 0 a 2\n01  Q0\tb 0 \r\n01 0 a 2\n"),
        ("beir.tsv", "query-id\tcorpus-id\tscore\n01\ta\t2\n01\tb\t0\n"),
        ("three.tsv", "01\ta\t2.0\n01\tb\t0\n"),
        ("r.csv", "Query ID,Doc ID,Relevance\n01,a,2\n01,b,0\n"),
        ("r.jsonl", jsonl("qid", "docid", "label", rows=[("01", "a", 2), ("01", "b", 0)])),
    ],
)
def test_qrels(name, content):
    assert labels.read_qrels(saved(name, content)) == {"01": {"a": 2, "b": 0}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.tsv", "what\ta\tb\t3\r\nwho\tnever clicked\t0\r\n"),
        ("p.tsv", "what\ta\tb\t3E+00\t\n"),
        ("p.csv", "context,question,score,count\na\tb,what,1,3\nno,what,0,1\n"),
        ("p.tsv", "Clicks\tQuery\tPassage\n3\twhat\ta\tb\n"),
        ("p.csv", "query,title,text,count,label\nwhat,,a\tb,3,1\nwho,,judged not relevant,9,0\n"),
        ("p.jsonl", jsonl("question", "positive", "count", rows=[("what", "a\tb", 3)])),
    ],
)
def test_pairs(name, content):
    assert list(read_pairs(saved(name, content))) == [("what", "a\tb", 3, 1)]


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (labels.read_qrels, "q 0 a 1\nq 0 a 2\n", "line 2: grades 'a' 2 for 'q', and an earlier line 1"),
        (labels.read_qrels, "q 0 a 1\nq 0 b 0.5\n", "line 2: the grade is 0.5"),
        (labels.read_qrels, "q Q0 a 1 2.5 tag\n", "line 1: has 6 columns"),
        (labels.read_qrels, "\n", "holds no judgments"),
        (read_pairs, "doc\tquery\np\tq\n", "line 1: found no text"),
        (read_pairs, "q\tp\t2\nq\tp\n", "line 2: has 2 columns, not 3"),
        (read_pairs, "q\tp\nq\tp\t2\n", "line 2: ends in a count"),
        (read_pairs, "q\tp\t1,200\n", "line 1: the count is '1,200'"),
        (runs.read_run, "q Q0 a 1 nan t\n", "line 1: the score is 'nan'"),
        (runs.read_run, "q\ta\t1\nr\ta\t1\nq\ta\t2\n", "line 3: lists 'a' a second time"),
    ],
)
def test_bad_labels_and_runs(read, content, message):
    with pytest.raises(InputError, match=message):
        list(read(saved("file.txt", content)))


def test_fuzzed_files_are_read_or_refused_and_never_crash():
    rng = random.Random(0)
    seeds = [(name, content if isinstance(content, bytes) else content.encode()) for name, content in FORMS.items()]
    seeds += [
        ("qrels", b"q 0 a 1\nq 0 b 2\n"),
        ("run.csv", b"qid,docid,rank,score\nq,a,1,2.5\n"),
        ("run", b"q Q0 a 1 2.5 t\nq Q0 b 2 1.5 t\n"),
        ("pairs.tsv", b"query\tpassage\tcount\nq\tp\t2\n"),
        ("topics", b"<top>\n<num> Number: 1\n<title> a\n</top>\n"),
    ]
    pieces = [bytes([byte]) for byte in b'\t\n\r\0 ",;{}[]<>\\-.0e\xff\xc3'] + [
        b"null",
        b"id",
        b"text",
        b"1e999",
        b"\xef\xbb\xbf",
    ]
    readers = [passages, labels.read_topics, labels.read_qrels, read_pairs, runs.read_run]
    outcomes = []
    for _ in range(int(os.environ.get("FUZZ_ROUNDS", 3000))):
        name, content = rng.choice(seeds)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(content) + 1)
            content = content[:at] + rng.choice([b"", *pieces]) + content[at + rng.choice([0, 1, 3, 20]) :]
        for read in readers:
            try:
                outcomes.append(bool(list(read(saved(name, content)))))
            except InputError as error:
                assert str(error).startswith(name), content
                assert "\n" not in str(error), content
                outcomes.append(False)
    assert 0.03 < sum(outcomes) / len(outcomes) < 0.5


def test_a_batch_of_long_documents_is_cut_up():
    rows = Rows(Origin("c"), range(1, 10), {"id": list("abcdefghi"), "text": ["x" * 400_000] * 8 + ["x" * 2_000_000]})
    pieces = list(rows.in_pieces())
    assert [("".join(piece.ids()), piece.lines[0]) for piece in pieces] == [
        ("ab", 1), ("cd", 3), ("ef", 5), ("g", 7), ("h", 8), ("i", 9)
    ]  # fmt: skip
