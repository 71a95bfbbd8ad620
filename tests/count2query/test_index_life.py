"""Overwriting, appending, damage and faults."""

import json
import os
import random
import resource
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import count2query
from count2query import InputError, Searcher, build_index
from count2query.commands import index as index_job
from count2query.output import disk, publishing
from count2query.passes import recording
from expander.analysis.words import Stems
from lucene_fields import segments
from tests.support import COMMAND, process, random_pairs, random_passages, read_jsonl, saved, snapshot, write_tsv

QUERIES = [text for _, text in random_passages(99, 20)]


def results(folder):
    with Searcher(folder) as searcher:
        return [searcher.search(query, 50) for query in QUERIES]


@pytest.fixture
def old(table):
    """An index at ./index, and a different collection at ./c.tsv."""
    build_index(random_passages(1, 200), table, "index")
    write_tsv(Path("c.tsv"), random_passages(2, 400))
    return results("index")


def test_only_overwrite_replaces_and_an_open_searcher_lives_on(old, table, cli, refused):
    command = f"index --collection c.tsv --table {table} --index index"
    assert "give --overwrite" in refused(command)
    assert results("index") == old
    Path("index").chmod(0o700)
    searcher = Searcher("index")
    cli(command + " --overwrite")
    assert results("index") != old == [searcher.search(query, 50) for query in QUERIES]
    assert sorted(os.listdir()) == ["c.tsv", "index"]
    assert Path("index").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize(
    "mine", ["notes/thesis.tex", "data/examples.jsonl", "data/manifest.json", "index/my.run", "index/table/mine.txt"]
)
def test_a_folder_that_is_not_ours_is_never_emptied(mine, old, table, refused):
    Path(mine).parent.mkdir(exist_ok=True)
    Path(mine).write_text("mine")
    folder = mine.split("/")[0]
    refused(f"index --collection c.tsv --table {table} --index {folder} --overwrite")
    refused(f"expand --collection c.tsv --table {table} --output {folder} --overwrite")
    refused(f"train --pairs c.tsv --method counts --output {folder} --overwrite")
    assert Path(mine).read_text() == "mine"


def test_an_indexs_own_table_is_not_replaced_under_it(old, refused):
    assert "is part of" in refused("train --pairs c.tsv --method counts --output index/table --overwrite")


@pytest.mark.parametrize("tail", ["broken line", "d7\tthe same id again"])
def test_a_failed_command_leaves_the_old_output(tail, old, table, refused, small_parts):
    before = snapshot(Path("index"))
    with Path("c.tsv").open("a") as file:
        file.write(tail)
    message = refused(f"index --collection c.tsv --table {table} --index index --overwrite")
    assert "c.tsv, line 401" in message
    assert ("is also at c.tsv, line 8" in message) == tail.startswith("d7")
    assert snapshot(Path("index")) == before
    Path("run").write_text("old run")
    refused("search --index index --topics c.tsv --output run")
    assert Path("run").read_text() == "old run"
    assert sorted(os.listdir()) == ["c.tsv", "index", "run"]


def test_repeats_are_found_in_every_slice_and_equal_hashes_are_no_repeat(table, monkeypatch, small_parts):
    monkeypatch.setattr(recording, "_HASHES_AT_ONCE", 50)
    rows = random_passages(3, 300)
    for docid, _ in rows[::30]:
        with pytest.raises(InputError, match=f"the id '{docid}' is also at"):
            count2query.expand(write_tsv(Path("c.tsv"), [*rows, (docid, "again")]), table, "out")
    exact = recording.hash_ids
    monkeypatch.setattr(recording, "hash_ids", lambda ids: exact(ids) % 7)
    assert count2query.expand(rows, table, "out").documents == 300


