"""An index knows which passages make each document, through any changes and when it is built again."""

import random
from pathlib import Path

import pytest

import count2query
from count2query import InputError, Searcher, Table, build_index, cutting, delete
from tests.support import jsonl, random_passages, saved, write_tsv, zipf_words

NO_TERM = "\u0640"  # a letter that the analyzer drops
IDS = ["faq", "faq#1", "faq#1#0", "faq#0", "a#", "b#01", "7", "7#7", "é"]
QUERIES = {f"w{number}": f"w{number} w{number + 3}" for number in range(1, 40)}


def all_of(index, **options):
    searcher = Searcher(index)
    ids = sorted(searcher.snapshot.engine.all_ids())
    texts = {docid: document.contents() for docid, document in searcher.batch_doc(ids).items()}
    return ids, texts, searcher.batch_search(QUERIES, 20, **options)


@pytest.fixture(scope="module")
def unlabelled(tmp_path_factory):
    return count2query.train(tmp_path_factory.mktemp("cut") / "table", collection=random_passages(1, 300, 40))


@pytest.mark.parametrize("seed", range(3))
def test_random_appends_replacements_and_deletions_equal_a_fresh_build(seed, unlabelled):
    rng, settings = random.Random(seed), {"passage_words": 3, "passage_overlap": seed % 2, "store_text": True}

    def text():
        stretches = [[NO_TERM] * 7, ["?"] * 5, *(zipf_words(rng, rng.randint(1, 5), 40) for _ in range(3))]
        return " ".join(word for stretch in rng.choices(stretches, k=rng.randint(1, 5)) for word in stretch)

    documents = {"first": "w1 w2 w3 w4 w5"}
    build_index(documents, unlabelled, "index", **settings)
    for step in range(10):
        chosen = rng.sample(IDS, rng.randint(1, 4))
        if rng.random() < 0.35:
            delete("index", chosen, ignore_missing=True, purge=step == 5)
            documents = {docid: own for docid, own in documents.items() if docid not in chosen}
        else:
            new = {docid: text() for docid in chosen} | {f"new{step}": "w1 w9"}
            build_index(new, index="index", append=True, replace_existing=True)
            documents |= new
        build_index(documents, "index/table", "fresh", overwrite=True, **settings)
        assert all_of("index") == all_of("fresh")
        assert all_of("index", max_passage=True) == all_of("fresh", max_passage=True)

        searcher, everything = Searcher("index"), " ".join(f"w{number}" for number in range(1, 40))
        passages = {hit.docid for hit in searcher.search(everything, 1000)}
        for docid in documents.keys() & chosen:
            if own := {passage for passage in passages if passage.rpartition("#")[0] == docid}:
                assert {hit.docid for hit in searcher.search(everything, 1000, only=[docid])} == own
                assert {hit.docid for hit in searcher.search(everything, 1000, exclude=[docid])} == passages - own
                with pytest.raises(InputError, match="already in"):
                    build_index({docid: "w1"}, index="index", append=True)


GERMAN = {
    "faq": "Die Häuser am Fluss wurden im Frühjahr verkauft, und die Brücken sind gesperrt.",
    "faq#1": "Das Haus des Müllers steht an der Brücke.",
    "zh": "北京大学的图书馆在周末开放 auch im Winter",
}


def settings_of(index):
    facts = count2query.inspect(index=index).facts
    return [facts.get(name) for name in ("language", "stored text", "cut into", "m")]


def test_building_again_keeps_the_settings_and_cuts_nothing_twice(cli):
    write_tsv(Path("c.tsv"), GERMAN.items())
    cli("index --collection c.tsv --index ix --language de --store-text --passage-words 4 --m 7")
    before, hits = all_of("ix"), Searcher("ix").search("Haus", max_passage=True)
    cli("index --collection ix --index ix --overwrite")
    assert settings_of("ix") == ["de", "yes", "4 words, 2 shared", 7]
    assert (all_of("ix"), Searcher("ix").search("Haus", max_passage=True)) == (before, hits)
    assert {hit.docid for hit in hits} >= {"faq", "faq#1"}
    assert count2query.train("table", collection="ix").analyzer.language == "de"
    count2query.expand("ix", output="shards")
    assert Table.load("shards/table").analyzer.language == "de"

    for flags in "--passage-words 6", "--passage-overlap 0 --passage-words 4", "--passage-words 0":
        cli(f"index --collection ix --index again --overwrite {flags}")
        cli(f"index --collection c.tsv --index fresh --overwrite --language de --store-text --m 7 {flags}")
        assert all_of("again") == all_of("fresh")
    cli("index --collection ix --index again --overwrite --language en --no-store-text")
    assert settings_of("again") == ["en", "no", "4 words, 2 shared", 7]


def test_building_again_keeps_whole_records_a_budget_and_a_table_with_labels(table, cli):
    saved("c.jsonl", jsonl(*({"id": docid, "text": text, "year": 1} for docid, text in random_passages(1, 200))))
    cli(f"index --collection c.jsonl --table {table} --index ix --store-raw")
    before, record = all_of("ix"), Searcher("ix").doc("d1").raw()
    assert "trained with labels, so it is kept" in cli("index --collection ix --index ix --overwrite").err
    assert (all_of("ix"), Searcher("ix").doc("d1").raw()) == (before, record)

    build_index(
        random_passages(1, 20),
        count2query.train("t", collection=random_passages(1, 20), budget=1.5),
        "small",
        store_text=True,
    )
    build_index([(f"n{docid}", text) for docid, text in random_passages(2, 100)], index="small", append=True)
    build_index("small", index="small", overwrite=True)
    facts = count2query.inspect(table="small/table").facts
    assert (facts["budget"], facts["sampled_passages"]) == (1.5, 120)


def test_rejoining_inverts_cutting():
    rng = random.Random(0)
    for _ in range(300):
        words = rng.randint(1, 6)
        overlap = rng.randint(0, words - 1)
        text = " ".join(rng.choices(["a", "b", "über", "c,"], k=rng.randint(1, 25)))
        assert cutting.rejoin(cutting._passages(text, words, overlap), overlap) == text
