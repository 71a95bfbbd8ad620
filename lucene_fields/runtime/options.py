"""The options that the JVM starts with."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from expander.errors import InputError
from lucene_fields.runtime.exceptions import OPTIONS_VARIABLE

_JAVAS_OWN_VARIABLES = ("JAVA_TOOL_OPTIONS", "_JAVA_OPTIONS")
# Our large arrays live long, so they skip the young generation, which can then be small enough to stay cached.
_SERIAL_COLLECTOR = [
    "-XX:+UseSerialGC",
    "-XX:PretenureSizeThreshold=32k",
    "-XX:TLABSize=32k",
    "-XX:-ResizeTLAB",
    "-Xmn32m",
]


def checked_options(home: Path, earlier: list[str]) -> list[str]:
    """Ours, then the user's, which win. `earlier` are those that the program has given to pyjnius."""
    variables = [name for name in (OPTIONS_VARIABLE, *_JAVAS_OWN_VARIABLES) if os.environ.get(name, "").strip()]
    try:
        users = shlex.split(os.environ.get(OPTIONS_VARIABLE, ""))
    except ValueError as error:
        raise InputError(f"{OPTIONS_VARIABLE}: cannot be read ({error}); close each quote in it") from error
    options = ["-Xrs", "-XX:-UsePerfData"]  # -Xrs leaves Ctrl-C to Python
    # Deep inlining gains our loops nothing, and compiling it takes a third of a short job's time.
    options += ["-XX:FreqInlineSize=50", "-XX:InlineSmallCode=500", "-XX:MaxInlineLevel=6"]
    # Two collectors would stop the JVM, so the user's replaces ours.
    if not re.search(r"\+Use\w+GC", " ".join([*earlier, *(os.environ[name] for name in variables)])):
        # Batch work wants throughput; the default collector's barriers and threads only cost it.
        options += _SERIAL_COLLECTOR if (os.process_cpu_count() or 1) <= 4 else ["-XX:+UseParallelGC"]
    if variables:
        _try_out(home, [*options, *users], variables)
    return [*options, *users]


def _try_out(home: Path, options: list[str], variables: list[str]) -> None:
    """In a process of its own, because a JVM that dislikes an option may end the process that it is in."""
    command = [str(home / "bin" / "java"), *options, "-version"]
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        lines = [
            line for line in (result.stdout + result.stderr).splitlines() if line and not line.startswith("Picked")
        ]
        cause = " ".join(lines[:2]).partition(" Error: Could not create")[0]
        raise InputError(f"Java does not start ({cause}); mend {' or '.join(variables)}")
