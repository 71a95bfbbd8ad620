"""The default analyzer's words, its stemmer for each script, and how a collection's language is identified."""

import pickle
import random

import pytest

from expander.analysis import identification
from expander.analysis import registry as analyzers
from expander.analysis.languages import LANGUAGES
from expander.analysis.standard import StandardWords
from expander.analysis.unicode import UnicodeWords
from tests.expander.test_unicode import AWKWARD, BY_SCRIPT, characters_to_try, check_fast_path
from tests.support import through_word_cache

PIECES = [
    *".,'@:-+#_| 0159aCstIU",
    "000",
    "Word",
    "XML",
    "'s",
    "’",
    "™",
    "¹",
    "½",
    "₂",
    "，",
    "．",
    "🍉",
    "🇫",
    "🇮",
    "🏽",
]
# These sentences are model-written.
GERMAN = "Die alten Häuser stehen am Ufer des Flusses, und jeden Morgen fahren die Fischer mit ihren Booten hinaus."
RUSSIAN = "Старые дома стоят на берегу реки, и каждое утро рыбаки выходят на своих лодках, чтобы проверить сети."
UKRAINIAN = "Старі будинки стоять на березі річки, і щоранку рибалки виходять на своїх човнах, щоб перевірити сіті."
FINNISH = "Vanhat talot seisovat joen rannalla, ja joka aamu kalastajat lähtevät veneillään tarkistamaan verkkojaan."
LATVIAN = "Vecās mājas stāv upes krastā, un katru rītu zvejnieki dodas ar savām laivām pārbaudīt tīklus."
ENGLISH = "The old houses stand on the bank of the river, and each morning the fishermen go out to look at their nets."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3.15.1, 2.5 and 10.0.0.1.", "3.15.1 2.5 and 10.0.0.1"),
        ("v3.15.1 2.5mg", "v3.15.1 3.15.1 2.5mg 2.5 mg"),
        ("20,000 1,500.50 1,00,000", "20000 1500.50 100000"),
        ("2,5 10-20", "2,5 2 5 10-20 10 20"),
        ("ann.lee@my-site.org", "ann.lee@my-site.org ann.lee ann lee my site.org site org"),
        ("U.S. e.g.", "u.s us e.g eg"),
        ("don't I’d O'Brien", "don't i'd o'brien brien"),
        ("Mara's BAKER’S boys' C++'s", "mara baker boys c++"),
        ("C C++ C# Notepad++ page#top", "c c++ c# notepad++ notepad page top"),
        ("loadInvoiceTotals XMLParser URLs", "loadinvoicetotals load invoice totals xmlparser xml parser urls"),
        ("max_retry _Saltmarsh_ ____", "max_retry max retry _saltmarsh_ saltmarsh"),
        ("KX-4410 KX4410", "kx4410 kx 4410 kx4410 kx 4410"),
        ("well-known T-cell a|b", "well known t cell a b"),
        ("H2O p53 a3f9c2e1b7d4", "h2o p53 a3f9c2e1b7d4"),
        ("Brewmax™ Toastly® Carewell℠ ©", "brewmax toastly carewell"),
        ("metformin¹ 10⁶ m² 1½", "metformin 1 10 6 m2 1 1 2"),
        ("CO₂", "co2"),
        ("🎉🎉 👍🏽 🇫🇮🇸🇪 ❤️", "🎉 🎉 👍 🇫🇮 🇸🇪 ❤"),
        ("版本３．５，2009年", "版 版本 本 3.5 2009 年"),
        ("größerAls", "grösserals grösser als"),
    ],
)
def test_words(text, expected):
    assert " ".join(StandardWords().split(text)) == expected


