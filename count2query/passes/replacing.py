"""Which of an index's passages an append replaces."""

import logging
from collections.abc import Iterable, Sequence
from itertools import batched

from count2query.inputs.rows import Rows
from expander.errors import InputError, ids_are
from lucene_fields.index import IndexFolder
from lucene_fields.passage_ids import document_of

_BATCHES_AT_ONCE = 64
log = logging.getLogger("count2query")


def replaced_passages(base: IndexFolder, new_ids: Iterable[Rows], may_replace: bool) -> dict[str, list[str]]:
    """For each new id that `base` has already, its passages there. A document that was cut loses them all."""
    snapshot, replaced = base.open(), {}
    for batches in batched(new_ids, _BATCHES_AT_ONCE, strict=False):
        places = {
            document_of(docid) if snapshot.is_cut else docid: (rows, row)
            for rows in batches
            for row, docid in enumerate(rows.columns["id"])
        }
        for docid, passages in snapshot.passages_by_id(list(places)).items():
            if passages and not may_replace:
                raise _already_there(docid, *places[docid], base)
            if passages:
                replaced[docid] = passages
    return replaced


def report_emptied(index: IndexFolder, replaced_ids: Sequence[str]) -> None:
    if emptied := [docid for docid, passages in index.open().passages_by_id(replaced_ids).items() if not passages]:
        log.warning("%s replaced by no word, and so deleted", ids_are(emptied))


def _already_there(docid: str, rows: Rows, row: int, base: IndexFolder) -> InputError:
    return rows.error(row, f"the id {docid!r} is already in {base.path}; give --replace to replace it")
