"""Use several cores for the length of one call."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache

from expander.errors import check_count

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """By default, the cores that this process may use."""
    if threads is not None:
        return check_count("threads", threads, 1, MAX_THREADS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def spread[T, R](function: Callable[[T], R], items: Sequence[T], threads: int) -> list[R]:
    """`map` for a call too short to start threads for: this one works, with helpers that outlive the call."""
    results: dict[int, R] = {}
    waiting = deque(enumerate(items))

    def work() -> None:
        try:
            while (item := _take(waiting)) is not None:
                results[item[0]] = function(item[1])
        finally:
            waiting.clear()  # after an error or Ctrl-C, the others stop too

    helpers = []
    try:
        for _ in range(min(threads, len(items)) - 1):
            helpers.append(_helpers(os.getpid()).submit(work))
        work()
    finally:
        waiting.clear()
        wait(helpers)
    for helper in helpers:
        helper.result()
    return [results[place] for place in range(len(items))]


def _take[T](waiting: deque[T]) -> T | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A fork inherits the pool but not its threads, so each process has its own."""
    return ThreadPoolExecutor(MAX_THREADS)
