import gzip
import json
import random
import shutil
from dataclasses import replace
from pathlib import Path

import ir_measures
import numpy as np
import pytest
from scipy import sparse

import count2query
from count2query import Searcher, Table
from count2query.training import method_choice
from eval import plain
from expander.analysis import registry as analyzers
from expander.analysis.word_cache import WordCache
from expander.methods.ranked import built_in, features
from expander.methods.ranked.network import Network
from expander.methods.ranked.training.examples import RankingExamples, UseExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.loss import Minibatch
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.pairs import TrainingPairs
from expander.training.ranking import DocumentPool
from tests.support import COMMAND, process, random_pairs, random_passages, read_shards, snapshot, write_tsv, zipf_words


def titled_pairs(seed, count):
    """Queries ask for a passage's first two words, which BM25 cannot tell from the rest."""
    rng = random.Random(seed)
    passages = [[f"t{rng.randrange(60)}" for _ in range(12)] + zipf_words(rng, 10) for _ in range(count)]
    return [(" ".join(words[:2]), " ".join(words)) for words in passages]


@pytest.fixture(scope="module")
def ranked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranked") / "table"
    count2query.train(folder, pairs=titled_pairs(1, 1000) + random_pairs(1, 500), method="ranked")
    return folder


def encoded(pairs):
    queries, passages = (list(dict.fromkeys(texts)) for texts in zip(*pairs, strict=True))
    links = np.array([(queries.index(query), passages.index(text), 1, 1) for query, text in pairs])
    return TrainingPairs.encode(analyzers.make("stem"), queries, passages, links, None, np.arange(len(passages)))


def test_with_no_method_the_better_one_is_taken_and_beats_bm25_on_new_passages(cli):
    write_tsv(Path("pairs.tsv"), titled_pairs(2, 1500))
    printed = cli("train --pairs pairs.tsv --output table")
    assert all(
        word in printed.err for word in ("nDCG@10 on", "BM25 0.", "no labels 0.", "counts 0.", "ranked is the best")
    )
    assert "a ranked table" in printed.out
    assert "1,500 pairs" in printed.out
    unseen = titled_pairs(3, 500)
    count2query.build_index([(str(i), text) for i, (_, text) in enumerate(unseen)], "table", "index")

    def found_first(searcher):
        return sum(searcher.search(query, 1)[0].docid == str(i) for i, (query, _) in enumerate(unseen))

    assert found_first(Searcher("index")) > 300 > 100 > found_first(Searcher("index", lambda_=0))


@pytest.mark.parametrize(
    ("means", "queries", "named", "chosen"),
    [
        ((0.5, 0.51, 0.4, 0.52), 100, None, "ranked"),
        ((0.5, 0.51, 0.53, 0.52), 100, None, "ranked"),
        ((0.5, 0.51, 0.53, 0.52), 5000, None, "counts"),
        ((0.5, 0.521, 0.4, 0.52), 100, None, "ranked"),
        ((0.5, 0.58, 0.4, 0.52), 100, None, "no labels"),
        ((0.5, 0.5, 0.5, 0.5), 100, None, "ranked"),
        ((0.6, 0.51, 0.4, 0.52), 100, None, "BM25"),
        ((0.6, 0.51, 0.4, 0.52), 100, "ranked", "ranked"),
        ((0.5, 0.53, 0.53, 0.52), 30, None, "ranked"),
        ((0.5, 0.8, 0.53, 0.52), 30, None, "no labels"),
    ],
)
def test_labels_are_used_unless_something_else_is_surely_better(means, queries, named, chosen):
    noise = np.random.default_rng(0).normal(0, 0.1, (4, queries))
    by_query = noise - noise.mean(axis=1, keepdims=True) + np.array(means)[:, None]
    scores = dict(zip(["BM25", "no labels", "counts", "ranked"], by_query, strict=True))
    assert method_choice.choose(scores, named) == chosen


