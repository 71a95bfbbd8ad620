"""A real Dask scheduler and worker processes, on loopback only."""

import os
import pickle
import signal
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import count2query
from count2query import InputError, Searcher
from count2query.execution import cluster_sharing
from expander.methods.counts import counting
from lucene_fields.runtime import jvm
from tests.support import COMMAND, ROOT, random_pairs, random_passages, snapshot, write_tsv

QUERIES = [text for _, text in random_passages(99, 20)]


@contextmanager
def two_workers(scratch):
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(
            n_workers=2, threads_per_worker=1, host="127.0.0.1", local_directory=str(scratch), **options
        ) as cluster,
        Client(cluster, set_as_default=False) as connected,
    ):
        yield connected


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with two_workers(tmp_path_factory.mktemp("dask")) as connected:
        yield connected


@pytest.fixture(scope="module")
def large(tmp_path_factory, table):
    """A folder that makes several parts, and the hits of its index as one machine builds it."""
    folder = tmp_path_factory.mktemp("large")
    passages = random_passages(1, 60_000)
    count2query.build_index(write_tsv(folder / "c.tsv", passages), table, folder / "index")
    return folder / "c.tsv", hits(folder / "index")


def hits(index):
    with Searcher(index) as searcher:
        return searcher.num_docs, [searcher.search(query, 100) for query in QUERIES]


def wait_for(pattern):
    deadline = time.monotonic() + 120
    while not (found := list(Path(".index.count2query/parts").glob(pattern))):
        assert time.monotonic() < deadline
        time.sleep(0.005)
    return found


def indexing(collection, table, client, **options):
    # Parts this small let a kill land with some finished and others not.
    small = "from count2query.execution import parts; parts.MIN_BYTES = parts.USUAL_BYTES = 400_000"
    code = f"{small}; from count2query.cli.main import script; script()"
    flags = "--collection", collection, "--table", table, "--index", "index", "--scheduler", client.scheduler.address
    return subprocess.Popen(
        [COMMAND[0], "-c", code, "index", *map(str, flags)], env={**os.environ, "PYTHONPATH": str(ROOT)}, **options
    )


@pytest.mark.parametrize("method", ["counts", "ranked"])
def test_tables_shards_and_hits_equal_one_machines(method, client, small_parts, monkeypatch):
    monkeypatch.setattr(counting, "_PASSAGES_PER_TASK", 100)
    pairs, collection = (
        write_tsv(Path("pairs.tsv"), random_pairs(1, 400)),
        write_tsv(Path("c.tsv"), random_passages(2, 600)),
    )
    for name, scheduler in ("local", None), ("cluster", client):
        count2query.train(f"{name}/table", pairs=pairs, collection=collection, method=method, scheduler=scheduler)
        count2query.expand(collection, f"{name}/table", f"{name}/shards", scheduler=scheduler)
        count2query.build_index(input=f"{name}/shards", index=f"{name}/index", scheduler=scheduler)
    assert snapshot(Path("local/table")) == snapshot(Path("cluster/table"))
    assert hits("local/index") == hits("cluster/index")


def test_an_index_with_no_table_equals_one_machines(client, small_parts):
    passages = random_passages(2, 600)
    count2query.build_index(write_tsv(Path("c.tsv"), passages), index="local")
    for name, source in ("file", "c.tsv"), ("generator", iter(passages)):
        count2query.build_index(source, index=name, scheduler=client)
        assert snapshot(Path(name, "table")) == snapshot(Path("local/table"))
        assert hits(name) == hits("local")


def test_a_worker_killed_in_mid_task_loses_and_doubles_nothing(client, table, large):
    pids = client.run(os.getpid)
    running = indexing(large[0], table, client)
    wait_for("*-3-*.*")
    for pid in pids.values():  # both, so that one surely holds a task, and the table must be sent again
        os.kill(pid, signal.SIGKILL)
    assert running.wait(300) == 0
    assert hits("index") == large[1]
    client.wait_for_workers(2)
    assert set(client.run(os.getpid).values()).isdisjoint(pids.values())


def test_a_killed_client_goes_on_from_its_finished_parts(client, table, large):
    running = indexing(large[0], table, client)
    wait_for("*-5-*.*")
    running.kill()
    running.wait()
    [part] = wait_for("*-0-" + "?" * 16)
    Path("kept").hardlink_to(next(part.glob("segments/*.doc")))
    assert not Path("index").exists()
    assert indexing(large[0], table, client).wait(300) == 0
    assert hits("index") == large[1]
    assert any(path.samefile("kept") for path in Path("index").glob("*.doc"))


