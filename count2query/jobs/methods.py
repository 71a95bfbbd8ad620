"""Train by a named method, or try both on held-out pairs and take the better."""

import logging
import math
from dataclasses import dataclass

import numpy as np

from count2query.jobs.progress import progress
from count2query.jobs.workers import Workers
from expander import counting
from expander.errors import InputError, check_count, check_number
from expander.pairs import Pairs
from expander.ranked import model, splits, training
from expander.ranked.trial import Counted, Trial
from expander.votes import NEW_TERMS, Votes
from expander.weighting import Recipe, Weighting

METHODS = ("counts", "ranked")
MIN_HELD_OUT = 20  # queries; with fewer, a difference between methods is luck
_HELD_OUT_FOLDS = 5
_MAX_HELD_OUT = 5000
_ROUNDS = 2
log = logging.getLogger("count2query")

type Learned = tuple[Votes, Weighting, dict[str, object]]


@dataclass(frozen=True)
class Plan:
    method: str | None
    min_count: int | None
    budget: float | None
    seed: int

    def __post_init__(self) -> None:
        if self.method not in (None, *METHODS):
            raise InputError(f"there is no method {self.method!r}; choose {' or '.join(METHODS)}")
        if self.min_count is not None:
            check_count("--min-count", self.min_count)
        if self.budget is not None:
            check_number("--budget", self.budget, model.MIN_BUDGET, model.MAX_BUDGET)
        check_count("--seed", self.seed, 0)


def learn(pairs: Pairs, plan: Plan, workers: Workers) -> Learned:
    """The votes, the weighting, and what the table should record of how they were chosen."""
    if plan.method == "counts":
        counted, recipe = _recipe(pairs, plan, plan.budget, workers)
        return counted.votes, recipe, {}

    budget = plan.budget or model.BUDGET
    distinct = splits.distinct(pairs)
    if not len(distinct.query):
        raise InputError("no pair has a word in both its query and its passage; check which columns are which")
    min_count = plan.min_count or training.usual_min_count(distinct)
    trainer = training.Trainer(distinct, budget, min_count, plan.seed, workers.map, workers.map_here)
    rest, held = splits.apart(distinct, splits.folds(distinct, _HELD_OUT_FOLDS) == 0)
    held_queries = len(np.unique(held.query))
    enough = min(held_queries, len(rest.query)) >= MIN_HELD_OUT
    too_few = f"{len(distinct.query):,} distinct pairs are too few to learn from and to check the result on"
    if not enough and plan.method is None:
        raise InputError(f"{too_few}; give some hundreds, or name a --method to write a table unchecked")

    scores = {}
    with progress("training", _ROUNDS + 1, " rounds") as bar:
        if enough:
            trial = Trial(held, _MAX_HELD_OUT, np.random.default_rng(plan.seed))
            indexes = {
                "BM25": trial.pool.index(),
                "counts": trial.index(*_recipe(rest, plan, budget, workers)),
                "ranked": trial.index(*trainer.train(rest, _ROUNDS, bar.update)),
            }
            scores = {name: round(float(trial.reciprocal_ranks(index).mean()), 4) for name, index in indexes.items()}
            bar.clear()
            method = choose(scores, trial.queries.rows, plan.method)
        else:
            log.warning("%s, so this table may rank worse than BM25", too_few)
            method = "ranked"
        weighting: Weighting
        if method == "counts":
            counted, weighting = _recipe(pairs, plan, budget, workers)
        else:
            counted, weighting = trainer.train(distinct, 1 if enough else _ROUNDS, bar.update)
    return counted.votes, weighting, {"held_out_rr_at_10": scores, "seed": plan.seed}


def choose(scores: dict[str, float], queries: int, named: str | None) -> str:
    figures = "   ".join(f"{name} {score:.4f}" for name, score in scores.items())
    log.info("RR@10 on %s held-out queries:   %s", f"{queries:,}", figures)
    method = named or max(METHODS, key=scores.__getitem__)
    if scores[method] < scores["BM25"] and named is None:
        raise InputError(
            "neither method beats BM25 on the held-out pairs; give more pairs, or name a --method to write one anyway"
        )
    if scores[method] < scores["BM25"]:
        log.warning("%s ranks worse than BM25 there, and is written because it was named", method)
    elif named is None:
        log.info("%s is the better method, and is now trained on all the pairs", method)
    return method


def _recipe(pairs: Pairs, plan: Plan, budget: float | None, workers: Workers) -> tuple[Counted, Recipe]:
    """The recipe adds as many terms to a short passage as to a long one, so a budget can only lower that number."""
    rows = counting.best_rows(counting.count(pairs, workers.map), plan.min_count or counting.MIN_COUNT)
    allowed = NEW_TERMS if budget is None else math.floor((budget - 1) * pairs.postings / pairs.documents)
    return Counted(*counting.votes_from(pairs, rows), len(pairs.terms)), Recipe(min(NEW_TERMS, allowed))
