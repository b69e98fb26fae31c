"""The best designs on a large grid, without summing every design's table over all of it.

A cheap estimate comes with bounds, and only the designs that could still lead are scored exactly.
"""

import math
from typing import NamedTuple

import numpy as np

from oed.design.information import Scorer, added, unpacked
from oed.design.target import Target
from oed.numerics import Array, chunks

# Smaller tables are summed whole, and fewer points are not put in blocks.
WORTH_BOUNDING, WORTH_BLOCKS = 1 << 19, 4096
# A stretch is measured in so many steps, and leaves out this mass at each end.
STEPS, LEFT_OUT = 100, 1e-4
# A block has so many points, which are summarised by so many numbers.
BLOCK_LENGTHS, COMPONENTS = range(48, 101), 4
# A stretch with up to this share of the points is quicker than blocks.
NARROW = 0.1
# More than single precision loses.
ROUNDING = 2e-6


class Bounded(NamedTuple):
    gains: Array
    least: Array
    most: Array


class GridScorer(Scorer):
    def __init__(self, packed: Array, target: Target) -> None:
        super().__init__(packed, target)
        self.precision, points = packed.dtype, packed.shape[2]
        self._bounds = target.everything and packed.size >= WORTH_BOUNDING
        self._blocks = Blocks(packed) if self._bounds and points >= WORTH_BLOCKS else None
        self._steps = np.arange(0, points, -(-points // STEPS))

    def leading(self, belief: Array, allowed: Array | bool, near: float) -> Array:
        """`gains`, but exact only for allowed designs that may be within `near` of the best."""
        if not (self._bounds and (bounded := self._bounded(belief))):
            return self.gains(belief)
        gains, least, most = bounded
        if allowed is not True:
            least, most = np.where(allowed, least, 0), np.where(allowed, most, -1)
        (close,) = (most >= near * max(least[least.argmax()], 0)).nonzero()
        if len(close) > len(gains) / 3:
            return self.gains(belief)
        # Rows that lie together are read in place.
        together = len(close) and close[-1] - close[0] < 2 * len(close)
        rows = slice(close[0], close[-1] + 1) if together else close
        gains[rows] = self.take(rows).gains(belief)
        return gains

    def _bounded(self, belief: Array) -> Bounded | None:
        below = np.add.reduceat(belief, self._steps).cumsum()
        first, last = below.searchsorted([LEFT_OUT, 1 - LEFT_OUT]).tolist()
        if last - first <= (NARROW if self._blocks else 0.7) * len(below):
            step = -(-len(belief) // STEPS)
            return self._on_a_stretch(belief, slice(first * step, (last + 1) * step))
        return self._blocks.bounded(belief) if self._blocks else None

    def _on_a_stretch(self, belief: Array, stretch: slice) -> Bounded:
        """Leaving out the mass m lowers a gain by at most m log(outcomes) plus the entropy of m."""
        held = float(belief[stretch].sum())
        within = Scorer(self._packed[:, :, stretch], self._target)
        gains = within.gains(belief[stretch] / held)
        gains *= held
        beyond = max(1 - held, 0) + ROUNDING / 10
        slack = beyond * (math.log(self._packed.shape[1] / beyond) + 1) + ROUNDING
        return Bounded(gains, gains, gains + slack)


class Blocks:
    """A table in blocks of neighbouring points, each reduced to a few principal components.

    A block's weighted sum differs from that of its components by at most the product of what they
    leave out of the table and of the belief (Cauchy-Schwarz), which is tiny where both are smooth.
    """

    def __init__(self, packed: Array) -> None:
        designs, self._outcomes, points = packed.shape
        some = packed[designs // 8 :: -(-designs // 4)]
        # This finds a length that keeps in step with the grid's own rows.
        length = min(BLOCK_LENGTHS, key=lambda n: _components(some[:, 0], n)[1] / n)
        self._basis = _components(some, length)[0].astype(packed.dtype)
        count = -(-points // length)
        self._scores = np.empty((self._outcomes, designs, count * COMPONENTS), packed.dtype)
        self._residuals = np.empty((self._outcomes, designs, count), packed.dtype)
        for part in chunks(designs, packed[0].size):
            blocks = _in_blocks(packed[part].swapaxes(0, 1), length)
            scores = blocks @ self._basis
            rest = blocks - scores @ self._basis.T
            self._scores[:, part] = scores.reshape(*blocks.shape[:2], -1)
            # The floor keeps single precision out of its slow range.
            self._residuals[:, part] = np.sqrt(np.vecdot(rest, rest)) + 1e-12

    def bounded(self, belief: Array) -> Bounded:
        blocks = _in_blocks(belief.astype(self._basis.dtype, copy=False), len(self._basis))
        scores = blocks @ self._basis
        # Rounding must not hide a residual.
        squares = np.vecdot(blocks, blocks) * (1 + 1e-5) - np.vecdot(scores, scores) + 1e-24
        gains, p = unpacked((self._scores @ scores.ravel()).astype(float), 1e-30)
        errors = (self._residuals @ np.sqrt(squares)).astype(float)
        error, logs = errors[-1] + ROUNDING, np.log(p)
        errors[-1] = added(errors[:-1])
        gains -= added(p * logs)
        # An entropy lies below its tangent, and by no more than the chi-squared distance.
        error += added(errors[:-1] * np.abs(logs[:-1] - logs[-1]))
        least = gains - error - added(errors * errors / p)
        return Bounded(gains.clip(0, math.inf), least, gains + error)


def _in_blocks(values: Array, length: int) -> Array:
    """[..., block, point], filled up with zeros."""
    if missing := -values.shape[-1] % length:
        values = np.concatenate([values, np.zeros((*values.shape[:-1], missing), values.dtype)], -1)
    return values.reshape(*values.shape[:-1], -1, length)


def _components(table: Array, length: int) -> tuple[Array, float]:
    """The blocks' leading directions, [point, component], and the sum of squares beyond them."""
    blocks = _in_blocks(table[..., : 1 << 16], length).reshape(-1, length).astype(float)
    squares, directions = np.linalg.eigh(blocks.T @ blocks)
    return directions[:, -COMPONENTS:], float(squares[:-COMPONENTS].sum())
