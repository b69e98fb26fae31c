"""One continuous response as finitely many outcomes: the midpoint rule, and each atom's mass.

The rule's error falls faster than any power of the nodes' gap where a density is smooth, so a few
nodes do. Skewed densities are first made symmetric by a change of variable.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from oed.design.draws import Part
from oed.model.predictions import Predictions
from oed.model.responses import Response
from oed.model.timed import Timed
from oed.numerics import Array, chunks, stream

# A bound cuts the integrand off, which takes at least so many nodes.
BOUNDED_NODES = 16
# The masses of a draw must sum to 1 within this, or there are more nodes. A ranking asks for less
# error, since scaling the sum to 1 also moves a bound's mass.
TOLERANCE = 0.03
# Past so many evenly spaced nodes, uneven ones are considered.
EVEN_NODES = 48
# Times are spaced evenly in the logarithm of so many seconds plus the time since the earliest.
KNEE = 0.03
# Bins lie evenly in normal scores, out to this one. They must be so many that a draw's fullest bin
# holds no more than this, and its masses must be right within this chi-square.
BINS, BINS_REACH, FULLEST, ROUGHEST = (24, 96), 2.9, 0.25, 0.03


class Rule(NamedTuple):
    """Codes [..., design or 1] with the width that each stands for, and codes with a mass."""

    nodes: Array
    widths: Array
    atoms: Sequence[float]


def quadrature(
    response: Response, predictions: Sequence[Predictions], spacing: float, most: int
) -> list[Array] | None:
    """For each model, [design, outcome, *draws]; None if that takes over `most` nodes.

    The nodes are about `spacing` times the narrowest prediction's width apart.
    """
    rules: Iterator[Rule]
    if isinstance(response, Timed):
        rules = _in_time(response, predictions, spacing, most)
    elif response.single.kind == "angle":
        rules = _on_a_circle(predictions, spacing, most)
    else:
        rules = _on_a_line(response, predictions, spacing, most)
    for rule in rules:
        if rule.nodes.size > most * rule.nodes.shape[-1]:
            break
        masses = [_masses(each, rule) for each in predictions]
        totals = [mass.sum(0) for mass in masses]
        # Only on a line is the narrowest draw known. Elsewhere, a rare one may be resolved badly.
        errors = [np.abs(total - 1) for total in totals]
        if all(
            error.max() < TOLERANCE * min(spacing, 1) ** 3
            if response.has_mean
            else error.mean() < TOLERANCE * spacing / 2
            for error in errors
        ):
            return [
                np.divide(mass, total, out=mass).swapaxes(0, 1)
                for mass, total in zip(masses, totals, strict=True)
            ]
    return None


def binned(
    response: Response, predictions: Sequence[Predictions], parts: Sequence[Part]
) -> list[Array] | None:
    """For each part, [design, bin, draw], with its people integrated out. None if that is rough.

    What people do together is far smoother than what one does, so a few bins resolve it.
    """
    rng, designs = stream(0), predictions[0].shape[0]
    drawn = [p.sample(rng.random((1, *p.shape[1:]))).reshape(designs, -1) for p in predictions]
    for count in BINS:
        levels = ndtr(np.linspace(-BINS_REACH, BINS_REACH, count))
        edges = np.quantile(np.hstack(drawn)[:, ::7], levels, axis=1)
        if response.bounds:  # Each bound's own mass is a bin.
            ends = np.nextafter([response.low, response.high], [np.inf, -np.inf])
            edges = np.vstack([edges, np.tile(ends[np.isfinite(ends), None], designs)]).clip(*ends)
        edges, found, noise = np.sort(edges, axis=0), [], []
        for each, part in zip(predictions, parts, strict=True):
            below, half = _below(edges, each, part)
            everyone = part.mixed(np.ones((1, designs, *each.shape[2:])))
            masses = np.diff(below, axis=0, prepend=0, append=everyone)
            found.append(masses.clip(0).swapaxes(0, 1))
            if half is not None:
                gaps = np.diff(half, axis=0, prepend=0, append=0) ** 2
                noise.append((gaps / (masses / masses.sum(0) + 1e-3)).sum(0).mean(-1).max())
        if max(noise, default=0) > ROUGHEST:
            return None
        inside = (slice(None), slice(2, -2) if response.bounds else slice(None))
        if max((mass[inside].max(1) / mass.sum(1)).mean(-1).max() for mass in found) < FULLEST:
            return found
    return None


def _below(edges: Array, predictions: Predictions, part: Part) -> tuple[Array, Array | None]:
    """[edge, design, draw]: the probability below; and how far half of any sampled people are off.

    A few edges at a time stay in the processor's cache.
    """
    mixed, half = [], []
    for some in chunks(len(edges), math.prod(predictions.shape)):
        below = predictions.cdf(edges[(some, ..., *[None] * (len(predictions.shape) - 1))])[:, :, 0]
        mixed.append(part.mixed(below))
        if part.inner_sampled:
            half.append(below[..., : below.shape[-1] // 2].mean(-1) - below.mean(-1))
    return np.concatenate(mixed), np.concatenate(half) if half else None


def _masses(predictions: Predictions, rule: Rule) -> Array:
    """[outcome, design, *draws]"""
    trailing, count = (
        (..., *[None] * (len(predictions.shape) - 1)),
        math.prod(rule.nodes.shape[:-1]),
    )
    densities = predictions.prob(rule.nodes[trailing])
    masses = np.empty((count + len(rule.atoms), *predictions.shape), densities.dtype)
    np.multiply(densities, rule.widths[trailing], out=masses[:count].reshape(densities.shape))
    for at, code in enumerate(rule.atoms, count):
        masses[at] = predictions.prob(np.full(1, float(code))[trailing])
    return masses[:, :, 0]


def _growing(count: float, most: int, factor: float = 2) -> Iterator[int]:
    while count <= most:
        yield math.ceil(count)
        count *= factor


def _middles(count: int) -> Array:
    return (np.arange(count)[:, None] + 0.5) / count


class _Scale(NamedTuple):
    """A change of variable, its inverse, and the inverse's derivative."""

    forth: Callable[[Array], Array]
    back: Callable[[Array], Array]
    slope: Callable[[Array], Array]