def test_empty_passages_are_counted(table, cli, refused):
    write_tsv(Path("c.tsv"), [("a", ""), ("b", "w1"), ("c", " ... ")])
    printed = cli(f"index --collection c.tsv --table {table} --index index").out
    assert "1 passage," in printed
    assert "2 empty" in printed
    write_tsv(Path("c.tsv"), [("a", "")])
    assert "no passage holds a word" in refused(f"index --collection c.tsv --table {table} --index other")


@pytest.mark.parametrize("by_shards", [False, True])
def test_append_and_replace_score_as_one_build(by_shards, table, cli, refused):
    first, later = random_passages(4, 300), [(f"n{docid}", text) for docid, text in random_passages(5, 100)]
    changed = [(docid, f"{text} changed") for docid, text in random_passages(6, 40)] + [("d50", "")]
    build_index(first, table, "index")

    def adding(rows):
        write_tsv(Path("new.tsv"), rows)
        if not by_shards:
            return "index --collection new.tsv --index index --append"
        count2query.expand("new.tsv", table, "shards", overwrite=True)
        return "index --input shards --index index --append"

    cli(adding(later))
    build_index(first + later, table, "whole")
    assert results("index") == results("whole")
    assert "line 1: the id 'd0' is already in index" in refused(adding(changed))
    cli(adding(changed) + " --replace")
    build_index(dict(first + later + changed), table, "whole", overwrite=True)
    assert results("index") == results("whole")
    assert Searcher("index").manifest.totals == Searcher("whole").manifest.totals


def test_replacing_every_passage(table):
    build_index(random_passages(1, 50), table, "index")
    build_index(random_passages(2, 50), index="index", append=True, replace_existing=True)
    build_index(random_passages(2, 50), table, "whole")
    assert results("index") == results("whole")


def test_many_appends_keep_the_segments_few(table):
    passages, table = random_passages(7, 70), count2query.Table.load(table)
    for number, passage in enumerate(passages):
        build_index([passage], table, "index", append=number > 0)
    build_index(passages, table, "whole")
    assert results("index") == results("whole")
    assert len(list(Path("index").glob("*.si"))) < 60


def test_append_refuses_other_settings(old, refused):
    count2query.train("other", pairs=random_pairs(8, 100), method="counts")
    count2query.train("words", pairs=random_pairs(8, 100), method="counts", analyzer="words")
    for flags, cause in ("--table other", "table"), ("--table words", "analyzer"), ("--m 3", "--m"):
        assert f"built with another {cause}" in refused(f"index --collection c.tsv --index index --append {flags}")
    assert "no such folder" in refused("index --collection c.tsv --index nowhere --append")


def test_a_second_writer_is_refused(old, table):
    with publishing.folder("index", index_job.INDEX, overwrite=True) as workspace:
        second = process(
            *COMMAND, "index", "--collection", "c.tsv", "--table", table, "--index", "index", "--overwrite"
        )
        assert "another job is writing it" in second.stderr
        assert workspace.staged.exists()


SYMBOLS = str.maketrans("w0123456789", "?!$%&()*+-/")


@pytest.mark.parametrize(("limit", "cause"), [(20_000, "make room"), (300_000, "java.io.IOException")])
def test_a_full_disk_leaves_the_old_index(limit, cause, old, table):
    """With stored text, the largest file is one of Lucene's."""
    write_tsv(
        Path("c.tsv"),
        [(docid, "w1 " + 2 * text.translate(SYMBOLS)) for docid, text in random_passages(2, 12_000)],
    )

    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))

    flags = "--collection", "c.tsv", "--table", table, "--index", "index", "--overwrite", "--store-text"
    result = process(*COMMAND, "index", *flags, preexec_fn=cap)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "room" in result.stderr
    assert cause in result.stderr
    assert results("index") == old
    assert sorted(os.listdir()) == ["c.tsv", "index"]


