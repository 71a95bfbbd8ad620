"""Where tasks run: a pool of threads on this machine. The kernels and the JVM release the GIL, so nothing forks."""

import os
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple, Self

from expander.analysis.analyzer import Analyzer
from expander.errors import check_count

MAX_THREADS = 1024
# Pools outlive their jobs, since a batch of searches is too short to start threads for and attach them to the JVM.
# They are kept by their size, and by process, because a fork inherits a pool but not its threads.
_idle_pools: dict[tuple[int, int], list[ThreadPoolExecutor]] = defaultdict(list)


def thread_count(threads: int | None) -> int:
    """By default, the cores that this process may use."""
    if threads is not None:
        return check_count("threads", threads, 1, MAX_THREADS)
    return os.process_cpu_count() or 1


class WorkerNeeds(NamedTuple):
    """What a job asks of each worker."""

    folder: Path  # to write in
    inputs: Sequence[Path]
    analyzer: Analyzer | None = None
    java: bool = False


class Workers:
    """Has a pool to itself until it is closed. `Cluster` sends the same tasks to other machines."""

    def __init__(self, threads: int | None = None) -> None:
        self.count = self.threads_per_process = thread_count(threads)
        self.max_pending = self.count + 1  # tasks whose results have not been taken
        self._idle = _idle_pools[os.getpid(), self.count]
        try:
            self._pool = self._idle.pop()
        except IndexError:
            self._pool = ThreadPoolExecutor(self.count)
        self._unfinished: set[Future[Any]] = set()

    def map(self, function: Callable[..., Any], items: Iterable[Any], *shared: Any) -> Iterator[Any]:
        """Results in order. Items are drawn only just ahead of the workers, which bounds memory."""
        pending: deque[Any] = deque()
        for item in items:
            pending.append(self._submit(function, item, *shared))
            while len(pending) > self.max_pending or (pending and pending[0].done()):
                yield self._result(pending.popleft())
        while pending:
            yield self._result(pending.popleft())

    def map_here(self, function: Callable[[Any], Any], items: Iterable[Any]) -> list[Any]:
        """`map` for work that is too bound up with this process's memory to send anywhere."""
        items = list(items)
        if min(len(items), self.count) <= 1:
            return list(map(function, items))
        futures = [self._submit_here(function, item) for item in items]
        wait(futures, return_when="FIRST_EXCEPTION")  # so that this thread wakes once, and not for every item
        return [future.result() for future in futures]

    def sharing(self, value: Any, folder: Path) -> AbstractContextManager[Any]:
        """Gives what to pass to many tasks in place of a large value. It may need room in `folder`."""
        return nullcontext(value)

    def check(self, needs: WorkerNeeds) -> None:
        """Name a worker that cannot do the job. This process's own faults show up by themselves."""

    def close(self) -> None:
        """Drop the tasks that have not started, and wait for those that have."""
        wait([future for future in self._unfinished.copy() if not future.cancel()])
        self._idle.append(self._pool)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def _submit_here(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
        future = self._pool.submit(function, *arguments)
        self._unfinished.add(future)
        future.add_done_callback(self._unfinished.discard)
        return future

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._submit_here(function, *arguments)

    def _result(self, future: Any) -> Any:
        return future.result()
