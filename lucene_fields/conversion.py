"""Posting files for an index of format version 1, which has Lucene's files alone."""

from pathlib import Path

import numpy as np

from expander.analysis.vocabulary import Vocabulary
from expander.expansion.quantising import QuantisedBatch
from expander.kernels.arrays import Array, Ragged, offsets_of
from lucene_fields.postings import CODE_BITS, CODE_MASK, SegmentDocuments, invert
from lucene_fields.reader import BODY, EXP, IndexReader
from lucene_fields.search import layout
from lucene_fields.search.writing import write_posting_file

_TOKENS_PER_FILE = 16_000_000  # about as many as a new segment has


def write_posting_files(reader: IndexReader, folder: Path) -> list[Path]:
    """That version has no deleted documents."""
    documents, tokens = reader.counts()
    step = min(max(_TOKENS_PER_FILE * documents // max(tokens, 1), 1), layout.MAX_DOCUMENTS)
    paths = []
    for first in range(0, documents, step):
        docs, vocabulary = range(first, min(first + step, documents)), Vocabulary()
        body_terms, tf = _read_field(reader, BODY, docs, vocabulary, folder / "field")
        exp_terms, exp_bytes = _read_field(reader, EXP, docs, vocabulary, folder / "field")
        bodies = Ragged(np.repeat(body_terms.values, tf), offsets_of(tf)[body_terms.offsets])
        batch = QuantisedBatch(reader.ids(docs), vocabulary, bodies, exp_terms, exp_bytes.astype(np.uint8), ())
        paths.append(folder / f"converted-{first}")
        write_posting_file(SegmentDocuments.of([batch]), paths[-1])
    return paths


def _read_field(
    reader: IndexReader, field: str, docs: range, vocabulary: Vocabulary, scratch: Path
) -> tuple[Ragged, Array]:
    """Each document's terms, and their frequencies."""
    terms, lists = reader.dump_postings(field, docs, scratch)
    entries = invert(lists, len(docs))
    return Ragged(vocabulary.add(terms)[entries.values >> CODE_BITS], entries.offsets), entries.values & CODE_MASK
