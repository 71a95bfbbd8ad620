"""What a table or an index holds."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from expander.analysis import registry as analyzers
from expander.errors import InputError
from expander.methods.method import WeightedTerms
from expander.paths import Location, user_path
from expander.tables.table import Table
from lucene_fields.index import IndexFolder


class ExpansionTerm(NamedTuple):
    term: str
    weight: float
    is_new: bool


@dataclass
class Inspection:
    facts: dict[str, Any] = field(default_factory=dict)  # if neither a word nor a text was given
    votes: dict[str, WeightedTerms] = field(default_factory=dict)  # for each of the word's terms; neighbours come last
    expansions: list[ExpansionTerm] | None = None  # of the text


def inspect(
    *, table: Location | None = None, index: Location | None = None, word: str | None = None, text: str | None = None
) -> Inspection:
    """The settings of a `table` or an `index`; or what a `word` votes for there, and how a `text` is expanded."""
    wants_facts, m = word is None and text is None, None
    if index is not None and table is None:
        folder = IndexFolder(user_path(index))
        if wants_facts:
            return Inspection(_index_facts(folder))
        table, m = folder.table, folder.read_manifest().settings.m
    elif index is not None or table is None:
        raise InputError("give --table or --index")

    loaded = Table.load(table)
    found = Inspection(_table_facts(loaded) if wants_facts else {})
    if word is not None:
        votes, neighbours = loaded.method.votes, loaded.method.neighbours
        found.votes = {term: votes.cast_by(term) + neighbours.cast_by(term) for term in loaded.analyzer.terms(word)}
        if not found.votes:
            raise InputError(f"{word!r} gives no term; give a word")
    if text is not None:
        own = set(loaded.analyzer.terms(text))
        found.expansions = [ExpansionTerm(term, weight, term not in own) for term, weight in loaded.expand(text, m)]
    return found


def _table_facts(table: Table) -> dict[str, Any]:
    method = table.method
    return {
        "method": method.name,
        "scale": method.scale,
        "gamma": method.gamma,
        **method.settings,
        "analyzer": table.analyzer.name,
        "language": table.analyzer.language or "none",
        "m": method.new_terms,
        **method.size,
        **table.stats,
    }


def _index_facts(folder: IndexFolder) -> dict[str, Any]:
    manifest = folder.read_manifest()
    settings, totals = manifest.settings, manifest.totals
    return {
        "passages": f"{totals.documents:,}",
        "empty, left out": f"{totals.empty:,}",
        "postings": f"{totals.postings_ratio:.2f}x: {totals.body_postings:,} body, {totals.exp_postings:,} exp",
        "size": f"{folder.size / 2**20:,.2f} MiB",
        "analyzer": settings.analyzer["analyzer"],
        "language": analyzers.restore(settings.analyzer).language or "none",
        "method": settings.method,
        "scale": settings.scale,
        "gamma": settings.gamma,
        "m": settings.m,
        "stored text": "whole records" if settings.store_raw else "yes" if settings.store_text else "no",
        **(
            {"cut into": f"{settings.passage_words} words, {settings.passage_overlap} shared"}
            if settings.passage_words
            else {}
        ),
        "format version": manifest.format_version,
    }
