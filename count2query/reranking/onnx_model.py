"""A cross-encoder in ONNX Runtime, which on a CPU is nearly twice as fast as torch, and in 8 bits four times."""

import logging
import tempfile
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch

from expander.kernels.arrays import Array

type Inputs = Mapping[str, Array]

_TOLERANCE = 1e-3


class _Logit(torch.nn.Module):
    """The exporter passes inputs by position."""

    def __init__(self, model: Any, names: list[str]) -> None:
        super().__init__()
        self.model, self._names = model, names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self._names, inputs, strict=True))).logits[:, 0]


class OnnxModel:
    """Threads may share one. It scores one pair at a time, so nothing is padding, and no pair affects another."""

    def __init__(self, model: Any, short: Inputs, long: Inputs, in_8_bits: bool) -> None:
        """Exporting follows the model through one pair, so the result is checked on a pair of another length."""
        module = _Logit(model, list(short)).eval()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            _export(module, short, path)
            self._session = _session(path)
            with torch.inference_mode():
                expected = module(*map(torch.from_numpy, long.values())).item()
            if not np.isclose(self.logit(long), expected, _TOLERANCE, _TOLERANCE):
                raise ValueError("its exported form gives other scores")
            if in_8_bits:
                self._session = _session(_quantised(path))

    def logit(self, pair: Inputs) -> float:
        used = {argument.name: pair[argument.name] for argument in self._session.get_inputs()}
        return self._session.run(None, used)[0].item()


def _export(module: _Logit, example: Inputs, path: Path) -> None:
    module.model.set_attn_implementation("eager")  # in which ONNX Runtime recognises attention
    tensors, lengths = tuple(map(torch.from_numpy, example.values())), {name: {1: "tokens"} for name in example}
    with warnings.catch_warnings(action="ignore"):  # that tracing may miss a branch, which is what the check is for
        torch.onnx.export(module, tensors, path, input_names=list(example), dynamic_axes=lengths, dynamo=False)


def _quantised(path: Path) -> Path:
    from onnxruntime.quantization import quantize_dynamic

    def quiet(record: logging.LogRecord) -> bool:
        return False

    target, root = path.with_name("quantised.onnx"), logging.getLogger()
    handlers = list(root.handlers)
    root.addFilter(quiet)  # it logs advice to the root logger, and sets that up on the way
    try:
        # With the full range of weights, sums overflow on processors that lack VNNI.
        options: dict[str, Any] = {"per_channel": True, "reduce_range": True, "use_external_data_format": True}
        quantize_dynamic(path, target, op_types_to_quantize=["MatMul"], **options)
    finally:
        root.removeFilter(quiet)
        root.handlers = handlers
    return target


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each thread has its own pair, which scales better
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
