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


def any_file(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--encoding", metavar="NAME", help="of the input files (default: utf-8)")
    escape_help = "write a space in an id as %%20, so that a run can hold it; give this to every command"
    parser.add_argument("--escape-ids", action="store_true", help=escape_help)


def run_encoding(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--run-encoding", metavar="NAME", help="of the runs, which --encoding leaves as utf-8")


def reading(parser: argparse.ArgumentParser, of: str) -> None:
    group = parser.add_argument_group(f"how to read the {of}")
    formats = "tsv, quoted-tsv, csv, jsonl, json, parquet or trec"
    group.add_argument("--format", metavar="NAME", help=f"{formats} (default: as its name and its first line say)")
    group.add_argument(
        "--header", action=argparse.BooleanOptionalAction, help="whether its first row names the columns"
    )
    group.add_argument("--id-column", metavar="NAME", help="the column with the ids, by name or by number from 1")
    text_help = "the column with the text, or a field in one, as in payload.text; give it again to join several"
    group.add_argument("--text-column", metavar="NAME", action="append", help=text_help)
    if of != "topics":
        group.add_argument("--no-title", action="store_true", help="do not put the title column before the text")
        group.add_argument("--html", action="store_true", help="the text is HTML: leave out its tags and scripts")
    group.add_argument("--keep-first", action="store_true", help="of records with the same id, use only the first")
    any_file(parser)


def query_column(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--query-column", metavar="NAME", help="the column with the queries' text")


def label_column(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--label-column", metavar="NAME", help="the column with the grades")


def expansion(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--m", type=int, metavar="N", help="new terms for each passage, at most (default: the table's)")
    store_help = "keep each passage's text, to show or rerank it"
    parser.add_argument("--store-text", action=argparse.BooleanOptionalAction, help=store_help)


def scoring(parser: argparse.ArgumentParser) -> None:
    unset = argparse.SUPPRESS
    parser.add_argument("--k1", type=float, metavar="X", default=unset, help="default: 0.9, or more for a long query")
    parser.add_argument("--b", type=float, metavar="X", default=unset, help="default: 0.4, or more for a long query")
    lambda_help = "the weight of the expansions; 0 also resets gamma to 1, and so is plain BM25 (default: 1)"
    parser.add_argument("--lambda", dest="lambda_", type=float, metavar="X", default=unset, help=lambda_help)
    parser.add_argument("--gamma", type=float, metavar="X", help="the weight of the body (default: the table's)")


def overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace the output if it exists")


def output_format(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--output-format", choices=["trec", "msmarco"], default=argparse.SUPPRESS, help="default: trec")
    parser.add_argument(
        "--tag", "--runtag", metavar="NAME", help="the last column of a TREC run (default: count2query)"
    )
