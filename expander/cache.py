"""Where compiled code is kept from one run to the next."""

import atexit
import os
import shutil
import tempfile
from functools import cache
from pathlib import Path

from expander.paths import user_path


@cache
def cache_folder() -> Path:
    """In the user's cache. If that cannot be written, as in many containers, a folder that lasts for this run."""
    folder = user_path(os.environ.get("XDG_CACHE_HOME") or "~/.cache") / "count2query"
    try:
        if folder.is_absolute():
            folder.mkdir(parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
            return folder
    except OSError:
        pass
    scratch, owner = tempfile.mkdtemp(prefix="count2query-"), os.getpid()
    atexit.register(lambda: os.getpid() == owner and shutil.rmtree(scratch, ignore_errors=True))
    return Path(scratch)
