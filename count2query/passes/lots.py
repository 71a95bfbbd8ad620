"""Sample passages by lot. A passage's lot comes from its id, so a sample does not depend on how the work was split."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from count2query.passes.recording import hash_ids
from expander.analysis.analyzer import encodable

_ODD_NUMBER = 0x9E3779B97F4A7C15

type Drawn = tuple[int, str]  # a passage's lot, and its text
type Cost = Callable[[str], int]


class LowestLots:
    """The texts with the lowest lots, as many as it takes for their costs to fill the `room`."""

    def __init__(self, room: int, cost: Cost = lambda text: 1) -> None:
        self._room, self._cost = room, cost
        self._drawn, self._held, self._highest_lot = list[Drawn](), 0, 2**64 - 1

    def draw(self, ids: Sequence[str], texts: Sequence[str], seed: int, most_characters: int | None = None) -> None:
        lots = (hash_ids(ids) ^ np.uint64(seed * _ODD_NUMBER % 2**64)) * np.uint64(_ODD_NUMBER)
        rows = np.flatnonzero(lots <= self._highest_lot)
        low = zip(lots[rows].tolist(), rows.tolist(), strict=True)
        self.add((lot, texts[row][:most_characters]) for lot, row in low)

    def add(self, drawn: Iterable[Drawn]) -> None:
        for lot, text in drawn:
            self._drawn.append((lot, text))
            self._held += self._cost(text)
        if self._held > 2 * self._room:
            self._cut()
            self._highest_lot = self._drawn[-1][0] if self._drawn else 0

    def lowest(self) -> list[Drawn]:
        """In the order of their lots, and fit for JSON."""
        self._cut()
        return [(lot, encodable(text)) for lot, text in self._drawn]

    def _cut(self) -> None:
        self._drawn.sort()
        del self._drawn[count_that_fill([text for _, text in self._drawn], self._room, self._cost) :]
        self._held = min(self._held, self._room)


def count_that_fill(texts: Sequence[str], room: int, cost: Cost) -> int:
    """How many of the first texts it takes, or more than there are."""
    return int(np.searchsorted(np.cumsum([0, *map(cost, texts)]), room))
