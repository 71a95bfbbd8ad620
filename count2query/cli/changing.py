"""The commands that change an index and add nothing to it: delete and upgrade."""

from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import say
from expander.errors import counted


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "delete", delete)
    parser.add_argument("--index", metavar="DIR", required=True)
    parser.add_argument("--ids", metavar="FILE", help="an id on each line; or -")
    purge_help = "also erase from the disk all that is left of deleted and replaced passages"
    parser.add_argument("--purge", action="store_true", help=purge_help)
    parser.add_argument("--ignore-missing", action="store_true", help="pass over ids that the index does not hold")
    flags.any_file(parser)

    flags.command(commands, "upgrade", upgrade).add_argument("--index", metavar="DIR", required=True)


def delete(**options: Any) -> None:
    """Take passages out of an index."""
    deleted = counted(count2query.delete(**options), "passage")
    say(f"{options['index']}: deleted {deleted}{', and purged' if options['purge'] else ''}")


def upgrade(index: str) -> None:
    """Store an index from an earlier release in today's format, so that it opens at once."""
    say(f"{index}: {'upgraded' if count2query.upgrade(index) else 'is up to date'}")