def test_if_bm25_is_best_the_table_gives_its_scores(monkeypatch):
    monkeypatch.setattr(method_choice, "choose", lambda *_: "BM25")
    count2query.train("table", pairs=random_pairs(6, 200))
    assert count2query.build_index(random_passages(1, 50), "table", "index").exp_postings == 0
    ours, bm25 = (dict(Searcher("index", lambda_=lambda_).search("w1 w7", 50)) for lambda_ in (1, 0))
    assert len(ours) > 10
    assert ours == pytest.approx(bm25, abs=1e-5)


@pytest.mark.parametrize("count", [1, 8, 40])
def test_too_few_pairs_give_the_table_with_no_labels_unless_a_method_is_named(count, cli):
    write_tsv(Path("pairs.tsv"), titled_pairs(4, count))
    write_tsv(Path("c.tsv"), random_passages(4, 300))
    assert "the table is the one with no labels" in cli("train --pairs pairs.tsv --collection c.tsv --output few").err
    cli("train --collection c.tsv --output none")
    assert snapshot(Path("few"))[Path("vectors.bin")] == snapshot(Path("none"))[Path("vectors.bin")]
    assert Table.load("few").expand("w1 w5 w9 w40") == Table.load("none").expand("w1 w5 w9 w40")
    assert "may rank worse" in cli("train --pairs pairs.tsv --output table --method ranked").err
    assert "0 mismatches" in cli("verify table").out


def test_few_pairs_move_the_network_less_than_many():
    def distance(count):
        network = count2query.train(f"t{count}", pairs=titled_pairs(1, count), method="ranked").method.network
        return np.linalg.norm(network.outputs - built_in.read().outputs)

    assert 0 < distance(60) < distance(3000) / 1.5


@pytest.mark.parametrize(("first_grade", "last_grade"), [(9, 1), (1, 9)])
def test_the_higher_grade_is_learned(first_grade, last_grade):
    """Each query has two answers: one that starts with its word, and one that ends with it."""
    rng = random.Random(1)

    def passage(word, is_first):
        words = zipf_words(rng, 20)
        return " ".join([word, *words] if is_first else [*words, word])

    pairs = [
        {"query": f"the k{i}", "passage": passage(f"k{i}", is_first), "label": grade}
        for i in range(1500)
        for is_first, grade in ((True, first_grade), (False, last_grade))
    ]
    table = count2query.train("table", pairs=pairs, method="ranked")
    first, last = (dict(table.expand(passage("k7", is_first))).get("k7", 0) for is_first in (True, False))
    assert (first > last) == (first_grade > last_grade)


def test_the_held_out_measure_is_trec_evals():
    rng = np.random.default_rng(3)
    pairs = encoded([(query, text) for query, _ in random_pairs(3, 30) for _, text in random_passages(len(query), 15)])
    held_out = HeldOutSet(replace(pairs, grade=rng.integers(1, 4, pairs.size).astype(np.float32)), 100, rng)
    index = held_out.pool.index()
    index.relative_lengths[:] *= rng.uniform(0.9, 1.1, len(index.relative_lengths))  # so that no two passages tie
    judged = enumerate(zip(held_out.relevant, held_out.grades, strict=True))
    qrels = {str(q): dict(zip(map(str, rows), map(int, grades), strict=True)) for q, (rows, grades) in judged}
    found = enumerate(index.search(held_out.queries, 10))
    run = {str(q): dict(zip(map(str, rows), scores.tolist(), strict=True)) for q, (rows, scores) in found}
    expected = (ir_measures.nDCG @ 10).calc_aggregate(qrels, run)
    assert 0.05 < held_out.ndcg(index).mean() == pytest.approx(expected)


def test_a_document_far_longer_than_the_pairs_keeps_the_built_in_network(ranked):
    table, short, long = Table.load(ranked), "t1 t2 w1 w2 w3", "t1 t2 w1 w2 w3 " * 200
    # The built-in network, in a table by whose mean the document is four times too long.
    lexicon = table.method.lexicon._replace(mean_length=len(long.split()) / 4)
    untrained = Table(
        table.analyzer, replace(table.method, network=built_in.read(), lexicon=lexicon, long_documents=None)
    )
    assert dict(table.expand(long)) == pytest.approx(dict(untrained.expand(long)), abs=1e-4)
    assert table.expand(short) != untrained.expand(short)
    together = table.expand_batch([short, long, short]).exp_weights
    assert sorted(together) == sorted(weight for text in (short, long, short) for _, weight in table.expand(text))


