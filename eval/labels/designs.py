"""Designs for training with labels, each over several seeds and folds of the training pairs."""

from dataclasses import replace
from itertools import pairwise
from unittest.mock import patch

import numpy as np

from count2query.execution.workers import Workers
from eval.data import Data
from eval.quality.lab import Lab
from expander.analysis import registry as analyzers
from expander.methods.ranked.training import fitting
from expander.methods.ranked.training.trainer import RankedTrainer
from expander.methods.ranked.vectors import TermVectors
from expander.methods.trainer import TrainingHooks, TrainingOptions
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.one_thread import blas_on_one_thread
from expander.training.pairs import TrainingPairs

DESIGNS = "no labels", "as `train` is", "with no term vectors", "held nearer to the built-in network"
NO_LABELS, _, VOTES_ONLY, HELD_NEARER = DESIGNS
_RUNS, _FOLDS = 3, 5  # run i has seed i, and holds out fold i
_SAMPLE = 45_000  # passages, about as many as `train` takes


def report(lab: Lab, datas: list[Data]) -> None:
    """nDCG@10 on the held-out fold and on the other splits: the mean of the runs, and their range."""
    for data in datas:
        print(f"| {data.name}, nDCG@10 | held-out pairs | {' | '.join(data.splits)} |")
        print(f"|{' --- |' * (2 + len(data.splits))}")
        training, *others = _pairs_by_split(data)
        for design in DESIGNS:
            with blas_on_one_thread(), Workers() as workers:
                hooks = TrainingHooks(workers.map, workers.map_here)
                figures = np.array([_run(design, training, others, run, hooks) for run in range(_RUNS)])
            cells = (f"{own.mean():.3f} ({own.min():.3f} to {own.max():.3f})" for own in figures.T)
            print(f"| {design} | {' | '.join(cells)} |", flush=True)


def _run(design: str, pairs: TrainingPairs, others: list[TrainingPairs], run: int, hooks: TrainingHooks) -> list[float]:
    sample = np.random.default_rng(run).permutation(pairs.passages.rows)[:_SAMPLE]
    rest, held = splits.hold_out(replace(pairs, sample=sample), splits.folds(pairs, _FOLDS) == run)
    trainer = RankedTrainer(rest, TrainingOptions(seed=run), hooks)
    if design == VOTES_ONLY:  # as tables of format version 2 were
        trainer.sample = trainer.sample._replace(known=trainer.sample.known[:0], vectors=TermVectors(), new_terms=0)
    pull = fitting._QUERIES_WORTH_OF_START * (10 if design == HELD_NEARER else 1)
    with patch.object(fitting, "_QUERIES_WORTH_OF_START", pull):
        table = trainer.sample.table() if design == NO_LABELS else trainer.train(rest)
    tests = [HeldOutSet(own, own.queries.rows, np.random.default_rng(0)) for own in (held, *others)]
    return [float(test.ndcg(test.index(*table)).mean()) for test in tests]


def _pairs_by_split(data: Data) -> list[TrainingPairs]:
    """The training split's, and then the others', all with one numbering of the terms."""
    passages, queries, links, ends = data.passages(), list[str](), [], [0]
    row_of_id = {docid: row for row, docid in enumerate(passages)}
    for split in "train", *data.splits:
        topics = data.topics(split)
        for qid, grades in data.qrels(split).items():
            relevant = {docid: grade for docid, grade in grades.items() if grade > 0 and docid in row_of_id}
            links += [(len(queries), row_of_id[docid], 1, grade) for docid, grade in relevant.items()]
            queries.append(topics[qid])
        ends.append(len(queries))
    analyzer, everything = analyzers.make(analyzers.DEFAULT, language=data.language), np.arange(len(passages))
    pairs = TrainingPairs.encode(analyzer, queries, list(passages.values()), np.array(links), None, everything)
    return [pairs.only((start <= pairs.query) & (pairs.query < end)) for start, end in pairwise(ends)]
