"""Topics to a run file, or one query to its hits."""

import os
from dataclasses import dataclass
from itertools import batched, chain
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import EXCLUSIONS, TOPICS
from count2query.inputs.sources import Input, Source
from count2query.max_passage import documents_among
from count2query.operators import note_operators
from count2query.output import file_kinds, publishing
from count2query.output.runs import RunFormat
from count2query.searcher import Searcher
from expander.analysis.suitability import check_language
from expander.errors import InputError, check_count, refuse_float_ids
from expander.paths import Location
from lucene_fields.hits import Hits
from lucene_fields.passage_ids import DELIMITER

_HITS_PER_BATCH, _MAX_TOPICS_PER_BATCH = 32_000, 256
_MAX_PASSAGE_HITS = 100  # Pyserini's default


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
    language: str | None = None,
    hits: int | None = None,
    output_format: str | None = None,
    tag: str | None = None,
    exclude: Source | None = None,
    k1: float | None = None,
    b: float | None = None,
    lambda_: float = 1.0,
    gamma: float | None = None,
    remove_query: bool = False,
    max_passage: bool = False,
    max_passage_hits: int | None = None,
    max_passage_delimiter: str | None = None,
    batch_size: int | None = None,
    threads: int | None = None,
    **reading: Unpack[ReadKeywords],
) -> WrittenRun | list[HitWithText]:
    """Write the run of `topics`, or of one `query`, to `output`. For a `query` and no `output`, return its hits."""
    if (topics is None) == (query is None):
        raise InputError("give --topics or --query")
    if not max_passage and (max_passage_hits is not None or max_passage_delimiter is not None):
        raise InputError("--max-passage-hits and --max-passage-delimiter need --max-passage")
    if query is not None and (remove_query or batch_size is not None or exclude is not None):
        raise InputError("--remove-query, --batch-size and --exclude are for topics; give --topics")
    if query is not None and output is None and (output_format or tag is not None):
        raise InputError("--output-format and --tag are for a run; give --topics, or --output")
    run_format = RunFormat.of(output_format, tag)
    files = ReadOptions(**reading)
    source = None if topics is None else files.main(topics, TOPICS)
    exclusions = None if exclude is None else files.other(exclude, EXCLUSIONS)
    files.refuse_unused()
    depth = (1000 if source else 10) if hits is None else check_count("--hits", hits, high=2**63)
    most_topics = _MAX_TOPICS_PER_BATCH if batch_size is None else check_count("--batch-size", batch_size)
    queries = labels.read_topics(source) if source else {"query": query or ""}
    excluded = _excluded(exclusions, queries) if exclusions else None
    if source and output is None:
        if not isinstance(topics, str | os.PathLike):
            raise InputError("these topics have no name for their run; give an output, or use Searcher.batch_search")
        output = f"run.{'-' if topics == '-' else Path(source.name).name}.bm25.txt"

    with Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma) as searcher:
        if exclusions and excluded:
            _refuse_float_ids(excluded, exclusions.name, searcher)
        check_language(searcher.analyzer, language, index)
        note_operators(query or "")
        settings = searcher.manifest.settings
        ids_are_ours = bool(settings.passage_words) and max_passage_delimiter is None
        # Pyserini counts passages with --hits. For documents that the index cut, it counts what is written.
        documents = depth if ids_are_ours and (hits is not None or not source) else _MAX_PASSAGE_HITS
        ranking = _Ranking(
            hits=depth,
            remove_query=remove_query,
            max_passage=max_passage,
            max_passage_hits=documents if max_passage_hits is None else max_passage_hits,
            max_passage_delimiter=DELIMITER if max_passage_delimiter is None else max_passage_delimiter,
            ids_are_ours=ids_are_ours,
        )
        if output is None:
            found = ranking.search(searcher, queries, None, threads)["query"]
            stored = (hit.document if settings.store_text else None for hit in found)
            return [
                HitWithText(hit.docid, hit.score, document.contents() if document else None)
                for hit, document in zip(found, stored, strict=True)
            ]

        def answer(qids: tuple[str, ...]) -> dict[str, Hits]:
            return ranking.search(searcher, {qid: queries[qid] for qid in qids}, excluded, threads=1)

        batches = batched(queries, min(max(_HITS_PER_BATCH // depth, 1), most_topics), strict=False)
        unanswered = 0
        with (
            publishing.file(output, file_kinds.run(output_format), [topics, index, exclude]) as out,
            Workers(threads) as workers,
            progress("topics", len(queries), "") as bar,
        ):
            for results in workers.map(answer, batches):
                out.write(run_format.lines(results))
                unanswered += sum(not found for found in results.values())
                bar.update(len(results))
    return WrittenRun(output, len(queries), unanswered)


def _excluded(source: Input, queries: dict[str, str]) -> dict[str, list[str]]:
    excluded = labels.read_exclusions(source)
    refuse_float_ids(excluded, queries.__contains__, source.name)
    if excluded and excluded.keys().isdisjoint(queries):
        problem = f"none of its topics, such as {next(iter(excluded))!r}, is among the topics given"
        raise InputError(f"{source.name}: {problem}; give a topic's id and then a passage's on each line")
    return excluded


def _refuse_float_ids(excluded: dict[str, list[str]], name: str, searcher: Searcher) -> None:
    ids = chain.from_iterable(excluded.values())
    refuse_float_ids(ids, lambda docid: len(searcher.snapshot.numbers_of([docid])) > 0, name)


@dataclass(frozen=True)
class _Ranking:
    """How deep each topic is searched, and what Pyserini's flags of the same names then do to its hits."""

    hits: int
    remove_query: bool
    max_passage: bool
    max_passage_hits: int
    max_passage_delimiter: str
    ids_are_ours: bool  # the index cut the documents, whose own ids may hold the delimiter

    def __post_init__(self) -> None:
        check_count("--max-passage-hits", self.max_passage_hits, high=2**63)
        if not self.max_passage_delimiter:
            raise InputError("--max-passage-delimiter is empty; give the text between a document's id and a passage's")

    def search(
        self, searcher: Searcher, queries: dict[str, str], excluded: dict[str, list[str]] | None, threads: int | None
    ) -> dict[str, Hits]:
        exclude = excluded and {qid: excluded[qid] for qid in queries if qid in excluded}
        if not self.ids_are_ours:
            found = searcher.batch_search(queries, None, self.hits + self.remove_query, threads, exclude=exclude)
            return {qid: self._trimmed(qid, hits) for qid, hits in found.items()}
        if self.remove_query:
            exclude = {qid: [qid, *(excluded or {}).get(qid, [])] for qid in queries}
        depth = self.max_passage_hits if self.max_passage else self.hits
        return searcher.batch_search(queries, None, depth, threads, exclude=exclude, max_passage=self.max_passage)

    def _trimmed(self, qid: str, hits: Hits) -> Hits:
        """With `remove_query`, there is one hit to spare."""
        if self.remove_query:
            ids = map(self._document_of, hits.docids) if self.max_passage else hits.docids
            is_kept = [qid not in pair for pair in zip(ids, hits.docids, strict=True)]
            hits = hits[np.flatnonzero(is_kept)[: self.hits]]
        return documents_among(hits, self._document_of, self.max_passage_hits) if self.max_passage else hits

    def _document_of(self, docid: str) -> str:
        return docid.partition(self.max_passage_delimiter)[0] or docid  # a run cannot hold an empty id
