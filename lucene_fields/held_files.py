"""Lucene's files of one version of an index, held on to without a JVM until something needs to read them."""

import mmap
import os
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from expander.errors import InputError
from lucene_fields.reader import IndexReader

type _FileIdentity = tuple[int, int]  # its device and its inode


class _HeldFile(NamedTuple):
    identity: _FileIdentity
    content: mmap.mmap  # a mapped file outlives its name, and takes no descriptor


class HeldFiles:
    def __init__(self, folder: Path, names: Iterable[str]) -> None:
        self._folder, self._files = folder.absolute(), dict[str, _HeldFile]()
        for name in names:
            with (folder / name).open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
                self._files[name] = _HeldFile(_identity(os.fstat(file.fileno())), content)

    def open(self) -> IndexReader:
        """That version, even if another has since been switched in. If that happens just now, this tries again."""
        while True:
            present = self._present()
            try:
                reader = self._open_with(present)
            except InputError:
                if self._present() == present:
                    raise
                continue
            if self._present() == present:
                return reader

    def _open_with(self, present: dict[_FileIdentity, Path]) -> IndexReader:
        if all(present.get(file.identity) == self._folder / name for name, file in self._files.items()):
            return IndexReader(self._folder)
        # A changed index shares most of its files with the old one, under other names. The rest are copied.
        with tempfile.TemporaryDirectory() as scratch:  # Lucene maps them too
            for name, file in self._files.items():
                if file.identity in present:
                    Path(scratch, name).symlink_to(present[file.identity])
                else:
                    Path(scratch, name).write_bytes(file.content)
            return IndexReader(Path(scratch), called=self._folder)

    def _present(self) -> dict[_FileIdentity, Path]:
        with suppress(FileNotFoundError):
            return {_identity(path.stat()): path for path in self._folder.iterdir()}
        return {}


def _identity(status: os.stat_result) -> _FileIdentity:
    return status.st_dev, status.st_ino
