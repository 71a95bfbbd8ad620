"""The flags that say how to read a command's files. Each is applied to a file, or refused."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypedDict

import numpy as np

from count2query.inputs.columns import NO_COLUMN
from count2query.inputs.formats import FORMATS, PARQUET
from count2query.inputs.schemas import Schema
from count2query.inputs.sources import Input, Source, resolve
from count2query.output.runs import falling_scores
from expander.errors import InputError
from lucene_fields.hits import Hits

type ColumnNames = str | int | Sequence[str | int] | None

_MAIN_FLAGS = {
    "id": "--id-column",
    "text": "--text-column",
    "format": "--format",
    "header": "--header",
    "keep_first": "--keep-first",
}


class ReadKeywords(TypedDict, total=False):
    """The fields of `ReadOptions`, as every command's function takes them."""

    id_column: str | int | None
    text_column: ColumnNames
    no_title: bool
    format: str | None
    header: bool | None
    keep_first: bool
    encoding: str | None
    escape_ids: bool


@dataclass
class ReadOptions:
    """`encoding` and `escape_ids` are for all of a command's files. The rest are for its main one."""

    id_column: str | int | None = None
    text_column: ColumnNames = None
    no_title: bool = False
    format: str | None = None
    header: bool | None = None
    keep_first: bool = False
    encoding: str | None = None
    escape_ids: bool = False
    _used: set[str] = field(default_factory=set, init=False)

    def main(self, source: Source, schema: Schema, **columns: tuple[str, ColumnNames]) -> Input:
        """The collection, or if the command has none, its topics or its pairs."""
        if self.format not in (None, PARQUET, *FORMATS):
            raise InputError(f"there is no format {self.format!r}; choose one of {', '.join([*FORMATS, PARQUET])}")
        schema = replace(schema, format=self.format, header=self.header, flags=_MAIN_FLAGS)
        if self.text_column is not None and columns.get("text", ("", None))[1] is not None:
            raise InputError(f"--text-column and {columns['text'][0]} name the same column; give one of them")
        if self.text_column is not None or "text" not in columns:
            columns["text"] = "--text-column", self.text_column
            self._used.add("text_column")
        if "title" in schema.roles:
            columns["title"] = "--no-title", NO_COLUMN if self.no_title else None
            self._used.add("no_title")
        if "id" in schema.roles:
            columns["id"] = "--id-column", self.id_column
            schema = replace(schema, keep_first=self.keep_first)
            self._used |= {"id_column", "keep_first"}
        found = self.other(source, schema, **columns)
        if found.paths or found.is_text:
            self._used |= {"format", "header"}
        return found

    def other(self, source: Source, schema: Schema, **columns: tuple[str, ColumnNames]) -> Input:
        """`columns` gives, for a role, the flag that names its column and that flag's value."""
        found = self._resolve(source, schema, "--encoding", self.encoding, columns)
        if found.is_text:
            self._used.add("encoding")
        return found

    def run(self, source: Source, schema: Schema, encoding: str | None) -> Input:
        """Programs write runs, so the encoding of the user's own files does not apply to them."""
        if isinstance(source, Mapping):
            source = {qid: _scores_by_id(hits) for qid, hits in source.items()}
        found = self._resolve(source, schema, "--run-encoding", encoding, {})
        if encoding is not None and not found.is_text:
            raise InputError(f"{found.name}: is not a text file; leave out --run-encoding")
        return found

    def refuse_unused(self) -> None:
        """Call this once all the files are resolved."""
        for name in ReadKeywords.__annotations__:
            if name not in self._used and getattr(self, name) is not getattr(ReadOptions, name):
                raise InputError(f"--{name.replace('_', '-')} applies to none of the inputs given; leave it out")

    def _resolve(
        self, source: Source, schema: Schema, encoding_flag: str, encoding: str | None,
        columns: dict[str, tuple[str, ColumnNames]],
    ) -> Input:  # fmt: skip
        if schema.kind != "pairs":
            self._used.add("escape_ids")
        settings: dict[str, Any] = {
            "named": {role: _listed(names) for role, (_, names) in columns.items() if names not in (None, [], ())},
            "flags": {**schema.flags, **{role: flag for role, (flag, _) in columns.items()}, "encoding": encoding_flag},
            "encoding": _codec_name(encoding or "utf-8"),
            "escape_ids": self.escape_ids,
        }
        return resolve(source, replace(schema, **settings))


def _scores_by_id(hits: Any) -> Any:
    """A searcher's hits, Pyserini's too, get the scores that a run file would give them, so ties keep their order."""
    if isinstance(hits, Hits):
        ids, scores = hits.docids, hits.scores
    elif isinstance(hits, Sequence) and all(hasattr(hit, "docid") for hit in hits):
        ids, scores = [hit.docid for hit in hits], np.array([hit.score for hit in hits])
    else:
        return hits
    return dict(zip(ids, falling_scores(scores).tolist(), strict=True)) if ids else {}


def _listed(names: ColumnNames) -> list[str]:
    return [str(names)] if isinstance(names, str | int) else list(map(str, names or ()))


def _codec_name(encoding: str) -> str:
    try:
        "a".encode(encoding)  # refuses codecs that are not for text, too
    except (LookupError, ValueError) as error:
        raise InputError(f"there is no encoding {encoding!r}; give one such as utf-8, utf-16 or cp1252") from error
    return codecs.lookup(encoding).name
