"""A collection alone gives a table and an index."""

import json
import random
import sys
from pathlib import Path

import numpy as np
import pytest

import count2query
from count2query import InputError, Searcher, Table
from count2query.passes import sampling
from eval import plain
from eval.data import Data
from eval.labels.tables import NO_LABELS
from eval.quality.lab import Lab
from expander.methods.ranked import built_in
from tests.support import DATA, jsonl, process, random_passages, read_shards, saved, snapshot, write_tsv, zipf_words


def subject_passages(seed, count):
    """Each passage has common words, and six of the twelve words of one subject."""
    rng, passages = random.Random(seed), []
    for number in range(count):
        words = [f"s{number % 20}w{word}" for word in rng.sample(range(12), 6)] * 2 + zipf_words(rng, 30, 40)
        passages.append((f"d{number}", " ".join(rng.sample(words, len(words)))))
    return passages


PASSAGES = subject_passages(1, 400)


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    folder = tmp_path_factory.mktemp("learned") / "table"
    count2query.train(folder, collection=PASSAGES)
    return folder


def test_index_learns_its_own_table_and_finds_passages_that_lack_the_word(cli):
    write_tsv(Path("c.tsv"), PASSAGES)
    printed = cli("index --collection c.tsv --index index")
    assert printed.err.splitlines() == [
        "the text does not show its language, so it is taken to be en; for another, give --language",
        "no table was given, so one was learned from 400 of the passages, with no labels",
    ]
    with Searcher("index") as searcher:
        assert 1.5 < searcher.manifest.totals.postings_ratio <= 2
        hits = [hit.docid for hit in searcher.search("s3w0", 20)]
    lacking = [docid for docid in hits if "s3w0" not in dict(PASSAGES)[docid].split()]
    assert len(lacking) > 3
    assert all(int(docid[1:]) % 20 == 3 for docid in hits[:14])
    [share] = count2query.explain("index", "s3w0", lacking[0])
    assert (share.tf, share.voters[0][0][:3]) == (0, "s3w")


def test_train_says_what_it_learned_from(cli):
    write_tsv(Path("c.tsv"), PASSAGES)
    assert (
        "from 400 passages and no labels" in cli("train --collection c.tsv --output t --budget 1.3 --language de").out
    )
    assert "0 mismatches" in cli("verify t").out
    assert Table.load("t").analyzer.language == "de"
    assert 1.2 < count2query.expand(PASSAGES, "t", "out").postings_ratio <= 1.3