@pytest.mark.parametrize("fault", [KeyboardInterrupt, MemoryError, OSError])
def test_a_stopped_job_goes_on_from_its_finished_parts(fault, old, table, small_parts, monkeypatch):
    done, index = [], segments.write_segments

    def counting(expanded, *arguments):
        if stop_after == len(done):
            raise fault
        index(expanded, *arguments)
        done.append(expanded.totals.documents)

    def build(**options):
        done.clear()
        build_index("c.tsv", table, "index", overwrite=True, threads=1, **options)

    monkeypatch.setattr(segments, "write_segments", counting)
    for change, resumes in (dict, True), (lambda: {"m": 5}, False), (lambda: Path("c.tsv").touch() or {}, False):
        stop_after, before = 2, results("index")
        with pytest.raises(fault):
            build()
        assert results("index") == before
        stop_after, finished = None, sum(done)
        with pytest.raises(InputError):
            build(m=-1)
        build(**change())
        assert sum(done) == 400 - finished * resumes
        assert Searcher("index").num_docs == 400
        assert sorted(os.listdir()) == ["c.tsv", "index"]


def test_without_an_atomic_swap_a_kill_between_the_renames_is_undone(old, table, monkeypatch, refused):
    monkeypatch.setattr(disk, "exchange", lambda one, other: False)
    Path(".index.count2query").mkdir()
    Path("index").rename(".index.count2query/previous")
    assert "give --overwrite" in refused(f"index --collection c.tsv --table {table} --index index")
    assert results("index") == old
    build_index("c.tsv", table, "index", overwrite=True)
    assert results("index") != old


def test_searchers_open_whole_indexes_while_others_are_switched_in(old, table):
    build_index("c.tsv", table, "new")
    either, stop = [old, results("new")], threading.Event()

    def watch():
        while not stop.is_set():
            assert results("index") in either

    with ThreadPoolExecutor(1) as pool:
        watching = pool.submit(watch)
        for collection in ["c.tsv", random_passages(1, 200)] * 5:
            build_index(collection, table, "index", overwrite=True)
        stop.set()
        watching.result()


def test_threads_may_share_a_searcher(old):
    with Searcher("index") as searcher, ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda query: searcher.search(query, 50), QUERIES * 20)) == old * 20
    with pytest.raises(InputError, match="closed"):
        searcher.search("w1")


def test_threads_with_different_searchers_get_their_own_hits(old, table):
    build_index("c.tsv", table, "new")
    searchers, expected = [Searcher("index"), Searcher("new")], [old, results("new")]
    sys.setswitchinterval(1e-6)
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda i: searchers[i % 2].search(QUERIES[i % 20], 50), range(4000)))
    sys.setswitchinterval(0.005)
    assert found == [expected[i % 2][i % 20] for i in range(4000)]


def test_a_moved_index_with_no_table_still_searches(old):
    shutil.copytree("index", "moved", copy_function=shutil.copyfile, ignore=shutil.ignore_patterns("table"))
    shutil.rmtree("index")
    assert results("moved") == old


def test_another_stemmer_is_refused_by_its_behaviour(old, monkeypatch):
    stem = Stems.stem
    monkeypatch.setattr(Stems, "stem", lambda *call: [t.replace("organiz", "organ") for t in stem(*call)])
    with pytest.raises(InputError, match=r"'organization' gave 'organiz', and here it gives 'organ'; install"):
        Searcher("index")


