"""A teacher's scores to a BM25CAT cross-encoder."""

from typing import NamedTuple, Unpack

import numpy as np

from count2query.inputs import labels
from count2query.inputs.options import ReadKeywords, ReadOptions
from count2query.inputs.runs import ranking_of, read_run
from count2query.inputs.schemas import COLLECTION, RUN, TEACHER, TRAINING_QUERIES
from count2query.inputs.sources import Source
from count2query.output import publishing
from count2query.reranking import distil, layout, teaching
from count2query.reranking.passages import Passages
from count2query.searcher import Searcher
from expander.errors import InputError, check_count, require
from expander.paths import Location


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
    depth: int | None = None,
    model: str = layout.DEFAULT_STUDENT,
    no_score: bool = False,
    device: str | None = None,
    batch_size: int = 32,
    learning_rate: float = 7e-6,
    epochs: int = 1,
    max_pairs: int = 5_000_000,
    seed: int = 0,
    overwrite: bool = False,
    collection: Source | None = None,
    bm25_index: Location | None = None,
    query_column: str | None = None,
    run_encoding: str | None = None,
    **reading: Unpack[ReadKeywords],
) -> TrainedReranker:
    """Learn `teacher_scores`, or what the cross-encoder `teacher` gives the best `depth` hits of `run`."""
    if (teacher is None) != (run is None) or (teacher is None) == (teacher_scores is None):
        raise InputError("give --teacher with --run, or --teacher-scores alone")
    settings = distil.DistillationSettings(batch_size, learning_rate, epochs, max_pairs, seed)
    require("sentence_transformers", "rerank")
    if bm25_index is not None and no_score and teacher is None:
        raise InputError("with --no-score, no BM25 score is read; leave out --bm25-index")
    if depth is not None and teacher is None:
        raise InputError("--depth is for --teacher with --run; leave it out")
    depth = check_count("--depth", 100 if depth is None else depth)
    files = ReadOptions(**reading)
    queries = files.other(topics, TRAINING_QUERIES, text=("--query-column", query_column))
    texts = None if collection is None else files.main(collection, COLLECTION)
    scores = None if teacher_scores is None else files.run(teacher_scores, TEACHER, run_encoding)
    hits = None if run is None else files.run(run, RUN, run_encoding)
    files.refuse_unused()
    with Searcher(index) as searcher, publishing.folder(output, distil.MODEL, overwrite) as workspace:
        asked, passages = labels.read_topics(queries), Passages(searcher, texts, bm25_index)
        if scores:
            scored = labels.read_teacher(scores)
            shortlist, targets = teaching.from_scores(scored, asked, passages, scores.name, max_pairs)
        elif teacher and hits:
            ranking = ranking_of(read_run(hits), depth)
            shortlist, targets = teaching.from_model(teacher, ranking, asked, passages, hits.name, max_pairs, device)
        shape = layout.TWIN if no_score else layout.BM25CAT
        errors = distil.distil(model, shape, shortlist.inputs(shape), targets, settings, workspace.staged, device)
    tenth = len(errors) // 10 + 1
    return TrainedReranker(len(targets), float(np.mean(errors[:tenth])), float(np.mean(errors[-tenth:])))
