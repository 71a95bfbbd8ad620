"""What a user gives as an encoder: a sentence-transformers model's name or folder, or a function of texts."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import batched
from os import PathLike, getpid
from typing import Any, NamedTuple

import numpy as np

from expander.analysis.analyzer import encodable
from expander.errors import InputError, require
from expander.kernels.arrays import Array
from expander.paths import user_path

type EncoderSource = str | PathLike[str] | Callable[[list[str]], Any] | TextEncoder

_PASSAGES_AT_ONCE, _WORDS_AT_ONCE = 1024, 8192
_TEXTS_PER_CALL = 96  # of a function, since hosted models limit their batches
_MAX_CHARACTERS = 32_000  # of a passage; models read less than that
MAX_DIMENSIONS = 4096
_PROBES = "Leeks sell for two dollars a pound.", "The river floods its valley each spring, and the farmers move uphill."
_SAME_MODEL = 0.97  # a cosine. A model in 8 bits reaches 0.99 with itself at full precision.
_loading = threading.Lock()


class EncoderRecord(NamedTuple):
    """What a table records of its encoder."""

    name: str
    is_function: bool
    revision: str | None  # on the Hub
    weights_sha256: str | None
    probes: list[list[float]]  # its vectors for some fixed texts


@dataclass(frozen=True)
class TextEncoder:
    """Texts to unit vectors. A model is loaded when it is first used, once in each process."""

    source: str | Callable[[list[str]], Any]
    revision: str | None = None
    threads: int = 1
    _remembered: dict[str, Array] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def of(cls, given: EncoderSource, threads: int = 1) -> TextEncoder:
        if isinstance(given, TextEncoder):
            return replace(given, threads=threads)
        if isinstance(given, str | PathLike):
            require("sentence_transformers", "encoder")
            return cls(str(user_path(given).resolve()) if user_path(given).is_dir() else str(given), threads=threads)
        if hasattr(given, "encode") or not callable(given):
            problem = f"the encoder is a {type(given).__name__}"
            raise InputError(f"{problem}; give a model's name or folder, or a function such as model.encode")
        return cls(given, threads=threads)

    @classmethod
    def recorded(cls, record: EncoderRecord) -> TextEncoder:
        if record.is_function:
            raise InputError(f"the table was made with the function {record.name}; in Python, give it as --encoder")
        require("sentence_transformers", "encoder")
        return cls(record.name, record.revision)

    def record(self) -> EncoderRecord:
        probes = self.passages(_PROBES).astype(float).round(4).tolist()
        if isinstance(self.source, str):
            return EncoderRecord(self.source, False, self._model.revision, self._model.digest(), probes)
        return EncoderRecord(getattr(self.source, "__name__", type(self.source).__name__), True, None, None, probes)

    def check(self, recorded: EncoderRecord) -> None:
        """The same model may have moved, or be served by a function. So its name is not compared."""
        own = self.record()
        ours, theirs = np.array(own.probes), np.array(recorded.probes)
        is_near = ours.shape == theirs.shape and (ours * theirs).sum(axis=1).min() >= _SAME_MODEL
        if not is_near or len({own.weights_sha256, recorded.weights_sha256} - {None}) > 1:
            problem = f"{own.name}: is not the encoder that made the table, which was {recorded.name} as it was then"
            raise InputError(f"{problem}; give that one, or build again with this one and no --table")

    def words(self, words: Sequence[str]) -> Array:
        """Each as a query of one word."""
        if isinstance(self.source, str):
            return self._unit_vectors(words, _WORDS_AT_ONCE, lambda batch: self._model.words(batch, self._map))
        return self._unit_vectors(words, _TEXTS_PER_CALL, self.source)

    def passages(self, texts: Sequence[str]) -> Array:
        new = [text for text in texts if text not in self._remembered]
        vectors = iter(self._embed_passages(new) if new else ())
        return np.array([self._remembered[text] if text in self._remembered else next(vectors) for text in texts])

    def remember(self, texts: Sequence[str]) -> Array:
        """`passages`, for a few that will be asked for again."""
        vectors = self.passages(texts)
        self._remembered.clear()
        self._remembered.update(zip(texts, vectors, strict=True))
        return vectors

    def _embed_passages(self, texts: Sequence[str]) -> Array:
        texts = [encodable(text[:_MAX_CHARACTERS]).strip() or "." for text in texts]  # a model may refuse an empty one
        if isinstance(self.source, str):
            return self._unit_vectors(texts, _PASSAGES_AT_ONCE, lambda batch: self._model.passages(batch, self._map))
        return self._unit_vectors(texts, _TEXTS_PER_CALL, self.source)

    @property
    def _model(self) -> Any:
        with _loading:
            return _load(self.source, self.revision)

    @property
    def _map(self) -> Any:
        """All of a job's tasks share these threads, so a collection of one part still uses them all."""
        return _pool(self.threads, getpid()).map

    @staticmethod
    def _unit_vectors(texts: Sequence[str], at_once: int, encode: Callable[[list[str]], Any]) -> Array:
        batches = [_checked(encode(list(batch)), len(batch)) for batch in batched(texts, at_once, strict=False)]
        return unit_rows(np.concatenate(batches))


def unit_rows(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def _checked(result: Any, texts: int) -> Array:
    cure = f"have it return a vector of up to {MAX_DIMENSIONS:,} finite numbers for each text"
    try:
        vectors = np.asarray(result, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"the encoder returned a {type(result).__name__} that is no array; {cure}") from error
    if vectors.ndim != 2 or len(vectors) != texts or not 0 < vectors.shape[1] <= MAX_DIMENSIONS:
        raise InputError(f"the encoder returned an array of shape {vectors.shape} for {texts:,} texts; {cure}")
    if not np.isfinite(vectors).all():
        raise InputError(f"the encoder returned a NaN or an infinity; {cure}")
    return vectors


@lru_cache(maxsize=1)
def _load(name: str, revision: str | None) -> Any:
    from expander.neural.sentence_model import SentenceModel  # which loads torch

    return SentenceModel(name, revision)


@cache
def _pool(threads: int, process: int) -> ThreadPoolExecutor:
    """A fork inherits a pool, but not its threads."""
    return ThreadPoolExecutor(threads)
