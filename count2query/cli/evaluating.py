"""The `eval` command."""

from typing import Any

from count2query.cli import flags


def add_commands(commands: Any) -> None:
    parser = flags.command(commands, "eval", evaluate)
    parser.add_argument("--qrels", metavar="R", required=True, help=flags.SOURCE)
    parser.add_argument("runs", metavar="RUN", nargs="+")
    parser.add_argument(
        "--measures", metavar="M", nargs="+", help="as ir_measures spells them (default: RR@10 nDCG@10 R@100 R@1000)"
    )
    flags.encoding(parser)


def evaluate(qrels: str, runs: list[str], measures: list[str] | None, encoding: str | None) -> None:
    """Score runs against judgments."""
    from count2query.formats import labels, schemas
    from count2query.formats.runs import read_run
    from count2query.measures.scores import DEFAULT_MEASURES, Judge

    judge = Judge(labels.read_qrels(qrels, schemas.QRELS.with_options(encoding)), measures or DEFAULT_MEASURES)
    for run in runs:
        for measure, value in judge.summary(
            judge.score(read_run(run, schemas.RUN.with_options(encoding)), run)
        ).items():
            print(*([run] if len(runs) > 1 else []), measure, f"{value:.4f}", sep="\t")
