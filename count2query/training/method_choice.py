"""Train by a named method, or try each on held-out pairs, beside BM25 and no labels, and choose among them."""

import logging
from dataclasses import replace
from typing import Any, cast

import numpy as np

from count2query.execution.progress import progress
from count2query.execution.workers import Workers
from count2query.measures.significance import compare
from expander.errors import InputError
from expander.kernels.arrays import Array
from expander.methods.method import Method
from expander.methods.ranked.training.trainer import RankedTrainer
from expander.methods.ranked.training.unlabelled import SampleModel
from expander.methods.trainer import Trainer, TrainingHooks, TrainingOptions, default_budget
from expander.methods.trainers import TRAINERS
from expander.training import splits
from expander.training.held_out import HeldOutSet
from expander.training.one_thread import blas_on_one_thread
from expander.training.pairs import TrainingPairs

BM25, NO_LABELS = "BM25", "no labels"
MIN_HELD_OUT = 20  # queries; with fewer, any difference is luck
_USUAL_BEST = "ranked"
_SIGNIFICANT = 0.05  # a p-value
_MAX_HELD_OUT = 5000
_HELD_OUT_FOLDS = 5  # one of which is held out
log = logging.getLogger("count2query")


def train_method(
    pairs: TrainingPairs, named: str | None, options: TrainingOptions, workers: Workers
) -> tuple[Method, dict[str, Any]]:
    """The trained method, and what the table should record of how it was chosen."""
    with progress("training", None, " rounds") as bar, blas_on_one_thread():
        hooks = TrainingHooks(workers.map, workers.map_here, bar.update)
        if named and not TRAINERS[named].learns_to_rank:
            return TRAINERS[named](pairs, options, hooks).train(pairs)[0], {}

        distinct = splits.distinct(pairs)
        if not distinct.size:
            raise InputError("no pair has a word in both its query and its passage; check which columns are which")
        budget = options.budget or default_budget(has_encoder=bool(pairs.embeddings))
        options = replace(options, budget=budget)  # so that all compete at one cost
        trainers = {name: trainer(distinct, options, hooks) for name, trainer in TRAINERS.items()}
        sample = cast(RankedTrainer, trainers["ranked"]).sample
        scores = _score_on_held_out(distinct, trainers, sample, options.seed)
        bar.clear()
        name = choose(scores, named) if scores else _choose_unchecked(distinct.size, named)

        stats = {"held_out_ndcg_at_10": _means(scores), "seed": options.seed}
        if name in trainers:
            return trainers[name].train(distinct if TRAINERS[name].learns_to_rank else pairs)[0], stats
    method, _ = (sample._replace(embeddings=None) if name == BM25 else sample).table()
    if name == BM25:  # no room for any term, and the body at its full weight
        method = replace(method, budget=1.0, gamma=1.0, long_queries=None)
    return method, stats | {"pairs": 0, "sampled_passages": len(distinct.sample)}


def _score_on_held_out(
    pairs: TrainingPairs, trainers: dict[str, Trainer], sample: SampleModel, seed: int
) -> dict[str, Array]:
    """Each held-out query's nDCG@10 under each system. With too few pairs there are no scores."""
    rest, held = splits.hold_out(pairs, splits.folds(pairs, _HELD_OUT_FOLDS) == 0)
    if min(len(np.unique(held.query)), rest.size) < MIN_HELD_OUT:
        return {}
    held_out = HeldOutSet(held, _MAX_HELD_OUT, np.random.default_rng(seed))
    scores = {BM25: held_out.ndcg(held_out.pool.index()), NO_LABELS: held_out.ndcg(held_out.index(*sample.table()))}
    for name, trainer in trainers.items():
        scores[name] = held_out.ndcg(held_out.index(*trainer.train(rest)))
    return scores


def _means(scores: dict[str, Array]) -> dict[str, float]:
    return {name: round(float(by_query.mean()), 4) for name, by_query in scores.items()}


def _choose_unchecked(pairs: int, named: str | None) -> str:
    too_few = f"{pairs:,} distinct pairs are too few to learn from and to check the result on"
    if named:
        log.warning("%s, so this table may rank worse than one with no labels", too_few)
    else:
        log.warning("%s, so the table is the one with no labels; some hundreds of queries would do", too_few)
    return named or NO_LABELS


def choose(scores: dict[str, Array], named: str | None) -> str:
    means, queries = _means(scores), len(scores[BM25])
    figures = "   ".join(f"{name} {mean:.4f}" for name, mean in means.items())
    log.info("nDCG@10 on %s held-out queries:   %s", f"{queries:,}", figures)
    # Held-out queries are few, so a small lead is luck. Only a significant one is a reason to leave the usual best.
    better = [name for name in means if _beats(scores[name], scores[named or _USUAL_BEST])]
    best = max(better, key=means.__getitem__, default=named or _USUAL_BEST)
    if not means[named or best]:
        raise InputError(
            f"{named or 'training'} finds no held-out query's passage; check that each query is beside its own passage"
        )
    if named:
        if better:
            log.warning("%s ranks worse there than %s, and is written because it was named", named, best)
        return named

    if best == NO_LABELS:
        log.warning("the pairs do harm there, so the table is the one with no labels; check them")
    elif best == BM25:
        log.warning("BM25 beats what the pairs teach, so the table adds no term; check the pairs, or name a --method")
    else:
        lead = "is the best" if means[best] == max(means.values()) else "is within luck of the best"
        log.info("%s %s, and is now trained on all the pairs", best, lead)
    return best


def _beats(one: Array, other: Array) -> bool:
    difference = compare(other, one)
    return difference.change > 0 and difference.p < _SIGNIFICANT
