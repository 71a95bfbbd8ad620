"""Records as programs hold and save them, and messages in Python's words."""

import datetime
import json
import logging
import struct
from compression import zstd

import pandas
import pyarrow
import pytest
from pyarrow import parquet

import count2query
from count2query import InputError, Searcher, build_index
from count2query.inputs.options import ReadOptions
from count2query.inputs.schemas import COLLECTION
from expander.keywords import in_keywords
from tests.support import jsonl, saved

TWO = [("d1", "Leeks sell well"), ("d2", "Rice boils fast")]
COLUMNS = {"id": ["d1", "d2"], "text": [text for _, text in TWO]}


def read(source, **options):
    batches = ReadOptions(**options).main(source, COLLECTION).read()
    return [pair for rows in batches for pair in zip(rows.ids(), rows.texts(), strict=True)]


def each_format(records):
    parquet.write_table(pyarrow.Table.from_pylist(records), "c.parquet")
    return records, saved("c.jsonl", jsonl(*records)), saved("c.json", json.dumps(records)), "c.parquet"


def test_a_field_in_a_record_is_named_by_its_path(caplog):
    records = [{"meta": {"n": docid}, "payload": {"text": text, "lang": "en"}} for docid, text in TWO]
    for source in each_format(records):
        assert read(source, id_column="meta.n", text_column="payload.text") == TWO
        with pytest.raises(InputError, match=r"has no 'payload\.txt'"):
            read(source, id_column="meta.n", text_column="payload.txt")
    assert not caplog.text


def test_each_cure_for_nested_text_works(table, cli, refused):
    saved("c.jsonl", jsonl(*({"id": docid, "payload": {"text": text}} for docid, text in TWO)))
    command = f"index --collection c.jsonl --table {table} --index index"
    assert "give --text-column payload.text" in refused(command)
    assert "give --text-column payload.text" in refused(f"{command} --text-column payload")
    assert "2 passages" in cli(f"{command} --text-column payload.text").out


def test_lists_of_strings_are_joined():
    records = [
        {"id": docid, "text": text.split(" ", 1), "parts": [{"p": word} for word in text.split()]}
        for docid, text in TWO
    ]
    for source in each_format(records):
        assert read(source) == read(source, text_column="parts.p") == TWO
    with pytest.raises(InputError, match="the text is a list"):
        read([{"id": "d1", "text": [0.5, 0.25]}])


def test_text_in_lists_and_records_is_reported_as_left_out(caplog):
    extra = {"lines": ["It is winter."], "sections": [{"text": "It is cold."}], "meta": {"abstract": "A long one"}}
    for source in each_format([{"id": docid, "text": text, "vector": [0.5], **extra} for docid, text in TWO]):
        caplog.clear()
        assert read(source) == TWO
        assert "column 'lines', 'sections.text', 'meta.abstract' is left out" in caplog.text


def test_nan_is_no_value():
    records = [{"id": docid, "title": float("nan"), "text": text} for docid, text in TWO]
    assert read(saved("c.jsonl", jsonl(*records))) == read(records) == TWO
    with pytest.raises(InputError, match="NaN is no value"):
        read(saved("c.json", json.dumps(records)))


def test_long_numbers_are_ids_and_fractions_stay_numbers(table):
    records = [{"id": 10**24 + number, "text": "w1", "price": 1.5} for number in (1, 2)]
    for source in saved("c.json", json.dumps(records)), saved("c.jsonl", jsonl(*records)):
        build_index(source, table, "index", store_raw=True, overwrite=True)
        assert json.loads(Searcher("index").doc(str(10**24 + 2)).raw()) == records[1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "Spring catalogue,,\nExported on 3 March,,\n,,\nid,title,text\nd1,Leeks,They sell.\n"),
        ("c.csv", "Spring catalogue\n\n\nid,text\nd1,They sell.\n"),
        ("c.tsv", "Spring catalogue\nExported on 3 March\n\nid\ttext\nd1\tThey sell.\n"),
    ],
)
def test_rows_above_the_header_are_named(name, content):
    with pytest.raises(InputError, match=r"line 4: is a header row.*the lines above it"):
        read(saved(name, content))


def test_html_is_noticed_and_read_on_request(table, cli):
    page = '<div class="strong"><p>Cr&egrave;me is <strong>home</strong>made.</p><p>Yes</p><script>x = 1</script></div>'
    saved("c.tsv", f"a\t{page}\nb\tSalt &amp; pepper\nc\tIf a < b and c > d, AT&T wins\n")
    command = f"index --collection c.tsv --table {table} --index index --overwrite"
    assert "holds HTML, whose tags become words; to read it as HTML, give --html" in cli(command).err
    assert cli(f"{command} --html").err == ""
    texts = [text for _, text in read("c.tsv", html=True)]
    assert texts == ["Crème is homemade. Yes", "Salt & pepper", "If a < b and c > d, AT&T wins"]
    saved("c.tsv", "c\tIf a < b and c > d, AT&T wins; a List<String> too\n")
    assert cli(command).err == ""


