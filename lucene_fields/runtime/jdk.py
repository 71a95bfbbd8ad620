"""Find a JDK that is new enough, whatever the default `java` is."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from glob import glob
from pathlib import Path

from expander.errors import InputError

MIN_VERSION = 21
USUAL_FOLDERS = (
    "/usr/lib/jvm/*",
    "/usr/lib64/jvm/*",
    "/usr/java/*",
    "/opt/java/*",
    "/Library/Java/JavaVirtualMachines/*/Contents/Home",
    "/opt/homebrew/opt/openjdk*/libexec/openjdk.jdk/Contents/Home",
    "~/.sdkman/candidates/java/*",
    "~/.jdks/*",
)


def find() -> Path:
    """The first suitable JDK in JAVA_HOME, the conda environment, PATH and the system's usual folders."""
    for home in _candidates():
        if version(home) >= MIN_VERSION and (home / "bin" / "javac").exists():
            return home
    raise InputError(
        f"found no JDK {MIN_VERSION} or newer; run `conda install -c conda-forge openjdk={MIN_VERSION}`, "
        "or set JAVA_HOME to one"
    )


def version(home: Path) -> int:
    """The major version, or 0 if this is no Java home."""
    try:
        found = re.search(rb'JAVA_VERSION="(\d+)', (home / "release").read_bytes())
    except OSError:
        return 0
    return int(found[1]) if found else 0


def _candidates() -> Iterator[Path]:
    if home := os.environ.get("JAVA_HOME"):
        yield Path(home)
    for prefix in filter(None, (sys.prefix, os.environ.get("CONDA_PREFIX"))):
        yield Path(prefix, "lib", "jvm")
    for folder in os.get_exec_path():
        if compiler := shutil.which("javac", path=folder):
            yield Path(compiler).resolve().parent.parent
    for pattern in USUAL_FOLDERS:
        yield from sorted(map(Path, glob(os.path.expanduser(pattern))), key=version, reverse=True)


if __name__ == "__main__":
    try:
        print(find())
    except InputError as error:
        sys.exit(str(error))
