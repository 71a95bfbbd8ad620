"""A large value that each of a cluster's workers loads once.

It goes through a file. Given as Dask's data, it would draw every task to the first worker that held it.
"""

import hashlib
import pickle
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cloudpickle

from expander.errors import Interrupted

_loading = threading.Lock()


@contextmanager
def sharing(value: Any, folder: Path) -> Iterator[Any]:
    """Gives a small object that, once pickled and sent, arrives as the value."""
    content = cloudpickle.dumps(value)  # which also takes a user's function from a notebook, as an encoder
    with TemporaryDirectory(".shared", dir=folder) as scratch:
        Path(scratch).chmod(folder.stat().st_mode)
        Path(scratch, "value").write_bytes(content)
        yield _Shared(Path(scratch, "value"), hashlib.sha256(content).digest())


@dataclass(frozen=True)
class _Shared:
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


def forget() -> None:
    _load.cache_clear()
