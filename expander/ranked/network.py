"""One hidden layer with two outputs: a candidate's weight, and the chance that a query uses it."""

from typing import Any, NamedTuple

import numpy as np

from expander.arrays import Array, kernel
from expander.ranked.features import FEATURES, LANES

HIDDEN = 32
WEIGHT, CHANCE = range(2)


class Network(NamedTuple):
    inputs: Array  # (HIDDEN, FEATURES)
    input_bias: Array
    outputs: Array  # (2, HIDDEN)
    output_bias: Array

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Network":
        """For standardised features. It starts by giving every candidate a small weight."""
        inputs, outputs = rng.normal(0, FEATURES**-0.5, (HIDDEN, FEATURES)), rng.normal(0, 0.01, (2, HIDDEN))
        return cls.checked([inputs, np.zeros(HIDDEN), outputs, [-3, -3]])

    @classmethod
    def checked(cls, values: list[Any]) -> "Network":
        network = cls(*(np.array(value, np.float32) for value in values))
        if [array.shape for array in network] != [(HIDDEN, FEATURES), (HIDDEN,), (2, HIDDEN), (2,)]:
            raise ValueError("the network has the wrong shape")
        return network

    def for_raw_features(self, mean: Array, spread: Array) -> "Network":
        inputs = self.inputs / spread
        return Network.checked([inputs, self.input_bias - inputs @ mean, self.outputs, self.output_bias])

    def apply(self, blocks: Array) -> Array:
        """Both outputs, in (0, 1), for each candidate. A candidate's do not depend on the rest of the batch."""
        logits = np.empty((2, len(blocks) * LANES), np.float32)
        _apply(blocks.reshape(-1), *self, logits[WEIGHT], logits[CHANCE])
        return squash(logits)

    def trace(self, rows: Array) -> tuple[Array, Array]:
        """`apply` for fitting: it also returns the hidden layer, which `gradient` needs."""
        hidden = np.maximum(rows @ self.inputs.T + self.input_bias, 0)
        return squash(self.outputs @ hidden.T + self.output_bias[:, None]), hidden

    def gradient(self, rows: Array, hidden: Array, by_logit: Array) -> "Network":
        by_hidden = by_logit.T @ self.outputs
        by_hidden *= hidden > 0
        ones = np.ones(len(rows), np.float32)
        return Network(by_hidden.T @ rows, ones @ by_hidden, by_logit @ hidden, by_logit @ ones)


def squash(logits: Array) -> Array:
    """The logistic function, in place."""
    np.exp(np.minimum(np.negative(logits, out=logits), 60, out=logits), out=logits)
    logits += 1
    return np.reciprocal(logits, out=logits)


@kernel
def _apply(
    blocks: Array, inputs: Array, input_bias: Array, outputs: Array, output_bias: Array, weight: Array, chance: Array
) -> None:
    for block in range(len(weight) // LANES):
        features = blocks[block * FEATURES * LANES :]
        weights, chances = weight[block * LANES :], chance[block * LANES :]
        for lane in range(LANES):
            weights[lane], chances[lane] = output_bias[WEIGHT], output_bias[CHANCE]
        for unit in range(HIDDEN):
            row, bias = inputs[unit], input_bias[unit]
            to_weight, to_chance = outputs[WEIGHT, unit], outputs[CHANCE, unit]
            for lane in range(LANES):
                total = bias
                for feature in range(FEATURES):
                    total += row[feature] * features[feature * LANES + lane]
                total = max(total, np.float32(0))
                weights[lane] += to_weight * total
                chances[lane] += to_chance * total
