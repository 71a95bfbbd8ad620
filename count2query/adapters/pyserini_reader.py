"""The methods of Pyserini's `LuceneIndexReader` that would answer wrongly on our index. Counts are the body's."""

import sys
from collections import Counter
from collections.abc import Iterator
from typing import Any, NoReturn

from count2query.searcher import Searcher
from expander.errors import InputError
from lucene_fields.scoring import Scoring

RIGHT_IN_READER = {"doc_raw", "quantize_weights", "validate"}
RIGHT_IN_READER |= {"convert_collection_docid_to_internal_docid", "convert_internal_docid_to_collection_docid"}
_OUR_ANALYZER: Any = object()  # Pyserini's default is its own analyzer, and None means that a term is analysed already


def refuse(feature: str, *arguments: object, **options: object) -> NoReturn:
    raise InputError(f"{feature} is not supported on a count2query index; use a stock index for it")


class ReaderMethods:
    def __init__(self, stock: Any, ours: Searcher) -> None:
        self._stock, self._ours = stock, ours
        self._reader = ours.snapshot.reader
        self._pyserini = sys.modules[type(stock).__module__]

    def analyze(self, text: str, analyzer: Any = None) -> list[str]:
        return self._ours.analyzer.terms(text) if analyzer is None else refuse("another analyzer")

    def terms(self) -> Iterator[Any]:
        has_deletions = self._reader.max_doc > self._ours.num_docs
        for found in type(self._stock).terms(self._stock):
            counts = self.get_term_counts(found.term, None) if has_deletions else (found.df, found.cf)
            if counts[0]:
                yield self._pyserini.IndexTerm(found.term, *counts)

    def get_term_counts(self, term: str, analyzer: Any = _OUR_ANALYZER) -> tuple[int, int]:
        _, frequencies = self._reader.postings_of(self._one_term(term, analyzer))
        return len(frequencies), int(frequencies.sum())

    def get_postings_list(self, term: str, analyzer: Any = _OUR_ANALYZER) -> list[Any] | None:
        """With no positions, as from a stock index that stores none."""
        docs, frequencies = self._reader.postings_of(self._one_term(term, analyzer))
        pairs = zip(docs.tolist(), frequencies.tolist(), strict=True)
        return [self._pyserini.Posting(doc, tf, []) for doc, tf in pairs] or None

    def get_document_vector(self, docid: str) -> dict[str, int] | None:
        terms = self._terms_of(docid)
        return None if terms is None else dict(Counter(terms))

    def get_term_positions(self, docid: str) -> dict[str, list[int]] | None:
        terms, positions = self._terms_of(docid), dict[str, list[int]]()
        for position, term in enumerate(terms or ()):
            positions.setdefault(term, []).append(position)
        return None if terms is None else positions

    def doc_contents(self, docid: str) -> str | None:
        document = self._ours.doc(docid)
        return document.contents() if document else None

    def compute_bm25_term_weight(
        self, docid: str, term: str, analyzer: Any = _OUR_ANALYZER, k1: float = 0.9, b: float = 0.4
    ) -> float:
        """Plain BM25, with no expansion."""
        return self._score(docid, [self._one_term(term, analyzer)], Scoring(k1=k1, b=b, lambda_=0))

    def compute_query_document_score(self, docid: str, query: str, similarity: Any = None) -> float:
        """The score that a search gives."""
        if similarity is not None:
            refuse("another similarity")
        return self._score(docid, *self._ours.analysed(query))

    def stats(self) -> dict[str, int]:
        documents, tokens = self._reader.counts()
        stats = type(self._stock).stats(self._stock)
        stats.update(documents=documents, non_empty_documents=documents, total_terms=tokens)
        if self._reader.max_doc > documents:
            stats["unique_terms"] = -1  # which is how Pyserini says that it does not know
        return stats

    def _one_term(self, word: str, analyzer: Any) -> str:
        if analyzer is None:
            return word
        if analyzer is not _OUR_ANALYZER:
            refuse("another analyzer")
        terms = self._ours.analyzer.terms(word)
        # A compound, such as KX-4410, gives its whole and then its parts.
        if len(terms) > 1 and _letters(self._ours.analyzer.split(word)[0]) < _letters(word):
            raise InputError(f"{word!r} gives {len(terms)} terms, and the index has no positions; ask for each of them")
        return "".join(terms[:1])

    def _terms_of(self, docid: str) -> list[str] | None:
        if not self._ours.manifest.settings.store_text:
            raise InputError(f"{self._ours.index_dir}: stores no text to count; build it with --store-text")
        text = self.doc_contents(docid)
        return None if text is None else self._ours.analyzer.terms(text)

    def _score(self, docid: str, terms: list[str], scoring: Scoring) -> float:
        [doc] = self._reader.find([docid])
        if doc < 0:
            raise InputError(f"{self._ours.index_dir}: has no passage {docid!r}; check the id")
        return sum(sum(self._reader.field_scores(term, count, scoring, doc)) for term, count in Counter(terms).items())


def _letters(text: str) -> int:
    return sum(map(str.isalnum, text))
