"""Start Pyserini's JVM, or join the one that is running, and load the plugin into it."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from expander.analysis.analyzer import encodable
from expander.errors import InputError
from lucene_fields.runtime import exceptions, jdk, options, plugin

_lock = threading.RLock()
_owner: int | None = None  # the process that the JVM runs in


def start_java() -> None:
    """Make sure that this process has a JVM with Anserini and the plugin in it."""
    global _owner
    if _owner == os.getpid():
        return
    if _owner is not None:  # before the lock, which a fork may have copied while it was held
        raise InputError("Java does not survive a fork; use threads, or multiprocessing's 'spawn' start method")
    with _lock:
        if _owner is None:
            _launch()
            _owner = os.getpid()


def java_class(name: str) -> Any:
    start_java()
    return _reflect(name)


def gateway() -> Any:
    """The plugin's entry points; see Gateway.java."""
    return java_class("count2query.Gateway")


@cache
def _reflect(name: str) -> Any:
    from jnius import autoclass

    with _lock:
        return autoclass(name, include_protected=False, include_private=False)


class translating:
    """Turns a Java exception into one line that names `place`. A class, as it is on every query's path."""

    def __init__(self, place: object) -> None:
        self._place = place

    def __enter__(self) -> None:
        start_java()

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if error is not None and hasattr(error, "stacktrace"):
            raise exceptions.translate(error, self._place) from error


def path(location: Path) -> str:
    """Java keeps to the working folder that it started in, so it gets absolute paths only."""
    absolute = str(location.absolute())
    if encodable(absolute) != absolute:
        raise InputError(f"{absolute}: is not UTF-8, so Java cannot open it; rename it, or name another place")
    return absolute


@cache
def lucene_version() -> tuple[int, ...]:
    return tuple(map(int, gateway().luceneVersion().split(".")))


def anserini_jar() -> Path:
    """The jar that Pyserini put in the running JVM."""
    for jar in map(Path, _reflect("java.lang.System").getProperty("java.class.path").split(os.pathsep)):
        if jar.match("anserini-*-fatjar.jar"):
            return jar
    raise InputError("Java was already started without Anserini; call count2query.start_java() first")


def _launch() -> None:
    if find_spec("pyserini") is None:
        raise InputError("Pyserini is not installed; run `pip install --no-deps pyserini`")
    import jnius_config

    if not jnius_config.vm_running:
        home = jdk.find()
        os.environ["JAVA_HOME"] = str(home)
        jnius_config.add_options(*options.checked_options(home, jnius_config.get_options()))
    with _utf8_locale():
        from pyserini.pyclass import autoclass

    system = _reflect("java.lang.System")
    if int(running := system.getProperty("java.specification.version").split(".")[0]) < jdk.MIN_VERSION:
        raise InputError(
            f"Java {running} was already started, probably by importing Pyserini; "
            f"set JAVA_HOME={jdk.find()}, or call count2query.start_java() before that import"
        )
    from jnius import cast

    # This is how Java agents join a running JVM. JNI may call it although it is not public.
    loader = cast(
        "jdk.internal.loader.ClassLoaders$AppClassLoader", autoclass("java.lang.ClassLoader").getSystemClassLoader()
    )
    with _utf8_locale():
        loader.appendToClassPathForInstrumentation(path(plugin.build(anserini_jar())))


@contextmanager
def _utf8_locale() -> Iterator[None]:
    """Java takes the encoding of file names from the locale that it starts in."""
    before = os.environ.get("LC_ALL")
    os.environ["LC_ALL"] = "C.UTF-8"
    try:
        yield
    finally:
        del os.environ["LC_ALL"]
        if before is not None:
            os.environ["LC_ALL"] = before
