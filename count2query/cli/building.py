"""The commands that make things: train, verify, expand and index."""

import argparse
from typing import Any

import count2query
from count2query.cli import flags
from expander.errors import InputError

_TABLE = "a folder, or hf://owner/repo/folder"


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
    add_training(parser)
    _add_job(parser)

    flags.command(commands, "verify", verify).add_argument("table", metavar="TABLE", help=_TABLE)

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
    _add_job(parser)


def add_training(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--method", choices=["counts", "ranked"], help="default: the better one on held-out pairs")
    budget_help = "the index's postings, at most, as a multiple of plain BM25's (default: 2; none for --method counts)"
    parser.add_argument("--budget", type=float, metavar="X", help=budget_help)
    parser.add_argument("--seed", type=int, metavar="N", default=0, help="default: 0")
    parser.add_argument("--analyzer", choices=["stem", "words", "wordpiece"], default="stem", help="default: stem")
    parser.add_argument(
        "--tokenizer", metavar="NAME", help="for wordpiece: a tokenizer.json or a model (default: BERT's)"
    )
    parser.add_argument(
        "--min-count",
        type=int,
        metavar="N",
        help="pairs that a table entry needs (default: 5 for counts, 2 to 5 for ranked)",
    )


def _add_expansion(parser: argparse.ArgumentParser, required: bool) -> None:
    parser.add_argument("--collection", metavar="C", required=required, help=f"the passages: {flags.SOURCE}")
    parser.add_argument("--table", metavar="TABLE", required=required, help=_TABLE)
    flags.expansion(parser)


def _add_job(parser: argparse.ArgumentParser) -> None:
    flags.overwrite(parser)
    flags.threads(parser)
    parser.add_argument("--scheduler", metavar="ADDRESS", help="do the work on this Dask cluster")
    flags.columns(parser, "collection")


def train(**options: Any) -> None:
    """Learn a table from queries and their relevant passages."""
    table = count2query.train(**options)
    size = f"{table.votes.rows:,} rows and {len(table.votes.targets):,} entries"
    print(f"{options['output']}: a {table.weighting.method} table of {size}, from {table.stats['pairs']:,} pairs")


def verify(table: str) -> None:
    """Check a table against its test vectors."""
    from expander import table_files

    loaded = table_files.read(table_files.locate(table))
    verdict = loaded.verify()
    found = f"{verdict.examples} test vectors, {len(verdict.mismatches)} mismatches"
    print(f"{table}: {found} ({loaded.analyzer.name} analyzer)")
    for line in verdict.mismatches:
        print(line)
    if verdict.restemmed:
        print(verdict.restemmed_note())
    if verdict.mismatches:
        raise InputError(f"{table}: fails its test vectors; copy, download or train the table again")


def expand(**options: Any) -> None:
    """Write a collection as JSONL, with each passage's terms and expansions."""
    print(f"{options['output']}: {count2query.expand(**options)}")


def index(**options: Any) -> None:
    """Expand a collection and build its Lucene index."""
    print(f"{options['index']}: {'added ' if options['append'] else ''}{count2query.build_index(**options)}")
