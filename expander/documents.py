"""Expanded documents as they are stored, in a shard or in an index."""

from collections.abc import Sequence
from itertools import compress
from typing import NamedTuple

import numpy as np

from expander.arrays import Array, Ragged, offsets_of
from expander.bm25 import FULL_BYTE
from expander.expansion import Expanded
from expander.manifest import Totals
from expander.string_pool import StringPool


class Documents(NamedTuple):
    """A batch, as numbers into `vocabulary`. No body is empty, and no byte is 0."""

    ids: Sequence[str]
    vocabulary: StringPool
    bodies: Ragged
    added: Ragged
    added_bytes: Array
    texts: Sequence[str]  # none, unless they are stored


def quantise(ids: Sequence[str], expanded: Expanded, texts: Sequence[str]) -> tuple[Documents, Totals]:
    vocabulary, bodies, body_postings, added, weights = expanded
    added_bytes = np.rint(np.multiply(weights, FULL_BYTE, dtype=np.float64)).astype(np.uint8)
    if not added_bytes.all():
        kept = added_bytes > 0
        added, added_bytes = Ragged(added.values[kept], offsets_of(kept)[added.offsets]), added_bytes[kept]
    if not body_postings.all():
        ids, texts = (list(compress(column, body_postings)) for column in (ids, texts))
        ends = np.append(True, body_postings > 0)
        bodies, added = (Ragged(values, offsets[ends]) for values, offsets in (bodies, added))
    totals = Totals(len(ids), len(body_postings) - len(ids), int(body_postings.sum()), len(added_bytes))
    return Documents(ids, vocabulary, bodies, added, added_bytes, texts), totals
