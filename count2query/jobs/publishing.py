"""Put finished output in place: all of it at once, or none of it.

Work goes on in a hidden folder beside the target, under a lock that dies with its process.
"""

import ctypes
import errno
import fcntl
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from expander import manifest
from expander.errors import InputError, Interrupted

type Location = str | os.PathLike[str]

_LOCK, _STAGED, _PREVIOUS, _PARTS = "lock", "staged", "previous", "parts"


@dataclass(frozen=True)
class Kind:
    """How to tell a folder that we may replace: it has all the `markers`, and only names that we would write."""

    name: str
    markers: tuple[str, ...]
    entries: str


@dataclass(frozen=True)
class Workspace:
    staged: Path  # becomes the target
    parts: Path  # outlives a job that is stopped, so that the next can go on from it


@contextmanager
def folder(location: Location, kind: Kind, overwrite: bool) -> Iterator[Workspace]:
    target = Path(location).expanduser().resolve()
    if os.path.ismount(target) or Path.cwd().is_relative_to(target):
        raise InputError(
            f"{location}: is a mount point or the current folder, which cannot be swapped; name a folder in it"
        )
    with _locked(target, location) as work:
        check_replaceable(location, kind, overwrite)
        workspace = Workspace(work / _STAGED, work / _PARTS)
        workspace.staged.mkdir()
        workspace.parts.mkdir(exist_ok=True)
        yield workspace
        check_replaceable(location, kind, overwrite)  # someone may have put files there meanwhile
        sync_folder(workspace.staged)
        _switch(workspace.staged, target, work / _PREVIOUS)


@contextmanager
def file(location: Location, inputs: Sequence[object] = ()) -> Iterator[IO[bytes]]:
    """`inputs` are paths that the output must not destroy or land inside."""
    path = Path(location).expanduser()
    if location == "-" or str(path) == "/dev/stdout":
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.is_dir():
        raise InputError(f"{location}: is a folder; name a file")
    if path.exists() and not path.is_file():  # a pipe or a device
        with path.open("wb") as stream:
            yield stream
        return
    target = path.resolve()
    for given in inputs:
        if isinstance(given, str | os.PathLike) and target.is_relative_to(Path(given).expanduser().resolve()):
            raise InputError(f"{location}: would change the input {given}; name another output")
    with _locked(target, location) as work:
        with (work / _STAGED).open("wb") as stream:
            yield stream
        _sync(work / _STAGED)
        _keep_mode(target, work / _STAGED)
        (work / _STAGED).replace(target)


def link(source: Path, target: Path) -> None:
    """Give a finished file a second name, or copy it where the disk has no hard links."""
    try:
        target.hardlink_to(source)
    except OSError:
        shutil.copyfile(source, target)


@contextmanager
def _locked(target: Path, location: Location) -> Iterator[Path]:
    work = target.with_name(f".{target.name}.count2query")
    descriptor = _lock(work, location)
    resumable, earlier = True, any((work / _PARTS).glob("*"))
    try:
        _tidy(work, target, keep=_PARTS)
        yield work
        resumable = False
    except InputError as error:
        resumable = earlier or isinstance(error, Interrupted)  # a mistyped flag must not cost a stopped job its work
        raise
    except OSError as error:
        resumable = False
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise InputError(f"{location}: {error.strerror}; make room, and run the command again") from error
        raise
    finally:
        _tidy(work, target, keep=_PARTS if resumable else None)
        (work / _LOCK).unlink()
        for leftover in (work / _PARTS, work):
            with suppress(OSError):
                leftover.rmdir()
        os.close(descriptor)


def _lock(work: Path, location: Location) -> int:
    while True:
        try:
            work.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{location}: cannot be written ({error.strerror}); name another place") from error
        with suppress(FileNotFoundError):  # the last holder may just have removed the folder
            descriptor = os.open(work / _LOCK, os.O_RDWR | os.O_CREAT, 0o666)
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                os.close(descriptor)
                raise InputError(f"{location}: another job is writing it; wait for that one to end") from None
            if os.fstat(descriptor).st_nlink:
                return descriptor
            os.close(descriptor)


def _tidy(work: Path, target: Path, keep: str | None) -> None:
    if (work / _PREVIOUS).exists() and not target.exists():  # stopped between the two renames of a switch
        (work / _PREVIOUS).rename(target)
    for entry in work.iterdir():
        if entry.name in (_LOCK, keep):
            continue
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink()


def check_replaceable(location: Location, kind: Kind, overwrite: bool) -> None:
    target = Path(location).expanduser()
    beside = target.resolve().parent
    if (beside / manifest.INDEX).exists() or all(
        (beside / name).exists() for name in (manifest.SHARDS, manifest.EMPTY)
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
    if not overwrite:
        raise InputError(f"{location}: already holds {kind.name}; give --overwrite to replace it")


def _switch(staged: Path, target: Path, previous: Path) -> None:
    _keep_mode(target, staged)
    if not target.exists():
        staged.rename(target)
    elif not _exchange(staged, target):
        target.rename(previous)
        staged.rename(target)
    _sync(target.parent)


def _exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system and the file system can. NFS cannot."""
    libc, names = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    from_cwd, swap = -100, 2
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(from_cwd, names[0], from_cwd, names[1], swap) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(*names, swap) == 0


def _keep_mode(old: Path, new: Path) -> None:
    """Output that its owner made private stays private."""
    if old.exists():
        shutil.copymode(old, new)


def sync_folder(path: Path) -> None:
    """Get a folder onto the disk before it is renamed, or a power cut could leave the name on half of it."""
    for entry in (*path.rglob("*"), path):
        _sync(entry)


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
