"""A hash table that numbers distinct strings, and that kernels can read and add to.

It uses open addressing with linear probing, and is at most half full. A slot is two 64-bit integers:

    slot[0]    the string's first 8 bytes, or a hash of the whole of a long string
    slot[1]    bits 40-63: its next 3 bytes    bits 32-39: its length, up to 12    bits 0-31: its number + 1

So a string of up to 11 bytes is wholly in its slot, and a look-up reads nothing else. An empty slot is all 0.
"""

import re
from collections.abc import Sequence

import numpy as np

from expander.kernels.arrays import Array, Int64s, Ragged, Scalar, UInt8s, UInt32s, UInt64Rows, grown, pack, unpack
from expander.kernels.compiling import inlined, kernel
from expander.kernels.intrinsics import BLOCK, copy_block, load_uint64, prefetch

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_NUMBER_BITS = np.uint64(32)
_MAX_INLINE_BYTES = 11
_BYTE_MASKS = np.array([256**count - 1 for count in range(9)], np.uint64)
_PREFETCHED = 64  # slots are fetched this many at a time, since nearly all of the cost is waiting for them
_needs_json_escape = re.compile(rb'["\\\x00-\x1f]').search


class Vocabulary:
    """Strings get the numbers 0, 1, 2... in order of arrival. For one thread at a time."""

    def __init__(self) -> None:
        self.size = 0
        self.needs_json_escapes = False  # whether any string given to `add` does
        self._slots = np.zeros((1024, 2), np.uint64)
        self._bytes = np.zeros(4096, np.uint8)
        self._offsets = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._keys = np.zeros((_PREFETCHED, 2), np.uint64)

    @property
    def spellings(self) -> Ragged:
        """Each string's UTF-8 bytes, by its number. A spare BLOCK follows the last."""
        return Ragged(self._bytes, self._offsets[: self.size + 1])

    def add(self, strings: Sequence[str]) -> Array:
        """The number of each string, new or not."""
        text, offsets = pack(strings)
        self.needs_json_escapes |= bool(_needs_json_escape(text.data))
        return self.add_spans(text, offsets, 1)

    def add_spans(self, text: Array, edges: Array, step: int) -> Array:
        """`add` for strings that lie in `text`, which must go on for a BLOCK past the last of them.

        String i runs from `edges[step * i]` to the next edge. So `step` is 1 for offsets, and 2 for starts and ends.
        """
        numbers = np.empty((len(edges) + step - 2) // step, np.uint32)
        done = 0
        while True:
            table = self._slots, self._bytes, self._offsets
            done, self.size = _add_spans(*table, self.size, text, edges, step, done, self._keys, numbers)
            if done == len(numbers):
                return numbers
            self._make_room(int(edges[step * done + 1] - edges[step * done]))

    def _make_room(self, length: int) -> None:
        """For one more string. A kernel cannot allocate, so it stops and asks for this."""
        self._bytes = grown(self._bytes, int(self._offsets[self.size]) + length + BLOCK)
        if self.size < len(self._slots) // 2:
            return
        # Strings go back in as they came, so the common ones, which came early, are found at the first try.
        text, offsets = self.spellings
        self._slots, self.size = np.zeros((2 * len(self._slots), 2), np.uint64), 0
        self._offsets = np.zeros(len(self._slots) // 2 + 1, np.int64)
        self._bytes = np.zeros_like(text)
        self.add_spans(text, offsets, 1)

    def __getitem__(self, number: int) -> str:
        return self._bytes[self._offsets[number] : self._offsets[number + 1]].tobytes().decode()

    def strings(self, start: int = 0) -> list[str]:
        """Those numbered from `start` on."""
        return unpack(Ragged(self._bytes, self._offsets[start : self.size + 1]))


@kernel
def _add_spans(
    slots: UInt64Rows, stored: UInt8s, offsets: Int64s, size: int, text: UInt8s, edges: Int64s, step: int, first: int,
    keys: UInt64Rows, numbers: UInt32s,
) -> tuple[int, int]:  # fmt: skip
    """Number the strings from `first` on, up to a new one that there is no room for. Returns that index, and `size`."""
    for batch in range(first, len(numbers), _PREFETCHED):
        count = min(_PREFETCHED, len(numbers) - batch)
        spans, found = edges[step * batch :], numbers[batch:]
        for i in range(count):
            start = spans[np.uint64(step * i)]
            head, tail = _key(text, start, spans[np.uint64(step * i + 1)] - start)
            keys[i, 0], keys[i, 1] = head, tail
            prefetch(slots, 2 * np.int64(_first_slot(head, tail, slots)))

        for i in range(count):
            head, tail, start = keys[i, 0], keys[i, 1], spans[np.uint64(step * i)]
            length = spans[np.uint64(step * i + 1)] - start
            slot = _first_slot(head, tail, slots)
            while slots[slot, 1]:
                if slots[slot, 0] == head and (slots[slot, 1] ^ tail) >> _NUMBER_BITS == 0:
                    if length <= _MAX_INLINE_BYTES:
                        break
                    # For a long string only the hashes are equal so far.
                    number_plus_1 = np.uint32(slots[slot, 1])
                    other = offsets[number_plus_1 - 1]
                    if offsets[number_plus_1] - other == length and _equal(text, start, stored, other, length):
                        break
                slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
            if not slots[slot, 1]:
                if size == len(slots) // 2 or offsets[size] + length + BLOCK > len(stored):
                    return batch + i, size
                for copied in range(0, length, BLOCK):
                    copy_block(stored, offsets[size] + copied, text, start + copied)
                offsets[size + 1] = offsets[size] + length
                size += 1
                slots[slot, 0], slots[slot, 1] = head, tail | np.uint64(size)
            found[i] = np.uint32(slots[slot, 1]) - np.uint32(1)
    return len(numbers), size


@inlined
def _key(text: Array, start: int, length: int) -> tuple[Scalar, Scalar]:
    """A string's slot, without the number."""
    head = load_uint64(text, start) & _BYTE_MASKS[np.uint64(min(length, 8))]
    next_bytes = load_uint64(text, start + 8) & _BYTE_MASKS[np.uint64(min(max(length - 8, 0), _MAX_INLINE_BYTES - 8))]
    if length > _MAX_INLINE_BYTES:
        for at in range(start + 8, start + length, 8):
            head = (head ^ (head >> _NUMBER_BITS)) * _HASH_MULTIPLIER + load_uint64(text, min(at, start + length - 8))
    return head, (next_bytes << np.uint64(8) | np.uint64(min(length, _MAX_INLINE_BYTES + 1))) << _NUMBER_BITS


@inlined
def _first_slot(head: np.uint64, tail: np.uint64, slots: Array) -> np.uint64:
    mixed = (head ^ (head >> _NUMBER_BITS) ^ tail) * _HASH_MULTIPLIER
    return (mixed >> _NUMBER_BITS) & np.uint64(len(slots) - 1)


@inlined
def _equal(one: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """For strings of 8 bytes or more, compared 8 bytes at a time."""
    difference = load_uint64(one, start + length - 8) ^ load_uint64(other, other_start + length - 8)
    for at in range(0, length - 8, 8):
        difference |= load_uint64(one, start + at) ^ load_uint64(other, other_start + at)
    return difference == 0
