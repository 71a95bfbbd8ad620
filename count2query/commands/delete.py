"""Take passages out of an index."""

import logging
import os
from itertools import chain

from count2query.commands.index import INDEX
from count2query.inputs import labels
from count2query.inputs.options import ReadOptions
from count2query.inputs.schemas import IDS
from count2query.inputs.sources import Source
from count2query.output import publishing
from expander.errors import InputError, ids_are
from expander.paths import Location, user_path
from lucene_fields.index import IndexFolder

log = logging.getLogger("count2query")


def delete(
    index: Location, ids: Source, *, ignore_missing: bool = False, encoding: str | None = None, escape_ids: bool = False
) -> int:
    """`ids` is a file with an id on each line, or the ids themselves. Returns how many passages were deleted.

    Scores are then those of a fresh build with the same table.
    """
    files = ReadOptions(encoding=encoding, escape_ids=escape_ids)
    source = files.other(ids if isinstance(ids, str | os.PathLike) else [{"id": docid} for docid in ids], IDS)
    files.refuse_unused()
    wanted, base = labels.read_ids(source), IndexFolder(user_path(index))
    base.read_manifest()  # so that a mistyped folder is called that
    with publishing.folder(index, INDEX, overwrite=True) as workspace:
        base.check_files(base.read_manifest())
        passages = base.passages_by_id(wanted)
        if missing := [docid for docid, own in passages.items() if not own]:
            problem = f"{source.name}: {ids_are(missing)} not in {index}"
            if base.read_manifest().settings.passage_words:
                problem += ", whose documents are deleted whole, by their own ids"
            if not ignore_missing:
                raise InputError(f"{problem}; check the ids, or give --ignore-missing")
            log.warning("%s", problem)
        dropped = list(chain.from_iterable(passages.values()))
        IndexFolder(workspace.staged).write_without(base, dropped)
    return len(dropped)
