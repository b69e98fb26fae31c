"""The target as a partition of the draws: those in one cell differ only in what isn't wanted."""

import math

import numpy as np

from oed.numerics import LOG_ZERO, Array, xlogx


class Target:
    """Exact cells. Without labels, each draw is a cell of its own."""

    def __init__(self, labels: Array | None = None) -> None:
        self.everything = labels is None
        if labels is not None:
            self._order = labels.argsort(kind="stable")
            in_order = labels[self._order]
            self._starts = np.flatnonzero(np.append(True, in_order[1:] != in_order[:-1]))
            self._labels = in_order[self._starts]
            few = len(self._starts) <= 64 and len(self._starts) * len(labels) <= 1 << 22
            self._members = 1.0 * (labels[:, None] == self._labels) if few else None

    def cost(self, shape: tuple[int, ...]) -> int:
        """About how many numbers `pool_under` holds for each belief, for a table of this shape."""
        *rows, draws = shape
        count, cells = math.prod(rows), len(self._starts)
        return count * cells // 4 if self._members is None else (count + draws) * cells

    def ceiling(self, draws: int) -> float:
        """The EIG past which a sample of so many draws falls visibly short."""
        return math.log(draws) - 3 if self.everything else math.inf

    def pool(self, values: Array) -> Array:
        """The sum within each cell, over the last axis."""
        if self.everything:
            return values
        if self._members is None:
            return np.add.reduceat(values[..., self._order], self._starts, axis=-1)
        pooled = values.reshape(-1, values.shape[-1]) @ self._members.astype(
            values.dtype, copy=False
        )
        return pooled.reshape(*values.shape[:-1], -1)

    def pool_under(self, values: Array, beliefs: Array) -> Array:
        """[..., belief, cell]: `pool`, with the values weighted by each belief."""
        if self._members is None:
            rows, ends = values.reshape(-1, len(self._order)).T[self._order], self._starts[1:]
            cells = zip(np.split(beliefs.T[self._order], ends), np.split(rows, ends), strict=True)
            pooled = np.stack([own.T @ weights for weights, own in cells], axis=-1)
            return pooled.reshape(*values.shape[:-1], len(beliefs), -1)
        members = beliefs.T[:, :, None] * self._members[:, None].astype(beliefs.dtype, copy=False)
        pooled = values.reshape(-1, len(members)) @ members.reshape(len(members), -1)
        return pooled.reshape(*values.shape[:-1], len(beliefs), -1)

    def log_pool(self, logs: Array) -> Array:
        return logs if self.everything else np.logaddexp.reduceat(logs[self._order], self._starts)

    def gains(self, joint: Array, log_prior: Array) -> Array:
        """p(data) times AIG from pooled p(cell, data), as [..., estimate].

        Average these over the data, and then `settle` them.
        """
        surprise = np.einsum("...c,...c->...", joint, np.maximum(log_prior, LOG_ZERO))
        entropies = xlogx(joint).sum(-1) - xlogx(joint.sum(-1, keepdims=True))[..., 0]
        return (entropies - surprise)[..., None]

    def settle(self, estimates: Array) -> Array:
        return np.maximum(estimates[..., 0], 0)
