"""The `eval` command."""

from typing import Any

import count2query
from count2query.cli import flags
from count2query.cli.printing import print_table
from expander.errors import InputError


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "eval", evaluate)
    parser.add_argument("--qrels", metavar="R", required=True, help=flags.SOURCE)
    parser.add_argument("runs", metavar="RUN", nargs="+", help="later runs are compared with the first")
    measures_help = "as ir_measures or trec_eval spells them (default: a data set's own, or RR@10 nDCG@10 R@100 R@1000)"
    parser.add_argument("--measures", metavar="M", nargs="+", action="extend", help=measures_help)
    parser.add_argument(
        "--min-grade", type=int, metavar="N", help="the lowest grade that is relevant, for RR, R, P and AP"
    )
    flags.label_column(parser)
    parser.add_argument("--json", metavar="FILE", help="also write every figure, query by query; - for nothing else")
    parser.add_argument("--plot", metavar="FILE", help="also draw each query's change in the first measure")
    table_help = "print a row for each run, with p corrected for the several runs by Holm's method"
    parser.add_argument("--table", choices=["markdown", "latex"], help=table_help)
    parser.add_argument("--names", metavar="NAME", nargs="+", help="what to call the runs (default: their files)")
    flags.any_file(parser)
    flags.run_encoding(parser)


def evaluate(qrels: str, runs: list[str], table: str | None, **options: Any) -> None:
    """Score runs against judgments, and compare them."""
    if table and options["json"] == "-":
        raise InputError("--table and --json - would both be printed; give --json a file")
    result = count2query.evaluate(qrels, runs[0], other_runs=runs[1:], **options)
    if table:
        print(result.table(table))
    elif options["json"] != "-":
        _print(result.figures)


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
