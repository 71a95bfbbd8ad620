"""Unicode's characters, as the `unicode` analyzer groups them. The properties come from the `regex` library."""

import unicodedata
from functools import cache

import regex

# Thai, Lao, Khmer, Myanmar and their like are those whose lines cannot be broken without a dictionary.
WITHOUT_SPACES = r"[[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{Bopomofo}\p{Yi}\p{lb=SA}]&&[\p{L}\p{Nl}]]"
# Korean has spaces, but writes a noun and its particles, or a compound, as one word.
PAIRED = rf"[{WITHOUT_SPACES}[\p{{Hangul}}&&\p{{L}}]]"
# One of these alone may be a whole word.
STANDS_ALONE = r"[\p{scx=Han}\p{Hangul}]"
LETTER = rf"[[\p{{L}}\p{{N}}_]--{PAIRED}]"

# Soft hyphens, joiners and variation selectors, and the marks that Arabic and Hebrew mostly leave unwritten.
_INVISIBLE = r"[[\p{Default_Ignorable_Code_Point}]--[\u200b]]"
_OPTIONAL = r"[\u0640\u064b-\u065f\u0670[[\p{Arabic}\p{Hebrew}]&&\p{Mn}]]"


@cache
def compiled(pattern: str) -> regex.Pattern[str]:
    """On first use, since ASCII text needs none of these."""
    return regex.compile(pattern, regex.VERSION1)


def normalise(text: str) -> str:
    """NFKC, without the characters that a reader does not see or a writer may leave out."""
    text = compiled(r"(?<=\p{Arabic}\p{M}*)\u200c").sub(" ", text)  # Persian's half space, often typed as a whole one
    text = unicodedata.normalize("NFKC", compiled(_INVISIBLE).sub("", text))
    return compiled(rf"{_OPTIONAL}|(?<=\p{{Cyrillic}})[\u0300\u0301]").sub("", text)  # the last are marks of stress


def fold(text: str) -> str:
    """Case, and each script's own digits."""
    text = unicodedata.normalize("NFKC", text.casefold().replace("i\u0307", "i"))  # the second is from a capital İ
    text = text.replace("\u0e4d\u0e32", "\u0e33").replace(
        "\u0ecd\u0eb2", "\u0eb3"
    )  # Thai's and Lao's am, split by NFKC
    return compiled(r"[\d--[0-9]]").sub(lambda digit: str(unicodedata.decimal(digit[0], digit[0])), text)
