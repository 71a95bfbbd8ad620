"""Timings taken inside a process, after it has warmed up. Each prints its figures as a line of JSON."""

import json
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from count2query.inputs import labels
from eval import plain
from eval.speed.engines import ENGINES

_TEXTS = 2000
_OUR_WARM_UP_QUERIES = 500
_PEERS_WARM_UP_SECONDS = 6  # on two cores, the JVM compiles for about four


def seconds(call: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - start


def search(name: str, index: str, warm_up: str, topics: str, threads: str, hits: str) -> dict[str, float]:
    """Microseconds a query. No timed query has been seen before; `hits` of 0 times single calls at 10 hits.

    We warm up on a few queries, once. A peer has all the time that it needs.
    """
    engine, k = ENGINES[name](Path(index), int(threads)), int(hits)
    seen, unseen = (list(labels.read_topics(path).values()) for path in (warm_up, topics))
    seen = seen[:_OUR_WARM_UP_QUERIES] if name == "Ours" else seen
    warm = engine.searcher(seen, k) if k else lambda: [engine.engine.search(query, 10) for query in seen]
    spent = seconds(warm)
    while name != "Ours" and spent < _PEERS_WARM_UP_SECONDS:
        spent += seconds(warm)
    if k:
        # PISA opens its index in every call, which is no part of a query's cost.
        fixed = min(seconds(engine.searcher(["zzqzz"], k)) for _ in range(3)) if name.startswith("Pisa") else 0
        return {"mean": 1e6 * (seconds(engine.searcher(unseen, k)) - fixed) / len(unseen)}
    times = [1e6 * seconds(engine.engine.search, query, 10) for query in unseen]
    return {"median": float(np.median(times)), "99th percentile": float(np.percentile(times, 99))}


def filtered(index: str, topics: str) -> dict[str, float]:
    """Mean microseconds of one search at 10 hits. Each query has its own ids, unless they are `shared`."""
    from count2query import Searcher

    searcher, queries = Searcher(index), list(labels.read_topics(topics).values())[:_OUR_WARM_UP_QUERIES]
    best = [hits.docids for hits in searcher.batch_search(queries, queries, 100).values()]
    shared = frozenset(docid for ids in best for docid in ids)
    calls: dict[str, Callable[[str, list[str]], object]] = {
        "plain": lambda query, ids: searcher.search(query),
        "exclude its best 100": lambda query, ids: searcher.search(query, exclude=ids),
        "only its best 100": lambda query, ids: searcher.search(query, only=ids),
        f"only {len(shared):,} shared": lambda query, ids: searcher.search(query, only=shared),
    }
    searcher.search(queries[0], only=shared)  # which builds the table of ids
    return {
        name: 1e6 * float(np.mean([seconds(call, *topic) for topic in zip(queries, best, strict=True)]))
        for name, call in calls.items()
    }


def expand_text(table: str, collection: str) -> dict[str, float]:
    """Microseconds a call, on passages that the warm-up did not see."""
    from count2query import Table

    with open(collection, encoding="utf-8", newline="\n") as lines:
        texts = [line.split("\t", 1)[1] for line in islice(lines, 2 * _TEXTS)]
    reference = plain.load(Path(table))
    calls: dict[str, Callable[[str], Any]] = {"plain": lambda text: reference.expand(plain.stems(text))}
    calls["ours"] = Table.load(table).expand
    return {
        name: 1e6 * float(np.mean([seconds(call, text) for text in texts][len(texts) // 2 :]))
        for name, call in calls.items()
    }


def expand_file(table: str, collection: str, output: str) -> float:
    """Seconds that plain Python takes, loading aside."""
    return seconds(plain.load(Path(table)).expand_file, Path(collection), Path(output))


def load_plain(table: str) -> float:
    return seconds(plain.load, Path(table))


def load_table(table: str) -> float:
    from count2query import Table

    Table.load(table)  # so that Numba's start is not counted
    return seconds(Table.load, table)


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](*sys.argv[2:])))
