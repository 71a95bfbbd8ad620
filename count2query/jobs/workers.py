"""Where tasks run."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, NamedTuple

from count2query.jobs.threads import thread_count
from expander.analyzers import Analyzer
from expander.errors import require


class Needs(NamedTuple):
    """What a job asks of each worker."""

    folder: Path  # to write in
    inputs: Sequence[Path]
    analyzer: Analyzer | None = None
    java: bool = False


class Workers:
    """Threads on this machine. The kernels and the JVM run without the GIL, so nothing is forked."""

    def __init__(self, threads: int | None) -> None:
        self.count = self.threads_per_process = thread_count(threads)
        self.ahead = self.count + 1  # tasks whose results have not been taken
        self._pool = ThreadPoolExecutor(self.count)

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        return self._pool.submit(function, *arguments)

    def sharing(self, value: Any, folder: Path) -> AbstractContextManager[Any]:
        """Gives what to pass to many tasks in place of a large value. It may need room in `folder`."""
        return nullcontext(value)

    def check(self, needs: Needs) -> None:
        """Name a worker that cannot do the job. This process's own faults show up by themselves."""

    def result(self, future: Any) -> Any:
        return future.result()

    def close(self) -> None:
        self._pool.shutdown(cancel_futures=True)

    def map_here(self, function: Callable[[Any], Any], items: Iterable[Any]) -> Iterator[Any]:
        """`map` for work that is too bound up with this process's memory to send anywhere."""
        return self._pool.map(function, items)

    def map(self, function: Callable[..., Any], items: Iterable[Any], *shared: Any) -> Iterator[Any]:
        """Results in order. Items are drawn only just ahead of the workers, which bounds memory."""
        pending: deque[Any] = deque()
        for item in items:
            pending.append(self.submit(function, item, *shared))
            while len(pending) > self.ahead or (pending and pending[0].done()):
                yield self.result(pending.popleft())
        while pending:
            yield self.result(pending.popleft())


@contextmanager
def working(threads: int | None, scheduler: Any = None) -> Iterator[Workers]:
    """`scheduler` is a Dask scheduler's address or a `distributed.Client`."""
    if scheduler is None:
        workers = Workers(threads)
    else:
        require("distributed", "dask")
        from count2query.jobs.cluster import Cluster  # which builds on this module

        workers = Cluster(threads, scheduler)
    try:
        yield workers
    finally:
        workers.close()
