"""A run to a better one, by a cross-encoder."""

from count2query.inputs import labels
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import COLLECTION, RUN, TOPICS
from count2query.inputs.sources import Source, resolve
from count2query.output import publishing, runs
from count2query.output.locations import Location
from count2query.reranking.layout import DEFAULT_MODEL
from count2query.reranking.passages import Passages
from count2query.reranking.reranker import Reranker
from count2query.reranking.shortlist import Shortlist, ranking_of, reranked
from count2query.searcher import Searcher
from expander.errors import check_count, require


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
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    run_encoding: str | None = None,
) -> None:
    """Rerank each topic's best `depth` hits. Their text comes from the index, or else from `collection`."""
    require("sentence_transformers", "rerank")
    check_count("--depth", depth)
    queries = labels.read_topics(resolve(topics, TOPICS.with_options(encoding)))
    schema = COLLECTION.with_options(encoding, id=id_column, text=text_column)
    with Searcher(index) as searcher, publishing.file(output, [run, index, topics, collection]) as out:
        passages = Passages(searcher, None if collection is None else resolve(collection, schema), bm25_index)
        first_stage = resolve(run, RUN.with_options(run_encoding))
        ranking = ranking_of(read_run(first_stage))
        top = {qid: ids[:depth] for qid, ids in ranking.items()}
        shortlist = Shortlist.of(queries, top, passages, first_stage.name)
        logits = shortlist.scores(Reranker(model, layout=layout, precision=precision))
        for qid, hits in reranked(ranking, depth, logits):
            out.write(runs.lines({qid: hits}, output_format))
