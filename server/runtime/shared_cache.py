"""Bytes that a process shares with those that are forked from it."""

import mmap
import struct
import time
import zlib
from collections import deque

SLOTS = 2**18
_POSITION = struct.Struct("Q")
_HEADER = struct.Struct("16sII")  # The key, the value's length, and its checksum.
_RING = _POSITION.size * (1 + SLOTS)  # After the ring's head, and each slot's entry.


class SharedCache:
    """A ring, in which new entries overwrite the oldest. Keys are digests of 16 bytes.

    It takes no lock, which a killed process might never give back. An entry that two writers have
    torn fails its checksum, and is simply missing.
    """

    def __init__(self, capacity: int, seconds: float) -> None:
        self._capacity, self._seconds = capacity, seconds
        self._memory = mmap.mmap(-1, _RING + capacity)  # Pages are taken as they are written.
        self._heads = deque([(time.monotonic(), 0)])
        self._wiped = 0

    @property
    def _head(self) -> int:
        """How far the ring has been written, counting every round."""
        return _POSITION.unpack_from(self._memory)[0]

    @staticmethod
    def _slot(key: bytes) -> int:
        return _POSITION.size * (1 + int.from_bytes(key[:4]) % SLOTS)

    def get(self, key: bytes) -> bytes | None:
        begin = _RING + self._position(key) % self._capacity + _HEADER.size
        if begin > len(self._memory):
            return None
        found, length, checksum = _HEADER.unpack_from(self._memory, begin - _HEADER.size)
        if found != key or zlib.crc32(value := self._memory[begin : begin + length]) != checksum:
            return None
        return value

    def keep(self, key: bytes) -> None:
        """Write an entry again if it is no longer among the newest."""
        if self._head - self._position(key) > self._capacity // 4 and (value := self.get(key)):
            self.put(key, value)

    def _position(self, key: bytes) -> int:
        return _POSITION.unpack_from(self._memory, self._slot(key))[0]

    def put(self, key: bytes, value: bytes) -> None:
        size = _HEADER.size + len(value)
        if size > self._capacity:
            return
        header, position = _HEADER.pack(key, len(value), zlib.crc32(value)), self._head
        if position % self._capacity + size > self._capacity:
            position += -position % self._capacity
        _POSITION.pack_into(self._memory, 0, position + size)
        begin = _RING + position % self._capacity
        self._memory[begin : begin + _HEADER.size] = header
        self._memory[begin + _HEADER.size : begin + size] = value
        _POSITION.pack_into(self._memory, self._slot(key), position)

    def wipe_old(self) -> None:
        """Overwrite what was put over so many seconds ago. Call it often, from one thread."""
        now, head, old = time.monotonic(), self._head, self._wiped
        self._heads.append((now, head))
        while self._heads[0][0] < now - self._seconds:
            old = self._heads.popleft()[1]
        position, self._wiped = max(self._wiped, head - self._capacity), old
        while position < old:
            begin = position % self._capacity
            size = min(old - position, self._capacity - begin, 2**20)
            self._memory[_RING + begin : _RING + begin + size] = bytes(size)
            position += size
