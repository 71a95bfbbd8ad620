"""Document expansion for BM25, learned by counting, as a plugin for Pyserini."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from count2query.adapters.pyserini import adapt
    from count2query.jobs.expand import expand
    from count2query.jobs.index import build_index
    from count2query.jobs.searcher import Searcher
    from count2query.jobs.train import train
    from count2query.reranking.reranker import Reranker
    from expander.errors import InputError
    from expander.table import Table
    from lucene_fields.jvm import start_java

__all__ = ["InputError", "Reranker", "Searcher", "Table", "adapt", "build_index", "expand", "start_java", "train"]

# Each name is imported on first use, so that searching does not wait for Numba, nor `--help` for anything.
_HOMES = {
    "InputError": "expander.errors",
    "Reranker": "count2query.reranking.reranker",
    "Searcher": "count2query.jobs.searcher",
    "Table": "expander.table",
    "adapt": "count2query.adapters.pyserini",
    "build_index": "count2query.jobs.index",
    "expand": "count2query.jobs.expand",
    "start_java": "lucene_fields.jvm",
    "train": "count2query.jobs.train",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'count2query' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
