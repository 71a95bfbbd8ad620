"""RR@10 in other languages than English, as changes from stock Pyserini's with its analyzer. Prints Markdown."""

import argparse
from dataclasses import replace
from pathlib import Path

import count2query
from count2query.cli.main import guarded
from count2query.measures.significance import compare
from eval.data import Data
from eval.labels.tables import BM25, NO_LABELS, TRAINED
from eval.quality.lab import Lab, System

STOCK = System(anserini=["-bm25"])
_COLUMNS = "identified as", "stock Pyserini", "BM25", "no labels", "the same with `--language`", "trained"


def report(datas: list[Data], work: Path) -> None:
    lab = Lab(work)
    print(f"| RR@10 | {' | '.join(_COLUMNS)} |\n|{' --- |' * (1 + len(_COLUMNS))}")
    for data in datas:
        stock = lab.run(STOCK, data, "test", ["RR@10"], data).scores["RR@10"]
        language = count2query.inspect(index=lab.index(NO_LABELS, data, data)).facts["language"]
        cells = [data.name, language, f"{stock.mean():.3f}"]
        for system in BM25, NO_LABELS, replace(NO_LABELS, index={"language": data.language}), TRAINED:
            if system.has_table and not data.has_training_pairs:
                cells.append("no pairs")
                continue
            ours = lab.run(system, data, "test", ["RR@10"], data).scores["RR@10"]
            change, p, _, _ = compare(stock, ours)
            cells.append(f"{change:+.3f}{'*' if p < 0.05 else ''}")
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.languages", description=__doc__)
    parser.add_argument("datas", metavar="data", type=Data, nargs="+")
    parser.add_argument("--work", type=Path, default=Path("runs/quality"), help="default: %(default)s")
    options = parser.parse_args()
    raise SystemExit(guarded(lambda: report(**vars(options))))
