"""The one owner of an index folder: Lucene's files, the manifest that lists them, and a copy of the table."""

import re
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from expander.errors import InputError
from expander.manifest import INDEX_MANIFEST, TABLE_FOLDER, ExpansionSettings, Manifest, Totals
from lucene_fields.reader import IndexReader
from lucene_fields.runtime import jvm
from lucene_fields.runtime.exceptions import DAMAGED

MAX_DOCUMENTS = 2**31 - 129  # Lucene's limit for one index
LUCENE_FILE_PATTERN = r"_[0-9a-z]+(_\w+)?\.\w+|segments_\w+"
# Of all that an index folder may hold, besides its table.
FILE_PATTERN = rf"{re.escape(INDEX_MANIFEST)}|write\.lock|{LUCENE_FILE_PATTERN}"
# The settings that an append must share with the index, and what users call them.
_FIXED_SETTINGS = {"analyzer": "analyzer", "table": "table", "m": "--m", "store_text": "--store-text"}


@dataclass(frozen=True)
class NewSegments:
    """Documents that `segments.write_segments` has written, and that are in no index yet."""

    folders: Sequence[Path]
    settings: ExpansionSettings
    totals: Totals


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
        return Manifest.read(self.path / INDEX_MANIFEST, made_by="count2query index")

    def open(self) -> tuple[Manifest, IndexReader]:
        """The manifest and the Lucene index that it describes, even while a new index is switched in."""
        while True:
            manifest = self.read_manifest()
            try:
                reader = self._open_as_listed(manifest)
            except (InputError, FileNotFoundError):
                if self.read_manifest() == manifest:
                    raise
                continue
            if self.read_manifest() == manifest:
                return manifest, reader
            reader.close()

    def check_appendable(self, settings: ExpansionSettings) -> None:
        own = self.read_manifest().settings
        own.checked_analyzer(self.path)
        for name, called in _FIXED_SETTINGS.items():
            if getattr(own, name) != getattr(settings, name):
                raise InputError(
                    f"{self.path}: was built with another {called}; append with the same, or build it again"
                )

    def write(self, new: NewSegments, base: "IndexFolder | None" = None, replaced_ids: Sequence[str] = ()) -> None:
        """Make this an index of the documents in `base`, less those with `replaced_ids`, and then the `new` ones.

        The caller has put the table here, and holds the lock on `base`.
        """
        before = base.read_manifest().totals if base else Totals()
        expected = before.documents - len(replaced_ids) + new.totals.documents
        check_fits(expected)
        join_segments([base.path, *new.folders] if base else new.folders, self.path, replaced_ids)
        with closing(IndexReader(self.path)) as reader:
            totals = replace(reader.totals(), empty=before.empty + new.totals.empty)
        if totals.documents != expected:
            raise InputError(f"Lucene holds {totals.documents:,} passages of {expected:,}; run the command again")
        Manifest(new.settings, totals, self._lucene_files()).write(self.path / INDEX_MANIFEST)

    def _open_as_listed(self, manifest: Manifest) -> IndexReader:
        listed, found = manifest.files, self._lucene_files()
        for name in sorted(listed.keys() | found.keys()):
            if name not in found or name not in listed or found[name]["bytes"] != listed[name]["bytes"]:
                raise InputError(f"{self.path / name}: was removed, added or cut short; {DAMAGED}")
        reader = IndexReader(self.path)
        if found != listed:  # copied or edited; reading every byte is only worth it then
            reader.check_integrity()
        return reader

    def _lucene_files(self) -> dict[str, dict[str, int]]:
        paths = [path for path in sorted(self.path.iterdir()) if re.fullmatch(LUCENE_FILE_PATTERN, path.name)]
        stats = {path.name: path.stat() for path in paths}
        return {name: {"bytes": stat.st_size, "modified": stat.st_mtime_ns} for name, stat in stats.items()}


def check_fits(documents: int) -> None:
    if documents > MAX_DOCUMENTS:
        raise InputError(f"the passages are more than one Lucene index holds ({MAX_DOCUMENTS:,}); split the collection")


def join_segments(sources: Sequence[Path], folder: Path, dropped_ids: Sequence[str] = ()) -> None:
    """Make one Lucene index of `sources`, without the first one's documents that have `dropped_ids`."""
    paths = [jvm.path(source) for source in sources if any(source.iterdir())]
    with jvm.translating(folder):
        jvm.gateway().join(paths, "\n".join(dropped_ids), jvm.path(folder))
