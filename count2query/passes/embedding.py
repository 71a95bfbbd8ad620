"""An encoder's share of a job. It takes a hundred times as long as all the rest, so none of it is done twice."""

import logging
import time
import uuid
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np
from tqdm import tqdm

from count2query.execution import tasks
from count2query.execution.workers import Workers
from count2query.inputs.sources import Input
from expander import json_files
from expander.analysis.analyzer import encodable
from expander.kernels.arrays import Array
from expander.neural.encoder import TextEncoder
from expander.tables.table import Table

_PASSAGES_TO_TIME = 32
_LONG_JOB = 30  # seconds
_PACKED_SUFFIXES, _USUAL_PACKING = (".gz", ".bz2", ".xz", ".zst", ".parquet"), 3
log = logging.getLogger("count2query")


@dataclass
class KeptVectors:
    """One part's vectors. They stay on the disk until the part is whole, so a stopped job goes on within a part."""

    parts_folder: Path
    table: Table
    fingerprint: str  # the table's
    _paths: list[Path] = field(default_factory=list)

    def of(self, texts: Sequence[str]) -> Array:
        folder = self.parts_folder / f"{tasks.EARLIER_PASS}-vectors"
        path = folder / json_files.digest([self.fingerprint, list(map(encodable, texts))])
        self._paths.append(path)
        with suppress(OSError, ValueError, EOFError):
            return np.load(path)
        vectors = self.table.checked_encoder.passages(texts)
        folder.mkdir(exist_ok=True)
        attempt = folder / f"{uuid.uuid4().hex}.npy"
        np.save(attempt, vectors)
        attempt.rename(path)
        return vectors

    def discard(self) -> None:
        for path in self._paths:
            path.unlink(missing_ok=True)


def announce_collection(table: Table, collection: Input, workers: Workers, parts_folder: Path) -> None:
    """Say how long the encoder will take. A wrong encoder is refused here too, before any work."""
    texts, passages = [example.text for example in table.examples], None
    if collection.is_files:
        sizes = [
            path.stat().st_size * (_USUAL_PACKING if path.suffix in _PACKED_SUFFIXES else 1)
            for path in collection.paths
        ]
        for rows in islice(collection.read(), 1):
            texts, words = list(rows.texts()), collection.schema.passage_words
            passages = sum(sizes) * len(texts) / rows.size
            if words:  # each document gives a passage for each step of so many words
                step = words - collection.schema.passage_overlap
                passages *= max(np.mean([len(text.split()) for text in texts]) / step, 1)
                texts = [" ".join(text.split()[:words]) for text in texts]
    with workers.sharing(table, parts_folder) as shared:
        [seconds] = workers.map(_time_table, [_spread(texts)], shared)
    _announce(seconds, passages, workers)


def announce_texts(encoder: TextEncoder, texts: Sequence[str], workers: Workers) -> None:
    _announce(_seconds_for_each(encoder, _spread(texts)), len(texts), workers)


def _spread(texts: Sequence[str]) -> Sequence[str]:
    return texts[:: len(texts) // _PASSAGES_TO_TIME + 1]


def _time_table(texts: Sequence[str], table: Table) -> float:
    return _seconds_for_each(table.checked_encoder, texts)


def _seconds_for_each(encoder: TextEncoder, texts: Sequence[str]) -> float:
    start = time.perf_counter()
    encoder.passages(texts)
    return (time.perf_counter() - start) / len(texts)


def _announce(seconds: float, passages: float | None, workers: Workers) -> None:
    """`seconds` is for one passage, in one of the workers' processes."""
    rate = workers.count / workers.threads_per_process / seconds
    if passages is None:
        log.info("the encoder reads about %s passages a minute", f"{60 * rate:,.0f}")
    elif passages / rate >= _LONG_JOB:
        log.info(
            "the encoder will take about %s, at %s passages a minute",
            tqdm.format_interval(passages / rate),
            f"{60 * rate:,.0f}",
        )
