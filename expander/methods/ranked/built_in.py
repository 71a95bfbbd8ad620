"""The networks for collections that have no labels, with an encoder and without. `python -m eval.network` fits them."""

from pathlib import Path

import numpy as np
import orjson

from expander.long_queries import LongQueryRule
from expander.methods.ranked.features import ALL_FEATURE_NAMES, FEATURE_NAMES
from expander.methods.ranked.network import HIDDEN, Network

# The best that `python -m eval.network --rules` finds. The network is fitted under it.
LONG_QUERIES = LongQueryRule(short=16, long=64, k1=3.0, b=0.75)
FILE = Path(__file__).with_suffix(".json")
ENCODER_FILE = FILE.with_stem("built_in_with_encoder")
_OUTPUT_NAMES = "weight", "use_chance"


def read(with_encoder: bool = False) -> Network:
    """A feature that the file does not name has no say."""
    saved = orjson.loads((ENCODER_FILE if with_encoder else FILE).read_bytes())
    names = ALL_FEATURE_NAMES if with_encoder else FEATURE_NAMES
    inputs = [saved["inputs"].get(name, [0] * HIDDEN) for name in names]
    outputs = [saved["outputs"][name] for name in _OUTPUT_NAMES]
    return Network.checked([np.transpose(inputs), saved["input_bias"], outputs, saved["output_bias"]])


def write(network: Network, path: Path) -> None:
    """A line for each feature or output, with a number for each hidden unit."""

    def numbers(values: np.ndarray) -> str:
        return f"[{', '.join(f'{value:.4g}' for value in values)}]"

    def by_name(names: tuple[str, ...], rows: np.ndarray) -> str:
        lines = [f'    "{name}": {numbers(row)}' for name, row in zip(names, rows, strict=True) if row.any()]
        return "{\n" + ",\n".join(lines) + "\n  }"

    parts = {
        "inputs": by_name(ALL_FEATURE_NAMES[: network.inputs.shape[1]], network.inputs.T),
        "input_bias": numbers(network.input_bias),
        "outputs": by_name(_OUTPUT_NAMES, network.outputs),
        "output_bias": numbers(network.output_bias),
    }
    path.write_text("{\n" + ",\n".join(f'  "{name}": {text}' for name, text in parts.items()) + "\n}\n")
