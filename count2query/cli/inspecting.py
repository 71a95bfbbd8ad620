"""The commands that show what is going on: explain and inspect."""

from pathlib import Path
from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import print_table
from expander.errors import InputError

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
    from count2query.jobs.explain import explain as shares_of

    with count2query.Searcher(index, **scoring) as searcher:
        shares = shares_of(searcher, query, doc)
    rows: list[list[object]] = [["term", "tf", "byte", "body", "exp", "score", "voted for by"]]
    for share in shares:
        voters = ", ".join(f"{voter} {part:.0%}" for voter, part in share.voters[:_VOTERS_SHOWN])
        name = share.term if share.repeats == 1 else f"{share.term} x{share.repeats}"
        rows.append([name, share.tf, share.byte, *_points(share.body, share.exp), voters])
    rows.append(["total", "", "", *_points(sum(s.body for s in shares), sum(s.exp for s in shares)), ""])
    print_table(rows, range(1, 6))


def _points(body: float, exp: float) -> list[str]:
    return [f"{value:.4f}" for value in (body, exp, body + exp)]


def inspect(table: str | None, index: str | None, word: str | None, text: str | None) -> None:
    """Show an index's or a table's settings, a word's row, or a passage's expansions."""
    from expander import manifest

    m = None
    if index is not None:
        described = manifest.Manifest.read(Path(index, manifest.INDEX))
        table, m = str(Path(index, manifest.TABLE_FOLDER)), described.settings.m
        if word is None and text is None:
            return _show_index(Path(index), described)
    loaded = count2query.Table.load(str(table))
    if word is not None:
        _show_rows(loaded, word)
    if text is not None:
        held = set(loaded.analyzer.terms(text))
        rows = [
            [term, f"{weight:.3f}", "in the text" if term in held else "new"] for term, weight in loaded.expand(text, m)
        ]
        print_table(rows or [["no expansions"]], range(1, 2))
    if word is None and text is None:
        weighting, sizes = loaded.weighting, {"rows": loaded.votes.rows, "entries": len(loaded.votes.targets)}
        settings = {
            name: getattr(weighting, name)
            for name in ("method", "scale", "gamma", "budget")
            if hasattr(weighting, name)
        }
        facts = {**settings, "analyzer": loaded.analyzer.name, "m": weighting.new_terms, **sizes, **loaded.stats}
        print_table(list(facts.items()), range(0))
    return None


def _show_index(folder: Path, described: Any) -> None:
    settings, totals = described.settings, described.totals
    size = sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())
    facts = {
        "passages": f"{totals.documents:,}",
        "empty, left out": f"{totals.empty:,}",
        "postings": f"{totals.postings_ratio:.2f}x: {totals.body_postings:,} body, {totals.exp_postings:,} exp",
        "size": f"{size / 2**20:,.2f} MiB",
        "analyzer": settings.analyzer["analyzer"],
        **{name: getattr(settings, name) for name in ("method", "scale", "gamma", "m")},
        "stored text": "yes" if settings.store_text else "no",
    }
    print_table(list(facts.items()), range(0))


def _show_rows(table: Any, word: str) -> None:
    terms = table.analyzer.terms(word)
    if not terms:
        raise InputError(f"{word!r} gives no term; give a word")
    for term in terms:
        row = table.votes.row(table.votes.terms.index(term)) if term in table.votes.terms else []
        print(f"{term} votes for{'' if row else ' nothing'}")
        print_table([["", target, f"{weight:.4f}"] for target, weight in row], range(2, 3))
