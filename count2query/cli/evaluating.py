"""The `eval` command."""

from typing import Any

from count2query.cli import flags
from count2query.cli.printing import print_table
from expander.errors import InputError, require


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "eval", evaluate)
    parser.add_argument("--qrels", metavar="R", required=True, help=flags.SOURCE)
    parser.add_argument("runs", metavar="RUN", nargs="+", help="later runs are compared with the first")
    measures_help = "as ir_measures spells them (default: RR@10 nDCG@10 R@100 R@1000)"
    parser.add_argument("--measures", metavar="M", nargs="+", help=measures_help)
    parser.add_argument("--json", metavar="FILE", help="also write every figure, query by query; - for nothing else")
    parser.add_argument("--plot", metavar="FILE", help="also draw each query's change in the first measure")
    flags.encoding(parser)
    flags.run_encoding(parser)


def evaluate(
    qrels: str,
    runs: list[str],
    measures: list[str] | None,
    json: str | None,
    plot: str | None,
    encoding: str | None,
    run_encoding: str | None,
) -> None:
    """Score runs against judgments, and compare them."""
    import orjson

    from count2query.formats import labels, schemas
    from count2query.formats.runs import read_run
    from count2query.jobs import publishing
    from count2query.measures import comparison
    from count2query.measures.scores import DEFAULT_MEASURES, Judge

    if plot is not None:
        require("matplotlib", "plot")
        if len(runs) < 2:
            raise InputError("--plot shows the change from the first run; give two runs or more")
    judge = Judge(labels.read_qrels(qrels, schemas.QRELS.with_options(encoding)), measures or DEFAULT_MEASURES)
    scored = [(run, judge.score(read_run(run, schemas.RUN.with_options(run_encoding)), run)) for run in runs]
    figures = comparison.figures(judge, scored)
    if plot is not None:
        with publishing.file(plot, [qrels, *runs]) as out:
            comparison.plot_changes(scored, plot, out)
    if json is not None:
        with publishing.file(json, [qrels, *runs]) as out:
            out.write(orjson.dumps(figures, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
    if json != "-":
        _print(figures)


def _print(figures: list[dict[str, Any]]) -> None:
    if not any("p" in figure for figure in figures):
        print("".join(f"{figure['measure']}\t{figure['value']:.4f}\n" for figure in figures), end="")
        return
    rows: list[list[object]] = [["measure", "run", "value", "change", "p", "won", "lost"]]
    for figure in figures:
        test = (
            [f"{figure['change']:+.4f}", f"{figure['p']:.2g}", figure["won"], figure["lost"]]
            if "p" in figure
            else [""] * 4
        )
        rows.append([figure["measure"], figure["run"], f"{figure['value']:.4f}", *test])
    print_table(rows, range(2, 7))
