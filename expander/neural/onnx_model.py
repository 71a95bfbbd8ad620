"""A torch model in ONNX Runtime, which on most CPUs is faster, and in 8 bits faster still."""

import io
import logging
import tempfile
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, redirect_stdout
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import torch
from numpy.typing import NDArray
from onnx import TensorProto

type Inputs = Mapping[str, NDArray[Any]]
type Forward = Callable[[dict[str, torch.Tensor]], torch.Tensor]

_TOLERANCE = 1e-3


class _ByPosition(torch.nn.Module):
    """The exporter passes inputs by position."""

    def __init__(self, model: Any, forward: Forward, names: list[str]) -> None:
        super().__init__()
        self.model, self._forward, self._names = model, forward, names

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self._forward(dict(zip(self._names, inputs, strict=True)))


class OnnxModel:
    """Threads may share one. In 8 bits the rows of a batch affect each other, so give it one text at a time."""

    def __init__(self, model: Any, forward: Forward, short: Inputs, long: Inputs, *, in_8_bits: bool) -> None:
        """Exporting follows `forward` through the `short` input, so the result is checked on one of another shape."""
        module = _ByPosition(model, forward, list(short)).eval()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "model.onnx")
            _export(module, short, path)
            path = _fused(path) if in_8_bits else path
            self._session = _session(path)
            with torch.inference_mode():
                expected = module(*map(torch.from_numpy, long.values())).numpy()
            if not np.allclose(self.run(long), expected, _TOLERANCE, _TOLERANCE):
                raise ValueError("its exported form gives other values")
            if in_8_bits:
                self._session = _session(_quantised(path))

    def run(self, inputs: Inputs) -> NDArray[np.float32]:
        used = {argument.name: inputs[argument.name] for argument in self._session.get_inputs()}
        return self._session.run(None, used)[0]


def _export(module: _ByPosition, example: Inputs, path: Path) -> None:
    for part in module.model.modules():
        if hasattr(part, "set_attn_implementation"):
            part.set_attn_implementation("eager")  # in which ONNX Runtime recognises attention
    tensors, axes = tuple(map(torch.from_numpy, example.values())), {name: {0: "rows", 1: "tokens"} for name in example}
    with warnings.catch_warnings(action="ignore"):  # that tracing may miss a branch, which is what the check is for
        torch.onnx.export(module, tensors, path, input_names=list(example), dynamic_axes=axes, dynamo=False)


def _fused(path: Path) -> Path:
    """ONNX Runtime joins steps by itself, but misses some once they are quantised."""
    from onnxruntime.transformers.optimizer import optimize_model

    target = path.with_name("fused.onnx")
    with _quiet():
        optimize_model(str(path), opt_level=0).save_model_to_file(str(target), use_external_data_format=True)
    return target


def _quantised(path: Path) -> Path:
    from onnxruntime.quantization import quantize_dynamic

    target = path.with_name("quantised.onnx")
    # With the full range of weights, sums overflow on processors that lack VNNI.
    options: dict[str, Any] = {"per_channel": True, "reduce_range": True, "use_external_data_format": True}
    options["extra_options"] = {"DefaultTensorType": TensorProto.FLOAT}  # which fused steps do not state
    with _quiet():
        quantize_dynamic(path, target, op_types_to_quantize=["MatMul"], **options)
    return target


@contextmanager
def _quiet() -> Iterator[None]:
    """These tools print and log advice, and set up the root logger on the way."""
    root = logging.getLogger()
    handlers, disabled = list(root.handlers), root.manager.disable
    logging.disable(logging.WARNING)
    try:
        with redirect_stdout(io.StringIO()):
            yield
    finally:
        logging.disable(disabled)
        root.handlers = handlers


def _session(path: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # each thread has its own text, which scales better
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
