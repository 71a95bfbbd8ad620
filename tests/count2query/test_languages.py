"""Other languages, through the commands. The sentences are model-written."""

import json
from pathlib import Path

import pytest
from wcwidth import wcswidth

import count2query
from tests.support import random_pairs, write_tsv

CHINESE = [
    ("北京有什么大学", "北京大学位于海淀区，是一所历史悠久的学校。"),
    ("猫吃什么", "家里养的猫喜欢吃鱼，也喜欢晒太阳。"),
]
HINDI = [("भाषा", "हिन्दी भारत की एक प्रमुख भाषा है और इसे करोड़ों लोग बोलते हैं"), ("नदी", "गंगा नदी हिमालय से निकलती है")]
GERMAN = [("wo wohnen", "Die Häuser stehen am Fluss."), ("was essen", "Wir backen ein Brot.")]


def files(pairs):
    write_tsv(Path("p.tsv"), pairs * 5)
    write_tsv(Path("c.tsv"), [(f"文{i}", text) for i, (_, text) in enumerate(pairs)])


def test_chinese_needs_no_flag_and_lines_up(cli):
    files(CHINESE)
    cli("train --pairs p.tsv --method ranked --min-count 1 --output t")
    cli("index --collection c.tsv --table t --index i --store-text")
    assert cli("search --index i --query 猫 --lambda 0").out.split()[2:] == ["文1", CHINESE[1][1]]
    lines = cli("explain --index i --query '北京的a' --doc 文0").out.splitlines()
    assert len({wcswidth(line[: line.index(".")]) for line in lines[1:]}) == 1
    lines = cli("inspect --table t --text 北京大学位于海淀区").out.splitlines()
    assert len({wcswidth(line[: line.index(".")]) for line in lines}) == 1 < len({line.index(".") for line in lines})
    assert not any(text[:4] in Path("t/examples.jsonl").read_text() for _, text in CHINESE[1:])


def test_the_table_and_the_index_record_the_language(cli, refused):
    files(GERMAN)
    cli("train --pairs p.tsv --method counts --language de --output t")
    assert json.loads(Path("t/config.json").read_text())["unit"] == {
        "analyzer": "standard",
        "language": "de",
        "others": [],
    }
    cli("expand --collection c.tsv --table t --output shards --language german")
    cli("index --input shards --index i --language de")
    assert "文0" in cli("search --index i --query Haus --lambda 0").out
    assert cli("search --index i --query Haus --language DE").out == cli("search --index i --query Haus").out
    assert "language         de" in cli("inspect --index i").out
    for line in (
        "search --index i --query x",
        "index --input shards --index j",
        "index --collection c.tsv --table t --index j",
    ):
        assert "was made for the language de; leave out --language" in refused(f"{line} --language fr")
    assert "give --analyzer standard" in refused("train --pairs p.tsv --analyzer words --language de --output u")


@pytest.mark.parametrize(
    "line",
    [
        "index --collection c.tsv --index made",
        "expand --collection c.tsv --output made",
        "train --collection c.tsv --output made",
        "train --pairs p.tsv --output made",
        "train --collection c.tsv --queries q.tsv --qrels qrels --output made",
    ],
)
def test_the_language_is_identified_printed_and_recorded_unless_it_is_given(line, cli):
    pairs = [("wo", f"Die alten Häuser stehen am Ufer {place}.") for place in ("des Flusses", "der Elbe", "des Sees")]
    files(pairs)
    write_tsv(Path("q.tsv"), [(number, query) for number, (query, _) in enumerate(pairs)])
    write_tsv(Path("qrels"), [(0, "文0", 1)])
    table = "made" if line.startswith("train") else "made/table"
    assert "the language is de; for another, give --language" in cli(line).err
    assert count2query.Table.load(table).analyzer.terms("Häusern") == ["haus"]
    assert "the language is" not in cli(f"{line} --language fr --overwrite").err
    assert count2query.Table.load(table).analyzer.language == "fr"


@pytest.mark.parametrize(
    ("options", "analyzer"),
    [
        ({"method": "counts"}, "stem"),
        ({"method": "counts", "analyzer": "stem", "language": "en"}, "stem"),
        ({"method": "counts", "language": "en"}, "standard"),
        ({}, "standard"),
        ({"analyzer": "unicode"}, "unicode"),
    ],
)
def test_only_the_plain_recipe_defaults_to_the_published_analyzer(options, analyzer):
    assert count2query.train("t", pairs=random_pairs(1, 300), **options).analyzer.name == analyzer


@pytest.mark.parametrize("pairs", [CHINESE, HINDI], ids=["Chinese", "Hindi"])
@pytest.mark.parametrize("analyzer", ["stem", "words", "wordpiece"])
def test_a_published_analyzer_refuses_what_it_would_shred(pairs, analyzer, cli, refused, tokenizer_file):
    files(pairs)
    named = f"--method counts --analyzer {analyzer}" + (
        f" --tokenizer {tokenizer_file}" if analyzer == "wordpiece" else ""
    )
    write_tsv(Path("english.tsv"), random_pairs(1, 300))
    cli(f"train --pairs english.tsv {named} --output english")
    for line in f"train --pairs p.tsv {named} --output t", "index --collection c.tsv --table english --index i":
        assert "train a table with --analyzer standard" in refused(line)
    cli("train --pairs p.tsv --method counts --analyzer standard --output t")
    cli("index --collection c.tsv --table t --index i")


def test_a_few_foreign_passages_or_chinese_with_spaces_are_not_refused(table):
    english = [(f"d{i}", text) for i, (_, text) in enumerate(random_pairs(1, 300))]
    count2query.build_index([("z", CHINESE[0][1]), *english], table, "i")
    count2query.build_index([("y", CHINESE[1][1] * 9)], index="i", append=True)
    assert count2query.build_index([("z", "北京 大学 位于 海淀区 " * 9)], table, "spaced").documents == 1
