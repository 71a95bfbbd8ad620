"""What a user may give as input: a file, a folder, `-`, a Lucene index, an ir_datasets id or Python records."""

import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from count2query.inputs import datasets, formats, lucene_index, records
from count2query.inputs.formats import FileSpan
from count2query.inputs.rows import HOLDS_HTML, Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError
from expander.paths import user_path

type Source = str | os.PathLike[str] | Iterable[Any]

# What data tools and repositories leave beside the shards.
_NOT_DATA = re.compile(r"[._].*|(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini", re.IGNORECASE)
_is_not_passages = re.compile(r"(^|/)(queries|topics|qrels)\.[^/]*$", re.IGNORECASE).search
_find_split = re.compile(r"(?<![a-z])(train|dev|val|test|eval)(ing|id|idation)?(?![a-z])", re.IGNORECASE).search
log = logging.getLogger("count2query")


@dataclass(frozen=True)
class Input:
    """A source that has been found, and the schema that it is read with."""

    name: str
    schema: Schema
    _read: Callable[[], Iterable[Rows]]
    paths: tuple[Path, ...] = ()  # its files, in order; none for standard input, an index, a data set or records
    is_text: bool = False  # so that it has an encoding
    dataset: Any = None  # ir_datasets' object
    _reported: set[str] = field(default_factory=set)  # columns, so that a second pass does not name them again

    @property
    def is_files(self) -> bool:
        """And so it can be read again, unlike a pipe."""
        return bool(self.paths) and all(path.is_file() for path in self.paths)

    def read(self) -> Iterator[Rows]:
        """All of it, in order."""
        left_out: dict[str, None] = {}
        totals: Counter[str] = Counter()
        for rows in self._first_of_each_id(self._read()) if self.schema.keep_first else self._read():
            for unit, limit in self.schema.limits.items():
                totals[unit] += rows.size if unit == "characters" else len(rows.lines)
                if totals[unit] > limit:
                    raise InputError(f"{self.name}: is over the limit of {limit:,} {unit}; use a part of it")
            left_out.update(dict.fromkeys(rows.left_out))
            if rows.lines:
                yield rows
        self.report_left_out(left_out)

    def report_left_out(self, names: Iterable[str]) -> None:
        new = [name for name in names if name not in self._reported]
        self._reported.update(new)
        if HOLDS_HTML in new:
            log.warning("%s: the text holds HTML, whose tags become words; to read it as HTML, give --html", self.name)
        if listed := ", ".join(repr(name[:30]) for name in new if name != HOLDS_HTML):
            cure = self.schema.offer("text", "; to use several columns, give {} for each")
            cure = "" if self.schema.kind == "pairs" else cure  # there, it is most often the negatives
            log.warning("%s: the text in column %s is left out%s", self.name, listed, cure)

    def empty_error(self) -> InputError:
        return InputError(f"{self.name}: holds no {self.schema.kind}; check that it is the right file")

    def _first_of_each_id(self, batches: Iterable[Rows]) -> Iterator[Rows]:
        seen: set[str] = set()
        repeats = 0
        for rows in batches:
            kept = []
            for row, value in enumerate(rows.ids()):
                if value not in seen:
                    seen.add(value)
                    kept.append(row)
            repeats += len(rows.lines) - len(kept)
            if repeats > max(10**6, 100 * len(seen)):
                raise InputError(f"{self.name}: is nearly all repeats of {len(seen):,} ids; check the id's column")
            yield rows if len(kept) == len(rows.lines) else rows.take(kept)
        if repeats:
            log.warning("%s: %s records repeat an earlier id, and are left out", self.name, f"{repeats:,}")


def resolve(source: Source | Input, schema: Schema) -> Input:
    """Find a source without reading it, so that a mistyped name fails before any work."""
    if isinstance(source, Input):
        return source
    if not isinstance(source, str | os.PathLike):
        origin = Origin("the records given", "record")
        return Input(origin.name, schema, lambda: records.read_objects(source, origin, schema))
    name = os.fspath(source)
    if source == "-":
        span = FileSpan("standard input", "-")
        return Input(span.name, schema, lambda: formats.read(span, schema), is_text=True)
    path = user_path(source)
    if not name or not path.exists():
        dataset = datasets.load(name, schema)
        return Input(name, schema, lambda: datasets.read(name, dataset, schema), dataset=dataset)
    if schema.kind == "passages" and lucene_index.is_index(path):
        return Input(name, schema, lambda: lucene_index.read(path, schema))

    skipped: list[Path] = []
    paths = tuple(_files_in(path, skipped))
    if len(paths) > 1:
        _refuse_mixtures([entry.relative_to(path).as_posix() for entry in paths], path, schema)
    if skipped:
        names = ", ".join(str(entry.relative_to(path)) for entry in sorted(skipped)[:5])
        log.info("%s: passing over %s%s", name, names, f" and {len(skipped) - 5:,} more" if skipped[5:] else "")
    return of_files(name, paths, schema)


def of_files(name: str, paths: tuple[Path, ...], schema: Schema) -> Input:
    def read() -> Iterator[Rows]:
        for path in paths:
            yield from formats.read(whole(path), schema)

    return Input(name, schema, read, paths, any(formats.is_text(path.name, schema) for path in paths))


def whole(path: Path) -> FileSpan:
    return FileSpan(str(path), str(path.absolute()))


def _refuse_mixtures(names: list[str], folder: Path, schema: Schema) -> None:
    """BEIR keeps its queries beside its passages, and each split's judgments in one folder, all with like columns."""
    if schema.kind == "passages" and (topics := next(filter(_is_not_passages, names), None)):
        raise InputError(f"{folder}: holds {topics} as well as passages; give the passages' own file or folder")
    by_split = {found[1].lower(): found.string for found in map(_find_split, names) if found}
    if len(by_split) > 1 and schema.kind not in ("passages", "topics"):
        listed = " and ".join(by_split.values())
        raise InputError(f"{folder}: holds the {schema.kind} of several splits, {listed}; give one split's file")


def _files_in(path: Path, skipped: list[Path]) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in path.walk(on_error=_raise):
        skipped += [folder / name for name in folders + names if _NOT_DATA.fullmatch(name)]
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        found += [folder / name for name in names if not _NOT_DATA.fullmatch(name)]
    if not found:
        raise InputError(f"{path}: this folder holds no data files; check the path")
    return [inner for entry in sorted(found) for inner in _files_in(entry, skipped)]  # an entry may link to a folder


def _raise(error: OSError) -> None:
    raise error
