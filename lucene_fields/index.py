"""The one owner of an index folder: Lucene's files, the posting files, their manifest, and a copy of the table."""

import logging
import math
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST, TABLE_FOLDER, ExpansionSettings, Manifest, Totals
from expander.methods.counts.method import CountsMethod
from expander.methods.method import Method
from expander.paths import copy_files, link
from expander.tables import files as table_files
from expander.tables.table import Table
from lucene_fields import checksums, conversion
from lucene_fields.held_files import HeldFiles
from lucene_fields.reader import IndexReader
from lucene_fields.runtime import jvm
from lucene_fields.runtime.exceptions import DAMAGED
from lucene_fields.search import layout, rewriting
from lucene_fields.search.engine import Engine
from lucene_fields.snapshot import IndexSnapshot

FORMAT_VERSION = 3
MAX_DOCUMENTS = 2**31 - 129  # Lucene's limit for one index
LUCENE_FILE_PATTERN = r"_[0-9a-z]+(_\w+)?\.\w+|segments_\w+"
_POSTING_FILE_PATTERN = rf"[0-9]+{re.escape(layout.SUFFIX)}"
_DATA_FILE_PATTERN = f"{LUCENE_FILE_PATTERN}|{_POSTING_FILE_PATTERN}"
# Of all that an index folder may hold, besides its table.
FILE_PATTERN = rf"{re.escape(INDEX_MANIFEST)}|write\.lock|{_DATA_FILE_PATTERN}"
_SLOW_TO_CONVERT = 50_000  # documents
_CHEAP_TO_CHECK = 512 << 20  # bytes, whose checksums take about a tenth of a second
log = logging.getLogger("count2query")
# The settings that an append must share with the index, and what users call them.
_FIXED_SETTINGS = {
    "analyzer": "analyzer",
    "table": "table",
    "m": "--m",
    "store_raw": "--store-raw",
    "store_text": "--store-text",
    "passage_words": "--passage-words",
    "passage_overlap": "--passage-overlap",
}


@dataclass(frozen=True)
class NewSegments:
    """Documents that `segments.write_segments` has written, and that are in no index yet."""

    folders: Sequence[Path]
    settings: ExpansionSettings
    totals: Totals
    method: Method | None = None  # the table's, if it is at hand


