"""After a deletion nothing shows a word that only the deleted passages held, and after a purge no file has it."""

import gzip
import random
from pathlib import Path

import pytest

import count2query
from count2query import Searcher, build_index, delete
from lucene_fields.runtime.jvm import java_class
from tests.support import random_pairs, random_passages, write_tsv

NAME = "zorblat"
PASSAGES = random_passages(1, 500)
ABOUT_THE_PERSON = [(f"p{i}", f"Zorblat w{300 + i} w350 w351 w352 Zorblat's secret{i}") for i in range(3)]
OTHERS = [(f"o{i}", f"w350 w351 w352 w350 w351 w352 {PASSAGES[i][1]}") for i in range(1, 6)]
QUERIES = {f"q{i}": f"w{i} w350 {NAME} forw{i}" for i in range(1, 30)}


def build(kind, **options):
    passages = PASSAGES + OTHERS + ABOUT_THE_PERSON
    pairs = random_pairs(1, 300) + [(f"asked w{i}", text) for i in range(1, 7) for _, text in ABOUT_THE_PERSON]
    if kind == "learned":
        build_index(passages, index="index", **options)
        return Path("index/table").copy("table")
    labels = {} if kind == "no labels" else {"pairs": pairs, "method": kind}
    build_index(passages, count2query.train("table", collection=passages, **labels), "index", **options)
    return Path("table")


def shown(cli):
    """All that the commands print. They repeat a word that was typed, so the name is typed apart."""
    cli("export --index index --output vectors --overwrite")
    exported = "".join(path.read_text() for path in Path("vectors").rglob("*.jsonl"))
    printed = [cli(f"inspect {place} --word w350 --text 'w350 w351 w352'").out for place in PLACES]
    return exported + "".join(printed)


PLACES = "--index index", "--table index/table"


def found_by(cli, word):
    commands = ["search --index index --query", "explain --index index --doc o1 --query"]
    commands += [f"inspect {place} {flag}" for place in PLACES for flag in ("--word", "--text")]
    printed = "".join(cli(f"{command} {word}").out for command in commands).replace(word, "WORD")
    stock = java_class("io.anserini.search.SimpleSearcher")(str(Path("index").absolute()))
    return printed, len(stock.search(Searcher("index").lucene_query(word), 10))


def on_disk():
    contents = [path.read_bytes() for path in Path("index").rglob("*") if path.is_file()]
    return b"".join(gzip.decompress(data) if data[:2] == b"\x1f\x8b" else data for data in contents).lower()


@pytest.mark.parametrize("kind", ["learned", "no labels", "ranked", "counts"])
def test_a_deleted_name_is_as_unknown_as_any_other_word(kind, cli):
    table = build(kind, store_text=True)
    assert found_by(cli, NAME) != found_by(cli, "zorblax")
    delete("index", ["p0", "p1"])
    assert NAME in shown(cli)
    build_index([("p2", "w1")], index="index", append=True, replace_existing=True)
    build_index([("late", "w350 w351 w352")], index="index", append=True)
    build_index([*PASSAGES, *OTHERS, ("p2", "w1"), ("late", "w350 w351 w352")], table, "fresh")
    expected = Searcher("fresh").batch_search(QUERIES, 30)
    assert NAME.encode() in on_disk()

    for is_purged in False, True:
        assert found_by(cli, NAME) == found_by(cli, "zorblax")
        assert NAME not in shown(cli) and "erased" not in shown(cli)
        assert Searcher("index").batch_search(QUERIES, 30) == expected
        if not is_purged:
            assert "and purged" in cli("delete --index index --purge").out
    assert NAME.encode() not in on_disk() and b"secret" not in on_disk()
    assert "0 mismatches" in cli("verify index").out
    assert Searcher("index").doc("o1").contents() == OTHERS[0][1]

    more = [(f"m{docid}", f"{text} w350 w351") for docid, text in random.Random(1).sample(OTHERS, 3)]
    for index in "index", "fresh":
        build_index(more, index=index, append=True)
    assert Searcher("index").batch_search(QUERIES, 30) == Searcher("fresh").batch_search(QUERIES, 30)


def test_a_name_that_comes_back_is_found_as_before():
    build("learned")
    before = Searcher("index").search(NAME, 100)
    assert {hit.docid for hit in before} > {"p0", "p1", "p2"}
    delete("index", ["p0", "p1", "p2"])
    build_index(ABOUT_THE_PERSON, index="index", append=True)
    assert Searcher("index").search(NAME, 100) == before


def test_a_purge_erases_what_a_large_index_only_marks_and_keeps_the_records(table, cli):
    write_tsv(Path("c.tsv"), [*((f"d{i}", f"w{i % 50 + 1}") for i in range(21_000)), ("zorblat-id", "w1 zorblat")])
    build_index("c.tsv", table, "index", store_raw=True)
    record = Searcher("index").doc("d7").raw()
    Path("index.stock-bm25").mkdir()
    Path("index.stock-bm25/built-from").touch()
    delete("index", ["zorblat-id"])
    assert NAME.encode() in on_disk()
    delete("index", ["d0"], purge=True)
    searcher = Searcher("index")
    assert NAME.encode() not in on_disk()
    assert (searcher.snapshot.reader.max_doc, searcher.doc("d7").raw()) == (20_999, record)
    assert sorted(path.name for path in Path().iterdir()) == ["c.tsv", "index"]


def test_an_index_may_be_purged_of_everything():
    build_index(ABOUT_THE_PERSON, index="index", store_text=True)
    assert delete("index", ["p0", "p1", "p2"], purge=True) == 3
    assert NAME.encode() not in on_disk()
    build_index([("a", "w1")], index="index", append=True)
    assert [hit.docid for hit in Searcher("index").search("w1")] == ["a"]
