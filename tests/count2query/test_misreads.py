"""Files that are easy to misread: each is read rightly, or refused with a cure that then works."""

import bz2
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
from functools import partial
from pathlib import Path
from typing import NamedTuple

import ir_datasets
import pandas
import pytest
from xopen import xopen

import count2query
from count2query import InputError, Searcher
from count2query.inputs import labels
from count2query.inputs.options import ReadOptions
from count2query.inputs.pairs import read_pairs
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import COLLECTION, PAIRS, TOPICS
from tests.support import DEMO, jsonl, saved

FIGS, KALE = "Figs ripen late in the summer.", "Kale is sweeter after a frost."
TWO = [("f1", FIGS), ("k2", KALE)]
TWO_PAIRS = [("when do figs ripen", FIGS, 1), ("sweet kale", KALE, 1)]


def passages(source, **flags):
    found = ReadOptions(**flags).main(source, COLLECTION)
    return [pair for rows in found.read() for pair in zip(rows.ids(), rows.texts(), strict=True)]


def topics(source, **flags):
    return labels.read_topics(ReadOptions(**flags).main(source, TOPICS))


def pairs(source, min_grade=None, label=None, query=None, passage=None, **flags):
    columns = {"grade": ("--label-column", label), "query": ("--query-column", query)}
    found = ReadOptions(**flags).main(source, PAIRS, text=("--passage-column", passage), **columns)
    return [pair[:3] for pair in read_pairs(found, min_grade)]


def tsv(*rows):
    return "".join("\t".join(map(str, row)) + "\n" for row in rows)


def zstd(data):
    with xopen("packed.zst", "wb", threads=0) as file:
        file.write(data)
    return Path("packed.zst").read_bytes()


def archive(kind):
    out = io.BytesIO()
    if kind == "zip":
        with zipfile.ZipFile(out, "w") as packed:
            packed.writestr("c.tsv", tsv(*TWO))
    else:
        with tarfile.open(fileobj=out, mode=kind) as packed:
            packed.addfile(tarfile.TarInfo("c.tsv"))
    return out.getvalue()


