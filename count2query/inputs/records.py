"""Records with named fields: Python's own, Parquet's, and those that the JSON and markup readers find."""

import re
from collections import UserString
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import batched
from typing import IO, Any

from count2query.inputs.columns import ColumnChoice, text_cure
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import COLLECTION, Schema
from expander.errors import InputError, first_line

RECORDS_AT_ONCE = 2048
_is_bulk = re.compile(r".*binary|(?!.*string)\w+<").match  # of an Arrow type: bytes, or nested values with no text
_IF_ABSENT = {"count": "1", "grade": "1"}


def records_in(source: Any, schema: Schema = COLLECTION) -> Iterable[Any]:
    """A data frame or an Arrow table would iterate over its columns, and a dict over its keys."""
    if hasattr(source, "itertuples"):
        if "id" in schema.roles and "id" not in map(schema.role_of, map(str, source.columns)):
            source = _with_index(source, schema)
        return source.astype(object).where(source.notna(), None).to_dict("records")
    if hasattr(source, "with_format"):  # a Hugging Face data set, which may be set to give tensors
        if isinstance(source, Mapping):
            raise InputError(f"the data set has the splits {', '.join(source)}; give one, as in data['train']")
        return source.with_format(None)
    if hasattr(source, "__arrow_c_stream__") and not hasattr(source, "items"):  # Polars and DuckDB too
        return _arrow_records(source)
    return source.items() if hasattr(source, "items") else source


def _with_index(frame: Any, schema: Schema) -> Any:
    """The index holds the ids, unless it only counts the rows."""
    if frame.index.name is None and type(frame.index).__name__ == "RangeIndex":
        return frame
    name = frame.index.name if "id" in schema.named else "id"
    return frame if name is None or name in frame else frame.reset_index(names=name)


def _arrow_records(source: Any) -> Iterator[dict[str, Any]]:
    from pyarrow import RecordBatchReader

    for whole in RecordBatchReader.from_stream(source):
        for start in range(0, len(whole), RECORDS_AT_ONCE):
            rows = zip(*map(_python_values, whole.slice(start, RECORDS_AT_ONCE).columns), strict=True)
            yield from (dict(zip(whole.schema.names, row, strict=True)) for row in rows)


def _python_values(column: Any) -> list[Any]:
    try:
        return column.to_pylist()
    except ArithmeticError, KeyError, ValueError:  # a time that Python has no value for is spelled out, as no text
        return [UserString(column[i : i + 1].to_string(skip_new_lines=True).strip("[]")) for i in range(len(column))]


def read_objects(source: Iterable[Any], origin: Origin, schema: Schema) -> Iterator[Rows]:
    """Each item is a mapping with a file's column names, or a tuple in the order of a file with no header."""
    done = 0
    for batch in batched(_records(records_in(source, schema), schema), RECORDS_AT_ONCE, strict=False):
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
        elif hasattr(item, "_asdict") and (schema.named or schema.is_header(item._asdict())):
            yield item._asdict()
        elif number == 0 and schema.is_header(cell for cell in item if isinstance(cell, str)):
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


def from_mappings(records: Sequence[Any], numbers: Sequence[int], origin: Origin, schema: Schema) -> Rows:
    """Records may differ in their keys. Those that are alike are read together, and then put back in order."""
    alike: dict[tuple[Any, ...], list[int]] = {}
    for i, record in enumerate(records):
        if type(record) is not dict and not isinstance(record, Mapping):
            problem = f"is a {type(record).__name__}; give one object, with named fields, for each record"
            if isinstance(record, str) and not origin.path:
                problem = "is a str with no id; give a dict of texts by id, or number them with enumerate(texts)"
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
        inner = "" if "text" in schema.named else text_cure(schema, {str(key): [records[0][key]] for key in keys})
        raise origin.error(numbers[0], f"{error.with_flags}{inner or or_else}") from None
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
    from pyarrow import ArrowException, parquet

    if not file.seekable():
        raise InputError(f"{origin.name}: is Parquet, which cannot be read from a pipe; give the file")
    origin, first = origin._replace(unit="row"), 1
    try:
        table = parquet.ParquetFile(file)
        fields = list(table.schema_arrow)
        try:
            choice = ColumnChoice.of([field.name for field in fields], schema)
        except InputError as error:
            raise InputError(f"{origin.name}: {error.with_flags}") from None
        # A column with no role is looked at for text and labels, but vectors and images are not worth unpacking.
        used = [choice.names[column] for columns in choice.by_role.values() for column in columns]
        used += [path.partition(".")[0] for path in used]
        names = [own.name for own in fields if schema.keeps_records or own.name in used or not _is_bulk(str(own.type))]
        for batch in table.iter_batches(RECORDS_AT_ONCE, columns=names, use_threads=False):
            columns = [_python_values(batch[field.name]) if field.name in names else [] for field in fields]
            yield choice.to_rows(origin, range(first, first + len(batch)), columns.__getitem__)
            first += len(batch)
    except (ArrowException, OSError, UnicodeError) as error:
        raise InputError(f"{origin.name}: is not whole Parquet ({first_line(error)}); copy it again") from error
