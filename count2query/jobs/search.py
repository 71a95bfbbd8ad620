"""Topics to a run file."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched
from typing import IO

import numpy as np

from count2query.formats import runs
from count2query.jobs.progress import progress
from count2query.jobs.searcher import Searcher
from count2query.jobs.workers import working
from expander.errors import InputError, check_count
from lucene_fields.hits import Hits

_HITS_PER_BATCH = 32_000


@dataclass(frozen=True)
class Trimming:
    """What Pyserini's flags of the same names do to each topic's hits."""

    remove_query: bool = False
    max_passage: bool = False
    max_passage_hits: int = 100
    max_passage_delimiter: str = "#"

    def __post_init__(self) -> None:
        check_count("--max-passage-hits", self.max_passage_hits)
        if not self.max_passage_delimiter:
            raise InputError("--max-passage-delimiter is empty; give the text between a document's id and a passage's")

    def apply(self, qid: str, hits: Hits) -> Hits:
        if self.remove_query:
            hits = hits[hits.encoded_ids != qid.encode()]
        if not (self.max_passage and hits):
            return hits
        documents = np.char.partition(hits.encoded_ids, self.max_passage_delimiter.encode())[:, 0]
        documents = np.where(documents == b"", hits.encoded_ids, documents)  # a run cannot hold an empty id
        best = np.sort(np.unique(documents, return_index=True)[1])[: self.max_passage_hits]
        return Hits(documents[best], hits.scores[best])


def write_run(
    searcher: Searcher, topics: Mapping[str, str], out: IO[bytes], *,
    hits: int, threads: int | None, output_format: str, trimming: Trimming,
) -> int:  # fmt: skip
    """Returns how many topics found nothing."""
    batch_size = min(max(_HITS_PER_BATCH // check_count("--hits", hits, high=2**63), 1), 256)

    def answer(qids: tuple[str, ...]) -> tuple[bytes, int, int]:
        results = searcher.batch_search([topics[qid] for qid in qids], qids, hits, threads=1)
        results = {qid: trimming.apply(qid, found) for qid, found in results.items()}
        return runs.lines(results, output_format), len(qids), sum(not found for found in results.values())

    unanswered = 0
    with working(threads) as workers, progress("topics", len(topics), "") as bar:
        for lines, asked, empty in workers.map(answer, batched(topics, batch_size)):
            out.write(lines)
            unanswered += empty
            bar.update(asked)
    return unanswered
