import pickle
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import count2query
from count2query import Table
from eval import plain
from expander.analysis import word_cache
from expander.methods.counts import counting
from expander.methods.counts.method import is_top
from expander.shards import reader
from tests.support import random_pairs, random_passages, read_jsonl, read_shards, snapshot


def rows_of(table):
    return {
        u: dict(row) for number, u in enumerate(table.method.votes.terms) if (row := table.method.votes.row(number))
    }


@pytest.mark.parametrize(("seed", "min_count"), [(1, 1), (2, 2), (3, 5)])
def test_training_equals_plain_counting(seed, min_count, tmp_path, monkeypatch):
    monkeypatch.setattr(counting, "_PASSAGES_PER_TASK", 90)
    pairs = random_pairs(seed, 300)
    pairs += pairs[:20]
    table = count2query.train("table", pairs=pairs, method="counts", analyzer="words", min_count=min_count)
    expected = plain.count_rows([(set(query.split()), set(text.split())) for query, text in pairs], min_count)
    rows = rows_of(table)
    assert rows.keys() == expected.keys()
    for u, row in rows.items():
        assert is_top(list(row.items()), list(expected[u].items()), len(expected[u]))
        assert list(row.values()) == pytest.approx(list(expected[u].values()), abs=1e-8)

    passages = [set(text.split()) for text in {text for _, text in pairs}]
    queries = [query.split() for query in {query for query, _ in pairs}]
    share = {u: sum(u in passage for passage in passages) / len(passages) for u in rows}
    for record in read_jsonl(tmp_path / "table" / "candidates.jsonl"):
        assert record["bg"] == pytest.approx(
            sum(share[u] * row.get(record["v"], 0) for u, row in rows.items()), abs=1e-6
        )
        assert record["qf"] == pytest.approx(sum(record["v"] in query for query in queries) / len(queries))


def test_a_count_column_equals_repeated_lines(tmp_path):
    pairs = [(query, text, i % 4) for i, (query, text) in enumerate(random_pairs(4, 200))]
    count2query.train("counted", pairs=pairs, method="counts")
    count2query.train("repeated", pairs=[(q, text) for q, text, n in pairs for _ in range(n)], method="counts")
    assert snapshot(tmp_path / "counted") == snapshot(tmp_path / "repeated")


@pytest.mark.parametrize("m", [1, 20, 500])
def test_expansion_equals_plain_python(table, m):
    loaded, reference = Table.load(table), plain.PlainCounts(table)
    for _, text in [
        *random_passages(5, 200),
        ("", ""),
        ("", "unknown words"),
        ("", " ".join(f"w{i}" for i in range(400))),
    ]:
        found, ranking = loaded.expand(text, m), reference.expand(plain.stems(text), 10_000)
        assert [weight for _, weight in found] == pytest.approx([weight for _, weight in ranking[:m]], abs=1e-5)
        assert [weight for _, weight in found] == pytest.approx([dict(ranking)[term] for term, _ in found], abs=1e-5)


def test_a_background_of_zero_gives_no_expansion():
    pairs = [("thirst", "water")] * 5 + [("hunger", "bread")] * 5
    table = count2query.train("table", pairs=pairs, collection=[("d", "bread")], method="counts")
    assert table.expand("water") == []
    assert table.expand("water bread") == [("hunger", 1.0)]


def test_shards_hold_the_terms_and_the_quantised_weights(table, tmp_path, small_parts, monkeypatch):
    monkeypatch.setattr(word_cache, "MAX_CHUNKS", 50)
    passages = [*random_passages(6, 400), ('"é\\', 'Tab\there, "quoted"\u2028 ' + "long" * 30)]
    totals = count2query.expand([*passages, ("none", "?!")], table, "out", store_text=True, threads=3)
    loaded = Table.load(table)
    expected = [
        {
            "id": docid,
            "body": " ".join(plain.stems(text)),
            "exp": {term: byte for term, weight in loaded.expand(text) if (byte := round(255 * weight))},
            "text": text,
        }
        for docid, text in passages
    ]
    assert read_shards(tmp_path / "out") == expected
    assert (totals.documents, totals.empty) == (len(passages), 1)
    assert totals.exp_postings == sum(len(line["exp"]) for line in expected)
    assert totals.body_postings == sum(len(set(line["body"].split())) for line in expected)


def test_word_pieces_that_json_must_escape(tokenizer_file, tmp_path):
    pairs = [('"', "rice")] * 5 + [("cook", "a")] * 5
    table = count2query.train("table", pairs=pairs, method="counts", analyzer="wordpiece", tokenizer=tokenizer_file)
    count2query.expand([("d", "rice\\")], table, "out")
    assert read_shards(tmp_path / "out") == [{"id": "d", "body": "rice \\", "exp": {'"': 255}}]


def test_threads_and_other_processes_may_share_a_table(table):
    loaded = Table.load(table)
    texts = [f"{text} new{random.Random(text).random()}" for _, text in random_passages(7, 500)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(loaded.expand, texts)) == list(map(pickle.loads(pickle.dumps(loaded)).expand, texts))


@pytest.mark.parametrize("store_text", [False, True])
def test_the_shard_reader_agrees_with_a_json_parser(store_text, tokenizer_file, monkeypatch):
    monkeypatch.setattr(reader, "_BYTES_AT_ONCE", 500)
    rng, pieces = random.Random(1), [*'"\\,.[]{}: \t\n\0é東', "rice", "cook", "u0022", "text"]
    texts = ["a " + "".join(rng.choices(pieces, k=rng.randint(0, 12))) for _ in range(400)]
    pairs = [('"', "rice")] * 5 + [("\\ ,", "cook")] * 5
    table = count2query.train("table", pairs=pairs, method="counts", analyzer="wordpiece", tokenizer=tokenizer_file)
    count2query.expand([(f'"{i}\\é', text) for i, text in enumerate(texts)], table, "out", store_text=store_text)
    found = []
    with Path("out/shard-00000.jsonl").open("rb") as shard:
        for ids, vocabulary, bodies, exp_terms, exp_bytes, stored, _ in reader.read_batches(shard):
            for row, docid in enumerate(ids):
                body = " ".join(vocabulary[term] for term in bodies.take(np.array([row])).values)
                exp = {vocabulary[exp_terms.values[i]]: exp_bytes[i] for i in range(*exp_terms.offsets[row : row + 2])}
                found.append({"id": docid, "body": body, "exp": exp} | ({"text": stored[row]} if stored else {}))
    assert found == read_shards(Path("out"))
    assert {len(line["exp"]) for line in found} == {0, 1, 2, 3}
