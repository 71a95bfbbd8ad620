"""Lucene ends each file with the CRC-32 of all that comes before, in 8 big-endian bytes. So do our posting files."""

import zlib
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from expander.kernels.arrays import Array

_CHECKSUM_BYTES = 8


def write_checked(parts: Iterable[Array], path: Path) -> None:
    checksum = 0
    with path.open("wb") as out:
        for part in parts:
            out.write(part.data)
            checksum = zlib.crc32(part.data, checksum)
        out.write(checksum.to_bytes(_CHECKSUM_BYTES))


def is_whole(path: Path) -> bool:
    content = np.memmap(path, mode="r")
    return zlib.crc32(content[:-_CHECKSUM_BYTES].data) == int.from_bytes(content[-_CHECKSUM_BYTES:].data)