RECORDS = [{"id": docid, "contents": text} for docid, text in TWO]
COLLECTIONS = {
    "title": ("c.jsonl", jsonl({"id": "f1", "title": "Fruit", "contents": FIGS}), [("f1", f"Fruit {FIGS}")]),
    "title once": ("c.jsonl", jsonl({"id": "f", "title": "Figs", "contents": f'"Figs"\n{FIGS}'}), [("f", f'"Figs"\n{FIGS}')]),
    "title in a word": ("c.jsonl", jsonl({"id": "f", "title": "Fig", "contents": FIGS}), [("f", f"Fig {FIGS}")]),
    "some titles": ("c.jsonl", jsonl(RECORDS[0], {**RECORDS[1], "title": "T"}, {"id": "x", "text": "y"}), [TWO[0], ("k2", f"T {KALE}"), ("x", "y")]),
    "segment": ("c.jsonl", jsonl({"docid": "a#0", "title": "Fruit", "segment": FIGS}), [("a#0", f"Fruit {FIGS}")]),
    "four columns": ("c.tsv", tsv((0, "http://a/1", "T", FIGS), (1, "http://a/2", "U", "")), [("0", f"http://a/1\tT\t{FIGS}"), ("1", "http://a/2\tU\t")]),
    "dpr": ("c.tsv", tsv(("id", "text", "title"), (1, '"a ""b"" c"', "T"), (2, '"plain"', '"""U"" x"')), [("1", 'T a "b" c'), ("2", '"U" x plain')]),
    "always quoted": ("c.tsv", tsv(("id", "text"), *((docid, f'"{text}"') for docid, text in TWO)), TWO),
    "quoted tab": ("c.tsv", tsv(("id", "text", "url"), (1, '"a\tb"', "u")), [("1", "a\tb")]),
    "a quotation": ("c.tsv", tsv((1, '"To be"'), (2, '"open'), (3, 'shut"')), [("1", '"To be"'), ("2", '"open'), ("3", 'shut"')]),
    "joined": ("c.tsv", tsv(("id", "text"), TWO[0], ("\ufeffid", "text"), TWO[1]), TWO),
    "joined csv": ("c.csv", f"id,text\nf1,{FIGS}\nid,text\nk2,{KALE}\n", TWO),
    "trailing commas": ("c.csv", f"id,text,,\nf1,{FIGS},,\nk2,{KALE},,\n", TWO),
    "pandas' index": ("c.tsv", tsv(("", "id", "text"), (0, *TWO[0]), (1, *TWO[1])), TWO),
    "short texts": ("c.tsv", tsv(("d1", "text"), ("d2", KALE)), [("d1", "text"), ("d2", KALE)]),
    "a glossary": ("c.tsv", tsv(("fig", "fruit"), ("kale", "leaf")), [("fig", "fruit"), ("kale", "leaf")]),
    "array": ("c.json", json.dumps(RECORDS, indent=2), TWO),
    "array on a line": ("c", json.dumps(RECORDS), TWO),
    "indented objects": ("c.json", "\r\n".join(json.dumps(record, indent=1) for record in RECORDS), TWO),
    "bz2": ("c.tsv.bz2", bz2.compress(tsv(*TWO).encode()), TWO),
    "xz": ("c.csv.xz", lzma.compress(f"f1,{FIGS}\nk2,{KALE}".encode()), TWO),
    "a product's name": ("c.tsv", tsv(("B00X4WHP5E", "Fig jam"), ("B07HZLHPKP", KALE)), [("B00X4WHP5E", "Fig jam"), ("B07HZLHPKP", KALE)]),
    "markup after a URI": ("c.tsv", "<db:Fig>\t<p>Figs</p>\n", [("<db:Fig>", "<p>Figs</p>")]),
    "unpacked by a browser": ("c.tsv.gz", tsv(*TWO), TWO),
}  # fmt: skip


@pytest.mark.parametrize("case", COLLECTIONS)
def test_collections(case):
    name, content, expected = COLLECTIONS[case]
    assert passages(saved(name, content)) == expected


def test_zstd_and_damaged_compression():
    for packed in zstd(tsv(*TWO).encode()), bz2.compress(tsv(*TWO).encode()), lzma.compress(tsv(*TWO).encode()):
        assert passages(saved("c", packed)) == TWO
        with pytest.raises(InputError, match="c: the compressed data is damaged or cut short"):
            passages(saved("c", packed[:-9]))


POSITIVE = [{"question": query, "positive_ctxs": [{"title": "", "text": text}]} for query, text, _ in TWO_PAIRS]
PAIR_FILES = {
    "is_selected": ("p.csv", f"query,passage,is_selected\n{TWO_PAIRS[0][0]},{FIGS},1\nx,y,0\nsweet kale,{KALE},True\n"),
    "total": ("p.csv", f"query,passage,clicks\n{TWO_PAIRS[0][0]},{FIGS},1\nsweet kale,{KALE},1\nTotal,,2\n"),
    "triples": ("p.tsv", tsv(*((query, text, "A wrong answer.") for query, text, _ in TWO_PAIRS))),
    "dpr": ("p.json", json.dumps([{**record, "negative_ctxs": [{"text": "no"}]} for record in POSITIVE], indent=1)),
    "lists": ("p.jsonl", jsonl(*({"query": q, "pos": [text], "neg": ["no"], "pos_scores": [0.2]} for q, text, _ in TWO_PAIRS), {"query": "none", "pos": []})),
    "tevatron": ("p.jsonl", jsonl(*({"query_id": i, "query": q, "positive_passages": [{"docid": 0, "text": text}]} for i, (q, text, _) in enumerate(TWO_PAIRS)))),
    "a click log": ("p.csv", f"query,passage,num_clicks,position,ctr\n{TWO_PAIRS[0][0]},{FIGS},1,1,0.5\nx,y,0,3,0\nsweet kale,{KALE},1,2,0.1\n"),
    "times": ("p.tsv", tsv(("query", "passage", "at"), *((q, text, 1700000000.5) for q, text, _ in TWO_PAIRS))),
    "metadata": ("p.tsv", tsv(("query", "passage", "year", "lang"), *((q, text, 2020, "en") for q, text, _ in TWO_PAIRS))),
}  # fmt: skip


