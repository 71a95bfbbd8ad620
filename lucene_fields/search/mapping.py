"""Map an index's posting files into memory, side by side, so that a kernel sees one array."""

import ctypes
import mmap
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np

from expander.kernels.arrays import Array, Int64s, UInt8s, offsets_of
from lucene_fields.search.layout import BLOCK_DOCS, FILE_HEADER, FILE_OFFSETS

_FILE = np.dtype([*FILE_HEADER.descr, ("first_block", "<i8")])
type FileHeaders = Annotated[Array, _FILE]
_MAP_FIXED = 0x10  # which Python's mmap lacks
_mmap = ctypes.CDLL(None, use_errno=True).mmap
_mmap.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_int, ctypes.c_int, ctypes.c_int64
_mmap.restype = ctypes.c_void_p


class MappedFiles(NamedTuple):
    """Offsets are into `data`, and blocks are numbered on through the files. Dropping `data` unmaps them."""

    data: UInt8s
    files: FileHeaders  # each one's header, and the number of its first block
    norms: UInt8s  # by block, as are the next two
    id_starts: Int64s
    id_widths: Int64s

    @classmethod
    def open(cls, paths: Sequence[Path]) -> MappedFiles:
        data, starts = _map_side_by_side(paths)
        files = np.zeros(len(paths), _FILE)
        norms, id_starts, id_widths = [np.zeros(0, np.uint8)], [np.zeros(0, np.int64)], [np.zeros(0, np.int64)]
        first_block = 0
        for number, start in enumerate(starts):
            files[number] = *np.frombuffer(data, FILE_HEADER, 1, start).item(), first_block
            file = files[number]
            for name in FILE_OFFSETS:
                file[name] += start
            norms.append(np.frombuffer(data, np.uint8, file["blocks"], file["norms_at"]))
            edges = np.frombuffer(data, "<i8", file["blocks"] + 1, file["id_starts_at"])
            id_starts.append(file["ids_at"] + edges[:-1])
            id_widths.append(np.diff(edges) // BLOCK_DOCS)
            first_block += file["blocks"]
        return cls(data, files, np.concatenate(norms), np.concatenate(id_starts), np.concatenate(id_widths))

    def total(self, name: str) -> int:
        """Of one of the header's counts."""
        return int(self.files[name].sum())


def _map_side_by_side(paths: Sequence[Path]) -> tuple[Array, list[int]]:
    """Each file is laid over its part of one reserved range of addresses. No descriptor stays open."""
    sizes = [path.stat().st_size for path in paths]
    *starts, end = (mmap.PAGESIZE * offsets_of([-(-size // mmap.PAGESIZE) for size in sizes])).tolist()
    data = np.frombuffer(mmap.mmap(-1, end or 1, mmap.MAP_PRIVATE, mmap.PROT_READ), np.uint8)
    for path, size, start in zip(paths, sizes, starts, strict=True):
        address = data.ctypes.data + start
        with path.open("rb") as file:
            if _mmap(address, size, mmap.PROT_READ, mmap.MAP_SHARED | _MAP_FIXED, file.fileno(), 0) != address:
                raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(path))
    return data, starts
