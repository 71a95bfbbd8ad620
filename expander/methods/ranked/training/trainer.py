"""Train a ranked table: count, find the wrong answers that rank highest, fit the network, and again.

A query would give its own passage away through statistics that were counted with it. So the pairs are cut into
folds, and a fold's queries meet only features that were counted on the other folds. That is cross-fitting.
"""

from typing import NamedTuple

import numpy as np

from expander.methods.counts import counting
from expander.methods.ranked.lexicon import Lexicon
from expander.methods.ranked.method import NEW_TERMS, RankedMethod
from expander.methods.ranked.training import examples
from expander.methods.ranked.training.examples import CountedTable, TrainingExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.term_statistics import StatisticsCounter
from expander.methods.ranked.vectors import TermVectors
from expander.methods.trainer import DEFAULT_BUDGET, Trainer, TrainingHooks, TrainingOptions
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.pairs import TrainingPairs
from expander.training.term_mapping import TermMapping

FOLDS = 5
_QUERIES_PER_FOLD = 8000
_ROUNDS_FROM_SCRATCH, _ROUNDS_TO_REFINE = 2, 1
_EPOCHS_PER_ROUND = 5


class _Fold(NamedTuple):
    held_out: HeldOutSet
    table: CountedTable  # counted without the fold. Its wrong answers use that table too, as in real use.


class RankedTrainer(Trainer):
    """Keeps its network from one call of `train` to the next, so a second call with more pairs refines it."""

    learns_to_rank = True

    def __init__(self, pairs: TrainingPairs, options: TrainingOptions, hooks: TrainingHooks) -> None:
        super().__init__(pairs, options, hooks)
        self._statistics = StatisticsCounter(pairs)
        self._budget = options.budget or DEFAULT_BUDGET
        # The network learns how far to trust thin evidence, so the count rises only to keep a large table small.
        self._min_count = options.min_count or min(2 + pairs.size // 150_000, counting.MIN_COUNT)
        self._rng = np.random.default_rng(options.seed)
        self._fitter: NetworkFitter | None = None

    def train(self, pairs: TrainingPairs) -> tuple[RankedMethod, TermMapping]:
        fold_of_pair = splits.folds(pairs, FOLDS)
        folds = []
        for number in np.unique(fold_of_pair):
            rest, held = splits.hold_out(pairs, fold_of_pair == number)
            folds.append(_Fold(HeldOutSet(held, _QUERIES_PER_FOLD, self._rng), self._count(rest)))
        for _ in range(_ROUNDS_TO_REFINE if self._fitter else _ROUNDS_FROM_SCRATCH):
            fitter = self._fit_one_round(folds)
            self.hooks.on_round()
        table = self._count(pairs)
        return table.with_network(fitter.network, self._budget), table.mapping

    def _fit_one_round(self, folds: list[_Fold]) -> NetworkFitter:
        seeded_folds = zip(folds, self._rng.spawn(len(folds)), strict=True)
        made: list[TrainingExamples] = list(self.hooks.map_here(self._examples, seeded_folds))
        if self._fitter is None:
            self._fitter = NetworkFitter(np.concatenate([fold.uses.features for fold in made]), self._rng)
        self._fitter.fit(made, _EPOCHS_PER_ROUND)
        return self._fitter

    def _count(self, pairs: TrainingPairs) -> CountedTable:
        counts = counting.count(pairs, self.hooks.map_anywhere)
        rows = counting.best_rows(counts, self._min_count)
        votes, mapping = counting.votes_from(pairs, rows, self._statistics.known_terms)
        statistics = self._statistics.count(pairs, counts, mapping.training_numbers)
        lexicon = Lexicon(statistics, TermVectors.none(), float(pairs.passages.lengths.mean()))
        return CountedTable(votes, lexicon, NEW_TERMS, mapping)

    def _examples(self, seeded_fold: tuple[_Fold, np.random.Generator]) -> TrainingExamples:
        (held_out, table), rng = seeded_fold
        current = table.with_network(self._fitter.network, self._budget) if self._fitter else None
        return examples.make(held_out, table, current, rng)
