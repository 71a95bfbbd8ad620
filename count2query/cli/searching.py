"""The commands that search an index, or hand its scores to another engine."""

import argparse
import logging
from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import print_table, say, shortened
from expander.errors import counted

log = logging.getLogger("count2query")

_PYSERINI_ONLY = """
--bm25qs --dense --dismax --dismax.tiebreaker --ef-search --encoded-corpus --encoder --fields --flat --hnsw --impact
--min-idf --onnx-encoder --prcl --prcl.alpha --prcl.n --prcl.r --prcl.vectorizer --pretokenized --qld --rm3 --rm3-py
--rocchio --rocchio-py --rocchio-use-negative --stopwords --tokenizer
"""


class _Unsupported(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, namespace: Any, values: Any, flag: str | None = None) -> None:
        parser.error(f"{flag} is a Pyserini flag that count2query does not support; leave it out, or use a stock index")


class _AlwaysSo(argparse.Action):
    def __call__(self, *arguments: Any, **options: Any) -> None:
        pass


class _Bm25(argparse.Action):
    def __call__(self, *arguments: Any, **options: Any) -> None:
        log.info("--bm25 changes nothing, and the expansions still count; for plain BM25, give --lambda 0")


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "search", search)
    parser.add_argument("--index", metavar="DIR", required=True)
    asked = parser.add_mutually_exclusive_group(required=True)
    asked.add_argument(
        "--topics",
        metavar="Q",
        help=f"{flags.SOURCE}; or Pyserini's name, such as msmarco-v1-passage.dev or dl19-passage",
    )
    asked.add_argument("--query", metavar="TEXT", help="print this query's hits")
    parser.add_argument("--output", metavar="RUN", help="a file, or - (default: run.TOPICS.bm25.txt, as in Pyserini)")
    flags.output_format(parser)
    parser.add_argument("--hits", type=int, metavar="N", help="default: 1000, or 10 for --query")
    exclude_help = "a topic's id and a passage's on each line, or judgments, or a run: hits that must not be found"
    parser.add_argument("--exclude", metavar="FILE", help=exclude_help)
    flags.scoring(parser)
    flags.threads(parser)
    flags.reading(parser, "topics")
    group = parser.add_argument_group("as in Pyserini")
    group.add_argument("--language", metavar="CODE", help="the index records it; if given, it must match")
    group.add_argument("--remove-query", action="store_true", help="drop the hit whose id is the topic's")
    group.add_argument("--max-passage", action="store_true", help="rank documents by their best passage")
    documents_help = "documents for each topic (default: 100, or --hits if the index cut them)"
    group.add_argument("--max-passage-hits", type=int, metavar="N", help=documents_help)
    group.add_argument("--max-passage-delimiter", metavar="TEXT", help="default: #")
    group.add_argument("--batch-size", type=int, metavar="N", help="topics that a thread takes at once, at most")
    always_so: dict[str, Any] = {
        "action": _AlwaysSo,
        "default": argparse.SUPPRESS,
        "help": "accepted, since it is always so here",
    }
    bm25_help = "accepted, and changes nothing; plain BM25 is --lambda 0"
    group.add_argument("--bm25", action=_Bm25, nargs=0, default=argparse.SUPPRESS, help=bm25_help)
    group.add_argument("--remove-duplicates", nargs=0, **always_so)
    group.add_argument("--topics-format", choices=["default"], **always_so)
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
    flags.reading(parser, "topics")


def search(**options: Any) -> None:
    """Search an index, and write a run or print one query's hits."""
    result = count2query.search(**options)
    if isinstance(result, list):
        rows = [
            [rank, f"{hit.score:.4f}", hit.docid, shortened(hit.text or "", 200)] for rank, hit in enumerate(result, 1)
        ]
        print_table(rows or [["no hits"]], range(2))
    else:
        unanswered = f", {result.unanswered:,} with no hit" if result.unanswered else ""
        log.info("%s: %s%s", result.output, counted(result.topics, "topic"), unanswered)


def export(**options: Any) -> None:
    """Write an index's scores as Anserini impact vectors, for an engine without our plugin."""
    say(f"{options['output']}: {count2query.export(**options):,} vectors")
