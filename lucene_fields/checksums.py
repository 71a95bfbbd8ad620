"""Lucene ends each file with the CRC-32 of all that comes before, in 8 big-endian bytes. So do our posting files."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from zlib_ng.zlib_ng import crc32  # several times as fast as zlib's

from expander.errors import InputError
from expander.kernels.arrays import Array
from lucene_fields.runtime.exceptions import DAMAGED

_CHECKSUM_BYTES = 8


def write_checked(parts: Iterable[Array], path: Path) -> None:
    checksum = 0
    with path.open("wb") as out:
        for part in parts:
            out.write(part.data)
            checksum = crc32(part.data, checksum)
        out.write(checksum.to_bytes(_CHECKSUM_BYTES))


def check(path: Path) -> None:
    content = np.memmap(path, mode="r")
    if crc32(content[:-_CHECKSUM_BYTES].data) != int.from_bytes(content[-_CHECKSUM_BYTES:].data):
        raise InputError(f"{path}: its checksum differs; {DAMAGED}")
