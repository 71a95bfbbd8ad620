"""A hash table that numbers distinct byte strings, usable from inside a kernel."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from expander.arrays import BLOCK, Array, grown, inlined, kernel, pack

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_needs_escape = re.compile(rb'["\\\x00-\x1f]').search


class StringPool:
    """Strings get the numbers 0, 1, 2... in order of arrival.

    A slot holds a key and `length << 32 | number + 1`. The key of a string of up to 8 bytes is the
    string itself, so most look-ups touch the slot and nothing else.
    """

    def __init__(self) -> None:
        self.slots = np.zeros((1024, 2), np.uint64)
        self.data = np.zeros(4096, np.uint8)
        self.offsets = np.zeros(513, np.int64)
        self.size = 0
        self.plain = True  # no string given to `add` needs an escape in JSON

    def reserve(self, strings: int, size: int) -> None:
        """Make room for that many more strings, of `size` bytes in all."""
        self.data = grown(self.data, int(self.offsets[self.size]) + size + BLOCK)  # readers copy whole blocks
        if self.size + strings > len(self.slots) // 2:
            slots = np.zeros((2 << (self.size + strings).bit_length(), 2), np.uint64)
            _rehash(self.slots, slots)
            self.slots = slots
            self.offsets = grown(self.offsets, len(slots) // 2 + 1)

    def add(self, strings: Sequence[str]) -> Array:
        """The number of each string, new or not."""
        packed = pack(strings)
        self.plain &= not _needs_escape(packed.values.data)
        self.reserve(len(strings), len(packed.values))
        numbers = np.empty(len(strings), np.uint32)
        self.size = _add_all(self.slots, self.data, self.offsets, self.size, *packed, numbers)
        return numbers

    def __getitem__(self, number: int) -> str:
        return self.data[self.offsets[number] : self.offsets[number + 1]].tobytes().decode()

    def strings(self, start: int = 0) -> list[str]:
        offsets = self.offsets[start : self.size + 1]
        data = self.data[offsets[0] : offsets[-1]].tobytes()
        return [data[left:right].decode() for left, right in pairwise((offsets - offsets[0]).tolist())]


@inlined
def _home(key: np.uint64, slots: Array) -> np.uint64:
    mixed = (key ^ (key >> _HALF)) * _MIX
    return (mixed >> _HALF) & np.uint64(len(slots) - 1)


@inlined
def shift_in(key: np.uint64, byte: int) -> np.uint64:
    return (key << np.uint64(8)) | np.uint64(byte)


@inlined
def find_or_add(slots: Array, data: Array, offsets: Array, size: int, length: int, key: np.uint64) -> int:
    """The number of the string that the caller wrote just past the pool's last; `size` if it is new.

    `key` is its last 8 bytes, gathered with `shift_in`.
    """
    start = offsets[size]
    for i in range(length - 8):
        key = (key ^ (key >> _HALF)) * _MIX + np.uint64(data[np.uint64(start + i)])
    slot = _home(key, slots)
    while slots[slot, 1]:
        if slots[slot, 0] == key and slots[slot, 1] >> _HALF == np.uint64(length):
            number = np.int64(np.uint32(slots[slot, 1])) - 1
            difference = 0
            if length > 8:
                known = offsets[number]
                for i in range(length):
                    difference |= data[np.uint64(known + i)] ^ data[np.uint64(start + i)]
            if difference == 0:
                return int(number)
        slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
    slots[slot, 0] = key
    slots[slot, 1] = (np.uint64(length) << _HALF) | np.uint64(size + 1)
    offsets[size + 1] = start + length
    return size


@kernel
def _add_all(slots: Array, data: Array, offsets: Array, size: int, text: Array, ends: Array, numbers: Array) -> int:
    for row in range(len(numbers)):
        length = ends[row + 1] - ends[row]
        key = np.uint64(0)
        for i in range(length):
            data[offsets[size] + i] = text[ends[row] + i]
            key = shift_in(key, text[ends[row] + i])
        numbers[row] = find_or_add(slots, data, offsets, size, length, key)
        size += numbers[row] == size
    return size


@kernel
def _rehash(old: Array, new: Array) -> None:
    for i in range(len(old)):
        if old[i, 1]:
            slot = _home(old[i, 0], new)
            while new[slot, 1]:
                slot = (slot + np.uint64(1)) & np.uint64(len(new) - 1)
            new[slot, 0], new[slot, 1] = old[i, 0], old[i, 1]
