"""A tiny BERT with random weights stands in for a model, so these need no download."""

import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import count2query
from count2query import InputError, Searcher
from count2query.inputs import labels, runs
from count2query.inputs.runs import ranking_of
from count2query.inputs.schemas import COLLECTION
from count2query.inputs.sources import resolve
from count2query.reranking import layout, stock_scores
from count2query.reranking.passages import Passages
from count2query.reranking.shortlist import reranked
from eval import stock
from tests.support import DEMO, random_passages, write_tsv

TEXTS = dict(line.split("\t") for line in (DEMO / "collection.tsv").read_text().splitlines())
TOPICS = labels.read_topics(DEMO / "queries.test.tsv")


@pytest.fixture(scope="module")
def tiny(tiny_bert):
    return tiny_bert


@pytest.fixture
def first_stage(demo, demo_table, cli):
    cli(f"index --collection collection.tsv --table {demo_table} --index index --store-text")
    cli("search --index index --topics queries.test.tsv --output first.run")
    return "--index index --topics queries.test.tsv"


@pytest.mark.parametrize("stored", [True, False])
def test_the_score_is_stock_anserinis_for_every_candidate(stored, demo, demo_table):
    count2query.build_index("collection.tsv", demo_table, "index", store_text=stored)
    stock.write_json_collection("collection.tsv", Path("json"), 1)
    stock.index(Path("json"), Path("stock"), 1)
    stock.search(
        Path("stock"), Path("queries.test.tsv"), Path("run"), 1, "-bm25", "-bm25.k1", "0.82", "-bm25.b", "0.68"
    )
    theirs, everything = runs.read_run("run"), {qid: list(TEXTS)[::-1] for qid in TOPICS}
    ours = stock_scores.bm25(
        Passages(Searcher("index"), None if stored else resolve("collection.tsv", COLLECTION)),
        TOPICS,
        everything,
        layout.BM25CAT,
    )
    for qid, ids in everything.items():
        assert ours[qid] == pytest.approx([theirs.get(qid, {}).get(docid, 0) for docid in ids], abs=1e-4)


def test_the_stock_index_is_kept_until_the_index_changes(table):
    def score():
        value = stock_scores.bm25(Passages(Searcher("index")), {"q": "w1"}, {"q": ["d1"]}, layout.BM25CAT)
        return value, Path("index.stock-bm25/built-from").stat().st_mtime_ns

    count2query.build_index([("d1", "w1 w2"), ("d2", "w2")], table, "index", store_text=True)
    first = score()
    assert score() == first
    count2query.build_index([("d3", "w3")], index="index", append=True)
    assert score()[0] != first[0]


def test_missing_text_and_the_wrong_collection_are_refused(table):
    count2query.build_index(random_passages(1, 20), table, "index")
    with pytest.raises(InputError, match="give `collection`"):
        Passages(Searcher("index")).texts(["d1"], "run")
    with pytest.raises(InputError, match="gives 30 passages, and index has 20"):
        Passages(Searcher("index"), resolve(random_passages(1, 30), COLLECTION)).texts(["d1"], "run")


def test_the_number_is_truncated_and_not_clamped():
    assert [layout.BM25CAT.number(score) for score in (0, 0.49, 14.5, 12.99, 75)] == [0, 0, 28, 25, 150]


def test_hits_below_the_depth_keep_their_order():
    ranking = ranking_of({"q": {"c": 1, "a": 3, "b": 2, "e": 0, "d": 0}, "r": {"x": 1}})
    found = dict(reranked(ranking, 2, np.array([-5, 4, 0], np.float32)))
    assert (found["q"].docids, found["r"].docids) == (["b", "a", "c", "e", "d"], ["x"])


@pytest.mark.skipif(find_spec("sentence_transformers") is not None, reason="the extra is installed")
def test_a_missing_extra_is_named(refused):
    assert "pip install '.[rerank]'" in refused("rerank --index i --topics t --run r --output o")


@pytest.mark.needs_torch
def test_the_token_layout(tiny):
    reranker = count2query.Reranker(tiny, layout="bm25cat")

    def tokens(query, passage):
        return " ".join(reranker.encoder.encode([query], [passage], [12.99])[0].tokens)

    assert tokens("price of", "rice") == "[CLS] 25 [SEP] price of [SEP] rice [SEP]"
    assert tokens("[SEP]", "[SEP]") == "[CLS] 25 [SEP] [ sep ] [SEP] [ sep ] [SEP]"
    for lengths in (1, 900), (900, 1), (900, 900):
        long = tokens("of " * lengths[0], "rice " * lengths[1])
        assert re.fullmatch(r"\[CLS\] 25 \[SEP\]( of)+ \[SEP\]( rice)+ \[SEP\]", long)
        assert len(long.split()) == 256


@pytest.mark.needs_torch
@pytest.mark.parametrize("name", ["bm25cat", "plain"])
def test_logits_are_cross_encoder_predicts(tiny, name):
    import torch
    from sentence_transformers import CrossEncoder

    passages = [*TEXTS.values(), "rice " * 900, ""]
    queries, bm25 = (list(TOPICS.values()) * 3)[: len(passages)], np.linspace(0, 60, len(passages)).tolist()
    firsts = [f"{int((score / 50) * 100)} [SEP] {query}" for score, query in zip(bm25, queries, strict=True)]
    reference = CrossEncoder(str(tiny), max_length=layout.NAMED[name].max_length, activation_fn=torch.nn.Identity())
    expected = reference.predict(list(zip(firsts if name == "bm25cat" else queries, passages, strict=True)))
    assert count2query.Reranker(tiny, layout=name, precision="full").score(queries, passages, bm25) == pytest.approx(
        expected, abs=1e-4
    )
    in_8_bits = count2query.Reranker(tiny, layout=name, precision="int8").score(queries, passages, bm25)
    assert 1e-4 < np.abs(in_8_bits - expected).mean() < 0.1


