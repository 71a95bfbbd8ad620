import threading
import time

import pytest

from count2query import Searcher
from count2query.execution.workers import Workers
from tests.support import DEMO


@pytest.mark.parametrize("way", ["map", "map_here"])
def test_the_threads_work_at_once_and_results_keep_their_order(way):
    meeting = threading.Barrier(3, timeout=60)

    def double(number):
        if number < 3:
            meeting.wait()
        return 2 * number

    with Workers(3) as workers:
        assert list(getattr(workers, way)(double, range(50))) == list(range(0, 100, 2))
        assert list(getattr(workers, way)(double, [])) == []


def test_an_error_reaches_the_caller_once_the_running_tasks_have_ended():
    meeting, ended = threading.Barrier(2, timeout=60), []

    def work(number):
        if number < 2:
            meeting.wait()
        if number == 0:
            raise KeyError
        time.sleep(0.05)
        ended.append(number)

    with pytest.raises(KeyError), Workers(2) as workers:
        workers.map_here(work, range(500))
    assert 1 in ended
    assert len(ended) < 400


def test_jobs_reuse_threads_but_never_share_them():
    def threads_of(workers):
        meeting = threading.Barrier(2, timeout=60)
        return set(workers.map_here(lambda _: (meeting.wait(), threading.get_ident())[1], range(2)))

    with Workers(2) as one, Workers(2) as other:
        first = threads_of(one)
        assert first.isdisjoint(threads_of(other))
    with Workers(2) as later:
        assert threads_of(later) == first


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_batch_equals_single_searches(threads, demo_index):
    queries = ["", *(line.split("\t")[1] for line in (DEMO / "queries.train.tsv").read_text().splitlines()), ""]
    with Searcher(demo_index) as searcher:
        found = searcher.batch_search(queries, list(map(str, range(len(queries)))), 5, threads)
        assert list(found.values()) == [searcher.search(query, 5) for query in queries]
        assert searcher.batch_search([], [], 5, threads) == {}
