"""The tree of people's answers. A node holds the next trial, and the particles that chose it.

A node is a function of its path, so every web process can go on from any other's, and people who
have answered alike from one start need it computed once.
"""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from oed import Study
from oed.live import Assignment, Exposure, next_trial
from server.runtime.shared_cache import SharedCache

# For each web process: the particles of 1,000 people in `discounting`, and 30,000 trials.
CHECKPOINT_BYTES, TRIAL_BYTES = 76_000_000, 4_000_000
SECONDS = 600  # So that nothing of an erased person lingers in any process.


class Tree:
    """Trials are kept apart from their checkpoints, which are so large that they last seconds."""

    def __init__(self, processes: int) -> None:
        self.trials = SharedCache(processes * TRIAL_BYTES, SECONDS)
        self.checkpoints = SharedCache(processes * CHECKPOINT_BYTES, SECONDS)

    def wipe_old(self) -> None:
        self.trials.wipe_old()
        self.checkpoints.wipe_old()


class Node:
    """Its arguments are those of `next_trial`."""

    def __init__(
        self,
        tree: Tree,
        study: Study,
        start: bytes,
        history: Sequence[Any],
        seed: int,
        exposure: Exposure | None = None,
        **others: Any,
    ) -> None:
        self._tree, self._exposure = tree, exposure
        self._arguments, self._others = (study, start, history, seed), others
        root = repr((study.name, study.fingerprint, study.about, seed, others)).encode()
        path = hashlib.blake2b(root + start, digest_size=16)
        self._keys = [path.digest()]
        for trial in history:
            path.update(repr(trial).encode())
            self._keys.append(path.digest())
        self.assignment: Assignment | None = None

    def recall(self) -> bool:
        """Whether its `assignment` was known. Under a cap on exposure it never stays right."""
        key = self._keys[-1]
        if self._exposure or (entry := self._tree.trials.get(key)) is None:
            return False
        self._tree.trials.keep(key)
        self._tree.checkpoints.keep(key)
        fields = json.loads(entry)
        self.assignment = fields and Assignment(*fields)
        return True

    def compute(self) -> None:
        if self.recall():  # Someone who was ahead in the queue may have needed the same.
            return
        nearest = next(filter(None, map(self._tree.checkpoints.get, reversed(self._keys))), b"")
        self.assignment, checkpoint = next_trial(
            *self._arguments, checkpoint=nearest, exposure=self._exposure, **self._others
        )
        self._tree.checkpoints.put(self._keys[-1], checkpoint)
        self._tree.trials.put(self._keys[-1], json.dumps(self.assignment).encode())
