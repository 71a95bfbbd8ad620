"""Records with named fields: Python's own, Parquet's, and those that the JSON and markup readers find."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import IO, Any

from count2query.inputs.columns import ColumnChoice
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from expander.errors import InputError, first_line

RECORDS_AT_ONCE = 2048
_IF_ABSENT = {"count": "1", "grade": "1"}


def read_objects(items: Iterable[Any], origin: Origin, schema: Schema) -> Iterator[Rows]:
    """Each item is a mapping with a file's column names, or a tuple in the order of a file with no header."""
    done = 0
    for batch in batched(_records(items, schema), RECORDS_AT_ONCE, strict=False):
        yield from_mappings(batch, range(done + 1, done + len(batch) + 1), origin, schema)
        done += len(batch)


def _records(items: Iterable[Any], schema: Schema) -> Iterator[Any]:
    header: Sequence[str] = ()
    for number, item in enumerate(items):
        if type(item) is dict or not isinstance(item, tuple | list):
            yield item
        elif len(item) == 2 and isinstance(item[1], Mapping):
            yield from _under_key(item[0], item[1], schema)
        elif len(item) == 2 and schema.kind == "exclusions" and isinstance(item[1], list | tuple | set | frozenset):
            yield from ({"qid": item[0], "docid": docid} for docid in item[1])
        elif hasattr(item, "_asdict") and _names_its_fields(item._asdict(), schema):
            yield item._asdict()
        elif number == 0 and set(schema.required) <= {schema.role_of(cell) for cell in item if isinstance(cell, str)}:
            header = item  # as `csv.reader` gives it
        elif schema.kind == "pairs" and not header and len(item) > 2 and _is_negative(item[2]):
            yield dict(zip(schema.positions[2], item, strict=False))
        else:
            names = header or schema.positions.get(len(item), ())
            yield dict(zip(names, item, strict=True)) if item and len(names) == len(item) else item


def _under_key(key: Any, value: Mapping[Any, Any], schema: Schema) -> Iterable[Mapping[Any, Any]]:
    """BEIR's dicts: {id: {"text": text}} for passages, and {topic: {passage: number}} for runs and judgments."""
    if schema.free_text:
        return [{schema.positions[2][0]: key, **value}]
    role = "grade" if "grade" in schema.roles else "score"
    return ({"qid": key, "docid": docid, role: number} for docid, number in value.items())


def _is_negative(third: Any) -> bool:
    """Whether a pair's third value is the text of a negative, and not a count or a label."""
    return isinstance(third, str) and len(third.split()) > 2


def _names_its_fields(named_tuple: Mapping[str, Any], schema: Schema) -> bool:
    return bool(schema.named) or set(schema.required) <= set(map(schema.role_of, named_tuple))


def from_mappings(records: Sequence[Any], numbers: Sequence[int], origin: Origin, schema: Schema) -> Rows:
    """Records may differ in their keys. Those that are alike are read together, and then put back in order."""
    alike: dict[tuple[Any, ...], list[int]] = {}
    for i, record in enumerate(records):
        if type(record) is not dict and not isinstance(record, Mapping):
            problem = f"is a {type(record).__name__}; give one object, with named fields, for each record"
            raise origin.error(numbers[i], problem)
        alike.setdefault(tuple(record), []).append(i)
    groups = [
        _from_alike([records[i] for i in indices], keys, [numbers[i] for i in indices], origin, schema)
        for keys, indices in alike.items()
    ]
    return groups[0] if len(groups) == 1 else _merged(groups)


def _from_alike(records: list[Any], keys: Sequence[Any], numbers: list[int], origin: Origin, schema: Schema) -> Rows:
    try:
        choice = ColumnChoice.of(list(map(str, keys)), schema)
    except InputError as error:
        may_be_by_id = "id" in schema.roles and len(records) == 1 and not any(map(schema.role_of, map(str, keys)))
        or_else = "; if its keys are the ids, write each with a tab and its text on a line" if may_be_by_id else ""
        raise origin.error(numbers[0], f"{error}{or_else}") from None
    return choice.to_rows(origin, numbers, lambda column: [record[keys[column]] for record in records])


def _merged(groups: list[Rows]) -> Rows:
    lines = [line for rows in groups for line in rows.lines]
    columns: dict[str, Sequence[str]] = {
        role: [cell for rows in groups for cell in rows.columns.get(role, [_IF_ABSENT.get(role, "")] * len(rows.lines))]
        for role in {role for rows in groups for role in rows.columns}
    }
    left_out = tuple(dict.fromkeys(name for rows in groups for name in rows.left_out))
    return Rows(groups[0].origin, lines, columns, left_out).take(sorted(range(len(lines)), key=lines.__getitem__))


def read_parquet(file: IO[bytes], origin: Origin, schema: Schema) -> Iterator[Rows]:
    from pyarrow import ArrowException, parquet, types

    if not file.seekable():
        raise InputError(f"{origin.name}: is Parquet, which cannot be read from a pipe; give the file")
    origin, first = origin._replace(unit="row"), 1
    try:
        table = parquet.ParquetFile(file)
        fields = list(table.schema_arrow)
        try:
            choice = ColumnChoice.of([field.name for field in fields], schema)
        except InputError as error:
            raise InputError(f"{origin.name}: {error}") from None
        # A column with no role is looked at for text and labels, but vectors and images are not worth unpacking.
        used = {column for columns in choice.by_role.values() for column in columns}
        is_bulk = [types.is_nested(field.type) or types.is_binary(field.type) for field in fields]
        names = {i: field.name for i, field in enumerate(fields) if i in used or not is_bulk[i] or schema.keeps_records}
        for batch in table.iter_batches(RECORDS_AT_ONCE, columns=list(names.values()), use_threads=False):
            values = batch.to_pydict()
            columns: list[Any] = [values[names[i]] if i in names else [] for i in range(len(fields))]
            yield choice.to_rows(origin, range(first, first + len(batch)), columns.__getitem__)
            first += len(batch)
    except (ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{origin.name}: is not whole Parquet ({first_line(error)}); copy it again") from error