def test_a_lost_scheduler_gets_one_line_and_keeps_the_finished_parts(table, large, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")
    with two_workers(tmp_path_factory.mktemp("dask")) as doomed:
        running = indexing(large[0], table, doomed, stderr=subprocess.PIPE, text=True)
        wait_for("*-2-*.*")
    error = running.communicate(timeout=300)[1]
    assert (running.returncode, error.count("\n")) == (1, 1), error
    assert "run the same command to go on" in error
    assert list(Path(".index.count2query/parts").glob("*/result.json"))


def test_a_repeated_id_is_found_across_workers(client, table, small_parts):
    write_tsv(Path("c.tsv"), [*random_passages(1, 400), ("d3", "again")])
    with pytest.raises(InputError, match=r"c.tsv, line 401: the id 'd3' is also at c.tsv, line 4"):
        count2query.expand("c.tsv", table, "out", scheduler=client)


@pytest.mark.parametrize(
    ("module", "name", "fault", "cause"),
    [
        ("expander.analysis.words", "Stems.stem", "lambda self, words: words", "has another stemmer"),
        (
            "lucene_fields.runtime.jvm",
            "lucene_version",
            "lambda: setattr(jdk, 'MIN_VERSION', 99) or jdk.find()",
            "found no JDK",
        ),
        ("lucene_fields.runtime.jvm", "lucene_version", "lambda: (10, 99)", "has a newer Lucene"),
        ("count2query.execution.cluster_checks", "os.access", "lambda *arguments: False", "cannot read"),
    ],
)
def test_an_unfit_worker_is_named_before_the_work_starts(module, name, fault, cause, client, table):
    def run(code):
        client.run(lambda: exec(code, vars(__import__(module, fromlist=["_"]))), workers=[worker])

    worker = next(iter(client.nthreads()))
    run(f"_sound, {name} = {name}, {fault}")
    try:
        with pytest.raises(InputError, match=f"the worker at {worker}: .*{cause}"):
            count2query.build_index(write_tsv(Path("c.tsv"), random_passages(1, 9)), table, "index", scheduler=client)
    finally:
        run(f"{name} = _sound; import lucene_fields.runtime.jdk; lucene_fields.runtime.jdk.MIN_VERSION = 21")
    assert os.listdir() == ["c.tsv"]


def test_a_shared_value_is_loaded_once_and_only_if_unchanged(tmp_path):
    with cluster_sharing.sharing(["table"], tmp_path) as shared:
        message = pickle.dumps(shared)
        assert pickle.loads(message) == ["table"]
        assert pickle.loads(message) is pickle.loads(message)
        cluster_sharing.forget()
        shared.path.write_bytes(pickle.dumps(["another"]))
        with pytest.raises(InputError, match="was changed"):
            pickle.loads(message)
    assert not os.listdir()


def test_a_worker_that_turns_out_unfit_later_costs_no_finished_part(client, table, small_parts, monkeypatch):
    def set_lucene(version):
        client.run(
            lambda: setattr(__import__("lucene_fields.runtime.jvm", fromlist=["_"]), "lucene_version", lambda: version)
        )

    def collection():
        for number, passage in enumerate(random_passages(1, 9000)):
            if number == 5000 and turns_unfit:
                wait_for("*/result.json")
                set_lucene((10, 99))
            yield passage

    turns_unfit = True
    try:
        with pytest.raises(InputError, match="has a newer Lucene"):
            count2query.build_index(collection(), table, "index", scheduler=client)
    finally:
        set_lucene(jvm.lucene_version())
    assert list(Path(".index.count2query/parts").glob("*/result.json"))
    turns_unfit = False
    assert count2query.build_index(collection(), table, "index", scheduler=client).documents == 9000


def test_an_encoder_runs_on_the_workers_and_gives_one_machines_table_and_hits(client, small_parts):
    def encoder(texts):  # a local function, as in a notebook
        return [[text.count(f"w{digit}") + 1 for digit in range(10)] for text in texts]

    collection, pairs = write_tsv(Path("c.tsv"), random_passages(1, 600)), random_pairs(1, 60)
    for name, options in ("here", {}), ("there", {"scheduler": client}):
        count2query.train(f"{name}-table", collection=collection, pairs=pairs, encoder=encoder, **options)
        count2query.build_index(collection, f"{name}-table", name, encoder=encoder, **options)
    assert snapshot(Path("here-table")) == snapshot(Path("there-table"))
    assert hits("here") == hits("there")
