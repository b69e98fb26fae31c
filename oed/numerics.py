"""Small array helpers. SciPy's versions of the first few cost more to call than to compute."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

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
    # The library's own `limit` takes a sixth of a trial on a grid.
    many = [(pool, count) for pool in _thread_pools() if (count := pool.get_num_threads()) != 1]
    try:
        for pool, _ in many:
            pool.set_num_threads(1)
        yield
    finally:
        for pool, count in many:
            pool.set_num_threads(count)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas").lib_controllers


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


def effective_sizes(log_weights: Array) -> Array:
    """`effective_size` for each row of log weights."""
    peak = np.maximum(log_weights.max(-1, keepdims=True), LOG_ZERO)
    weights = np.exp((log_weights - peak).clip(-40, 0), dtype=np.float32)
    sizes = weights.sum(-1) ** 2 / np.einsum("...n,...n->...", weights, weights)
    return np.where(peak[..., 0] > LOG_ZERO, sizes, 0)


def systematic_rows(weights: Array, count: int, offsets: Array) -> Array:
    """`systematic` for each row of weights, with its own offset: [row, pick]."""
    edges = weights.cumsum(1, dtype=np.float64)
    edges *= count / np.maximum(edges[:, -1:], 1e-300)
    # A pick's index is the number of edges that lie at or below it.
    first = np.ceil(edges[:, :-1] - offsets[:, None]).astype(np.intp)
    first += (count + 2) * np.arange(len(edges))[:, None]
    passed = np.bincount(first.ravel(), minlength=len(edges) * (count + 2))
    return passed.reshape(len(edges), -1)[:, :count].cumsum(1)


def picked_rows(points: Array, picks: Array) -> Array:
    """[row, coordinate, pick], from points [row, coordinate, point] and indices [row, pick]."""
    rows, size, count = points.shape
    return points.take(picks[:, None] + count * np.arange(rows * size).reshape(rows, size, 1))


def along_a_curve(points: Array, weights: Array) -> Array:
    """An order that keeps neighbours together, so that evenly spaced picks are stratified.

    Points are [..., coordinate, point].
    """
    if (size := points.shape[-2]) == 1:
        return points[..., 0, :].argsort()
    offsets = points - points @ weights[..., None]
    offsets *= 0.85 / np.sqrt(offsets**2 @ weights[..., None] + 1e-30)
    size, bits = min(size, 12), math.ceil(12 / size)
    cells = (np.tanh(offsets[..., :size, :], dtype=np.float32) + 1) * ((1 << bits - 1) - 1e-3)
    # The cells' bits, interleaved from the highest, read as a Gray code.
    spread = _interleaving(size, bits).take(cells.astype(np.intp))
    place = (spread << np.arange(size, dtype=np.int32)[::-1, None]).sum(-2, np.int32)
    for shift in (1, 2, 4, 8, 16):
        place ^= place >> shift
    # NumPy sorts short integers in linear time.
    return (place >> max(0, size * bits - 16)).astype(np.uint16).argsort(kind="stable")


@cache
def _interleaving(size: int, bits: int) -> Array:
    """Each number, with its bits so many places apart."""
    places = np.arange(bits)
    return ((np.arange(1 << bits)[:, None] >> places & 1) << size * places).sum(1, dtype=np.int32)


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


def normal_rows(dimensions: int, count: int, rngs: Sequence[Generator]) -> Array:
    """`normal_points` from each generator, [row, dimension, draw], but rounded and so quicker."""
    shifts = (np.array([rng.random(dimensions) for rng in rngs]) * (1 << 16)).astype(np.intp)
    return _normal_quantiles().take(_sobol(dimensions, count) >> 14 ^ shifts[..., None])


@cache
def _normal_quantiles() -> Array:
    return ndtri((np.arange(1 << 16) + 0.5) / (1 << 16))


@lru_cache(maxsize=64)
def _sobol(dimensions: int, count: int) -> Array:
    from scipy.stats import qmc

    points = qmc.Sobol(dimensions, bits=30, rng=0).random_base2((count - 1).bit_length())
    # In Sobol's order, every eighth point lies in the same quarter of the range, and evenly spaced
    # picks are common. Shuffling between powers of two keeps each such prefix evenly spread.
    order = np.lexsort((stream().random(count), np.frexp(np.arange(count))[1]))
    return np.ascontiguousarray(points[order].T * (1 << 30), dtype=np.int32)
