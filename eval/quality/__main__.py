"""Run a study from studies.toml on some data, and print its tables as Markdown. Plots go in the work folder."""

import argparse
import tomllib
from pathlib import Path

from count2query.cli.main import guarded
from eval.data import FULL_MS_MARCO, Data
from eval.quality import report
from eval.quality.lab import Lab, System

STUDIES = tomllib.loads(Path(__file__).with_name("studies.toml").read_text("utf-8"))


def run_study(name: str, sources: list[str], work: Path) -> None:
    study, lab = STUDIES[name], Lab(work)
    datas = list(map(Data, sources))
    transfers = study.get("first_data_trains", False)
    for data in datas[transfers:]:
        for split in data.splits:
            measures = study["measures"].get(split, study["measures"]["default"])
            outcomes, published = {}, {}
            for label, settings in study["systems"].items():
                system = System(**{key: value for key, value in settings.items() if key != "published"})
                outcomes[label] = lab.run(system, data, split, measures, datas[0] if transfers else data)
                if data.source == FULL_MS_MARCO and "published" in settings:
                    published[label] = [settings["published"][column] for column in study["columns"][split]]
            print(report.table(f"{data.name}, {split}", outcomes, published), flush=True)
            report.plot(
                f"{data.name}, {split}", outcomes, study.get("curves", []), work / f"{name}-{data.name}-{split}.png"
            )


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