def test_training_is_seeded_and_ignores_threads_and_repeats():
    pairs = random_pairs(5, 400)
    count2query.train("one", pairs=pairs, method="ranked", threads=1)
    count2query.train("two", pairs=[*pairs, *pairs[:50]], method="ranked", threads=3)
    count2query.train("other", pairs=pairs, method="ranked", seed=1)
    one, two, other = (snapshot(Path(name))[Path("model.json.gz")] for name in ("one", "two", "other"))
    assert one == two != other


@pytest.mark.parametrize("budget", [1.2, 1.5, 3])
def test_no_passage_exceeds_the_budget(budget):
    count2query.train("table", pairs=random_pairs(6, 400), method="ranked", budget=budget)
    totals = count2query.expand([*random_passages(7, 300), ("short", "w1")], "table", "out")
    assert budget - 0.3 * (budget - 1) < totals.postings_ratio <= budget
    assert all(
        len(line["exp"]) <= (budget - 1) * len(set(line["body"].split())) + 1e-6 for line in read_shards(Path("out"))
    )


def test_a_budget_lowers_the_recipes_number_of_terms():
    count2query.train("table", pairs=random_pairs(6, 400), method="counts", budget=1.3)
    assert 1.2 < count2query.expand(random_passages(6, 400), "table", "out").postings_ratio <= 1.3


def test_a_passage_expands_alike_in_any_company(ranked):
    passages, table = random_passages(8, 300), Table.load(ranked)
    count2query.expand(passages, ranked, "out")
    alone = [{term: round(255 * weight) for term, weight in table.expand(text)} for _, text in passages]
    assert [line["exp"] for line in read_shards(Path("out"))] == alone
    assert table.expand("") == []
    assert set(dict(table.expand("t1 t2 w1 w2 w3 w50", m=0))) <= {"t1", "t2", "w1", "w2", "w3", "w50"}


def test_expansion_equals_plain_python(ranked):
    table, reference = Table.load(ranked), plain.PlainRanked(ranked)
    for _, text in [*random_passages(10, 100), *titled_pairs(10, 20), ("", "unheard of w1"), ("", "w1 t2 w3 " * 300)]:
        # With room for every new term, since ties among them may fall either way.
        assert dict(table.expand(text, 5000)) == pytest.approx(
            dict(reference.expand(plain.stems(text), 5000)),
            abs=1e-3,  # a quarter of a stored byte; the kernel rounds a document's direction
        )


def test_another_reader_cannot_take_it_for_the_recipe(ranked):
    assert json.loads((ranked / "config.json").read_text())["format_version"] == 4
    assert not (ranked / "table.jsonl.gz").exists()


def test_the_vectors_notice_a_changed_network(ranked):
    table = Table.load(ranked)
    table.method.network.output_bias[0] += 0.2
    assert len(table.verify().mismatches) > 40


@pytest.mark.parametrize("name", ["statistics.f32", "model.json.gz", "votes.jsonl.gz", "vectors.bin"])
def test_an_edited_file_is_refused(ranked, name, refused):
    (shutil.copytree(ranked, Path("table")) / name).write_bytes(gzip.compress(b"{}"))
    assert "was edited" in refused("verify table")