@pytest.mark.parametrize("case", PAIR_FILES)
def test_pairs(case):
    assert pairs(saved(*PAIR_FILES[case])) == TWO_PAIRS


def test_each_positive_is_a_pair_in_parquet_and_in_a_data_frame_too():
    frame = pandas.DataFrame({"query": ["q"], "pos": [[{"title": "T", "text": FIGS}, {"title": "", "text": KALE}]]})
    frame.to_parquet("p.parquet")
    assert pairs("p.parquet") == pairs(pandas.read_parquet("p.parquet")) == [("q", f"T {FIGS}", 1), ("q", KALE, 1)]


TREC = "<top>\n<num> Number: 301\n<title> figs\n<desc> Description:\nwhen do\nfigs ripen\n<narr> Narrative:\nx\n</top>"
XML = '<topics><topic number="1"><query>figs</query><question>is a &lt; b</question></topic></topics>'


@pytest.mark.parametrize(
    ("content", "column", "expected"),
    [
        (TREC, None, {"301": "figs"}),
        (TREC, "desc", {"301": "when do figs ripen"}),
        (TREC, ["title", "narr"], {"301": "figs x"}),
        (XML, None, {"1": "figs"}),
        (XML, "question", {"1": "is a < b"}),
        ("<topics>\n<!-- <topic> -->\n<topic><number>7</number><query><![CDATA[<figs>]]></query>", None, {"7": "<figs>"}),
        ('<topics task="t">\n<topic number="2">\nA patient.\n</topic></topics>', None, {"2": "A patient."}),
        ("<top>\n<num> Number: MB010 </num>\n<title> figs </title>\n<querytime> now </querytime>", None, {"10": "figs"}),
        ("<topic number='1'><title>Is <i>E. coli</i> on H<sub>2</sub>O</title>", None, {"1": "Is E. coli on H2O"}),
        ("<dbpedia:Fig>\tfigs\n", None, {"<dbpedia:Fig>": "figs"}),
    ],
)  # fmt: skip
def test_topics(content, column, expected):
    assert topics(saved("t.txt", content), text_column=column) == expected


