"""A data set with long documents, made from one with passages."""

from itertools import batched
from pathlib import Path

from eval.data import Data


def in_twenties(data: Data, work: Path) -> Data:
    """Each document is twenty neighbouring passages."""
    folder, split = work / f"{data.name}-in-twenties", data.main_split
    folder.mkdir(exist_ok=True)
    groups = list(batched(data.passages().items(), 20, strict=False))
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
