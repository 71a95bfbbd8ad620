"""Whether an analyzer suits a collection, and whether it is the one that a user asks for."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import batched

from expander.analysis.analyzer import Analyzer
from expander.analysis.languages import language_code
from expander.errors import InputError

_TEXTS_PER_BATCH, _CHARACTERS_PER_TEXT = 8, 1000
_BATCH_SIZE = 500
_MAX_SHREDDED_SHARE = 0.2
_MIN_CHARACTERS = 20  # with fewer shredded, they are a stray word or two


@dataclass
class Shredding:
    """Characters in a sample of a collection: all of them, and those in words that an analyzer cannot cut."""

    characters: int = 0
    shredded: int = 0

    def sample(self, analyzer: Analyzer, batch: Sequence[str]) -> None:
        for text in batch[:: len(batch) // _TEXTS_PER_BATCH + 1]:
            start = text[:_CHARACTERS_PER_TEXT]
            self.characters += len(start)
            self.shredded += 0 if start.isascii() else analyzer.shredded(start)

    def add(self, other: Shredding) -> None:
        self.characters += other.characters
        self.shredded += other.shredded

    def check(self, analyzer: Analyzer, place: str) -> None:
        if self.shredded >= max(_MIN_CHARACTERS, _MAX_SHREDDED_SHARE * self.characters):
            problem = (
                f"the {analyzer.name} analyzer cannot cut {self.shredded / self.characters:.0%} of its text into words"
            )
            raise InputError(f"{place}: {problem}; train a table with --analyzer standard, which suits any script")


def check_texts(analyzer: Analyzer, texts: Sequence[str], place: str) -> None:
    shredding = Shredding()
    for batch in batched(texts, _BATCH_SIZE, strict=False):
        shredding.sample(analyzer, batch)
    shredding.check(analyzer, place)


def check_language(analyzer: Analyzer, language: str | None, place: object) -> None:
    """`place` is a table or an index, which has its language already."""
    if language is not None and language_code(language) != analyzer.language:
        own = f"the language {analyzer.language}" if analyzer.language else f"the {analyzer.name} analyzer"
        cure = f"leave out --language, or start again from `train --language {language}`"
        raise InputError(f"{place}: was made for {own}; {cure}")