SPANNING = tsv(("id", "text"), ("f1", '"Prices:\nfigs\t2 dollars\nkale\t3 dollars"'), TWO[1])
SCORED = jsonl({"query": "q", "answer": FIGS, "score": 0.8}, {"query": "q", "answer": KALE, "score": 0.4})
MARKED = f"query,passage,ok\nq,{FIGS},yes\nq,{KALE},no\n"
CURES = {
    "multiline": (passages, "c.tsv", SPANNING, "line 2: .*several lines.*--format quoted-tsv", {"format": "quoted-tsv"}, [("f1", "Prices:\nfigs\t2 dollars\nkale\t3 dollars"), TWO[1]]),
    "not multiline": (passages, "c.tsv", 'a\t"x\nb\ty"\n', "--format tsv", {"format": "tsv"}, [("a", '"x'), ("b", 'y"')]),
    "multiline, no tab": (passages, "c.tsv", 'd1\t"x\ny"\n', "--format quoted-tsv", {"format": "quoted-tsv"}, [("d1", "x\ny")]),
    "row numbers": (passages, "c.tsv", tsv((0, *TWO[0]), (1, *TWO[1])), "row numbers.*--id-column 1 if not, and --id-column 2 --text-column 3", {"id_column": "2", "text_column": ["3"]}, TWO),
    "not row numbers": (passages, "c.tsv", tsv((0, "x1", FIGS)), "row numbers", {"id_column": 1}, [("0", f"x1\t{FIGS}")]),
    "unknown header": (passages, "c.tsv", tsv(("doc", "abstract"), *TWO), "line 1: .*--header or --no-header", {"header": True}, TWO),
    "no header": (passages, "c.tsv", tsv(("doc", "abstract"), *TWO), "--no-header", {"header": False}, [("doc", "abstract"), *TWO]),
    "title": (passages, "c.tsv", tsv(("Values", ""), *TWO), "line 1: .*--header or --no-header", {"header": True}, TWO),
    "foreign header": (passages, "c.csv", f"编号,文本\n1,{FIGS}\n", "--header", {"header": True}, [("1", FIGS)]),
    "pandas' header": (passages, "c.tsv", tsv((0, 1), *TWO), "--header", {"header": True}, TWO),
    "unknown text": (passages, "c.jsonl", jsonl({"id": "f", "title": "T", "summary": FIGS}), "--text-column", {"text_column": "summary"}, [("f", f"T {FIGS}")]),
    "unknown id": (passages, "c.tsv", tsv(("key", "text"), *TWO), "--id-column", {"id_column": "key"}, TWO),
    "csv in a txt": (passages, "c.txt", f"f1,{FIGS}\n", "no tab.*--format", {"format": "csv"}, TWO[:1]),
    "space in an id": (passages, "c.jsonl", jsonl({"id": "a/b c", "content": FIGS}), "--escape-ids", {"escape_ids": True}, [("a/b%20c", FIGS)]),
    "utf-16": (passages, "c.json", json.dumps(RECORDS).encode("utf-16"), "--encoding", {"encoding": "utf-16"}, TWO),
    "unknown field": (lambda name, text_column="body": topics(name, text_column=text_column), "t", TREC, "no column 'body' among .*'desc'", {"text_column": "desc"}, {"301": "when do figs ripen"}),
    "no ids": (topics, "t.tsv", tsv(("when do figs ripen", "['late']")), "the ids are missing.*--escape-ids", {"escape_ids": True}, {"when%20do%20figs%20ripen": "['late']"}),
    "repeated topic": (topics, "t.tsv", tsv((1, "a"), (1, "b")), "--keep-first", {"keep_first": True}, {"1": "a"}),
    "scores": (pairs, "p.jsonl", SCORED, "line 1: .*--min-grade", {"min_grade": 0.5}, [("q", FIGS, 1)]),
    "unknown labels": (pairs, "p.csv", MARKED, "'ok' may say.*--label-column", {"label": "ok"}, [("q", FIGS, 1)]),
    "no labels": (pairs, "p.csv", MARKED, "--label-column none", {"label": "none"}, [("q", FIGS, 1), ("q", KALE, 1)]),
    "unnamed scores": (pairs, "p.tsv", tsv(("q", FIGS, 0.8), ("q", KALE, 0.4)), "--label-column and give --min-grade", {"label": "3", "min_grade": 0.5}, [("q", FIGS, 1)]),
    "numbered header": (pairs, "p.tsv", tsv(("sentence1", "sentence2"), TWO_PAIRS[0][:2]), "--header", {"header": True}, TWO_PAIRS[:1]),
    "part numbers": (pairs, "p.tsv", tsv(("X-200", FIGS)), "the queries are ids.*--query-column", {"query": "1"}, [("X-200", FIGS, 1)]),
    "a digit in a name": (passages, "c.csv", f"md5,text\nf1,{FIGS}\n", "found no id.*--id-column", {"id_column": "md5"}, TWO[:1]),
    "long names": (passages, "c.csv", f"Article Number,Full Article Text\nf1,{FIGS}\n", "--header", {"header": True}, TWO[:1]),
    "long names of pairs": (pairs, "p.csv", f"user_query,clicked_document_text,n\nq,{FIGS},3\n", "--header", {"header": True}, [("q", FIGS, 3)]),
    "named triples": (pairs, "p.csv", f"sent0,sent1,hard_neg\nq,{FIGS},{KALE}\n", "--header", {"header": True}, [("q", FIGS, 1)]),
    "a record as title": (passages, "c.jsonl", jsonl({**RECORDS[0], "title": {"en": "a"}}), "--no-title", {"no_title": True}, TWO[:1]),
    "more than a query": (topics, "t.tsv", tsv((1, "figs", "D12", "http://a")), "more than an id and a query.*--text-column 2", {"text_column": 2}, {"1": "figs"}),
    "a list of labels": (partial(pairs, passage="docs"), "p.jsonl", jsonl({"query": "q", "docs": [FIGS, KALE], "labels": [1, 0]}), "may hold negatives.*--label-column", {"label": "labels"}, [("q", FIGS, 1)]),
    "a list of positives": (partial(pairs, passage="docs"), "p.jsonl", jsonl({"query": "q", "docs": [FIGS, KALE]}), "--label-column none", {"label": "none"}, [("q", FIGS, 1), ("q", KALE, 1)]),
    "score and click": (pairs, "p.csv", f"query,passage,score,clicked\nq,{FIGS},12,1\nq,{KALE},11,0\n", "'clicked' may say", {"label": "clicked"}, [("q", FIGS, 1)]),
    "unknown list": (pairs, "p.jsonl", jsonl({"query": "q", "good": [FIGS]}), "--passage-column", {"passage": "good"}, [("q", FIGS, 1)]),
}  # fmt: skip


