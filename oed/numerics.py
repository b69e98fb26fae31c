"""Small array helpers. SciPy's versions of the first few cost more to call than to compute."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr, ndtri

Array = NDArray[Any]
Generator = np.random.Generator

# The most numbers that one step of a calculation holds. It keeps the work inside the CPU's cache.
CHUNK = 1 << 16
# The log of a probability of zero, where a true -inf would meet a zero count and make NaN.
LOG_ZERO = -1e30


def stream(*keys: int) -> Generator:
    """Random numbers that depend on the keys alone, never on what was drawn before."""
    return np.random.default_rng((len(keys), *keys))


@contextmanager
def one_thread() -> Iterator[None]:
    """BLAS's threads wait for each other, which takes long once another program has a core."""
    pools = _thread_pools()
    if all(each.get_num_threads() == 1 for each in pools.lib_controllers):
        yield
    else:
        with pools.limit(limits=1):
            yield


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


def logsumexp(values: Array, axis: int = -1) -> Array:
    peak = np.maximum(values.max(axis, keepdims=True), LOG_ZERO)
    shifted = values - peak
    # The floor changes no digit, and keeps exp out of its slow range.
    total = np.exp(shifted.clip(-80, 0, out=shifted), out=shifted).sum(axis)
    return np.where(total < 0.5, -np.inf, np.log(total) + peak.squeeze(axis))


def safe_log(values: Any) -> Array:
    with np.errstate(divide="ignore"):
        return np.log(values)


def normalised(log_weights: Array, axis: int = -1) -> Array:
    """Weights that sum to 1, or are all 0 where nothing is possible."""
    if log_weights.ndim == 1:  # With plain numbers it takes half as long.
        weights = np.exp(log_weights - max(float(log_weights.max()), LOG_ZERO))
        weights *= 1 / max(float(weights.sum()), 1)
        return weights
    weights = np.exp(log_weights - np.maximum(log_weights.max(axis, keepdims=True), LOG_ZERO))
    weights /= np.maximum(weights.sum(axis, keepdims=True), 1)
    return weights


def xlogx(values: Array) -> Array:
    logs = values.clip(1e-37 if values.dtype == np.float32 else 1e-300, math.inf)
    np.log(logs, out=logs)
    logs *= values
    return logs


def effective_size(weights: Array) -> float:
    """How many equally weighted draws these normalised weights are worth."""
    return 1 / (float(weights @ weights) or math.inf)


def systematic(weights: Array, count: int, offset: float) -> Array:
    """Indices in proportion to the weights, evenly spaced from a random offset in [0, 1)."""
    edges = weights.cumsum(dtype=np.float64)
    points = (np.arange(count) + offset) * (edges[-1] / count)
    return edges[:-1].searchsorted(points, side="right")


def along_a_curve(points: Array, weights: Array) -> Array:
    """An order that keeps neighbours together, so that evenly spaced picks are stratified."""
    if len(points) == 1:
        return points[0].argsort()
    offsets = points - (points @ weights)[:, None]
    bits = math.ceil(12 / len(points))
    cells = ndtr(offsets / np.sqrt(offsets**2 @ weights + 1e-30)[:, None]) * ((1 << bits) - 1e-6)
    # The cells' bits, interleaved from the highest, read as a Gray code.
    digits = cells.astype(np.int16) >> np.arange(bits, dtype=np.int16)[::-1, None, None] & 1
    return np.lexsort(np.bitwise_xor.accumulate(digits.reshape(-1, len(weights)))[::-1])


def quantiles(values: Array, weights: Array, levels: Any) -> Array:
    """For each level, the smallest value with at least that much weight at or below it."""
    order = values.argsort()
    edges = weights[order].cumsum()
    return values[order[edges[:-1].searchsorted(np.multiply(levels, edges[-1]))]]


def chunks(count: int, cost: int) -> Iterator[slice]:
    """Slices of `count` things, each of which takes `cost` numbers of memory."""
    step = max(1, CHUNK // max(1, cost))
    return (slice(start, min(count, start + step)) for start in range(0, count, step))


def normal_points(dimensions: int, count: int, rng: Generator) -> Array:
    """Standard normal draws, [dimension, draw], spread far more evenly than random ones.

    A random digital shift of Sobol points keeps every average unbiased, so the spread between
    repeats is an honest standard error.
    """
    if dimensions == 0:
        return np.empty((0, count))
    shift = rng.integers(1 << 30, size=(dimensions, 1), dtype=np.int32)
    return ndtri(((_sobol(dimensions, count) ^ shift) + 0.5) / (1 << 30))


@lru_cache(maxsize=64)
def _sobol(dimensions: int, count: int) -> Array:
    from scipy.stats import qmc

    points = qmc.Sobol(dimensions, bits=30, rng=0).random_base2((count - 1).bit_length())
    # In Sobol's order, every eighth point lies in the same quarter of the range, and evenly spaced
    # picks are common. Shuffling between powers of two keeps each such prefix evenly spread.
    order = np.lexsort((stream().random(count), np.frexp(np.arange(count))[1]))
    return np.ascontiguousarray(points[order].T * (1 << 30), dtype=np.int32)
