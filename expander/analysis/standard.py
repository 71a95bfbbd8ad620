"""The default analyzer. It is `unicode`, with compounds and emoji as words, and with a stemmer for each script."""

import re
import string
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

from expander.analysis import characters, compounds
from expander.analysis.analyzer import CharacterKind
from expander.analysis.characters import LETTER, compiled
from expander.analysis.languages import DEFAULT_LANGUAGE, LANGUAGES, USUAL_LANGUAGES, scripts_of
from expander.analysis.unicode import PAIRED_RUN, UnicodeWords, pairs

# A flag is two letters of its own kind. Skin tones and joiners are left out, so each picture is a term.
_EMOJI = r"[\p{Extended_Pictographic}\p{Regional_Indicator}]"
_TOKEN = rf"({compounds.COMPOUND})|({PAIRED_RUN})|(\p{{Regional_Indicator}}{{2}}|{_EMOJI})"
_IN_WORDS = compounds.JOINERS + compounds.SUFFIXES
# NFKC would join these to the word before them, as in "brewmaxtm", or turn them into punctuation that joins words.
_BEFORE_NFKC = (
    ("[™℠®©℗🅪🅫，：]", " "),
    ("[’ʼ´]", "'"),
    ("[‐‑]", "-"),
    (r"\p{Decomposition_Type=Fraction}", r" \g<0> "),  # 1½ is not 11/2
    (r"(?=[⁰¹²³⁴-⁹])(?<=[0-9]|[A-Za-z]{3})[⁰¹²³⁴-⁹]+", r" \g<0> "),  # a power or a footnote, but not the unit m²
)
_MAY_CHANGE_BEFORE_NFKC = r"[™℠®©℗🅪🅫，：’ʼ´‐‑⁰¹²³⁴-⁹\p{Decomposition_Type=Fraction}]"
# ASCII text with none of these holds only plain words and numbers. The search is fast as it starts with a plain set.
_may_hold_compound = re.compile(
    r"""[_+#'A-Z.,@:0-9] (?:
        (?<=[_+#'])
        | (?<=\w[A-Z])                                  # a capital inside a word
        | (?<=\w[.,@:]) \w                              # punctuation inside one
        | (?<=[0-9]) [A-Za-z-] | (?<=[A-Za-z-][0-9])    # a digit beside a letter or a hyphen
    )""",
    re.VERBOSE,
).search
_find_plain_words = re.compile(r"\w+").findall
_MAX_REMEMBERED, _MAX_REMEMBERED_LENGTH = 200_000, 24
PUNCTUATION = r"[_.,@:+#-]"  # in a word, it marks a name or a number
_has_punctuation = re.compile(PUNCTUATION).search


class StandardWords(UnicodeWords):
    """`language` stems the words of its own script. Any other script has one of `others`, or its usual language."""

    name = "standard"
    probe = (
        f"{UnicodeWords.probe} v3.15.1 20,000 2,5 U.S. don't O'Brien’s l'eau ann@example.org C++ C# KX-4410 "
        "XMLHttpRequests __init__ Brewmax™ metformin¹ 1½ CO₂ 👍🏽 🇫🇮"
    )
    idle_at_end = compounds.JOINERS

    def __init__(self, language: str = DEFAULT_LANGUAGE, others: Sequence[str] = ()) -> None:
        super().__init__(language)
        self._others = list(others)
        codes = USUAL_LANGUAGES | {script: code for code in (*others, language) for script in scripts_of(code)}
        self._by_script = {script: UnicodeWords(code) for script, code in codes.items()}
        self._all_rules = [rule for code in dict.fromkeys(codes.values()) for rule in LANGUAGES[code].rules]
        self._context = LANGUAGES[codes["Latin"]].context
        self.idle_capitals = "".join(letter for letter in string.ascii_uppercase if letter not in self._context)
        # Each thread has a word cache of its own, and they all meet much the same compounds.
        self._split_remembered = lru_cache(_MAX_REMEMBERED)(self._split)

    @property
    def parameters(self) -> dict[str, Any]:
        return {"language": self.language, "others": self._others}

    def split(self, text: str) -> list[str]:
        if text.isascii() and not self._context and not _may_hold_compound(text):  # as most words and queries are
            return _find_plain_words(text.lower())
        return list(self._split_remembered(text)) if len(text) <= _MAX_REMEMBERED_LENGTH else self._split(text)

    def _split(self, text: str) -> list[str]:
        words: list[str] = []
        for compound, run, emoji in compiled(_TOKEN).findall(compounds.without_possessives(self._normalised(text))):
            words += compounds.words_of(compound) if compound else pairs(run) if run else [emoji]
        return words

    def stem(self, words: list[str]) -> list[str]:
        """A word with punctuation in it is a name or a number, and stays as it is."""
        terms, letters = self._by_script["Latin"].stem(words), "".join(words)
        if letters.isascii() and letters.isalnum():
            return terms
        terms, places = list(terms), defaultdict(list)
        for place in [place for place, word in enumerate(words) if not (word.isascii() and word.isalnum())]:
            if _has_punctuation(words[place]):
                terms[place] = words[place]
            else:
                places[_script_of(words[place][-1])].append(place)
        for script, own in places.items():
            for place, term in zip(own, self._by_script[script].stem([words[i] for i in own]), strict=True):
                terms[place] = term
        return terms

    def ascii_folding(self) -> bytes:
        in_words = string.ascii_letters + string.digits + "_" + _IN_WORDS
        return bytes(code if chr(code) in in_words else 0 for code in range(128))

    def kind_of(self, character: str) -> CharacterKind:
        if compiled(rf"[{LETTER}{_EMOJI}{re.escape(_IN_WORDS)}]+").fullmatch(self._normalised(character)):
            return CharacterKind.LETTER
        return super().kind_of(character)

    def _normalised(self, text: str) -> str:
        if text.isascii() and not self._context and "'" not in text:  # which no rule of a language then touches
            return compounds.with_case_changes(text).lower()
        if compiled(_MAY_CHANGE_BEFORE_NFKC).search(text):
            for pattern, replacement in _BEFORE_NFKC:
                text = compiled(pattern).sub(replacement, text)
        text = compounds.with_case_changes(characters.normalise(text))
        for pattern, replacement in self._all_rules:
            text = compiled(pattern).sub(replacement, text)
        return characters.fold(text)


@cache
def _script_of(last_character: str) -> str:
    """A word goes by its end, which is what a stemmer cuts."""
    found = (script for script in USUAL_LANGUAGES if compiled(rf"\p{{scx={script}}}").match(last_character))
    return next(found, "Latin")
