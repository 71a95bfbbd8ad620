"""One hidden layer of ReLUs, and two sigmoid outputs: a candidate's weight, and the chance that a query uses it."""

from typing import Any, NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Float32Rows, Float32s, aligned
from expander.kernels.compiling import inlined, kernel, side_kernel
from expander.methods.ranked.features import ALL_FEATURES, FEATURE_NAMES, FEATURES, LANES

HIDDEN = 32
WEIGHT, USE_CHANCE = range(2)  # the outputs


class Network(NamedTuple):
    inputs: Array  # (HIDDEN, FEATURES), or ALL_FEATURES with an encoder
    input_bias: Array
    outputs: Array  # (2, HIDDEN)
    output_bias: Array

    @classmethod
    def random(cls, features: int, rng: np.random.Generator) -> Network:
        """For standardised features. It starts by giving every candidate a small weight."""
        inputs, outputs = rng.normal(0, features**-0.5, (HIDDEN, features)), rng.normal(0, 0.01, (2, HIDDEN))
        return cls.checked([inputs, np.zeros(HIDDEN), outputs, [-3, -3]])

    @classmethod
    def checked(cls, values: list[Any]) -> Network:
        network = cls(*(np.array(value, np.float32, order="C") for value in values))
        inputs, *others = (array.shape for array in network)
        if inputs not in ((HIDDEN, FEATURES), (HIDDEN, ALL_FEATURES)) or others != [(HIDDEN,), (2, HIDDEN), (2,)]:
            raise ValueError("the network has the wrong shape")
        return network

    def for_raw_features(self, mean: Array, deviation: Array) -> Network:
        """This network, which takes standardised features, with the standardising folded into its first layer."""
        inputs = self.inputs / deviation
        return Network.checked([inputs, self.input_bias - inputs @ mean, self.outputs, self.output_bias])

    def for_standardised_features(self, mean: Array, deviation: Array) -> Network:
        """The inverse of `for_raw_features`."""
        return self.for_raw_features(-mean / deviation, 1 / deviation)

    def with_constant(self, feature: str, value: float) -> Network:
        """A network that takes the `feature` to have this value for every candidate."""
        column, inputs = FEATURE_NAMES.index(feature), self.inputs.copy()
        input_bias = self.input_bias + value * inputs[:, column]
        inputs[:, column] = 0
        return Network.checked([inputs, input_bias, self.outputs, self.output_bias])

    def predict(self, blocks: Array) -> Array:
        """Both outputs for each candidate. Unlike a matrix product's, its rounding does not depend on the batch."""
        logits = aligned((2, len(blocks) * LANES), np.float32)
        predict = _predict if blocks.shape[1] == FEATURES else _predict_with_encoder
        predict(blocks.reshape(-1), *self, logits[WEIGHT], logits[USE_CHANCE])
        return _sigmoid_in_place(logits)

    def forward(self, rows: Array) -> tuple[Array, Array]:
        """`predict` for fitting: it also returns the hidden layer, which `backward` needs."""
        hidden = np.maximum(rows @ self.inputs.T + self.input_bias, 0)
        return _sigmoid_in_place(self.outputs @ hidden.T + self.output_bias[:, None]), hidden

    def backward(self, rows: Array, hidden: Array, logit_gradient: Array) -> Network:
        """The gradient of a loss by each parameter, given its gradient by each output before the sigmoid."""
        hidden_gradient = logit_gradient.T @ self.outputs
        hidden_gradient *= hidden > 0
        ones = np.ones(len(rows), np.float32)
        return Network(hidden_gradient.T @ rows, ones @ hidden_gradient, logit_gradient @ hidden, logit_gradient @ ones)


def _sigmoid_in_place(values: Array) -> Array:
    np.negative(values, out=values)
    np.minimum(values, 60, out=values)  # so that the exponential cannot overflow
    np.exp(values, out=values)
    values += 1
    return np.reciprocal(values, out=values)


@kernel
def _predict(
    blocks: Float32s, inputs: Float32Rows, input_bias: Float32s, outputs: Float32Rows, output_bias: Float32s,
    weight: Float32s, chance: Float32s,
) -> None:  # fmt: skip
    _run(FEATURES, blocks, inputs, input_bias, outputs, output_bias, weight, chance)


@side_kernel
def _predict_with_encoder(
    blocks: Float32s, inputs: Float32Rows, input_bias: Float32s, outputs: Float32Rows, output_bias: Float32s,
    weight: Float32s, chance: Float32s,
) -> None:  # fmt: skip
    _run(ALL_FEATURES, blocks, inputs, input_bias, outputs, output_bias, weight, chance)


@inlined
def _run(
    feature_count: int, blocks: Array, inputs: Array, input_bias: Array, outputs: Array, output_bias: Array,
    weight: Array, chance: Array,
) -> None:  # fmt: skip
    """Only a constant `feature_count` gives vector code, which is why there is a kernel for each."""
    for block in range(len(weight) // LANES):
        features = blocks[block * feature_count * LANES :]
        weights, chances = weight[block * LANES :], chance[block * LANES :]
        for lane in range(LANES):
            weights[lane], chances[lane] = output_bias[WEIGHT], output_bias[USE_CHANCE]
        for unit in range(HIDDEN):
            row, bias = inputs[unit], input_bias[unit]
            to_weight, to_chance = outputs[WEIGHT, unit], outputs[USE_CHANCE, unit]
            for lane in range(LANES):  # this is the loop that becomes vector code
                activation = bias
                for feature in range(feature_count):
                    activation += row[feature] * features[feature * LANES + lane]
                activation = max(activation, np.float32(0))
                weights[lane] += to_weight * activation
                chances[lane] += to_chance * activation
