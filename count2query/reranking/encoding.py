"""Pairs to token ids."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from tokenizers import Encoding, Tokenizer

from count2query.reranking.layout import Layout
from expander.analysis.analyzer import encodable
from expander.errors import InputError

_MIN_LENGTH = 32


class Encoder:
    """Each piece is tokenised on its own, so a typed `[SEP]` stays text and only query and passage are ever cut."""

    def __init__(self, tokenizer: Any, layout: Layout, max_length: int, name: str) -> None:
        self._layout, self._padding, self._names = layout, tokenizer.pad_token_id or 0, tokenizer.model_input_names
        self._text, self._joiner = (Tokenizer.from_str(tokenizer.backend_tokenizer.to_str()) for _ in range(2))
        for copy in self._text, self._joiner:
            copy.no_truncation()
            copy.no_padding()
        self._separator = self._text.encode(tokenizer.sep_token or "", add_special_tokens=False)
        self._text.encode_special_tokens = True
        self._joiner.enable_truncation(max(max_length, _MIN_LENGTH))
        self._check(tokenizer, name)

    def encode(self, queries: Sequence[str], passages: Sequence[str], bm25: Sequence[float] | None) -> list[Encoding]:
        firsts, seconds = self._pieces(queries), self._pieces(passages)
        if self._layout.with_score:
            if bm25 is None:
                raise InputError("this model reads the BM25 score; give one for each passage")
            numbers = self._pieces([str(self._layout.number(score)) for score in bm25])
            firsts = [Encoding.merge([n, self._separator, query]) for n, query in zip(numbers, firsts, strict=True)]
        return [self._joiner.post_process(first, second) for first, second in zip(firsts, seconds, strict=True)]

    def padded(self, encodings: Sequence[Encoding]) -> dict[str, Any]:
        """The model's inputs, as arrays."""
        ids, types, mask = np.zeros((3, len(encodings), max(map(len, encodings))), np.int64)
        ids[:] = self._padding
        for row, encoding in enumerate(encodings):
            size = len(encoding)
            ids[row, :size], types[row, :size], mask[row, :size] = encoding.ids, encoding.type_ids, 1
        inputs = {"input_ids": ids, "token_type_ids": types, "attention_mask": mask}
        return {name: inputs[name] for name in self._names if name in inputs}

    def _pieces(self, texts: Sequence[str]) -> list[Encoding]:
        # Far more than any model reads, and it spares tokenising a whole book.
        cut = [encodable(text[:50_000]) for text in texts]
        return self._text.encode_batch(cut, add_special_tokens=False)

    def _check(self, tokenizer: Any, name: str) -> None:
        query, passage = "what is rice", "a grain"
        ours = self.padded(self.encode([query], [passage], [12.5]))
        first = f"{self._layout.number(12.5)} [SEP] {query}" if self._layout.with_score else query
        theirs = tokenizer(first, passage)
        separators = ours["input_ids"][0].tolist().count(tokenizer.sep_token_id)
        if any(ids[0].tolist() != theirs[key] for key, ids in ours.items()) or (
            self._layout.with_score and separators != 3
        ):
            found = " ".join(tokenizer.convert_ids_to_tokens(theirs["input_ids"]))
            raise InputError(
                f"{name}: its tokenizer gives `{found}`, not its layout; use a BERT-style model, or --layout plain"
            )
