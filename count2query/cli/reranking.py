"""The commands of the second stage: rerank and train-reranker."""

import argparse
from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import say
from count2query.reranking.layout import DEFAULT_MODEL, DEFAULT_STUDENT


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "rerank", rerank)
    _add_inputs(parser)
    parser.add_argument("--run", metavar="RUN", required=True, help="the run to rerank")
    parser.add_argument("--output", metavar="RUN", required=True, help="a file, or -")
    parser.add_argument("--model", metavar="NAME", default=DEFAULT_MODEL, help="default: %(default)s")
    parser.add_argument("--layout", choices=["bm25cat", "plain"], help="only for a model that does not record it")
    precision_help = "auto is bfloat16 on a GPU, and full on a CPU; int8 runs on the CPU, twice as fast"
    parser.add_argument("--precision", choices=["auto", "full", "int8"], default="auto", help=precision_help)
    flags.output_format(parser)

    parser = flags.command(commands, "train-reranker", train_reranker)
    _add_inputs(parser)
    teacher = parser.add_mutually_exclusive_group(required=True)
    teacher.add_argument(
        "--teacher-scores", metavar="FILE", help="a TREC run, or lines of two scores, a topic and two ids"
    )
    teacher.add_argument("--teacher", metavar="NAME", help="or a cross-encoder, to score --run")
    parser.add_argument("--run", metavar="RUN", help="the candidates for --teacher")
    parser.add_argument("--output", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--model", metavar="NAME", default=DEFAULT_STUDENT, help="to start from (default: %(default)s)")
    parser.add_argument("--no-score", action="store_true", help="train the twin that reads no BM25 score")
    for flag, default in {
        "--batch-size": 32,
        "--learning-rate": 7e-6,
        "--epochs": 1,
        "--max-pairs": 5_000_000,
        "--seed": 0,
    }.items():
        parser.add_argument(flag, type=type(default), metavar="X", default=default, help="default: %(default)s")
    flags.overwrite(parser)


def _add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--index", metavar="DIR", required=True)
    parser.add_argument("--topics", "--queries", metavar="Q", required=True, help=flags.SOURCE)
    parser.add_argument("--collection", metavar="C", help="the passages, if the index does not store their text")
    depth_help = "hits of the run for each topic (default: 100)"
    parser.add_argument("--depth", type=int, metavar="N", default=argparse.SUPPRESS, help=depth_help)
    parser.add_argument("--device", metavar="NAME", help="cpu, cuda, cuda:1 or mps (default: a GPU if there is one)")
    flags.query_column(parser)
    parser.add_argument("--bm25-index", metavar="DIR", help="where to keep the stock index (default: DIR.stock-bm25)")
    flags.reading(parser, "collection")
    flags.run_encoding(parser)


def rerank(**options: Any) -> None:
    """Rerank a run with a cross-encoder."""
    count2query.rerank(**options)


def train_reranker(**options: Any) -> None:
    """Distil a BM25CAT cross-encoder from a teacher."""
    pairs, first_error, last_error = count2query.train_reranker(**options)
    say(f"{options['output']}: {pairs:,} pairs; squared error from {first_error:.3f} to {last_error:.3f}")
