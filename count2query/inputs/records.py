"""Records with named fields: JSONL, Parquet, and Python's own."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from numbers import Integral
from typing import Any

import orjson

from count2query.inputs.delimited import filled
from count2query.inputs.lines import Block
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError, first_line

_RECORDS_AT_ONCE = 2048
_NUMERIC = ("count", "grade", "rank", "score")
_ABSENT = {"title": "", "count": "1", "grade": "1"}


def read_jsonl(blocks: Iterable[Block], origin: Origin, schema: Schema) -> Iterator[Rows]:
    for block in blocks:
        numbers, lines = filled(block)
        records = []
        for number, line in zip(numbers, lines, strict=True):
            try:
                records.append(orjson.loads(line))
            except orjson.JSONDecodeError as error:
                if line.lstrip().startswith("["):
                    raise origin.error(
                        number, "starts a JSON array; convert it to JSONL, as with `jq -c '.[]'`"
                    ) from error
                raise origin.error(number, f"is not JSON ({error.msg}); write one whole object on each line") from error
        yield from _from_mappings(records, numbers, origin, schema)


def read_objects(items: Iterable[Any], origin: Origin, schema: Schema) -> Iterator[Rows]:
    """Each item is a mapping with a file's column names, or a tuple in the order of a file with no header."""
    for batch in batched(enumerate(items, 1), _RECORDS_AT_ONCE):
        records = [
            dict(
                zip((schema.roles[role][0][0] if role else "" for role in schema.unnamed[len(item)]), item, strict=True)
            )
            if isinstance(item, tuple | list) and len(item) in schema.unnamed
            else item
            for _, item in batch
        ]
        yield from _from_mappings(records, range(batch[0][0], batch[-1][0] + 1), origin, schema)


def _from_mappings(records: list[Any], numbers: Sequence[int], origin: Origin, schema: Schema) -> Iterator[Rows]:
    resolved: dict[tuple[str, ...], dict[str, str]] = {}
    keys = []
    for number, record in zip(numbers, records, strict=True):
        if type(record) is not dict and not isinstance(record, Mapping):
            raise origin.error(
                number, f"is a {type(record).__name__}; give one object, with named fields, for each record"
            )
        if (names := tuple(record)) not in resolved:
            try:
                resolved[names] = {role: names[i] for role, i in schema.resolve(list(map(str, names))).items()}
            except InputError as error:
                raise origin.error(number, error) from None
        keys.append(resolved[names])
    columns = {
        role: [
            record[key[role]] if role in key else _ABSENT.get(role) for record, key in zip(records, keys, strict=True)
        ]
        for role in set().union(*resolved.values())
    }
    if records:
        yield _as_text(origin, numbers, columns)


def read_parquet(origin: Origin, schema: Schema) -> Iterator[Rows]:
    from pyarrow import ArrowException, parquet

    origin, first = origin._replace(unit="row"), 1
    try:
        with parquet.ParquetFile(origin.path) as file:
            names = file.schema_arrow.names
            try:
                wanted = {role: names[i] for role, i in schema.resolve(names).items()}
            except InputError as error:
                raise InputError(f"{origin.name}: {error}") from None
            for batch in file.iter_batches(_RECORDS_AT_ONCE, columns=list(set(wanted.values())), use_threads=False):
                columns = {role: batch[name].to_pylist() for role, name in wanted.items()}
                yield _as_text(origin, range(first, first + len(batch)), columns)
                first += len(batch)
    except (ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{origin.name}: is not whole Parquet ({first_line(error)}); copy it again") from error


def _as_text(origin: Origin, numbers: Sequence[int], columns: dict[str, list[Any]]) -> Rows:
    """Whole numbers are spelled out. A fraction is no id, since its spelling is already lost."""
    for role, values in columns.items():
        if set(map(type, values)) == {str}:
            continue
        for row, value in enumerate(values):
            if value is None:
                values[row] = ""
            elif isinstance(value, str | Integral) and not isinstance(value, bool):
                values[row] = str(value)
            elif role in _NUMERIC and hasattr(value, "__float__"):
                values[row] = repr(float(value))
            else:
                raise origin.error(numbers[row], f"the {role} is a {type(value).__name__}; write it as a string")
    return Rows(origin, numbers, dict(columns))
