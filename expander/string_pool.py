"""A hash table that numbers distinct byte strings, usable from inside a kernel."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from expander.arrays import Array, Scalar, grown, inlined, kernel, pack
from expander.instructions import BLOCK, copy_block, load_word, prefetch

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_AHEAD = 64  # slots are fetched this many at a time, since nearly all of the cost is waiting for them
_needs_escape = re.compile(rb'["\\\x00-\x1f]').search


class StringPool:
    """Strings get the numbers 0, 1, 2... in order of arrival.

    A slot holds a key, `length << 32 | number + 1` and the string's last 8 bytes. For a string of up to
    16 bytes those settle what it is, so most look-ups touch the slot and nothing else.
    """

    def __init__(self) -> None:
        self.slots = np.zeros((1024, 3), np.uint64)
        self.data = np.zeros(4096, np.uint8)
        self.offsets = np.zeros(513, np.int64)
        self._keys = np.zeros(_AHEAD, np.uint64)
        self.size = 0
        self.plain = True  # no string given to `add` needs an escape in JSON

    def add(self, strings: Sequence[str]) -> Array:
        """The number of each string, new or not."""
        data, offsets = pack(strings)
        self.plain &= not _needs_escape(data.data)
        return self.add_spans(data, offsets[:-1], offsets[1:])

    def add_spans(self, data: Array, starts: Array, stops: Array) -> Array:
        """`add` for spans of bytes. `data` must go on for a BLOCK past the last."""
        numbers, done = np.empty(len(starts), np.uint32), 0
        while True:
            done, self.size = _add(
                self.slots, self.data, self.offsets, self.size, data, starts, stops, done, self._keys, numbers
            )
            if done == len(numbers):
                return numbers
            self.data = grown(self.data, int(self.offsets[self.size] + stops[done] - starts[done]) + BLOCK)
            if self.size == len(self.slots) // 2:
                self.slots, old = np.zeros((2 * len(self.slots), 3), np.uint64), self.slots
                self.offsets = grown(self.offsets, len(self.slots) // 2 + 1)
                _rehash(old, self.slots)

    def __getitem__(self, number: int) -> str:
        return self.data[self.offsets[number] : self.offsets[number + 1]].tobytes().decode()

    def strings(self, start: int = 0) -> list[str]:
        offsets = self.offsets[start : self.size + 1].tolist()
        first, data = offsets[0], self.data[offsets[0] : offsets[-1]].tobytes()
        return [data[left - first : right - first].decode() for left, right in pairwise(offsets)]


@inlined
def _home(key: np.uint64, slots: Array) -> np.uint64:
    mixed = (key ^ (key >> _HALF)) * _MIX
    return (mixed >> _HALF) & np.uint64(len(slots) - 1)


@inlined
def _tail(data: Array, start: int, length: int) -> Scalar:
    word = load_word(data, start + max(length - 8, 0))
    return word << np.uint64(8 * max(8 - length, 0)) if length else np.uint64(0)


@inlined
def _key(data: Array, start: int, length: int) -> Scalar:
    """Up to 16 bytes, the key and the tail together give back the string."""
    key = _tail(data, start, length) * _MIX + load_word(data, start) * np.uint64(length > 8)
    for at in range(start + 8, start + length - 8, 8):
        key = (key ^ (key >> _HALF)) * _MIX + load_word(data, at)
    return key


@inlined
def _same(one: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """For 8 bytes or more."""
    difference = load_word(one, start + length - 8) ^ load_word(other, other_start + length - 8)
    for at in range(0, length - 8, 8):
        difference |= load_word(one, start + at) ^ load_word(other, other_start + at)
    return difference == 0


@kernel
def _add(
    slots: Array, data: Array, offsets: Array, size: int, text: Array, starts: Array, stops: Array, first: int,
    keys: Array, numbers: Array,
) -> tuple[int, int]:  # fmt: skip
    """Stops at a new string that there is no room for. Returns that row, and the pool's size."""
    for row in range(first, len(numbers)):
        if (row - first) % _AHEAD == 0:
            for later in range(row, min(row + _AHEAD, len(numbers))):
                keys[later - row] = _key(text, starts[later], stops[later] - starts[later])
                prefetch(slots, 3 * np.int64(_home(keys[later - row], slots)))
        start, length, key = starts[row], stops[row] - starts[row], keys[(row - first) % _AHEAD]
        tail = _tail(text, start, length)
        slot, number = _home(key, slots), size
        while slots[slot, 1]:
            if slots[slot, 0] == key and slots[slot, 1] >> _HALF == np.uint64(length) and slots[slot, 2] == tail:
                found = int(np.int64(np.uint32(slots[slot, 1]))) - 1
                if length <= 16 or _same(text, start, data, offsets[found], length):
                    number = found
                    break
            slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
        if number == size:
            if size == len(slots) // 2 or offsets[size] + length + BLOCK > len(data):
                return row, size
            for done in range(0, length, BLOCK):
                copy_block(data, offsets[size] + done, text, start + done)
            slots[slot, 0], slots[slot, 1] = key, (np.uint64(length) << _HALF) | np.uint64(size + 1)
            slots[slot, 2] = tail
            offsets[size + 1] = offsets[size] + length
            size += 1
        numbers[row] = number
    return len(numbers), size


@kernel
def _rehash(old: Array, new: Array) -> None:
    for i in range(len(old)):
        if old[i, 1]:
            slot = _home(old[i, 0], new)
            while new[slot, 1]:
                slot = (slot + np.uint64(1)) & np.uint64(len(new) - 1)
            new[slot, 0], new[slot, 1], new[slot, 2] = old[i, 0], old[i, 1], old[i, 2]
