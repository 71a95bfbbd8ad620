"""Tables that depart from the published recipe, for its control and its ablations."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from count2query.jobs import training_data
from count2query.jobs.workers import working
from eval.data import Data
from expander import analyzers, counting, table_files
from expander.arrays import Array
from expander.table import Table
from expander.weighting import Recipe


def conditional(both: Array, in_passage: Array, in_query: Array, pairs: float) -> Array:
    return both / in_passage


def pmi(both: Array, in_passage: Array, in_query: Array, pairs: float) -> Array:
    return np.log(both * pairs / (in_passage * in_query))


def npmi(both: Array, in_passage: Array, in_query: Array, pairs: float) -> Array:
    return pmi(both, in_passage, in_query, pairs) / -np.log(both / pairs)


ASSOCIATIONS = {"g2": counting.log_likelihood_ratio, "conditional": conditional, "pmi": pmi, "npmi": npmi}


def train(
    data: Data,
    output: Path,
    association: str = "g2",
    max_query_share: float = 1,
    control: bool = False,
    **exponents: Any,
) -> None:
    """The `control` uses no query: each training passage stands in for its own. `exponents` are alpha and beta."""
    analyzer = analyzers.make("stem")
    inputs = training_data.Inputs(data.collection, data.queries_source("train"), data.qrels_source("train"))
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch, working(None) as workers:
        pairs, passages = training_data.gather(inputs, analyzer, 0, workers, Path(scratch))
        if control:
            pairs = replace(pairs, queries=pairs.passages, query=pairs.passage)
        counts = counting.count(pairs, workers.map)
        counts.both.data[counts.in_query[counts.both.indices] > max_query_share * counts.pairs] = 0
        votes, _ = counting.votes_from(pairs, counting.best_rows(counts, counting.MIN_COUNT, ASSOCIATIONS[association]))
        table_files.write(
            Table(analyzer, replace(votes, **exponents), Recipe()).with_examples(passages), Path(scratch, "table")
        )
        Path(scratch, "table").rename(output)