def test_any_damaged_file_of_an_index_is_refused(old):
    files = [path for path in Path("index").iterdir() if path.is_file() and path.stat().st_size]
    assert len(files) > 10
    for path in files:
        whole = path.read_bytes()
        flipped = bytes(byte ^ (i == len(whole) // 2) for i, byte in enumerate(whole))
        for damaged in whole[:-3], flipped:
            path.write_bytes(damaged)
            with pytest.raises(InputError, match="again"):
                Searcher("index")
        path.unlink()
        with pytest.raises(InputError):
            Searcher("index")
        path.write_bytes(whole)
    assert results("index") == old


def test_a_newer_index_asks_for_an_upgrade(old):
    Path("index/count2query.json").write_text(json.dumps({"format_version": 4}))
    with pytest.raises(InputError, match="upgrade count2query"):
        Searcher("index")


def test_changed_shards_are_refused(table, refused):
    count2query.expand(random_passages(1, 50), table, "shards")
    shard = Path("shards/shard-00000.jsonl")
    shard.write_bytes(shard.read_bytes().split(b"\n", 1)[1])
    assert "was edited or cut short" in refused("index --input shards --index index")
    shard.unlink()
    assert "was added or removed" in refused("index --input shards --index index")


def test_more_passages_than_lucene_holds_are_refused(table, monkeypatch, refused, small_parts):
    write_tsv(Path("c.tsv"), random_passages(1, 400))
    count2query.expand("c.tsv", table, "shards")
    monkeypatch.setattr("lucene_fields.index.MAX_DOCUMENTS", 100)
    for flags in "--input shards", f"--collection c.tsv --table {table}":
        assert "more than one Lucene index holds" in refused(f"index {flags} --index index")


def test_shards_give_the_index_that_their_text_gives(table, small_parts):
    odd = [
        ('"é\\', 'Tab\there, "quoted"\u2028\0 w1 ' + "long" * 10_000),
        *((f"none{i}", "?!" * 40) for i in range(300)),
    ]
    write_tsv(Path("c.tsv"), [*random_passages(3, 300), *odd, ("last", "w1 " * 300)])
    count2query.expand("c.tsv", table, "shards", store_text=True)
    assert [line["id"] for line in read_jsonl(Path("shards/empty.ndjson"))] == [docid for docid, _ in odd[1:]]
    totals = build_index("c.tsv", table, "direct", store_text=True)
    assert totals == build_index(input="shards", index="index")
    assert (totals.documents, totals.empty) == (302, 300)
    assert results("index") == results("direct")
    for searcher in Searcher("index"), Searcher("direct"):
        assert searcher.doc(odd[0][0]).raw() == odd[0][1]
        assert [hit.docid for hit in searcher.search("long" * 10_000)] == [odd[0][0]]


def test_running_out_of_java_memory_keeps_the_finished_parts(table):
    short, long = random_passages(1, 400), " ".join(f"w{i}" for i in range(1_200_000))
    write_tsv(Path("c.tsv"), [*short, ("long", long)])
    small_parts = (
        "from count2query.execution import parts; parts.MIN_BYTES = parts.USUAL_BYTES = parts.MAX_BYTES = 9000"
    )
    command = [sys.executable, "-c", f"{small_parts}; from count2query.cli.main import script; script()", "index"]
    command += ["--collection", "c.tsv", "--table", table, "--index", "index", "--threads", 1]
    failed = process(*command, env={"COUNT2QUERY_JAVA_OPTIONS": "-Xmx32m -Xmn8m"})
    assert (failed.returncode, failed.stderr.count("\n")) == (1, 1), failed.stderr
    assert "give Java more memory" in failed.stderr
    Path("kept").hardlink_to(next(Path(".index.count2query/parts").glob("*-0-*/segments/*.doc")))
    assert process(*command).returncode == 0
    assert any(path.samefile("kept") for path in Path("index").glob("*.doc"))


def test_a_searcher_that_is_dropped_is_closed(old):
    def mapped_files():
        return Path("/proc/self/maps").read_text().count(str(Path("index").absolute()))

    searcher = Searcher("index")
    assert mapped_files() > 0
    del searcher
    for _ in range(50):
        Searcher("index").search("w1")
    assert mapped_files() == 0


def test_closing_lets_running_searches_end_and_refuses_later_ones(old):
    def search_until_closed(searcher):
        with pytest.raises(InputError, match="this searcher is closed"):
            while True:
                assert list(searcher.batch_search(QUERIES, QUERIES, 50).values()) == old

    with ThreadPoolExecutor(3) as pool:
        for _ in range(20):
            searcher = Searcher("index")
            running = [pool.submit(search_until_closed, searcher) for _ in range(3)]
            searcher.search("w1")
            searcher.close()
            for future in running:
                future.result()


def test_a_fault_of_ours_is_not_blamed_on_the_index(old):
    with pytest.raises(InputError, match=r"IllegalArgumentException.*a fault in count2query") as error:
        Searcher("index").snapshot.reader.stored([10**6])
    assert "damaged" not in str(error.value)


def test_one_long_id_adds_only_its_own_bytes_to_the_hits(table):
    ids = ["x" * 500, *map(str, range(999))]
    build_index([(docid, "w1") for docid in ids], table, "index")
    [hits] = Searcher("index").batch_search(["w1"], ["q"], 1000).values()
    assert hits.joined_ids == " ".join([*sorted(ids), ""]).encode()


@pytest.mark.parametrize("change", ["replace", "rebuild", "remove"])
def test_text_that_is_first_fetched_after_a_change_is_that_of_the_searched_version(change, table, small_parts):
    passages = random_passages(3, 300)
    count2query.build_index(passages, table, "index", store_text=True)
    searcher = Searcher("index")
    if change == "remove":
        shutil.rmtree("index")
    else:
        how = {"overwrite": True} if change == "rebuild" else {"append": True, "replace_existing": True}
        count2query.build_index([("d7", "other words")], table, "index", store_text=True, **how)
    found = searcher.batch_doc([docid for docid, _ in passages])
    assert [(docid, document.contents()) for docid, document in found.items()] == passages


def damage(path, at):
    """One bit, with the file's size and time unchanged."""
    before, content = path.stat(), bytearray(path.read_bytes())
    content[at % len(content)] ^= 4
    path.write_bytes(content)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def test_damage_that_leaves_size_and_time_is_refused_at_opening_and_by_verify(old, cli, refused):
    assert "files are whole" in cli("verify index").out
    rng = random.Random(1)
    for path in [path for path in Path("index").rglob("*") if path.is_file() and path.suffix != ".json"]:
        for at in rng.sample(range(10**6), 4) if path.stat().st_size else ():
            damage(path, at)
            assert path.name in refused("verify index") or path.parent.name == "table"
            if path.parent.name != "table":
                with pytest.raises(InputError, match="damaged"):
                    Searcher("index")
            damage(path, at)
    assert results("index") == old


@pytest.mark.parametrize("command", ["verify", "delete", "merge", "purge", "export", "rebuild"])
def test_a_large_index_is_checked_before_its_files_are_rewritten(command, table, monkeypatch, refused):
    build_index(random_passages(1, 200), table, "index", store_text=True)
    monkeypatch.setattr("lucene_fields.index._CHEAP_TO_CHECK", 0)
    monkeypatch.setattr("lucene_fields.search.rewriting._MOST_SMALL_FILES", 1)
    damage(Path("index/0.postings"), 4000)
    before = snapshot(Path("index"))
    assert Searcher("index").num_docs == 200
    line = {
        "verify": "verify index",
        "delete": f"delete --index index --ids {saved('ids', 'd1\n')}",
        "merge": f"index --collection {saved('new.tsv', 'new\tw1\n')} --index index --append",
        "purge": "delete --index index --purge",
        "export": "export --index index --output out",
        "rebuild": "index --collection index --index index --overwrite",
    }[command]
    assert "0.postings: its checksum differs" in refused(line)
    assert snapshot(Path("index")) == before


def test_a_full_disk_in_a_deletion_gets_one_line(old):
    def cap():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    result = process(*COMMAND, "delete", "--index", "index", "--ids", saved("ids", "d1\n"), preexec_fn=cap)
    assert (result.returncode, result.stderr.count("\n"), "make room" in result.stderr) == (1, 1, True), result.stderr
    assert results("index") == old