@pytest.mark.parametrize(
    ("analyzer", "text", "expected"),
    [
        (StandardWords("ru"), "домами running", "дом run"),
        (StandardWords("en"), "домами running", "дом run"),
        (StandardWords("ru", ["de"]), "домами Häusern", "дом haus"),
        (StandardWords("uk"), "університетами running", "уніве run"),
        (StandardWords("none"), "домами running", "домами running"),
        (StandardWords("fr"), "l’homme", "l homm"),
        (StandardWords("tr"), "İzmir'de IRMAK", "izmir ırmak"),
        (StandardWords("en"), "os.paths get_users", "os.paths os path get_users get user"),
    ],
)
def test_each_word_is_stemmed_by_its_own_scripts_language(analyzer, text, expected):
    for own in analyzer, analyzers.restore(analyzer.describe()), pickle.loads(pickle.dumps(analyzer)):
        assert " ".join(own.terms(text)) == expected


@pytest.mark.parametrize(
    ("language", "text"), [("de", GERMAN), ("ru", RUSSIAN), ("hi", "हिन्दी लड़कियों"), ("ar", "مَكْتَبَات")]
)
def test_plain_words_give_the_terms_of_the_unicode_analyzer(language, text):
    assert StandardWords(language).terms(text) == UnicodeWords(language).terms(text)


def test_the_shortcuts_for_ascii_change_nothing():
    rng, analyzer = random.Random(1), StandardWords()
    pieces = [piece for piece in PIECES if piece.isascii()] + ["running", " ", " "]
    for _ in range(20_000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6)))
        assert analyzer.terms(text) == analyzer.terms(f"{text} é")[:-1], text


def test_the_word_cache_gives_the_analyzers_terms_on_every_character():
    check_fast_path(StandardWords(), [f"東{c}京 ก{c}\u0e48 Ab{c}b 1{c}2" for c in characters_to_try()])


@pytest.mark.parametrize("language", ["en", "ru", *(code for code in LANGUAGES if LANGUAGES[code].rules)])
def test_the_word_cache_gives_the_analyzers_terms_on_random_text(language):
    rng, scripts, texts = random.Random(language), [script for script in BY_SCRIPT.values() if len(script) > 20], []
    for _ in range(10_000 if language == "en" else 2000):
        alphabet = [*rng.sample(PIECES, 6), *rng.sample(AWKWARD, 2), rng.choice(rng.choice(scripts))]
        texts.append("".join(rng.choices(alphabet, k=rng.randint(0, 10))))
    check_fast_path(StandardWords(language), texts)


def test_a_word_reaches_the_analyzer_once_whatever_its_capital_and_its_punctuation(monkeypatch):
    analyzer, seen = StandardWords(), []
    monkeypatch.setattr(analyzer, "split", lambda chunk: seen.append(chunk) or [chunk])
    through_word_cache(analyzer, ["Rice, rice. (Rice)", "한국어를 배운다. 北京，大学"])
    assert seen == ["rice", "."]


@pytest.mark.parametrize("unit", ["a-", "1,", "aB", "a.", "1.", "a'", "_", "a@", "a\u0301", "¹"])
def test_an_endless_word_gives_terms_in_proportion(unit):
    assert len(StandardWords().terms(unit * 100_000)) <= 200_001


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        ([GERMAN], ("de", [])),
        ([FINNISH] * 500 + [ENGLISH] * 100, ("fi", [])),
        ([ENGLISH] * 500 + [FINNISH] * 100, ("en", [])),
        ([RUSSIAN + " Windows Server, Google Chrome"] * 20, ("ru", [])),
        ([RUSSIAN, RUSSIAN, GERMAN] * 20, ("ru", ["de"])),
        ([ENGLISH, ENGLISH, UKRAINIAN] * 20, ("en", ["uk"])),
        (GERMAN.split() * 3, ("de", [])),
        (["Die Häuser"], ("en", [])),
        ([LATVIAN], ("en", [])),
        (["", "12345 67"] * 100, ("en", [])),
        ([f"KX-{number} hinge M{number % 9} ERR_TIMEOUT 0x{number:04x}" for number in range(500)], ("en", [])),
    ],
)
def test_languages_are_identified(texts, expected):
    assert identification.languages_of(texts) == expected
