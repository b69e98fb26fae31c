"""A normal prior times quadratic sites, solved with each person's coordinates eliminated first.

So the work grows only linearly with the number of people. It is done in prior SDs, where a
coordinate with almost no variance does no harm.
"""

import numpy as np
from scipy.linalg import lapack

from oed.caching import cached
from oed.inference.latent.arrowhead import Arrowhead, Blocks, Quadratic, flat, times
from oed.numerics import Array


class Solution:
    """The posterior for one prior, whose `mean` and `sd` are vectors.

    It raises LinAlgError where the sites make no normal distribution.
    """

    def __init__(self, system: Arrowhead, sites: Quadratic, mean: Array, sd: Array) -> None:
        self.system, self.prior_sd = system, sd
        (people, size), self._sds = system.own, system.split(sd)
        shared, log_volume = self._scaled(sites.blocks, False, False)[0], 0.0
        shared.flat[:: len(shared) + 1] += 1
        self._own, self._coupling = np.empty((people, 0, 0)), np.empty((people, 0, len(shared)))
        if size:
            own = self._scaled(sites.blocks, True, True) + np.eye(size)
            lower = np.linalg.cholesky(own)
            log_volume = np.log(lower.diagonal(0, 1, 2)).sum()
            # Given the shared coordinates, a person's are `_own @ noise - _coupling @ shared`.
            self._own = _inverted(lower).mT
            cross = _each_times(self._own.mT, self._scaled(sites.blocks, True, False))
            shared -= flat(cross).T @ flat(cross)
            self._coupling = _each_times(self._own, cross)
        self._lower = _cholesky(shared)
        log_volume += np.log(self._lower.diagonal()).sum()
        pull = self._product(sites.blocks, mean) if mean.any() else 0
        linear = sd * (sites.linear - pull)
        # The mean, in prior SDs from the prior's.
        self.scores = self.solve(linear[:, None])[:, 0]
        self.mean = mean + sd * self.scores
        # Of the prior times the sites.
        self.log_mass = float(
            mean @ (sites.linear - pull / 2) + linear @ self.scores / 2 - log_volume
        )

    def _scaled(self, blocks: Blocks, a: bool, b: bool) -> Array:
        found = blocks[a, b] * self._sds[a][..., :, None]
        found *= self._sds[b][..., None, :]
        return found

    def _product(self, blocks: Blocks, vector: Array) -> Array:
        (shared, own), cross = self.system.split(vector), flat(blocks[True, False])
        theirs = cross @ shared + (blocks[True, True] @ own[..., None]).ravel()
        return np.append(blocks[False, False][0] @ shared + own.ravel() @ cross, theirs)

    def solve(self, vectors: Array) -> Array:
        """The covariance, in prior SDs, times [coordinate, column]."""
        shared, own = self.system.split(vectors)
        if not own.size:
            return _solved(self._lower, shared)
        shared = _solved(self._lower, shared - flat(self._coupling).T @ flat(own))
        own = self._own @ (self._own.mT @ own) - times(self._coupling, shared)
        return np.vstack([shared, flat(own)])

    @cached
    def shared_root(self) -> Array:
        """Of the shared coordinates' covariance, in prior SDs."""
        return _inverted(self._lower[None])[0].T

    def offsets(self, noise: Array) -> Array:
        """Draws about the mean, from standard normal noise [coordinate, draw]."""
        shared, own = self.system.split(noise)
        shared = self.shared_root @ shared
        if own.size:
            own = self._own @ own - times(self._coupling, shared)
        return self.prior_sd[:, None] * np.vstack([shared, flat(own)])

    def own_roots(self, person: int) -> tuple[Array, Array]:
        """From the shared coordinates' noise, and from their own, to one person's coordinates."""
        sd = self._sds[1][person, :, None]
        return -sd * (self._coupling[person] @ self.shared_root), sd * self._own[person]

    def covariance(self) -> Blocks:
        """Its blocks, but for those between different people."""
        shared = lapack.dpotri(self._lower, lower=True)[0] if len(self._lower) else self._lower
        shared = shared + shared.T
        shared.flat[:: len(shared) + 1] /= 2
        blocks = {(False, False): shared[None]}
        if self._own.size:
            blocks[True, False] = cross = -times(self._coupling, shared)
            blocks[True, True] = self._own @ self._own.mT - cross @ self._coupling.mT
        for (a, b), block in blocks.items():
            block *= self._sds[a][..., :, None]
            block *= self._sds[b][..., None, :]
        return blocks


def variances(blocks: Blocks) -> Array:
    """As a vector, from a solution's covariance."""
    diagonals = (block.diagonal(0, 1, 2).ravel() for (a, b), block in blocks.items() if a == b)
    return np.concatenate(list(diagonals))


def _each_times(first: Array, second: Array) -> Array:
    return first * second if first.shape[1] == 1 else first @ second


def _cholesky(matrix: Array) -> Array:
    if not len(matrix):
        return matrix
    lower, failed = lapack.dpotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError
    return lower


def _solved(lower: Array, vectors: Array) -> Array:
    return lapack.dpotrs(lower, vectors, lower=True)[0] if len(lower) else vectors


def _inverted(lower: Array) -> Array:
    """A stack of triangular matrices."""
    if lower.shape[1] <= 16:
        return np.linalg.inv(lower)
    return np.array([lapack.dtrtri(each, lower=True)[0] for each in lower])
