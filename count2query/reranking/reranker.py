"""Score (query, passage) pairs with a cross-encoder."""

import logging
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from count2query.execution.workers import Workers
from count2query.reranking import layout as layouts
from count2query.reranking.encoding import Encoder
from count2query.reranking.layout import DEFAULT_MODEL, Layout
from expander.errors import InputError, first_line, require
from expander.paths import Location

PRECISIONS = ("auto", "full", "int8")
log = logging.getLogger("count2query")
_TOKENS_AT_ONCE = {"cpu": 1024, "other": 32_768}  # on a CPU, few enough to stay in its cache


class Reranker:
    """A model in sentence-transformers' format, on a GPU if there is one.

    `precision="auto"` uses bfloat16 on a GPU that has it, and "int8" runs on the CPU.
    `layout` is needed only for an unknown model.
    """

    def __init__(
        self, model: Location = DEFAULT_MODEL, *, layout: str | Layout | None = None, precision: str = "auto",
        device: str | None = None, **loading: Any,
    ) -> None:  # fmt: skip
        require("sentence_transformers", "rerank")
        if precision not in PRECISIONS:
            raise InputError(f"there is no precision {precision!r}; choose {', '.join(PRECISIONS)}")
        import torch
        from sentence_transformers import CrossEncoder
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        device = _checked_device(device or ("cpu" if precision == "int8" else None))
        name = str(model)
        self.layout = layout if isinstance(layout, Layout) else layouts.of(name, layout)
        try:
            self.cross_encoder = CrossEncoder(name, device=device, max_length=self.layout.max_length, **loading)
        except Exception as error:  # transformers and the Hub raise many kinds
            raise layouts.unloadable(name, error) from error
        self.model: Any = self.cross_encoder.model
        self.model.eval()
        if self.cross_encoder.num_labels != 1 or len(self.cross_encoder) != 1:
            raise InputError(f"{name}: is not a classifier with one output; give a cross-encoder made for ranking")
        self.encoder = Encoder(self.cross_encoder.tokenizer, self.layout, self.cross_encoder.max_seq_length, name)
        self.model.float()
        self._name, self._in_8_bits, self._is_on_cpu = name, precision == "int8", self.model.device.type == "cpu"
        if self._in_8_bits and not self._is_on_cpu:
            raise InputError("--precision int8 is for a CPU, and --device is not one; leave out one of them")
        if precision == "auto" and not self._is_on_cpu and has_bfloat16(self.model.device):
            _narrow(self.model, torch.bfloat16)

    def score(
        self, queries: Sequence[str], passages: Sequence[str], bm25: Sequence[float] | None = None
    ) -> NDArray[np.float32]:
        """The raw logit of each pair. `bm25` is stock Anserini's score for it, which `rerank` works out for you."""
        import torch

        encodings = self.encoder.encode(queries, passages, bm25)
        if onnx := self._is_on_cpu and self._onnx_model:
            with Workers() as workers:
                logits = workers.map_here(lambda pair: onnx.run(self.encoder.padded([pair])).item(), encodings)
            return np.array(logits, np.float32)
        scores = np.empty(len(encodings), np.float32)
        tokens = _TOKENS_AT_ONCE.get(self.model.device.type, _TOKENS_AT_ONCE["other"])
        with torch.inference_mode():
            for batch in _batches(list(map(len, encodings)), tokens):
                scores[batch] = self.logits([encodings[i] for i in batch]).cpu().numpy()
        return scores

    def logits(self, encodings: Sequence[Any]) -> Any:
        import torch

        inputs = {
            name: torch.from_numpy(ids).to(self.model.device) for name, ids in self.encoder.padded(encodings).items()
        }
        return self.model(**inputs).logits[:, 0].float()

    @cached_property
    def _onnx_model(self) -> Any:
        """None for a model that cannot be exported, which torch then runs."""
        require("onnx", "rerank")
        from expander.neural.onnx_model import OnnxModel

        pairs = self.encoder.encode(
            ["rice", "how to boil rice"], ["a grain", "Boil it for twelve minutes. " * 4], [1, 12]
        )
        short, long = self.encoder.padded(pairs[:1]), self.encoder.padded(pairs[1:])
        try:
            return OnnxModel(
                self.model, lambda inputs: self.model(**inputs).logits[:, 0], short, long, in_8_bits=self._in_8_bits
            )
        except Exception as error:  # the exporter raises many kinds
            problem = f"{self._name}: does not run in ONNX Runtime ({first_line(error)})"
            if self._in_8_bits:
                raise InputError(f"{problem}; leave out --precision int8") from error
            log.warning("%s, so torch runs it, more slowly", problem)
            return None


def _checked_device(device: str | None) -> str | None:
    import torch

    try:
        torch.zeros(1, device=device)
    except Exception as error:  # torch raises many kinds
        problem = f"there is no device {device!r} here ({first_line(error)[:100]})"
        raise InputError(f"{problem}; leave out --device, or give one such as cpu, cuda or mps") from error
    return device


def has_bfloat16(device: Any) -> bool:
    import torch

    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device.type == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _narrow(model: Any, dtype: Any) -> None:
    """The encoder's layers only. The head stays at full precision, or close logits would tie."""
    layers: Any = getattr(model.base_model, "encoder", None)
    if not hasattr(layers, "layer"):
        return
    layers.layer.to(dtype)
    layers.layer[0].register_forward_pre_hook(lambda _, inputs: (inputs[0].to(dtype), *inputs[1:]))
    layers.layer[-1].register_forward_hook(lambda _, inputs, hidden: hidden.float())


def _batches(lengths: list[int], tokens: int) -> Iterator[list[int]]:
    """Pairs of like length, so that little is padding."""
    order = np.argsort(lengths, kind="stable")[::-1].tolist()
    start = 0
    while start < len(order):
        size = max(tokens // lengths[order[start]], 1)
        yield order[start : start + size]
        start += size
