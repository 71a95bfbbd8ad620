"""Fit one network to many tasks, with the product's own examples, loss and optimiser."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eval.network.tasks import Task
from expander.methods.ranked.features import ALL_FEATURE_NAMES
from expander.methods.ranked.network import Network
from expander.methods.ranked.training import examples
from expander.methods.ranked.training.examples import TrainingExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.loss import best_sharpness

# These need pairs, so they say nothing in any task.
FROM_PAIRS = (
    "log_use_rate", "log_passage_count", "log_query_count", "mismatch_rate", "lift_from_previous_word",
    "lift_from_next_word", "log_votes", "log_support", "log_relative_vote_score",
)  # fmt: skip
_WEIGHT_DECAY = 0.03
_EPOCHS = 2, 5  # against BM25's wrong answers, and then against its own under the budget


def fit(tasks: Sequence[Task], without: Sequence[str], seed: int) -> Network:
    """The network gives the features `without` no say."""
    rng, unused = np.random.default_rng(seed), [ALL_FEATURE_NAMES.index(name) for name in (*FROM_PAIRS, *without)]
    made = [_examples(task, None, unused, rng) for task in tasks]
    sharpnesses = [best_sharpness(one.ranking, np.zeros_like(one.ranking.match_idf)) for one in made]
    fitter = NetworkFitter(np.concatenate([one.uses.features for one in made]), rng, _WEIGHT_DECAY)
    network = None
    for epochs in _EPOCHS:
        if network:
            made = [_examples(task, network, unused, rng) for task in tasks]
        fitter.fit(list(map(_sharpened, made, sharpnesses, strict=True)), epochs)
        network = fitter.network
        network.inputs[:, unused] = 0
    assert network
    return network


def gain(task: Task, network: Network) -> float:
    """In nDCG@10, over BM25."""
    held_out = task.held_out
    ours = held_out.index(replace(task.method, network=network), task.mapping)
    return float((held_out.ndcg(ours) - held_out.ndcg(held_out.pool.index())).mean())


def _examples(task: Task, network: Network | None, unused: list[int], rng: np.random.Generator) -> TrainingExamples:
    method = replace(task.method, network=network) if network else task.method
    made = examples.make(task.held_out, method, task.mapping, network is None, rng)
    made.ranking.match_features[:, unused] = made.uses.features[:, unused] = 0
    return made


def _sharpened(made: TrainingExamples, sharpness: np.float32) -> TrainingExamples:
    ranking = made.ranking
    return made._replace(
        ranking=ranking._replace(body_score=ranking.body_score * sharpness, match_idf=ranking.match_idf * sharpness)
    )
