"""Train a ranked table: count, find the wrong answers that rank highest, fit, and again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from expander import counting
from expander.arrays import Array
from expander.counting import Mapper
from expander.pairs import Pairs
from expander.ranked import lessons, splits
from expander.ranked.fitting import Learner, Lesson
from expander.ranked.model import Ranked
from expander.ranked.trial import Counted, Trial
from expander.ranked.usage import Usage

FOLDS = 5
_QUERIES_PER_FOLD = 8000
_EPOCHS = 5


def usual_min_count(pairs: Pairs) -> int:
    """The network learns how far to trust thin evidence, so the count rises only to keep a large table small."""
    return min(2 + len(pairs.query) // 150_000, counting.MIN_COUNT)


@dataclass(frozen=True)
class _Fold:
    """A fold's queries, and a table counted without them. Its wrong answers use that table too, as in real use."""

    trial: Trial
    counted: Counted
    statistics: Array


class Trainer:
    """Keeps its network from one call of `train` to the next, so a second call with more pairs refines it."""

    def __init__(
        self, pairs: Pairs, budget: float, min_count: int, seed: int, counter: Mapper, threads: Mapper
    ) -> None:
        self._usage, self._budget, self._min_count = Usage(pairs), budget, min_count
        self._counter, self._threads = counter, threads
        self._rng = np.random.default_rng(seed)
        self._learner: Learner | None = None

    def train(self, pairs: Pairs, rounds: int, tick: Callable[[], object]) -> tuple[Counted, Ranked]:
        fold_of = splits.folds(pairs, FOLDS)
        folds = []
        for fold in np.unique(fold_of):
            rest, held = splits.apart(pairs, fold_of == fold)
            folds.append(_Fold(Trial(held, _QUERIES_PER_FOLD, self._rng), *self._count(rest)))
        for _ in range(rounds):
            made = list(self._threads(self._lesson, zip(folds, self._rng.spawn(len(folds)), strict=True)))
            learner = self._learner or Learner(np.concatenate([uses.features for _, uses in made]), self._rng)
            learner.study(made, _EPOCHS)
            self._learner = learner
            del made
            tick()
        counted, statistics = self._count(pairs)
        return counted, Ranked(statistics, learner.network, self._budget)

    def _count(self, pairs: Pairs) -> tuple[Counted, Array]:
        counts = counting.count(pairs, self._counter)
        votes, numbers = counting.votes_from(pairs, counting.best_rows(counts, self._min_count), self._usage.known)
        return Counted(votes, numbers, len(pairs.terms)), self._usage.statistics(pairs, counts, numbers)

    def _lesson(self, item: tuple[_Fold, np.random.Generator]) -> Lesson:
        fold, rng = item
        current = Ranked(fold.statistics, self._learner.network, self._budget) if self._learner else None
        return lessons.make(fold.trial, fold.counted, fold.statistics, current, rng)
