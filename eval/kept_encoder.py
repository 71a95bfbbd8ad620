"""An encoder that keeps its vectors on the disk, so that experiments embed each text once."""

import hashlib
import threading
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from count2query.execution.workers import thread_count
from expander.kernels.arrays import Array
from expander.neural.encoder import TextEncoder, unit_rows

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
_lock = threading.Lock()


@dataclass(frozen=True)
class KeptEncoder(TextEncoder):
    folder: Path = Path()

    @classmethod
    def in_folder(cls, model: str, work: Path) -> KeptEncoder:
        return cls(model, threads=thread_count(None), folder=work / "vectors" / model.replace("/", "--"))

    def words(self, words: Sequence[str]) -> Array:
        return _kept(self.folder / "queries", words, super().words)

    def _embed_passages(self, texts: Sequence[str]) -> Array:
        return _kept(self.folder / "passages", texts, super()._embed_passages)


def key_of(text: str) -> int:
    return int.from_bytes(hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest())


def _kept(folder: Path, texts: Sequence[str], encode: Callable[[list[str]], Array]) -> Array:
    with _lock:
        known, keys = _read(folder), list(map(key_of, texts))
        if missing := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
            vectors = encode(list(missing.values())).astype(np.float16)
            np.savez(folder / uuid.uuid4().hex, keys=np.array(list(missing), np.uint64), vectors=vectors)
            known.update(zip(missing, vectors, strict=True))
    return unit_rows(np.array([known[key] for key in keys], np.float32))


@cache
def _read(folder: Path) -> dict[int, Array]:
    folder.mkdir(parents=True, exist_ok=True)
    files = map(np.load, folder.glob("*.npz"))
    return {key: vector for file in files for key, vector in zip(file["keys"].tolist(), file["vectors"], strict=True)}
