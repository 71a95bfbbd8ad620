"""What an encoder costs: our index with one and without, beside the model alone and its hybrid with BM25."""

import argparse
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np
from sentence_transformers import SentenceTransformer
from threadpoolctl import threadpool_limits

from count2query import Searcher
from count2query.execution.workers import thread_count
from eval import dense
from eval.data import Data
from eval.kept_encoder import MINILM
from eval.speed.timing import megabytes_on_disk, module

_QUERIES, _HITS = 300, 10


def report(data: Data, model_name: str, work: Path) -> None:
    queries = list(data.topics(data.main_split).values())[:_QUERIES]

    def row(system: str, seconds: float, search: Callable[[str], object], megabytes: float, memory: str = "") -> None:
        query = _median_microseconds(search, queries)
        print(f"| {system} | {seconds:.0f} s | {query:,.0f} µs | {megabytes:.1f} MB | {memory} |", flush=True)

    print(f"| {data.name} | to index | a query | disk | memory to index |\n|{' --- |' * 5}")
    for system, flags in ("no encoder", ()), ("with the encoder", ("--encoder", model_name)):
        index = work / system
        command = "index", "--collection", data.collection, "--index", index, "--overwrite", *flags
        run = module("count2query", *command, cores=thread_count(None))
        row(system, run.seconds, Searcher(index).search, megabytes_on_disk(index), f"{run.megabytes:,.0f} MB")

    passages, model, start = data.passages(), SentenceTransformer(model_name), time.perf_counter()
    vectors = model.encode(list(passages.values()), normalize_embeddings=True)
    seconds, ids, bm25 = time.perf_counter() - start, list(passages), Searcher(work / "no encoder", lambda_=0)

    threadpool_limits(1, user_api="blas")  # or NumPy's idle threads would hold torch's back

    def nearest(query: str, hits: int = _HITS) -> dict[str, float]:
        scores = vectors @ model.encode(query)
        return {ids[best]: scores[best] for best in np.argpartition(-scores, min(hits, len(ids)) - 1)[:hits]}

    def hybrid(query: str) -> dict[str, float]:
        return dense.hybrid(dict(bm25.search(query, dense.DEPTH)), nearest(query, dense.DEPTH), _HITS)

    row("the model alone", seconds, nearest, vectors.nbytes / 2**20)
    print(f"\nA query takes {_median_microseconds(bm25.search, queries):,.0f} µs in BM25", end=", ")
    print(f"and {_median_microseconds(hybrid, queries):,.0f} µs in the hybrid.")


def _median_microseconds(search: Callable[[str], object], queries: list[str]) -> float:
    def once(query: str) -> float:
        start = time.perf_counter()
        search(query)
        return time.perf_counter() - start

    return 1e6 * median(map(once, queries * 2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.speed.encoder", description=__doc__)
    parser.add_argument("data", type=Data)
    parser.add_argument("--model", default=MINILM, help="default: %(default)s")
    parser.add_argument("--work", type=Path, default=Path("runs/speed"), help="default: %(default)s")
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    report(options.data, options.model, options.work)
