"""Run a job's tasks on a Dask cluster whose workers share the file system."""

import logging
import os
import pickle
import warnings
from collections.abc import Callable
from concurrent.futures import CancelledError
from importlib.metadata import version
from tempfile import NamedTemporaryFile
from typing import Any

from distributed import Client, KilledWorker

from count2query.jobs.workers import Needs, Workers
from expander.analyzers import PROBE
from expander.errors import InputError, Interrupted, first_line
from lucene_fields import jvm

log = logging.getLogger("count2query")


class Cluster(Workers):
    """Dask runs a lost worker's tasks again. A task may safely run twice, since its folder appears whole or not."""

    def __init__(self, threads: int | None, scheduler: Any) -> None:
        super().__init__(threads)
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
        self._count_workers()  # a batch system adds workers as it goes
        item, *shared = arguments
        # Pickled here, so that Dask does not walk through a part's rows in search of futures.
        return self._submit(_call, pickle.dumps((function, item)), *shared)

    def share(self, value: Any) -> Any:
        """A task and not scattered data, so that it can be made again if its holders are lost."""
        return self._submit(pickle.loads, pickle.dumps(value))

    def check(self, needs: Needs) -> None:
        ours = version("count2query"), needs.analyzer and needs.analyzer.terms(PROBE)
        for worker, problem in self._ask(
            _problem, needs._replace(inputs=[path.absolute() for path in needs.inputs]), *ours
        ).items():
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
        if self._owned:
            self._client.close()

    def _count_workers(self) -> None:
        self.count = max(sum(self._client.nthreads().values()), 1)

    def _submit(self, function: Callable[..., Any], *arguments: Any) -> Any:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            return self._client.submit(function, *arguments, pure=False)

    def _ask(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        answers = self._client.run(function, *arguments, on_error="return")
        for worker, answer in answers.items():
            if isinstance(answer, Exception):
                raise Interrupted(f"the worker at {worker}: {first_line(answer)}; install the same count2query there")
        return dict(answers)


def _call(pickled: bytes, *shared: Any) -> Any:
    function, item = pickle.loads(pickled)
    return function(item, *shared)


def _problem(needs: Needs, release: str, probed: list[str] | None) -> str | None:
    if version("count2query") != release:
        return f"has count2query {version('count2query')}; install {release} there"
    if needs.analyzer and needs.analyzer.terms(PROBE) != probed:
        return "has another stemmer or tokenizer; install the same releases of PyStemmer and tokenizers there"
    shared = "put it on a file system that all the workers share, under the same path"
    for path in needs.inputs:
        if path.is_relative_to("/dev") or os.access(path, os.R_OK):  # this process reads a pipe for the workers
            continue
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
