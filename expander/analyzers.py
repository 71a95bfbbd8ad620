"""The rules that turn text into terms. Documents and queries both go through these and no others."""

import re
import threading
import unicodedata
from pathlib import Path
from typing import Any

import orjson
import Stemmer

from expander.errors import InputError, first_line

ANALYZERS = ("stem", "words", "wordpiece")
DEFAULT_TOKENIZER = "google-bert/bert-base-uncased"
# No analyzer lets text on one side of these characters change the terms on the other side.
BLANKS = " \t\n\r"
# Text on which the analyzers differ from each other, and Snowball's releases do too.
PROBE = (
    "The university's organization added international evenings: emergency geologists were vying, laterally, "
    "for pasted skis. Generously running ponies agreed; Straße İzmir ΟΔΟΣ café ﬁne ２０ x² snake_case 東京"
)

_words = re.compile(r"\w+").findall
_unbroken_runs = re.compile(f"[^{BLANKS}]+").findall


def encodable(text: str) -> str:
    """Without any half of a surrogate pair, which is part of no word and which UTF-8 cannot hold."""
    return text.encode(errors="replace").decode()


class Analyzer:
    """Threads may share one."""

    name: str

    def terms(self, text: str) -> list[str]:
        return self.finish(self.split(text))

    def split(self, text: str) -> list[str]:
        raise NotImplementedError

    def finish(self, words: list[str]) -> list[str]:
        """One term for each word, whatever its neighbours."""
        return words

    def ascii_folding(self) -> bytes:
        """For each ASCII code, a code that gives the same terms, or 0 where it only ends a word."""
        return bytes(0 if chr(code) in BLANKS else code for code in range(128))

    def describe(self) -> dict[str, Any]:
        """JSON from which `restore` makes this analyzer again, with no download."""
        return {"analyzer": self.name}

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, (self.describe(),)


class Finished(Analyzer):
    """For text that has been analysed already, such as a shard's."""

    def split(self, text: str) -> list[str]:
        return _unbroken_runs(text)


class Words(Analyzer):
    """Unicode NFKC, lower case, then runs of Python's word characters."""

    name = "words"

    def split(self, text: str) -> list[str]:
        return _words(unicodedata.normalize("NFKC", text).lower())

    def ascii_folding(self) -> bytes:
        return bytes(ord("".join(self.split(chr(code))) or "\0") for code in range(128))


class _ThreadStemmer(threading.local):
    def __init__(self) -> None:
        # No cache: bulk callers already pass each distinct word once.
        self.stem = Stemmer.Stemmer("english", 0).stemWords


class Stems(Words):
    """`Words`, then Snowball English."""

    name = "stem"

    def __init__(self) -> None:
        self._stemmer = _ThreadStemmer()

    def finish(self, words: list[str]) -> list[str]:
        return self._stemmer.stem(words)


class WordPieces(Analyzer):
    """The pieces that a Hugging Face tokenizer gives each blank-separated word."""

    name = "wordpiece"

    def __init__(self, definition: dict[str, Any]) -> None:
        from tokenizers import Tokenizer

        self._definition = definition
        self._tokenizer = Tokenizer.from_str(orjson.dumps(definition).decode())
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text

    def split(self, text: str) -> list[str]:
        runs = _unbroken_runs(encodable(text))
        pieces = self._tokenizer.encode(runs, is_pretokenized=True, add_special_tokens=False).tokens
        return " ".join(pieces).split()  # a term never holds white space, whatever the tokenizer

    def describe(self) -> dict[str, Any]:
        return {"analyzer": self.name, "tokenizer": self._definition}


def make(name: str, tokenizer: str | Path | None = None) -> Analyzer:
    """The analyzer that a user names. `tokenizer` is a tokenizer.json, its folder, or a model on the Hub."""
    if name not in ANALYZERS:
        raise InputError(f"there is no analyzer {name!r}; choose one of {', '.join(ANALYZERS)}")
    if name != "wordpiece":
        if tokenizer is not None:
            raise InputError(f"the {name} analyzer takes no tokenizer; add --analyzer wordpiece")
        return restore({"analyzer": name})
    source = tokenizer or DEFAULT_TOKENIZER
    try:
        path = Path(source) / "tokenizer.json" if Path(source).is_dir() else Path(source)
        if not path.exists():
            from huggingface_hub import hf_hub_download

            path = Path(hf_hub_download(str(source), "tokenizer.json"))
        return WordPieces(orjson.loads(path.read_bytes()))
    except Exception as error:  # tokenizers raises plain Exception
        raise InputError(
            f"{source}: cannot load this tokenizer ({first_line(error)}); "
            "give a tokenizer.json or a model name on huggingface.co"
        ) from error


def restore(description: dict[str, Any]) -> Analyzer:
    if description["analyzer"] == "wordpiece":
        return WordPieces(description["tokenizer"])
    return {"stem": Stems, "words": Words}[description["analyzer"]]()
