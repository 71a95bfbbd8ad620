"""What a user may give as input: a file, a folder, `-`, an ir_datasets id or Python records."""

import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from count2query.inputs import datasets, files, records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError

type Source = str | os.PathLike[str] | Iterable[Any]

# What data tools and repositories leave beside the shards.
_NOT_DATA = re.compile(r"[._].*|(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini", re.IGNORECASE)


@dataclass(frozen=True)
class Input:
    """A source that has been found, and the schema that it is read with."""

    name: str
    schema: Schema
    paths: list[Path]  # its files, in order; none if it is standard input, a data set or Python records
    read: Callable[[], Iterator[Rows]]

    def empty_error(self) -> InputError:
        return InputError(f"{self.name}: holds no {self.schema.kind}; check that it is the right file")


def resolve(source: Source | Input, schema: Schema) -> Input:
    """Find a source without reading it, so that a mistyped name fails before any work."""
    if isinstance(source, Input):
        return source
    if not isinstance(source, str | os.PathLike):
        origin = Origin("the records given", "record")
        return Input(origin.name, schema, [], lambda: records.read_objects(_items(source), origin, schema))
    name = os.fspath(source)
    if source == "-":
        return Input(name, schema, [], lambda: files.read(files.Span("-", "-"), schema))
    path = Path(source).expanduser()
    if not name or not path.exists():
        dataset = datasets.load(name, schema)
        return Input(name, schema, [], lambda: datasets.read(name, dataset, schema))
    paths = _files_in(path)
    return Input(name, schema, paths, lambda: (rows for path in paths for rows in files.read(whole(path), schema)))


def whole(path: Path) -> files.Span:
    return files.Span(str(path), str(path.absolute()))


def _files_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in path.walk(on_error=_raise):
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        found += [folder / name for name in names if not _NOT_DATA.fullmatch(name)]
    if not found:
        raise InputError(f"{path}: this folder holds no data files; check the path")
    return [inner for entry in sorted(found) for inner in _files_in(entry)]  # an entry may link to a folder


def _items(source: Any) -> Iterable[Any]:
    """A data frame would iterate over its columns, and a dict over its keys."""
    if hasattr(source, "itertuples"):
        return source.astype(object).where(source.notna(), None).to_dict("records")
    if hasattr(source, "iter_rows"):
        return source.iter_rows(named=True)
    return source.items() if hasattr(source, "items") else source


def _raise(error: OSError) -> None:
    raise error
