"""A hash table that numbers distinct byte strings, usable from inside a kernel."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from expander.arrays import Array, Scalar, grown, inlined, kernel, pack
from expander.instructions import BLOCK, copy_block, load_word, prefetch

_MIX = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)
_INLINE = 11
_LOW_BYTES = np.array([256**count - 1 for count in range(9)], np.uint64)
_AHEAD = 64  # slots are fetched this many at a time, since nearly all of the cost is waiting for them
_needs_escape = re.compile(rb'["\\\x00-\x1f]').search


class StringPool:
    """Strings get the numbers 0, 1, 2... in order of arrival.

    A slot is two words. For a string of up to 11 bytes they hold all of it and its length, above its
    number + 1, so most look-ups touch the slot and nothing else. For a longer one, the first is a hash.
    """

    def __init__(self) -> None:
        self.slots = np.zeros((1024, 2), np.uint64)
        self.data = np.zeros(4096, np.uint8)
        self.offsets = np.zeros(513, np.int64)
        self._keys = np.zeros((_AHEAD, 2), np.uint64)
        self.size = 0
        self.plain = True  # no string given to `add` needs an escape in JSON

    def add(self, strings: Sequence[str]) -> Array:
        """The number of each string, new or not."""
        data, offsets = pack(strings)
        self.plain &= not _needs_escape(data.data)
        return self.add_spans(data, offsets, 1)

    def add_spans(self, data: Array, edges: Array, step: int) -> Array:
        """`add` for the bytes from every `step`th edge to the next. `data` must go on for a BLOCK past the last."""
        numbers, done = np.empty((len(edges) + step - 2) // step, np.uint32), 0
        while True:
            done, self.size = _add(
                self.slots, self.data, self.offsets, self.size, data, edges, step, done, self._keys, numbers
            )
            if done == len(numbers):
                return numbers
            length = edges[step * done + 1] - edges[step * done]
            self.data = grown(self.data, int(self.offsets[self.size] + length) + BLOCK)
            if self.size == len(self.slots) // 2:
                self._enlarge()

    def _enlarge(self) -> None:
        """Strings go back in as they came, so the common ones, which came early, are found at the first try."""
        data, offsets = self.data, self.offsets[: self.size + 1]
        self.slots, self.size = np.zeros((2 * len(self.slots), 2), np.uint64), 0
        self.offsets = np.zeros(len(self.slots) // 2 + 1, np.int64)
        self.data = np.zeros_like(data)
        self.add_spans(data, offsets, 1)

    def __getitem__(self, number: int) -> str:
        return self.data[self.offsets[number] : self.offsets[number + 1]].tobytes().decode()

    def strings(self, start: int = 0) -> list[str]:
        offsets = self.offsets[start : self.size + 1].tolist()
        first, data = offsets[0], self.data[offsets[0] : offsets[-1]].tobytes()
        return [data[left - first : right - first].decode() for left, right in pairwise(offsets)]


@inlined
def _home(head: np.uint64, tail: np.uint64, slots: Array) -> np.uint64:
    mixed = (head ^ (head >> _HALF) ^ tail) * _MIX
    return (mixed >> _HALF) & np.uint64(len(slots) - 1)


@inlined
def _key(data: Array, start: int, length: int) -> tuple[Scalar, Scalar]:
    """A slot's two words, without the number."""
    head = load_word(data, start) & _LOW_BYTES[np.uint64(min(length, 8))]
    tail = load_word(data, start + 8) & _LOW_BYTES[np.uint64(min(max(length - 8, 0), _INLINE - 8))]
    if length > _INLINE:
        for at in range(start + 8, start + length, 8):
            head = (head ^ (head >> _HALF)) * _MIX + load_word(data, min(at, start + length - 8))
    return head, (tail << np.uint64(8) | np.uint64(min(length, _INLINE + 1))) << _HALF


@inlined
def _same(one: Array, start: int, other: Array, other_start: int, length: int) -> bool:
    """For 8 bytes or more."""
    difference = load_word(one, start + length - 8) ^ load_word(other, other_start + length - 8)
    for at in range(0, length - 8, 8):
        difference |= load_word(one, start + at) ^ load_word(other, other_start + at)
    return difference == 0


@kernel
def _add(
    slots: Array, data: Array, offsets: Array, size: int, text: Array, edges: Array, step: int, first: int,
    keys: Array, numbers: Array,
) -> tuple[int, int]:  # fmt: skip
    """Stops at a new string that there is no room for. Returns that row, and the pool's size."""
    for batch in range(first, len(numbers), _AHEAD):
        count, spans, found = min(_AHEAD, len(numbers) - batch), edges[step * batch :], numbers[batch:]
        for i in range(count):
            start = spans[np.uint64(step * i)]
            keys[i, 0], keys[i, 1] = head, tail = _key(text, start, spans[np.uint64(step * i + 1)] - start)
            prefetch(slots, 2 * np.int64(_home(head, tail, slots)))
        for i in range(count):
            head, tail, start = keys[i, 0], keys[i, 1], spans[np.uint64(step * i)]
            slot, length = _home(head, tail, slots), spans[np.uint64(step * i + 1)] - start
            while slots[slot, 1]:
                if slots[slot, 0] == head and (slots[slot, 1] ^ tail) >> _HALF == 0:
                    if length <= _INLINE:
                        break
                    number = np.uint32(slots[slot, 1])
                    held = offsets[number - 1]
                    if offsets[number] - held == length and _same(text, start, data, held, length):
                        break
                slot = (slot + np.uint64(1)) & np.uint64(len(slots) - 1)
            if not slots[slot, 1]:
                if size == len(slots) // 2 or offsets[size] + length + BLOCK > len(data):
                    return batch + i, size
                for done in range(0, length, BLOCK):
                    copy_block(data, offsets[size] + done, text, start + done)
                offsets[size + 1] = offsets[size] + length
                size += 1
                slots[slot, 0], slots[slot, 1] = head, tail | np.uint64(size)
            found[i] = np.uint32(slots[slot, 1]) - np.uint32(1)
    return len(numbers), size
