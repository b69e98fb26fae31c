"""One model's predictions for many designs, items and parameter values, read as whole arrays."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from oed.model.prediction import InvalidPrediction, Prediction
from oed.model.responses import Response
from oed.model.several import Joint, Several
from oed.model.timed import Timed
from oed.numerics import Array, chunks

# Gauss-Hermite nodes and weights for the mean of a function of a standard normal.
NODES, _WEIGHTS = np.polynomial.hermite_e.hermegauss(5)
NODE_WEIGHTS = _WEIGHTS / _WEIGHTS.sum()
_PROBED = np.array([0.03, 0.13, 0.3, 0.46, 0.6, 0.71, 0.97])


class Piece(NamedTuple):
    """What one call of the model returned, and the designs and items that it is for."""

    rows: slice | Array
    items: slice
    prediction: Prediction


class Predictions(NamedTuple):
    """Codes and levels broadcast to `shape`, [design, item, *draws], and may have axes in front."""

    response: Response
    shape: tuple[int, ...]
    pieces: Sequence[Piece]
    # Turns a failure into an error that names the model, the design and the line.
    blame: Callable[[Exception], Exception]

    @property
    def exact(self) -> bool:
        return all(piece.prediction.exact for piece in self.pieces)

    def log_prob(self, codes: Array) -> Array:
        if isinstance(self.response, Several):
            logs = [part.log_prob(own) for part, own in self.in_turn(codes)]
            return np.where(self._unasked(codes), 0, np.concatenate(logs, self._item_axis))
        return self._at(codes, lambda prediction, y: prediction.log_prob(self.response, y))

    def prob(self, codes: Array) -> Array:
        """In the codes' own precision."""
        return self._at(codes, lambda prediction, y: prediction.prob(self.response, y), codes.dtype)

    def sample(self, levels: Array) -> Array:
        if isinstance(self.response, Several):
            drawn: list[Array] = []
            for own in self._by_item(levels):
                drawn.append(self._part(drawn).sample(own))
            codes = np.concatenate(drawn, self._item_axis)
            return np.where(self._unasked(codes), 0, codes)
        return self._at(levels, lambda prediction, u: prediction.sample(self.response, u))

    def cdf(self, codes: Array) -> Array:
        return self._at(codes, lambda prediction, y: prediction.cdf(self.response, y))

    def log_likelihood(self, codes: Array) -> Array:
        """[design, *draws], from codes [design, item] in which NaN is an item without an answer."""
        codes = codes.reshape(*codes.shape, *(1,) * (len(self.shape) - 2))
        if codes.shape[1] == 1:
            return self.log_prob(codes)[:, 0]
        if not (missing := np.isnan(codes)).any():
            return self.log_prob(codes).sum(1)
        return np.where(missing, 0, self.log_prob(np.nan_to_num(codes))).sum(1)

    def joint_log_prob(self, codes: Array) -> Array:
        """[sample, *draws], for one design: of whole responses, [sample, item]."""
        codes = codes.reshape(len(codes), 1, -1, *(1,) * (len(self.shape) - 2))
        if self.shape[1] == 1:
            return self.log_prob(codes)[:, 0, 0]
        parts = chunks(len(codes), math.prod(self.shape))
        return np.concatenate([self.log_prob(codes[part]).sum((1, 2)) for part in parts])

    def probabilities(self) -> Array:
        """[design, outcome, item, *draws], for a discrete response."""
        found = np.empty((self.shape[0], len(self.response.outcomes), *self.shape[1:]))

        def fill(piece: Piece) -> None:
            for code, p in enumerate(piece.prediction.probabilities(self.response)):
                _put(found, (piece.rows, code, piece.items), p)

        return self._filled(found, fill)

    def quantiles(self, levels: Array) -> Array:
        """[design, level, item, *draws]: the samples at these levels."""
        return self.sample(levels.reshape(-1, *(1,) * len(self.shape))).swapaxes(0, 1)

    def profile(self) -> Array:
        """[design, layer, item, *draws]: numbers that differ wherever two predictions do."""
        if self.response.outcomes:
            return self.probabilities()
        if self.response.has_mean:
            return self.quantiles(ndtr(NODES))
        codes = np.array([_probes(part) for part in self.response.parts]).T
        codes = codes.reshape(len(codes), 1, -1, *(1,) * (len(self.shape) - 2))
        return self.log_prob(codes).clip(-1e9).swapaxes(0, 1)

    def direction(self) -> Array:
        """Of an angle: the circular mean in degrees, or 0 where all directions are alike."""
        angles = np.arange(0.25, 360, 0.5)
        density = self.prob(angles.reshape(-1, *(1,) * len(self.shape)))
        resultant = np.tensordot(np.exp(1j * np.radians(angles)), density, 1)
        return np.angle(resultant + 1e-9, deg=True) % 360

    def components(self) -> list["Predictions"]:
        """What a mixture mixes, each by itself."""
        mixed = [piece.prediction.components for piece in self.pieces]
        return [
            self._replace(
                pieces=[
                    piece._replace(prediction=own[at % len(own)])
                    for piece, own in zip(self.pieces, mixed, strict=True)
                ]
            )
            for at in range(max(map(len, mixed)))
        ]

    def in_turn(self, codes: Array) -> Iterator[tuple["Predictions", Array]]:
        """Each part of several responses, as predicted once those before it are given."""
        given = self._by_item(codes)
        return ((self._part(given[:at]), own) for at, own in enumerate(given))

    def _part(self, earlier: Sequence[Array]) -> "Predictions":
        response, pieces = self.response, []
        assert isinstance(response, Several)

        def add(piece: Piece) -> None:
            assert isinstance(piece.prediction, Joint)
            rows: Any = (..., piece.rows, *[slice(None)] * (len(self.shape) - 1))
            own = [c[rows] if c.shape[-len(self.shape)] > 1 else c for c in earlier]
            pieces.append(piece._replace(prediction=piece.prediction.after(response, own)))

        self._filled(np.zeros(1), add)
        shape = self.shape[0], 1, *self.shape[2:]
        return self._replace(response=response.parts[len(earlier)], shape=shape, pieces=pieces)

    @property
    def _item_axis(self) -> int:
        return 1 - len(self.shape)

    def _by_item(self, given: Array) -> list[Array]:
        return [
            given.take([at], self._item_axis, mode="clip") for at in range(len(self.response.items))
        ]

    def _unasked(self, codes: Array) -> Array:
        """Nothing more is asked after a time-out."""
        first = self.response.parts[0]
        if not isinstance(first, Timed):
            return np.zeros((), dtype=bool)
        later = np.arange(self.shape[1]).reshape(-1, *(1,) * (len(self.shape) - 2)) > 0
        return later & (self._by_item(codes)[0] == first.timed_out)

    def _at(
        self, given: Array, read: Callable[[Prediction, Array], Array], precision: Any = float
    ) -> Array:
        front = given.shape[: given.ndim - len(self.shape)]
        found, whole = np.empty((*front, *self.shape), precision), (slice(None),) * len(front)
        if len(self.pieces) > 1:
            given = np.broadcast_to(
                given, (*front, *self.shape[:2], *given.shape[len(front) + 2 :])
            )

        def fill(piece: Piece) -> None:
            at = (*whole, piece.rows, piece.items)
            _put(found, at, read(piece.prediction, given[at]))

        return self._filled(found, fill)

    def _filled(self, found: Array, fill: Callable[[Piece], None]) -> Array:
        try:
            with np.errstate(all="ignore"):
                for piece in self.pieces:
                    fill(piece)
            if math.isnan(found.max()):
                raise InvalidPrediction("returned NaN")
        except Exception as error:
            raise self.blame(error) from error
        return found


def _probes(response: Response) -> Array:
    """A few codes from all over a response's range."""
    codes = response.at_random(_PROBED)
    return np.clip(ndtri(_PROBED), response.low, response.high) if codes is None else codes


def _put(found: Array, at: Any, values: Any) -> None:
    try:
        found[at] = values
    except ValueError:
        raise InvalidPrediction(
            f"returned an array of shape {np.shape(values)}, but its arguments "
            f"broadcast to {found[at].shape}"
        ) from None
