"""What `standard` and `unicode` do for each language: its stemmer, and its own rules for case and accents."""

from typing import NamedTuple

from expander.errors import InputError

DEFAULT_LANGUAGE = "en"
WRITTEN_IN_PAIRS = ("ja", "ko", "th", "zh")


class Language(NamedTuple):
    stemmer: str | None  # PyStemmer's name for it
    # Patterns and their replacements, applied before case is folded. None may reach past the end of a word.
    rules: tuple[tuple[str, str], ...] = ()
    # The ASCII characters and the punctuation that the rules look at, which the word cache must then leave as they are.
    context: str = ""
    # With no stemmer, an inflected language is served by keeping only so many characters of each word.
    prefix: int | None = None


_DOTLESS_I = ("I(?!\u0307)", "ı")
_SNOWBALL = {
    "ar": "arabic",
    "ca": "catalan",
    "cs": "czech",
    "da": "danish",
    "de": "german",
    "el": "greek",
    "en": "english",
    "eo": "esperanto",
    "es": "spanish",
    "et": "estonian",
    "eu": "basque",
    "fa": "persian",
    "fi": "finnish",
    "fr": "french",
    "ga": "irish",
    "hi": "hindi",
    "hu": "hungarian",
    "hy": "armenian",
    "id": "indonesian",
    "it": "italian",
    "lt": "lithuanian",
    "ne": "nepali",
    "nl": "dutch",
    "no": "norwegian",
    "pl": "polish",
    "pt": "portuguese",
    "ro": "romanian",
    "ru": "russian",
    "sr": "serbian",
    "st": "sesotho",
    "sv": "swedish",
    "ta": "tamil",
    "tr": "turkish",
    "yi": "yiddish",
    "dutch_porter": "dutch_porter",
    "porter": "porter",
}
LANGUAGES = {
    **{code: Language(stemmer) for code, stemmer in _SNOWBALL.items()},
    # Their own scripts become pairs and need no stemmer. The Latin words among them are mostly English.
    **dict.fromkeys(WRITTEN_IN_PAIRS, Language("english")),
    **dict.fromkeys(["ha", "so", "sw", "vi", "yo", "none"], Language(None)),
    **dict.fromkeys(["bn", "te", "uk"], Language(None, prefix=5)),
    # Keyboards and writers differ on these letters.
    "fa": Language("persian", (("[يى]", "ی"), ("ك", "ک"), ("[أإآ]", "ا"), ("[ۀة]", "ه"))),
    "hi": Language("hindi", (("\u093c", ""), ("\u0901|न\u094d(?=[क-घच-झट-ढत-धस])", "\u0902"))),
    "ro": Language("romanian", (("[Şş]", "ș"), ("[Ţţ]", "ț"))),
    # An apostrophe ends an article or a pronoun, as in l'eau.
    **{code: Language(_SNOWBALL[code], (("'", " "),)) for code in ("ca", "fr", "it")},
    # A name's suffixes follow an apostrophe.
    "tr": Language("turkish", (_DOTLESS_I, (r"(?<=[\p{Latin}\d])['’]\p{Latin}+", "")), "I'’"),
    # A prefixed n or t has a hyphen before a small vowel, and none before a capital.
    "ga": Language("irish", ((r"(?<!\p{Latin})([nt])(?=[AEIOUÁÉÍÓÚ])", r"\1-"),), "NTAEIOU"),
}
# The languages of each script. The first is taken for a word of that script in a collection of another.
_BY_SCRIPT = {
    "Arabic": ("ar", "fa"),
    "Armenian": ("hy",),
    "Bengali": ("bn",),
    "Cyrillic": ("ru", "sr", "uk"),
    "Devanagari": ("hi", "ne"),
    "Greek": ("el",),
    "Hebrew": ("none", "yi"),
    "Tamil": ("ta",),
    "Telugu": ("te",),
}
USUAL_LANGUAGES = {"Latin": DEFAULT_LANGUAGE} | {script: codes[0] for script, codes in _BY_SCRIPT.items()}
_OTHER_NAMES = {**{name: code for code, name in _SNOWBALL.items()}, "nb": "no", "nn": "no"}


def scripts_of(code: str) -> list[str]:
    """Those of USUAL_LANGUAGES whose words this language's stemmer is for."""
    if code == "none":
        return list(USUAL_LANGUAGES)
    if code in WRITTEN_IN_PAIRS:
        return []
    own = [script for script, codes in _BY_SCRIPT.items() if code in codes]
    return ["Latin", *own] if code == "sr" or not own else own


def language_code(name: str) -> str:
    """From a code or a stemmer's name, in any letter case and with any region, as in pt-BR."""
    for spelling in name.lower(), name.lower().replace("_", "-").partition("-")[0]:
        code = _OTHER_NAMES.get(spelling, spelling)
        if code in LANGUAGES:
            return code
    raise InputError(
        f"there is no language {name!r}; give none for no stemming, or one of {' '.join(sorted(LANGUAGES))}"
    )
