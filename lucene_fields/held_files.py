"""Lucene's files of one version of an index, held on to without a JVM until something needs to read them."""

import mmap
import os
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from weakref import WeakValueDictionary

from expander.errors import InputError
from lucene_fields.documents import Document
from lucene_fields.reader import IndexReader

type _FileIdentity = tuple[int, int, int]  # its device, its inode and the time of its last change

_held: WeakValueDictionary[object, HeldFiles] = WeakValueDictionary()


class _HeldFile(NamedTuple):
    identity: _FileIdentity
    content: mmap.mmap  # a mapped file outlives its name, and takes no descriptor


class HeldFiles:
    """Threads may share one. The files are let go when the last searcher or hit that has it is dropped."""

    def __init__(self, folder: Path, files: dict[str, _HeldFile]) -> None:
        self._folder, self._files = folder, files

    @classmethod
    def of(cls, folder: Path, names: Iterable[str]) -> HeldFiles:
        """One for each version, or hits that are kept from many searchers would use up the system's mappings."""
        files = {}
        for name in names:
            with (folder / name).open("rb") as file:
                content = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ, trackfd=False)
                files[name] = _HeldFile(_identity(os.fstat(file.fileno())), content)
        version = os.getpid(), folder.absolute(), *(file.identity for file in files.values())
        return _held.setdefault(version, cls(folder.absolute(), files))

    def documents(self, ids: Sequence[str]) -> dict[str, Document]:
        """Those that are stored here, in the order given."""
        # Stored fields are compressed in blocks, so they are read in the index's order.
        stored = self.reader.stored(sorted({doc for doc in self.reader.find(ids) if doc >= 0}))
        found = {fields.docid: Document(fields) for fields in stored}
        return {docid: found[docid] for docid in ids if docid in found}

    def document(self, docid: str) -> Document | None:
        return self.documents([docid]).get(docid)

    @cached_property
    def reader(self) -> IndexReader:
        """Of that version, even if another has since been switched in. If that happens just now, this tries again."""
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
    return status.st_dev, status.st_ino, status.st_mtime_ns
