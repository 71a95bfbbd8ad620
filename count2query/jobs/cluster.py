"""Run a job's tasks on a Dask cluster whose workers share the file system."""

import hashlib
import logging
import os
import pickle
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from typing import Any

from distributed import Client, KilledWorker, wait

from count2query.jobs.workers import Needs, Workers
from expander.analyzers import PROBE
from expander.errors import InputError, Interrupted, first_line
from lucene_fields import jvm

log = logging.getLogger("count2query")
_loading = threading.Lock()


class Cluster(Workers):
    """Dask runs a lost worker's tasks again. A task may safely run twice, since its folder appears whole or not."""

    def __init__(self, threads: int | None, scheduler: Any) -> None:
        super().__init__(threads)
        self._running: set[Any] = set()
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

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Waits for a free thread. Dask would queue the task on a busy worker, and be slow to move it."""
        self._count_workers()  # a batch system adds workers as it goes
        self._running = {future for future in self._running if not future.done()}
        while len(self._running) >= self.count:
            with self._client.as_current(), suppress(CancelledError):  # `result` reports it
                wait(self._running, return_when="FIRST_COMPLETED")
            self._running = {future for future in self._running if not future.done()}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            # Pickled here, so that Dask does not walk through a part's rows in search of futures.
            future = self._client.submit(_call, pickle.dumps((function, arguments)), pure=False)
        self._running.add(future)
        return future

    @contextmanager
    def sharing(self, value: Any, folder: Path) -> Iterator[Any]:
        """Through a file. Given as Dask's data, it would draw every task to the first worker that held it."""
        content = pickle.dumps(value)
        with TemporaryDirectory(".shared", dir=folder) as scratch:
            Path(scratch).chmod(folder.stat().st_mode)
            Path(scratch, "value").write_bytes(content)
            yield _Shared(Path(scratch, "value"), hashlib.sha256(content).digest())
        self._client.run(_forget_shared, on_error="ignore")

    def check(self, needs: Needs) -> None:
        # This process reads a pipe for the workers.
        inputs = [path.absolute() for path in needs.inputs if path.is_file() and not path.is_relative_to("/dev")]
        ours = version("count2query"), needs.analyzer and needs.analyzer.terms(PROBE)
        for worker, problem in self._ask(_problem, needs._replace(inputs=inputs), *ours).items():
            if problem:
                raise Interrupted(f"the worker at {worker}: {problem}")

    def result(self, future: Any) -> Any:
        try:
            return future.result()
        except (KilledWorker, CancelledError) as error:
            cure = "check the workers' logs and memory, and run the same command to go on"
            raise Interrupted(f"the cluster lost a task for good ({first_line(error)}); {cure}") from error

    def close(self) -> None:
        super().close()
        self._running.clear()  # Dask drops a task that no future stands for
        if self._owned:
            self._client.close()

    def _count_workers(self) -> None:
        self.count = max(sum(self._client.nthreads().values()), 1)
        self.ahead = 4 * self.count  # so that one slow task does not stall the rest

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        answers = self._client.run(function, *arguments, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, Exception):
                raise Interrupted(f"the worker at {worker}: {first_line(answer)}; install the same count2query there")
        return dict(answers)


@dataclass(frozen=True)
class _Shared:
    """Arrives at a worker as the value that is in the file."""

    path: Path
    digest: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return _shared_value, (self.path, self.digest)


def _shared_value(path: Path, digest: bytes) -> Any:
    with _loading:  # or each thread would load its own
        return _load(path, digest)


@lru_cache(maxsize=4)
def _load(path: Path, digest: bytes) -> Any:
    content = path.read_bytes()
    if hashlib.sha256(content).digest() != digest:  # a pickle can run code, and others may write to that disk
        raise Interrupted(f"{path}: was changed while the job ran; run the same command to go on")
    return pickle.loads(content)


def _forget_shared() -> None:
    _load.cache_clear()


def _call(pickled: bytes) -> Any:
    function, arguments = pickle.loads(pickled)
    return function(*arguments)


def _problem(needs: Needs, release: str, probed: list[str] | None) -> str | None:
    if version("count2query") != release:
        return f"has count2query {version('count2query')}; install {release} there"
    if needs.analyzer and needs.analyzer.terms(PROBE) != probed:
        return "has another stemmer or tokenizer; install the same releases of PyStemmer and tokenizers there"
    shared = "put it on a file system that all the workers share, under the same path"
    for path in needs.inputs:
        if not os.access(path, os.R_OK):
            return f"cannot read {path}; {shared}"
    try:
        NamedTemporaryFile(dir=needs.folder).close()
        if needs.java:
            jvm.start_java()
    except OSError:
        return f"cannot write in {needs.folder}; {shared}"
    except InputError as error:
        return str(error)
    return None
