"""Where output may go, and what it may replace there."""

import os
import re
from dataclasses import dataclass

from expander import manifest
from expander.errors import InputError
from expander.paths import Location, user_path


@dataclass(frozen=True)
class FolderKind:
    """How to tell a folder that we may replace: it has all the `markers`, and only names that we would write."""

    name: str
    markers: tuple[str, ...]
    entries: str
    other_choice: str = ""  # than to overwrite it, for a message


def check_replaceable(location: Location, kind: FolderKind, overwrite: bool) -> None:
    target = user_path(location)
    beside = target.resolve().parent
    if (beside / manifest.INDEX_MANIFEST).exists() or all(
        (beside / name).exists() for name in (manifest.SHARDS_MANIFEST, manifest.EMPTY_PASSAGES)
    ):
        raise InputError(f"{location}: is part of an index or of expanded documents; name a folder outside it")
    if not target.exists():
        return
    if not target.is_dir():
        raise InputError(f"{location}: is a file; name a folder")
    names = sorted(entry.name for entry in target.iterdir() if entry.name != ".DS_Store")
    if not names:
        return
    if not set(kind.markers) <= set(names):
        raise InputError(f"{location}: is not empty, and is not {kind.name}; name a new or empty folder")
    for entry in target.rglob("*"):
        name = entry.relative_to(target).as_posix()
        if entry.name != ".DS_Store" and not re.fullmatch(kind.entries, name):
            raise InputError(
                f"{location}: holds {name}, which is no part of {kind.name}; move that, or name another folder"
            )
    if not os.access(target, os.W_OK):
        raise InputError(f"{location}: is read-only; name another folder, or make this one writable")
    if not overwrite:
        raise InputError(f"{location}: already holds {kind.name}; give --overwrite to replace it{kind.other_choice}")
