"""The ids of the passages that a long document is cut into: `d7#0`, `d7#1` and so on, as in Pyserini."""

from collections.abc import Callable, Iterable, Sequence
from itertools import count

DELIMITER = "#"


def passage_id(document: str, number: int) -> str:
    return f"{document}{DELIMITER}{number}"


def document_of(passage: str) -> str:
    return passage.rpartition(DELIMITER)[0] or passage


def passages_of(documents: Iterable[str], find: Callable[[Sequence[str]], Iterable[int]]) -> dict[str, list[str]]:
    """Those that an index holds. `find` gives -1 for an id that it lacks."""
    passages: dict[str, list[str]] = {document: [] for document in documents}
    may_have_more = list(passages)
    for number in count():
        ids = [passage_id(document, number) for document in may_have_more]
        is_found = [doc >= 0 for doc in find(ids)]
        for document, passage, found in zip(may_have_more, ids, is_found, strict=True):
            if found:
                passages[document].append(passage)
        if number:  # users who cut their own documents may count from 1
            may_have_more = [document for document, found in zip(may_have_more, is_found, strict=True) if found]
        if not may_have_more:
            break
    return passages