_EVEN = _Scale(np.asarray, np.asarray, lambda _: np.ones(1))


def _on_a_line(
    response: Response, predictions: Sequence[Predictions], spacing: float, most: int
) -> Iterator[Rule]:
    reach = 3 + 1.5 / spacing if spacing <= 1 else 3.5
    levels = ndtr(np.array([-reach, -0.5, 0.5, reach]))
    quantiles = [
        part.quantiles(levels).reshape(part.shape[0], 4, -1).transpose(1, 2, 0).copy()
        for each in predictions
        for part in each.components()
    ]
    # [level, draw, design]
    flat = quantiles[0] if len(quantiles) == 1 else np.concatenate(quantiles, axis=1)
    low, high = flat.min((0, 1)), flat.max((0, 1))
    uncut = (flat[1] > response.low) & (flat[2] < response.high)

    def needed(scale: _Scale) -> float:
        lower, upper = scale.forth(flat[1:3])
        narrowest = np.where(uncut, np.abs(upper - lower), np.inf).min(0) + 1e-300
        return float(((scale.forth(high) - scale.forth(low)) / narrowest).max() / spacing)

    count, scale = needed(_EVEN), _EVEN
    if count * spacing > EVEN_NODES:
        uneven = min(_uneven(flat, low, high), key=needed)
        if (fewer := needed(uneven)) < 0.7 * count:
            count, scale = fewer, uneven
    start, span = scale.forth(low), scale.forth(high) - scale.forth(low)
    for nodes in _growing(
        max(count, BOUNDED_NODES / min(spacing, 2) if response.bounds else 1), most
    ):
        places = start + span * _middles(nodes)
        codes, widths = scale.back(places), scale.slope(places) * span / nodes
        # Single precision does for one person's next trial, if it can tell the nodes apart.
        if spacing >= 1 and (np.abs(codes) + 1e-6 < 1e4 * widths).all() and widths.max() < 1e10:
            codes, widths = codes.astype(np.float32), widths.astype(np.float32)
        yield Rule(codes, widths, response.bounds)


def _uneven(quantiles: Array, low: Array, high: Array) -> Iterator[_Scale]:
    """For a long tail above, below, and on both sides."""
    lowest, highest = quantiles[1].min(0), quantiles[2].max(0)
    for centre, unit in (
        (low, (lowest - low) / 30),
        (high, (high - highest) / 30),
        ((lowest + highest) / 2, (highest - lowest) / 2),
    ):
        yield _arcsinh(centre, np.maximum(unit, 1e-12 * (high - low)) + 1e-100)


def _arcsinh(centre: Array, unit: Array) -> _Scale:
    return _Scale(
        lambda y: np.arcsinh((y - centre) / unit),
        lambda place: centre + unit * np.sinh(place),
        lambda place: unit * np.cosh(place),
    )


def _on_a_circle(predictions: Sequence[Predictions], spacing: float, most: int) -> Iterator[Rule]:
    """With twice the nodes that just catch each peak's area, and so enough for its shape."""
    for count in _growing(12 / spacing, most, 1.5):
        coarse = _around(count)
        totals = (_masses(each, coarse).sum(0) for each in predictions)
        if 2 * count > most or all(np.abs(t - 1).mean() < TOLERANCE * spacing for t in totals):
            yield _around(2 * count)


def _around(count: int) -> Rule:
    return Rule((360 * _middles(count)).astype(np.float32), np.float32([360 / count]), ())  # type: ignore[arg-type]


def _in_time(
    response: Timed, predictions: Sequence[Predictions], spacing: float, most: int
) -> Iterator[Rule]:
    """The same nodes for every design, so that what no design changes is computed once."""
    pieces = (piece for each in predictions for part in each.components() for piece in part.pieces)
    starts = np.concatenate([np.ravel(piece.prediction.earliest) for piece in pieces])  # type: ignore[attr-defined]
    limit = response.limit
    first = min(starts.min(), 0.9 * limit)
    # While the start is uncertain, every moment at which it may lie needs as many nodes.
    knee = KNEE + max(0, min(starts.max(), limit) - first)
    span, options = math.log1p((limit - first) / knee), np.arange(response.timed_out)[:, None, None]
    for count in _growing(span * (2.2 + 36 * (knee - KNEE)) / spacing, most, 1.5):
        grown = knee * np.exp(span * _middles(count))
        # One more node holds the lapses that come before anything else can.
        times, widths = np.vstack([first / 2, first + grown - knee]), grown * span / count
        nodes = (options + times / limit).astype(np.float32)
        yield Rule(nodes, np.vstack([first, widths], dtype=np.float32), [response.timed_out])
