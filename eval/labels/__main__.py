"""How well the default commands rank, with no labels and with a data set's own pairs. Prints Markdown."""

import argparse
from pathlib import Path

from count2query.cli.main import guarded
from eval.data import Data
from eval.labels import curve, exact_matches, tables
from eval.quality.lab import Lab

REPORTS = {
    "without": tables.without_labels,
    "with": tables.with_labels,
    "dense": tables.dense,
    "curve": curve.report,
    "exact": exact_matches.report,
}


def run(report: str, datas: list[Data], work: Path) -> None:
    REPORTS[report](Lab(work), datas)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.labels", description=__doc__)
    parser.add_argument("report", choices=REPORTS)
    parser.add_argument("datas", metavar="data", type=Data, nargs="+")
    parser.add_argument("--work", type=Path, default=Path("runs/quality"), help="default: %(default)s")
    options = parser.parse_args()
    raise SystemExit(guarded(lambda: run(**vars(options))))
