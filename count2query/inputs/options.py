"""The flags that say how to read a command's files. Each is applied to a file, or refused."""

import codecs
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypedDict, Unpack

import numpy as np

from count2query.inputs.columns import NO_COLUMN
from count2query.inputs.formats import FORMATS, PARQUET
from count2query.inputs.schemas import Schema
from count2query.inputs.sources import Input, Source, resolve
from count2query.output.runs import falling_scores
from expander.errors import InputError
from lucene_fields.hits import Hits

type ColumnNames = str | int | Sequence[str | int] | None

_MAIN_FLAGS = {name: "--" + name.replace("_", "-") for name in ("format", "header", "keep_first")}


class ReadKeywords(TypedDict, total=False):
    """`encoding` and `escape_ids` are for all of a command's files. The rest are for its main one."""

    id_column: str | int | None
    text_column: ColumnNames
    no_title: bool
    format: str | None
    header: bool | None
    keep_first: bool
    html: bool
    encoding: str | None
    escape_ids: bool


class ReadOptions:
    def __init__(self, **given: Unpack[ReadKeywords]) -> None:
        if unknown := given.keys() - ReadKeywords.__annotations__.keys():
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        self._given = given
        # A switch that is off asks for nothing, but `header=False` says that there is no header.
        self._unused = {name for name, value in given.items() if value is not None}
        self._unused -= {name for name, value in given.items() if value is False and name != "header"}

    def main(self, source: Source, schema: Schema, **columns: tuple[str, ColumnNames]) -> Input:
        """The collection, or if the command has none, its topics or its pairs."""
        format, text_column = self._given.get("format"), self._given.get("text_column")
        if format not in (None, PARQUET, *FORMATS):
            raise InputError(f"there is no format {format!r}; choose one of {', '.join([*FORMATS, PARQUET])}")
        schema = replace(schema, format=format, header=self._given.get("header"), flags=_MAIN_FLAGS)
        if text_column is not None and columns.get("text", ("", None))[1] is not None:
            raise InputError(f"--text-column and {columns['text'][0]} name the same column; give one of them")
        if text_column is not None or "text" not in columns:
            columns["text"] = "--text-column", self._use("text_column")
        if "title" in schema.roles:
            columns["title"] = "--no-title", NO_COLUMN if self._use("no_title") else None
            schema = replace(schema, html=bool(self._use("html")), flags={**schema.flags, "html": "--html"})
        if "id" in schema.roles:
            columns["id"] = "--id-column", self._use("id_column")
            schema = replace(schema, keep_first=bool(self._use("keep_first")))
        found = self.other(source, schema, **columns)
        if found.paths or found.is_text:
            self._unused -= {"format", "header"}
        return found

    def other(self, source: Source, schema: Schema, **columns: tuple[str, ColumnNames]) -> Input:
        """`columns` gives, for a role, the flag that names its column and that flag's value."""
        found = self._resolve(source, schema, "--encoding", self._given.get("encoding"), columns)
        if found.is_text:
            self._use("encoding")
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
        if self._unused:
            raise InputError(
                f"--{min(self._unused).replace('_', '-')} applies to none of the inputs given; leave it out"
            )

    def _use(self, name: str) -> Any:
        self._unused.discard(name)
        return self._given.get(name)

    def _resolve(
        self, source: Source, schema: Schema, encoding_flag: str, encoding: str | None,
        columns: dict[str, tuple[str, ColumnNames]],
    ) -> Input:  # fmt: skip
        settings: dict[str, Any] = {
            "named": {role: _listed(names) for role, (_, names) in columns.items() if names not in (None, [], ())},
            "flags": {**schema.flags, **{role: flag for role, (flag, _) in columns.items()}, "encoding": encoding_flag},
            "encoding": _codec_name(encoding or "utf-8"),
            "escape_ids": schema.kind != "pairs" and bool(self._use("escape_ids")),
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
