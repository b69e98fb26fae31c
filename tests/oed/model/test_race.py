"""Races' shortcuts, against plain integrals, also where the parameters are extreme."""

import numpy as np
import pytest
from scipy import integrate, special, stats

import oed
from oed.model.normal_curve import REACH, density_and_area
from oed.model.timed_prediction import TimedPrediction

CHOICE = oed.Choice(["a", "b"])
BOTH = np.array([[0], [1]])


def test_single_precision_has_the_normal_s_area_in_both_tails():
    scores = np.float32([*np.linspace(-REACH, REACH, 2001), -0.0, 0.0])
    height, area = density_and_area(scores)
    assert area.dtype == np.float32
    # Rounding a score's square costs this much.
    allowed = 1e-6 + 1e-7 * scores**2
    assert (abs(area / special.ndtr(scores.astype(float)) - 1) < allowed).all()
    assert (abs(height / stats.norm.pdf(scores.astype(float)) - 1) < allowed).all()


def plain_accumulator(t, drift, threshold, start, sd):
    """Its density and its survival, as means over the starts."""

    def mean(of):
        def at(share):
            rate = (threshold - share * start) / t
            return of(rate, (rate - drift) / sd) / special.ndtr(drift / sd)

        return integrate.quad(at, 0, 1, epsabs=0, epsrel=1e-10)[0]

    density = mean(lambda rate, z: np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * rate / (sd * t))
    if drift > 0:
        return density, mean(lambda _, z: special.ndtr(z) - special.ndtr(-drift / sd))
    return density, 1 - mean(lambda _, z: special.ndtr(-z))


ACCUMULATORS = [
    (2, 1, 0.5, 1),
    (2, 1, 0, 1),
    (1, 1, 1e-3, 0.3),
    (0.5, 1, 1, 1),
    (-3.5, 1, 0.01, 1),
    (-15, 0.5, 0.2, 1),
    (3, 2, 1, 0.1),
    (800, 300, 100, 250),
]


@pytest.mark.parametrize("given", ACCUMULATORS)
def test_an_accumulator_is_the_mean_over_its_starts_in_either_precision(given):
    drift, threshold, start, sd = given
    times = np.float32([0.1, 0.3, 0.6, 1.5, 5, 60])
    density, left = np.transpose([plain_accumulator(t, *given) for t in times.tolist()])
    race = oed.LBA({"a": drift}, threshold, start, drift_sd=sd)
    found = np.exp(race.log_density(CHOICE, np.array(0), times.astype(float)))
    assert found == pytest.approx(density, rel=1e-6, abs=1e-290)
    found = np.exp(race.log_survival(CHOICE, times.astype(float)))
    assert found == pytest.approx(left, rel=1e-6, abs=1e-290)
    # Quadrature needs the masses, of which each node has about its density times its time.
    masses = np.exp(race.log_density(CHOICE, np.array(0), times)) * times
    assert masses == pytest.approx(density * times, rel=1e-3, abs=2e-4)
    assert np.exp(race.log_survival(CHOICE, times)) == pytest.approx(left, abs=2e-4)


def test_no_accumulator_finishes_in_an_instant():
    race = oed.LBA({"a": 2, "b": -1}, 1, np.array([0, 1e-7, 0.5]))
    for precision in (np.float32, float):
        instant = np.full(1, 1e-12, precision)
        assert race.log_density(CHOICE, BOTH, instant).max() < -60
        assert race.log_survival(CHOICE, instant) == pytest.approx(0, abs=1e-6)


def test_a_racer_that_lies_almost_wholly_below_zero_keeps_its_shape_in_single_precision():
    race, times = oed.Race({"a": stats.norm(-2, 0.1)}), np.float32([0.001, 0.01, 0.5])
    plain = stats.truncnorm(20, np.inf, -2, 0.1).logsf(times.astype(float))
    assert race.log_survival(CHOICE, times) == pytest.approx(plain)


def test_narrow_peaks_and_jumps_have_their_closed_forms():
    sd, until = np.array([0.3, 0.05, 0.002]), np.full(1, 120.0)
    race = oed.Race({"a": stats.norm(2, sd), "b": stats.norm(2.1, sd)})
    sooner = special.ndtr(0.1 / (sd * np.sqrt(2)))
    assert race.ended(CHOICE, BOTH, until) == pytest.approx(
        np.array([sooner, 1 - sooner]), abs=0.02
    )
    race = oed.Race({"a": stats.expon(0.4, 0.1), "b": stats.expon(0, 0.5)})
    shifted = np.exp(-0.8) * 10 / 12
    assert race.ended(CHOICE, BOTH, until).ravel() == pytest.approx(
        [shifted, 1 - shifted], abs=1e-3
    )


RACES = {
    "usual": lambda x: oed.LBA({"a": 1 + x, "b": 1}, 1.2, 0.5),
    "from the threshold": lambda x: oed.LBA({"a": x, "b": -2}, 1, 1),
    "slow": lambda x: oed.LBA({"a": x, "b": 0.3}, 30, 5, drift_sd=0.3),
    "narrowing": lambda x: oed.Race(
        {"a": stats.lognorm(0.8 / x**2, scale=0.5), "b": stats.weibull_min(2, scale=x)}
    ),
    "cut off": lambda x: oed.Race({"a": stats.norm(x / 3, 0.4), "b": stats.expon(scale=x)}),
    "modern": lambda x: oed.Race({"a": stats.Normal(mu=0.8, sigma=0.4 / x), "b": stats.gamma(3)}),
}


@pytest.mark.parametrize("name", RACES)
@pytest.mark.parametrize("seconds", [0.4, 3.0, 120.0])
def test_the_chance_of_having_ended_is_no_worse_than_by_the_general_rule(name, seconds):
    race, times = RACES[name](np.array([0.7, 1.5, 3])), np.full((1, 1), seconds)
    logs = np.linspace(-25, np.log(seconds), 10_001).reshape(-1, 1, 1)
    heights = np.exp(race.log_density(CHOICE, BOTH, np.exp(logs)) + logs)
    plain = integrate.simpson(heights, x=logs.ravel(), axis=0)
    general = abs(TimedPrediction.ended(race, CHOICE, BOTH, times) - plain)
    assert (abs(race.ended(CHOICE, BOTH, times) - plain) <= general.max(0) + 2e-7).all()
