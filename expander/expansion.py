"""One thread's way from texts to expanded documents."""

from collections.abc import Sequence
from typing import NamedTuple

from expander.analyzers import Analyzer
from expander.arrays import Array, Ragged, offsets_of
from expander.lexicon import Lexicon
from expander.string_pool import StringPool
from expander.tally import Counter
from expander.votes import Votes
from expander.weighting import Weighting


class Expanded(NamedTuple):
    """A batch of documents as numbers into `vocabulary`."""

    vocabulary: StringPool
    bodies: Ragged
    body_postings: Array
    added: Ragged
    weights: Array  # of the added terms


class Expander:
    def __init__(self, analyzer: Analyzer, votes: Votes, weighting: Weighting) -> None:
        self._weighting = weighting
        self._lexicon = Lexicon(analyzer, votes.terms)
        self._counter = Counter(votes)

    def expand(self, texts: Sequence[str], m: int) -> Expanded:
        self._lexicon = self._lexicon.bounded()
        return self._expand(self._lexicon.encode(texts), m)

    def expand_terms(self, terms: Sequence[str], m: int) -> Expanded:
        """Expand one document that is already analysed."""
        return self._expand(Ragged(self._lexicon.terms.add(terms), offsets_of([len(terms)])), m)

    def _expand(self, bodies: Ragged, m: int) -> Expanded:
        vocabulary = self._lexicon.terms
        tally = self._counter.tally(bodies, vocabulary.size, m)
        places, weights, offsets = self._weighting.weigh(tally)
        return Expanded(vocabulary, bodies, tally.held, Ragged(tally.terms.take(places), offsets), weights)
