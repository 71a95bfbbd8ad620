"""A run's value on each judged query, by ir_measures."""

import logging
import re
from collections.abc import Iterable, Sequence
from itertools import islice
from subprocess import CalledProcessError

import ir_measures
import numpy as np
from numpy.typing import NDArray

from count2query.inputs.labels import Qrels
from count2query.inputs.runs import Run
from count2query.measures.names import counts_relevant, parse_measures
from expander.errors import InputError, first_line, refuse_float_ids

DEFAULT_MEASURES = ("RR@10", "nDCG@10", "R@100", "R@1000")
_NEVER_A_HIT = "\x7f"  # no id may hold a control character
_MAX_EXPONENTIAL_GRADE = 4  # of gdeval, which computes ERR and nDCG with exponential gains
log = logging.getLogger("count2query")

type Scores = dict[str, NDArray[np.float64]]


class Judge:
    """Scores runs against one set of judgments. A judged query with no hit counts as 0."""

    def __init__(self, qrels: Qrels, measures: Sequence[str] = DEFAULT_MEASURES, min_grade: int = 1) -> None:
        """`min_grade` is the lowest that is relevant, for the measures that do not say."""
        self.qids, self._qrels = list(qrels), qrels
        parsed = [measure for name in measures for measure in parse_measures(name)]
        if min_grade != 1:
            parsed = [measure(rel=min_grade) if counts_relevant(measure) else measure for measure in parsed]
        self._measures = list(dict.fromkeys(parsed))
        needs_gdeval = any(measure.NAME == "ERR" or measure.params.get("dcg") == "exp-log2" for measure in parsed)
        if needs_gdeval and max(max(grades.values()) for grades in qrels.values()) > _MAX_EXPONENTIAL_GRADE:
            raise InputError(f"ERR and exponential gains take grades up to {_MAX_EXPONENTIAL_GRADE}; choose others")
        # Topics go by number, since gdeval takes no other ids. trec_eval crashes on a topic with only negative grades.
        numbered = {
            str(number): grades if max(grades.values()) >= 0 else {**grades, _NEVER_A_HIT: 0}
            for number, grades in enumerate(qrels.values(), 1)
        }
        try:
            self._evaluator = ir_measures.evaluator(self._measures, numbered)
        except ValueError as error:
            raise _cannot_compute(error) from error

    def score(self, run: Run, name: str) -> Scores:
        """For each measure, the values in the order of `qids`."""
        self._check_belong_together(run, name)
        numbered = {str(number): _without_ties(run[qid]) for number, qid in enumerate(self.qids, 1) if run.get(qid)}
        if missing := len(self.qids) - len(numbered):
            log.warning("%s: %d of %d judged topics have no hit, and count as 0", name, missing, len(self.qids))
        values = {measure: np.zeros(len(self.qids)) for measure in self._measures}
        try:
            for metric in self._evaluator.iter_calc(numbered):
                values[metric.measure][int(metric.query_id) - 1] = metric.value
        except CalledProcessError as error:
            raise _cannot_compute(error) from error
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

    def _check_belong_together(self, run: Run, name: str) -> None:
        for own, other, place in (run, self._qrels, name), (self._qrels, run, f"the judgments for {name}"):
            refuse_float_ids(own, other.__contains__, place)
            for qid in own.keys() & other.keys():
                if ".0\n" in "\n".join([*own[qid], ""]):  # as is seldom so, and a run has many ids
                    refuse_float_ids(own[qid], other[qid].__contains__, place)
        qids = [qid for qid in run if qid in self._qrels]
        if run and not qids:
            problem = f"none of its topics, such as {next(iter(run))!r}, is judged"
            raise InputError(f"{name}: {problem} (the judgments have {self.qids[0]!r}); give the matching qrels")
        if not qids or any(not self._qrels[qid].keys().isdisjoint(run[qid]) for qid in qids):
            return
        found, judged = next(iter(run[qids[0]])), next(iter(self._qrels[qids[0]]))
        problem = f"{name}: no hit is judged (it has ids such as {found!r}, and the judgments such as {judged!r})"
        # A poor run finds nothing either, but then its ids at least look like the judged ones.
        if _shapes(run.values()).isdisjoint(_shapes(self._qrels.values())):
            if re.search(r"#\d+$", found):
                raise InputError(f"{problem}; to rank documents and not their passages, search with --max-passage")
            raise InputError(f"{problem}; give the judgments for this version of the collection")
        log.warning("%s", problem)


def _without_ties(hits: dict[str, float]) -> dict[str, float]:
    """In trec_eval's order: by score as a 32-bit float, and then by descending id. Other tools break ties otherwise."""
    with np.errstate(over="ignore"):
        scores = np.fromiter(hits.values(), np.float64, len(hits)).astype(np.float32)
    if (scores[:-1] > scores[1:]).all():
        return hits
    ranking = sorted(zip(scores.tolist(), hits, strict=True), reverse=True)
    return {docid: -float(rank) for rank, (_, docid) in enumerate(ranking)}


def _shapes(topics: Iterable[Iterable[str]]) -> set[str]:
    """Of ids: each run of digits is a 9, and each run of letters an a."""
    ids = islice((docid for topic in topics for docid in topic), 10_000)
    return {re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "a", docid)) for docid in ids}


def _cannot_compute(error: Exception) -> InputError:
    return InputError(f"ir_measures cannot compute these measures here ({first_line(error)}); choose others")
