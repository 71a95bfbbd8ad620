"""Run a job's tasks on a Dask cluster whose workers share the file system."""

import logging
import pickle
import socket
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from distributed import Client, KilledWorker, wait
from distributed.client import ClosedClientError

from count2query.execution import cluster_checks, cluster_sharing
from count2query.execution.workers import WorkerNeeds, Workers
from expander.errors import Interrupted, first_line

_RECOUNT_SECONDS = 1
log = logging.getLogger("count2query")


class Cluster(Workers):
    """Dask runs a lost worker's tasks again. A task may safely run twice, since its folder appears whole or not."""

    def __init__(self, threads: int | None, scheduler: Any) -> None:
        super().__init__(threads)
        self._running: set[Any] = set()
        self._task_check: tuple[WorkerNeeds, cluster_checks.Installation] | None = None
        self._owned = not isinstance(scheduler, Client)
        try:
            self._client: Any = Client(scheduler, set_as_default=False) if self._owned else scheduler
        except (OSError, ValueError) as error:
            raise Interrupted(
                f"{scheduler}: no Dask scheduler answers ({first_line(error)}); check the address"
            ) from error
        if not self._client.nthreads():
            log.info("waiting for the cluster's first worker")
            self._client.wait_for_workers(1)
        self.threads_per_process = max(self._client.nthreads().values())
        self._count_workers()
        self._ask(version, "count2query")

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Waits for a free thread. Dask would queue the task on a busy worker, and be slow to move it."""
        with _connected():
            while not self._has_free_thread():
                # `_result` reports a task that was cancelled.
                with self._client.as_current(), suppress(CancelledError, TimeoutError):
                    wait(self._running, _RECOUNT_SECONDS, "FIRST_COMPLETED")
        with _connected(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Pickled here, so that Dask does not walk through a part's rows in search of futures.
            future = self._client.submit(_call, pickle.dumps((self._task_check, function, arguments)), pure=False)
        self._running.add(future)
        return future

    @contextmanager
    def sharing(self, value: Any, folder: Path) -> Iterator[Any]:
        with cluster_sharing.sharing(value, folder) as shared:
            yield shared
        with _connected():
            self._client.run(cluster_sharing.forget, on_error="ignore")

    def check(self, needs: WorkerNeeds) -> None:
        client = cluster_checks.Installation.here(needs)
        self._task_check = needs._replace(inputs=()), client
        answers = self._ask(cluster_checks.problem, cluster_checks.for_workers(needs), client)
        for worker, problem in answers.items():
            if problem:
                raise Interrupted(f"the worker at {worker}: {problem}")

    def _result(self, future: Any) -> Any:
        with _connected():
            return future.result()

    def close(self) -> None:
        super().close()
        self._running.clear()  # Dask drops a task that no future stands for
        if self._owned:
            self._client.close()

    def _has_free_thread(self) -> bool:
        self._count_workers()  # a batch system adds workers as it goes
        self._running = {future for future in self._running if not future.done()}
        return len(self._running) < self.count

    def _count_workers(self) -> None:
        self.count = max(sum(self._client.nthreads().values()), 1)
        self.max_pending = 4 * self.count  # so that one slow task does not stall the rest

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        with _connected():
            answers = self._client.run(function, *arguments, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, Exception):
                raise Interrupted(f"the worker at {worker}: {first_line(answer)}; install the same count2query there")
        return dict(answers)


@contextmanager
def _connected() -> Iterator[None]:
    try:
        yield
    except (KilledWorker, CancelledError, ClosedClientError, OSError) as error:
        if getattr(error, "errno", None):  # a task's own trouble with a file; Dask's errors have no number
            raise
        cure = "check the scheduler and the workers' logs and memory, and run the same command to go on"
        raise Interrupted(f"the cluster lost a task for good ({first_line(error)}); {cure}") from error


def _call(pickled: bytes) -> Any:
    check, function, arguments = pickle.loads(pickled)
    if check and (problem := cluster_checks.problem(*check)):  # a worker may have joined since the job began
        raise Interrupted(f"a worker on {socket.gethostname()}: {problem}")
    return function(*arguments)
