import gzip
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from scipy import sparse

import count2query
from count2query import Searcher, Table
from count2query.training import method_choice
from eval import plain
from expander.analysis import registry as analyzers
from expander.analysis.word_cache import WordCache
from expander.methods.ranked import features
from expander.methods.ranked.network import Network
from expander.methods.ranked.training.examples import RankingExamples, UseExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.loss import Minibatch
from expander.training import splits
from expander.training.pairs import TrainingPairs
from expander.training.ranking import DocumentPool
from tests.support import random_pairs, random_passages, read_shards, snapshot, write_tsv, zipf_words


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
    links = np.array([(queries.index(query), passages.index(text), 1) for query, text in pairs])
    return TrainingPairs.encode(analyzers.make("stem"), queries, passages, links, None)


def test_with_no_method_the_better_one_is_taken_and_beats_bm25_on_new_passages(cli):
    write_tsv(Path("pairs.tsv"), titled_pairs(2, 1500))
    printed = cli("train --pairs pairs.tsv --output table")
    assert all(word in printed.err for word in ("held-out queries", "BM25 0.", "counts 0.", "ranked is the better"))
    assert "a ranked table" in printed.out
    assert "1,500 pairs" in printed.out
    unseen = titled_pairs(3, 500)
    count2query.build_index([(str(i), text) for i, (_, text) in enumerate(unseen)], "table", "index")

    def found_first(searcher):
        return sum(searcher.search(query, 1)[0].docid == str(i) for i, (query, _) in enumerate(unseen))

    assert found_first(Searcher("index")) > 300 > 100 > found_first(Searcher("index", lambda_=0))


def test_a_table_worse_than_bm25_is_written_only_if_named():
    with pytest.raises(count2query.InputError, match="neither method beats BM25"):
        method_choice.choose({"BM25": 0.5, "counts": 0.4, "ranked": 0.49}, 100, None)
    assert method_choice.choose({"BM25": 0.5, "counts": 0.4, "ranked": 0.49}, 100, "ranked") == "ranked"
    assert method_choice.choose({"BM25": 0.5, "counts": 0.6, "ranked": 0.55}, 100, None) == "counts"


@pytest.mark.parametrize("count", [8, 40])
def test_too_few_pairs_are_refused_unless_a_method_is_named(count, cli, refused):
    write_tsv(Path("pairs.tsv"), titled_pairs(4, count))
    assert "too few" in refused("train --pairs pairs.tsv --output table")
    assert not Path("table").exists()
    assert "may rank worse than BM25" in cli("train --pairs pairs.tsv --output table --method ranked").err
    assert "0 mismatches" in cli("verify table").out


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
    for _, text in [*random_passages(10, 100), *titled_pairs(10, 20), ("", "unheard of w1")]:
        # With room for every new term, since ties among them may fall either way.
        assert dict(table.expand(text, 5000)) == pytest.approx(
            dict(reference.expand(plain.stems(text), 5000)), abs=1e-4
        )


def test_another_reader_cannot_take_it_for_the_recipe(ranked):
    assert json.loads((ranked / "config.json").read_text())["format_version"] == 3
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
    words = WordCache(table.analyzer, table.method.votes.terms)
    documents, asked = words.encode(texts), words.encode(queries)
    exp = sparse.lil_array((len(texts), words.vocabulary.size), dtype=np.float32)
    for row, text in enumerate(texts):
        for term, weight in table.expand(text):
            exp[row, words.vocabulary.add([term])[0]] = weight
    pool = DocumentPool(documents, words.vocabulary.size)
    for index, lambda_ in (pool.index(table.method.gamma, table.method.scale, exp.tocsr()), 1), (pool.index(), 0):
        searcher = Searcher("index", lambda_=lambda_)
        for query, (rows, scores) in zip(queries, index.search(asked, 10), strict=True):
            lucene = dict(searcher.search(query, 300))
            assert scores.tolist() == pytest.approx(list(lucene.values())[:10], abs=1e-4)
            assert scores.tolist() == pytest.approx([lucene[str(row)] for row in rows], abs=1e-4)


def test_the_kernel_and_the_fitted_network_agree():
    rng = np.random.default_rng(1)
    network = Network.checked([rng.normal(size=array.shape) for array in Network.random(rng)])
    blocks = rng.normal(size=(3, features.FEATURES, features.LANES)).astype(np.float32)
    assert network.predict(blocks) == pytest.approx(
        network.forward(features.as_rows(blocks, 3 * features.LANES))[0], abs=1e-4
    )


def test_each_parameters_gradient_is_that_of_the_loss():
    rng = np.random.default_rng(2)
    rows = rng.normal(size=(420, features.FEATURES)).astype(np.float32)
    body_score, sample_weight, length_norm = rng.uniform(1, 2, (3, 40))
    lists, matches, idf = np.arange(0, 41, 8), np.arange(0, 121, 3), rng.uniform(1, 5, 120)
    ranking = RankingExamples(lists, body_score, sample_weight, length_norm, matches, idf, rows[:120])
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
def test_no_query_or_passage_leaks_across_a_split(queries):
    rng = random.Random(queries)
    texts = [(rng.choice(["Q{}", "q{}?"]).format(rng.randrange(queries)), f"p{rng.randrange(400)}") for _ in range(600)]
    pairs = splits.distinct(encoded(texts))
    folds = splits.folds(pairs, 5)
    for fold in range(5):
        rest, held = splits.hold_out(pairs, folds == fold)
        assert len(held.query) > 50
        assert len(rest.query) > 50
        assert not set(rest.queries.take(rest.query).values) & set(held.queries.take(held.query).values)
        assert not set(rest.passages.take(rest.passage).values) & set(held.passages.take(held.passage).values)
