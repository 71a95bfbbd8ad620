"""A sentence-transformers model, run so that a passage's vector does not depend on the passages beside it."""

import hashlib
import logging
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import batched
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from sentence_transformers import SentenceTransformer
from transformers.utils.logging import disable_progress_bar

from expander.errors import InputError, first_line

type Tokens = dict[str, NDArray[np.int64]]  # the model's inputs, with a row for each text
type Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]

# A GPU rounds in another way for each shape of batch. So a passage's length alone decides the shape that it is in.
_GPU_ROWS, _GPU_LENGTH_STEP = 64, 32
_WORDS_AT_ONCE = 64
log = logging.getLogger("count2query")


class SentenceModel:
    """On a GPU if there is one, and otherwise in ONNX Runtime in 8 bits. Threads may share one."""

    def __init__(self, name: str, revision: str | None = None) -> None:
        disable_progress_bar()
        try:
            self._model = SentenceTransformer(name, revision=revision).float().eval()
        except Exception as error:  # transformers and the Hub raise many kinds
            problem = f"{name}: cannot load this encoder ({first_line(error)})"
            raise InputError(f"{problem}; give a sentence-transformers model's name or folder") from error
        self.name, self.revision = name, self._model.model_card_data.base_model_revision
        prompts = self._model.prompts
        default = prompts.get(self._model.default_prompt_name or "")
        self._query_prompt = prompts.get("query") or default
        self._passage_prompt = next(filter(None, map(prompts.get, ("document", "passage", "corpus"))), default)
        self._is_transformer = "attention_mask" in self._model.preprocess(["rice"])
        is_exportable = self._is_transformer and self._model.device.type == "cpu"
        self._onnx = self._exported() if is_exportable else None

    def digest(self) -> str:
        """Of the weights, which tell a model from one that was tuned from it."""
        digest = hashlib.sha256()
        for tensor in self._model.state_dict().values():
            digest.update(tensor.cpu().contiguous().numpy())
        return digest.hexdigest()

    def words(self, words: Sequence[str], mapper: Mapper) -> NDArray[np.float32]:
        """Each as a query. A table stores these once, so they may share batches."""
        if not self._onnx or self._pools_without_prompt:
            return np.asarray(self._model.encode_query(list(words), prompt=self._query_prompt, batch_size=512))
        tokens, _ = self._tokens(words, self._query_prompt)
        groups = _by_length(tokens, step=1, rows=_WORDS_AT_ONCE)
        return _in_order(groups, mapper(self._onnx.run, (_trimmed(tokens, rows) for rows in groups)))

    def passages(self, texts: Sequence[str], mapper: Mapper) -> NDArray[np.float32]:
        """The model sees each text up to its own limit."""
        if not self._is_transformer:  # such as static embeddings, which have no padding
            return np.asarray(self._model.encode_document(list(texts), prompt=self._passage_prompt))
        tokens, constants = self._tokens(texts, self._passage_prompt)
        if self._model.device.type == "cpu":
            run = self._onnx.run if self._onnx else lambda one: self._in_torch(one, constants)
            return np.concatenate(list(mapper(run, (_trimmed(tokens, [row]) for row in range(len(texts))))))
        groups = _by_length(tokens, _GPU_LENGTH_STEP, _GPU_ROWS)
        batches = (self._padded(_trimmed(tokens, np.resize(rows, _GPU_ROWS))) for rows in groups)
        return _in_order(groups, (self._in_torch(batch, constants) for batch in batches))

    @property
    def _pools_without_prompt(self) -> bool:
        """Then the exported model, which knows the length of the passages' prompt, does not serve queries."""
        return not all(getattr(module, "include_prompt", True) for module in self._model)

    def _tokens(self, texts: Sequence[str], prompt: str | None) -> tuple[Tokens, dict[str, Any]]:
        """The inputs that have a value for each token, and the others."""
        features = self._model.preprocess(list(texts), prompt=prompt)
        tokens = {name: value.numpy() for name, value in features.items() if getattr(value, "ndim", 0) == 2}
        return tokens, {name: value for name, value in features.items() if name not in tokens}

    def _padded(self, tokens: Tokens) -> Tokens:
        width = tokens["attention_mask"].shape[1]
        extra = min(-width % _GPU_LENGTH_STEP, max((self._model.max_seq_length or width) - width, 0))
        return {name: np.pad(values, [(0, 0), (0, extra)]) for name, values in tokens.items()}

    def _in_torch(self, tokens: Tokens, constants: dict[str, Any]) -> NDArray[np.float32]:
        inputs = {name: torch.from_numpy(values).to(self._model.device) for name, values in tokens.items()}
        with torch.inference_mode():
            return self._model(inputs | constants)["sentence_embedding"].cpu().numpy()

    def _exported(self) -> Any:
        from expander.neural.onnx_model import OnnxModel

        short, constants = self._tokens(["a grain"], self._passage_prompt)
        long, _ = self._tokens(["Boil the rice for twelve minutes. " * 4] * 2, self._passage_prompt)

        def forward(inputs: dict[str, torch.Tensor]) -> torch.Tensor:
            return self._model(inputs | constants)["sentence_embedding"]

        try:
            return OnnxModel(self._model, forward, short, long, in_8_bits=True)
        except Exception as error:  # the exporter raises many kinds
            log.warning(
                "%s: does not run in ONNX Runtime (%s), so torch runs it, more slowly", self.name, first_line(error)
            )
            return None


def _by_length(tokens: Tokens, step: int, rows: int) -> list[list[int]]:
    """Groups of at most so many rows, whose lengths round up to the same multiple of `step`."""
    alike = defaultdict(list)
    for row, length in enumerate(tokens["attention_mask"].sum(axis=1).tolist()):
        alike[-(-length // step)].append(row)
    return [list(group) for own in alike.values() for group in batched(own, rows, strict=False)]


def _trimmed(tokens: Tokens, rows: Any) -> Tokens:
    """Those rows, without the columns that are only padding."""
    is_used = tokens["attention_mask"][rows].any(axis=0)
    return {name: np.ascontiguousarray(values[rows][:, is_used]) for name, values in tokens.items()}


def _in_order(groups: list[list[int]], results: Iterable[NDArray[np.float32]]) -> NDArray[np.float32]:
    vectors = np.concatenate([result[: len(rows)] for rows, result in zip(groups, results, strict=True)])
    return vectors[np.argsort(np.concatenate(groups))]
