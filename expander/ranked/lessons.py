"""What the network learns from: for each query, its passage beside the wrong ones that rank highest."""

from typing import NamedTuple

import numpy as np

from expander.arrays import Array, kernel, offsets_of, row_places
from expander.pairs import term_counts
from expander.ranked import features, model, score
from expander.ranked.model import Ranked
from expander.ranked.trial import Counted, Trial
from expander.tally import COUNT, Tally

# The nearest wrong answers all enter a contest, with a few that stand for the rest down to the depth.
_NEAR, _FAR, _DEPTH = 48, 8, 300
_MAX_RIGHT = 3  # contests for one query
_UNUSED_ONE_IN = 8


class Contests(NamedTuple):
    """Contest c is between the entrants from `entrants[c]` to `entrants[c + 1]`; the first should win.

    An entrant is a document. Its score is `fixed` plus a part for each of its matches, which are the
    query's terms that it keeps in `exp`.
    """

    entrants: Array
    fixed: Array
    stands_for: Array  # how many wrong answers an entrant was sampled from
    half: Array
    matches: Array  # offsets, by entrant
    idf: Array  # times the term's count in the query
    features: Array

    @property
    def size(self) -> int:
        return len(self.entrants) - 1


class Uses(NamedTuple):
    """Candidates of the right passages, and whether the query used them."""

    features: Array
    used: Array
    stands_for: Array


def make(
    trial: Trial, counted: Counted, statistics: Array, current: Ranked | None, rng: np.random.Generator
) -> tuple[Contests, Uses]:
    """Under the `current` model and its budget. The first lessons have none: BM25 ranks, and nothing is cut."""
    index = trial.index(counted, current) if current else trial.pool.index()
    query, document, stands_for, sizes = _entrants(trial, index, rng)
    asked = term_counts(trial.queries, counted.vocabulary)
    wanted, place = np.unique(document, return_inverse=True)
    by_document = np.argsort(place, kind="stable")
    bounds = offsets_of(np.bincount(place))
    right = np.zeros(len(query), np.bool_)
    right[offsets_of(sizes)[:-1]] = True

    found, uses, fixed = [], [], np.zeros(len(query), np.float32)
    where = np.full(counted.vocabulary, -1, np.int64)
    for start, tally, terms in counted.tallies(trial.pool.documents.take(wanted), model.NEW_TERMS):
        entrants = by_document[bounds[start] : bounds[start + len(tally.held)]]
        words, word_ends = row_places(asked.indptr, query[entrants])
        places = np.empty(len(words), np.int64)
        _locate(terms, tally.offsets, place[entrants] - start, asked.indices[words], word_ends, where, places)
        matched = places >= 0
        owner, places, words = np.repeat(entrants, np.diff(word_ends))[matched], places[matched], words[matched]
        idf = index.idf[asked.indices[words]] * asked.data[words]
        body = score.saturated(tally.facts[places, COUNT], trial.pool.half[document[owner]])
        np.add.at(fixed, owner, np.float32(model.GAMMA) * idf * body)

        winners = entrants[right[entrants]]
        others, ends = row_places(tally.offsets, place[winners] - start)
        used = np.isin(np.repeat(winners, np.diff(ends)) << 32 | others, (owner << 32 | places)[right[owner]])
        sampled = used | (rng.random(len(used)) * _UNUSED_ONE_IN < 1)
        uses.append((_rows(tally, statistics, others[sampled]), used[sampled]))

        kept = np.isin(places, current.weigh(tally).places, kind="table") if current else slice(None)
        found.append((owner[kept], idf[kept], _rows(tally, statistics, places[kept])))

    owner, idf, rows = map(np.concatenate, zip(*found, strict=True))
    order = np.argsort(owner, kind="stable")
    matches = offsets_of(np.bincount(owner, minlength=len(query)))
    contests = Contests(
        offsets_of(sizes), fixed, stands_for, trial.pool.half[document], matches, idf[order], rows[order]
    )
    rows, used = map(np.concatenate, zip(*uses, strict=True))
    return contests, Uses(rows, used, np.where(used, 1, _UNUSED_ONE_IN).astype(np.float32))


def _entrants(trial: Trial, index: score.Index, rng: np.random.Generator) -> tuple[Array, Array, Array, Array]:
    queries, documents, shares = [], [], []
    for row, (ranking, _) in enumerate(index.top(trial.queries, _DEPTH)):
        relevant = trial.relevant[row]
        wrong = ranking[(ranking[:, None] != relevant).all(axis=1)]
        step = max((len(wrong) - _NEAR) // _FAR, 1)
        far = wrong[_NEAR + rng.integers(step) :: step]
        share = np.concatenate([np.ones(1 + len(wrong[:_NEAR])), np.full(len(far), step)])
        for right in relevant if len(relevant) <= _MAX_RIGHT else rng.choice(relevant, _MAX_RIGHT, replace=False):
            queries.append(row)
            documents.append(np.concatenate([[right], wrong[:_NEAR], far]))
            shares.append(share)
    sizes = np.array(list(map(len, documents)))
    return np.repeat(queries, sizes), np.concatenate(documents), np.concatenate(shares).astype(np.float32), sizes


def _rows(tally: Tally, statistics: Array, places: Array) -> Array:
    distinct, again = np.unique(places, return_inverse=True)
    return features.as_rows(features.compute(tally, statistics, distinct), len(distinct))[again].astype(np.float16)


@kernel
def _locate(terms: Array, offsets: Array, docs: Array, words: Array, ends: Array, where: Array, places: Array) -> None:
    """For each entrant's query words, their places among its document's candidates, or -1."""
    for entrant, doc in enumerate(docs):
        start, stop = offsets[doc], offsets[doc + 1]
        if entrant == 0 or doc != docs[entrant - 1]:
            for i in range(start, stop):
                where[terms[i]] = i
        for i in range(ends[entrant], ends[entrant + 1]):
            place = where[words[i]]
            places[i] = place if start <= place < stop and terms[place] == words[i] else -1
