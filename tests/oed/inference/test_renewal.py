import numpy as np
import pytest
from scipy import special, stats

from oed.inference import renewal
from oed.inference.kernels import Density
from oed.inference.smc import Particles
from oed.numerics import normal_points, stream

COUNT = 1024
COUNTS = renewal.Counts(COUNT, COUNT)


def after(log_likelihood, particles, log_prior, seed, counts=COUNTS):
    density = Density.whole(lambda z: (log_prior(z), log_likelihood(z)))
    return renewal.updated(particles, log_likelihood(particles.z), lambda: density, (seed,), counts)


def standard(z):
    return stats.norm.logpdf(z).sum(0)


@pytest.mark.parametrize(("size", "sd"), [(1, 0.01), (2, 0.2), (3, 0.05), (5, 0.4), (8, 0.5)])
def test_normal_evidence_gives_the_closed_form(size, sd):
    y = np.linspace(-1, 1.5, size)[:, None]
    first = Particles.of(normal_points(size, COUNT, stream(size)))
    found = after(lambda z: stats.norm.logpdf(y, z, sd).sum(0), first, standard, size)
    assert found.z is not first.z
    # Four standard errors of a third as many independent draws.
    spread, error = sd / np.hypot(1, sd), 4 / np.sqrt(COUNT / 3)
    means = found.z @ found.weights
    assert means == pytest.approx(y[:, 0] / (1 + sd**2), abs=error * spread)
    sds = np.sqrt((found.z - means[:, None]) ** 2 @ found.weights)
    assert sds == pytest.approx(spread, rel=error / np.sqrt(2))
    evidence = stats.norm.logpdf(y, 0, np.hypot(1, sd)).sum()
    assert found.log_evidence == pytest.approx(evidence, abs=error)


def test_an_easy_posterior_takes_its_likelihood_once():
    calls = []

    def both(z):
        calls.append(z.shape)
        return standard(z), stats.norm.logpdf(z, 0, 0.3).sum(0)

    first = Particles.of(normal_points(2, COUNT, stream(0)))
    new = stats.norm.logpdf(first.z, 0, 0.3).sum(0)
    assert renewal.updated(first, new, lambda: Density.whole(both), (0,), COUNTS).z is not first.z
    assert len(calls) == 1


@pytest.mark.parametrize("seed", range(4))
def test_a_narrow_peak_that_fresh_draws_would_miss_is_kept(seed):
    def log_prior(z):
        spike = stats.norm.logpdf(z, 0.3, 1e-4).sum(0)
        return special.logsumexp([np.log(0.96) + standard(z), np.log(0.04) + spike], axis=0)

    z = normal_points(2, COUNT, stream(seed))
    z[:, :41] = 0.3 + 1e-4 * z[:, :41]
    found = after(
        lambda z: stats.norm.logpdf(z, 0, 0.3).sum(0),
        Particles.of(z),
        log_prior,
        seed,
        renewal.Counts(COUNT, 2 * COUNT),
    )
    assert found.z.shape == (2, 2 * COUNT)
    spike, rest = 0.04 * stats.norm.pdf(0.3, 0, 0.3) ** 2, 0.96 / (2 * np.pi * 1.09)
    assert found.log_evidence == pytest.approx(np.log(spike + rest), abs=0.2)
    share = found.weights[np.abs(found.z - 0.3).max(0) < 1e-3].sum()
    assert share == pytest.approx(spike / (spike + rest), abs=0.08)
