"""Expanded documents as they are stored, in a shard or in an index: each weight is a byte."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from expander.analysis.vocabulary import Vocabulary
from expander.bm25 import FULL_BYTE
from expander.expansion.expander import WeightedBatch
from expander.kernels.arrays import Array, Ragged, offsets_of
from expander.manifest import Totals


class QuantisedBatch(NamedTuple):
    """Documents as numbers into `vocabulary`. No body is empty, and no byte is 0."""

    ids: Sequence[str]
    vocabulary: Vocabulary
    bodies: Ragged
    exp_terms: Ragged
    exp_bytes: Array
    texts: Sequence[str]  # none, unless they are stored
    records: Sequence[str] = ()  # likewise


def quantise(
    ids: Sequence[str], batch: WeightedBatch, texts: Sequence[str], records: Sequence[str] = ()
) -> tuple[QuantisedBatch, Totals]:
    """Leaves out the terms whose weights round to 0, and the documents with no term."""
    vocabulary, bodies, body_postings, exp_terms, exp_weights = batch
    exp_bytes = np.rint(np.multiply(exp_weights, FULL_BYTE, dtype=np.float64)).astype(np.uint8)
    if not exp_bytes.all():
        stored = exp_bytes > 0
        stored_before = offsets_of(stored)
        exp_terms = Ragged(exp_terms.values[stored], stored_before[exp_terms.offsets])
        exp_bytes = exp_bytes[stored]
    if not body_postings.all():
        has_terms = body_postings > 0
        ids, texts, records = (list(compress(column, has_terms)) for column in (ids, texts, records))
        # An empty document has no values in either field, so only its offset has to go.
        kept_offsets = np.append(True, has_terms)
        bodies = Ragged(bodies.values, bodies.offsets[kept_offsets])
        exp_terms = Ragged(exp_terms.values, exp_terms.offsets[kept_offsets])
    totals = Totals(len(ids), len(body_postings) - len(ids), int(body_postings.sum()), len(exp_bytes))
    return QuantisedBatch(ids, vocabulary, bodies, exp_terms, exp_bytes, texts, records), totals
