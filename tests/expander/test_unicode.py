"""The `unicode` analyzer, and the word cache's fast path for it."""

import random
import sys
import unicodedata

import pytest
import Stemmer

from eval import plain
from expander.analysis import registry as analyzers
from expander.analysis.languages import LANGUAGES, language_code
from expander.analysis.unicode import UnicodeWords
from expander.errors import InputError
from tests.support import through_word_cache

PYSERINIS_CODES = "ar bn da de en es fa fi fr ha hi hu id it ja ko nl no pl pt ru so sv sw te th tr uk yo zh"
ASSIGNED = [chr(code) for code in range(sys.maxunicode + 1) if unicodedata.category(chr(code)) not in ("Cn", "Co")]
BY_SCRIPT = {}
for character in ASSIGNED:
    BY_SCRIPT.setdefault(unicodedata.name(character, "CONTROL").split()[0], []).append(character)
AWKWARD = [
    *" .'’＇-IiİınNtTAaÁ1_=\0\ud800ßΣς\u00ad\u200b\u200c\u200d\ufe0f\u0301\u0307\u0338\u3099\u3000，",
    *"東京々ーかカｶﾞ한가\u1100\u1161\u11a8ㄱ㈱ก\u0e32\u0e33\u0e4d\u0e38\u0e48\u0e31\u1025\u102eคн\u0628\u064e\u0640\u0928\u094dक",
]


def terms(text, language="en"):
    return " ".join(UnicodeWords(language).terms(text))


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("हिन्दी भाषा", "en", "हिन्दी भाषा"),
        ("北京大学", "en", "北 北京 京 京大 大 大学 学"),
        ("2008年のiPhones、猫", "en", "2008 年 年の iphon 猫"),
        ("ｶﾞｲﾄﾞ", "en", "ガイ イド"),
        ("한국어", "en", "한 한국 국 국어 어"),
        ("น้ำแข็ง ก", "en", "น้ำ ำแ แข็ ข็ง ก"),
        ("İzmir IZMIR", "en", "izmir izmir"),
        ("İzmir'de IRMAK", "tr", "izmir ırmak"),
        ("٢٠٢٤ २०२४", "en", "2024 2024"),
        ("nAthair", "ga", "n athair"),
        ("running", "none", "running"),
        ("університетами 1234567", "uk", "уніве 1234567"),
    ],
)
def test_terms(text, language, expected):
    assert terms(text, language) == expected


@pytest.mark.parametrize(
    ("one", "other", "language"),
    [
        ("مَكْتَبَة", "مكتـــبة", "en"),
        ("שָׁלוֹם", "שלום", "en"),
        ("hy\u00adphen\u200dated", "hyphenated", "en"),
        ("Москва\u0301", "МОСКВА", "en"),
        ("ΟΔΟΣ Straße", "οδος STRASSE", "en"),
        ("葛\U000e0100城", "葛城", "en"),
        (unicodedata.normalize("NFD", "한국 Việt が"), "한국 Việt が", "en"),
        ("Häusern", "Haus", "de"),
        ("домами", "дом", "ru"),
        ("كتاب\u200cها", "کتاب ها", "fa"),
        ("डिफ़ेन्स", "डिफेंस", "hi"),
        ("ţară", "țară", "ro"),
    ],
)
def test_spellings_of_one_word_meet(one, other, language):
    assert terms(one, language) == terms(other, language) != ""


def test_ascii_english_is_as_the_published_analyzer_has_it():
    rng = random.Random(1)
    pieces = [*map(chr, range(128)), "Running", "ponies", "university", " "]
    texts = ["".join(rng.choices(pieces, k=30)) for _ in range(2000)]
    assert through_word_cache(UnicodeWords(), texts) == list(map(plain.stems, texts))


def test_every_code_of_pyserinis_and_every_stemmer_is_a_language():
    assert {language_code(code) for code in PYSERINIS_CODES.split()} == set(PYSERINIS_CODES.split())
    assert [LANGUAGES[language_code(name)].stemmer for name in Stemmer.algorithms()] == Stemmer.algorithms()
    assert analyzers.make("unicode", language="pt-BR").describe() == {"analyzer": "unicode", "language": "pt"}
    with pytest.raises(InputError, match="there is no language 'xx'; give none for no stemming"):
        analyzers.make("unicode", language="xx")


def check_fast_path(analyzer, texts):
    for text, found in zip(texts, through_word_cache(analyzer, texts), strict=True):
        assert found == analyzer.terms(text), ascii(text)
        assert all(term.split() == [term] for term in found), ascii(text)


def characters_to_try():
    """All, but for most of those of Chinese and Korean, which are alike."""
    common = set(BY_SCRIPT["CJK"][::200] + BY_SCRIPT["HANGUL"][::20])
    return [
        c
        for c in ASSIGNED
        if c in common or not ("\u3400" <= c <= "\u9fff" or "가" <= c <= "힣" or "\U00020000" <= c < "\U0002f800")
    ]


def test_the_fast_path_gives_the_analyzers_terms_on_every_character():
    check_fast_path(UnicodeWords(), [f"東{c}京 ก{c}\u0e48 A{c}b 가{c}\u0301" for c in characters_to_try()])


@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_the_fast_path_gives_the_analyzers_terms_on_random_text_of_all_scripts(language):
    rng, scripts, texts = random.Random(language), [script for script in BY_SCRIPT.values() if len(script) > 20], []
    for _ in range(3000 if LANGUAGES[language].rules or language == "en" else 200):
        alphabet = [*rng.sample(AWKWARD, 6), *(c for script in rng.sample(scripts, 2) for c in rng.sample(script, 2))]
        texts.append("".join(rng.choices(alphabet, k=rng.randint(0, 14))))
    check_fast_path(UnicodeWords(language), texts)


def test_a_word_that_a_stemmer_would_erase_is_kept():
    assert Stemmer.Stemmer("turkish").stemWord("ları") == ""
    assert terms("ları", "tr") == "ları"


def test_text_without_spaces_never_reaches_the_analyzer(monkeypatch):
    analyzer, seen = UnicodeWords(), []
    monkeypatch.setattr(analyzer, "split", lambda chunk: seen.append(chunk) or [chunk])
    through_word_cache(
        analyzer, ["北京大学，建于1898年。", "コーヒーを飲む", "ภาษาไทยง่ายนิดเดียว น้ำ", "한국어를 배운다", "Дом, дом."]
    )
    assert seen == ["1898", "Дом", "дом"]
