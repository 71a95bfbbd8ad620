"""Runs and judgments to measures."""

import os
from collections.abc import Sequence
from typing import Any

import orjson

from count2query.inputs import labels
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import QRELS, RUN
from count2query.inputs.sources import Source, resolve
from count2query.measures import comparison
from count2query.measures.scores import DEFAULT_MEASURES, Judge
from count2query.output import publishing
from count2query.output.locations import Location
from expander.errors import InputError, require


class Evaluation(dict[str, float]):
    """The first run's value of each measure. `figures` has a record for each measure and run, as `--json` writes."""

    def __init__(self, figures: list[dict[str, Any]]) -> None:
        for figure in figures:
            self.setdefault(figure["measure"], figure["value"])
        self.figures = figures


def evaluate(
    qrels: Source,
    run: Source,
    measures: Sequence[str] | None = None,
    *,
    other_runs: Sequence[Source] = (),
    json: Location | None = None,
    plot: Location | None = None,
    encoding: str | None = None,
    run_encoding: str | None = None,
) -> Evaluation:
    """Score `run`, and compare the `other_runs` with it."""
    if plot is not None:
        require("matplotlib", "plot")
        if not other_runs:
            raise InputError("--plot shows the change from the first run; give two runs or more")
    judge = Judge(labels.read_qrels(resolve(qrels, QRELS.with_options(encoding))), measures or DEFAULT_MEASURES)
    runs = [resolve(source, RUN.with_options(run_encoding)) for source in (run, *other_runs)]
    scored = [(source.name, judge.score(read_run(source), source.name)) for source in runs]
    figures = comparison.figures(judge, scored)
    inputs = [qrels, run, *other_runs]
    if plot is not None:
        with publishing.file(plot, inputs) as out:
            comparison.plot_changes(scored, os.fspath(plot), out)
    if json is not None:
        with publishing.file(json, inputs) as out:
            out.write(orjson.dumps(figures, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return Evaluation(figures)
