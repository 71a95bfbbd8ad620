"""The small JSON files of tables and indexes: bounded, checksummed, and blamed by line when wrong."""

import gzip
import hashlib
import io
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson

from expander.errors import InputError, first_line

MAX_FILE_BYTES = 256 << 20  # unpacked; some 20 times the published stem table
# Of lines in a file, and of values in one piece of JSON. Parsed, three bytes such as `[],` take sixty.
_MAX_ITEMS = 4_000_000
_DAMAGE = (ValueError, KeyError, IndexError, TypeError, AttributeError, OverflowError, EOFError, zlib.error, OSError)


@contextmanager
def reading(place: object, cure: str) -> Iterator[None]:
    """Turn whatever a malformed file causes into one line that names it."""
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        raise _damaged(place, error, cure) from error


def _damaged(place: object, error: Exception, cure: str) -> InputError:
    cause = f"no {error}" if isinstance(error, KeyError) else getattr(error, "strerror", None) or first_line(error)
    return InputError(f"{place}: cannot be read ({cause}); {cure}")


def _read(path: Path) -> bytes:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        data = file.read(MAX_FILE_BYTES + 1)
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: is over the limit of {MAX_FILE_BYTES >> 20} MiB; train with a higher --min-count")
    return data.removeprefix(b"\xef\xbb\xbf")


def _parse(data: bytes) -> Any:
    if len(data) > _MAX_ITEMS and data.count(b",") > _MAX_ITEMS:
        raise ValueError(f"it is over the limit of {_MAX_ITEMS:,} values")
    return orjson.loads(data)


def read_object(path: Path, cure: str) -> dict[str, Any]:
    with reading(path, cure):
        return {**_parse(_read(path))}


def read_lines[T](path: Path, parse: Callable[[Any], T], cure: str) -> list[T]:
    with reading(path, cure):
        data = _read(path)
        if data.count(b"\n") > _MAX_ITEMS:
            raise ValueError(f"it is over the limit of {_MAX_ITEMS:,} lines")
    parsed = []
    for number, line in enumerate(io.BytesIO(data), 1):
        try:
            if not line.isspace():
                parsed.append(parse(_parse(line)))
        except _DAMAGE as error:
            raise _damaged(f"{path}, line {number}", error, cure) from error
    return parsed


def write_object(path: Path, content: dict[str, Any]) -> None:
    path.write_bytes(orjson.dumps(content, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))


def write_lines(path: Path, records: Iterable[Any]) -> None:
    data = b"".join(orjson.dumps(record, option=orjson.OPT_APPEND_NEWLINE) for record in records)
    path.write_bytes(gzip.compress(data, 4, mtime=0) if path.suffix == ".gz" else data)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(content: Any) -> str:
    return hashlib.sha256(orjson.dumps(content, option=orjson.OPT_SORT_KEYS)).hexdigest()


def check_version(path: Path, version: object, newest: int) -> None:
    if isinstance(version, int | float) and version > newest:
        raise InputError(
            f"{path}: has format version {version}, and this release reads up to {newest}; upgrade count2query"
        )
