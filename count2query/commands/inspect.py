"""What a table or an index holds."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from expander.analysis import registry as analyzers
from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST
from expander.methods.method import ERASED, WeightedTerms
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
    if (table is None) == (index is None):
        raise InputError("give --table or --index")
    wants_facts = word is None and text is None
    if index is not None and wants_facts:
        return Inspection(_index_facts(IndexFolder(user_path(index))))
    owner = user_path(index) if index is not None else user_path(table or "").resolve().parent
    if table is not None and (wants_facts or not (owner / INDEX_MANIFEST).is_file()):
        loaded, m = Table.load(table), None
    else:  # an index's own copy does not show the words of the passages that were deleted there
        snapshot = IndexFolder(owner).open()
        loaded, m = IndexFolder(owner).shown_table(snapshot), snapshot.manifest.settings.m

    found = Inspection(_table_facts(loaded) if wants_facts else {})
    if word is not None:
        votes, neighbours = loaded.method.votes, loaded.method.neighbours
        for term in loaded.analyzer.terms(word):
            found.votes[term] = _named(votes.cast_by(term) + neighbours.cast_by(term))
        if not found.votes:
            raise InputError(f"{word!r} gives no term; give a word")
    if text is not None:
        own, expansions = set(loaded.analyzer.terms(text)), _named(loaded.expand(text, m))
        found.expansions = [ExpansionTerm(term, weight, term not in own) for term, weight in expansions]
    return found


def _named(terms: WeightedTerms) -> WeightedTerms:
    return [(term, weight) for term, weight in terms if not term.startswith(ERASED)]


def _table_facts(table: Table) -> dict[str, Any]:
    method = table.method
    return {
        "method": method.name,
        "scale": method.scale,
        "gamma": method.gamma,
        "long queries": str(method.long_queries or "as short ones"),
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
        "long queries": str(settings.long_query_rule or "as short ones"),
        "m": settings.m,
        "stored text": "whole records" if settings.store_raw else "yes" if settings.store_text else "no",
        **(
            {"cut into": f"{settings.passage_words} words, {settings.passage_overlap} shared"}
            if settings.passage_words
            else {}
        ),
        "format version": manifest.format_version,
    }
