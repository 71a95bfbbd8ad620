"""An analyzer for any script, which ends a word at any punctuation. On ASCII English it gives `stem`'s terms."""

import re
import unicodedata
from typing import Any, Self

from expander.analysis import characters
from expander.analysis.analyzer import Analyzer, CharacterKind
from expander.analysis.characters import LETTER, PAIRED, STANDS_ALONE, compiled
from expander.analysis.languages import DEFAULT_LANGUAGE, LANGUAGES, language_code
from expander.analysis.snowball import ThreadStemmer
from expander.analysis.words import PUBLISHED_PROBE

PAIRED_RUN = rf"(?:{PAIRED}\p{{M}}*)+"
# A word, or else a run of the characters that become pairs. Either way, combining marks stay with their letters.
_TOKEN = rf"({LETTER}[{LETTER}\p{{M}}]*)|({PAIRED_RUN})"
_find_ascii_words = re.compile(r"\w+").findall
# Unchanged by normalising on their own, these may still join a neighbour. The first two do so in `characters.fold`.
_MAY_COMPOSE = r"[\u0e4d\u0ecd\p{NFC_QC=Maybe}\p{Hangul_Syllable_Type=L}]"


class UnicodeWords(Analyzer):
    """Words, stemmed for one language. Scripts without spaces, and Hangul, become overlapping pairs of characters."""

    name = "unicode"
    options = ("language",)
    probe = (
        f"{PUBLISHED_PROBE} hyphen\u00adated Häusern ДОМА\u0301МИ IŞIKLARI Ankara'da taloissamme hablábamos chevaux "
        "مَكْتَبَات کتاب\u200cها שָׁלוֹם लड़कियों ১২ 北京大学 ｶﾞｲﾄﾞを見る 한국어를 น้ำแข็ง ភាសាខ្មែរ"
    )

    def __init__(self, language: str = DEFAULT_LANGUAGE) -> None:
        self.language, self._rules = language, LANGUAGES[language]
        self._stemmer = ThreadStemmer(self._rules.stemmer) if self._rules.stemmer else None

    @classmethod
    def from_options(cls, **options: Any) -> Self:
        return cls(language_code(options.get("language", DEFAULT_LANGUAGE)))

    @property
    def parameters(self) -> dict[str, Any]:
        return {"language": self.language}

    def split(self, text: str) -> list[str]:
        if text.isascii() and not self._rules.context:  # as most queries are, and then there is little to do
            return _find_ascii_words(text.lower())
        words: list[str] = []
        for word, run in compiled(_TOKEN).findall(self._normalised(text)):
            words += [word] if word else pairs(run)
        return words

    def stem(self, words: list[str]) -> list[str]:
        if self._stemmer:
            stems = self._stemmer.stem(words)
            return stems if all(stems) else [stem or word for stem, word in zip(stems, words, strict=True)]
        if self._rules.prefix:
            is_inflected = compiled(r"[\p{Bengali}\p{Cyrillic}\p{Telugu}]").match
            return [word[: self._rules.prefix] if is_inflected(word) else word for word in words]
        return words

    def sample_words(self, text: str) -> list[str]:
        return self.split(text)  # since what lies between two spaces may be a whole passage

    def ascii_folding(self) -> bytes:
        def folded(character: str) -> str:
            return character if character in self._rules.context else "".join(_find_ascii_words(character.lower()))

        return bytes(ord(folded(chr(code)) or "\0") for code in range(128))

    def kind_of(self, character: str) -> CharacterKind:
        normalised = self._normalised(character)
        if not normalised or unicodedata.normalize("NFKC", character) in self._rules.context:
            return CharacterKind.OTHER
        if compiled(rf"{LETTER}+").fullmatch(normalised):
            return CharacterKind.LETTER
        if not compiled(r"[\p{L}\p{N}\p{M}_]").search(normalised):
            return CharacterKind.SEPARATOR
        if normalised != character or compiled(_MAY_COMPOSE).match(character):
            return CharacterKind.OTHER
        if compiled(PAIRED).match(character):
            return CharacterKind.STANDS_ALONE if compiled(STANDS_ALONE).match(character) else CharacterKind.PAIRED
        return CharacterKind.MARK if compiled(r"[\p{M}&&\p{lb=SA}]").match(character) else CharacterKind.OTHER

    def _normalised(self, text: str) -> str:
        text = characters.normalise(text)
        for pattern, replacement in self._rules.rules:
            text = compiled(pattern).sub(replacement, text)
        return characters.fold(text)


def pairs(run: str) -> list[str]:
    """Each character that stands alone, and then the pair that it starts. A character has its marks with it."""
    units = compiled(r"\P{M}\p{M}*").findall(run)
    terms = []
    for i, unit in enumerate(units):
        if len(units) == 1 or compiled(STANDS_ALONE).match(unit):
            terms.append(unit)
        if i + 1 < len(units):
            terms.append(unit + units[i + 1])
    return terms
