"""Document expansion for BM25, learned by counting, as a plugin for Pyserini."""

import logging
from importlib import import_module
from typing import TYPE_CHECKING, Any

from expander.keywords import respell_note

if TYPE_CHECKING:
    from count2query.adapters.pyserini import adapt as adapt
    from count2query.commands.compile import compile as compile
    from count2query.commands.delete import delete as delete
    from count2query.commands.evaluate import compare as compare
    from count2query.commands.evaluate import evaluate as evaluate
    from count2query.commands.expand import expand as expand
    from count2query.commands.explain import explain as explain
    from count2query.commands.export import export as export
    from count2query.commands.index import build_index as build_index
    from count2query.commands.inspect import inspect as inspect
    from count2query.commands.rerank import rerank as rerank
    from count2query.commands.search import search as search
    from count2query.commands.train import train as train
    from count2query.commands.train_reranker import train_reranker as train_reranker
    from count2query.commands.upgrade import upgrade as upgrade
    from count2query.commands.verify import verify as verify
    from count2query.commands.write_run import write_run as write_run
    from count2query.reranking.reranker import Reranker as Reranker
    from count2query.searcher import Searcher as Searcher
    from expander.errors import InputError as InputError
    from expander.tables.table import Table as Table
    from lucene_fields.runtime.jvm import start_java as start_java

__version__ = "0.2.0"
logging.getLogger("count2query").addFilter(respell_note)

# Each name is imported on first use, so that `eval` does not wait for Numba, nor `--help` for anything.
_MODULES = {
    "InputError": "expander.errors",
    "Reranker": "count2query.reranking.reranker",
    "Searcher": "count2query.searcher",
    "Table": "expander.tables.table",
    "adapt": "count2query.adapters.pyserini",
    "build_index": "count2query.commands.index",
    "compare": "count2query.commands.evaluate",
    "compile": "count2query.commands.compile",
    "delete": "count2query.commands.delete",
    "evaluate": "count2query.commands.evaluate",
    "expand": "count2query.commands.expand",
    "explain": "count2query.commands.explain",
    "export": "count2query.commands.export",
    "inspect": "count2query.commands.inspect",
    "rerank": "count2query.commands.rerank",
    "search": "count2query.commands.search",
    "start_java": "lucene_fields.runtime.jvm",
    "train": "count2query.commands.train",
    "train_reranker": "count2query.commands.train_reranker",
    "upgrade": "count2query.commands.upgrade",
    "verify": "count2query.commands.verify",
    "write_run": "count2query.commands.write_run",
}
__all__ = [name for name in _MODULES if name != "compile"]  # `import *` must not hide Python's own


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'count2query' has no attribute {name!r}")
    return getattr(import_module(_MODULES[name]), name)


def __dir__() -> list[str]:
    return list(_MODULES)
