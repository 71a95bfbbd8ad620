import pickle
import random
import sys

import pytest

from eval import plain
from expander.analysis import registry as analyzers
from expander.analysis.vocabulary import Vocabulary
from expander.errors import InputError
from tests.support import through_word_cache


def awkward_texts(seed, count):
    rng = random.Random(seed)
    alphabet = [
        *map(chr, range(128)),
        *"ΣςİıßéﬁＡ²東😀\u0301\u0338\u00a0\u2028\u0085\u200b\ud800",
        "ing",
        "rice",
        " " * 3,
    ]
    return ["".join(rng.choices(alphabet, k=rng.randint(0, 40))) for _ in range(count)]


def test_stem_and_words_follow_the_recipe():
    text = "The ﬁnest Rivers, FLOWING_north: x² isn't"
    assert analyzers.make("words").terms(text) == ["the", "finest", "rivers", "flowing_north", "x2", "isn", "t"]
    assert analyzers.make("stem").terms("The Rivers are flowing") == ["the", "river", "are", "flow"]


def test_word_pieces_keep_punctuation_and_read_special_tokens_as_text(tokenizer_file):
    analyzer = analyzers.make("wordpiece", tokenizer=tokenizer_file)
    assert analyzer.terms('Cooking "ríces" [SEP]') == ["cook", "##ing", '"', "rice", "##s", '"', "[", "sep", "]"]
    assert pickle.loads(pickle.dumps(analyzer)).terms("cooks") == ["cook", "##s"]


def test_kernel_matches_the_definition_on_every_code_point():
    characters = [chr(code) for code in range(sys.maxunicode + 1)]
    texts = [" ".join(f"aΣ{c}B.{c}" for c in characters[i : i + 64]) for i in range(0, len(characters), 64)]
    assert through_word_cache(analyzers.make("words"), texts) == list(map(plain.words, texts))


@pytest.mark.parametrize("name", ["stem", "words"])
def test_kernel_matches_the_definition_on_random_text(name):
    texts = [*awkward_texts(1, 5000), "", "ΟΔΟΣ.Α ΟΔΟΣ. Α", "a" * 100_000 + " b", "x,y,z,é" * 5000]
    definition = {"stem": plain.stems, "words": plain.words}[name]
    assert through_word_cache(analyzers.make(name), texts) == list(map(definition, texts))


def test_kernel_matches_the_tokenizer(tokenizer_file):
    analyzer, texts = analyzers.make("wordpiece", tokenizer=tokenizer_file), awkward_texts(2, 2000)
    assert through_word_cache(analyzer, texts) == list(map(analyzer.terms, texts))


def test_a_vocabulary_numbers_strings_like_a_dict():
    rng, pool, numbers = random.Random(3), Vocabulary(), {}
    for _ in range(20):
        strings = [
            "".join(rng.choices("a\0é", k=rng.randint(0, 6))).join(rng.choices(["", "x" * 7, "x" * 9], k=2))
            for _ in range(1000)
        ]
        assert pool.add(strings).tolist() == [numbers.setdefault(string, len(numbers)) for string in strings]
    assert pool.strings() == list(numbers)


def test_a_broken_tokenizer_is_named(tmp_path):
    (tmp_path / "tokenizer.json").write_text("{}")
    with pytest.raises(InputError, match="cannot load this tokenizer"):
        analyzers.make("wordpiece", tokenizer=tmp_path)
