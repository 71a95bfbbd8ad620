"""A collection that changes: deleting, refreshing, filtering, and long documents in passages."""

import json
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pandas
import pytest

import count2query
from count2query import InputError, Searcher, build_index, delete
from lucene_fields.index import IndexFolder
from lucene_fields.runtime.jvm import java_class
from tests.support import jsonl, random_passages, read_shards, saved, snapshot, write_tsv, zipf_words

RNG = random.Random(5)
QUERIES = {f"q{i}": " ".join([*zipf_words(RNG, 3), f"forw{i % 7 + 1}"]) for i in range(40)}


def hits_of(index, **options):
    return Searcher(index).batch_search(QUERIES, k=30, **options)


@pytest.mark.parametrize(("size", "deleted"), [(600, 1), (600, 450), (22_000, 40)])
def test_after_deleting_and_replacing_all_scores_are_a_fresh_builds(size, deleted, table):
    """In the largest index, Lucene only marks the documents as deleted."""
    passages = dict([*random_passages(1, size), ("rare", "forw1 lonely")])
    build_index(passages, table, "index", store_text=True)
    gone = [*random.Random(2).sample(list(passages)[:-1], deleted), "rare"]
    assert delete("index", gone) == len(gone)
    passages = {docid: text for docid, text in passages.items() if docid not in gone}
    replacement = {next(iter(passages)): "w1 w2 w2 w3"}
    build_index(replacement, index="index", append=True, replace_existing=True)
    totals = build_index(passages | replacement, table, "fresh")

    searcher = Searcher("index")
    assert (searcher.manifest.totals, hits_of("index")) == (totals, hits_of("fresh"))
    assert (searcher.snapshot.reader.max_doc > searcher.num_docs) == (size > 20_000)
    assert (searcher.doc("rare"), searcher.search("lonely")) == (None, [])
    assert searcher.doc(next(iter(replacement))).raw() == "w1 w2 w2 w3"
    stock = java_class("io.anserini.search.SimpleSearcher")(str(Path("index").absolute()))
    for query in list(QUERIES.values())[:10]:
        ours = searcher.search(query, 20)
        assert [hit.docid for hit in stock.search(searcher.lucene_query(query), 20)] == [hit.docid for hit in ours]
        shares = count2query.explain("index", query, ours[0].docid) if query is QUERIES["q0"] else None
        assert not shares or sum(share.body + share.exp for share in shares) == pytest.approx(ours[0].score)
    if size < 1000:
        for name in "index", "fresh":
            count2query.export(name, f"{name}-vectors")
        one, other = ({v["id"]: v for v in read_shards(Path(f"{name}-vectors/vectors"))} for name in ("index", "fresh"))
        assert one == other


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("ids.txt", "a\n#b\n"),
        ("ids.txt", "\ufeffa\r\n\r\n#b\r\na\r\n"),
        ("ids.txt", "docid\na\n#b"),
        ("ids.csv", "note,id\nold,a\nwrong,#b\n"),
        ("ids.jsonl", jsonl({"_id": "a"}, {"_id": "#b"})),
    ],
)
def test_a_file_of_ids(name, content, table, cli):
    build_index([("a", "w1"), ("#b", "w1"), ("c", "w1")], table, "index")
    assert cli(f"delete --index index --ids {saved(name, content)}").out == "index: deleted 2 passages\n"
    assert [hit.docid for hit in Searcher("index").search("w1")] == ["c"]


def test_an_unknown_id_deletes_nothing_and_an_emptied_index_takes_appends(table, cli, refused):
    build_index([("a", "w1"), ("b", "w1")], table, "index")
    before = snapshot(Path("index"))
    assert "'z' is not in index" in refused(f"delete --index index --ids {saved('ids', 'a\nb\nz\n')}")
    assert "no such folder" in refused("delete --index mistyped --ids ids")
    assert snapshot(Path("index")) == before
    assert "'z'" in cli("delete --index index --ids ids --ignore-missing").err
    assert (Searcher("index").num_docs, Searcher("index").search("w1")) == (0, [])
    build_index([("c", "w1")], index="index", append=True)
    assert [hit.docid for hit in Searcher("index").search("w1")] == ["c"]