@pytest.mark.needs_torch
def test_torch_runs_a_model_whose_export_gives_other_scores(tiny, monkeypatch, caplog):
    pairs = list(TOPICS.values()), list(TEXTS.values())[: len(TOPICS)]
    expected = count2query.Reranker(tiny, layout="plain").score(*pairs)
    assert "torch runs it" not in caplog.text
    monkeypatch.setattr("expander.neural.onnx_model.OnnxModel.run", lambda *call: 99.0)
    assert count2query.Reranker(tiny, layout="plain").score(*pairs) == pytest.approx(expected, abs=1e-4)
    assert "torch runs it" in caplog.text


@pytest.mark.needs_torch
def test_rerank_says_which_layout_and_keeps_recall(tiny, first_stage, cli):
    printed = cli(f"rerank {first_stage} --run first.run --output second.run --model {tiny} --depth 5")
    assert "the plain one is used" in printed.err
    count2query.rerank("index", "queries.test.tsv", "first.run", "python.run", model=tiny, depth=5)
    assert Path("python.run").read_text() == Path("second.run").read_text()
    first, second = (ranking_of(runs.read_run(name)) for name in ("first.run", "second.run"))
    assert first != second
    assert all(set(first[qid][:5]) == set(ids[:5]) and first[qid][5:] == ids[5:] for qid, ids in second.items())


@pytest.mark.needs_torch
def test_results_in_memory_and_a_subset_of_their_topics(tiny, first_stage, cli):
    cli(f"rerank {first_stage} --run first.run --output all.run --model {tiny} --depth 5 --precision full")
    some = dict(list(TOPICS.items())[:3])
    found = count2query.rerank(
        "index", some, Searcher("index").batch_search(TOPICS, k=1000), model=tiny, depth=5, precision="full"
    )
    expected = ranking_of(runs.read_run("all.run"))
    assert {qid: hits.docids for qid, hits in found.items()} == {qid: expected[qid] for qid in some}


@pytest.mark.needs_torch
@pytest.mark.parametrize("text", ["--store-text", ""])
def test_a_document_gets_its_best_passages_score(tiny, demo, demo_table, cli, text):
    cli(f"index --collection collection.tsv --table {demo_table} --index index --passage-words 6 {text}")
    cli("search --index index --topics queries.test.tsv --output first.run --max-passage")
    (qid, query), source = next(iter(TOPICS.items())), None if text else "collection.tsv"
    found = count2query.rerank("index", {qid: query}, "first.run", model=tiny, precision="full", collection=source)
    best, reranker = found[qid][0], count2query.Reranker(tiny, precision="full")
    words = TEXTS[best.docid].split()
    passages = [" ".join(words[start : start + 6]) for start in range(0, len(words) - 3, 3)]
    assert best.score == pytest.approx(reranker.score([query] * len(passages), passages).max(), abs=1e-4)


@pytest.mark.needs_torch
@pytest.mark.parametrize(
    ("hit", "cause"), [("{qid} Q0 lost 1 1 t", "'lost' is not in"), ("other Q0 p1 1 1 t", "topic 'other'")]
)
def test_unknown_ids_are_reported_before_the_model_loads(hit, cause, first_stage, refused):
    Path("bad.run").write_text(hit.format(qid=next(iter(TOPICS))))
    assert cause in refused(f"rerank {first_stage} --run bad.run --output out --model ./no/such/model")


@pytest.mark.needs_torch
@pytest.mark.parametrize("flags", ["", "--no-score"])
def test_a_student_learns_its_teacher_and_remembers_its_layout(flags, tiny, first_stage, cli):
    def teach(docid):
        return 4 * ("dollar" in TEXTS[docid]) - 2

    ids = list(TEXTS)
    write_tsv(
        Path("scores"),
        [(teach(a), teach(b), qid, a, b) for qid in list(TOPICS)[:6] for a, b in zip(ids[::2], ids[1::2], strict=True)],
    )
    training = f"train-reranker {first_stage} --model {tiny} --output student {flags}"
    cli(f"{training} --teacher-scores scores --learning-rate 0.005 --epochs 12")
    assert layout.of("student") == (layout.TWIN if flags else layout.BM25CAT)
    assert "layout" not in cli(f"rerank {first_stage} --run first.run --output second.run --model student").err
    for ranked in ranking_of(runs.read_run("second.run")).values():
        assert teach(ranked[0]) == max(map(teach, ranked))
    assert "40 pairs" in cli(f"{training} --teacher {tiny} --run first.run --max-pairs 40 --overwrite").out


@pytest.mark.needs_torch
def test_int8_runs_on_the_cpu_although_there_is_a_gpu(tiny, first_stage, monkeypatch, cli, refused):
    """sentence-transformers chooses the device unless it is given one. Here it chooses one that holds no data."""
    import sentence_transformers

    loaded, load = [], sentence_transformers.CrossEncoder
    monkeypatch.setattr(
        sentence_transformers,
        "CrossEncoder",
        lambda name, device, **options: loaded.append(device) or load(name, device=device or "meta", **options),
    )
    command = f"rerank {first_stage} --run first.run --output second.run --model {tiny} --layout plain --depth 2"
    cli(f"{command} --precision int8")
    cli(f"{command} --device cpu")
    assert loaded == ["cpu", "cpu"]
    assert "no device 'gpu'" in refused(f"{command} --device gpu")
