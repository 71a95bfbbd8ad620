"""What the file system must do for output to be safe: swap and flush."""

import ctypes
import os
import shutil
from pathlib import Path


def exchange(one: Path, other: Path) -> bool:
    """Swap two folders in one step, where the system and the file system can. NFS cannot."""
    libc, names = ctypes.CDLL(None), (os.fsencode(one), os.fsencode(other))
    from_cwd, swap = -100, 2
    if hasattr(libc, "renameat2"):
        return bool(libc.renameat2(from_cwd, names[0], from_cwd, names[1], swap) == 0)
    return hasattr(libc, "renamex_np") and libc.renamex_np(*names, swap) == 0


def keep_mode(old: Path, new: Path) -> None:
    """Output that its owner made private stays private."""
    if old.exists():
        shutil.copymode(old, new)


def sync_folder(path: Path) -> None:
    """Get a folder onto the disk before it is renamed, or a power cut could leave the name on half of it."""
    for entry in (*path.rglob("*"), path):
        sync(entry)


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
