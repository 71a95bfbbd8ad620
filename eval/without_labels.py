"""How well `index` ranks with no table and no labels, beside BM25. Prints Markdown."""

import argparse
from itertools import batched
from pathlib import Path

from count2query.cli.main import guarded
from count2query.measures.significance import compare
from eval.data import Data
from eval.quality.lab import Lab, System

BM25 = System(has_table=False, search={"lambda_": 0})
OTHER_BM25 = System(has_table=False, search={"lambda_": 0, "k1": 1.2, "b": 0.75})
OURS = System(has_table=False)
_MANY_ANSWERS = "scifact", "nfcorpus", "arguana", "cranfield"  # which are usually reported by nDCG@10
_JOINED = 20


def report(datas: list[Data], joined: list[Data], work: Path) -> None:
    lab = Lab(work)
    print(f"| data | measure | BM25 | BM25, k1 1.2, b 0.75 | no labels | change | p | postings |\n|{' --- |' * 8}")
    for data in [*datas, *(_join(data, work) for data in joined)]:
        split, measure = _main_split(data), "nDCG@10" if data.name in _MANY_ANSWERS else "RR@10"
        outcomes = [lab.run(system, data, split, [measure], data) for system in (BM25, OTHER_BM25, OURS)]
        change, p, _, _ = compare(outcomes[0].scores[measure], outcomes[2].scores[measure])
        means = " | ".join(f"{outcome.scores[measure].mean():.3f}" for outcome in outcomes)
        print(
            f"| {data.name} | {measure} | {means} | {change:+.3f} | {p:.1g} | {outcomes[2].postings:.2f}x |", flush=True
        )


def _main_split(data: Data) -> str:
    return "test" if "test" in data.splits else "dev"


def _join(data: Data, work: Path) -> Data:
    """The same set with long documents, each made of neighbouring passages."""
    folder, split = work / f"{data.name}-in-twenties", _main_split(data)
    folder.mkdir(exist_ok=True)
    groups = list(batched(data.passages().items(), _JOINED))
    document = {docid: f"j{number}" for number, group in enumerate(groups) for docid, _ in group}
    files = {
        "collection.tsv": [f"j{number}\t{' '.join(text for _, text in group)}" for number, group in enumerate(groups)],
        f"queries.{split}.tsv": [f"{qid}\t{text}" for qid, text in data.topics(split).items()],
        f"qrels.{split}.txt": [
            f"{qid} 0 {document[docid]} 1"
            for qid, grades in data.qrels(split).items()
            for docid in grades
            if grades[docid] > 0
        ],
    }
    for name, lines in files.items():
        (folder / name).write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return Data(str(folder))


if __name__ == "__main__":
    parser = argparse.ArgumentParser("python -m eval.without_labels", description=__doc__)
    parser.add_argument("datas", metavar="data", type=Data, nargs="+")
    parser.add_argument("--joined", type=Data, nargs="+", default=[], help="sets to join into long documents")
    parser.add_argument("--work", type=Path, default=Path("runs/quality"), help="default: %(default)s")
    options = parser.parse_args()
    raise SystemExit(guarded(lambda: report(**vars(options))))
