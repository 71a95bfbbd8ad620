"""Why a passage got its score."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from count2query.jobs.searcher import Searcher
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER
from expander.table import Table
from expander.votes import Votes
from lucene_fields.reader import BODY, EXP


class Share(NamedTuple):
    """One query term's part in a score."""

    term: str
    repeats: int  # in the query
    tf: int
    byte: int
    body: float
    exp: float
    voters: list[tuple[str, float]]  # the passage's terms, with their shares of this one's votes


def explain(searcher: Searcher, query: str, docid: str) -> list[Share]:
    """The shares add up to the score. Voters come from the index's copy of the table, if it is still there."""
    reader, copy = searcher.reader, searcher.index_dir / TABLE_FOLDER
    [number] = reader.find([docid])
    if number < 0:
        raise InputError(f"{searcher.index_dir}: has no passage {docid!r}; check the id")
    votes = Table.load(copy).votes if copy.is_dir() else None
    shares = []
    for term, count in Counter(searcher.analyzer.terms(query)).items():
        [tf], [byte] = (reader.frequencies(field, [term], number) for field in (BODY, EXP))
        possible = _voters_for(votes, term) if votes and byte else {}
        held = reader.frequencies(BODY, list(possible), number)
        voted = {
            voter: weight for (voter, weight), there in zip(possible.items(), held, strict=True) if there and weight
        }
        voters = [(voter, weight / sum(voted.values())) for voter, weight in Counter(voted).most_common()]
        shares.append(Share(term, count, tf, byte, *reader.parts(term, count, searcher.scoring, number), voters))
    return shares


def _voters_for(votes: Votes, term: str) -> dict[str, float]:
    entries = np.flatnonzero(votes.targets == (votes.terms.index(term) if term in votes.terms else -1))
    rows = np.searchsorted(votes.offsets, entries, "right") - 1
    return {
        votes.terms[row]: weight for row, weight in zip(rows.tolist(), votes.weights[entries].tolist(), strict=True)
    }
