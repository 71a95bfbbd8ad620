"""Why a passage got its score."""

from collections import Counter
from typing import NamedTuple

from count2query.filters import stored_ids
from count2query.searcher import Searcher
from expander.errors import InputError
from expander.methods.method import Method
from expander.paths import Location
from expander.tables.table import Table
from lucene_fields.reader import BODY, EXP, IndexReader


class TermShare(NamedTuple):
    """One query term's part in a score."""

    term: str
    repeats: int  # in the query
    tf: int
    byte: int
    body: float
    exp: float
    voters: list[tuple[str, float]]  # the passage's terms, with their shares of this one's votes


def explain(
    index: Location, query: str, doc: str, *, k1: float | None = None, b: float | None = None,
    lambda_: float = 1.0, gamma: float | None = None,
) -> list[TermShare]:  # fmt: skip
    """The shares add up to the score. Voters come from the index's copy of the table, if it is still there."""
    with Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma) as searcher:
        reader, table = searcher.snapshot.reader, searcher.folder.table
        [stored] = stored_ids(searcher.snapshot, [doc])
        [number] = reader.find([stored])
        if number < 0:
            passages = searcher.snapshot.engine.passages_of([stored])[stored]
            cure = f"give one of its passages, such as {passages[0]!r}" if passages else "check the id"
            raise InputError(f"{searcher.index_dir}: has no passage {doc!r}; {cure}")
        method = Table.load(table).method if table.is_dir() else None
        shares, scoring = [], searcher.analysed(query).scoring
        for term, repeats in Counter(searcher.analyzer.terms(query)).items():
            if term in searcher.snapshot.hidden_terms:  # as for a word that the index never knew
                shares.append(TermShare(term, repeats, 0, 0, 0.0, 0.0, []))
                continue
            [tf], [byte] = (reader.frequencies(field, [term], number) for field in (BODY, EXP))
            body, exp = reader.field_scores(term, repeats, scoring, number)
            voters = _voters(term, method, reader, number) if method and byte else []
            shares.append(TermShare(term, repeats, tf, byte, body, exp, voters))
    return shares


def _voters(term: str, method: Method, reader: IndexReader, number: int) -> list[tuple[str, float]]:
    possible = Counter(method.votes.cast_for(term)) + Counter(method.neighbours.cast_for(term))
    frequencies = reader.frequencies(BODY, list(possible), number)
    cast = {voter: weight for (voter, weight), tf in zip(possible.items(), frequencies, strict=True) if tf and weight}
    total = sum(cast.values())
    return [(voter, weight / total) for voter, weight in Counter(cast).most_common()]
