"""The standard normal's density and distribution function, in their argument's precision.

SciPy's `ndtr` is no quicker in single precision. There, a tail is the density times Mills' ratio,
which a polynomial gives to six digits, several times sooner.
"""

import math

import numpy as np
from numpy.polynomial import Chebyshev, Polynomial
from scipy.special import erfcx, ndtr

from oed.numerics import Array

# The ratio is smooth in KNEE / (KNEE + score). Single precision underflows soon after REACH.
KNEE, REACH = 4, 12.5


def _mills_ratio(nearness: Array) -> Array:
    return math.sqrt(math.pi / 2) * erfcx((KNEE / nearness - KNEE) / math.sqrt(2))


_FITTED = Chebyshev.interpolate(_mills_ratio, 8, [KNEE / (KNEE + REACH), 1])
_COEFFICIENTS = _FITTED.convert(kind=Polynomial).coef[::-1].tolist()


def density_and_area(scores: Array) -> tuple[Array, Array]:
    """Far out, the density stops falling, which keeps exp out of its slow range."""
    single = scores.dtype == np.float32
    distance = np.abs(scores).clip(0, REACH if single else 37.4)
    density = np.exp(distance * distance * -0.5 - math.log(math.tau) / 2)
    if not single:
        return density, ndtr(scores)
    nearness = KNEE / (KNEE + distance)
    ratio = nearness * _COEFFICIENTS[0]
    for coefficient in _COEFFICIENTS[1:-1]:
        ratio += coefficient
        ratio *= nearness
    tail = (ratio + _COEFFICIENTS[-1]) * density
    return density, ~np.signbit(scores) - np.copysign(tail, scores)
