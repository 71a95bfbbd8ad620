"""An index's folder: Lucene's files, the manifest, and a copy of the table."""

import re
from pathlib import Path

from expander import manifest
from expander.errors import InputError
from expander.manifest import Manifest
from lucene_fields.reader import DAMAGED, IndexReader

LUCENE_FILE = r"_[0-9a-z]+(_\w+)?\.\w+|segments_\w+"


def stamps(folder: Path) -> dict[str, dict[str, int]]:
    stats = {path.name: path.stat() for path in sorted(folder.iterdir()) if re.fullmatch(LUCENE_FILE, path.name)}
    return {name: {"bytes": stat.st_size, "modified": stat.st_mtime_ns} for name, stat in stats.items()}


def open_index(folder: Path) -> tuple[Manifest, IndexReader]:
    """The manifest and the Lucene index that it describes, even while a new index is switched in."""
    while True:
        described = Manifest.read(folder / manifest.INDEX)
        try:
            reader = _open(folder, described)
        except (InputError, FileNotFoundError):
            if Manifest.read(folder / manifest.INDEX) == described:
                raise
            continue
        if Manifest.read(folder / manifest.INDEX) == described:
            return described, reader
        reader.close()


def _open(folder: Path, described: Manifest) -> IndexReader:
    found = stamps(folder)
    for name in sorted(described.files.keys() | found.keys()):
        if name not in found or name not in described.files or found[name]["bytes"] != described.files[name]["bytes"]:
            raise InputError(f"{folder / name}: was removed, added or cut short; {DAMAGED}")
    reader = IndexReader(folder)
    if found != described.files:  # copied or edited; reading every byte is only worth it then
        reader.check_integrity()
    return reader
