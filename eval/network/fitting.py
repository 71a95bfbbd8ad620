"""Fit one network to many tasks, with the product's own examples, loss and optimiser."""

from collections.abc import Sequence

import numpy as np

from eval.network.tasks import Task
from expander.methods.ranked.features import FEATURE_NAMES
from expander.methods.ranked.network import Network
from expander.methods.ranked.training import examples
from expander.methods.ranked.training.examples import TrainingExamples
from expander.methods.ranked.training.fitting import NetworkFitter
from expander.methods.ranked.training.loss import ranking_loss
from expander.methods.trainer import DEFAULT_BUDGET

# These need pairs, so they are 0 in every task.
FROM_PAIRS = (
    "log_use_rate", "log_passage_count", "log_query_count", "mismatch_rate", "lift_from_previous_word",
    "lift_from_next_word",
)  # fmt: skip
_EPOCHS = 2, 3  # against BM25's wrong answers, and then against its own under the budget
_SHARPNESSES = 2 ** np.arange(-4, 2.1, 0.5, dtype=np.float32)


def fit(tasks: Sequence[Task], without: Sequence[str], seed: int) -> Network:
    """The network gives the features `without` no say."""
    rng, unused = np.random.default_rng(seed), [FEATURE_NAMES.index(name) for name in (*FROM_PAIRS, *without)]
    made = [_examples(task, None, unused, rng) for task in tasks]
    sharpnesses = list(map(_best_sharpness, made))
    fitter = NetworkFitter(np.concatenate([one.uses.features for one in made]), rng)
    network = None
    for epochs in _EPOCHS:
        if network:
            made = [_examples(task, network, unused, rng) for task in tasks]
        fitter.fit(list(map(_sharpened, made, sharpnesses)), epochs)
        network = fitter.network
        network.inputs[:, unused] = 0
    assert network
    return network


def gain(task: Task, network: Network) -> float:
    """In RR@10, over BM25."""
    held_out, table = task.held_out, task.table
    ours = held_out.index(table.with_network(network, DEFAULT_BUDGET), table.mapping)
    return float((held_out.reciprocal_ranks(ours) - held_out.reciprocal_ranks(held_out.pool.index())).mean())


def _examples(task: Task, network: Network | None, unused: list[int], rng: np.random.Generator) -> TrainingExamples:
    current = task.table.with_network(network, DEFAULT_BUDGET) if network else None
    made = examples.make(task.held_out, task.table, current, rng)
    made.ranking.match_features[:, unused] = made.uses.features[:, unused] = 0
    return made


def _best_sharpness(made: TrainingExamples) -> np.float32:
    """A long query's scores lie much further apart than a short one's, so each task's softmax needs its own scale."""
    no_weights = np.zeros(len(made.ranking.match_idf), np.float32)
    return min(_SHARPNESSES, key=lambda sharpness: ranking_loss(made.ranking, no_weights, np.array(sharpness))[0])


def _sharpened(made: TrainingExamples, sharpness: np.float32) -> TrainingExamples:
    ranking = made.ranking
    return made._replace(
        ranking=ranking._replace(body_score=ranking.body_score * sharpness, match_idf=ranking.match_idf * sharpness)
    )
