"""Write expanded documents as Lucene segments, each with its posting file. `IndexFolder` joins folders of these."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from expander.bm25 import norms_of
from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Array, Ragged, pack
from lucene_fields.postings import SegmentDocuments, invert
from lucene_fields.runtime import jvm
from lucene_fields.search import layout
from lucene_fields.search.writing import write_posting_file

# What a segment takes while it is written. Each token and character is held about three times on its way.
_BYTES_PER_TOKEN, _BYTES_PER_CHARACTER, _BYTES_PER_DOCUMENT = 12, 4, 100
_MAX_SEGMENT_BYTES = 400 << 20


def prepare() -> None:
    """Report a missing JDK before any work, and let Java load its indexer while Python gets the table."""
    jvm.gateway().loadIndexerInBackground()


def write_segments(batches: Iterable[QuantisedBatch], folder: Path, threads: int) -> None:
    """Into a new folder, which stays empty if there is no document. So many `threads` share Java's heap."""
    folder.mkdir()
    room = min(jvm.gateway().heapBytes() // (4 * threads), _MAX_SEGMENT_BYTES)
    for number, segment in enumerate(_group_into_segments(batches, room)):
        _write_batches(segment, folder, number)


def _group_into_segments(batches: Iterable[QuantisedBatch], room: int) -> Iterator[list[QuantisedBatch]]:
    """Runs of batches that share a vocabulary and end once they pass `room` bytes."""
    segment: list[QuantisedBatch] = []
    size = documents = 0
    for batch in filter(lambda batch: batch.ids, batches):
        is_full = size > room or documents + len(batch.ids) > layout.MAX_DOCUMENTS
        if segment and (is_full or batch.vocabulary is not segment[0].vocabulary):
            yield segment
            segment, size, documents = [], 0, 0
        segment.append(batch)
        documents += len(batch.ids)
        size += _BYTES_PER_DOCUMENT * len(batch.ids)
        size += _BYTES_PER_TOKEN * (len(batch.bodies.values) + len(batch.exp_terms.values))
        size += _BYTES_PER_CHARACTER * sum(map(len, chain(batch.ids, batch.texts, batch.records)))
    if segment:
        yield segment


def _write_batches(batches: list[QuantisedBatch], folder: Path, number: int) -> None:
    """`batches` is emptied, to free its memory."""
    texts = for_java([text for batch in batches for text in batch.texts])
    records = for_java([record for batch in batches for record in batch.records])
    has_exp = np.concatenate([batch.exp_terms.lengths > 0 for batch in batches])
    write_segment(_taken(batches), texts, records, has_exp, folder, number)


def _taken(batches: list[QuantisedBatch]) -> SegmentDocuments:
    documents = SegmentDocuments.of(batches)
    batches.clear()
    return documents


def write_segment(
    documents: SegmentDocuments, texts: bytes, records: bytes, has_exp: Array, folder: Path, number: int
) -> None:
    """The stored `texts` and `records` are from `for_java`, and may each be none."""
    write_posting_file(documents, folder / f"{number}{layout.SUFFIX}")

    entries = bytearray(documents.entries.values.nbytes)  # a bytearray is what pyjnius passes on fastest
    lists = invert(documents.entries, documents.terms.rows, into=np.frombuffer(entries, np.int64))
    ids, terms, norms = for_java(documents.ids), for_java(documents.terms), norms_of(documents.lengths)
    del documents
    arrays = ids, texts, records, norms.tobytes(), has_exp.tobytes(), terms, lists.offsets.tobytes(), entries
    with jvm.translating(folder):
        jvm.gateway().checkRoom(sum(map(len, arrays)))
        jvm.gateway().addSegment(jvm.path(folder), *arrays, pass_by_reference=False)


def for_java(texts: Ragged | list[str]) -> bytes:
    """As Strings.java reads them: where each starts and where the last ends, and then the bytes."""
    strings = texts if isinstance(texts, Ragged) else pack(texts)
    starts = (strings.offsets + 4 * len(strings.offsets)).astype(np.int32)
    return b"".join([starts.data, strings.values[: strings.offsets[-1]].data])
