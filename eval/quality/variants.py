"""Tables that depart from the published recipe, for its control and its ablations."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from count2query.execution.workers import Workers
from count2query.inputs.schemas import COLLECTION, QRELS, TRAINING_QUERIES
from count2query.inputs.sources import resolve
from count2query.training.gathering import JudgedQueries, PairGatherer
from eval.data import Data
from expander.analysis.words import Stems
from expander.kernels.arrays import Array
from expander.methods.counts import counting
from expander.methods.counts.method import CountsMethod
from expander.tables import files as table_files
from expander.tables.table import Table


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
    analyzer = Stems()
    labels = resolve(data.queries_source("train"), TRAINING_QUERIES), resolve(data.qrels_source("train"), QRELS)
    with tempfile.TemporaryDirectory(dir=output.parent) as scratch, Workers() as workers:
        gatherer = PairGatherer(lambda texts: analyzer, 0, workers, Path(scratch))
        _, pairs, passages = gatherer.gather(JudgedQueries(resolve(data.collection, COLLECTION), *labels))
        if control:
            pairs = replace(pairs, queries=pairs.passages, query=pairs.passage)
        counts = counting.count(pairs, workers.map)
        counts.both.data[counts.in_query[counts.both.indices] > max_query_share * counts.pairs] = 0
        votes, _ = counting.votes_from(pairs, counting.best_rows(counts, counting.MIN_COUNT, ASSOCIATIONS[association]))
        table = Table(analyzer, CountsMethod(replace(votes, **exponents)))
        table_files.write(table.with_examples(passages), Path(scratch, "table"))
        Path(scratch, "table").rename(output)
