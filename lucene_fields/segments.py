"""Write expanded documents as Lucene segments. `IndexFolder` then joins folders of these into an index."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Ragged, pack
from lucene_fields import inversion
from lucene_fields.inversion import FieldBatch
from lucene_fields.runtime import jvm

# What a segment takes while it is written. Each token and character is held about three times on its way.
_BYTES_PER_TOKEN, _BYTES_PER_CHARACTER, _BYTES_PER_DOCUMENT = 12, 4, 100
# 400 MiB. Even the shortest documents then stay far below the number that a segment can hold.
_MAX_SEGMENT_BYTES = _BYTES_PER_DOCUMENT * inversion.MAX_SEGMENT_DOCUMENTS // 4


def write_segments(batches: Iterable[QuantisedBatch], folder: Path, threads: int) -> None:
    """Into a new folder, which stays empty if there is no document. So many `threads` share Java's heap."""
    folder.mkdir()
    room = min(jvm.gateway().heapBytes() // (4 * threads), _MAX_SEGMENT_BYTES)
    for segment in _group_into_segments(batches, room):
        _write_segment(segment, folder)


def _group_into_segments(batches: Iterable[QuantisedBatch], room: int) -> Iterator[list[QuantisedBatch]]:
    """Runs of batches that share a vocabulary and end once they pass `room` bytes. Each is emptied for the next."""
    segment: list[QuantisedBatch] = []
    size = 0
    for batch in filter(lambda batch: batch.ids, batches):
        if segment and (size > room or batch.vocabulary is not segment[0].vocabulary):
            yield segment
            segment.clear()
            size = 0
        segment.append(batch)
        size += _BYTES_PER_DOCUMENT * len(batch.ids)
        size += _BYTES_PER_TOKEN * (len(batch.bodies.values) + len(batch.exp_terms.values))
        size += _BYTES_PER_CHARACTER * sum(map(len, chain(batch.ids, batch.texts)))
    if segment:
        yield segment


def _write_segment(batches: list[QuantisedBatch], folder: Path) -> None:
    vocabulary = batches[0].vocabulary
    ids = _for_java(pack([docid for batch in batches for docid in batch.ids]))
    texts = _for_java(pack([text for batch in batches for text in batch.texts]))
    terms = _for_java(vocabulary.spellings)
    lengths = np.concatenate([np.column_stack([batch.bodies.lengths, batch.exp_terms.lengths]) for batch in batches])
    body = inversion.invert([FieldBatch(batch.bodies) for batch in batches], vocabulary.size)
    exp = inversion.invert([FieldBatch(batch.exp_terms, batch.exp_bytes) for batch in batches], vocabulary.size)
    arrays = ids, texts, terms, lengths.astype(np.int32).tobytes(), body, exp
    with jvm.translating(folder):
        jvm.gateway().checkRoom(sum(map(len, arrays)))
        jvm.gateway().addSegment(jvm.path(folder), *arrays, pass_by_reference=False)


def _for_java(strings: Ragged) -> bytes:
    """As Strings.java reads them: where each starts and where the last ends, and then the bytes."""
    starts = (strings.offsets + 4 * len(strings.offsets)).astype(np.int32)
    return b"".join([starts.data, strings.values[: strings.offsets[-1]].data])
