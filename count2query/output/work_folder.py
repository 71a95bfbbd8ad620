"""The hidden folder beside an output where it is made, under a lock that dies with its process."""

import errno
import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeGuard

from expander.errors import InputError, Interrupted
from expander.paths import Location

_LOCK, STAGED, PREVIOUS, PARTS, SCRATCH = "lock", "staged", "previous", "parts", "scratch"


@contextmanager
def locked(target: Path, location: Location) -> Iterator[Path]:
    work = target.with_name(f".{target.name}.count2query")
    descriptor = _lock(work, location)
    resumable, earlier = False, any((work / PARTS).glob("*"))
    try:
        _tidy(work, target, keep=PARTS)
        yield work
    except BaseException as error:
        resumable = _keeps_parts(error, earlier)
        if _is_full_disk(error):
            raise InputError(f"{location}: {error.strerror}; make room, and run the command again") from error
        raise
    finally:
        _tidy(work, target, keep=PARTS if resumable else None)
        (work / _LOCK).unlink()
        for leftover in (work / PARTS, work):
            with suppress(OSError):
                leftover.rmdir()
        os.close(descriptor)


def _keeps_parts(error: BaseException, from_earlier_job: bool) -> bool:
    if isinstance(error, InputError) and not isinstance(error, Interrupted):
        return from_earlier_job  # a mistyped flag must not cost a stopped job its work
    return not _is_full_disk(error)


def _is_full_disk(error: BaseException) -> TypeGuard[OSError]:
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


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
            except OSError as error:  # Lustre and some NFS mounts have no locks
                os.close(descriptor)
                (work / _LOCK).unlink()
                with suppress(OSError):
                    work.rmdir()
                problem = f"its file system cannot lock a file ({error.strerror}), so a second job could spoil it"
                raise InputError(f"{location}: {problem}; write it on another disk, and then move it") from error
            if os.fstat(descriptor).st_nlink:
                return descriptor
            os.close(descriptor)


def _tidy(work: Path, target: Path, keep: str | None) -> None:
    if (work / PREVIOUS).exists() and not target.exists():  # stopped between the two renames of a switch
        (work / PREVIOUS).rename(target)
    for entry in work.iterdir():
        if entry.name in (_LOCK, keep):
            continue
        if entry.is_dir():
            shutil.rmtree(entry, ignore_errors=True)
        else:
            entry.unlink()
