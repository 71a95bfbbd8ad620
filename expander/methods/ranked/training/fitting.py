"""Fit the network by minibatch gradient descent, with Adam and weight decay."""

from collections.abc import Sequence

import numpy as np

from expander.kernels.arrays import Array
from expander.methods.ranked.network import USE_CHANCE, WEIGHT, Network
from expander.methods.ranked.training.examples import TrainingExamples
from expander.methods.ranked.training.loss import Minibatch, best_sharpness, ranking_loss, use_loss

_LISTS_PER_MINIBATCH = 128
_USES_PER_LIST = 16
_LEARNING_RATE = 0.02  # at the start of a round; it falls to 0 in a straight line
_WEIGHT_DECAY = 0.1
_QUERIES_WORTH_OF_START = 1500  # fewer queries than this pull the network less than its start does
_MAX_DECAY = 10
_LISTS_FOR_SHARPNESS = 500
_MEAN_RATE, _SQUARE_RATE = 0.1, 0.01  # Adam's 1 - beta1 and 1 - beta2


class NetworkFitter:
    """Holds the network over standardised features, the softmax's sharpness, and Adam's averages for both."""

    def __init__(self, sample_features: Array, rng: np.random.Generator, decay: float = _WEIGHT_DECAY) -> None:
        self._rng = rng
        self._mean = sample_features.mean(axis=0, dtype=np.float64).astype(np.float32)
        self._deviation = np.maximum(sample_features.std(axis=0, dtype=np.float64), 0.1).astype(np.float32)
        self._network, self._log_sharpness = Network.random(len(self._mean), rng), np.zeros(1, np.float32)
        self.parameters = [*self._network, self._log_sharpness]
        self._averages = [np.zeros((2, *array.shape), np.float32) for array in self.parameters]
        self._steps = 0
        # The weights decay towards these.
        self._anchors, self._decay = [np.zeros_like(array) for array in self.parameters], decay

    @property
    def network(self) -> Network:
        return self._network.for_raw_features(self._mean, self._deviation)

    def start_from(self, network: Network, folds: Sequence[TrainingExamples]) -> None:
        """Begin at `network`, and stay the nearer to it the fewer queries the `folds` have."""
        standardised = network.for_standardised_features(self._mean, self._deviation)
        for parameter, anchor, start in zip(self.parameters, self._anchors, standardised, strict=False):
            parameter[:] = anchor[:] = start
        queries = sum(fold.ranking.lists for fold in folds)
        self._decay = min(max(_QUERIES_WORTH_OF_START / queries, _WEIGHT_DECAY), _MAX_DECAY)

        ranking, uses = folds[0]
        some = Minibatch.of(ranking, np.arange(min(ranking.lists, _LISTS_FOR_SHARPNESS)), uses, np.arange(0)).ranking
        outputs, _ = network.forward(some.match_features.astype(np.float32))
        self._log_sharpness[:] = np.log(best_sharpness(some, outputs[WEIGHT]))

    def fit(self, folds: Sequence[TrainingExamples], epochs: int) -> None:
        schedule = []
        for _ in range(epochs):
            for fold in folds:
                shuffled = self._rng.permutation(fold.ranking.lists)
                for lists in np.array_split(shuffled, len(shuffled) // _LISTS_PER_MINIBATCH + 1):
                    schedule.append((fold, lists))
        for done, turn in enumerate(self._rng.permutation(len(schedule))):
            (ranking, uses), lists = schedule[turn]
            use_rows = self._rng.integers(len(uses.used), size=_USES_PER_LIST * len(lists) if len(uses.used) else 0)
            _, gradients = self.loss_and_gradients(Minibatch.of(ranking, lists, uses, use_rows))
            self._adam_step(gradients, _LEARNING_RATE * (1 - done / len(schedule)))

    def loss_and_gradients(self, batch: Minibatch) -> tuple[float, list[Array]]:
        """There is a gradient for each of `parameters`."""
        rows = np.concatenate([batch.ranking.match_features, batch.uses.features], dtype=np.float32)
        rows -= self._mean
        rows /= self._deviation
        outputs, hidden = self._network.forward(rows)

        # The rows of the matches train the first output, and the other rows the second.
        matches = len(batch.ranking.match_idf)
        logit_gradient = np.zeros_like(outputs)
        of_ranking, logit_gradient[WEIGHT, :matches], sharpness_gradient = ranking_loss(
            batch.ranking, outputs[WEIGHT, :matches], np.exp(self._log_sharpness)
        )
        of_uses, logit_gradient[USE_CHANCE, matches:] = use_loss(
            batch.uses, outputs[USE_CHANCE, matches:], batch.ranking.lists
        )
        return of_ranking + of_uses, [*self._network.backward(rows, hidden, logit_gradient), sharpness_gradient]

    def _adam_step(self, gradients: list[Array], rate: float) -> None:
        self._steps += 1
        mean_correction = 1 - (1 - _MEAN_RATE) ** self._steps
        square_correction = 1 - (1 - _SQUARE_RATE) ** self._steps
        each_parameter = zip(self.parameters, gradients, self._averages, self._anchors, strict=True)
        for parameter, gradient, (mean, square), anchor in each_parameter:
            mean += _MEAN_RATE * (gradient - mean)
            square += _SQUARE_RATE * (gradient**2 - square)
            if parameter.ndim == 2:  # biases do not decay
                parameter -= rate * self._decay * (parameter - anchor)
            parameter -= rate * mean / mean_correction / (np.sqrt(square / square_correction) + 1e-8)
