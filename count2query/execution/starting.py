"""Choose between this machine's threads and a Dask cluster."""

from typing import Any

from count2query.execution.workers import Workers
from expander.errors import InputError, require


def start_workers(threads: int | None, scheduler: Any, *, works_here_too: bool = False) -> Workers:
    """`scheduler` is None, a Dask scheduler's address or a `distributed.Client`."""
    if scheduler is None:
        return Workers(threads)
    if threads is not None and not works_here_too:
        raise InputError("with --scheduler, each worker has its own threads; leave out --threads")
    require("distributed", "dask")
    from count2query.execution.cluster import Cluster  # Dask is an optional extra

    return Cluster(threads, scheduler)
