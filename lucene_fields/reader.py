"""Search a Lucene index with finished terms."""

import itertools
import struct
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
DAMAGED = "the index is damaged; copy or build it again"
_MAX_INT = 2**31 - 1


class SegmentScores(NamedTuple):
    ids: list[str]
    terms: list[str]
    postings: NDArray[Any]  # records of `doc` and `term`, which are indices into those two, and `score`


class IndexReader:
    """Threads may share one."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with jvm.translating(folder, DAMAGED):
            self._java = jvm.gateway()
            self._index = self._java.open(jvm.path(folder))
        self._closed = False

    def check_integrity(self) -> None:
        with self._using():
            self._java.checkIntegrity(self._index)

    def totals(self) -> Totals:
        with self._using():
            documents, body_postings, exp_postings = self._java.counts(self._index)
        return Totals(documents, 0, body_postings, exp_postings)

    def find(self, ids: Sequence[str]) -> list[int]:
        """Lucene's number for each id, or -1."""
        with self._using():
            return list(self._java.find(self._index, _lines(ids)))[: len(ids)]

    def stored(self, first: int, count: int = 1) -> tuple[list[str], list[Any]]:
        """The ids of a range of documents, and their texts, which are None unless they were stored."""
        with self._using():
            values = self._java.stored(self._index, first, count)
        return values[::2], values[1::2]

    def frequencies(self, field: str, terms: Sequence[str], number: int) -> list[int]:
        with self._using():
            return list(self._java.frequencies(self._index, field, " ".join(terms), number))[: len(terms)]

    def field_scores(self, term: str, count: int, scoring: Scoring, number: int) -> tuple[float, float]:
        """What the body and `exp` add to a document's score, for a term that the query has `count` times."""
        with self._using():
            body, exp = self._java.fieldScores(self._index, term, count, scoring.similarity, number)
        return body, exp

    def segment_scores(self, scoring: Scoring, scratch: Path) -> Iterator[SegmentScores]:
        for segment in itertools.count():
            with self._using():
                names = self._java.dump(self._index, segment, scoring.similarity, jvm.path(scratch))
            if names is None:
                return
            terms, ids = names.split("\n")
            postings = np.fromfile(scratch, [("doc", ">i4"), ("term", ">i4"), ("score", ">f4")])
            yield SegmentScores(ids.split(" "), terms.split(" "), postings)

    def stock_scores(self, query: str, ids: Sequence[str], k1: float, b: float) -> list[float]:
        """For an index from `stock.building`."""
        with self._using():
            return list(self._java.stockScores(self._index, encodable(query), _lines(ids), k1, b))[: len(ids)]

    def search(self, queries: Iterable[Sequence[str]], scoring: Scoring, k: int) -> list[Hits]:
        """One query or more, on this thread and without the GIL."""
        lines = "\n".join(map(" ".join, queries))
        with self._using():
            answer = self._java.search(self._index, lines, scoring.similarity, min(k, _MAX_INT)).tostring()
        return list(_unpack(answer))

    def query(self, terms: Sequence[str], scoring: Scoring) -> Any:
        return jvm.gateway().query(" ".join(terms), scoring.similarity)

    def close(self) -> None:
        if not self._closed:
            with self._using():
                self._closed = True
                self._java.close(self._index)

    def _using(self) -> Any:
        if self._closed:
            raise InputError(f"{self.folder}: this searcher is closed; open another")
        return jvm.translating(self.folder, DAMAGED)


def _lines(ids: Sequence[str]) -> str:
    return encodable("\n".join(docid.replace("\n", " ") for docid in ids))


def _unpack(answer: bytes) -> Iterator[Hits]:
    """See HitList.pack for the layout."""
    at = 0
    while at < len(answer):
        count, width = struct.unpack_from("<ii", answer, at)
        ids_start = at + 8 + 4 * count
        yield Hits(np.frombuffer(answer, f"S{width}", count, ids_start), np.frombuffer(answer, "<f4", count, at + 8))
        at = ids_start + width * count