def test_an_empty_replacement_says_that_it_deletes(table, cli):
    build_index([("a", "w1"), ("b", "w1")], table, "index")
    write_tsv(Path("new.tsv"), [("b", "w2"), ("a", "?")])
    printed = cli("index --collection new.tsv --index index --append --replace")
    assert "'a' is replaced by no word, and so deleted" in printed.err


def test_a_searcher_sees_changes_once_it_is_refreshed(table):
    build_index([("a", "w1"), ("b", "w1 w2")], table, "index", store_text=True)
    searcher = Searcher("index", k1=1.5)
    assert searcher.search("w1", only=["a", "c"])[0].docid == "a"
    assert not searcher.refresh()
    delete("index", ["a"])
    build_index([("c", "w1 w3")], index="index", append=True)
    assert ([hit.docid for hit in searcher.search("w1")], searcher.doc("a").raw()) == (["a", "b"], "w1")
    assert searcher.refresh()
    assert searcher.search("w1") == Searcher("index", k1=1.5).search("w1")
    assert (searcher.search("w1", only=["a", "c"])[0].docid, searcher.doc("a")) == ("c", None)


def test_filters_apply_before_the_cut(table, cli, refused):
    build_index(random_passages(1, 500), table, "index")
    searcher, query = Searcher("index"), QUERIES["q1"]
    everything = searcher.search(query, 500)
    ids = [hit.docid for hit in everything]
    assert searcher.search(query, 5, exclude=ids[:20]) == everything[20:25]
    assert searcher.search(query, 5, only=iter(ids[50:]), exclude={ids[50], "unknown"}) == everything[51:56]
    assert searcher.search(query, only=ids[9]) == everything[9:10]
    assert searcher.search(query, only=[]) == []
    growing = ids[:1]
    searcher.search(query, exclude=growing)
    growing.append(ids[1])
    assert searcher.search(query, exclude=growing) == everything[2:12]
    with pytest.raises(InputError, match="not a string"):
        searcher.search(query, only=[7])

    found = searcher.batch_search({"a": query, "b": query}, k=3, only=iter(ids[1:]), exclude={"b": ids[:4]})
    assert found == {"a": everything[1:4], "b": everything[4:7]}
    write_tsv(Path("topics.tsv"), [("a", query), ("b", query)])
    for lines in (
        f"b {ids[0]}\nb\t{ids[1]}\n",
        f"qid,docid\nb,{ids[0]}\nb,{ids[1]}\n",
        f"b 0 {ids[0]} 1\nb 0 {ids[1]} 0\n",
    ):
        run = cli(f"search --index index --topics topics.tsv --hits 1 --output - --exclude {saved('x', lines)}").out
        assert [line.split()[2] for line in run.splitlines()] == [ids[0], ids[2]]
    assert "none of its topics" in refused(f"search --index index --topics topics.tsv --exclude {saved('x', 'd1 b\n')}")


BOOK = " ".join(f"w{i}" for i in range(1, 11))


