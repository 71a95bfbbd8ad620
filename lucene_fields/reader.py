"""Search a Lucene index with finished terms."""

import struct
from collections.abc import Iterator, Sequence
from itertools import batched
from pathlib import Path
from typing import Any

import numpy as np

from expander.errors import InputError, check_count
from expander.manifest import Totals
from lucene_fields import jvm
from lucene_fields.hits import Hits
from lucene_fields.scoring import Scoring

DAMAGED = "the index is damaged; copy or build it again"
_HITS_PER_CALL = 500_000  # bounds the memory of one answer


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
            return list(self._java.find(self._index, "\n".join(docid.replace("\n", " ") for docid in ids)))[: len(ids)]

    def text(self, number: int) -> str | None:
        with self._using():
            return self._java.text(self._index, number)

    def search(self, queries: Sequence[Sequence[str]], scoring: Scoring, k: int, threads: int) -> list[Hits]:
        k = min(check_count("the number of hits", k, high=2**63), 2**31 - 1)
        results: list[Hits] = []
        for batch in batched(map(" ".join, queries), max(threads, _HITS_PER_CALL // k)):
            with self._using():
                answer = self._java.search(self._index, "\n".join(batch), scoring.similarity, k, threads).tostring()
            results += _unpack(answer)
        return results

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


def _unpack(answer: bytes) -> Iterator[Hits]:
    """See TopHits.finish for the layout."""
    at = 0
    while at < len(answer):
        count, width = struct.unpack_from("<ii", answer, at)
        ids_start = at + 8 + 4 * count
        yield Hits(np.frombuffer(answer, f"S{width}", count, ids_start), np.frombuffer(answer, "<f4", count, at + 8))
        at = ids_start + width * count
