"""Where reranking keeps its stock BM25 index."""

import shutil
from pathlib import Path

from count2query.output.locations import FolderKind, check_replaceable
from lucene_fields.index import LUCENE_FILE_PATTERN

STAMP = "built-from"
STOCK_INDEX = FolderKind("a stock BM25 index of ours", (STAMP,), rf"{STAMP}|{LUCENE_FILE_PATTERN}")


def beside(index: Path) -> Path:
    return index.resolve().with_name(f"{index.resolve().name}.stock-bm25")


def remove_beside(index: Path) -> None:
    """It has the words of the passages that it was built from, and is built again when it is next needed."""
    if (beside(index) / STAMP).is_file():
        check_replaceable(beside(index), STOCK_INDEX, overwrite=True)
        shutil.rmtree(beside(index))
