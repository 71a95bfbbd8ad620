"""A teacher's scores to a BM25CAT cross-encoder."""

from typing import NamedTuple

import numpy as np

from count2query.inputs import labels
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import COLLECTION, RUN, TEACHER, TOPICS
from count2query.inputs.sources import Source, resolve
from count2query.output import publishing
from count2query.output.locations import Location
from count2query.reranking import distil, layout, teaching
from count2query.reranking.passages import Passages
from count2query.reranking.shortlist import ranking_of
from count2query.searcher import Searcher
from expander.errors import InputError, check_count, require


class TrainedReranker(NamedTuple):
    pairs: int
    first_error: float  # the mean squared error over the first tenth of the steps
    last_error: float


def train_reranker(
    index: Location,
    topics: Source,
    output: Location,
    *,
    teacher_scores: Source | None = None,
    teacher: str | None = None,
    run: Source | None = None,
    depth: int = 100,
    model: str = layout.DEFAULT_STUDENT,
    no_score: bool = False,
    batch_size: int = 32,
    learning_rate: float = 7e-6,
    epochs: int = 1,
    max_pairs: int = 5_000_000,
    seed: int = 0,
    overwrite: bool = False,
    collection: Source | None = None,
    bm25_index: Location | None = None,
    id_column: str | None = None,
    text_column: str | None = None,
    encoding: str | None = None,
    run_encoding: str | None = None,
) -> TrainedReranker:
    """Learn `teacher_scores`, or what the cross-encoder `teacher` gives the best `depth` hits of `run`."""
    if (teacher is None) != (run is None) or (teacher is None) == (teacher_scores is None):
        raise InputError("give --teacher with --run, or --teacher-scores alone")
    settings = distil.DistillationSettings(batch_size, learning_rate, epochs, max_pairs, seed)
    require("sentence_transformers", "rerank")
    check_count("--depth", depth)
    queries = labels.read_topics(resolve(topics, TOPICS.with_options(encoding)))
    schema = COLLECTION.with_options(encoding, id=id_column, text=text_column)
    with Searcher(index) as searcher, publishing.folder(output, distil.MODEL, overwrite) as workspace:
        passages = Passages(searcher, None if collection is None else resolve(collection, schema), bm25_index)
        if teacher_scores is not None:
            scores = resolve(teacher_scores, TEACHER.with_options(run_encoding))
            scored = labels.read_teacher(scores)
            shortlist, targets = teaching.from_scores(scored, queries, passages, scores.name, max_pairs)
        elif teacher is not None and run is not None:
            hits = resolve(run, RUN.with_options(run_encoding))
            ranking = ranking_of(read_run(hits), depth)
            shortlist, targets = teaching.from_model(teacher, ranking, queries, passages, hits.name, max_pairs)
        shape = layout.TWIN if no_score else layout.BM25CAT
        errors = distil.distil(model, shape, shortlist.inputs(shape), targets, settings, workspace.staged)
    tenth = len(errors) // 10 + 1
    return TrainedReranker(len(targets), float(np.mean(errors[:tenth])), float(np.mean(errors[-tenth:])))
