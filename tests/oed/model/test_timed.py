"""Choices with their times, against published densities, plain integrals and plain simulations."""

import numpy as np
import pytest
from scipy import integrate, stats

import oed
from tests.oed.model.predicting import cdf, log_prob, predicted, sample

CHOICE = oed.Choice(["down", "up"])
THREE = oed.Choice(["down", "up", "aside"])


def wiener(t, v, a, w):
    """At the lower bound, by far more images than it needs."""
    r = a * (w + 2 * np.arange(-60, 61))
    return (
        np.exp(-v * a * w - v * v * t / 2)
        * (r * np.exp(-r * r / (2 * t))).sum()
        / (np.sqrt(2 * np.pi * t**3))
    )


@pytest.mark.parametrize(
    ("t", "drift", "boundary", "bias", "upper", "lower"),
    [
        (0.05, 1, 1.5, 0.5, 0.1992844266, 0.0444663660),
        (0.5, 1, 1.5, 0.5, 0.7685207367, 0.1714801551),
        (3, 0.3, 2, 0.3, 0.0208659446, 0.0114522843),
    ],
)
def test_diffusion_has_the_densities_that_pyddm_gives(t, drift, boundary, bias, upper, lower):
    found = predicted(lambda: oed.Diffusion("up", drift, boundary, 0.2, bias), oed.Timed(CHOICE, 4))
    densities = np.exp(log_prob(found, np.array([0, 1]) + (t + 0.2) / 4))
    assert densities == pytest.approx([lower, upper], abs=1e-10)


@pytest.mark.parametrize("seed", range(20))
def test_variable_drift_is_the_average_over_drifts(seed):
    rng = np.random.default_rng(seed)
    v, a, w, sd = rng.uniform([-3, 0.8, 0.05, 0], [3, 3, 0.95, 1.5])
    t = a * a * 10 ** rng.uniform(-1.7, 0.2)
    found = predicted(lambda: oed.Diffusion("up", v, a, 0, w, drift_sd=sd), oed.Timed(CHOICE, 20))
    plain = integrate.quad(lambda z: stats.norm.pdf(z) * wiener(t, v + sd * z, a, w), -9, 9)[0]
    assert np.exp(log_prob(found, t / 20)) == pytest.approx(plain, rel=1e-7)


def random_prediction(seed):
    rng = np.random.default_rng(seed)
    v, a, w, t0, sd = rng.uniform([-3, 0.4, 0.1, 0.1, 0], [3, 4, 0.9, 0.5, 2])
    rest = {"lapse": 0.05 * (seed % 3), "miss": 0.02 * (seed % 4 == 1)}
    races = {"down": stats.lognorm(w, scale=a / 2), "up": stats.gamma(2 + sd, scale=0.3)}
    made = [
        lambda: oed.Diffusion("up", v, a, t0, w, **rest),
        lambda: oed.Diffusion("down", v, a, t0, w, drift_sd=sd, **rest),
        lambda: oed.Race(races | {"aside": stats.Normal(mu=1, sigma=0.6)}, t0, **rest),
        lambda: oed.LBA({"down": v, "up": 1, "aside": sd}, a, a * w, t0, **rest),
        lambda: oed.Mixture(
            [(w, oed.Diffusion("up", v, a, t0)), (1 - w, oed.Race(races, 0.05, **rest))]
        ),
    ][seed % 5]
    response = oed.Timed(THREE if seed % 5 in (2, 3) else CHOICE, rng.uniform(0.8, 3))
    return predicted(made, response), response


def areas(found, response):
    """Codes along each option in turn, and the area up to each, by a fine midpoint rule."""
    codes = (np.arange(response.timed_out * 20_000) + 0.5) / 20_000
    return codes + 0.5 / 20_000, np.exp(log_prob(found, codes)).cumsum() * response.limit / 20_000


