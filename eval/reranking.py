"""Rerank two first stages, fine-tune a BM25CAT model and its twin, and time reranking beside its peer."""

import argparse
import time
from pathlib import Path

import numpy as np

import count2query
from count2query.cli.main import dispatch, guarded
from count2query.inputs import runs
from count2query.inputs.runs import Ranking, ranking_of
from count2query.measures.scores import Judge
from count2query.measures.significance import compare
from count2query.reranking.passages import Passages
from count2query.reranking.shortlist import Shortlist, reranked
from eval.data import Data
from eval.quality.lab import Lab, System, by_rank

MODEL = "cross-encoder/ms-marco-MiniLM-L6-v2"
DEPTHS = (10, 100)
_HITS_TO_TEACH = 8


def experiment(data: Data, split: str, work: Path, training_pairs: int) -> None:
    index = Lab(work).index(System(index={"store_text": True}), data, data)
    topics, judge = data.topics(split), Judge(data.qrels(split), ["nDCG@10"])
    passages, stages = Passages(count2query.Searcher(index)), {}

    def command(*words: object) -> None:
        dispatch(list(map(str, [words[0], "--index", index, *words[1:]])))

    for stage, weight in ("BM25", 0), ("ranked expansion", 1):
        command("search", "--topics", data.queries_source(split), "--output", work / "run", "--lambda", weight)
        ranking = ranking_of(runs.read_run(work / "run"), max(DEPTHS))
        stages[stage] = ranking, Shortlist.of(topics, ranking, passages, stage)

    def quality(ranking: Ranking, logits: np.ndarray, depth: int) -> np.ndarray:
        within = np.concatenate([np.arange(len(ids)) < depth for ids in ranking.values()])
        return judge.score(by_rank(reranked(ranking, depth, logits[within])), split)["nDCG@10"]

    def row(name: str, ranking: Ranking, logits: np.ndarray) -> np.ndarray:
        values = [quality(ranking, logits, depth) for depth in (1, *DEPTHS)]
        print(f"| {name} | {' | '.join(f'{column.mean():.4f}' for column in values)} |", flush=True)
        return values[-1]

    print(f"| nDCG@10 on {split} | not reranked | depth 10 | depth 100 |\n| --- | --- | --- | --- |")
    plain = count2query.Reranker(MODEL)
    for stage, (ranking, pairs) in stages.items():
        start = time.perf_counter()
        logits = pairs.scores(plain)
        seconds = time.perf_counter() - start
        row(f"{stage}, {MODEL}", ranking, logits)
    queries, texts, _ = zip(*pairs.inputs(plain.layout), strict=True)
    start = time.perf_counter()
    row("the same, --precision int8", ranking, count2query.Reranker(MODEL, precision="int8").score(queries, texts))
    int8_seconds, peer = time.perf_counter() - start, count2query.Reranker(MODEL).cross_encoder
    start = time.perf_counter()
    predicted = peer.predict(list(zip(queries, texts, strict=True)), activation_fn=lambda logit: logit)
    peer_seconds = time.perf_counter() - start
    row("the same, by CrossEncoder.predict", ranking, predicted)
    print(
        f"\n{len(texts) / seconds:.0f} pairs/s, {peer_seconds / seconds:.2f}x CrossEncoder.predict and within "
        f"{np.abs(logits - predicted).max():.1g} of it; {peer_seconds / int8_seconds:.2f}x in int8\n"
    )
    if not training_pairs:
        return

    taught = list(data.topics("train").items())
    taught = taught[:: max(len(taught) * _HITS_TO_TEACH // training_pairs, 1)]
    (work / "taught.tsv").write_text("".join(f"{qid}\t{text}\n" for qid, text in taught), "utf-8")
    teaching = "--topics", work / "taught.tsv"
    if not (work / "teacher.run").exists():
        command("search", *teaching, "--output", work / "run", "--hits", _HITS_TO_TEACH)
        command("rerank", *teaching, "--run", work / "run", "--output", work / "teacher.run", "--model", MODEL)
    for name, flags in ("bm25cat", []), ("twin", ["--no-score"]):
        if not (work / name).exists():
            command(
                "train-reranker",
                *teaching,
                "--teacher-scores",
                work / "teacher.run",
                "--model",
                MODEL,
                "--output",
                work / name,
                *flags,
            )
    student = count2query.Reranker(work / "bm25cat")
    bm25 = [score for _, _, score in pairs.inputs(student.layout)]
    true = row("fine-tuned BM25CAT, true score", ranking, student.score(queries, texts, bm25))
    constant = row(
        "fine-tuned BM25CAT, constant score",
        ranking,
        student.score(queries, texts, [float(np.median(bm25))] * len(bm25)),
    )
    twin = row("its twin, no score", ranking, pairs.scores(count2query.Reranker(work / "twin")))
    print(f"\nagainst a constant: p {compare(constant, true).p:.2g}; against the twin: p {compare(twin, true).p:.2g}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.reranking", description=__doc__)
    parser.add_argument("data", type=Data)
    parser.add_argument("--split", default="dl19")
    parser.add_argument("--training-pairs", type=int, default=2000, help="0 leaves the fine-tuning out")
    parser.add_argument("--work", type=Path, default=Path("runs/quality"), help="default: %(default)s")
    options = parser.parse_args()
    raise SystemExit(guarded(lambda: experiment(**vars(options))))