def test_long_documents_are_cut_and_changed_as_wholes(table, cli):
    write_tsv(Path("c.tsv"), [("url#1", BOOK), ("url#2", "w9"), ("zh", "一二三四五六")])
    cli("index --collection c.tsv --index index --passage-words 4 --passage-overlap 1 --store-text")
    searcher = Searcher("index")
    texts = {docid: document.raw() for docid, document in searcher.batch_doc(["url#1#2", "url#2#0", "zh#1"]).items()}
    assert (texts, searcher.num_docs) == ({"url#1#2": "w7 w8 w9 w10", "url#2#0": "w9", "zh#1": "四五六"}, 6)
    assert [hit.docid for hit in count2query.search("index", query="w9", max_passage=True, lambda_=0)] == [
        "url#2",
        "url#1",
    ]
    assert {hit.docid for hit in searcher.search("w4 w9", only=["url#1"])} == {"url#1#0", "url#1#1", "url#1#2"}

    with pytest.raises(InputError, match="'url#1' is already in"):
        build_index({"url#1": "w1"}, index="index", append=True)
    with pytest.raises(InputError, match="another `passage_words`"):
        build_index({"new": "w1"}, index="index", append=True, passage_words=9)
    build_index({"url#1": "w1 w2"}, index="index", append=True, replace_existing=True)
    assert Searcher("index").num_docs == 4
    assert delete("index", ["zh"]) == 2


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--passage-overlap 2", "needs --passage-words"),
        ("--passage-words 4 --passage-overlap 4", "from 0 to 3"),
        ("--passage-words 4 --store-raw", "give --store-text"),
    ],
)
def test_bad_cutting_is_refused(flags, cause, demo, refused):
    assert cause in refused(f"index --collection collection.tsv --index index {flags}")


RECORD = {"_id": "a", "title": "Figs", "text": "w1 ripen", "meta": {"tags": ["é"], "n": 10**30}}


def test_whole_records_are_kept_from_every_kind_of_source(table):
    plain = RECORD | {"meta": {"tags": ["é"]}}
    pandas.DataFrame([plain]).to_parquet("c.parquet")
    sources = [
        (saved("c.jsonl", jsonl({"_id": "empty", "text": ""}, RECORD)), table, RECORD),
        (iter([RECORD]), None, RECORD),  # which is copied, to be read twice
        ("c.parquet", table, plain),
        (
            saved("c.csv", "id,text,year\na,Figs w1 ripen,1999\n"),
            table,
            {"id": "a", "text": "Figs w1 ripen", "year": "1999"},
        ),
        (saved("c.tsv", "a\tFigs w1 ripen\n"), table, {"id": "a", "contents": "Figs w1 ripen"}),
    ]
    for source, own_table, record in sources:
        build_index(source, own_table, "index", store_raw=True, overwrite=True)
        document = Searcher("index").doc("a")
        assert (json.loads(document.raw()), document.contents()) == (record, "Figs w1 ripen")
    build_index([{"id": "b", "text": "w2", "year": 1}], index="index", append=True)
    assert json.loads(Searcher("index").doc("b").raw())["year"] == 1


def test_a_hit_has_its_document_and_stays_a_plain_pair(table):
    build_index([("a", "w1"), ("b", "w1 w2")], table, "index", store_text=True)
    with Searcher("index") as searcher:
        [hit, _], batch = searcher.search("w1"), searcher.batch_search({"q": "w1"})
        assert hit.document.raw() == batch["q"][:1][0].lucene_document.get("raw") == "w1"
        assert list(searcher.batch_doc(["b", "lost", "a"], 2)) == ["b", "a"]
    assert hit.document.contents() == "w1"
    assert pickle.loads(pickle.dumps([hit, batch])) == [("a", hit.score), batch]


