"""The commands that make things: train, verify, expand and index."""

import argparse
from collections.abc import Callable
from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import say
from expander.errors import InputError

_TABLE = "a folder, or hf://owner/repo/folder"
_ENCODER = "a sentence-transformers model's name or folder, which is run on each passage and on no query"


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "train", train)
    parser.add_argument("--collection", metavar="C", help=f"the passages: {flags.SOURCE}")
    parser.add_argument("--queries", metavar="Q", help="the training queries")
    parser.add_argument("--qrels", metavar="R", help="which passages answer them")
    parser.add_argument("--dataset", metavar="ID", help="an ir_datasets id that supplies all three")
    parser.add_argument(
        "--pairs", metavar="FILE", help="or: a query, a passage's text and optionally a count on each line"
    )
    parser.add_argument("--output", metavar="TABLE", required=True, help="the folder to write")
    grade_help = "the lowest grade that is relevant (default: a data set's own, or else any above 0)"
    parser.add_argument("--min-grade", type=float, metavar="X", help=grade_help)
    flags.query_column(parser)
    parser.add_argument("--passage-column", metavar="NAME", help="the column of --pairs with the passages' text")
    flags.label_column(parser)
    add_training(parser.add_argument)
    parser.add_argument("--encoder", metavar="MODEL", help=_ENCODER)
    _add_job(parser, "collection, or the pairs if there is none")

    flags.command(commands, "verify", verify).add_argument("table", metavar="TABLE_OR_INDEX", help=_TABLE)

    parser = flags.command(commands, "expand", expand)
    _add_expansion(parser, required=True)
    parser.add_argument("--output", metavar="DIR", required=True, help="the folder to write")
    _add_job(parser)

    parser = flags.command(commands, "index", index)
    _add_expansion(parser, required=False)
    parser.add_argument("--input", metavar="DIR", help="or: a folder that `expand` wrote")
    parser.add_argument("--index", metavar="DIR", required=True, help="the folder to write")
    parser.add_argument("--append", action="store_true", help="add to an existing index")
    replace_help = "with --append: replace the passages whose ids are already there"
    parser.add_argument("--replace", dest="replace_existing", action="store_true", help=replace_help)
    raw_help = "keep each whole record as JSON, and its text"
    parser.add_argument("--store-raw", action=argparse.BooleanOptionalAction, help=raw_help)
    words_help = "cut each document into passages of so many words, with ids such as d7#0; 0 cuts none"
    parser.add_argument("--passage-words", type=int, metavar="N", help=words_help)
    parser.add_argument("--passage-overlap", type=int, metavar="N", help="words that neighbours share (default: half)")
    _add_job(parser)


def add_training(add_flag: Callable[..., object]) -> None:
    add_flag(
        "--method",
        metavar="NAME",
        help="counts or ranked (default: the best on held-out pairs, which may be no labels)",
    )
    budget_help = "the index's postings, at most, as a multiple of plain BM25's (default: 2, or 3 with --encoder)"
    add_flag("--budget", type=float, metavar="X", help=budget_help)
    add_flag("--seed", type=int, metavar="N", default=0, help="default: 0")
    add_flag("--language", metavar="CODE", help="for its stemmer and its rules, such as de or tr (default: the text's)")
    analyzer_help = "standard (the default), unicode, stem (the default for --method counts), words or wordpiece"
    add_flag("--analyzer", metavar="NAME", help=analyzer_help)
    add_flag("--tokenizer", metavar="NAME", help="for wordpiece: a tokenizer.json or a model (default: BERT's)")
    min_count_help = "pairs that a table entry needs (default: 5 for counts, 2 to 5 for ranked)"
    add_flag("--min-count", type=int, metavar="N", help=min_count_help)


def _add_expansion(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument(
        "--collection", metavar="C", required=required, help=f"the passages: {flags.SOURCE}; or an index"
    )
    parser.add_argument("--table", metavar="TABLE", help=f"{_TABLE} (default: learn one from the collection)")
    parser.add_argument(
        "--language", metavar="CODE", help="such as de or tr (default: the table's, or else the text's)"
    )
    parser.add_argument("--encoder", metavar="MODEL", help=_ENCODER)
    flags.expansion(parser)


def _add_job(parser: argparse.ArgumentParser, main_input: str = "collection") -> None:
    flags.overwrite(parser)
    flags.threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster")
    flags.reading(parser, main_input)


def train(**options: Any) -> None:
    """Learn a table from a collection, or from queries and their relevant passages."""
    table = count2query.train(**options)
    size = "{rows:,} rows and {entries:,} entries".format_map(table.method.size)
    pairs, sampled = table.stats["pairs"], table.stats.get("sampled_passages")
    source = f"{pairs:,} pairs" if pairs else f"{sampled:,} passages and no labels"
    say(f"{options['output']}: a {table.method.name} table of {size}, from {source}")


def verify(table: str) -> None:
    """Check a table against its test vectors, or every file of an index."""
    result = count2query.verify(table)
    found = f"{result.examples} test vectors, {len(result.mismatches)} mismatches"
    files = f"{result.index_files:,} files are whole; its table has " if result.index_files else ""
    say(f"{table}: {files}{found} ({result.analyzer} analyzer)")
    for line in result.mismatches:
        say(line)
    if result.restemmed:
        say(result.restemmed_note())
    if result.mismatches:
        raise InputError(f"{table}: fails its test vectors; copy, download or train the table again")


def expand(**options: Any) -> None:
    """Write a collection as JSONL, with each passage's terms and expansions."""
    say(f"{options['output']}: {count2query.expand(**options)}")


def index(**options: Any) -> None:
    """Expand a collection and build its Lucene index."""
    say(f"{options['index']}: {'added ' if options['append'] else ''}{count2query.build_index(**options)}")
