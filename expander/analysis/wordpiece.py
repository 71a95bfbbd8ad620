"""The `wordpiece` analyzer of the published recipe. Published tables rely on it, so it never changes."""

import re
from pathlib import Path
from typing import Any, Self

import orjson

from expander.analysis.analyzer import BLANKS, Analyzer, encodable
from expander.analysis.words import PUBLISHED_PROBE
from expander.errors import InputError, first_line

DEFAULT_TOKENIZER = "google-bert/bert-base-uncased"
_split_at_blanks = re.compile(f"[^{BLANKS}]+").findall


class WordPieces(Analyzer):
    """The pieces that a Hugging Face tokenizer gives each blank-separated word."""

    name = "wordpiece"
    options = ("tokenizer",)
    probe = PUBLISHED_PROBE

    def __init__(self, tokenizer: dict[str, Any]) -> None:
        """`tokenizer` is the content of a tokenizer.json."""
        from tokenizers import Tokenizer

        self._definition = tokenizer
        self._tokenizer = Tokenizer.from_str(orjson.dumps(tokenizer).decode())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        """`tokenizer` is a tokenizer.json, its folder, or a model on the Hub."""
        source = options.get("tokenizer") or DEFAULT_TOKENIZER
        try:
            path = Path(source) / "tokenizer.json" if Path(source).is_dir() else Path(source)
            if not path.exists():
                from huggingface_hub import hf_hub_download

                path = Path(hf_hub_download(str(source), "tokenizer.json"))
            return cls(orjson.loads(path.read_bytes()))
        except Exception as error:  # tokenizers raises plain Exception
            raise InputError(
                f"{source}: cannot load this tokenizer ({first_line(error)}); "
                "give a tokenizer.json or a model name on huggingface.co"
            ) from error

    @property
    def parameters(self) -> dict[str, Any]:
        return {"tokenizer": self._definition}

    def split(self, text: str) -> list[str]:
        words = _split_at_blanks(encodable(text))
        pieces = self._tokenizer.encode(words, is_pretokenized=True, add_special_tokens=False).tokens
        return " ".join(pieces).split()  # a term never holds white space, whatever the tokenizer

    def shredded(self, text: str) -> int:
        """A tokenizer has only its unknown piece for a script that it was not made for."""
        encoding = self._tokenizer.encode(encodable(text), add_special_tokens=False)
        unknown = self._definition.get("model", {}).get("unk_token")
        spans = zip(encoding.tokens, encoding.offsets, strict=True)
        return sum(end - start for piece, (start, end) in spans if piece == unknown)