def test_zstd_may_start_with_a_skippable_frame():
    skippable = struct.pack("<II", 0x184D2A50, 4) + b"size"
    assert read(saved("c.tsv.zst", skippable + zstd.compress(b"d1\tLeeks sell well\nd2\tRice boils fast\n"))) == TWO


@pytest.mark.parametrize("kind", [pyarrow.timestamp("ms"), pyarrow.timestamp("ms", "No/Where"), pyarrow.duration("s")])
def test_a_time_that_python_cannot_hold_stops_nothing(kind, table, caplog):
    times = pyarrow.array([2**62, 0], kind)
    inside = pyarrow.StructArray.from_arrays([times, pyarrow.array(["x", "x"])], ["at", "by"])
    arrow = pyarrow.table({**COLUMNS, "seen": times, "edit": inside, "day": [datetime.date(2020, 1, 2)] * 2})
    parquet.write_table(arrow, "c.parquet")
    assert read("c.parquet") == read(arrow) == TWO
    assert not caplog.text
    build_index("c.parquet", table, "index", store_raw=True)
    assert json.loads(Searcher("index").doc("d2").raw())["day"] == "2020-01-02"


def test_tables_and_frames_in_memory():
    arrow, frame = pyarrow.table(COLUMNS), pandas.DataFrame(COLUMNS)
    by_id = frame.set_index("id")
    for source in arrow, arrow.to_batches()[0], arrow.to_reader(), by_id, by_id.rename_axis(None), by_id["text"]:
        assert read(source) == TWO
    assert read(by_id.rename_axis("sku")) == read(by_id.rename_axis("sku"), id_column="sku") == TWO
    assert read(frame.set_axis([7, 3])) == TWO
    with pytest.raises(InputError, match="found no id"):
        read(frame[["text"]])


@pytest.mark.needs_torch
def test_a_hugging_face_data_set():
    import datasets

    data = datasets.Dataset.from_dict(COLUMNS)
    for source in data, data.with_format("torch"), data.with_format("pandas"), data.to_iterable_dataset():
        assert read(source) == TWO
    assert read(data.select([1, 0])) == TWO[::-1]
    with pytest.raises(InputError, match="the splits train, test; give one"):
        read(datasets.DatasetDict(train=data, test=data))


def test_a_list_of_strings_gets_a_cure_that_works():
    with pytest.raises(InputError, match=r"enumerate\(texts\)"):
        read(COLUMNS["text"])
    assert read(enumerate(COLUMNS["text"])) == [("0", TWO[0][1]), ("1", TWO[1][1])]


@pytest.mark.parametrize(
    ("written", "in_python"),
    [
        (
            "give --overwrite, or --append with --replace",
            "give `overwrite=True`, or `append=True` with `replace_existing=True`",
        ),
        (
            "--min-grade is 0; give --format tsv or --no-header",
            "`min_grade` is 0; give `format='tsv'` or `header=False`",
        ),
        ("give --lambda 0, or --text-column a.b", "give `lambda_=0`, or `text_column='a.b'`"),
        ("the passages' id '--x y' in a--b, ./--c and --d.tsv; --storeRaw or `pip --no-deps`", None),
    ],
)
def test_flags_become_keywords_and_other_text_stays(written, in_python):
    assert in_keywords(written) == (in_python or written)


def test_python_hears_of_keywords_and_the_command_line_of_flags(table, refused, cli, caplog):
    saved("c.csv", "id,words,year\nd1,Leeks sell well,1\n")
    with pytest.raises(InputError, match="name it with `text_column`"):
        build_index("c.csv", table, "index")
    assert "name it with --text-column" in refused(f"index --collection c.csv --table {table} --index index")
    saved("c.csv", "id,text,more\nd1,Leeks sell well,They are cheap\n")
    with caplog.at_level(logging.WARNING):
        count2query.expand("c.csv", table, "shards")
    assert "give `text_column` for each" in caplog.text
    assert "give --text-column for each" in cli(f"index --collection c.csv --table {table} --index index").err


def test_a_quoted_cell_is_unquoted_before_a_trailing_tab():
    saved("c.tsv", 'd1\tplain text\t\nd2\t"boil ""wild"" rice"\t\n')
    assert read("c.tsv")[1] == ("d2", 'boil "wild" rice')
