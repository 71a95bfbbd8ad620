"""Search results, as plain Python values."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray


class Hit(NamedTuple):
    docid: str
    score: float


class Hits(Sequence[Hit]):
    """One query's hits, best first. They stay in two arrays until they are looked at."""

    __slots__ = ("encoded_ids", "scores")

    def __init__(self, encoded_ids: NDArray[np.bytes_], scores: NDArray[np.floating[Any]]) -> None:
        self.encoded_ids, self.scores = encoded_ids, scores

    @property
    def docids(self) -> list[str]:
        return list(map(bytes.decode, self.encoded_ids.tolist()))

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Hit]:
        return map(Hit._make, zip(self.docids, self.scores.tolist(), strict=True))

    @overload
    def __getitem__(self, place: int) -> Hit: ...
    @overload
    def __getitem__(self, place: slice | NDArray[Any]) -> "Hits": ...
    def __getitem__(self, place: int | slice | NDArray[Any]) -> "Hit | Hits":
        if isinstance(place, slice | np.ndarray):
            return Hits(self.encoded_ids[place], self.scores[place])
        return Hit(self.encoded_ids[place].decode(), float(self.scores[place]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))
