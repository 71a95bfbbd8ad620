"""Fit the network by gradient descent on a softmax ranking loss under the real score."""

from collections.abc import Sequence

import numpy as np

from expander.arrays import Array, row_places
from expander.ranked import model, score
from expander.ranked.lessons import Contests, Uses
from expander.ranked.network import CHANCE, WEIGHT, Network

_BATCH = 128
_RATE = 0.02
_DECAY = 0.1
_USE_WEIGHT = 0.05  # of the loss on the chance of use, beside the ranking loss
_USES_PER_CONTEST = 16

type Lesson = tuple[Contests, Uses]


class Learner:
    """The network over standardised features, the loss's sharpness, and Adam's averages for both."""

    def __init__(self, sample: Array, rng: np.random.Generator) -> None:
        self._rng = rng
        self._mean = sample.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._spread = np.maximum(sample.std(axis=0, dtype=np.float64), 0.1).astype(np.float32)
        self._network, self._log_sharpness = Network.random(rng), np.zeros(1, np.float32)
        self.parameters = [*self._network, self._log_sharpness]
        self._averages = [np.zeros((2, *array.shape), np.float32) for array in self.parameters]
        self._steps = 0

    @property
    def network(self) -> Network:
        return self._network.for_raw_features(self._mean, self._spread)

    def study(self, lessons: Sequence[Lesson], epochs: int) -> None:
        batches = [
            (lesson, chosen)
            for _ in range(epochs)
            for lesson in lessons
            for chosen in np.array_split(self._rng.permutation(lesson[0].size), lesson[0].size // _BATCH + 1)
        ]
        for done, turn in enumerate(self._rng.permutation(len(batches))):
            (contests, uses), chosen = batches[turn]
            self._step(self.gradient(contests, uses, chosen)[1], _RATE * (1 - done / len(batches)))

    def gradient(self, contests: Contests, uses: Uses, chosen: Array) -> tuple[float, list[Array]]:
        """The ranking loss of some contests, and its gradient with that of the chance of use added."""
        entrants, starts = row_places(contests.entrants, chosen)
        matches, ends = row_places(contests.matches, entrants)
        sampled = self._rng.integers(len(uses.used), size=_USES_PER_CONTEST * len(chosen) if len(uses.used) else 0)
        rows = np.concatenate([contests.features[matches], uses.features[sampled]], dtype=np.float32)
        rows -= self._mean
        rows /= self._spread
        outputs, hidden = self._network.trace(rows)
        weight, chance = outputs[WEIGHT, : len(matches)], outputs[CHANCE, len(matches) :]

        owner = np.repeat(np.arange(len(entrants)), np.diff(ends))
        contest = np.repeat(np.arange(len(chosen)), np.diff(starts))
        part = score.saturated(model.SCALE * weight, contests.half[entrants][owner])
        sharpness = np.exp(self._log_sharpness)
        logits = sharpness * (
            contests.fixed[entrants] + np.bincount(owner, contests.idf[matches] * part, len(entrants))
        )
        logits -= np.maximum.reduceat(logits, starts[:-1])[contest]
        belief = np.exp(logits) * contests.stands_for[entrants]
        belief /= np.bincount(contest, belief)[contest]
        loss = -np.log(belief[starts[:-1]] + 1e-30).mean()
        belief[starts[:-1]] -= 1
        by_score = belief / len(chosen)

        by_logit = np.zeros_like(outputs)
        by_part = sharpness * by_score[owner] * contests.idf[matches]
        by_logit[WEIGHT, : len(matches)] = by_part * part * (1 - part) * (1 - weight)
        error = (chance - uses.used[sampled]) * uses.stands_for[sampled]
        by_logit[CHANCE, len(matches) :] = _USE_WEIGHT * error / len(chosen)
        return float(loss), [*self._network.gradient(rows, hidden, by_logit), np.array([by_score @ logits])]

    def _step(self, gradients: list[Array], rate: float) -> None:
        self._steps += 1
        for parameter, gradient, (mean, square) in zip(self.parameters, gradients, self._averages, strict=True):
            mean += 0.1 * (gradient - mean)
            square += 0.01 * (gradient**2 - square)
            if parameter.ndim == 2:
                parameter *= 1 - rate * _DECAY
            parameter -= rate * mean / (1 - 0.9**self._steps) / (np.sqrt(square / (1 - 0.99**self._steps)) + 1e-8)
