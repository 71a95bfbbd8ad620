"""Runs and judgments to measures."""

import logging
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from typing import Any

import orjson

from count2query.inputs import labels
from count2query.inputs.options import ReadOptions
from count2query.inputs.runs import read_run
from count2query.inputs.schemas import QRELS, RUN
from count2query.inputs.sources import Input, Source
from count2query.measures import comparison, conventions, tables
from count2query.measures.names import counts_relevant, parse_measures
from count2query.measures.scores import DEFAULT_MEASURES, Judge
from count2query.output import file_kinds, publishing
from expander.analysis.analyzer import encodable
from expander.errors import InputError, check_count, require
from expander.paths import Location

log = logging.getLogger("count2query")


class Evaluation(dict[str, float]):
    """The first run's value of each measure. `figures` has a record for each measure and run, as `--json` writes."""

    def __init__(self, figures: list[dict[str, Any]]) -> None:
        for figure in figures:
            self.setdefault(figure["measure"], figure["value"])
        self.figures = figures

    def table(self, style: str = "markdown") -> str:
        """In Markdown or LaTeX, with a row for each run."""
        return tables.render(self.figures, style)

    def _repr_markdown_(self) -> str:
        """What a notebook shows."""
        return self.table()


def evaluate(
    qrels: Source,
    run: Source,
    measures: Sequence[str] | None = None,
    *,
    other_runs: Sequence[Source] = (),
    names: Sequence[str] | None = None,
    json: Location | None = None,
    plot: Location | None = None,
    min_grade: int | None = None,
    label_column: str | None = None,
    encoding: str | None = None,
    run_encoding: str | None = None,
    escape_ids: bool = False,
) -> Evaluation:
    """Score `run`, and compare the `other_runs` with it. A named data set has its own default measures."""
    if plot is not None:
        require("matplotlib", "plot")
        if not other_runs:
            raise InputError("--plot shows the change from the first run; give two runs or more")
    measures = [measures] if isinstance(measures, str) else measures
    for name in measures or ():
        parse_measures(name)  # so that a mistyped one fails before any work
    files = ReadOptions(encoding=encoding, escape_ids=escape_ids)
    judgments = files.other(qrels, QRELS, grade=("--label-column", label_column))
    runs = [files.run(source, RUN, run_encoding) for source in (run, *other_runs)]
    files.refuse_unused()

    names = [source.name for source in runs] if names is None else names
    if len(names) != len(runs):
        raise InputError(f"there are {len(runs)} runs and {len(names)} names; give a name for each run")
    inputs = [qrels, run, *other_runs]
    with ExitStack() as outputs:  # opened first, so that a refused one stops the command before anything is written
        plot_file = None if plot is None else outputs.enter_context(publishing.file(plot, file_kinds.PLOT, inputs))
        json_file = None if json is None else outputs.enter_context(publishing.file(json, file_kinds.FIGURES, inputs))
        judge = _judge(judgments, measures, min_grade)
        scored = [
            (encodable(name), judge.score(read_run(source), name)) for name, source in zip(names, runs, strict=True)
        ]
        figures = comparison.figures(judge, scored)
        if plot_file:
            comparison.plot_changes(scored, str(plot), plot_file)
        if json_file:
            json_file.write(orjson.dumps(figures, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    return Evaluation(figures)


def compare(
    qrels: Source, runs: Mapping[str, Source], measures: Sequence[str] | None = None, **options: Any
) -> Evaluation:
    """`evaluate` for runs by their names. The first is the baseline."""
    if not isinstance(runs, Mapping) or not runs:
        raise InputError("compare takes a dict of runs by their names, with the baseline first")
    baseline, *others = runs.values()
    return evaluate(qrels, baseline, measures, other_runs=others, names=list(map(str, runs)), **options)


def _judge(judgments: Input, measures: Sequence[str] | None, min_grade: int | None) -> Judge:
    own_grade = conventions.min_grade(judgments.name, judgments.dataset) or 1
    official = conventions.usual_measures(judgments.name, judgments.dataset)
    names = measures or official or DEFAULT_MEASURES
    undecided = [str(measure) for name in names for measure in parse_measures(name) if counts_relevant(measure)]
    if min_grade is not None:
        check_count("--min-grade", min_grade)
        if not undecided:
            raise InputError(f"--min-grade changes none of {', '.join(names)}; leave it out, or name other --measures")
    elif not (measures or official):
        min_grade = own_grade
    elif measures and undecided and own_grade > 1:
        note = f"counts grade 1 as relevant, and this set's own threshold is {own_grade}"
        log.warning("%s: %s %s; give --min-grade %d for that", judgments.name, undecided[0], note, own_grade)
    return Judge(labels.read_qrels(judgments), names, min_grade or 1)
