"""Topics to a run file, or one query to its hits."""

from dataclasses import dataclass, replace
from itertools import batched
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.schemas import EXCLUSIONS, TOPICS
from count2query.inputs.sources import Input, Source
from count2query.output import file_kinds, publishing
from count2query.output.runs import RunFormat
from count2query.searcher import Searcher
from expander.analysis.suitability import check_language
from expander.bm25 import K1, B
from expander.errors import InputError, check_count
from expander.paths import Location
from lucene_fields.hits import Hits
from lucene_fields.passage_ids import document_of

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
    language: str | None = None,
    hits: int | None = None,
    output_format: str | None = None,
    tag: str | None = None,
    exclude: Source | None = None,
    k1: float = K1,
    b: float = B,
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
    trimming = _Trimming(
        remove_query,
        max_passage,
        100 if max_passage_hits is None else max_passage_hits,
        "#" if max_passage_delimiter is None else max_passage_delimiter,
    )
    files = ReadOptions(**reading)
    source = None if topics is None else files.main(topics, TOPICS)
    exclusions = None if exclude is None else files.other(exclude, EXCLUSIONS)
    files.refuse_unused()
    depth = (1000 if source else 10) if hits is None else check_count("--hits", hits, high=2**63)
    most_topics = _MAX_TOPICS_PER_BATCH if batch_size is None else check_count("--batch-size", batch_size)
    queries = labels.read_topics(source) if source else {"query": query or ""}
    excluded = _excluded(exclusions, queries) if exclusions else None
    if source and output is None:
        output = f"run.{'-' if topics == '-' else Path(source.name).name}.bm25.txt"

    with Searcher(index, k1=k1, b=b, lambda_=lambda_, gamma=gamma) as searcher:
        check_language(searcher.analyzer, language, index)
        trimming = replace(
            trimming, ids_are_ours=bool(searcher.manifest.settings.passage_words) and max_passage_delimiter is None
        )
        if output is None:
            found = trimming.apply("", searcher.batch_search([queries["query"]], [""], depth, threads)[""])
            stored = searcher.batch_doc(found.docids) if searcher.manifest.settings.store_text else {}
            texts = {docid: document.contents() for docid, document in stored.items()}
            return [HitWithText(hit.docid, hit.score, texts.get(hit.docid)) for hit in found]

        def answer(qids: tuple[str, ...]) -> dict[str, Hits]:
            results = searcher.batch_search([queries[qid] for qid in qids], qids, depth, threads=1, exclude=excluded)
            return {qid: trimming.apply(qid, found) for qid, found in results.items()}

        batches = batched(queries, min(max(_HITS_PER_BATCH // depth, 1), most_topics))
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
    if excluded and excluded.keys().isdisjoint(queries):
        problem = f"none of its topics, such as {next(iter(excluded))!r}, is among the topics given"
        raise InputError(f"{source.name}: {problem}; give a topic's id and then a passage's on each line")
    return excluded


@dataclass(frozen=True)
class _Trimming:
    """What Pyserini's flags of the same names do to each topic's hits."""

    remove_query: bool
    max_passage: bool
    max_passage_hits: int
    max_passage_delimiter: str
    ids_are_ours: bool = False  # the index cut the documents, whose own ids may hold the delimiter

    def __post_init__(self) -> None:
        check_count("--max-passage-hits", self.max_passage_hits)
        if not self.max_passage_delimiter:
            raise InputError("--max-passage-delimiter is empty; give the text between a document's id and a passage's")

    def apply(self, qid: str, hits: Hits) -> Hits:
        if self.remove_query:
            ids = map(document_of, hits.docids) if self.ids_are_ours else hits.docids
            hits = hits[np.array([docid != qid for docid in ids], bool)]
        if not self.max_passage:
            return hits
        best_ranks: dict[str, int] = {}
        for rank, docid in enumerate(hits.docids):
            best_ranks.setdefault(self._document_of(docid), rank)
            if len(best_ranks) == self.max_passage_hits:
                break
        return Hits.of(list(best_ranks), hits.scores[list(best_ranks.values())])

    def _document_of(self, docid: str) -> str:
        if self.ids_are_ours:
            return document_of(docid)
        return docid.partition(self.max_passage_delimiter)[0] or docid  # a run cannot hold an empty id
