"""Tables with an encoder. A function stands in for a model, but for the last tests, which run a tiny random BERT."""

import json
import logging
import random
import re
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

import count2query
from count2query import InputError, Searcher, Table, build_index
from count2query.passes import embedding
from expander.expansion.embeddings import PASSAGE_UNIT, TERM_UNIT
from expander.methods.ranked import built_in
from expander.neural.encoder import TextEncoder
from tests.support import DEMO, python, snapshot, write_tsv

_rng = random.Random(0)
WORDS = sorted({"".join(_rng.choices("bcfhjkmnpqrtvwxz", k=5)) for _ in range(600)})
# The first passages are in one dialect, and the others in another, whose words start with a z.
PASSAGES = [
    (f"d{number}", " ".join("z" * (number >= 200) + word for word in _rng.sample(WORDS, 12) * 2 + WORDS[:30:3] * 2))
    for number in range(400)
]
QUERIES = {docid: " ".join(text.split()[:4]) for docid, text in PASSAGES[::10]}


def meaning(word, seed=0):
    return np.random.default_rng([zlib.crc32(word[-5:].encode()), seed]).normal(size=256)


def knows_both_dialects(texts, seed=0):
    return [sum(meaning(word, seed) for word in set(text.split())) + 1 for text in texts]


@pytest.fixture(scope="module")
def index(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder") / "index"
    build_index(PASSAGES, index=folder, encoder=knows_both_dialects, store_text=True)
    return folder


def results(index):
    return Searcher(index).batch_search(QUERIES, k=50)


def test_a_passage_is_found_by_words_that_only_the_encoder_links_to_it(index):
    translated = {docid: " ".join(f"z{word}" for word in text.split()[:12]) for docid, text in PASSAGES[:200:5]}
    build_index(PASSAGES, index="plain")

    def found(folder):
        return sum(docid in hits.docids for docid, hits in Searcher(folder).batch_search(translated).items())

    assert found("plain") == 0
    assert found(index) > 0.8 * len(translated)
    assert 2 < Searcher(index).manifest.totals.postings_ratio <= 3


def test_nearest_terms_and_similarities_equal_brute_force(index):
    embeddings = Table.load(index / "table").method.embeddings
    vectors = TextEncoder(knows_both_dialects).passages([text for _, text in PASSAGES[:30]])
    embedded, centred = embeddings.embed(vectors), vectors - embeddings.passage_mean
    products = embedded.directions.astype(np.int64) @ embeddings.records["direction"].T.astype(np.int64)
    best = np.argsort(-products, axis=1, kind="stable")[:, : embedded.nearest.shape[1]]
    assert embedded.nearest.tolist() == best.tolist()
    cosines = centred @ embeddings.records["direction"].T / np.linalg.norm(centred, axis=1, keepdims=True) / TERM_UNIT
    assert products / (TERM_UNIT * PASSAGE_UNIT) == pytest.approx(cosines, abs=1e-3)


def test_appends_shards_and_threads_give_one_builds_results(index, small_parts):
    table, options = index / "table", {"encoder": knows_both_dialects}
    build_index(PASSAGES[:150], table, "appended", threads=1, **options)
    build_index([*PASSAGES[150:], ("empty", "")], index="appended", append=True, threads=3, **options)
    count2query.expand(write_tsv(Path("c.tsv"), PASSAGES), table, "shards", **options)
    build_index(input="shards", index="from-shards")
    assert results("appended") == results("from-shards") == results(index)


def test_another_encoder_or_none_is_refused(index, table):
    shutil.copytree(index, "index")
    before, new = snapshot(Path("index")), [("new", "bcfhj")]
    with pytest.raises(InputError, match="made with the function knows_both_dialects; in Python, give it as `encoder`"):
        build_index(new, index="index", append=True)
    for other in lambda texts: knows_both_dialects(texts, seed=1), lambda texts: np.ones((len(texts), 3)):
        with pytest.raises(InputError, match="is not the encoder that made the table"):
            build_index(new, index="index", append=True, encoder=other)
    assert snapshot(Path("index")) == before
    with pytest.raises(InputError, match="made with no encoder"):
        build_index(new, table, "other", encoder=knows_both_dialects)
    with pytest.raises(InputError, match="uses no encoder"):
        count2query.train("t", pairs=[("a", "b")], method="counts", encoder=knows_both_dialects)


@pytest.mark.parametrize(
    ("encoder", "message"),
    [
        (lambda texts: np.ones((1, 4)), r"shape \(1, 4\) for 96 texts"),
        (lambda texts: np.ones((len(texts), 5000)), "up to 4,096"),
        (lambda texts: np.full((len(texts), 4), np.nan), "a NaN"),
        (lambda texts: {"data": texts}, "a dict that is no array"),
        (7, "the encoder is a int"),
    ],
)
def test_a_function_that_gives_no_vectors_is_named(encoder, message):
    with pytest.raises(InputError, match=message):
        build_index(PASSAGES, index="index", encoder=encoder)
    assert not Path("index").exists()


@pytest.mark.parametrize("passages", [[("a", "figs")], [("a", "12 34"), ("b", "5.6")], [("a", "figs"), ("b", "figs")]])
def test_the_smallest_collections(passages):
    build_index(passages, index="index", encoder=knows_both_dialects)
    assert Searcher("index").search(passages[0][1])[0].docid == "a"


def test_all_that_reads_an_index_needs_no_encoder(index):
    code = f"""if True:
        import sys, count2query
        searcher = count2query.Searcher(sys.argv[1])
        [hit] = searcher.search({QUERIES["d0"]!r}, 1)
        shares = count2query.explain(sys.argv[1], {QUERIES["d0"]!r}, hit.docid)
        assert abs(sum(share.body + share.exp for share in shares) - hit.score) < 1e-4
        print(hit.docid, count2query.export(sys.argv[1], "out"), count2query.verify(sys.argv[1]).mismatches)
        print(count2query.inspect(table=sys.argv[1] + "/table").facts["encoder"], "torch" in sys.modules)
    """
    assert python(code, index).split() == ["d0", "400", "[]", "knows_both_dialects", "False"]


def test_the_test_vectors_notice_changed_embeddings(index):
    table = Table.load_unchecked(index / "table")
    table.method.embeddings.records["direction"][::2] = 0
    assert len(table.verify().mismatches) > 40


def test_a_deleted_word_is_hidden_and_a_purge_erases_its_vector():
    secret = f"a{WORDS[40]}"  # the encoder takes it for that word, so other passages are expanded with it
    build_index([*PASSAGES, ("gone", secret)], index="index", encoder=knows_both_dialects)
    assert len(Searcher("index").search(secret)) > 1
    vectors = len(Table.load("index/table").method.embeddings.records)
    count2query.delete("index", ["gone"])
    before = results("index")
    assert Searcher("index").search(secret) == []
    count2query.delete("index", purge=True)
    assert len(Table.load("index/table").method.embeddings.records) == vectors - 1
    assert results("index") == before
    build_index([("new", PASSAGES[0][1])], index="index", append=True, encoder=knows_both_dialects)


def test_an_index_as_the_collection_brings_its_encoder(index):
    with pytest.raises(InputError, match="made with the function"):
        build_index(index, index="again")
    build_index(index, index="again", encoder=knows_both_dialects)
    assert results("again") == results(index)
    assert build_index(index, index="plain", encoder="none").postings_ratio <= 2


def test_a_stopped_job_embeds_no_finished_batch_again(index, monkeypatch):
    monkeypatch.setattr("count2query.inputs.rows._MAX_BATCH_CHARACTERS", 20_000)
    seen, stop_after = [], 300

    def encoder(texts):
        seen.extend(texts)
        if len(seen) > stop_after:
            raise KeyboardInterrupt
        return knows_both_dialects(texts)

    with pytest.raises(KeyboardInterrupt):
        build_index(PASSAGES, index / "table", "index", encoder=encoder, threads=1)
    seen.clear()
    stop_after = 10**6
    build_index(PASSAGES, index / "table", "index", encoder=encoder, threads=1)
    assert PASSAGES[0][1] not in seen and PASSAGES[-1][1] in seen
    assert results("index") == results(index)


def test_a_long_job_says_how_long_it_will_take(index, monkeypatch, caplog):
    monkeypatch.setattr(embedding, "_seconds_for_each", lambda *call: 0.3)
    with caplog.at_level(logging.INFO, "count2query"):
        count2query.expand(write_tsv(Path("c.tsv"), PASSAGES), index / "table", "a", encoder=knows_both_dialects)
        count2query.expand(PASSAGES, index / "table", "b", encoder=knows_both_dialects)
    assert re.search(r"will take about 02:0\d, at 200 passages a minute(.|\n)*reads about 200 passages a", caplog.text)


def test_labels_refine_a_table_with_an_encoder(index):
    pairs = [(f"ask {' '.join(text.split()[:3])}", text) for _, text in PASSAGES]
    table = count2query.train("t", pairs=pairs, collection=PASSAGES, method="ranked", encoder=knows_both_dialects)
    assert table.method.votes.rows and table.method.embeddings
    assert not np.array_equal(table.method.network.inputs, built_in.read(with_encoder=True).inputs)
    assert 2 < build_index(PASSAGES, table, "index").postings_ratio <= 3
    assert [hits.docids[0] for hits in results("index").values()] == list(QUERIES)


@pytest.fixture(scope="module")
def tiny_encoder(tiny_bert):
    from sentence_transformers import SentenceTransformer

    folder = tiny_bert.with_name("encoder")
    SentenceTransformer(str(tiny_bert), prompts={"query": "how ", "document": "rice "}).save(str(folder))
    return folder


@pytest.mark.needs_torch
def test_a_models_vectors_are_its_own_with_its_prompts_in_any_batch(tiny_encoder):
    from sentence_transformers import SentenceTransformer

    texts = [line.split("\t")[1] for line in (DEMO / "collection.tsv").read_text().splitlines()] + ["rice " * 900]
    model, encoder = SentenceTransformer(str(tiny_encoder)), TextEncoder.of(tiny_encoder, threads=2)
    passages, words = encoder.passages(texts), texts[0].split()
    assert (passages * model.encode_document(texts, normalize_embeddings=True)).sum(axis=1).min() > 0.995
    assert (encoder.words(words) * model.encode_query(words, normalize_embeddings=True)).sum(axis=1).min() > 0.995
    assert (encoder.words(words) * model.encode_document(words, normalize_embeddings=True)).sum(axis=1).min() < 0.99
    assert np.array_equal(encoder.passages(texts[3:4]), passages[3:4])


@pytest.mark.needs_torch
def test_the_table_records_its_model_and_an_append_uses_it(tiny_encoder, demo, cli, refused):
    from sentence_transformers import SentenceTransformer

    shutil.copytree(tiny_encoder, "model")
    cli("index --collection collection.tsv --index index --encoder model")
    assert json.loads(Path("index/table/config.json").read_text())["expansion"]["encoder"] == str(
        Path("model").resolve()
    )
    write_tsv(Path("new.tsv"), [("new", "rice " * 900 + "kumquat")])
    cli("index --collection new.tsv --index index --append")
    assert Searcher("index").search("kumquat")[0].docid == "new"

    tuned = SentenceTransformer("model")
    next(tuned.parameters()).data[9, 0] += 0.001
    tuned.save("tuned")
    append = "index --collection new.tsv --index index --append --replace --encoder"
    assert "is not the encoder that made the table" in refused(f"{append} tuned")
    cli(f"{append} {tiny_encoder}")


def test_the_passages_that_learning_read_are_not_embedded_again():
    seen = []
    build_index(PASSAGES[:100], index="index", encoder=lambda texts: seen.extend(texts) or knows_both_dialects(texts))
    assert [seen.count(text) for _, text in PASSAGES[:100]] == [1] * 100
