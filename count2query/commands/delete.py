"""Take passages out of an index."""

import logging
import os
from itertools import chain

from count2query.commands.index import INDEX
from count2query.filters import as_collection, stored_ids
from count2query.inputs import labels
from count2query.inputs.options import ReadOptions
from count2query.inputs.schemas import IDS
from count2query.inputs.sources import Input, Source
from count2query.output import publishing
from count2query.reranking import stock_folder
from expander.errors import InputError, ids_are
from expander.paths import Location, user_path
from lucene_fields import purging
from lucene_fields.index import IndexFolder

log = logging.getLogger("count2query")


def delete(
    index: Location, ids: Source | None = None, *, purge: bool = False, ignore_missing: bool = False,
    encoding: str | None = None, escape_ids: bool = False,
) -> int:  # fmt: skip
    """`ids` is a file with an id on each line, or the ids themselves. Returns how many passages were deleted.

    Scores are then those of a fresh build with the same table. `purge` also erases from the disk all that is left of
    these passages, and of those that were deleted or replaced before.
    """
    if ids is None and (ignore_missing or not purge):
        raise InputError("give --ids, or --purge alone to erase what earlier deletions left")
    files = ReadOptions(encoding=encoding, escape_ids=escape_ids)
    records = ids if isinstance(ids, str | os.PathLike) else [{"id": docid} for docid in as_collection(ids) or ()]
    source = files.other(records, IDS)
    files.refuse_unused()
    wanted, base = labels.read_ids(source), IndexFolder(user_path(index))
    base.read_manifest()  # so that a mistyped folder is called that
    with publishing.folder(index, INDEX, overwrite=True) as workspace:
        dropped, staged = _passages(wanted, source, base, ignore_missing), IndexFolder(workspace.staged)
        if purge:
            unpurged = IndexFolder(workspace.scratch / "index")
            unpurged.path.mkdir()
            base.check_files(base.read_manifest(), check_all=True)
            unpurged.write_without(base, dropped)
            purging.write_purged(unpurged, staged, workspace.scratch / "segments")
            stock_folder.remove_beside(base.path)
        else:
            staged.write_without(base, dropped)
    return len(dropped)


def _passages(wanted: list[str], source: Input, base: IndexFolder, ignore_missing: bool) -> list[str]:
    snapshot = base.open()
    passages = snapshot.passages_by_id(stored_ids(snapshot, wanted))
    if missing := [docid for docid, own in passages.items() if not own]:
        problem = f"{source.name}: {ids_are(missing)} not in {base.path}"
        if snapshot.is_cut:
            problem += ", whose documents are deleted whole, by their own ids"
        if not ignore_missing:
            raise InputError(f"{problem}; check the ids, or give --ignore-missing")
        log.warning("%s", problem)
    return list(chain.from_iterable(passages.values()))
