import threading

import pytest

from count2query import Searcher
from count2query.jobs.threads import spread
from tests.support import DEMO


def test_the_threads_work_at_once_and_results_keep_their_order():
    meeting = threading.Barrier(3, timeout=60)

    def double(number):
        if number < 3:
            meeting.wait()
        return 2 * number

    assert spread(double, range(50), 3) == list(range(0, 100, 2))
    assert spread(double, [], 3) == []


@pytest.mark.parametrize("in_caller", [True, False])
def test_an_error_in_any_thread_reaches_the_caller(in_caller):
    meeting, caller = threading.Barrier(2, timeout=60), threading.get_ident()

    def work(_):
        meeting.wait()
        if (threading.get_ident() == caller) == in_caller:
            raise KeyError

    with pytest.raises(KeyError):
        spread(work, range(2), 2)


@pytest.mark.parametrize("threads", [1, 2, 7])
def test_a_batch_equals_single_searches(threads, demo_index):
    queries = ["", *(line.split("\t")[1] for line in (DEMO / "queries.train.tsv").read_text().splitlines()), ""]
    with Searcher(demo_index) as searcher:
        found = searcher.batch_search(queries, list(map(str, range(len(queries)))), 5, threads)
        assert list(found.values()) == [searcher.search(query, 5) for query in queries]
        assert searcher.batch_search([], [], 5, threads) == {}
