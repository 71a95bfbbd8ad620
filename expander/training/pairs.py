"""Training data as term numbers: queries, passages, the pairs between them, and the collection's statistics."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from expander.analysis.analyzer import Analyzer
from expander.analysis.word_cache import WordCache
from expander.expansion.embeddings import EmbeddedPassages, TermEmbeddings
from expander.kernels.arrays import Array, Ragged
from expander.training.document_frequencies import DocumentFrequencies


@dataclass(frozen=True)
class TrainingPairs:
    """Pair i joins row `query[i]` of `queries` to row `passage[i]` of `passages`, `count[i]` times.

    A passage need not be in any pair. Such a one serves as a wrong answer.
    """

    terms: list[str]  # sorted, so that nothing depends on the order in which terms were met
    queries: Ragged
    passages: Ragged
    query: Array
    passage: Array
    count: Array
    grade: Array  # above 0
    sample: Array  # rows of `passages` that are a fair sample of the collection
    documents: int  # in the collection that the table is for
    postings: int  # in their bodies
    document_frequencies: Array  # there, by term
    # With an encoder: its vectors for the terms, and for each of `passages`.
    embeddings: TermEmbeddings | None = None
    embedded: EmbeddedPassages | None = None

    @classmethod
    def encode(
        cls, analyzer: Analyzer, queries: Sequence[str], passages: Sequence[str], links: Array,
        collection: DocumentFrequencies | None, sample: Array,
    ) -> TrainingPairs:  # fmt: skip
        """`links` has rows of (query, passage, count, grade). With no `collection`, the passages are the collection."""
        terms, (query_terms, passage_terms) = encode_sorted(analyzer, queries, passages)
        collection = collection or DocumentFrequencies.of(passage_terms, terms)
        query, passage, count, grade = _merge_repeats(*links.T)
        return cls(
            terms=terms,
            queries=query_terms,
            passages=passage_terms,
            query=query,
            passage=passage,
            count=count,
            grade=grade,
            sample=sample,
            documents=max(collection.documents, 1),
            postings=collection.by_term.total(),
            document_frequencies=np.array([collection.by_term[term] for term in terms], np.int64),
        )

    @property
    def size(self) -> int:
        return len(self.query)

    def only(self, chosen: Array) -> TrainingPairs:
        """Some of the pairs, among the same texts."""
        return replace(
            self,
            query=self.query[chosen],
            passage=self.passage[chosen],
            count=self.count[chosen],
            grade=self.grade[chosen],
        )

    def links(self) -> sparse.csr_array:
        """Counts, with a row for each passage and a column for each query."""
        shape = (self.passages.rows, self.queries.rows)
        return sparse.csr_array((self.count.astype(np.float64), (self.passage, self.query)), shape=shape)


def _merge_repeats(query: Array, passage: Array, count: Array, grade: Array) -> tuple[Array, Array, Array, Array]:
    """A repeated pair becomes one, with the sum of its counts and its highest grade."""
    keys, pair = np.unique(query.astype(np.int64) << 32 | passage.astype(np.int64), return_inverse=True)
    highest = np.zeros(len(keys), np.float32)
    np.maximum.at(highest, pair, grade.astype(np.float32))
    return keys >> 32, keys & 0xFFFFFFFF, np.bincount(pair, count).astype(np.int64), highest


def encode_sorted(analyzer: Analyzer, *text_lists: Sequence[str]) -> tuple[list[str], list[Ragged]]:
    """The sorted terms of all the texts, and each list of texts as numbers into those."""
    words = WordCache(analyzer)
    encoded = list(map(words.encode_many, text_lists))
    unsorted = words.vocabulary.strings()
    order = sorted(range(len(unsorted)), key=unsorted.__getitem__)
    sorted_number = np.argsort(order).astype(np.uint32)
    return [unsorted[number] for number in order], [
        Ragged(sorted_number[texts.values], texts.offsets) for texts in encoded
    ]
