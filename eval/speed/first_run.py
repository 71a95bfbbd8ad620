"""A newcomer's first two commands, on two passages, beside Pyserini's."""

import compileall
import os
import shutil
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median
from unittest import mock

from eval import stock
from eval.speed.timing import Report, module

_PASSAGES = "d1\tHalve a pumpkin and bake it for 45 minutes.\nd2\tLeeks sell for two dollars a pound.\n"
_QUERY = "baking pumpkins"
_PACKAGES = "expander", "lucene_fields", "count2query"


def time_first_run(report: Report, cores: int, repeats: int) -> None:
    """The systems take turns, and each turn starts with empty caches."""
    seconds = defaultdict[str, list[float]](list)
    for _ in range(repeats):
        with tempfile.TemporaryDirectory() as name:
            work = Path(name)
            (work / "passages.tsv").write_text(_PASSAGES)
            seconds["Pyserini"].append(_pyserini(work, cores))
            with mock.patch.dict(os.environ, XDG_CACHE_HOME=str(work / "cache")):
                seconds["empty cache"].append(_ours(work, cores))
                module("count2query", "compile", cores=cores)
                seconds["after compile"].append(_ours(work, cores))
            bare = {"XDG_CACHE_HOME": str(work / "other"), "PYTHONPATH": _bare_copy(work), "PYTHONSAFEPATH": "1"}
            with mock.patch.dict(os.environ, bare):
                seconds["no packaged kernels"].append(_ours(work, cores))
    for system, own in seconds.items():
        report.add("first index and search", system, median(own), "s")


def _pyserini(work: Path, cores: int) -> float:
    stock.write_json_collection(str(work / "passages.tsv"), work / "json", 1)
    (work / "topics.tsv").write_text(f"1\t{_QUERY}\n")
    index = "pyserini.index.lucene", "--collection", "JsonCollection", "--input", work / "json", "--storeRaw"
    search = "pyserini.search.lucene", "--topics", work / "topics.tsv", "--output", work / "run"
    return _seconds("eval.offline_pyserini", [index, search], work / "stock", cores)


def _ours(work: Path, cores: int) -> float:
    index = "index", "--collection", work / "passages.tsv", "--store-text", "--overwrite"
    search = "search", "--query", _QUERY
    return _seconds("count2query", [index, search], work / "ours", cores)


def _seconds(program: str, commands: list[tuple[object, ...]], index: Path, cores: int) -> float:
    return sum(module(program, *words, "--index", index, cores=cores).seconds for words in commands)


def _bare_copy(work: Path) -> str:
    """The package as a machine sees it that differs from the one that built it."""
    for package in _PACKAGES:
        ignored = shutil.ignore_patterns("compiled", "__pycache__")
        shutil.copytree(Path(__file__).parents[2] / package, work / "bare" / package, ignore=ignored)
    compileall.compile_dir(work / "bare", quiet=1)
    return str(work / "bare")
