"""Paths as users type them."""

import os
from pathlib import Path

from expander.errors import InputError

type Location = str | os.PathLike[str]


def user_path(location: Location) -> Path:
    """With `~` expanded. Unlike `Path.expanduser`, this leaves a name such as `~$book.csv` as it is."""
    if "\0" in os.fspath(location):
        raise InputError(f"{location!r}: holds a zero byte, which no path can; check the path")
    return Path(os.path.expanduser(location))
