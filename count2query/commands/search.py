"""Topics to a run file, or one query to its hits."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import batched
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.inputs import labels
from count2query.inputs.schemas import TOPICS
from count2query.inputs.sources import Source, resolve
from count2query.output import publishing, runs
from count2query.output.locations import Location
from count2query.searcher import Searcher
from expander.bm25 import K1, B
from expander.errors import InputError, check_count
from lucene_fields.hits import Hits

_HITS_PER_BATCH, _MAX_TOPICS_PER_BATCH = 32_000, 256


class WrittenRun(NamedTuple):
    output: Location
    topics: int
    unanswered: int  # topics with no hit


class HitWithText(NamedTuple):
    docid: str
    score: float
    text: str | None  # if the index stores it


def search(
    index: Location,
    topics: Source | None = None,
    output: Location | None = None,
    *,
    query: str | None = None,
    hits: int | None = None,
    output_format: str = "trec",
    k1: float = K1,
    b: float = B,
    lambda_: float = 1.0,
    gamma: float | None = None,
    remove_query: bool = False,
    max_passage: bool = False,
    max_passage_hits: int = 100,
    max_passage_delimiter: str = "#",
    threads: int | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
) -> WrittenRun | list[HitWithText]:
    """Write the run of `topics`, or of one `query`, to `output`. For a `query` and no `output`, return its hits."""
    if (topics is None) == (query is None):
        raise InputError("give --topics or --query")
    trimming = _Trimming(remove_query, max_passage, max_passage_hits, max_passage_delimiter)
    if topics is None:
        queries, depth = {"query": query or ""}, 10
    else:
        source = resolve(topics, TOPICS.with_options(encoding, id=id_column, text=text_column))
        queries, depth = labels.read_topics(source), 1000
        output = f"run.{Path(source.name).name}.bm25.txt" if output is None else output
    depth = depth if hits is None else check_count("--hits", hits, high=2**63)

    with Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma) as searcher:
        if output is None:
            found = trimming.apply("", searcher.batch_search([queries["query"]], [""], depth)[""])
            documents = map(searcher.doc, found.docids)
            return [HitWithText(*hit, doc.raw() if doc else None) for hit, doc in zip(found, documents, strict=True)]
        with publishing.file(output, [topics, index]) as out:
            unanswered = _write_run(searcher, queries, out, depth, threads, output_format, trimming)
    return WrittenRun(output, len(queries), unanswered)


@dataclass(frozen=True)
class _Trimming:
    """What Pyserini's flags of the same names do to each topic's hits."""

    remove_query: bool
    max_passage: bool
    max_passage_hits: int
    max_passage_delimiter: str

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
        _, first_hits = np.unique(documents, return_index=True)
        best = np.sort(first_hits)[: self.max_passage_hits]
        return Hits(documents[best], hits.scores[best])


def _write_run(
    searcher: Searcher, topics: Mapping[str, str], out: IO[bytes], depth: int, threads: int | None,
    output_format: str, trimming: _Trimming,
) -> int:  # fmt: skip
    """Returns how many topics found nothing."""
    batch_size = min(max(_HITS_PER_BATCH // depth, 1), _MAX_TOPICS_PER_BATCH)

    def answer(qids: tuple[str, ...]) -> tuple[bytes, int, int]:
        results = searcher.batch_search([topics[qid] for qid in qids], qids, depth, threads=1)
        results = {qid: trimming.apply(qid, found) for qid, found in results.items()}
        return runs.lines(results, output_format), len(qids), sum(not found for found in results.values())

    unanswered = 0
    with Workers(threads) as workers, progress("topics", len(topics), "") as bar:
        for lines, asked, empty in workers.map(answer, batched(topics, batch_size)):
            out.write(lines)
            unanswered += empty
            bar.update(asked)
    return unanswered