def test_max_passage_gives_as_many_documents_as_are_asked_for(table, cli, refused):
    books = {f"b{i}": " ".join(zipf_words(random.Random(i), 20 + 400 * (i < 3), 30)) for i in range(40)}
    build_index(books, table, "index", passage_words=6, store_text=True)
    searcher, best = Searcher("index"), {}
    for hit in searcher.search("w1 w2", 10**6):
        best.setdefault(hit.docid.partition("#")[0], hit)
    expected = [(document, hit.score) for document, hit in best.items()]
    for k in 1, 10, 30, 100:
        assert searcher.search("w1 w2", k, max_passage=True) == expected[:k]
    assert searcher.batch_search({"q": "w1 w2"}, exclude=[expected[0][0]], max_passage=True)["q"] == expected[1:11]
    shown = count2query.search("index", query="w1 w2", max_passage=True)
    assert shown == [(document, score, best[document].document.raw()) for document, score in expected[:10]]

    write_tsv(Path("topics.tsv"), [(expected[0][0], "w1 w2")])
    search = "search --index index --topics topics.tsv"
    for flags, wanted in {"": expected, "--hits 20": expected[:20], "--hits 5 --remove-query": expected[1:6]}.items():
        run = cli(f"{search} --output - --max-passage {flags}").out
        assert [line.split()[2] for line in run.splitlines()] == [document for document, _ in wanted]

    cli(f"{search} --output run")
    assert "search with --max-passage" in refused(f"eval --qrels {saved('qrels', f'{expected[0][0]} 0 b1 1\n')} run")
    assert "such as 'b1#0'" in refused("explain --index index --query w1 --doc b1")
    assert "deleted whole" in refused(f"delete --index index --ids {saved('ids', 'b1#0\n')}")
    with pytest.raises(InputError, match="another `passage_words`"):
        build_index({"new": "w1"}, index="index", append=True, passage_words=2)


def test_slips_with_ids_in_python_are_mended_or_named(table):
    build_index([("1", "w1"), ("2", "w1 w2")], table, "index")
    searcher = Searcher("index")
    assert searcher.batch_search({"7": "w1"}, only={7: ["2"]})["7"].docids == ["2"]
    assert searcher.batch_search({7: "w1"}, exclude={"7": ["2"]})[7].docids == ["1"]
    slips = {
        "none of the topics in `only`": lambda: searcher.batch_search({"q": "w1"}, only={"Q": ["2"]}),
        "not a string": lambda: searcher.batch_doc([1, 2]),
        "none of the topics in `exclude`": lambda: searcher.batch_search({"q": "w1"}, exclude={"module": "fs"}),
        "none of the keys in `exclude`": lambda: searcher.search("w1", exclude={"module": "fs"}),
        "none of the keys in `only`": lambda: searcher.search("w1", only={"year": 2020}),
        "are a DataFrame": lambda: searcher.search("w1", exclude=pandas.DataFrame({"id": ["1"]})),
        "give a list or a set": lambda: searcher.search("w1", exclude=Path("ids.txt")),
        "cut no documents": lambda: searcher.search("w1", max_passage=True),
        "give an output": lambda: count2query.search("index", {"q": "w1"}),
        "second argument is a table": lambda: build_index({"a": "w1"}, "other"),
        "or `append=True`": lambda: build_index({"a": "w1"}, table, "index"),
        "give its table, index/table": lambda: build_index({"a": "w1"}, "index", "other"),
        "built without `store_text=True`": lambda: build_index(
            {"a": "w1"}, index="index", append=True, store_text=True
        ),
    }
    for cause, slip in slips.items():
        with pytest.raises(InputError, match=cause):
            slip()


def test_one_word_titles_are_reported_and_categories_are_not(table, cli):
    saved("c.csv", "id,name,kind,text\n1,Solar,news,w1\n2,Wind,news,w2\n3,Coal,news,w3\n4,Tide,blog,w4\n")
    assert "column 'name' is left out" in cli(f"index --collection c.csv --table {table} --index index").err
    assert "--lambda 0" in cli("search --index index --query w1 --bm25").err


def test_filters_and_depths_as_people_write_them(table):
    build_index(random_passages(1, 50), table, "index")
    searcher, topics = Searcher("index"), {"q": "w1"}
    best = searcher.search("w1", 4)
    assert searcher.batch_search(topics, 3)["q"] == searcher.batch_search(topics, 3, 1)["q"] == best[:3]
    assert searcher.batch_search(topics, only={})["q"] == searcher.search("w1", only={}) == []
    assert searcher.batch_search(topics, 4, exclude={})["q"] == best
    graded = {best[0].docid: 1}
    assert (
        searcher.search("w1", 3, exclude=graded)
        == searcher.batch_search(topics, 3, exclude={"q": graded})["q"]
        == best[1:]
    )


