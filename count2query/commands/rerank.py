"""A run to a better one, by a cross-encoder."""

import logging
from collections.abc import Mapping
from contextlib import nullcontext
from itertools import chain
from typing import Unpack

import numpy as np

from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.runs import Ranking, ranking_of, read_run
from count2query.inputs.schemas import COLLECTION, RUN, TRAINING_QUERIES
from count2query.inputs.sources import Source
from count2query.output import file_kinds, publishing
from count2query.output.runs import RunFormat
from count2query.reranking.layout import DEFAULT_MODEL
from count2query.reranking.passages import Passages
from count2query.reranking.reranker import Reranker
from count2query.reranking.shortlist import Shortlist, reranked
from count2query.searcher import Searcher
from expander.errors import InputError, check_count, require
from expander.kernels.arrays import offsets_of
from expander.paths import Location
from lucene_fields.hits import Hits

log = logging.getLogger("count2query")


def rerank(
    index: Location,
    topics: Source,
    run: Source,
    output: Location | None = None,
    *,
    depth: int = 100,
    model: Location = DEFAULT_MODEL,
    layout: str | None = None,
    precision: str = "auto",
    device: str | None = None,
    output_format: str = "trec",
    tag: str | None = None,
    collection: Source | None = None,
    bm25_index: Location | None = None,
    query_column: str | None = None,
    run_encoding: str | None = None,
    **reading: Unpack[ReadKeywords],
) -> dict[str, Hits]:
    """Rerank each topic's best `depth` hits. Their text comes from the index, or else from `collection`.

    Returns each topic's hits, and writes them to `output` if there is one.
    """
    require("sentence_transformers", "rerank")
    check_count("--depth", depth)
    files = ReadOptions(**reading)
    queries = files.other(topics, TRAINING_QUERIES, text=("--query-column", query_column))
    texts = None if collection is None else files.main(collection, COLLECTION)
    first_stage = files.run(run, RUN, run_encoding)
    files.refuse_unused()
    run_format = RunFormat.of(output_format, tag)
    inputs = [run, index, topics, collection]
    written = nullcontext() if output is None else publishing.file(output, file_kinds.run(output_format), inputs)
    with Searcher(index) as searcher, written as out:
        asked, passages = labels.read_topics(queries), Passages(searcher, texts, bm25_index)
        ranking = _of_topics(ranking_of(read_run(first_stage)), asked, first_stage.name)
        top = {qid: ids[:depth] for qid, ids in ranking.items()}
        # A document of a run from --max-passage gets the score of its best passage.
        own_passages = passages.of_documents(chain.from_iterable(top.values()))
        candidates = {qid: [passage for docid in ids for passage in own_passages[docid]] for qid, ids in top.items()}
        shortlist = Shortlist.of(asked, candidates, passages, first_stage.name)
        reranker = Reranker(model, layout=layout, precision=precision, device=device)
        if bm25_index is not None and not reranker.layout.with_score:
            raise InputError(f"{model}: reads no BM25 score; leave out --bm25-index")
        starts = offsets_of([len(own_passages[docid]) for ids in top.values() for docid in ids])[:-1]
        results = dict(reranked(ranking, depth, np.maximum.reduceat(shortlist.scores(reranker), starts)))
        if out:
            out.writelines(run_format.lines({qid: hits}) for qid, hits in results.items())
    return results


def _of_topics(ranking: Ranking, topics: Mapping[str, str], name: str) -> Ranking:
    """A run with none of the topics stays whole, for `Shortlist` to refuse."""
    kept = {qid: ids for qid, ids in ranking.items() if qid in topics}
    if 0 < len(kept) < len(ranking):
        log.warning(
            "%s: %d of its %d topics are not among those given, and are left out",
            name,
            len(ranking) - len(kept),
            len(ranking),
        )
    return kept or ranking
