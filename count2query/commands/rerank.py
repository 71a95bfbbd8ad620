"""A run to a better one, by a cross-encoder."""

from typing import Unpack

from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import COLLECTION, RUN, TRAINING_QUERIES
from count2query.inputs.sources import Source
from count2query.output import file_kinds, publishing, runs
from count2query.reranking.layout import DEFAULT_MODEL
from count2query.reranking.passages import Passages
from count2query.reranking.reranker import Reranker
from count2query.reranking.shortlist import Shortlist, ranking_of, reranked
from count2query.searcher import Searcher
from expander.errors import InputError, check_count, require
from expander.paths import Location


def rerank(
    index: Location,
    topics: Source,
    run: Source,
    output: Location,
    *,
    depth: int = 100,
    model: Location = DEFAULT_MODEL,
    layout: str | None = None,
    precision: str = "auto",
    output_format: str = "trec",
    collection: Source | None = None,
    bm25_index: Location | None = None,
    query_column: str | None = None,
    run_encoding: str | None = None,
    **reading: Unpack[ReadKeywords],
) -> None:
    """Rerank each topic's best `depth` hits. Their text comes from the index, or else from `collection`."""
    require("sentence_transformers", "rerank")
    check_count("--depth", depth)
    files = ReadOptions(**reading)
    queries = files.other(topics, TRAINING_QUERIES, text=("--query-column", query_column))
    texts = None if collection is None else files.main(collection, COLLECTION)
    first_stage = files.run(run, RUN, run_encoding)
    files.refuse_unused()
    with (
        Searcher(index) as searcher,
        publishing.file(output, file_kinds.run(output_format), [run, index, topics, collection]) as out,
    ):
        ranking = ranking_of(read_run(first_stage))
        top = {qid: ids[:depth] for qid, ids in ranking.items()}
        passages = Passages(searcher, texts, bm25_index)
        shortlist = Shortlist.of(labels.read_topics(queries), top, passages, first_stage.name)
        reranker = Reranker(model, layout=layout, precision=precision)
        if bm25_index is not None and not reranker.layout.with_score:
            raise InputError(f"{model}: reads no BM25 score; leave out --bm25-index")
        logits = shortlist.scores(reranker)
        for qid, hits in reranked(ranking, depth, logits):
            out.write(runs.lines({qid: hits}, output_format))