def test_the_array_score_is_lucenes(ranked):
    rng, table = random.Random(9), Table.load(ranked)
    texts = [" ".join(zipf_words(rng, rng.choice([2, 25, 41, 300, 1111]))) for _ in range(300)]
    count2query.build_index([(str(i), text) for i, text in enumerate(texts)], ranked, "index")
    queries = [" ".join(zipf_words(rng, 4) + ["for" + word for word in zipf_words(rng, 1)]) for _ in range(40)]
    queries += [" ".join(zipf_words(rng, length)) for length in (20, 40, 100)]
    words = WordCache(table.analyzer, table.method.votes.terms)
    documents, asked = words.encode(texts), words.encode(queries)
    exp = sparse.lil_array((len(texts), words.vocabulary.size), dtype=np.float32)
    for row, text in enumerate(texts):
        for term, weight in table.expand(text):
            exp[row, words.vocabulary.add([term])[0]] = weight
    pool = DocumentPool(documents, words.vocabulary.size)
    expanded = pool.index(table.method.gamma, table.method.scale, exp.tocsr(), table.method.long_queries)
    for index, lambda_ in (expanded, 1), (pool.index(), 0):
        searcher = Searcher("index", lambda_=lambda_)
        for query, (rows, scores) in zip(queries, index.search(asked, 10), strict=True):
            lucene = dict(searcher.search(query, 300))
            assert scores.tolist() == pytest.approx(list(lucene.values())[:10], abs=1e-4)
            assert scores.tolist() == pytest.approx([lucene[str(row)] for row in rows], abs=1e-4)


def test_the_kernel_and_the_fitted_network_agree():
    rng = np.random.default_rng(1)
    network = Network.checked([rng.normal(size=array.shape) for array in Network.random(features.FEATURES, rng)])
    blocks = rng.normal(size=(3, features.FEATURES, features.LANES)).astype(np.float32)
    assert network.predict(blocks) == pytest.approx(
        network.forward(features.as_rows(blocks, 3 * features.LANES))[0], abs=1e-4
    )


def test_each_parameters_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(420, features.FEATURES)).astype(np.float32)
    body_score, sample_weight, length_norm = rng.uniform(1, 2, (3, 40))
    lists, matches, idf = np.arange(0, 41, 8), np.arange(0, 121, 3), rng.uniform(1, 5, 120)
    gain = np.tile([2, 1, 0, 0, 0, 0, 0, 0], 5)
    ranking = RankingExamples(lists, body_score, gain, sample_weight, length_norm, matches, idf, rows[:120])
    batch = Minibatch(ranking, UseExamples(rows[120:], rng.random(300) < 0.3, rng.uniform(1, 8, 300)))
    fitter = NetworkFitter(rows, rng)
    fitter.parameters[2][:] = rng.normal(0, 0.3, fitter.parameters[2].shape)
    _, gradients = fitter.loss_and_gradients(batch)
    for parameter, gradient in zip(fitter.parameters, gradients, strict=True):
        # The output layer has a row for each output. Each is checked on its own, so that neither can hide the other.
        for part in [0, 1] if len(parameter) == 2 else [slice(None)]:
            size, losses = np.linalg.norm(gradient[part]), []
            step = 1e-3 * gradient[part] / size
            for change in step, -2 * step, step:
                parameter[part] += change
                losses.append(fitter.loss_and_gradients(batch)[0])
            assert size > 0.05
            assert (losses[0] - losses[1]) / 2e-3 == pytest.approx(size, rel=0.03)


@pytest.mark.parametrize("queries", [30, 300, 3000])
def test_no_query_leaks_across_a_split(queries):
    rng = random.Random(queries)
    texts = [(rng.choice(["Q{}", "q{}?"]).format(rng.randrange(queries)), f"p{rng.randrange(400)}") for _ in range(600)]
    pairs = splits.distinct(encoded(texts))
    folds = splits.folds(pairs, 5)
    for fold in range(5):
        rest, held = splits.hold_out(pairs, folds == fold)
        assert len(held.query) > 50
        assert len(rest.query) > 50
        assert not set(rest.queries.take(rest.query).values) & set(held.queries.take(held.query).values)
        if queries == 3000:  # with fewer, all the pairs are linked
            assert not set(rest.passage) & set(held.passage)


def test_the_same_seed_gives_the_same_table_on_any_number_of_blas_threads():
    write_tsv(Path("pairs.tsv"), titled_pairs(3, 700))
    for threads in "1", "4":
        env = {"OMP_NUM_THREADS": threads, "OPENBLAS_NUM_THREADS": threads}
        flags = "--method", "ranked", "--threads", threads, "--output", threads
        process(*COMMAND, "train", "--pairs", "pairs.tsv", *flags, env=env, check=True)
    assert snapshot(Path("1")) == snapshot(Path("4"))
