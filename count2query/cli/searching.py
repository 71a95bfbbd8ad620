"""The commands that search an index, or hand its scores to another engine."""

import argparse
import logging
import textwrap
from pathlib import Path
from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import print_table

log = logging.getLogger("count2query")

_PYSERINI_ONLY = """
--bm25qs --dense --dismax --dismax.tiebreaker --ef-search --encoded-corpus --encoder --fields --flat --hnsw --impact
--min-idf --onnx-encoder --prcl --prcl.alpha --prcl.n --prcl.r --prcl.vectorizer --pretokenized --qld --rm3 --rm3-py
--rocchio --rocchio-py --rocchio-use-negative --stopwords --tokenizer --language
"""


class _Unsupported(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, flag: str | None = None) -> None:
        parser.error(f"{flag} is a Pyserini flag that count2query does not support; leave it out, or use a stock index")


class _Ignored(argparse.Action):
    def __call__(self, *arguments: Any, **options: Any) -> None:
        pass


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "search", search)
    parser.add_argument("--index", metavar="DIR", required=True)
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument(
        "--topics", metavar="Q", help=f"{flags.SOURCE}; or msmarco-passage-dev-subset, dl19-passage or dl20"
    )
    asked.add_argument("--query", metavar="TEXT", help="print this query's hits")
    parser.add_argument("--output", metavar="RUN", help="a file, or - (default: run.TOPICS.bm25.txt, as in Pyserini)")
    flags.output_format(parser)
    parser.add_argument("--hits", type=int, metavar="N", help="default: 1000, or 10 for --query")
    flags.scoring(parser)
    flags.threads(parser)
    flags.columns(parser, "topics")
    group = parser.add_argument_group("as in Pyserini")
    group.add_argument("--remove-query", action="store_true", help="drop the hit whose id is the topic's")
    group.add_argument("--max-passage", action="store_true", help="rank documents by their best passage")
    group.add_argument("--max-passage-hits", type=int, metavar="N", default=100, help="default: 100")
    group.add_argument("--max-passage-delimiter", metavar="TEXT", default="#", help="default: #")
    ignored: dict[str, Any] = {
        "action": _Ignored,
        "default": argparse.SUPPRESS,
        "help": "accepted; changes nothing here",
    }
    group.add_argument("--bm25", "--remove-duplicates", nargs=0, **ignored)
    group.add_argument("--batch-size", type=int, metavar="N", **ignored)
    group.add_argument("--topics-format", choices=["default"], **ignored)
    group.add_argument(
        *_PYSERINI_ONLY.split(), action=_Unsupported, nargs="*", default=argparse.SUPPRESS, help=argparse.SUPPRESS
    )

    parser = flags.command(commands, "export", export)
    parser.add_argument("--index", metavar="DIR", required=True)
    parser.add_argument("--output", metavar="DIR", required=True, help="gets vectors/*.jsonl and topics.tsv")
    parser.add_argument("--topics", metavar="Q", help="topics to analyse for those vectors")
    parser.add_argument(
        "--steps", type=float, metavar="N", default=20, help="impacts for one point of score (default: 20)"
    )
    flags.overwrite(parser)
    flags.scoring(parser)
    flags.columns(parser, "topics")


def search(
    index: str, topics: str | None, query: str | None, output: str | None, output_format: str, hits: int | None,
    threads: int | None, **options: Any,
) -> None:  # fmt: skip
    """Search an index, and write a run or print one query's hits."""
    from count2query.jobs import publishing
    from count2query.jobs.search import Trimming, write_run

    queries = {"query": query or ""} if topics is None else flags.read_topics(topics, options)
    with count2query.Searcher(index, **flags.take_scoring(options)) as searcher:
        trimming = Trimming(**{name: options[name] for name in Trimming.__annotations__})
        hits = (1000 if topics else 10) if hits is None else hits
        if topics is None and output is None:
            _print_hits(searcher, trimming.apply("", searcher.batch_search([queries["query"]], [""], hits)[""]))
            return
        output = f"run.{Path(topics or '').name}.bm25.txt" if output is None else output
        with publishing.file(output, [topics, index]) as out:
            empty = write_run(
                searcher, queries, out, hits=hits, threads=threads, output_format=output_format, trimming=trimming
            )
    log.info("%s: %s topics%s", output, f"{len(queries):,}", f", {empty:,} with no hit" if empty else "")


def _print_hits(searcher: Any, hits: Any) -> None:
    rows = []
    for rank, hit in enumerate(hits, 1):
        text = (document := searcher.doc(hit.docid)) and document.raw()
        rows.append([rank, f"{hit.score:.4f}", hit.docid, textwrap.shorten(text or "", 200, placeholder=" ...")])
    print_table(rows or [["no hits"]], range(2))


def export(index: str, output: str, topics: str | None, steps: float, overwrite: bool, **options: Any) -> None:
    """Write an index's scores as Anserini impact vectors, for an engine without our plugin."""
    from count2query.jobs.export import export as write

    queries = {} if topics is None else flags.read_topics(topics, options)
    with count2query.Searcher(index, **flags.take_scoring(options)) as searcher:
        write(searcher, output, queries, steps, overwrite)
    print(f"{output}: {searcher.num_docs:,} vectors")
