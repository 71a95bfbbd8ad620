"""Training data as term numbers: pairs, and what a collection's statistics say of each term."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import batched

import numpy as np
from scipy import sparse

from expander.analyzers import Analyzer
from expander.arrays import Array, Ragged, kernel, offsets_of
from expander.lexicon import Lexicon

_TEXTS_AT_ONCE = 4096


@dataclass
class Census:
    """How many documents hold each term. Empty documents are not counted."""

    documents: int = 0
    frequencies: Counter[str] = field(default_factory=Counter)

    @classmethod
    def of(cls, documents: Ragged, terms: Sequence[str]) -> "Census":
        held = np.zeros(len(terms), np.int64)
        return cls(count_holders(documents, held), Counter(dict(zip(terms, held.tolist(), strict=True))))

    def add(self, other: "Census") -> None:
        self.documents += other.documents
        self.frequencies.update(other.frequencies)


@dataclass(frozen=True)
class Pairs:
    """Pair i joins row `query[i]` of `queries` to row `passage[i]` of `passages`, `count[i]` times."""

    terms: list[str]  # sorted, so that nothing depends on the order in which terms were met
    queries: Ragged
    passages: Ragged
    query: Array
    passage: Array
    count: Array
    documents: int  # in the collection that the table is for
    postings: int  # in their bodies
    frequencies: Array  # how many of those hold each term

    @classmethod
    def encode(
        cls, analyzer: Analyzer, queries: Sequence[str], passages: Sequence[str], links: Array, census: Census | None
    ) -> "Pairs":
        """`links` has rows of (query, passage, count). With no census, the passages are the collection."""
        lexicon = Lexicon(analyzer)
        encoded = [encode_all(lexicon, queries), encode_all(lexicon, passages)]
        met = lexicon.terms.strings()
        order = sorted(range(len(met)), key=met.__getitem__)
        terms, renumber = [met[i] for i in order], np.argsort(order).astype(np.uint32)
        asked, answers = (Ragged(renumber[rows.values], rows.offsets) for rows in encoded)
        census = census or Census.of(answers, terms)
        frequencies = np.array([census.frequencies[term] for term in terms], np.int64)
        merged = sparse.coo_array((links[:, 2], (links[:, 0], links[:, 1]))).tocsr().tocoo()
        collection = max(census.documents, 1), census.frequencies.total(), frequencies
        return cls(terms, asked, answers, merged.row, merged.col, merged.data, *collection)

    def only(self, chosen: Array) -> "Pairs":
        return replace(self, query=self.query[chosen], passage=self.passage[chosen], count=self.count[chosen])

    def links(self) -> sparse.csr_array:
        """Counts, with a row for each passage and a column for each query."""
        shape = (self.passages.rows, self.queries.rows)
        return sparse.csr_array((self.count.astype(np.float64), (self.passage, self.query)), shape=shape)


def encode_all(lexicon: Lexicon, texts: Sequence[str]) -> Ragged:
    batches = [lexicon.encode(batch) for batch in batched(texts, _TEXTS_AT_ONCE)] or [lexicon.encode([])]
    lengths = np.concatenate([np.diff(batch.offsets) for batch in batches])
    return Ragged(np.concatenate([batch.values for batch in batches]), offsets_of(lengths))


def count_holders(documents: Ragged, held: Array) -> int:
    """Add to `held` the number of documents with each term. Returns how many have any."""
    _count_holders(*documents, held)
    return int(np.count_nonzero(np.diff(documents.offsets)))


@kernel
def _count_holders(tokens: Array, ends: Array, held: Array) -> None:
    for doc in range(len(ends) - 1):
        for term in tokens[ends[doc] : ends[doc + 1]]:  # the sign marks a term as counted for this document
            held[term] = -held[term] - 1 if held[term] >= 0 else held[term]
        for term in tokens[ends[doc] : ends[doc + 1]]:
            held[term] = abs(held[term])


def term_counts(rows: Ragged, vocabulary: int) -> sparse.csr_array:
    """A row for each text and a column for each term."""
    index = np.int32 if len(rows.values) < 2**31 else np.int64
    ones = np.ones(len(rows.values), np.float32)
    matrix = sparse.csr_array(
        (ones, rows.values.astype(index), rows.offsets.astype(index)), shape=(rows.rows, vocabulary)
    )
    # Transposing twice sorts each row in linear time, which is faster than sorting it.
    matrix = matrix.tocsc()
    matrix.sum_duplicates()
    return matrix.tocsr()


def term_sets(rows: Ragged, vocabulary: int) -> sparse.csr_array:
    matrix = term_counts(rows, vocabulary)
    matrix.data[:] = 1
    return matrix