@pytest.mark.parametrize("case", CURES)
def test_the_cure_that_a_refusal_offers_works(case):
    read, name, content, message, cure, expected = CURES[case]
    with pytest.raises(InputError) as refusal:
        read(saved(name, content))
    assert re.match(f"{name}.*{message}", refusal.value.with_flags)
    assert read(name, **cure) == expected


@pytest.mark.parametrize(
    ("read", "content", "message"),
    [
        (passages, "<DOC>\n<DOCNO> N-1 </DOCNO>\n<TEXT>\nx\n</TEXT>\n</DOC>\n", "TREC SGML.*ir_datasets"),
        (passages, archive("zip"), "is a zip archive"),
        (passages, archive("w"), "is a tar archive"),
        (passages, archive("w:gz"), "is a tar archive"),
        (passages, tsv(*TWO * 9, ("ID", "Text"), ("z", "z")), "line 19: is a header row"),
        (passages, '[{"id": "a", "text": "x"}, {"id": "b", "te', "record 2: is not JSON"),
        (passages, '[{"id": "a", "text": "x", "deep": ' + "[" * 10**5, "nested over the limit"),
        (pairs, tsv((1000, 500000, 8100000), (1000, 500000, 8100017)), "the queries are ids"),
        (pairs, tsv(("q1", 0, "d1", 1), ("q2", 0, "d2", 1)), "has 4 columns"),
        (pairs, tsv(("query-id", "corpus-id", "score"), ("q1", "d1", 1)), "found no query"),
        (pairs, tsv(*TWO), "the queries are ids"),
        (passages, tsv(("id", "text"), (1, *TWO[0]), (2, *TWO[1])), "names 2 columns, and the rows have 3"),
        (pairs, f"query,passage,views\nq,{FIGS},50\nq,{KALE},0\n", "'views' may say"),
        (pairs, f"query,passage,type\nq,{FIGS},positive\nq,{KALE},hard_negative\n", "'type' may say"),
        (pairs, f"query,passage,class\nq,{FIGS},Exact\nq,{KALE},Irrelevant\n", "'class' may say"),
        (pairs, tsv(("q", FIGS, "entailment"), ("q", KALE, "not_entailment")), "'3' may say"),
        (pairs, pandas.DataFrame({"query": ["q"], "pos": [[FIGS, KALE]]}).to_csv(), "lists that were saved as text"),
        (partial(pairs, passage="pos_ids"), jsonl({"query": "q", "pos_ids": ["d1"]}), "the passages are ids"),
        (read_run, tsv(("q1", "d1", 9.5, 1), ("q1", "d2", 8.5, 2)), "the scores count up"),
        (read_run, "q1 Q0 d1 95 1 x\nq1 Q0 d2 85 2 x\n", "the scores count up"),
        (read_run, tsv((0, 1, 71, 1.5), (1, 1, 72, 1.2)), "row numbers"),
        (labels.read_qrels, tsv((0, 1, "d1", 1), (1, 1, "d2", 0)), "row numbers"),
        (labels.read_qrels, tsv((1, 71, 1, 0), (2, 72, 2, 0)), "the third column may be the grades"),
        (labels.read_qrels, "topic,item,rating,annotator\n1,d1,2,3\n", "the third column may be the grades"),
        (pairs, tsv(("when do figs ripen", "D1234")), "the passages are ids"),
        (pairs, tsv(("q", FIGS, KALE, 1), ("r", KALE, FIGS, 1)), "has 4 columns"),
        (pairs, jsonl({"query": "q", "passage": [FIGS, KALE]}), "the list 'passage' may hold negatives"),
        (pairs, jsonl({"query": "q", "passage": FIGS, "gold_label": "neutral"}), "'gold_label' may say"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_what_is_refused_outright(read, content, message):
    with pytest.raises(InputError, match=message):
        read(saved("file", content))


@pytest.mark.parametrize(
    "content",
    [
        "1\t0 d1\t1\n",
        '1\t0\t"d1"\t1\n',
        "qid\tdocid\tlabel\tnote\n1\td1\t1\t\n1\td1\t1\tseen twice\n",
        tsv(("qid", "docid", "grade", "iteration"), (1, "d1", 1, 0)),
    ],
)
def test_judgments(content):
    assert labels.read_qrels(saved("qrels", content)) == {"1": {"d1": 1}}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("run", "1 Q0 d1\t1\t2.5\trun\n"),
        ("run", "1\tQ0\td1\t1\t2.5 run\n"),
        ("run.csv", "1 Q0 d1 1 2.5 run\n"),
        ("run.json", "1 Q0 d1 1 2.5 run\n"),
        ("run.csv", "qid,docid,docno,rank,score,query\n1,0,d1,0,2.5,figs\n"),
    ],
)
def test_runs(name, content):
    assert read_run(saved(name, content)) == {"1": {"d1": 2.5}}


def test_python_records_are_read_as_their_files_are():
    assert passages([("ID", "text"), *TWO]) == TWO
    assert passages({"f1": {"title": "Fruit", "text": FIGS}}) == [("f1", f"Fruit {FIGS}")]
    assert pairs([("q", FIGS, KALE)]) == [("q", FIGS, 1)]


def test_counting_one_column_of_pairs_keeps_the_counts():
    assert pairs(saved("p.tsv", tsv(("q", FIGS, 50), ("r", KALE, 0))), passage=2) == [("q", FIGS, 50)]


def test_a_folder_of_unlike_files_is_refused():
    saved("beir/corpus.jsonl", jsonl(*RECORDS))
    saved("beir/queries.jsonl", jsonl({"_id": "q", "text": "figs"}))
    with pytest.raises(InputError, match=r"holds queries\.jsonl as well"):
        passages("beir")
    saved("runs/a", tsv(("q1", "d1", 1), ("q1", "d2", 2)))
    saved("runs/b", "q2 Q0 d1 1 2.5 x\n")
    with pytest.raises(InputError, match="b, line 1: has other columns"):
        read_run("runs")


def test_a_file_with_no_flags_of_its_own_is_offered_none(refused, demo):
    saved("q.tsv", tsv(("number", "wording"), *TWO))
    line = "train --collection collection.tsv --queries q.tsv --qrels qrels.train.txt --output t"
    assert "--" not in (message := refused(line))
    assert "a header row of 'id' and 'text'" in message


@pytest.mark.parametrize("source", ["c", "c/1.jsonl.gz"])
def test_left_out_text_and_skipped_files_are_reported_once(source, cli, table, small_parts):
    records = [{"id": f"d{i}", "url": "http://a/b", "text": "w1 " * 20} for i in range(900)]
    records[-1]["abstract"] = FIGS
    saved("c/1.jsonl.gz", gzip.compress(jsonl(*records).encode(), 0))
    saved("c/_more.jsonl", jsonl(RECORDS[0]))
    notes = cli(f"index --collection {source} --table {table} --index index").err.splitlines()
    assert notes[:-1] == (["c: passing over _more.jsonl"] if source == "c" else [])
    assert "the text in column 'abstract' is left out; to use several columns, give --text-column" in notes[-1]


def test_several_text_columns(cli, table):
    saved("c.csv", f"id,title,abstract,body\nf,Fruit,{FIGS},{KALE}\n")
    command = f"index --collection c.csv --table {table} --index i --store-text --overwrite"
    for flags, text in ("", f"Fruit {FIGS} {KALE}"), ("--no-title", f"{FIGS} {KALE}"):
        assert cli(f"{command} --text-column abstract --text-column body {flags}").err == ""
        assert Searcher("i").doc("f").raw() == text


def test_escaped_ids_meet_in_runs_and_judgments(cli, refused, table):
    saved("c.jsonl", jsonl({"id": "notes/my figs.txt", "text": FIGS}, RECORDS[1]))
    saved("t.tsv", "q 1\tfigs\n")
    saved("qrels", "q 1\tnotes/my figs.txt\t1\n")
    cli(f"index --collection c.jsonl --table {table} --index i --escape-ids")
    cli("search --index i --topics t.tsv --output run --escape-ids")
    assert Path("run").read_text().startswith("q%201 Q0 notes/my%20figs.txt 1 ")
    assert "--escape-ids" in refused("eval --qrels qrels run")
    assert cli("eval --qrels qrels run --measures RR --escape-ids").out == "RR\t1.0000\n"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("search --index {index} --query x --text-column desc", "--text-column applies to none"),
        ("search --index {index} --query x --encoding cp1252", "--encoding applies to none"),
        ("search --index {index} --query x --output-format msmarco", "are for a run"),
        ("search --index {index} --query x --max-passage-hits 3", "need --max-passage"),
        ("search --index {index} --topics queries.test.tsv --topics other.tsv", "--topics is given twice"),
        ("search --index {index} --topics queries.test.tsv --text-column desc", "has no column 'desc'"),
        ("search --index {index} --topics queries.test.tsv --format xls", "there is no format 'xls'"),
        ("export --index {index} --output o --id-column x", "--id-column applies to none"),
        ("index --input shards --index i --no-title", "--no-title applies to none"),
        ("index --collection c.jsonl --table {table} --index i --no-header", "has no header row"),
        ("index --collection c.parquet --table {table} --index i --encoding cp1252", "--encoding applies to none"),
        ("index --collection c.jsonl --table {table} --index i --threads 2 --scheduler x", "leave out --threads"),
        ("train --pairs p.tsv --output t --id-column x", "--id-column applies to none"),
        ("train --pairs p.tsv --output t --text-column nope", "has no column 'nope'"),
        ("train --pairs p.tsv --output t --min-grade 2", "has no grades"),
        ("train --dataset x --collection a --queries b --qrels c --output t", "nothing to supply"),
        ("eval --qrels qrels.test.txt c.jsonl --measures nDCG@10 --min-grade 2", "--min-grade changes none"),
    ],
)
def test_a_flag_that_would_be_ignored_is_refused(line, cause, refused, demo, demo_index, demo_table):
    saved("c.jsonl", jsonl(*RECORDS))
    saved("p.tsv", tsv(*TWO_PAIRS))
    pandas.DataFrame(RECORDS).to_parquet("c.parquet")
    assert cause in refused(line.format(index=demo_index, table=demo_table))


