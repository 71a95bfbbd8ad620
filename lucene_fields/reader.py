"""Read an index's Lucene files: stored documents, and what explains a score."""

import os
import weakref
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from expander.analysis.analyzer import encodable
from expander.errors import InputError
from expander.kernels.arrays import Array, Ragged
from lucene_fields.documents import StoredFields
from lucene_fields.postings import fit
from lucene_fields.runtime import jvm
from lucene_fields.scoring import Scoring

BODY, EXP = "contents", "exp"
_CHARACTERS_AT_ONCE = 1 << 20


class _OpenIndex:
    """Java's index. It is closed when the last reference goes, so a call that is running keeps it open."""

    def __init__(self, folder: Path) -> None:
        self.java = jvm.gateway().open(jvm.path(folder))
        weakref.finalize(self, _close, self.java, os.getpid()).atexit = False


def _close(java: Any, process: int) -> None:
    if os.getpid() == process:  # a fork has no JVM
        jvm.gateway().close(java)


class IndexReader:
    """Threads may share one. One that is dropped without `close` is closed then. Documents have Lucene's numbers."""

    def __init__(self, folder: Path, called: Path | None = None) -> None:
        self.folder = called or folder  # in messages
        with jvm.translating(self.folder):
            self._gateway = jvm.gateway()
            self._index: _OpenIndex | None = _OpenIndex(folder)
        self.max_doc: int = self._call(self._gateway.maxDoc)  # deleted documents keep their numbers for a while

    def counts(self) -> tuple[int, int]:
        """The documents, and the tokens of their bodies."""
        documents, tokens = self._call(self._gateway.counts)
        return documents, tokens

    def find(self, ids: Sequence[str]) -> list[int]:
        """The number of each id's document, or -1."""
        return list(self._call(self._gateway.find, _lines(ids)))[: len(ids)]

    def ids(self, docs: range) -> list[str]:
        return self._call(self._gateway.ids, docs.start, docs.stop).split("\n")

    def stored(self, docs: Sequence[int]) -> list[StoredFields]:
        values = self._call(self._gateway.stored, list(docs)) if docs else []
        return list(map(StoredFields._make, batched(values, len(StoredFields._fields), strict=True)))

    def all_stored(self) -> Iterator[list[StoredFields]]:
        """In batches, without the deleted documents."""
        first, size = 0, 1
        while first < self.max_doc:
            batch = self.stored(range(first, min(first + size, self.max_doc)))
            # So that a batch of books is not as many as one of passages.
            characters = sum(len(field or "") for fields in batch for field in fields) + len(batch)
            first, size = first + size, min(_CHARACTERS_AT_ONCE * size // characters + 1, 2 * size)
            if live := [fields for fields in batch if fields.docid is not None]:
                yield live

    def postings_of(self, term: str) -> tuple[Array, Array]:
        """The documents whose bodies hold a term, and how often."""
        found = self._call(self._gateway.postings, encodable(fit(term)))
        pairs = np.frombuffer(found.tostring() if len(found) else b"", "<i4")
        return pairs[::2], pairs[1::2]

    def dump_postings(self, field: str, docs: range, scratch: Path) -> tuple[list[str], Ragged]:
        """The terms of some documents, and each one's entries: a place in `docs` above a frequency."""
        terms = self._call(self._gateway.dump, field, docs.start, docs.stop, jvm.path(scratch)).split("\n")[:-1]
        entries, offsets = np.split(np.fromfile(scratch, "<i8"), [-len(terms) - 1])
        scratch.unlink()
        return terms, Ragged(entries, offsets)

    def frequencies(self, field: str, terms: Sequence[str], doc: int) -> list[int]:
        return list(self._call(self._gateway.frequencies, field, _term_lines(terms), doc))[: len(terms)]

    def field_scores(self, term: str, count: int, scoring: Scoring, doc: int) -> tuple[float, float]:
        """What the body and `exp` add to a document's score, for a term that the query has `count` times."""
        body, exp = self._call(self._gateway.fieldScores, fit(term), count, scoring.similarity, doc)
        return body, exp

    def stock_scores(self, query: str, ids: Sequence[str], k1: float, b: float) -> list[float]:
        """For an index from `stock.building`."""
        return list(self._call(self._gateway.stockScores, encodable(query), _lines(ids), k1, b))[: len(ids)]

    def close(self) -> None:
        self._index = None

    def _call(self, method: Any, *arguments: Any) -> Any:
        index = self._index  # held until the call returns
        if index is None:
            raise InputError(f"{self.folder}: this searcher is closed; open another")
        with jvm.translating(self.folder):
            return method(index.java, *arguments)


def lucene_query(terms: Sequence[str], scoring: Scoring) -> Any:
    return jvm.gateway().query(_term_lines(terms), scoring.similarity)


def _term_lines(terms: Sequence[str]) -> str:
    return "\n".join(map(fit, terms))


def _lines(ids: Sequence[str]) -> str:
    return encodable("\n".join(docid.replace("\n", " ") for docid in ids))
