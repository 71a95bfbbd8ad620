"""Build Lucene indexes from expanded documents, and join them."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from expander.arrays import Ragged, pack
from expander.documents import Documents
from lucene_fields import inversion, jvm

MAX_DOCUMENTS = 2**31 - 129  # Lucene's limit for one index
WRITE_CURE = "check that the disk has room, and run the command again"
_BYTES_PER_DOCUMENT = 100
_MAX_SEGMENT_BYTES = _BYTES_PER_DOCUMENT * inversion.MAX_DOCUMENTS // 4  # 400 MiB


def index(batches: Iterable[Documents], folder: Path, sharers: int) -> None:
    """Index into a new folder, as one of `sharers` threads. It stays empty if there is no document."""
    folder.mkdir()
    room = min(jvm.gateway().heapBytes() // (4 * sharers), _MAX_SEGMENT_BYTES)
    for segment in _segments(batches, room):
        _write(segment, folder)


def join(parts: Sequence[Path], folder: Path, dropped: Sequence[str] = ()) -> None:
    """Make one index of `parts`, without the first part's documents whose ids are `dropped`."""
    paths = [jvm.path(part) for part in parts if any(part.iterdir())]
    with jvm.translating(folder, WRITE_CURE):
        jvm.gateway().join(paths, "\n".join(dropped), jvm.path(folder))


def _segments(batches: Iterable[Documents], room: int) -> Iterator[list[Documents]]:
    """Runs of batches that share a vocabulary and fit in `room` bytes. Each is emptied for the next."""
    held: list[Documents] = []
    size = 0
    for batch in filter(lambda batch: batch.ids, batches):
        if held and (size > room or batch.vocabulary is not held[0].vocabulary):
            yield held
            held.clear()
            size = 0
        held.append(batch)
        # Each token and character is held about three times on its way.
        size += 12 * (len(batch.bodies.values) + len(batch.added.values)) + _BYTES_PER_DOCUMENT * len(batch.ids)
        size += 4 * sum(map(len, chain(batch.ids, batch.texts)))
    if held:
        yield held


def _write(batches: list[Documents], folder: Path) -> None:
    pool = batches[0].vocabulary
    ids = pack([docid for batch in batches for docid in batch.ids])
    texts = pack([text for batch in batches for text in batch.texts])
    lengths = np.concatenate([np.diff([batch.bodies.offsets, batch.added.offsets]).T for batch in batches])
    body = inversion.invert([(batch.bodies, None) for batch in batches], pool.size)
    exp = inversion.invert([(batch.added, batch.added_bytes) for batch in batches], pool.size)
    strings = map(_strings, (ids, texts, Ragged(pool.data, pool.offsets[: pool.size + 1])))
    with jvm.translating(folder, WRITE_CURE):
        jvm.gateway().addSegment(
            jvm.path(folder), *strings, lengths.astype(np.int32).tobytes(), body, exp, pass_by_reference=False
        )


def _strings(rows: Ragged) -> bytes:
    """As Strings.java reads them."""
    starts = (rows.offsets + 4 * len(rows.offsets)).astype(np.int32)
    return b"".join([starts.data, rows.values[: rows.offsets[-1]].data])