class Trial(NamedTuple):
    doc_id: str
    condition: str
    summary: str


class Paper(NamedTuple):
    doc_id: str
    abstract: str

    def default_text(self):
        return self.abstract


def data_set(name, documents):
    class Documents(ir_datasets.formats.BaseDocs):
        def docs_iter(self):
            return iter(documents)

    if name not in ir_datasets.registry:
        ir_datasets.registry.register(name, ir_datasets.Dataset(Documents()))
    return name


def test_a_data_set_with_no_default_text_asks_for_its_columns():
    name = data_set("local/trials", [Trial("t1", "Flu", FIGS)])
    with pytest.raises(InputError, match=r"found no text among 'doc_id', 'condition', 'summary'.*`text_column`"):
        passages(name)
    assert passages(name, text_column=["condition", "summary"]) == [("t1", f"Flu {FIGS}")]


@pytest.mark.parametrize("in_file", [False, True])
def test_keep_first(in_file, cli, refused, table, small_parts):
    papers = [Paper(f"p{i % 700}", f"w{i} " * 9) for i in range(900)]
    source = saved("c.tsv", tsv(*papers)) if in_file else data_set("local/papers", papers)
    command = f"index --collection {source} --table {table} --index i --store-text"
    assert "or give --keep-first" in refused(command)
    assert "200 records repeat an earlier id" in cli(f"{command} --keep-first").err
    assert (Searcher("i").num_docs, Searcher("i").doc("p5").raw()) == (700, papers[5].abstract)