@pytest.mark.parametrize("seed", range(30))
def test_densities_and_the_time_out_sum_to_one_and_samples_follow_them(seed):
    found, response = random_prediction(seed)
    (ends, below), count = areas(found, response), response.timed_out
    # A racer that can finish at once has a jump, which costs the plain rule one step's area.
    tolerance = 2e-5 if seed % 5 == 2 else 1e-7
    assert below[-1] + np.exp(log_prob(found, count)) == pytest.approx(1, abs=tolerance)
    assert cdf(found, ends[999:19_000:2000]) == pytest.approx(below[999:19_000:2000], abs=2e-5)
    first = below[19_999] / below[-1]
    assert np.exp(log_prob(found, -1)) == pytest.approx(first, abs=2e-5 / below[-1])
    drawn = sample(found, 5000, seed)
    rest = np.random.default_rng(seed + 100).uniform(min(below[-1], 1), 1, len(drawn))
    levels = np.where(drawn == count, rest, np.interp(drawn, ends, below))
    assert stats.kstest(levels, "uniform").pvalue > 0.001


def test_ballistic_accumulators_agree_with_a_simulation_of_them():
    rng, drifts, count = np.random.default_rng(0), np.array([[0.4], [2.0]]), 20_000
    rates = stats.truncnorm(-drifts / 0.8, np.inf, drifts, 0.8).rvs((2, count), rng)
    times = (1.2 - rng.uniform(0, 0.5, (2, count))) / rates + 0.2
    codes = np.where(times.min(0) < 2, times.argmin(0) + times.min(0) / 2, 2)
    found = predicted(
        lambda: oed.LBA({"down": 0.4, "up": 2}, 1.2, 0.5, 0.2, drift_sd=0.8), oed.Timed(CHOICE, 2)
    )
    assert stats.ks_2samp(codes, sample(found, count, 1)).pvalue > 0.001


@pytest.mark.parametrize(("drift", "boundary"), [(4, 1), (6, 4), (9, 4)])
def test_a_very_rare_time_out_keeps_its_size(drift, boundary):
    found = predicted(lambda: oed.Diffusion("up", drift, boundary), oed.Timed(CHOICE, 3))
    far = predicted(lambda: oed.Diffusion("up", drift, boundary), oed.Timed(CHOICE, 10))
    times = np.arange(3.0005, 10, 0.001) / 10
    tail = np.exp(log_prob(far, [times, 1 + times])).sum() * 0.001
    assert log_prob(found, 2) == pytest.approx(np.log(tail), abs=0.05)


@pytest.mark.parametrize("sd", [0.01, 0.5, 3])
@pytest.mark.parametrize("boundary", [0.8, 1.4, 2.2, 5])
def test_a_time_out_with_variable_drift_is_the_average_over_drifts(boundary, sd):
    scores, limit = np.linspace(-9, 9, 601), np.array(3.0)
    each = oed.Diffusion("up", 0.8 + sd * scores, boundary, bias=0.3).log_survival(CHOICE, limit)
    plain = integrate.trapezoid(stats.norm.pdf(scores) * np.exp(each), scores)
    varied = oed.Diffusion("up", 0.8, boundary, bias=0.3, drift_sd=sd)
    assert varied.log_survival(CHOICE, limit) == pytest.approx(np.log(plain), abs=1e-9)


def test_without_its_time_a_diffusion_gives_the_closed_form():
    found = predicted(lambda: oed.Diffusion("up", 0.7, 1.6, 0.3, 0.3), CHOICE)
    up = np.expm1(-2 * 0.7 * 1.6 * 0.3) / np.expm1(-2 * 0.7 * 1.6)
    assert found.probabilities().ravel() == pytest.approx([1 - up, up], abs=1e-10)


def study_with(lapse, miss=0):
    @oed.model(per_person={"t0": stats.uniform(0.05, 0.5), "gain": stats.uniform(0, 5)})
    def diffusion(x, t0, gain):
        return oed.Diffusion("up", gain * x, 1.2, t0, lapse=lapse, miss=miss)

    return oed.Study("timed", [diffusion], oed.grid(x=[0.2, 1]), oed.Timed(CHOICE, 3), trials=200)


def test_a_fast_guess_and_a_long_pause_leave_the_estimates_where_they_were():
    study = study_with(0.02, 0.01)
    subject, person = study.simulated(seed=3), study.participant(0)
    for _ in range(80):
        person.tell({"x": 1}, subject.respond({"x": 1}))
    before = {name: person.posterior.mean(name) for name in ("t0", "gain")}
    person.tell({"x": 1}, "down", rt_ms=30)
    person.tell({"x": 1}, "timed_out")
    assert person.posterior.mean("t0") == pytest.approx(before["t0"], abs=0.003)
    assert person.posterior.mean("gain") == pytest.approx(before["gain"], abs=0.1)


