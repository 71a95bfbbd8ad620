"""Which documents a search may return."""

from collections.abc import Iterable
from copy import copy
from itertools import chain
from typing import Any

from expander.errors import InputError
from expander.kernels.arrays import Array
from lucene_fields.passage_ids import passages_of
from lucene_fields.snapshot import IndexSnapshot

type Ids = Iterable[str] | None


class IdFilter:
    """For one snapshot. It remembers the last filter, since many searches in a row often share a large one."""

    def __init__(self, snapshot: IndexSnapshot) -> None:
        self._snapshot = snapshot
        self._last: tuple[Any, Any] = None, None

    def allowed(self, only: Ids, exclude: Ids) -> Array | None:
        """What the engine takes, or None for all the documents."""
        if only is None and exclude is None:
            return None
        given, (last_given, last_allowed) = (as_collection(only), as_collection(exclude)), self._last
        if given == last_given:
            return last_allowed
        wanted = None if given[0] is None else self._with_passages(given[0])
        allowed = self._snapshot.engine.allowed(wanted, self._with_passages(given[1] or ()))
        self._last = tuple(map(copy, given)), allowed  # copies, since the caller may change a list or a set
        return allowed

    def _with_passages(self, given: Iterable[str]) -> list[str]:
        """The id of a document that was cut stands for all its passages."""
        ids = checked_ids(given)
        if self._snapshot.manifest.settings.passage_words:
            ids += chain.from_iterable(passages_of(ids, self._snapshot.engine.find).values())
        return ids


def as_collection(ids: Ids) -> Any:
    """One that can be compared, and gone through twice. A string is one id."""
    if ids is None or isinstance(ids, list | tuple | set | frozenset):
        return ids
    if not isinstance(ids, Iterable):
        raise InputError(f"the ids are a {type(ids).__name__}; give a list or a set of them")
    return [ids] if isinstance(ids, str) else list(ids)


def checked_ids(given: Iterable[str]) -> list[str]:
    ids = list(given)
    if not set(map(type, ids)) <= {str} and not all(isinstance(docid, str) for docid in ids):
        raise InputError("an id is not a string; give each id as one")
    return ids