def test_training_takes_a_named_sets_own_threshold_or_the_users(cli):
    judged = [line.split() for line in (DEMO / "qrels.train.txt").read_text().splitlines()]
    saved("graded", "".join(f"{qid} 0 {docid} {1 + number % 4}\n" for number, (qid, _, docid, _) in enumerate(judged)))
    files = [str(DEMO / "collection.tsv"), str(DEMO / "queries.train.tsv"), str(Path("graded").absolute())]
    ir_datasets.registry.register("antique/local", ir_datasets.create_dataset(*files))
    train = "train --method counts --min-count 2 --output t --overwrite"
    assert "from 36 pairs" in cli(f"{train} --dataset antique/local").out
    assert "from 18 pairs" in cli(f"{train} --dataset antique/local --min-grade 4").out
    printed = cli(f"{train} --collection {files[0]} --queries {files[1]} --qrels graded")
    assert "from 72 pairs" in printed.out
    assert "grades 1 to 4 all count as relevant" in printed.err


def test_a_table_that_could_not_help_is_an_error():
    with pytest.raises(InputError, match="no rows; give more pairs, or `min_count=1`"):
        count2query.train("t", pairs=TWO_PAIRS, method="counts")
    assert count2query.train("t", pairs=TWO_PAIRS, method="counts", min_count=1).expand(FIGS)
    unrelated = [(f"ask q{i}", f"say p{i}") for i in range(300)]
    for method in None, "ranked":
        with pytest.raises(InputError, match="finds no held-out query's passage"):
            count2query.train("u", pairs=unrelated, method=method)
    with pytest.raises(InputError, match="room for no term; raise `budget`"):
        count2query.train("u", pairs=[("thirst", "water"), ("hunger", "bread")] * 5, method="counts", budget=1.5)
    assert not Path("u").exists()


def test_one_word_passages_under_a_budget_pass_their_own_test_vectors():
    """Each word's one vote ties with all the others', and a budget of one term keeps whichever came first."""
    words = [first + second for first in "bcdfg" for second in "hjklmnp"]
    table = count2query.train("t", pairs=[(f"for{word}", word) for word in words] * 5, method="counts", budget=2)
    assert table.expand("bh") == [("forbh", 1.0)]


def test_an_object_of_texts_by_id_is_refused_with_a_cure():
    with pytest.raises(InputError, match="if its keys are the ids, write each with a tab and its text on a line"):
        topics(saved("t.json", json.dumps({"q1": "figs", "q2": "kale"})))
