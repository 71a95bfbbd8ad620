"""JSON: an object on each line, or a document that is an array of objects, indented objects, or topics' objects."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import orjson

from count2query.inputs import records
from count2query.inputs.rows import Origin, Rows
from count2query.inputs.schemas import Schema
from count2query.inputs.text import Block, TextStream
from expander.errors import InputError, first_line

_is_by_topic = re.compile(r'\s*\{\s*"(?:[^"\\]|\\.)*"\s*:\s*\{').match
_is_indented = re.compile(r"\s*\{[^\n]*?(?<![}\s])[ \t\r]*\n").match
_MAX_DEPTH = 1024


def is_document(head: str, schema: Schema) -> bool:
    """Or else each line is a whole object."""
    return bool(head.lstrip().startswith("[") or _is_indented(head) or (not schema.free_text and _is_by_topic(head)))


def read_lines(stream: TextStream, schema: Schema) -> Iterator[Rows]:
    for block in filter(lambda block: block.lines, map(stream.filled, stream.blocks())):
        try:
            rows = _parsed(orjson.loads, block, stream.origin, schema)
        except InputError:  # Python's slower parser also reads NaN, which it writes, and whole numbers of any length
            rows = _parsed(json.loads, block, stream.origin, schema)
        stream.note_record()
        if schema.keeps_records:  # as written, since parsing rounds a very large number
            rows.columns.setdefault("record", list(map(str.strip, block.lines)))
        yield rows


def _parsed(parse: Callable[[str], Any], block: Block, origin: Origin, schema: Schema) -> Rows:
    objects: list[Any] = []
    try:
        objects.extend(map(parse, block.lines))
    except (ValueError, RecursionError) as error:
        problem = f"is not JSON ({getattr(error, 'msg', error)}); write one whole object on each line"
        raise origin.error(block.numbers[len(objects)], problem) from error
    return records.from_mappings(objects, block.numbers, origin, replace(schema, keeps_records=False))


def read_document(stream: TextStream, schema: Schema) -> Iterator[Rows]:
    return records.read_objects(_items(stream, schema), stream.origin._replace(unit="record"), schema)


def _items(stream: TextStream, schema: Schema) -> Iterator[Any]:
    """One at a time, since DPR's arrays are larger than most machines' memory."""
    import ijson

    source, count = ijson.from_iter(_encoded(stream)), 0
    if not schema.free_text and _is_by_topic(stream.head):  # as BEIR and ranx save runs and judgments
        items = ijson.kvitems(source, "", multiple_values=True)
    else:
        prefix = "item" if stream.head.lstrip().startswith("[") else ""
        items = ijson.items(source, prefix, multiple_values=True)
    try:
        for item in items:
            stream.note_record()
            count += 1
            yield item
    except (ijson.JSONError, UnicodeError) as error:
        cause = "NaN is no value in JSON" if "NaN" in str(error) else first_line(error)
        problem = f"is not JSON ({cause}); mend it, or write one whole object on each line"
        raise InputError(f"{stream.origin.name}, record {count + 1}: {problem}") from error


def _encoded(stream: TextStream) -> Iterator[bytes]:
    for chunk in filter(None, stream.chunks):
        # The parser names each value by its whole path, so deep nesting would take quadratic memory.
        if chunk.count("[") + chunk.count("{") - chunk.count("]") - chunk.count("}") > _MAX_DEPTH:
            raise InputError(f"{stream.origin.name}: is nested over the limit of {_MAX_DEPTH:,} levels; flatten it")
        yield chunk.encode()
