"""Compile the plugin's Java sources once, into a cache that processes may share."""

import hashlib
import subprocess
import tempfile
import zipfile
from pathlib import Path

from expander import cache
from expander.errors import InputError
from lucene_fields.runtime import jdk

SOURCES = Path(__file__).parent.parent / "java"


def build(anserini_jar: Path) -> Path:
    """The plugin's jar for this Anserini. Its name is a digest of all that went into it."""
    sources = sorted(SOURCES.rglob("*.java"))
    inputs = [f"{anserini_jar.name} {anserini_jar.stat().st_size}".encode(), *map(Path.read_bytes, sources)]
    name = f"plugin-{hashlib.sha256(b'\0'.join(inputs)).hexdigest()[: cache.DIGEST_LENGTH]}.jar"
    if (jar := cache.find(name)) and zipfile.is_zipfile(jar):
        return jar
    cache.announce_compiling()
    jar = cache.writable_folder() / name
    with tempfile.TemporaryDirectory(dir=jar.parent) as folder:
        _compile(sources, anserini_jar, folder)
        with zipfile.ZipFile(Path(folder, jar.name), "w") as archive:
            for compiled in sorted(Path(folder).rglob("*.class")):
                archive.write(compiled, compiled.relative_to(folder))
        # Two processes may both get here. Each renames a whole jar, and the two are alike.
        Path(folder, jar.name).replace(jar)
    cache.remove_unused()
    return jar


def _compile(sources: list[Path], anserini_jar: Path, folder: str) -> None:
    # Inline concatenation spares the JVM from generating code for each string at start-up.
    flags = ["--release", str(jdk.MIN_VERSION), "-proc:none", "-encoding", "UTF-8", "-XDstringConcat=inline"]
    flags += ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]  # javac's own JVM is too short-lived to optimise
    command = [jdk.find() / "bin" / "javac", *flags, "-cp", anserini_jar, "-d", folder, *sources]
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, errors="replace", check=False)
    if result.returncode:
        cause = result.stderr.strip().partition("\n")[0]
        raise InputError(f"the plugin does not compile against {anserini_jar.name} ({cause}); install pyserini 2.6")
