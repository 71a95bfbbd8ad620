"""The `demo` command."""

import shlex
from collections.abc import Callable
from contextlib import chdir
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from count2query.cli import flags

STEPS = (
    "index --collection collection.tsv --index no-labels --store-text",
    "search --index no-labels --query 'how long to cook pumpkin' --hits 2",
    "search --index no-labels --topics queries.test.tsv --output bm25.run --lambda 0",
    "search --index no-labels --topics queries.test.tsv --output no-labels.run",
    "train --collection collection.tsv --queries queries.train.tsv --qrels qrels.train.txt"
    " --method counts --output table",
    "index --collection collection.tsv --table table --index labels",
    "search --index labels --topics queries.test.tsv --output labels.run",
    "eval --qrels qrels.test.txt bm25.run no-labels.run labels.run --measures RR@10",
)


def add_commands(commands: Any, dispatch: Callable[[list[str]], None]) -> None:
    flags.command(commands, "demo", demo).set_defaults(dispatch=dispatch)


def demo(dispatch: Callable[[list[str]], None]) -> None:
    """Run the whole job on a small sample, with no labels and then with them, in a temporary folder."""
    print("The sample is model-written. It shows the commands at work, and is no benchmark.")
    with TemporaryDirectory() as scratch, chdir(scratch):
        for sample in files("count2query.demo").iterdir():
            if sample.name.endswith((".tsv", ".txt")):
                Path(sample.name).write_bytes(sample.read_bytes())
        for step in STEPS:
            print(f"\n$ count2query {step}", flush=True)
            dispatch(shlex.split(step))
