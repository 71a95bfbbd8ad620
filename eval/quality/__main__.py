"""Run a study from studies.toml on some data, and print its tables as Markdown."""

import argparse
import tomllib
from pathlib import Path
from typing import Any

from count2query.cli.main import guarded
from count2query.measures.significance import compare
from eval.data import FULL_MS_MARCO, Data
from eval.quality.lab import Lab, Outcome, System

STUDIES = tomllib.loads(Path(__file__).with_name("studies.toml").read_text("utf-8"))


def run_study(name: str, sources: list[str], work: Path) -> None:
    study, lab = STUDIES[name], Lab(work, STUDIES["analyzers"], STUDIES["languages"])
    datas = list(map(Data, sources))
    transfers = study.get("first_data_trains", False)
    for data in datas[transfers:]:
        for split in data.splits:
            measures = study["measures"].get(split, study["measures"]["default"])
            outcomes = {
                label: lab.run(System(**settings), data, split, measures, datas[0] if transfers else data)
                for label, settings in study["systems"].items()
            }
            print_table(f"{data.name}, {split}", outcomes)


def print_table(title: str, outcomes: dict[str, Outcome]) -> None:
    baseline = next(iter(outcomes.values())).scores
    first = next(iter(baseline))
    rows: list[list[Any]] = [
        [f"{title} ({len(baseline[first]):,} queries)", *baseline, f"change in {first}", "p", "postings"]
    ]
    rows.append(["---"] * len(rows[0]))
    for label, outcome in outcomes.items():
        difference = compare(baseline[first], outcome.scores[first])
        test = ["", ""] if outcome.scores is baseline else [f"{difference.change:+.3f}", f"{difference.p:.2g}"]
        values = [f"{column.mean():.3f}" for column in outcome.scores.values()]
        postings = f"{outcome.postings:.2f}x" if outcome.postings else ""
        rows.append([f"{label} ({outcome.note})" if outcome.note else label, *values, *test, postings])
    print("".join(f"| {' | '.join(row)} |\n" for row in rows), flush=True)


def main() -> int:
    parser = argparse.ArgumentParser("python -m eval.quality", description=__doc__)
    parser.add_argument("study", choices=[name for name, study in STUDIES.items() if "systems" in study])
    parser.add_argument("data", nargs="+", help=f"data folders, or {FULL_MS_MARCO}")
    parser.add_argument(
        "--work", type=Path, default=Path("runs/quality"), help="kept, to resume from (default: %(default)s)"
    )
    options = parser.parse_args()
    return guarded(lambda: run_study(options.study, options.data, options.work))


if __name__ == "__main__":
    raise SystemExit(main())
