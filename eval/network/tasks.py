"""Retrieval tasks for the built-in network: each data set's training split, in the shapes that users' data comes in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from eval.data import Data
from eval.network.embedding import TaskEmbedder
from expander.analysis import registry as analyzers
from expander.kernels.arrays import Array, Ragged, offsets_of, row_numbers
from expander.methods.ranked.method import RankedMethod
from expander.methods.ranked.training import unlabelled
from expander.methods.trainer import TrainingOptions
from expander.neural.encoder import TextEncoder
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
    terms_per_word: float = 1


def tasks_of(data: Data, seed: int, encoder: TextEncoder | None = None) -> list[Task]:
    rng = np.random.default_rng(seed)
    if data.queries_are_passages:
        return [_task(data, "whole", *training_pairs(data, encoder, half), seed, rng) for half in (0, 1)]
    pairs, embedder = training_pairs(data, encoder)
    names = SHAPES if encoder is None else _WITH_ENCODER if data.language == "en" else _WITH_WHOLE_TEXTS
    return [_task(data, name, SHAPES[name](pairs, rng), embedder, seed, rng) for name in names]


def large_tasks(datas: list[Data], seed: int, encoder: TextEncoder | None = None) -> list[Task]:
    """Each English set's queries, among the passages of them all. Most users' collections are that large, or more."""
    rng, english = np.random.default_rng(seed), [data for data in datas if data.language == "en"]
    tasks = []
    for data in english:
        others = [text for other in english if other is not data for text in _passages(other).values()]
        pairs, embedder = training_pairs(data, encoder, others=others)
        tasks.append(_task(data, "large", _asked_by_length(pairs, rng), embedder, seed, rng))
    return tasks


def with_real_queries(tasks: list[Task]) -> list[Task]:
    """Those whose queries people typed before they had seen an answer, and that are as they typed them."""
    sets, shapes = ("nq-qed", "boolq", "stackexchange"), ("whole", "small", "large")
    return [task for task in tasks if task.data in sets and task.shape in shapes]


def _task(
    data: Data, shape: str, pairs: TrainingPairs, embedder: TaskEmbedder | None, seed: int, rng: np.random.Generator
) -> Task:
    known = pairs.passages
    if shape == "appended":  # the table has seen only the first few passages
        known = known.take(np.arange(round(10 ** rng.uniform(0.3, 2))))
    if embedder:
        pairs = embedder(pairs, known)
    sample = unlabelled.describe(known, pairs.terms, TrainingOptions(seed=seed), embeddings=pairs.embeddings)
    return Task(data.name, shape, HeldOutSet(pairs, _QUERIES_PER_TASK, rng), *sample.table(), sample.terms_per_word)


def training_pairs(
    data: Data, encoder: TextEncoder | None, half: int = 0, others: Sequence[str] = ()
) -> tuple[TrainingPairs, TaskEmbedder | None]:
    passages, topics, qrels = _passages(data), data.topics("train"), data.qrels("train")
    if data.queries_are_passages:  # a query would find itself, so only half of them ask, and those leave the collection
        qrels = dict(list(qrels.items())[half::2])
        passages = {docid: text for docid, text in passages.items() if docid not in qrels}
    if data.max_passages:
        qrels = {qid: grades for qid, grades in qrels.items() if not passages.keys().isdisjoint(grades)}
    row_of_id = {docid: row for row, docid in enumerate(passages)}
    links = [
        (row, row_of_id[docid], 1, 1)
        for row, qid in enumerate(qrels)
        for docid, grade in qrels[qid].items()
        if grade > 0 and docid in row_of_id
    ]
    analyzer, queries = analyzers.make(analyzers.DEFAULT, language=data.language), [topics[qid] for qid in qrels]
    texts = [*passages.values(), *others]
    pairs = TrainingPairs.encode(analyzer, queries, texts, np.array(links), None, np.arange(len(texts)))
    return pairs, TaskEmbedder(encoder, analyzer, pairs, queries, texts) if encoder else None


def _passages(data: Data) -> dict[str, str]:
    """Fewer of a language other than English, which is there to show the network a weak encoder."""
    if not data.max_passages:
        return data.passages()
    judged = {docid for grades in data.qrels("train").values() for docid in grades}
    most = data.max_passages if data.language == "en" else data.max_passages // 4
    return dict(islice(((docid, text) for docid, text in data.passages().items() if docid in judged), most))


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
    return replace(pairs, passages=_stretches(passages, starts, kept_lengths))


def _keywords(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """Each query keeps about half of its terms, and none of those that most queries have."""
    pairs = _some_passages(pairs, _FEW_PASSAGES, rng)
    queries = pairs.queries
    shares = term_sets(queries, len(pairs.terms)).mean(axis=0)
    kept = (shares[queries.values] < 0.02) & (rng.random(len(queries.values)) < 0.5)
    lengths = np.bincount(row_numbers(queries.offsets)[kept], minlength=queries.rows)
    shortened = replace(pairs, queries=Ragged(queries.values[kept], offsets_of(lengths)))
    return shortened.only(lengths[pairs.query] > 0)


def _known_items(pairs: TrainingPairs, texts: Ragged, rng: np.random.Generator) -> TrainingPairs:
    """The `texts` are the collection, and each is asked for by two to four of its own words."""
    rows = np.flatnonzero(texts.lengths)
    distinct = (np.unique(terms) for terms in np.split(texts.values, texts.offsets[1:-1]) if len(terms))
    words = [rng.permutation(terms)[: rng.integers(2, 5)] for terms in distinct]
    queries, ones = Ragged(np.concatenate(words), offsets_of(list(map(len, words)))), np.ones_like(rows)
    return replace(
        pairs, queries=queries, passages=texts, query=np.arange(len(rows)), passage=rows, count=ones, grade=ones
    )


def _questions(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """The queries serve as a collection of frequently asked questions."""
    return _known_items(pairs, pairs.queries.take(np.arange(min(pairs.queries.rows, 20_000))), rng)


def _titles(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """The same with fewer of them, some of which are cut to a word or two."""
    queries = pairs.queries.take(np.arange(min(pairs.queries.rows, round(10 ** rng.uniform(3, 4.3)))))
    is_cut = rng.random(queries.rows) < rng.uniform(0, 0.6)
    lengths = np.where(is_cut, np.minimum(queries.lengths, rng.integers(1, 5, queries.rows)), queries.lengths)
    return _known_items(pairs, _stretches(queries, queries.offsets[1:] - lengths, lengths), rng)


def _near_duplicates(pairs: TrainingPairs, rng: np.random.Generator) -> TrainingPairs:
    """As in a log or a catalogue, some texts are repeated many times, each time with a few other words."""
    passages = pairs.passages
    templates = rng.choice(np.flatnonzero(passages.lengths), round(10 ** rng.uniform(1.3, 3)))
    wanted_lengths = 10 ** rng.uniform(0.8, 1.8) * rng.uniform(0.5, 1.5, len(templates))
    lengths = np.minimum(passages.lengths[templates], wanted_lengths.astype(np.int64))
    chosen = rng.integers(len(templates), size=round(len(templates) * rng.uniform(3, 10)) + 500)
    texts = _stretches(passages, passages.offsets[templates][chosen], lengths[chosen])
    is_changed = rng.random(len(texts.values)) < rng.uniform(0.05, 0.4)
    texts.values[is_changed] = rng.choice(rng.choice(np.unique(passages.values), 2000), is_changed.sum())
    return _asked_by_length(_known_items(pairs, texts, rng), rng)


def _stretches(passages: Ragged, starts: Array, lengths: Array) -> Ragged:
    offsets = offsets_of(lengths)
    return Ragged(passages.values[np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)], offsets)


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
    "questions": _questions,
    "titles": _titles,
    "near-duplicates": _near_duplicates,
    # Long queries reward short documents. Without these two, the network would carry that too far.
    "some long": lambda pairs, rng: _asked_by_length(_joined(_some_passages(pairs, _FEW_PASSAGES, rng), 1.7, rng), rng),
    "a few long": lambda pairs, rng: _asked_by_length(
        _joined(_some_passages(pairs, _FEW_PASSAGES, rng), 1.3, rng), rng
    ),
}
# Only English can be spelled out again from its terms, for an encoder to read.
_WITH_WHOLE_TEXTS = "whole", "small", "keywords"
_WITH_ENCODER = (
    *_WITH_WHOLE_TEXTS, "appended", "long documents", "long queries", "other words", "questions", "near-duplicates"
)  # fmt: skip
