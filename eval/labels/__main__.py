"""How well the default commands rank, with no labels and with a data set's own pairs. Prints Markdown."""

import argparse
from collections.abc import Callable
from pathlib import Path

from count2query.cli.main import guarded
from eval.data import Data
from eval.labels import curve, designs, exact_matches, tables
from eval.quality.lab import Lab
from expander.errors import InputError

REPORTS: dict[str, Callable[..., None]] = {
    "without": tables.without_labels,
    "with": tables.with_labels,
    "encoder": tables.with_encoder,
    "both": tables.with_both,
    "curve": curve.report,
    "designs": designs.report,
    "exact": exact_matches.report,
}


def run(report: str, datas: list[Data], work: Path, model: str | None) -> None:
    if model and report not in ("encoder", "both"):
        raise InputError("--model is for the reports `encoder` and `both`")
    REPORTS[report](Lab(work), datas, *filter(None, [model]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.labels", description=__doc__)
    parser.add_argument("report", choices=REPORTS)
    parser.add_argument("datas", metavar="data", type=Data, nargs="+")
    parser.add_argument("--work", type=Path, default=Path("runs/quality"), help="default: %(default)s")
    parser.add_argument("--model", help="the encoder (default: all-MiniLM-L6-v2)")
    options = parser.parse_args()
    raise SystemExit(guarded(lambda: run(**vars(options))))
