"""A table's folder, on disk or on the Hugging Face Hub."""

import re
from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from expander import analyzers, json_files, votes_files
from expander.errors import InputError, first_line
from expander.ranked import files as ranked_files
from expander.ranked.model import Ranked
from expander.table import Table
from expander.vectors import Example, restemmed_words
from expander.votes_files import CANDIDATES, CURE
from expander.weighting import Recipe, Weighting

CONFIG = "config.json"
EXAMPLES = "examples.jsonl"
ROWS = "table.jsonl.gz"
# A ranked table has no file called ROWS, so that even a reader that ignores the version cannot misread it.
RANKED_ROWS = "votes.jsonl.gz"
FILES = (CONFIG, EXAMPLES, CANDIDATES, ROWS, RANKED_ROWS, ranked_files.MODEL, ranked_files.STATISTICS)
FILE_PATTERN = "|".join(map(re.escape, FILES))
RECIPE_VERSION, RANKED_VERSION = 1, 2
# Under `stats`, this key marks a table as ours. Other writers' key names are unknown, so none is read.
_SEAL = "count2query_sha256"


def locate(source: str | PathLike[str]) -> Path:
    """The folder that holds the table, downloading it first if it is on the Hub."""
    if not str(source).startswith("hf:/"):
        return Path(source).expanduser()
    from huggingface_hub import snapshot_download

    parts = Path(source).parts[1:]
    if len(parts) < 2 or ".." in parts:
        raise InputError(f"{source}: is not of the form hf://owner/repo/folder")
    folder = Path(*parts[2:])
    try:
        # By name, because published folders also hold a script that must not be fetched.
        wanted = [(folder / name).as_posix() for name in FILES]
        return Path(snapshot_download("/".join(parts[:2]), allow_patterns=wanted)) / folder
    except Exception as error:  # the Hub's errors share no base with its HTTP client's
        raise InputError(
            f"{source}: cannot be downloaded ({first_line(error)}); check the name and the network, or give a folder"
        ) from error


def read(folder: Path) -> Table:
    """The table in a folder, with its test vectors still unchecked."""
    if not (folder / CONFIG).is_file():
        raise InputError(
            f"{folder}: holds no {CONFIG}, so it is not a table; give a folder made by `count2query train`"
        )
    config = json_files.read_object(folder / CONFIG, CURE)
    with json_files.reading(folder / CONFIG, CURE):
        json_files.check_version(folder / CONFIG, config["format_version"], RANKED_VERSION)
        ours = isinstance(config["stats"], dict) and _SEAL in config["stats"]
        if ours and config["stats"].pop(_SEAL) != _seal(folder, config):
            raise InputError(f"{folder}: was edited or cut short after training (its checksum differs); {CURE}")
        examples = json_files.read_lines(folder / EXAMPLES, Example.parse, CURE)
        if not examples:
            raise InputError(f"{folder / EXAMPLES}: holds no test vectors; {CURE}")
        analyzer = analyzers.restore(config["unit"]) if ours else _analyzer_shown_by(examples)
        weighting: Weighting
        if config["format_version"] != RANKED_VERSION:
            votes, weighting = votes_files.read(folder / ROWS), Recipe(config["expansion"]["m"]) if ours else Recipe()
        elif ours:
            votes, weighting = ranked_files.read(folder, votes_files.read(folder / RANKED_ROWS), config)
        else:
            raise ValueError("it has a ranked table's version and no checksum")
        if ours:
            votes = replace(votes, alpha=config["background"]["alpha"], beta=config["expansion"]["beta"])
    table = Table(analyzer, votes, weighting, examples, config["stats"] if ours else {})
    if ours or analyzer.name != "wordpiece":  # otherwise the files lack the tokenizer, and a copy must add it
        table.files.update({path.name: path.read_bytes() for path in _files_in(folder)})
    return table


def write(table: Table, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in table.files.items():
        (folder / name).write_bytes(content)
    if table.files:
        return
    weighting, version, rows = table.weighting, RECIPE_VERSION, ROWS
    expansion = {"method": weighting.method, "m": weighting.new_terms, "beta": table.votes.beta}
    if isinstance(weighting, Ranked):
        version, rows, expansion["budget"] = RANKED_VERSION, RANKED_ROWS, weighting.budget
        ranked_files.write(weighting, table.votes, folder)
    votes_files.write(table.votes, folder / rows)
    json_files.write_lines(folder / EXAMPLES, (example._asdict() for example in table.examples))
    config = {
        "format_version": version,
        "unit": table.analyzer.describe(),
        "table": {"rows": table.votes.rows, "entries": len(table.votes.targets)},
        "background": {"alpha": table.votes.alpha},
        "expansion": expansion,
        "scoring": {"scale": weighting.scale, "gamma": weighting.gamma},
        "stats": table.stats,
    }
    json_files.write_object(folder / CONFIG, {**config, "stats": {**table.stats, _SEAL: _seal(folder, config)}})


def fingerprint(folder: Path) -> str:
    return json_files.digest({path.name: json_files.file_digest(path) for path in _files_in(folder)})


def _files_in(folder: Path) -> list[Path]:
    return [folder / name for name in FILES if (folder / name).exists()]


def _seal(folder: Path, config: dict[str, Any]) -> str:
    others = {path.name: json_files.file_digest(path) for path in _files_in(folder) if path.name != CONFIG}
    return json_files.digest([config, others])


def _analyzer_shown_by(examples: Sequence[Example]) -> analyzers.Analyzer:
    # Only word pieces hold anything but word characters. Deciding that first spares the others a download.
    words = analyzers.Words()
    if any(unit.startswith("##") or not words.terms(unit) for example in examples for unit in example.units):
        return analyzers.make("wordpiece")
    return max(
        (words, analyzers.Stems()),
        key=lambda analyzer: sum(restemmed_words(analyzer, example) is not None for example in examples),
    )
