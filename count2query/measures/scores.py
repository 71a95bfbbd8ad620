"""A run's value on each judged query, by ir_measures."""

import logging
from collections.abc import Sequence
from typing import Any

import ir_measures
import numpy as np
from numpy.typing import NDArray

from count2query.inputs.labels import Qrels
from count2query.inputs.runs import Run
from expander.errors import InputError, first_line

DEFAULT_MEASURES = ("RR@10", "nDCG@10", "R@100", "R@1000")
log = logging.getLogger("count2query")

type Scores = dict[str, NDArray[np.float64]]


class Judge:
    """Scores runs against one set of judgments. A judged query with no hit counts as 0."""

    def __init__(self, qrels: Qrels, measures: Sequence[str] = DEFAULT_MEASURES) -> None:
        self.qids = list(qrels)
        self._measures = list(dict.fromkeys(map(_parse, measures)))
        try:
            self._evaluator = ir_measures.evaluator(self._measures, qrels)
        except ValueError as error:
            raise InputError(
                f"ir_measures cannot compute these measures here ({first_line(error)}); choose others"
            ) from error

    def score(self, run: Run, name: str) -> Scores:
        """For each measure, the values in the order of `qids`."""
        places = {qid: place for place, qid in enumerate(self.qids)}
        answered = {qid: hits for qid, hits in run.items() if qid in places}
        if run and not answered:
            raise InputError(
                f"{name}: none of its topics, such as {next(iter(run))!r}, is judged; give the matching qrels"
            )
        if missing := len(places) - len(answered):
            log.warning("%s: %d of %d judged topics have no hit, and count as 0", name, missing, len(places))
        values = {measure: np.zeros(len(places)) for measure in self._measures}
        for metric in self._evaluator.iter_calc(answered):
            values[metric.measure][places[metric.query_id]] = metric.value
        return {str(measure): column for measure, column in values.items()}

    def summary(self, scores: Scores) -> dict[str, float]:
        """The mean of each measure, or the sum of one that counts things."""
        summary = {}
        for measure in self._measures:
            aggregator = measure.aggregator()
            for value in scores[str(measure)].tolist():
                aggregator.add(value)
            summary[str(measure)] = float(aggregator.result())
        return summary


def _parse(name: str) -> Any:
    try:
        measure = ir_measures.parse_measure(name)
        measure.validate_params()
        if measure.params.get("cutoff", 1) < 1 or measure.params.get("rel", 1) < 1:
            raise ValueError(name)
    except (ValueError, NameError, AssertionError, SyntaxError, TypeError, KeyError) as error:
        raise InputError(
            f"{name!r} is not a measure; write one such as RR@10, nDCG@10, AP or 'R(rel=2)@1000'"
        ) from error
    return measure
