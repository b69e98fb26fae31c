"""What a server keeps between a person's trials, so that the next needs no replay."""

import hashlib
import struct
from collections.abc import Sequence
from typing import NamedTuple

from oed.inference.likelihood import Answer

# How many answers it holds, a digest of all that it follows from, and the length of its cavity.
_HEADER = struct.Struct("I16sI")


class Checkpoint(NamedTuple):
    told: int = 0
    # The start without the person's own answers. It is kept here so that it is forgotten with them.
    cavity: bytes = b""
    belief: bytes = b""


class Checkpoints:
    """For one person's answers so far. `origin` stands for everything else that bears on them."""

    def __init__(self, origin: bytes, answers: Sequence[Answer]) -> None:
        self._origin = hashlib.blake2b(origin, digest_size=16)
        self._answers = [repr(tuple(given)) for given in answers]

    def read(self, data: bytes | None) -> Checkpoint:
        """An empty one, if it was made for anything else."""
        if not data or len(data) < _HEADER.size:
            return Checkpoint()
        told, digest, length = _HEADER.unpack_from(data)
        if told > len(self._answers) or digest != self._digest(told):
            return Checkpoint()
        middle = _HEADER.size + length
        return Checkpoint(told, data[_HEADER.size : middle], data[middle:])

    def write(self, checkpoint: Checkpoint) -> bytes:
        told, cavity, belief = checkpoint
        return _HEADER.pack(told, self._digest(told), len(cavity)) + cavity + belief

    def _digest(self, told: int) -> bytes:
        digest = self._origin.copy()
        digest.update("".join(self._answers[:told]).encode())
        return digest.digest()