def test_every_kind_of_source_and_any_threads_give_the_same_result(small_parts, monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_CHARACTERS", 100_000)
    passages = subject_passages(2, 3000)
    write_tsv(Path("c.tsv"), passages)
    count2query.expand("c.tsv", output="one", threads=1)
    count2query.expand("c.tsv", output="three", threads=3)
    count2query.expand(iter(passages), output="generator", threads=2)
    count2query.expand([*passages, passages[0]], output="repeats", keep_first=True)
    assert 300 < Table.load("one/table").stats["sampled_passages"] < 700
    for other in "three", "generator", "repeats":
        assert snapshot(Path(other, "table")) == snapshot(Path("one/table"))
        assert read_shards(Path(other)) == read_shards(Path("one"))
    assert not list(Path().glob(".*"))


def test_the_sample_is_seeded_and_from_the_whole_collection(monkeypatch):
    monkeypatch.setattr(sampling, "SAMPLE_CHARACTERS", 20_000)
    passages = [(f"d{number}", f"t{number // 500} x{number}") for number in range(5000)]
    tables = [count2query.train(f"t{seed}", collection=passages, seed=seed) for seed in (0, 1)]
    assert all(sorted(table.method.votes.terms) == [f"t{tenth}" for tenth in range(10)] for table in tables)
    assert Path("t0/statistics.f32").read_bytes() != Path("t1/statistics.f32").read_bytes()


def test_a_large_file_is_sampled_in_stripes_wherever_it_is_cut(small_parts, monkeypatch):
    monkeypatch.setattr(sampling, "READ_WHOLE_BYTES", 100_000)
    monkeypatch.setattr(sampling, "_STRIPES", 50)
    write_tsv(Path("c.tsv"), [(f"d{number:05}", f"t{number // 2000:05} x{number:05}") for number in range(20_000)])
    tables = [count2query.train(f"t{threads}", collection="c.tsv", threads=threads) for threads in (1, 3)]
    assert snapshot(Path("t1")) == snapshot(Path("t3"))
    assert tables[0].stats["sampled_passages"] == pytest.approx(25_000 / 21, rel=0.05)
    assert sorted(tables[0].method.votes.terms) == [f"t{tenth:05}" for tenth in range(10)]
    assert count2query.expand("c.tsv", output="out").documents == 20_000


def test_a_pipe_is_read_once_and_its_faults_keep_their_lines():
    command = sys.executable, "-m", "count2query", "index", "--collection", "-", "--index", "index", "--store-text"
    repeated = process(*command, stdin="a\tfigs\nb\tkale\na\tleeks\n")
    assert "standard input, line 3: the id 'a' is also at standard input, line 1" in repeated.stderr
    assert process(*command, stdin='a\t"figs" ripen\nb\tkale\n').returncode == 0
    assert Searcher("index").doc("a").raw() == '"figs" ripen'


def test_a_column_that_is_left_out_is_named_once(cli):
    saved("c.jsonl", jsonl({"id": "a", "text": "figs", "abstract": "Figs ripen late."}))
    assert cli("expand --collection c.jsonl --output out").err.count("is left out") == 1


@pytest.mark.parametrize("texts", [["figs"], ["figs ripen"] * 50, ["", "figs", "!"], [f"w{i}" for i in range(50)]])
def test_tiny_and_degenerate_collections(texts):
    count2query.build_index([(f"d{i}", text) for i, text in enumerate(texts)], index="index")
    count2query.build_index(random_passages(3, 100), index="index", append=True, replace_existing=True)
    with Searcher("index") as searcher:
        scores = [hit.score for hit in searcher.search("w1 w2")]
    assert len(scores) == 10
    assert np.isfinite(scores).all()


@pytest.mark.parametrize(("passages", "cause"), [([], "holds no passages"), ([("a", "?!")], "no passage holds a word")])
def test_nothing_to_learn_from(passages, cause):
    with pytest.raises(InputError, match=cause):
        count2query.build_index(passages, index="index")
    assert not list(Path().iterdir())


@pytest.mark.parametrize("flag", ["--method counts", "--min-count 2", "--min-grade 1", "--label-column x"])
def test_a_flag_that_needs_labels_is_refused(flag, refused, demo):
    assert "needs labels" in refused(f"train --collection collection.tsv --output t {flag}")


def test_expansion_equals_plain_python(learned):
    table, reference = Table.load(learned), plain.PlainRanked(learned)
    for _, text in [*subject_passages(4, 30), ("", "unheard of s1w1 s2w2")]:
        expected = dict(reference.expand(plain.stems(text), 5000))
        assert dict(table.expand(text, 5000)) == pytest.approx(expected, abs=1e-3)


def test_the_test_vectors_notice_changed_term_vectors(learned):
    table = Table.load(learned)
    table.method.lexicon.vectors.directions[::2] = 0
    assert len(table.verify().mismatches) > 40


def test_the_built_in_network_is_a_small_file_of_numbers():
    built_in.write(built_in.read(), Path("copy.json"))
    assert json.loads(Path("copy.json").read_text()) == json.loads(built_in.FILE.read_text())
    assert built_in.FILE.stat().st_size < 12_000


@pytest.mark.real_data
@pytest.mark.parametrize(("name", "floor"), [("scifact", 0.705), ("cranfield", 0.395), ("arguana", 0.54)])
def test_real_collections_rank_well_above_bm25(name, floor):
    data = Data(str(DATA / name))
    assert Lab(Path("lab")).run(NO_LABELS, data, "test", ["nDCG@10"], data).scores["nDCG@10"].mean() > floor


@pytest.mark.real_data
@pytest.mark.parametrize("first", [1, 20])
def test_a_tiny_first_build_still_beats_bm25_after_appends(first):
    data = Data(str(DATA / "scifact"))
    passages = list(data.passages().items())
    count2query.build_index(passages[:first], index="index")
    count2query.build_index(passages[first:], index="index", append=True)
    figures = []
    for lambda_ in 0, 1:
        count2query.search("index", data.queries_source("train"), output="run", hits=10, lambda_=lambda_)
        figures.append(count2query.evaluate(data.qrels_source("train"), "run", ["nDCG@10"])["nDCG@10"])
    assert figures[0] < figures[1]
