"""Where compiled code is kept from one run to the next.

An *entry* is a file or a folder named `WHAT-DIGEST`, after what it holds and all that went into it. So an entry is
never out of date: changed code has another name, and the old entry falls out of use.
"""

import atexit
import logging
import os
import re
import shutil
import tempfile
import time
from collections import Counter
from contextlib import suppress
from functools import cache
from pathlib import Path

from expander.paths import user_path

DIGEST_LENGTH = 16
_ENTRY = re.compile(rf"(.+)-[0-9a-f]{{{DIGEST_LENGTH}}}(\.\w+)?")
_VERSIONS_KEPT = 3  # of one thing, so that a few installations can share a home
_SECONDS_KEPT = 30 * 24 * 3600  # after the last use
_PACKAGED = Path(__file__).with_name("compiled")  # what was compiled when the package was built; see setup.py
log = logging.getLogger("count2query")


def user_folder() -> Path:
    return user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "count2query"


def find(entry: str, *inside: str) -> Path | None:
    """The file that is the `entry`, or that is `inside` it. The user's cache may be read-only."""
    for folder in writable_folder(), user_folder():
        if folder.is_absolute() and os.access(path := folder.joinpath(entry, *inside), os.R_OK):
            with suppress(OSError):
                os.utime(folder / entry)  # its time says when it was last used
            return path
    return path if os.access(path := _PACKAGED.joinpath(entry, *inside), os.R_OK) else None


@cache
def writable_folder() -> Path:
    """The user's cache. If that cannot be written, as in many containers, a folder that lasts for this run."""
    folder = user_folder()
    with suppress(OSError):
        if folder.is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    scratch, owner = tempfile.mkdtemp(prefix="count2query-"), os.getpid()
    atexit.register(lambda: os.getpid() == owner and shutil.rmtree(scratch, ignore_errors=True))
    return Path(scratch)


@cache
def announce_compiling() -> None:
    """Once in a process, however many things it compiles."""
    if writable_folder() == user_folder():
        log.warning("compiling for this machine, which takes some seconds and is done only once")
    else:
        log.warning("compiling for this run only, since %s cannot be written; set XDG_CACHE_HOME", user_folder())


def remove_unused() -> None:
    """Of each thing, all but the versions that were used last; and all that has not been used for long."""
    last_used = {}
    for path in writable_folder().iterdir():
        with suppress(OSError):  # another process may be removing it too
            last_used[path] = path.stat().st_mtime
    versions = Counter[str]()
    for path in sorted(last_used, key=last_used.__getitem__, reverse=True):
        if entry := _ENTRY.fullmatch(path.name):
            versions[entry[1]] += 1
            if versions[entry[1]] > _VERSIONS_KEPT or last_used[path] < time.time() - _SECONDS_KEPT:
                with suppress(OSError):
                    shutil.rmtree(path) if path.is_dir() else path.unlink()
