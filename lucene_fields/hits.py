"""Search results, as plain Python values."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray


class Hit(NamedTuple):
    docid: str
    score: float


class Hits(Sequence[Hit]):
    """One query's hits, best first. They stay in two buffers until they are looked at."""

    __slots__ = ("_docids", "joined_ids", "scores")

    def __init__(self, joined_ids: bytes, scores: NDArray[np.floating[Any]]) -> None:
        """`joined_ids` is UTF-8, with a space after each id."""
        self.joined_ids, self.scores = joined_ids, scores
        self._docids: list[str] | None = None

    @classmethod
    def of(cls, docids: Sequence[str], scores: NDArray[np.floating[Any]]) -> "Hits":
        return cls(" ".join([*docids, ""]).encode(), scores)

    @property
    def docids(self) -> list[str]:
        return self.joined_ids.decode().split(" ")[:-1]

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit._make, zip(self.docids, self.scores.tolist(), strict=True))

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> "Hits": ...
    def __getitem__(self, index: int | slice | NDArray[Any]) -> "Hit | Hits":
        if self._docids is None:
            self._docids = self.docids
        if isinstance(index, slice | np.ndarray):
            return Hits.of([self._docids[rank] for rank in np.arange(len(self))[index].tolist()], self.scores[index])
        return Hit(self._docids[index], float(self.scores[index]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
