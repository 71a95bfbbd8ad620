"""Search a Lucene index with finished terms."""

import itertools
import os
import struct
import weakref
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from expander.analysis.analyzer import encodable
from expander.errors import InputError
from expander.manifest import Totals
from lucene_fields.hits import Hits
from lucene_fields.runtime import jvm
from lucene_fields.scoring import Scoring

BODY, EXP = "contents", "exp"
_MAX_INT = 2**31 - 1


class SegmentScores(NamedTuple):
    ids: list[str]
    terms: list[str]
    postings: NDArray[Any]  # records of `doc` and `term`, which are indices into those two, and `score`


class _OpenIndex:
    """Java's index. It is closed when the last reference goes, so a search that is running keeps it open."""

    def __init__(self, folder: Path) -> None:
        self.java = jvm.gateway().open(jvm.path(folder))
        weakref.finalize(self, _close, self.java, os.getpid()).atexit = False


def _close(java: Any, process: int) -> None:
    if os.getpid() == process:  # a fork has no JVM
        jvm.gateway().close(java)


class IndexReader:
    """Threads may share one. One that is dropped without `close` is closed then."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with jvm.translating(folder):
            self._gateway = jvm.gateway()
            self._index: _OpenIndex | None = _OpenIndex(folder)

    def check_integrity(self) -> None:
        self._call(self._gateway.checkIntegrity)

    def totals(self) -> Totals:
        documents, body_postings, exp_postings = self._call(self._gateway.counts)
        return Totals(documents, 0, body_postings, exp_postings)

    def find(self, ids: Sequence[str]) -> list[int]:
        """Lucene's number for each id, or -1."""
        return list(self._call(self._gateway.find, _lines(ids)))[: len(ids)]

    def stored(self, first: int, count: int = 1) -> tuple[list[str], list[Any]]:
        """The ids of a range of documents, and their texts, which are None unless they were stored."""
        values = self._call(self._gateway.stored, first, count)
        return values[::2], values[1::2]

    def frequencies(self, field: str, terms: Sequence[str], number: int) -> list[int]:
        return list(self._call(self._gateway.frequencies, field, " ".join(terms), number))[: len(terms)]

    def field_scores(self, term: str, count: int, scoring: Scoring, number: int) -> tuple[float, float]:
        """What the body and `exp` add to a document's score, for a term that the query has `count` times."""
        body, exp = self._call(self._gateway.fieldScores, term, count, scoring.similarity, number)
        return body, exp

    def segment_scores(self, scoring: Scoring, scratch: Path) -> Iterator[SegmentScores]:
        for segment in itertools.count():
            names = self._call(self._gateway.dump, segment, scoring.similarity, jvm.path(scratch))
            if names is None:
                return
            terms, ids = names.split("\n")
            postings = np.fromfile(scratch, [("doc", ">i4"), ("term", ">i4"), ("score", ">f4")])
            yield SegmentScores(ids.split(" "), terms.split(" "), postings)

    def stock_scores(self, query: str, ids: Sequence[str], k1: float, b: float) -> list[float]:
        """For an index from `stock.building`."""
        return list(self._call(self._gateway.stockScores, encodable(query), _lines(ids), k1, b))[: len(ids)]

    def search(self, queries: Iterable[Sequence[str]], scoring: Scoring, k: int) -> list[Hits]:
        """One query or more, on this thread and without the GIL."""
        lines = "\n".join(map(" ".join, queries))
        answer = self._call(self._gateway.search, lines, scoring.similarity, min(k, _MAX_INT)).tostring()
        return list(_unpack(answer))

    def query(self, terms: Sequence[str], scoring: Scoring) -> Any:
        return jvm.gateway().query(" ".join(terms), scoring.similarity)

    def close(self) -> None:
        self._index = None

    def _call(self, method: Any, *arguments: Any) -> Any:
        index = self._index  # held until the call returns
        if index is None:
            raise InputError(f"{self.folder}: this searcher is closed; open another")
        with jvm.translating(self.folder):
            return method(index.java, *arguments)


def _lines(ids: Sequence[str]) -> str:
    return encodable("\n".join(docid.replace("\n", " ") for docid in ids))


def _unpack(answer: bytes) -> Iterator[Hits]:
    """See HitList.pack for the layout."""
    at = 0
    while at < len(answer):
        count, id_bytes = struct.unpack_from("<ii", answer, at)
        ids_start = at + 8 + 4 * count
        yield Hits(answer[ids_start : ids_start + id_bytes], np.frombuffer(answer, "<f4", count, at + 8))
        at = ids_start + id_bytes
