"""The commands that show what is going on: explain and inspect."""

from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import print_table, say

_VOTERS_SHOWN = 5


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "explain", explain)
    parser.add_argument("--index", metavar="DIR", required=True)
    parser.add_argument("--query", metavar="TEXT", required=True)
    parser.add_argument("--doc", metavar="ID", required=True)
    flags.scoring(parser)

    parser = flags.command(commands, "inspect", inspect)
    subject = parser.add_mutually_exclusive_group(required=True)
    subject.add_argument("--table", metavar="TABLE")
    subject.add_argument("--index", metavar="DIR")
    parser.add_argument("--word", metavar="WORD", help="show the query terms that this word votes for")
    parser.add_argument("--text", metavar="TEXT", help="show this passage's expansions")


def explain(index: str, query: str, doc: str, **scoring: Any) -> None:
    """Show each query term's share of a passage's score."""
    shares = count2query.explain(index, query, doc, **scoring)
    rows: list[list[object]] = [["term", "tf", "byte", "body", "exp", "score", "voted for by"]]
    for share in shares:
        voters = ", ".join(f"{voter} {part:.0%}" for voter, part in share.voters[:_VOTERS_SHOWN])
        name = share.term if share.repeats == 1 else f"{share.term} x{share.repeats}"
        rows.append([name, share.tf, share.byte, *_points(share.body, share.exp), voters])
    rows.append(["total", "", "", *_points(sum(s.body for s in shares), sum(s.exp for s in shares)), ""])
    print_table(rows, range(1, 6))


def _points(body: float, exp: float) -> list[str]:
    return [f"{value:.4f}" for value in (body, exp, body + exp)]


def inspect(**options: Any) -> None:
    """Show an index's or a table's settings, a word's row, or a passage's expansions."""
    found = count2query.inspect(**options)
    print_table(list(found.facts.items()), range(0))
    for term, row in found.votes.items():
        say(f"{term} votes for{'' if row else ' nothing'}")
        print_table([["", target, f"{weight:.4f}"] for target, weight in row], range(2, 3))
    if found.expansions is not None:
        rows = [[term, f"{weight:.3f}", "new" if new else "in the text"] for term, weight, new in found.expansions]
        print_table(rows or [["no expansions"]], range(1, 2))
