"""Paths as users type them, and a second name for a file."""

import os
import shutil
from pathlib import Path

from expander.errors import InputError

type Location = str | os.PathLike[str]


def user_path(location: Location) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, this leaves a name such as `~$book.csv` as it is."""
    if "\0" in os.fspath(location):
        raise InputError(f"{location!r}: holds a zero byte, which no path can; check the path")
    return Path(os.path.expanduser(location))


def link(source: Path, target: Path) -> None:
    """Give a finished file a second name, or copy it where the disk has no hard links."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


def copy_files(source: Path, target: Path) -> None:
    """Into a new folder. Unlike `shutil.copytree`, this raises a full disk as itself, and copies no permissions."""
    target.mkdir()
    for path in source.iterdir():
        path.copy_into(target)
