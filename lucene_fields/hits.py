"""Search results, as plain Python values."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from lucene_fields.documents import Document

type DocumentSource = Callable[[str], Document | None]


class _ScoredId(NamedTuple):
    docid: str
    score: float


class Hit(_ScoredId):
    """It unpacks, compares and is pickled as its id and its score."""

    source: DocumentSource | None = None

    @property
    def document(self) -> Document | None:
        """Read from the index when it is asked for."""
        return self.source(self.docid) if self.source else None

    lucene_document = document  # Pyserini's name

    def __reduce__(self) -> tuple[Any, ...]:
        return Hit, tuple(self)


class Hits(Sequence[Hit]):
    """One query's hits, best first. They stay in two buffers until they are looked at."""

    __slots__ = ("_docids", "joined_ids", "scores", "source")

    def __init__(
        self, joined_ids: bytes, scores: NDArray[np.floating[Any]], source: DocumentSource | None = None
    ) -> None:
        """`joined_ids` is UTF-8, with a space after each id."""
        self.joined_ids, self.scores, self.source = joined_ids, scores, source
        self._docids: list[str] | None = None

    @classmethod
    def of(cls, docids: Sequence[str], scores: NDArray[np.floating[Any]], source: DocumentSource | None = None) -> Hits:
        return cls(" ".join([*docids, ""]).encode(), scores, source)

    @property
    def docids(self) -> list[str]:
        return self.joined_ids.decode().split(" ")[:-1]

    def __len__(self) -> int:
        return len(self.scores)

    def __iter__(self) -> Iterator[Hit]:
        return map(self._hit, zip(self.docids, self.scores.tolist(), strict=True))

    @overload
    def __getitem__(self, index: int) -> Hit: ...
    @overload
    def __getitem__(self, index: slice | NDArray[Any]) -> Hits: ...
    def __getitem__(self, index: int | slice | NDArray[Any]) -> Hit | Hits:
        if self._docids is None:
            self._docids = self.docids
        if isinstance(index, slice | np.ndarray):
            docids = [self._docids[rank] for rank in np.arange(len(self))[index].tolist()]
            return Hits.of(docids, self.scores[index], self.source)
        return self._hit((self._docids[index], float(self.scores[index])))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))

    def __reduce__(self) -> tuple[Any, ...]:
        return Hits, (self.joined_ids, self.scores)

    def _hit(self, values: tuple[str, float]) -> Hit:
        hit = tuple.__new__(Hit, values)
        hit.source = self.source
        return hit
