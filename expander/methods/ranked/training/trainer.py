"""Train a ranked table: start from the one with no labels, count the pairs, and fit the network to its mistakes.

A query would give its own passage away through statistics that were counted with it. So the pairs are cut into
folds, and a fold's queries meet only features that were counted on the other folds. That is cross-fitting.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from expander.methods.counts import counting
from expander.methods.ranked.method import LongDocuments, RankedMethod
from expander.methods.ranked.training import examples, unlabelled
from expander.methods.ranked.training.examples import TrainingExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.term_statistics import StatisticsCounter
from expander.methods.trainer import Trainer, TrainingHooks, TrainingOptions
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.pairs import TrainingPairs
from expander.training.term_mapping import TermMapping

FOLDS = 5
_VOTED_TERMS = 30
_QUERIES_PER_FOLD = 8000
_FIRST_ROUNDS, _ROUNDS_TO_REFINE = 2, 1
# Few queries make few steps of an epoch, after which the network is still far from where it is going.
_FEWEST_EPOCHS, _MOST_EPOCHS, _QUERIES_PER_ROUND = 5, 15, 30_000
# A long document may be one among short ones, or in a collection of its like, whose mean length the table does not
# know. Taking it to be four times the mean ranks well in both cases. This is a logarithm to base 2.
_LONG_RELATIVE_LENGTH = 2


class _Fold(NamedTuple):
    held_out: HeldOutSet
    method: RankedMethod  # counted without the fold. Its wrong answers use that table too, as in real use.
    mapping: TermMapping


class RankedTrainer(Trainer):
    """Keeps its network from one call of `train` to the next, so a second call with more pairs refines it."""

    learns_to_rank = True

    def __init__(self, pairs: TrainingPairs, options: TrainingOptions, hooks: TrainingHooks) -> None:
        super().__init__(pairs, options, hooks)
        sample = pairs.passages.take(pairs.sample)
        self.sample = unlabelled.describe(sample, pairs.terms, options, hooks.map_here, pairs.embeddings)
        self._statistics = StatisticsCounter(pairs, self.sample.statistics, self.sample.passages)
        # The network learns how far to trust thin evidence, so the count rises only to keep a large table small.
        self._min_count = options.min_count or min(2 + pairs.size // 150_000, counting.MIN_COUNT)
        self._rng = np.random.default_rng(options.seed)
        self._fitter: NetworkFitter | None = None

    def train(self, pairs: TrainingPairs) -> tuple[RankedMethod, TermMapping]:
        fold_of_pair = splits.folds(pairs, FOLDS)
        folds = []
        for number in np.unique(fold_of_pair):
            rest, held = splits.hold_out(pairs, fold_of_pair == number)
            folds.append(_Fold(HeldOutSet(held, _QUERIES_PER_FOLD, self._rng), *self._count(rest)))
        for _ in range(_ROUNDS_TO_REFINE if self._fitter else _FIRST_ROUNDS):
            fitter = self._fit_one_round(folds)
            self.hooks.on_round()
        method, mapping = self._count(pairs)
        return replace(method, network=fitter.network), mapping

    def _fit_one_round(self, folds: list[_Fold]) -> NetworkFitter:
        seeded_folds = zip(folds, self._rng.spawn(len(folds)), strict=True)
        made: list[TrainingExamples] = list(self.hooks.map_here(self._examples, seeded_folds))
        if self._fitter is None:
            self._fitter = NetworkFitter(np.concatenate([fold.uses.features for fold in made]), self._rng)
            self._fitter.start_from(folds[0].method.network, made)
        epochs = _QUERIES_PER_ROUND // sum(fold.ranking.lists for fold in made)
        self._fitter.fit(made, min(max(epochs, _FEWEST_EPOCHS), _MOST_EPOCHS))
        return self._fitter

    def _count(self, pairs: TrainingPairs) -> tuple[RankedMethod, TermMapping]:
        """With the built-in network."""
        rows = counting.best_rows(counting.count(pairs, self.hooks.map_anywhere), self._min_count)
        votes, mapping = counting.votes_from(pairs, rows, [*self.sample.wanted_terms, self._statistics.known_terms])
        statistics = self._statistics.count(pairs, mapping.training_numbers)
        method = self.sample.method(votes, mapping, statistics, _VOTED_TERMS)
        # Well past the training data's own, since the two networks' weights do not mix well in one ranking.
        longest = 2 * int(np.percentile(pairs.passages.lengths, 99.9))
        for_long = method.network.with_constant("log_relative_length", _LONG_RELATIVE_LENGTH)
        return replace(method, long_documents=LongDocuments(longest, for_long)), mapping

    def _examples(self, seeded_fold: tuple[_Fold, np.random.Generator]) -> TrainingExamples:
        (held_out, method, mapping), rng = seeded_fold
        if self._fitter:
            method = replace(method, network=self._fitter.network)
        return examples.make(held_out, method, mapping, self._fitter is None, rng)