@pytest.mark.parametrize("words", [None, 5])
def test_an_escaped_id_is_also_known_as_it_was(words, table):
    passages = {"my file": "w1", "#2": "w1 w2", "plain": "w1 w3"}
    build_index(passages, table, "index", escape_ids=True, store_text=True, passage_words=words)
    searcher, end = Searcher("index"), "#0" if words else ""
    assert [hit.docid for hit in searcher.search("w1", only=["my file", "#2"], exclude="#2")] == [f"my%20file{end}"]
    assert searcher.doc(f"my file{end}").contents() == searcher.doc(f"my%20file{end}").contents() == "w1"
    assert list(searcher.batch_doc([f"#2{end}", "no such"])) == [f"#2{end}"]
    assert count2query.explain("index", "w1", f"my file{end}")[0].tf == 1
    assert delete("index", ["#2"]) == 1


def test_remove_query_gives_as_many_hits_as_are_asked_for(table, cli):
    build_index(random_passages(1, 200), table, "index")
    ids = [hit.docid for hit in Searcher("index").search("w1", 11)]
    write_tsv(Path("topics.tsv"), [(ids[2], "w1"), ("other", "w1")])
    run = cli("search --index index --topics topics.tsv --hits 10 --remove-query --output -").out
    assert [line.split()[2] for line in run.splitlines()] == [*ids[:2], *ids[3:], *ids[:10]]


def test_exclusions_whose_ids_became_floats_are_named(table, refused):
    build_index([("102", "w1")], table, "index")
    write_tsv(Path("topics.tsv"), [("1", "w1")])
    assert "'102.0'" in refused(f"search --index index --topics topics.tsv --exclude {saved('x', '1 102.0\n')}")


def test_a_kept_hit_has_the_text_that_was_searched_and_opens_nothing_again(table, monkeypatch):
    build_index([("a", "w1 old"), ("b", "w1 w2")], table, "index", store_text=True)
    searcher = Searcher("index")
    [before_refresh], [of_dropped] = searcher.search("old"), Searcher("index").search("old")
    build_index([("a", "w1 new")], index="index", append=True, replace_existing=True)
    searcher.refresh()
    monkeypatch.setattr(IndexFolder, "open", None)
    assert before_refresh.document.contents() == of_dropped.document.contents() == "w1 old"
    assert searcher.search("new")[0].document.contents() == "w1 new"


def test_hits_that_are_kept_from_many_searchers_share_their_files(table):
    def mappings():
        return Path("/proc/self/maps").read_text().count(str(Path("index").absolute()))

    build_index([("a", "w1")], table, "index", store_text=True)
    hits = [Searcher("index").search("w1")[0]]
    assert hits[0].document.contents() == "w1"
    for_one = mappings()
    hits += [Searcher("index").search("w1")[0] for _ in range(30)]
    assert ({hit.document.contents() for hit in hits}, mappings()) == ({"w1"}, for_one)


def test_a_searcher_goes_to_a_process_pool_with_its_settings(table):
    build_index(random_passages(1, 50), table, "index", store_text=True)
    searcher = Searcher("index", k1=1.7, lambda_=0.5)
    searcher.lucene_query("w1")  # which leaves an object of Java's in it
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        assert pool.submit(Searcher.search, searcher, "w1 w2").result() == searcher.search("w1 w2")
    assert searcher.search("w1 w2") != Searcher("index").search("w1 w2")


def test_a_lone_replacement_with_no_word_deletes(table, cli, refused):
    build_index([("a", "w1"), ("b", "w1")], table, "index")
    flags = "--index index --append --replace"
    assert "no passage holds a word" in refused(f"index --collection {saved('new.tsv', 'z\t?\n')} {flags}")
    assert "and so deleted" in cli(f"index --collection {saved('new.tsv', 'a\t?\n')} {flags}").err
    assert [hit.docid for hit in Searcher("index").search("w1")] == ["b"]
