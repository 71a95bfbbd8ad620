"""What a folder of shards, or an index, says of itself. It is written last, so it marks a whole folder."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass, fields
from pathlib import Path
from typing import Any

from expander import json_files
from expander.analysis import registry as analyzers
from expander.analysis.analyzer import Analyzer
from expander.errors import InputError, counted
from expander.long_queries import LongQueryRule

INDEX_MANIFEST = "count2query.json"
SHARDS_MANIFEST = "manifest.json"
EMPTY_PASSAGES = "empty.ndjson"  # beside the shards: the documents that they leave out
TABLE_FOLDER = "table"  # in both kinds of folder: a copy of the table


@dataclass(frozen=True)
class Totals:
    """`empty` counts the documents with no term, which are left out."""

    documents: int = 0
    empty: int = 0
    body_postings: int = 0
    exp_postings: int = 0

    def __add__(self, other: Totals) -> Totals:
        return Totals(*(mine + theirs for mine, theirs in zip(astuple(self), astuple(other), strict=True)))

    @property
    def postings_ratio(self) -> float:
        return 1 + self.exp_postings / max(self.body_postings, 1)

    def __str__(self) -> str:
        left_out = f"; {self.empty:,} empty, left out" if self.empty else ""
        passages = counted(self.documents, "passage")
        return f"{passages}, {self.postings_ratio:.2f}x the postings of plain BM25{left_out}"


@dataclass(frozen=True)
class ExpansionSettings:
    """All that decides how a document is expanded and scored."""

    analyzer: dict[str, Any]
    probe: dict[str, list[str]]  # words, and the terms that the analyzer gave them
    table: str  # the fingerprint of the table's files
    method: str
    scale: float
    gamma: float
    m: int
    store_text: bool
    long_queries: dict[str, float] | None = None  # the fields of the table's rule, if it has one
    # Only an index may have these.
    store_raw: bool = False
    passage_words: int = 0  # or 0 if documents are not cut
    passage_overlap: int = 0

    @property
    def long_query_rule(self) -> LongQueryRule | None:
        return LongQueryRule(**self.long_queries) if self.long_queries else None

    def checked_analyzer(self, place: Path) -> Analyzer:
        """The analyzer, provided that it still does what it did when the documents went through it."""
        analyzer = analyzers.restore(self.analyzer)
        for word, terms in self.probe.items():
            if (found := analyzer.terms(word)) != terms:
                raise InputError(
                    f"{place}: was built when {word!r} gave {' '.join(terms)!r}, and here it gives "
                    f"{' '.join(found)!r}; install the PyStemmer, regex or tokenizers release that built it, "
                    "or build it again"
                )
        return analyzer


@dataclass(frozen=True)
class Manifest:
    settings: ExpansionSettings
    totals: Totals
    files: dict[str, dict[str, int]]
    format_version: int
    # Only an index has these: terms that the table learned from passages, and that no passage holds any more. They may
    # still be in `exp`, but a query's term among them finds nothing, and nothing shows them.
    hidden_terms: Sequence[str] = ()

    def write(self, path: Path) -> None:
        content: dict[str, Any] = {"format_version": self.format_version, **asdict(self)}
        for field in fields(self.settings):  # so that shards keep to the keys of their format
            if content["settings"][field.name] == field.default:
                del content["settings"][field.name]
        if not self.hidden_terms:
            del content["hidden_terms"]
        json_files.write_object(path, {**content, "sha256": json_files.digest(content)})

    @classmethod
    def read(cls, path: Path, newest_version: int, made_by: str) -> Manifest:
        if not path.is_file():
            found = f"holds no {path.name}" if path.parent.is_dir() else "no such folder"
            raise InputError(f"{path.parent}: {found}; give a folder made by `{made_by}`")
        cure = f"copy the folder again, or run `{made_by}` again"
        content = json_files.read_object(path, cure)
        with json_files.reading(path, cure):
            json_files.check_version(path, content["format_version"], newest_version)
            if content.pop("sha256") != json_files.digest(content):
                raise InputError(f"{path}: was edited (its checksum differs); {cure}")
            settings, totals = ExpansionSettings(**content["settings"]), Totals(**content["totals"])
            return cls(settings, totals, content["files"], content["format_version"], content.get("hidden_terms", ()))
