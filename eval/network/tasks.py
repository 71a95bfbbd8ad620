"""Retrieval tasks for the built-in network: each data set's training split, in the shapes that users' data comes in."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from eval.data import Data
from expander.analysis import registry as analyzers
from expander.kernels.arrays import Ragged, offsets_of, row_numbers
from expander.methods.ranked.method import RankedMethod
from expander.methods.ranked.training import unlabelled
from expander.methods.trainer import TrainingOptions
from expander.training.held_out import HeldOutSet
from expander.training.pairs import TrainingPairs
from expander.training.term_mapping import TermMapping
from expander.training.term_matrices import term_sets

_QUERIES_PER_TASK = 700
_FEW_PASSAGES = 3000  # for every shape but the first, to save time

type Shape = Callable[[TrainingPairs, np.random.Generator], TrainingPairs]


class Task(NamedTuple):
    data: str
    shape: str
    held_out: HeldOutSet
    method: RankedMethod  # from the passages alone
    mapping: TermMapping


def tasks_of(data: Data, seed: int) -> list[Task]:
    pairs, rng = _training_pairs(data), np.random.default_rng(seed)
    tasks = []
    for name, shape in SHAPES.items():
        shaped = shape(pairs, rng)
        known = shaped.passages
        if name == "appended":  # the table has seen only the first few passages
            known = known.take(np.arange(round(10 ** rng.uniform(0.3, 2))))
        table = unlabelled.describe(known, shaped.terms, TrainingOptions(seed=seed)).table()
        tasks.append(Task(data.name, name, HeldOutSet(shaped, _QUERIES_PER_TASK, rng), *table))
    return tasks


def _training_pairs(data: Data) -> TrainingPairs:
    passages = data.passages()
    row_of_id, topics, qrels = (
        {docid: row for row, docid in enumerate(passages)},
        data.topics("train"),
        data.qrels("train"),
    )
    links = [
        (row, row_of_id[docid], 1, 1)
        for row, qid in enumerate(qrels)
        for docid, grade in qrels[qid].items()
        if grade > 0
    ]
    analyzer = analyzers.make("unicode", language=data.language)
    return TrainingPairs.encode(
        analyzer,
        [topics[qid] for qid in qrels],
        list(passages.values()),
        np.array(links),
        None,
        np.arange(len(passages)),
    )


def _some_passages(pairs: TrainingPairs, count: int, rng: np.random.Generator) -> TrainingPairs:
    """A run of neighbours, since those share subjects as a real collection's passages do."""
    if pairs.passages.rows <= count:
        return pairs
    start = int(np.clip(rng.choice(pairs.passage) - count // 2, 0, pairs.passages.rows - count))
    kept = pairs.only((start <= pairs.passage) & (pairs.passage < start + count))
    return replace(kept, passages=pairs.passages.take(np.arange(start, start + count)), passage=kept.passage - start)


def _long_documents(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    return _joined(_some_passages(pairs, 2 * _FEW_PASSAGES, rng), rng.uniform(5, 20), rng)


def _joined(pairs: TrainingPairs, mean_passages: float, rng: np.random.Generator) -> TrainingPairs:
    """Neighbouring passages are joined, into documents of very different lengths."""
    starts_document = rng.random(pairs.passages.rows) < 1 / mean_passages
    starts_document[0] = True
    offsets = pairs.passages.offsets[np.append(starts_document, True)]
    document_of_passage = np.cumsum(starts_document) - 1
    return replace(pairs, passages=Ragged(pairs.passages.values, offsets), passage=document_of_passage[pairs.passage])


def _long_queries(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """Each passage is cut in two. Its first part is the document, and the rest is the query that should find it."""
    passages = _some_passages(pairs, _FEW_PASSAGES, rng).passages
    cuts = passages.offsets[:-1] + (passages.lengths * rng.uniform(0.4, 0.7, passages.rows)).astype(np.int64)
    parts = Ragged(passages.values, np.sort(np.concatenate([passages.offsets, cuts])))
    documents, queries = (parts.take(np.arange(first, parts.rows, 2)) for first in (0, 1))
    rows = np.flatnonzero(documents.lengths > 10)
    return replace(
        pairs,
        queries=queries,
        passages=documents,
        query=rows,
        passage=rows,
        count=np.ones_like(rows),
        grade=np.ones(len(rows)),
    )


def _uneven(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    return _joined(_some_passages(pairs, _FEW_PASSAGES, rng), 2.5, rng)


def _asked_by_length(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """A longer passage says more, and so answers more queries.

    These sets have about as many queries for every passage, which would teach that short passages are better.
    """
    lengths = pairs.passages.lengths[pairs.passage]
    return pairs.only(rng.random(pairs.size) < lengths / np.percentile(lengths, 90))


def _other_words(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """Each passage keeps a third of its text, so it is on the query's subject but lacks many of its words.

    Most of these sets' queries were written with the passage in view, and real ones share fewer words with it.
    """
    pairs = _some_passages(pairs, _FEW_PASSAGES, rng)
    passages, lengths = pairs.passages, pairs.passages.lengths
    kept_lengths = np.minimum(np.maximum(lengths // 3, 25), lengths)
    starts = passages.offsets[:-1] + rng.integers(lengths - kept_lengths + 1)
    offsets = offsets_of(kept_lengths)
    tokens = np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], kept_lengths)
    return replace(pairs, passages=Ragged(passages.values[tokens], offsets))


def _keywords(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """Each query keeps about half of its terms, and none of those that most queries have."""
    pairs = _some_passages(pairs, _FEW_PASSAGES, rng)
    queries = pairs.queries
    shares = term_sets(queries, len(pairs.terms)).mean(axis=0)
    kept = (shares[queries.values] < 0.02) & (rng.random(len(queries.values)) < 0.5)
    lengths = np.bincount(row_numbers(queries.offsets)[kept], minlength=queries.rows)
    shortened = replace(pairs, queries=Ragged(queries.values[kept], offsets_of(lengths)))
    return shortened.only(lengths[pairs.query] > 0)


SHAPES: dict[str, Shape] = {
    "whole": _asked_by_length,
    "small": lambda pairs, rng: _asked_by_length(_some_passages(pairs, round(rng.uniform(100, 500)), rng), rng),
    "appended": lambda pairs, rng: _asked_by_length(_some_passages(pairs, _FEW_PASSAGES, rng), rng),
    "long documents": _long_documents,
    "long queries": _long_queries,
    "very long queries": lambda pairs, rng: _long_queries(_joined(pairs, 3, rng), rng),
    "keywords": lambda pairs, rng: _asked_by_length(_keywords(pairs, rng), rng),
    "other words": _other_words,
    "uneven lengths": _uneven,
    # Long queries reward short documents. Without these two, the network would carry that too far.
    "some long": lambda pairs, rng: _asked_by_length(_joined(_some_passages(pairs, _FEW_PASSAGES, rng), 1.7, rng), rng),
    "a few long": lambda pairs, rng: _asked_by_length(
        _joined(_some_passages(pairs, _FEW_PASSAGES, rng), 1.3, rng), rng
    ),
}
