"""Put finished output in place: all of it at once, or none of it."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from xopen import xopen

from count2query.output import disk, file_kinds
from count2query.output.file_kinds import FileKind
from count2query.output.locations import FolderKind, check_replaceable
from count2query.output.work_folder import PARTS, PREVIOUS, SCRATCH, STAGED, locked
from expander.errors import InputError
from expander.paths import Location, user_path


@dataclass(frozen=True)
class Workspace:
    staged: Path  # becomes the target
    parts: Path  # outlives a job that is stopped, so that the next can go on from it
    scratch: Path  # does not


@contextmanager
def folder(location: Location, kind: FolderKind, overwrite: bool) -> Iterator[Workspace]:
    target = user_path(location).resolve()
    if os.path.ismount(target) or Path.cwd().is_relative_to(target):
        raise InputError(
            f"{location}: is a mount point or the current folder, which cannot be swapped; name a folder in it"
        )
    with locked(target, location) as work:
        check_replaceable(location, kind, overwrite)
        workspace = Workspace(work / STAGED, work / PARTS, work / SCRATCH)
        workspace.staged.mkdir()
        workspace.scratch.mkdir()
        workspace.parts.mkdir(exist_ok=True)
        yield workspace
        check_replaceable(location, kind, overwrite)  # someone may have put files there meanwhile
        disk.sync_folder(workspace.staged)
        _switch(workspace.staged, target, work / PREVIOUS)


@contextmanager
def file(location: Location, kind: FileKind, inputs: Sequence[object] = ()) -> Iterator[IO[bytes]]:
    """`inputs` are paths that the output must not destroy or land inside. It is compressed if its name says so."""
    path = user_path(location)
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
        if isinstance(given, str | os.PathLike) and target.is_relative_to(user_path(given).resolve()):
            raise InputError(f"{location}: would change the input {given}; name another output")
    with locked(target, location) as work:
        file_kinds.check_replaceable(target, location, kind)
        with (work / STAGED).open("wb") as stream, _compressing(stream, path.suffix.lower()[1:]) as out:
            yield out
        file_kinds.check_replaceable(target, location, kind)  # someone may have put a file there meanwhile
        disk.sync(work / STAGED)
        disk.keep_mode(target, work / STAGED)
        (work / STAGED).replace(target)


def _compressing(stream: IO[bytes], suffix: str) -> AbstractContextManager[IO[bytes]]:
    return (
        xopen(stream, "wb", threads=0, format=suffix) if suffix in ("gz", "bz2", "xz", "zst") else nullcontext(stream)
    )


def _switch(staged: Path, target: Path, previous: Path) -> None:
    disk.keep_mode(target, staged)
    if not target.exists():
        staged.rename(target)
    elif not disk.exchange(staged, target):
        target.rename(previous)
        staged.rename(target)
    disk.sync(target.parent)
