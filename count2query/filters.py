"""Which documents a search may return, and the ids that name them."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from typing import Any

from count2query.inputs.rows import escape_id, may_need_escaping
from expander.errors import InputError
from expander.kernels.arrays import Array
from lucene_fields.snapshot import IndexSnapshot

type Ids = Iterable[str] | None
type IdsByTopic = Ids | Mapping[str, Iterable[str]]


class PassageIds(tuple[str, ...]):
    """A filter's ids of passages that the index holds, even where a document that was cut has the same id."""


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
        if given == last_given and not isinstance(only, PassageIds):
            return last_allowed
        allowed = self._snapshot.engine.allowed(*(None if ids is None else self._numbers(ids) for ids in given))
        if not isinstance(only, PassageIds):
            self._last = tuple(map(copy, given)), allowed  # copies, since the caller may change a list or a set
        return allowed

    def check_keys(self, name: str, ids: Ids) -> None:
        """A dict of grades or scores by id is a filter, but a dict such as {"year": 2020} would do nothing."""
        if isinstance(ids, Mapping) and ids and not len(self._numbers(ids)):
            problem = f"none of the keys in `{name}`, such as {next(iter(ids))!r}, is an id in the index"
            raise InputError(f"{problem}; a filter takes ids and no fields, so give a list or a set of ids")

    def _numbers(self, ids: Iterable[str]) -> Array:
        if isinstance(ids, PassageIds):
            return self._snapshot.engine.find(ids)
        return self._snapshot.numbers_of(stored_ids(self._snapshot, ids))


def stored_ids(snapshot: IndexSnapshot, given: Iterable[str]) -> list[str]:
    """As the index has them. An id that `escape_ids` changed is also known as it was."""
    ids = list(given)
    if not set(map(type, ids)) <= {str} and not all(isinstance(docid, str) for docid in ids):
        raise InputError("an id is not a string; give each id as one")
    if not may_need_escaping(ids):
        return ids
    escaped = zip(ids, map(escape_id, ids), strict=True)
    return [own if own != docid and not len(snapshot.numbers_of([docid])) else docid for docid, own in escaped]


def as_collection(ids: Ids) -> Any:
    """One that can be compared, and gone through twice. A string is one id."""
    if ids is None or isinstance(ids, list | tuple | set | frozenset):
        return ids
    if not isinstance(ids, Iterable) or hasattr(ids, "columns"):  # a data frame would give its columns' names
        raise InputError(f"the ids are a {type(ids).__name__}; give a list or a set of them")
    return [ids] if isinstance(ids, str) else list(ids)


def is_by_topic(ids: IdsByTopic) -> bool:
    """An empty dict is no ids at all, as an empty list is."""
    return isinstance(ids, Mapping) and bool(ids)


def for_each_topic(name: str, ids: IdsByTopic, qids: Sequence[str]) -> list[Ids]:
    """A topic that a dict leaves out is not filtered by it. Topic 1 is topic "1", as in a run."""
    if not (isinstance(ids, Mapping) and ids):
        return [as_collection(ids)] * len(qids)
    by_topic = {escape_id(str(qid)): own for qid, own in ids.items()}
    keys = [escape_id(str(qid)) for qid in qids]
    if keys and by_topic.keys().isdisjoint(keys):
        problem = f"none of the topics in `{name}`, such as {next(iter(ids))!r}, is searched"
        raise InputError(f"{problem}; a filter takes ids and no fields, so give ids, or a dict of them by topic")
    return list(map(by_topic.get, keys))
