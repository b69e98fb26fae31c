"""Our formulas for SciPy's families give what SciPy's own do."""

import numpy as np
import pytest
from scipy import stats

from oed.model.scipy_distributions import Unfrozen

WIDE = np.array([0.02, 0.7, 1, 3, 400])
SHARES = np.array([1e-9, 0.01, 0.5, 0.99, 1])
CONTINUOUS = [
    stats.norm(WIDE, scale=WIDE[::-1]),
    stats.lognorm(WIDE.clip(0, 5), -1, 2),
    stats.t(df=np.array([0.5, 1, 7, 1e9, np.inf]), loc=1),
    stats.expon(scale=WIDE),
    stats.gamma(WIDE, scale=1 / WIDE),
    stats.weibull_min(c=WIDE.clip(0, 30)),
    stats.beta(WIDE, b=WIDE[::-1], scale=100),
    stats.invgauss(WIDE),
    stats.gamma(np.array([-1, 2])),
    stats.norm(0, np.array([-1, 2])),
]
DISCRETE = [
    stats.poisson(np.array([0, 1e-9, 3, 1e4])),
    stats.poisson(3, 2),
    stats.binom(np.array([0, 1, 7, 40, 1000]), SHARES),
    stats.binom(7, np.array([0.0, 1.0])),
    stats.nbinom(WIDE, p=SHARES, loc=1),
    stats.nbinom(3, np.array([0, 0.5])),
    stats.binom(2.5, 0.5),
]


def same(found, expected):
    np.testing.assert_allclose(found, expected, rtol=1e-9, atol=1e-9)


@pytest.mark.parametrize("frozen", CONTINUOUS)
@pytest.mark.parametrize("points", [[1e-8, 0.3, 1, 7, 99], [-3, -1, 0, 100, 1e3]])
@np.errstate(all="ignore")
def test_densities_tails_and_quantiles(frozen, points):
    own, points = Unfrozen.of(frozen), np.float32(points)[:, None]
    double, levels = points.astype(float), np.array([[1e-9], [0.4], [0.999]])
    same(own.logpdf(double), frozen.logpdf(double))
    same(own.logpdf(points), frozen.logpdf(double))
    same(own.logsf(double), frozen.logsf(double))
    np.testing.assert_allclose(np.exp(own.logsf(points)), frozen.sf(double), atol=1e-6)
    same(own.ppf(levels), frozen.ppf(levels))


@pytest.mark.parametrize("frozen", DISCRETE)
@pytest.mark.parametrize("points", [[-1, 0, 1, 7, 8, 40, 1000], [0.5, 2]])
@np.errstate(all="ignore")
def test_masses(frozen, points):
    points = np.array(points)[:, None]
    same(Unfrozen.of(frozen).logpmf(points), frozen.logpmf(points))


def test_a_family_that_only_shares_a_name_keeps_its_own_density():
    class Triangle(stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

    own = Unfrozen.of(Triangle(a=0, b=1, name="norm")())
    assert own.logpdf(np.array([0.25])) == pytest.approx(np.log(0.5))