def test_an_answer_needs_its_time_and_one_before_any_decision_is_impossible():
    person = study_with(0).participant(0)
    with pytest.raises(oed.ResponseError, match="needs its time"):
        person.tell({"x": 1}, "up")
    with pytest.raises(oed.ResponseError, match="milliseconds"):
        person.tell({"x": 1}, "up", rt_ms=-1)
    with pytest.raises(oed.DataError, match="impossible"):
        person.tell({"x": 1}, "up", rt_ms=20)
    person.tell({"x": 1}, "up", rt_ms=None)
    person.tell({"x": 1}, "up", rt_ms=3001)
    assert [given[1] for given in person.belief.answers] == [(-2,), (2,)]


def test_a_file_gives_times_time_outs_and_unknown_times(tmp_path):
    study, path = study_with(0.02), tmp_path / "data.csv"
    rows = ["a,1,up,640", "a,1,timed_out,", "a,1,down,NA", "a,1,up,3500"]
    path.write_text("\n".join(["participant,x,response,rt_ms", *rows]))
    assert [record.response for record in oed.read_data(study, path)] == [
        ("up", 640),
        ("timed_out", None),
        ("down", None),
        ("timed_out", None),
    ]
    assert oed.read_data(study, [("a", {"x": 1}, "timed_out")])[0].response == ("timed_out", None)
    path.write_text("participant,x,response\na,1,up")
    with pytest.raises(oed.DataError, match=r"line 2.*needs the column rt_ms"):
        study.analyze(path)
    path.write_text("participant,x,response,rt_ms" + "\na,1,up,0.64" * 3)
    with pytest.raises(oed.DataError, match="in seconds"):
        study.analyze(path)


def test_a_user_s_own_process_needs_only_its_density():
    class Exponential(oed.TimedPrediction):
        def log_density(self, choice, options, times):
            return np.log(np.where(options == 0, 1.0, 2.0)) - 3 * times

    found = predicted(lambda: Exponential(non_decision=0.2), oed.Timed(CHOICE, 1))
    assert np.exp(log_prob(found, [2, -2])) == pytest.approx([np.exp(-2.4), 2 / 3])
    assert (sample(found, 4000) < 1).mean() == pytest.approx((1 - np.exp(-2.4)) / 3, abs=0.025)


@pytest.mark.parametrize(
    ("prediction", "response", "complaint"),
    [
        (lambda: oed.Normal(1, 1), oed.Timed(CHOICE, 2), "use oed.Diffusion"),
        (lambda: oed.Binary("up", 0.5), oed.Timed(CHOICE, 2), "use oed.Diffusion"),
        (lambda: stats.norm(), oed.Timed(CHOICE, 2), "use oed.Race"),
        (lambda: oed.Diffusion("up", 1, 1), oed.Timed(THREE, 2), "2 options"),
        (lambda: oed.Diffusion("up", 1, 1), oed.Slider(), "can't predict"),
        (lambda: oed.Diffusion("up", 1, -1), oed.Timed(CHOICE, 2), "a boundary of -1"),
        (lambda: oed.Diffusion("top", 1, 1), oed.Timed(CHOICE, 2), "predicts 'top'"),
        (lambda: oed.LBA({"up": 1}, 1, 2), oed.Timed(CHOICE, 2), "start above"),
        (lambda: oed.Race({"up": stats.poisson(1)}), oed.Timed(CHOICE, 2), "continuous"),
    ],
)
def test_a_prediction_that_cannot_work_is_refused(prediction, response, complaint):
    with pytest.raises(oed.ModelError, match=complaint):
        predicted(prediction, response).profile()


def test_options_that_share_their_times_have_the_densities_that_each_has_alone():
    response = oed.Timed(oed.Choice(["a", "b", "c"]), limit=3)
    race = predicted(lambda: oed.LBA({"a": 2, "b": 1, "c": 0.5}, 1, 0.5, 0.2, lapse=0.1), response)
    codes = np.arange(3)[:, None] + np.array([0.03, 0.2, 0.7])
    for grid in (codes, codes + np.array([[0], [0], [0.01]])):
        together = race.prob(grid.reshape(3, 3, 1, 1, 1)).ravel()
        assert together == pytest.approx(np.exp(log_prob(race, grid)), rel=1e-9)
