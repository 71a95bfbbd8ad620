"""The flags and defaults of index_msmarco.py."""

import logging
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import count2query
from count2query.cli import building, flags
from count2query.cli.main import Parser, guarded

COLLECTION = "msmarco-passage"
TRAINING = "msmarco-passage/train/judged"
PUBLISHED_TABLE = "hf://mirth/msmarco-expansion-tables/stem"
TERMS = "The published tables inherit MS MARCO's terms: non-commercial research only."


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser("index_msmarco.py", description="Build an expanded index of MS MARCO's passages.", epilog=TERMS)
    parser.add_argument("--collection", metavar="C", default=COLLECTION, help=f"{flags.SOURCE} (default: %(default)s)")
    parser.add_argument("--index", metavar="DIR", default="indexes/msmarco-passage", help="default: %(default)s")
    table = parser.add_mutually_exclusive_group()
    table.add_argument("--table", metavar="TABLE", default=PUBLISHED_TABLE, help="default: %(default)s")
    table.add_argument("--train", action="store_true", help="train a table instead; it is kept in DIR/table")
    flags.expansion(parser)
    flags.overwrite(parser)
    flags.threads(parser)
    training = parser.add_argument_group("with --train")
    training.add_argument("--queries", metavar="Q", help=f"default: {TRAINING}")
    training.add_argument("--qrels", metavar="R", help=f"default: {TRAINING}")
    building.add_training(training)
    options = vars(parser.parse_args(argv))
    for_training = {action.dest: options.pop(action.dest) for action in training._group_actions}
    if not options["train"] and any(value != parser.get_default(name) for name, value in for_training.items()):
        parser.error("the training flags need --train")
    return guarded(lambda: _build(for_training if options.pop("train") else None, options))


def _build(training: dict[str, Any] | None, options: dict[str, Any]) -> None:
    from count2query.jobs import index, locations

    if training is not None:
        # Training takes minutes, so what would stop the indexing is found first.
        locations.check_replaceable(options["index"], index.INDEX, options["overwrite"])
        count2query.start_java()
        with TemporaryDirectory() as scratch:
            shared = {"collection": options["collection"], "threads": options["threads"]}
            options["table"] = count2query.train(Path(scratch, "table"), dataset=TRAINING, **shared, **training)
    elif options["table"] == PUBLISHED_TABLE:
        logging.getLogger("count2query").info(TERMS)
    building.index(append=False, **options)
