"""The flags of index_msmarco.py."""

from collections.abc import Sequence

from count2query.cli import building, flags
from count2query.cli.main import Parser, guarded
from count2query.cli.printing import say
from count2query.commands import index_msmarco as command


def main(argv: Sequence[str] | None = None) -> int:
    training_parser = Parser(add_help=False)
    group = training_parser.add_argument_group("with --train")
    group.add_argument("--queries", metavar="Q", help=f"default: {command.TRAINING}")
    group.add_argument("--qrels", metavar="R", help=f"default: {command.TRAINING}")
    building.add_training(group.add_argument)
    training_defaults = vars(training_parser.parse_args([]))

    description = "Build an expanded index of MS MARCO's passages."
    parser = Parser("index_msmarco.py", description=description, epilog=command.TERMS, parents=[training_parser])
    collection_help = f"{flags.SOURCE} (default: %(default)s)"
    parser.add_argument("--collection", metavar="C", default=command.COLLECTION, help=collection_help)
    parser.add_argument("--index", metavar="DIR", default="indexes/msmarco-passage", help="default: %(default)s")
    table = parser.add_mutually_exclusive_group()
    table.add_argument("--table", metavar="TABLE", default=command.PUBLISHED_TABLE, help="default: %(default)s")
    table.add_argument("--train", action="store_true", help="train a table instead; it is kept in DIR/table")
    flags.expansion(parser)
    flags.overwrite(parser)
    flags.threads(parser)

    options = vars(parser.parse_args(argv))
    training = {name: options.pop(name) for name in training_defaults}
    trains = options.pop("train")
    if not trains and training != training_defaults:
        parser.error("the training flags need --train")

    def build() -> None:
        totals = command.index_msmarco(training=training if trains else None, **options)
        say(f"{options['index']}: {totals}")

    return guarded(build)
