"""What a user may give as input: a file, a folder, `-`, an ir_datasets id or Python records."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from count2query.formats import datasets, files, records
from count2query.formats.rows import Origin, Rows
from count2query.formats.schemas import Schema
from expander.errors import InputError

type Source = str | os.PathLike[str] | Iterable[Any]

# What data tools and repositories leave beside the shards.
_NOT_DATA = re.compile(r"[._].*|(readme|licen[cs]e)(\.\w+)?|thumbs\.db|desktop\.ini", re.IGNORECASE)


def name_of(source: Source) -> str:
    return os.fspath(source) if isinstance(source, str | os.PathLike) else "the records given"


def paths(source: Source, schema: Schema) -> list[Path]:
    """The files behind a source, in order; none if it is standard input, a data set or Python records."""
    if not isinstance(source, str | os.PathLike) or source == "-":
        return []
    path = Path(source).expanduser()
    if not os.fspath(source) or not path.exists():
        datasets.load(os.fspath(source), schema)  # so that a mistyped name fails before any work
        return []
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in path.walk(on_error=_raise):
        folders[:] = [name for name in folders if not _NOT_DATA.fullmatch(name)]
        found += [folder / name for name in names if not _NOT_DATA.fullmatch(name)]
    if not found:
        raise InputError(f"{path}: this folder holds no data files; check the path")
    return [inner for entry in sorted(found) for inner in (paths(entry, schema) if entry.is_dir() else [entry])]


def whole(path: Path) -> files.Span:
    return files.Span(str(path), str(path.absolute()))


def read(source: Source, schema: Schema) -> Iterator[Rows]:
    if found := paths(source, schema):
        for path in found:
            yield from files.read(whole(path), schema)
    elif not isinstance(source, str | os.PathLike):
        yield from records.read_objects(_items(source), Origin(name_of(source), "record"), schema)
    elif source == "-":
        yield from files.read(files.Span("-", "-"), schema)
    else:
        yield from datasets.read(os.fspath(source), schema)


def _items(source: Any) -> Iterable[Any]:
    """A data frame would iterate over its columns, and a dict over its keys."""
    if hasattr(source, "itertuples"):
        return source.astype(object).where(source.notna(), None).to_dict("records")
    if hasattr(source, "iter_rows"):
        return source.iter_rows(named=True)
    return source.items() if hasattr(source, "items") else source


def nothing_in(source: Source, schema: Schema) -> InputError:
    return InputError(f"{name_of(source)}: holds no {schema.kind}; check that it is the right file")


def _raise(error: OSError) -> None:
    raise error
