"""From texts to weighted expansion terms: analyse, count votes, weigh."""

from collections.abc import Sequence
from typing import NamedTuple

from expander.analysis.analyzer import Analyzer
from expander.analysis.vocabulary import Vocabulary
from expander.analysis.word_cache import WordCache
from expander.expansion.embeddings import EmbeddedPassages
from expander.expansion.finding import CandidateFinder
from expander.expansion.weighting import Weighting
from expander.kernels.arrays import Array, Ragged, offsets_of


class WeightedBatch(NamedTuple):
    """Expanded documents, as numbers into `vocabulary`, before their weights are quantised."""

    vocabulary: Vocabulary
    bodies: Ragged
    body_postings: Array  # each body's number of distinct terms
    exp_terms: Ragged
    exp_weights: Array


class Expander:
    """For one thread at a time."""

    def __init__(self, analyzer: Analyzer, weighting: Weighting) -> None:
        self._weighting = weighting
        self._words = WordCache(analyzer, weighting.votes.terms)
        self._finder = CandidateFinder(weighting)

    def expand(self, texts: Sequence[str], m: int, embedded: EmbeddedPassages | None = None) -> WeightedBatch:
        self._words = self._words.bounded()
        return self._expand(self._words.encode(texts), m, embedded)

    def expand_terms(self, terms: Sequence[str], m: int) -> WeightedBatch:
        """Expand one document that is already analysed. No encoder is asked."""
        numbers, embeddings = self._words.vocabulary.add(terms), self._weighting.embeddings
        embedded = embeddings.embed_terms(numbers) if embeddings else None
        return self._expand(Ragged(numbers, offsets_of([len(terms)])), m, embedded)

    def _expand(self, bodies: Ragged, m: int, embedded: EmbeddedPassages | None) -> WeightedBatch:
        vocabulary = self._words.vocabulary
        candidates = self._finder.find(bodies, vocabulary.size, m, embedded)
        kept = self._weighting.weigh(bodies, candidates, embedded)
        exp_terms = Ragged(candidates.terms.take(kept.indices), kept.offsets)
        return WeightedBatch(vocabulary, bodies, candidates.own_counts, exp_terms, kept.weights)
