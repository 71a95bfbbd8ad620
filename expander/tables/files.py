"""Read and write a table's folder. The method that the table names reads and writes its own files."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from expander import json_files
from expander.analysis import registry as analyzers
from expander.analysis.analyzer import Analyzer
from expander.errors import InputError
from expander.manifest import TABLE_FOLDER
from expander.methods.counts.method import ROWS, CountsMethod
from expander.methods.method import Method
from expander.methods.registry import METHODS
from expander.methods.votes_files import CURE
from expander.tables.verification import Example, restemmed_words

CONFIG = "config.json"
EXAMPLES = "examples.jsonl"
FILE_NAMES = sorted({CONFIG, EXAMPLES, *(name for method in METHODS.values() for name in method.file_names)})
FILE_PATTERN = "|".join(map(re.escape, FILE_NAMES))
_NEWEST_FORMAT = max(method.format_version for method in METHODS.values())
_PUBLISHED_KEYS = {"unit", "table", "background", "expansion", "scoring", "stats"}
# Under `stats`, this key marks a table as ours. Other writers' key names are unknown, so none is read.
_CHECKSUM = "count2query_sha256"


@dataclass(frozen=True, eq=False)
class TableContents:
    analyzer: Analyzer
    method: Method = field(repr=False)
    examples: Sequence[Example] = field(default=(), repr=False)
    stats: dict[str, Any] = field(default_factory=dict)
    # The files that it was read from, so that a copy is quick and exact.
    files: dict[str, bytes] = field(default_factory=dict, repr=False)


def read(folder: Path) -> TableContents:
    """The table in a folder, with its test vectors still unchecked."""
    if not (folder / CONFIG).is_file():
        inner = folder / TABLE_FOLDER
        cure = f"give its table, {inner}" if (inner / CONFIG).is_file() else "give a folder made by `count2query train`"
        raise InputError(f"{folder}: holds no {CONFIG}, so it is not a table; {cure}")
    config = json_files.read_object(folder / CONFIG, CURE)
    with json_files.reading(folder / CONFIG, CURE):
        is_ours = isinstance(config.get("stats"), dict) and _CHECKSUM in config["stats"]
        # What another program means by its format_version is unknown, so its files and keys say what it is.
        if not is_ours and (folder / ROWS).exists() and config.keys() >= _PUBLISHED_KEYS:
            return _read_published(folder)
        json_files.check_version(folder / CONFIG, config["format_version"], _NEWEST_FORMAT)
        if not is_ours:
            raise ValueError(f"it has no checksum of ours, nor the published keys and {ROWS}")
        return _read_ours(folder, config)


def _read_ours(folder: Path, config: dict[str, Any]) -> TableContents:
    if config["stats"].pop(_CHECKSUM) != _checksum(folder, config):
        raise InputError(f"{folder}: was edited or cut short after training (its checksum differs); {CURE}")
    method = METHODS[config["expansion"]["method"]].read(folder, config)
    analyzer = analyzers.restore(config["unit"])
    return TableContents(analyzer, method, _read_examples(folder), config["stats"], _read_files(folder))


def _read_published(folder: Path) -> TableContents:
    """Another program's table. Only its test vectors show which analyzer it uses."""
    examples = _read_examples(folder)
    analyzer = _analyzer_shown_by(examples)
    # Its files lack an analyzer's parameters, so a copy of such a table is written anew, with them.
    files = {} if analyzer.parameters else _read_files(folder)
    method = CountsMethod.read(folder, None)
    if not method.votes.rows:
        raise InputError(f"{folder / ROWS}: holds no rows; {CURE}")
    return TableContents(analyzer, method, examples, files=files)


def write(table: TableContents, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    if table.files:
        for name, content in table.files.items():
            (folder / name).write_bytes(content)
        return
    method, votes = table.method, table.method.votes
    method.write(folder)
    json_files.write_lines(folder / EXAMPLES, (example._asdict() for example in table.examples))
    rule = {"long_queries": method.long_queries._asdict()} if method.long_queries else {}
    config = {
        "format_version": method.format_version,
        "unit": table.analyzer.describe(),
        "table": method.size,
        "background": {"alpha": votes.alpha},
        "expansion": {"method": method.name, "m": method.new_terms, "beta": votes.beta, **method.settings},
        "scoring": {"scale": method.scale, "gamma": method.gamma, **rule},
        "stats": table.stats,
    }
    stats = {**table.stats, _CHECKSUM: _checksum(folder, config)}
    json_files.write_object(folder / CONFIG, {**config, "stats": stats})


def fingerprint(folder: Path) -> str:
    return json_files.digest({path.name: json_files.file_digest(path) for path in _paths_in(folder)})


def _checksum(folder: Path, config: dict[str, Any]) -> str:
    others = {path.name: json_files.file_digest(path) for path in _paths_in(folder) if path.name != CONFIG}
    return json_files.digest([config, others])


def _paths_in(folder: Path) -> list[Path]:
    return [folder / name for name in FILE_NAMES if (folder / name).exists()]


def _read_files(folder: Path) -> dict[str, bytes]:
    return {path.name: path.read_bytes() for path in _paths_in(folder)}


def _read_examples(folder: Path) -> list[Example]:
    examples = json_files.read_lines(folder / EXAMPLES, Example.parse, CURE)
    if not examples:
        raise InputError(f"{folder / EXAMPLES}: holds no test vectors; {CURE}")
    return examples


def _analyzer_shown_by(examples: Sequence[Example]) -> Analyzer:
    # Only word pieces hold anything but word characters. Deciding that first spares the others a download.
    words = analyzers.make("words")
    if any(unit.startswith("##") or not words.terms(unit) for example in examples for unit in example.units):
        return analyzers.make("wordpiece")
    return max(
        (words, analyzers.make("stem")),
        key=lambda analyzer: sum(restemmed_words(analyzer, example) is not None for example in examples),
    )
