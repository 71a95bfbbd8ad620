"""The `words` and `stem` analyzers of the published recipe. Published tables rely on them, so they never change."""

import re
import unicodedata

from expander.analysis.analyzer import Analyzer
from expander.analysis.characters import WITHOUT_SPACES, compiled
from expander.analysis.snowball import ThreadStemmer

# Text on which the published analyzers differ from each other, and Snowball's releases do too.
PUBLISHED_PROBE = (
    "The university's organization added international evenings: emergency geologists were vying, laterally, "
    "for pasted skis. Generously running ponies agreed; Straße İzmir ΟΔΟΣ café ﬁne ２０ x² snake_case 東京"
)
# The words on which PyStemmer 2.2, 3.0 and 3.1 disagree all have one of these shapes.
_RELEASES_DISAGREE = re.compile(
    r"(emerg|evening|inter|later|organ|past|skis|univers)\w*|\w*ogists?|[aeo](\w)\2(ed|ing)\w*|\wying\w*"
)
# Python's `\w` takes a whole clause of Chinese for one word, and ends a word at each combining mark.
_SHREDDED = rf"{WITHOUT_SPACES}{{6,}}|\b(?:\p{{L}}++\p{{M}}++)++\p{{L}}*+"
_find_words = re.compile(r"\w+").findall


class Words(Analyzer):
    """Unicode NFKC, lower case, then runs of Python's word characters."""

    name = "words"
    probe = PUBLISHED_PROBE

    def split(self, text: str) -> list[str]:
        return _find_words(unicodedata.normalize("NFKC", text).lower())

    def ascii_folding(self) -> bytes:
        return bytes(ord("".join(self.split(chr(code))) or "\0") for code in range(128))

    def shredded(self, text: str) -> int:
        return sum(map(len, compiled(_SHREDDED).findall(unicodedata.normalize("NFKC", text))))


class Stems(Words):
    """`Words`, then Snowball English."""

    name = "stem"
    language = "en"

    def __init__(self) -> None:
        self._stemmer = ThreadStemmer("english")

    def stem(self, words: list[str]) -> list[str]:
        return self._stemmer.stem(words)

    def excused_words(self, text: str, other_terms: set[str]) -> set[str] | None:
        words = self.split(text)
        stems = dict(zip(words, self.stem(words), strict=True))
        disputed = {word for word in words if _RELEASES_DISAGREE.fullmatch(word)}

        # Each of our stems that they lack must come from a disputed word, for which they have some other stem.
        excused = {word for word in words if stems[word] not in other_terms}
        for word in excused:
            if word not in disputed or not any(_could_be_stem(term, word) for term in other_terms):
                return None
        # And each of their terms that we lack must be a stem of a disputed word.
        for term in other_terms - set(stems.values()):
            sources = {word for word in disputed if _could_be_stem(term, word)}
            if not sources:
                return None
            excused |= sources
        return excused


def _could_be_stem(term: str, word: str) -> bool:
    """A stem starts as its word does, though its last two letters may have been rewritten."""
    return word.startswith(term[: max(1, len(term) - 2)])
