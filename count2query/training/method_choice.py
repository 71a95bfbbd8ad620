"""Train by a named method, or try each on held-out pairs and take the best."""

import logging
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from expander.errors import InputError
from expander.methods.method import Method
from expander.methods.trainer import DEFAULT_BUDGET, Trainer, TrainingHooks, TrainingOptions
from expander.methods.trainers import TRAINERS
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.pairs import TrainingPairs

MIN_HELD_OUT = 20  # queries; with fewer, a difference between methods is luck
_MAX_HELD_OUT = 5000
_HELD_OUT_FOLDS = 5  # one of which is held out
log = logging.getLogger("count2query")


def train_method(
    pairs: TrainingPairs, named: str | None, options: TrainingOptions, workers: Workers
) -> tuple[Method, dict[str, Any]]:
    """The trained method, and what the table should record of how it was chosen."""
    with progress("training", None, " rounds") as bar:
        hooks = TrainingHooks(workers.map, workers.map_here, bar.update)
        if named and not TRAINERS[named].learns_to_rank:
            return TRAINERS[named](pairs, options, hooks).train(pairs)[0], {}

        distinct = splits.distinct(pairs)
        if not distinct.size:
            raise InputError("no pair has a word in both its query and its passage; check which columns are which")
        options = replace(options, budget=options.budget or DEFAULT_BUDGET)  # so that all compete at one cost
        trainers = {name: trainer(distinct, options, hooks) for name, trainer in TRAINERS.items()}
        name, scores = _check_on_held_out(distinct, trainers, named, options.seed, bar.clear)
        method, _ = trainers[name].train(distinct if TRAINERS[name].learns_to_rank else pairs)
    return method, {"held_out_rr_at_10": scores, "seed": options.seed}


def _check_on_held_out(
    pairs: TrainingPairs, trainers: dict[str, Trainer], named: str | None, seed: int, clear_bar: Callable[[], object]
) -> tuple[str, dict[str, float]]:
    """The method to train, and the RR@10 of BM25 and of each method. With too few pairs there are no scores."""
    rest, held = splits.hold_out(pairs, splits.folds(pairs, _HELD_OUT_FOLDS) == 0)
    if min(len(np.unique(held.query)), rest.size) < MIN_HELD_OUT:
        too_few = f"{pairs.size:,} distinct pairs are too few to learn from and to check the result on"
        if named is None:
            raise InputError(f"{too_few}; give some hundreds, or name a --method to write a table unchecked")
        log.warning("%s, so this table may rank worse than BM25", too_few)
        return named, {}

    held_out = HeldOutSet(held, _MAX_HELD_OUT, np.random.default_rng(seed))
    indexes = {"BM25": held_out.pool.index()}
    for name, trainer in trainers.items():
        indexes[name] = held_out.index(*trainer.train(rest))
    scores = {name: round(float(held_out.reciprocal_ranks(index).mean()), 4) for name, index in indexes.items()}
    clear_bar()
    return choose(scores, held_out.queries.rows, named), scores


def choose(scores: dict[str, float], queries: int, named: str | None) -> str:
    figures = "   ".join(f"{name} {score:.4f}" for name, score in scores.items())
    log.info("RR@10 on %s held-out queries:   %s", f"{queries:,}", figures)
    method = named or max(TRAINERS, key=scores.__getitem__)
    if not scores[method]:
        raise InputError(f"{method} finds no held-out query's passage; check that each query is beside its own passage")
    if scores[method] < scores["BM25"] and named is None:
        raise InputError(
            "neither method beats BM25 on the held-out pairs; give more pairs, or name a --method to write one anyway"
        )
    if scores[method] < scores["BM25"]:
        log.warning("%s ranks worse than BM25 there, and is written because it was named", method)
    elif named is None:
        log.info("%s is the better method, and is now trained on all the pairs", method)
    return method