@dataclass(frozen=True)
class IndexFolder:
    """An index is never changed in place. An append writes a new folder, which links to the old one's files."""

    path: Path

    @property
    def table(self) -> Path:
        return self.path / TABLE_FOLDER

    @property
    def size(self) -> int:
        return sum(path.stat().st_size for path in self.path.rglob("*") if path.is_file())

    def read_manifest(self) -> Manifest:
        if not (self.path / INDEX_MANIFEST).exists() and any(self.path.glob("segments_*")):
            raise InputError(
                f"{self.path}: holds no {INDEX_MANIFEST}; if it is a Pyserini index, "
                "give it to `count2query index` as the --collection of a new one"
            )
        return Manifest.read(self.path / INDEX_MANIFEST, FORMAT_VERSION, made_by="count2query index")

    def open(self, check_all: bool = False) -> IndexSnapshot:
        """The manifest and the files that it describes, even while a new index is switched in.

        An index of today's format starts no JVM.
        """
        while True:
            manifest = self.read_manifest()
            try:
                snapshot = self._open_as_listed(manifest, check_all)
            except InputError, FileNotFoundError:
                if self.read_manifest() == manifest:
                    raise
                continue
            if self.read_manifest() == manifest:
                return snapshot

    def check_appendable(self, settings: ExpansionSettings) -> None:
        manifest = self.read_manifest()
        self.check_files(manifest)
        own = manifest.settings
        own.checked_analyzer(self.path)
        for name, called in _FIXED_SETTINGS.items():
            if getattr(own, name) != getattr(settings, name):
                is_switch = name in ("store_raw", "store_text")
                is_off = not getattr(own, name) and (is_switch or name == "passage_words")
                how = "without" if is_off else "with" if is_switch else "with another"
                raise InputError(f"{self.path}: was built {how} {called}; append in the same way, or build it again")

    def write(self, new: NewSegments, base: IndexFolder | None = None, dropped_ids: Sequence[str] = ()) -> None:
        """Make this an index of the documents in `base`, less those with `dropped_ids`, and then the `new` ones.

        The caller has put the table here, and holds the lock on `base`, which has all those ids.
        """
        before = base.read_manifest().totals if base else Totals()
        expected = before.documents - len(dropped_ids) + new.totals.documents
        check_fits(expected)
        with tempfile.TemporaryDirectory(dir=self.path) as name:
            scratch = Path(name)
            kept = rewriting.without(base.posting_files(scratch), dropped_ids, scratch) if base else []
            added = [path for folder in new.folders for path in _posting_files_in(folder)]
            for number, path in enumerate(rewriting.with_few_small([*kept, *added], scratch)):
                link(path, self.path / f"{number}{layout.SUFFIX}")

        engine = Engine(_posting_files_in(self.path))
        written = engine.index
        body_postings, exp_postings = written.total("body_postings"), written.total("exp_postings")
        totals = Totals(written.total("documents"), before.empty + new.totals.empty, body_postings, exp_postings)
        sources = [base.path, *new.folders] if base else new.folders
        in_lucene = join_segments(sources, self.path, dropped_ids, written.total("tokens"))
        if not in_lucene == totals.documents == expected:
            raise InputError(f"Lucene holds {in_lucene:,} passages of {expected:,}; run the command again")
        hidden = sorted(engine.in_no_body(self._terms_from_passages(new)))
        Manifest(new.settings, totals, self._files(), FORMAT_VERSION, hidden).write(self.path / INDEX_MANIFEST)

    def write_without(self, base: IndexFolder, dropped_ids: Sequence[str]) -> None:
        """`write`, with no new document. The table is copied here too. The caller has checked the files of `base`."""
        manifest = base.read_manifest()
        if base.table.is_dir() or manifest.settings.method != CountsMethod.name:
            base.check_table(manifest)
            copy_files(base.table, self.table)
        self.write(NewSegments((), manifest.settings, Totals()), base, dropped_ids)

    def posting_files(self, scratch: Path) -> list[Path]:
        """An index of version 1 has none, so they are made in `scratch`."""
        if self.read_manifest().format_version == 1:
            return conversion.write_posting_files(IndexReader(self.path), scratch)
        return _posting_files_in(self.path)

    def shown_table(self, snapshot: IndexSnapshot) -> Table:
        """The table without the words that only passages taught it, and that no passage here holds."""
        self.check_table(snapshot.manifest)
        table = Table.load(self.table)
        votes = table.method.votes
        return table.without(set(snapshot.engine.in_no_body(votes.terms[votes.query_terms :])))

    def check_table(self, manifest: Manifest) -> None:
        if table_files.fingerprint(self.table) != manifest.settings.table:
            raise InputError(f"{self.table}: is missing, or is not the table that built the index; put that one back")

    def check_files(self, manifest: Manifest, check_all: bool = False) -> None:
        """Of a large index, only some files are read unless `check_all`: the first that search uses, and any copied."""
        listed, found = manifest.files, self._files()
        if any(name.startswith("segments_") for name in found.keys() - listed.keys()):
            raise InputError(
                f"{self.path}: another program, such as Pyserini's own indexer, has changed it, and what that added "
                "has other terms and no expansions; build it again, and add passages with `count2query index --append`"
            )
        bytes_left = math.inf if check_all else _CHEAP_TO_CHECK
        for name in sorted(listed.keys() | found.keys(), key=lambda name: (not name.endswith(layout.SUFFIX), name)):
            if name not in found or name not in listed or found[name]["bytes"] != listed[name]["bytes"]:
                raise InputError(f"{self.path / name}: was removed, added or cut short; {DAMAGED}")
            if found[name] != listed[name] or found[name]["bytes"] <= bytes_left:
                checksums.check(self.path / name)
                bytes_left -= found[name]["bytes"]

    def _terms_from_passages(self, new: NewSegments) -> list[str]:
        """A `counts` table adds only the words of training queries, so it need not be read."""
        if new.settings.method == CountsMethod.name:
            return []
        return (new.method or table_files.read(self.table).method).terms_from_passages

    def _open_as_listed(self, manifest: Manifest, check_all: bool) -> IndexSnapshot:
        self.check_files(manifest, check_all)
        held = HeldFiles.of(self.path, [name for name in manifest.files if re.fullmatch(LUCENE_FILE_PATTERN, name)])
        if manifest.format_version > 1:
            return IndexSnapshot(self.path, manifest, Engine(_posting_files_in(self.path)), held)
        if manifest.totals.documents >= _SLOW_TO_CONVERT:
            log.warning("%s: has an older format, and is slow to open; run `count2query upgrade` on it once", self.path)
        with tempfile.TemporaryDirectory() as scratch:  # files that are mapped outlive their names
            return IndexSnapshot(self.path, manifest, Engine(self.posting_files(Path(scratch))), held)

    def _files(self) -> dict[str, dict[str, int]]:
        paths = [path for path in sorted(self.path.iterdir()) if re.fullmatch(_DATA_FILE_PATTERN, path.name)]
        stats = {path.name: path.stat() for path in paths}
        return {name: {"bytes": stat.st_size, "modified": stat.st_mtime_ns} for name, stat in stats.items()}


def check_fits(documents: int) -> None:
    if documents > MAX_DOCUMENTS:
        raise InputError(f"the passages are more than one Lucene index holds ({MAX_DOCUMENTS:,}); split the collection")


def join_segments(sources: Sequence[Path], folder: Path, dropped_ids: Sequence[str], tokens: int) -> int:
    """Make one Lucene index of `sources`, without the first one's documents that have `dropped_ids`.

    The rest have so many `tokens`. Returns their number.
    """
    paths = [jvm.path(source) for source in sources if any(source.iterdir())]
    with jvm.translating(folder):
        return jvm.gateway().join(paths, "\n".join(dropped_ids), tokens, jvm.path(folder))


def _posting_files_in(folder: Path) -> list[Path]:
    paths = [path for path in folder.iterdir() if re.fullmatch(_POSTING_FILE_PATTERN, path.name)]
    return sorted(paths, key=lambda path: int(path.stem))
