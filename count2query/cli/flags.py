"""Flags that several commands share."""

import argparse
from collections.abc import Callable
from typing import Any

SOURCE = "a file, a folder, - or an ir_datasets id"


def command(commands: Any, name: str, function: Callable[..., None]) -> argparse.ArgumentParser:
    """A subcommand that calls `function` with its flags as keywords, and takes its help from the docstring."""
    parser: argparse.ArgumentParser = commands.add_parser(name, help=function.__doc__, description=function.__doc__)
    parser.set_defaults(command=function)
    return parser


def threads(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--threads", type=int, metavar="N", help="default: all cores")


def encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the input files (default: utf-8)")


def run_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run-encoding", metavar="NAME", help="of the runs, which --encoding leaves as utf-8")


def columns(parser: argparse.ArgumentParser, of: str) -> None:
    parser.add_argument("--id-column", metavar="NAME", help=f"the column or key with the ids of the {of}")
    parser.add_argument("--text-column", metavar="NAME", help=f"the column or key with the text of the {of}")
    encoding(parser)


def expansion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--m", type=int, metavar="N", help="new terms for each passage, at most (default: the table's)")
    parser.add_argument("--store-text", action="store_true", help="keep each passage's text, to show or rerank it")


def scoring(parser: argparse.ArgumentParser) -> None:
    unset = argparse.SUPPRESS
    parser.add_argument("--k1", type=float, metavar="X", default=unset, help="default: 0.9")
    parser.add_argument("--b", type=float, metavar="X", default=unset, help="default: 0.4")
    lambda_help = "the weight of the expansions; 0 is plain BM25 (default: 1)"
    parser.add_argument("--lambda", dest="lambda_", type=float, metavar="X", default=unset, help=lambda_help)
    parser.add_argument("--gamma", type=float, metavar="X", help="the weight of the body (default: the table's)")


def overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")


def output_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-format", choices=["trec", "msmarco"], default="trec", help="default: trec")
