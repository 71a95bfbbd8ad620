"""RR@10 in other languages than English, as changes from stock Pyserini's with its analyzer. Prints Markdown."""

import argparse
from pathlib import Path

from count2query.cli.main import guarded
from count2query.measures.significance import compare
from eval.data import Data
from eval.quality.lab import Lab, System

STOCK = System(anserini=["-bm25"])
OURS = {
    "BM25, no flag": System(plain_language="en", search={"lambda_": 0}),
    "BM25, `--language`": System(plain_language="own", search={"lambda_": 0}),
    "trained, `--language`": System(),
}


def report(datas: list[Data], work: Path) -> None:
    lab = Lab(work)
    print(f"| RR@10 | language | stock Pyserini | {' | '.join(OURS)} |\n|{' --- |' * (3 + len(OURS))}")
    for data in datas:
        stock = lab.run(STOCK, data, "test", ["RR@10"], data).scores["RR@10"]
        cells = [data.name, data.language, f"{stock.mean():.3f}"]
        for system in OURS.values():
            if not system.plain_language and not data.has_training_pairs:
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
