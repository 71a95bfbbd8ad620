"""The search engine against real Lucene, and both against brute force."""

import io
import json
import random
from itertools import islice, pairwise
from pathlib import Path

import numpy as np
import pytest

from eval import plain
from expander.analysis import word_cache
from expander.bm25 import NORM_LENGTHS, norms_of
from expander.shards import reader as shards
from lucene_fields import conversion
from lucene_fields.index import join_segments
from lucene_fields.reader import IndexReader, lucene_query
from lucene_fields.runtime.jvm import gateway, java_class
from lucene_fields.scoring import Scoring
from lucene_fields.search import rewriting
from lucene_fields.search import score as kernel_score
from lucene_fields.search.engine import Engine
from lucene_fields.search.workspace import QUERY_TERM
from lucene_fields.segments import write_segments
from tests.support import zipf_words

SETTINGS = [
    Scoring(),
    Scoring(scale=7.4, table_gamma=0.5),
    Scoring(scale=7.4, table_gamma=0.5, lambda_=0),
    Scoring(k1=2, b=1, lambda_=0.3, gamma=0),
    Scoring(k1=0, b=0, gamma=3),
    Scoring(lambda_=1e-12, gamma=0),  # every score is 0
]


def as_batches(lines):
    return shards.read_batches(
        io.BytesIO("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines).encode())
    )


def mixed(rng, count=2500, lengths=(3, 3, 10, 45, 150)):
    """Many ties, terms in both fields and terms that only `exp` holds."""
    documents = []
    for _ in range(count):
        body = zipf_words(rng, rng.choice(lengths), 3000)
        added = [*zipf_words(rng, rng.randint(0, 8), 3000), *(f"only{word}" for word in zipf_words(rng, 2, 200))]
        exp = {term: rng.choice([1, 255, rng.randint(1, 255)]) for term in added} if rng.random() < 0.9 else {}
        documents += [(body, exp)] * rng.choice([1, 1, 1, 4])
    return documents


def many_windows(rng):
    """Several windows in one file, with long documents and high frequencies among them."""
    clustered = [(["early"] * rng.choice([1, 14, 15, 16, 300]) + zipf_words(rng, 2), {}) for _ in range(3000)]
    in_first_files = [(["opening", *zipf_words(rng, rng.randint(1, 30))], {"opening": i % 255 + 1}) for i in range(400)]
    return [*in_first_files, *mixed(rng, 100, (5, 2000)), *mixed(rng, 30_000, (3, 10, 20)), *clustered]


class Corpus:
    """Uneven segments, and ids of very different lengths."""

    def __init__(self, seed, folder, documents):
        rng = random.Random(seed)
        self.documents = documents(rng)
        starts = [*"aZé😀｡" * 40, "a" * 8, "a" * 30]
        self.ids = [f"{rng.choice(starts)}{number}" for number in rng.sample(range(10**5), len(self.documents))]
        cuts = [0, 1, 70, *sorted(rng.sample(range(100, min(len(self.ids), 4000)), 3)), len(self.ids)]
        parts = []
        for start, stop in pairwise(cuts):
            parts.append(folder / f"part{start}")
            records = zip(self.ids[start:stop], self.documents[start:stop], strict=True)
            lines = ({"id": docid, "body": " ".join(body), "exp": exp} for docid, (body, exp) in records)
            write_segments(as_batches(lines), parts[-1], 1)
        self.folder = folder / "index"
        join_segments(parts, self.folder, (), sum(len(body) for body, _ in self.documents))
        self.files = [part / "0.postings" for part in parts]
        self.engine = Engine(self.files)
        self.stock = java_class("io.anserini.search.SimpleSearcher")(str(self.folder))

    def queries(self, seed, count):
        rng = random.Random(seed)
        return [
            zipf_words(rng, rng.randint(0, 7), rng.choice([30, 3000]))
            + [f"only{word}" for word in zipf_words(rng, rng.randint(0, 1), 200)]
            for _ in range(count)
        ]


@pytest.fixture(scope="module", params=[1, 2])
def corpus(request, tmp_path_factory):
    return Corpus(request.param, tmp_path_factory.mktemp("corpus"), mixed)


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return Corpus(3, tmp_path_factory.mktemp("corpus"), many_windows)


def engine_of(folder):
    return Engine(sorted(Path(folder).glob("*.postings")))


def lucene_top(corpus, query, k, similarity=None):
    """By Lucene's own searcher, counting no hits, so that it skips all it can."""
    directory = java_class("org.apache.lucene.store.FSDirectory").open(
        java_class("java.io.File")(str(corpus.folder)).toPath()
    )
    reader = java_class("org.apache.lucene.index.DirectoryReader").open(directory)
    assert reader.leaves().size() == 6
    searcher = java_class("org.apache.lucene.search.IndexSearcher")(reader.getContext())
    if similarity:
        searcher.setSimilarity(similarity)
    manager = java_class("org.apache.lucene.search.TopScoreDocCollectorManager")(k, 1)
    found = [(hit.doc, hit.score) for hit in searcher.search(query, manager).scoreDocs]
    reader.close()
    return found


@pytest.mark.parametrize("scoring", SETTINGS)
def test_top_k_equals_brute_force(corpus, scoring):
    for query in corpus.queries(repr(scoring), 12):
        weights = *scoring.bm25, scoring.body_weight, scoring.lambda_ * scoring.scale
        expected = {corpus.ids[i]: score for i, score in plain.scores(corpus.documents, query, *weights).items()}
        [everything] = corpus.engine.search([query], scoring, 10**6)
        assert dict(everything) == pytest.approx(expected, abs=2e-5)
        assert list(everything) == sorted(everything, key=lambda hit: (-hit.score, hit.docid.encode()))
        skipping = lucene_top(corpus, lucene_query(query, scoring), 10)
        assert [score for _, score in skipping] == everything.scores[:10].tolist()
        assert all(dict(everything)[corpus.ids[doc]] == score for doc, score in skipping)


@pytest.mark.parametrize("scoring", SETTINGS)
def test_pruning_changes_nothing(corpus, scoring):
    queries = corpus.queries(3, 300)
    everything = corpus.engine.search(queries, scoring, 10**6)
    for k in 1, 10, 100, 1000:
        for top, full in zip(corpus.engine.search(queries, scoring, k), everything, strict=True):
            assert top.docids == full.docids[:k]
            assert np.array_equal(top.scores, full.scores[:k])


@pytest.mark.parametrize("scoring", SETTINGS[:5])
def test_every_strategy_runs_on_a_large_index_and_ranks_as_lucene_does(large, scoring):
    rng, engine = random.Random(8), Engine(large.files)
    queries = [*large.queries(9, 40), *(zipf_words(rng, rng.choice([2, 5, 25, 300]), 3000) for _ in range(30))]
    queries += [["early"], ["early", "w1", "w700"], ["opening"], ["opening", "w2"]]
    expected = [lucene_top(large, lucene_query(query, scoring), 300) for query in queries]
    for k in 300, 1, 10, 40:
        for ours, theirs in zip(engine.search(queries, scoring, k), expected, strict=True):
            assert ours.scores.tolist() == [score for _, score in theirs[:k]]
            above_ties = {(large.ids[doc], score) for doc, score in theirs if score > ours.scores[-1]}
            assert above_ties <= set(ours)

    everything = [list(hits) for hits in engine.search(queries[::6], scoring, 10**6)]
    for size in 0, 40, 2000, 30_000:
        ids = rng.sample(large.ids, size)
        for is_only, named in (True, set(ids)), (False, set(ids)):
            allowed = engine.allowed(engine.find(ids), None) if is_only else engine.allowed(None, engine.find(ids))
            for top, full in zip(engine.search(queries[::6], scoring, 10, allowed), everything, strict=True):
                assert list(top) == list(islice((hit for hit in full if (hit.docid in named) == is_only), 10))
    assert [name for name, count in engine.strategy_counts().items() if not count] == []
    assert len(engine.strategy_counts()) == 10


def test_a_threshold_is_seldom_estimated_once_estimates_fail(large):
    engine = Engine(large.files)
    [everything] = engine.search([["opening"]], Scoring(), 10**6)
    assert engine.search([["opening"]] * 160, Scoring(), 300) == [everything[:300]] * 160
    assert 2 <= engine.strategy_counts()["second pass"] <= 11


@pytest.mark.parametrize("scoring", [*SETTINGS, Scoring(k1=1e6, lambda_=1e6, gamma=1e6), Scoring(k1=0, lambda_=1e-12)])
def test_the_rough_score_is_within_a_millionth(scoring):
    rng, term = random.Random(1), np.zeros(1, QUERY_TERM).view(np.recarray)[0]
    parameters = kernel_score.ScoreParameters.of(scoring, 1000, 50_000, np.arange(1, 256))
    for inverse_norm in rng.choices(parameters.inverse_norms, k=2000):
        kernel_score.weigh(term, rng.randint(1, 3), rng.randint(1, 1000), parameters)
        weights = kernel_score.weights_of(term, parameters)
        code = rng.choice([0, 1, 2, 40, 2**28 - 1]) << 8 | rng.choice([0, 1, 100, 255])
        with np.errstate(over="ignore"):
            error = kernel_score.rough_score(weights, code, inverse_norm) - kernel_score.plain_score(
                weights, code, inverse_norm
            )
        assert abs(error) <= 1e-6 * (term.body_weight + term.exp_weight)


def test_files_from_lucenes_postings_and_merged_files_give_the_same_hits(corpus, monkeypatch):
    queries = corpus.queries(7, 100)
    expected = corpus.engine.search(queries, SETTINGS[1], 50)
    monkeypatch.setattr(conversion, "_TOKENS_PER_FILE", 9000)
    converted = conversion.write_posting_files(IndexReader(corpus.folder), Path())
    monkeypatch.setattr(rewriting, "_MERGED_BYTES", 600_000)
    merged = rewriting.with_few_small(converted, Path())
    assert 1 < len(merged) < 12 < len(converted)
    assert Engine(converted).search(queries, SETTINGS[1], 50) == expected
    assert Engine(merged).search(queries, SETTINGS[1], 50) == expected


def test_norms_are_lucenes():
    small_float = java_class("org.apache.lucene.util.SmallFloat")
    lengths = np.unique(np.concatenate([NORM_LENGTHS, NORM_LENGTHS[1:] - 1, [2**31 - 1]]))
    assert norms_of(lengths).tolist() == [small_float.intToByte4(length) & 255 for length in lengths.tolist()]


def test_lambda_zero_is_exactly_lucenes_bm25(corpus):
    generator = java_class("io.anserini.search.query.BagOfWordsQueryGenerator")()
    whitespace = java_class("org.apache.lucene.analysis.core.WhitespaceAnalyzer")()
    bm25 = java_class("org.apache.lucene.search.similarities.BM25Similarity")(0.9, 0.4)
    for query in corpus.queries(4, 20):
        stock = lucene_top(corpus, generator.buildQuery("contents", whitespace, " ".join(query)), 50, bm25)
        [ours] = corpus.engine.search([query], Scoring(scale=7.4, table_gamma=0.5, lambda_=0), 50)
        assert ours.scores.tolist() == [score for _, score in stock]


def test_anserinis_searcher_ranks_our_query_as_we_do(corpus):
    long = [f"w{i}" for i in range(3000)]
    for query in [*corpus.queries(5, 20), long]:
        [ours] = corpus.engine.search([query], SETTINGS[1], 20)
        assert [hit.docid for hit in corpus.stock.search(lucene_query(query, SETTINGS[1]), 20)] == ours.docids


def test_lucene_finds_the_index_sound(corpus):
    directory = java_class("org.apache.lucene.store.FSDirectory").open(
        java_class("java.io.File")(str(corpus.folder)).toPath()
    )
    checker = java_class("org.apache.lucene.index.CheckIndex")(directory)
    checker.setLevel(3)
    assert checker.checkIndex().clean
    checker.close()


def test_a_small_buffer_or_a_new_vocabulary_starts_a_segment(monkeypatch):
    rng = random.Random(6)
    lines = [{"id": str(i), "body": " ".join(zipf_words(rng, 9)), "exp": {"x": i % 255 + 1}} for i in range(300)]
    monkeypatch.setattr(shards, "_BYTES_AT_ONCE", 1000)
    write_segments(as_batches(lines), Path("one"), 1)
    write_segments(as_batches(lines), Path("buffer"), gateway().heapBytes() // 40_000)
    monkeypatch.setattr(word_cache, "MAX_CHUNKS", 100)
    write_segments(as_batches(lines), Path("vocabulary"), 1)
    found = {path.name: engine_of(path).search([["x", "w1", "w9"]], Scoring(), 300) for path in Path().iterdir()}
    assert len(found["one"][0]) == 300
    for name in "buffer", "vocabulary":
        assert len(list(Path(name).glob("*.si"))) > 3
        assert found[name] == found["one"]


def test_an_error_in_lucene_commits_nothing():
    lines = [{"id": docid, "body": "x", "exp": {}} for docid in ("a", "b" * 40_000)]
    with pytest.raises(ValueError, match=r"part: .*at most 32766"):
        write_segments(as_batches(lines), Path("part"), 1)
    assert not list(Path("part").glob("segments*"))


def test_a_vast_tie_goes_to_the_smallest_ids():
    ids = ["z" * 500, *map(str, random.Random(1).sample(range(10**6), 100_000))]
    write_segments(as_batches({"id": docid, "body": "x", "exp": {}} for docid in ids), Path("index"), 1)
    found = [engine_of("index").search([["x"]], Scoring(), k)[0].docids for k in (3, 3000)]
    assert found == [sorted(ids)[:k] for k in (3, 3000)]
