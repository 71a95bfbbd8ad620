"""Time count2query beside its peers. Needs the `bench` extra, and nothing else running."""

import argparse
import os
from pathlib import Path

from eval.speed.bench import Bench
from lucene_fields.runtime import jdk

SECTIONS = ("first", "expand", "index", "shards", "search", "warm", "change", "evaluate", "load", "cluster")


def main() -> None:
    parser = argparse.ArgumentParser("python -m eval.speed", description=__doc__)
    parser.add_argument("--collection", type=Path, required=True, help="plain TSV")
    parser.add_argument("--topics", type=Path, required=True, help="every other one warms up, and the rest are timed")
    parser.add_argument("--warm-up", type=Path, metavar="TOPICS", help="more queries to warm up on")
    parser.add_argument("--counts", type=Path, metavar="TABLE")
    parser.add_argument("--ranked", type=Path, metavar="TABLE")
    parser.add_argument("--no-table", action="store_true", help="also index with a table that is learned on the way")
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, help="search, warm and change need index"
    )
    parser.add_argument(
        "--peers", nargs="*", choices=["bm25s", "PISA"], default=["bm25s", "PISA"], help="besides Pyserini"
    )
    parser.add_argument("--language", default="en", help="for Pyserini's index (default: en)")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--repeats", type=int, default=1, help="of each timing; the median counts")
    parser.add_argument("--work", type=Path, default=Path("runs/speed"), help="default: %(default)s")
    options = parser.parse_args()

    os.environ["JAVA_HOME"] = str(jdk.find())  # the same for the peers
    tables = {method: table for method in ("counts", "ranked") if (table := getattr(options, method))}
    bench = Bench(
        options.collection,
        options.topics,
        tables,
        options.work,
        options.cores,
        options.repeats,
        options.peers,
        options.language,
        options.no_table,
    )
    bench.prepare(options.warm_up)
    for section in options.only:
        getattr(bench, section)()
        bench.report.save(options.work / "figures.json")


if __name__ == "__main__":
    main()
