"""Angles, mixtures, ordered categories, SciPy's distributions and several responses."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import stats

import oed
from tests.oed.model.predicting import cdf, log_prob, predicted, sample


@pytest.mark.parametrize("kappa", [0, 0.3, 4, 13, 60, 3000])
def test_von_mises_agrees_with_scipy_s_in_radians(kappa):
    found = predicted(lambda: oed.VonMises(350, kappa, lapse=0.1), oed.Angle())
    plain, angles = stats.vonmises(kappa + 1e-12, np.radians(350)), np.array([0, 5, 170, 349, 352])
    density = 0.9 * plain.pdf(np.radians(angles)) * np.pi / 180 + 0.1 / 360

    def below(angles):
        return 0.9 * (plain.cdf(np.radians(angles)) - plain.cdf(0)) + angles / 3600

    assert np.exp(log_prob(found, angles)) == pytest.approx(density, rel=1e-9)
    assert cdf(found, angles) == pytest.approx(below(angles), abs=2e-5)
    assert stats.kstest(sample(found, 5000), below).pvalue > 0.001


CONTINUOUS = {
    "lognormal": (lambda: stats.lognorm(0.8, scale=30), oed.Slider()),
    "student": (lambda: stats.t(2, 10, 20), oed.Slider()),
    "modern": (lambda: stats.Normal(mu=80, sigma=25), oed.Slider()),
    "beta": (lambda: stats.beta(2, 3, scale=100), oed.Slider()),
    "mixture": (
        lambda: oed.Mixture([(0.3, oed.Normal(2, 4)), (0.7, stats.gamma(9, scale=8))]),
        oed.Slider(),
    ),
    "wrapped": (lambda: stats.t(4, -20, 70), oed.Angle()),
    "swaps": (
        lambda: oed.Mixture([(0.2, oed.VonMises(10, 8)), (0.8, oed.VonMises(200, 30, lapse=0.1))]),
        oed.Angle(),
    ),
}


@pytest.mark.parametrize("name", CONTINUOUS)
def test_density_and_bounds_sum_to_one_and_samples_follow_them(name):
    found, response = predicted(*CONTINUOUS[name]), CONTINUOUS[name][1]
    edges = np.linspace(response.low, response.high, 20_001)
    low, high = np.exp(log_prob(found, response.bounds)) if response.bounds else (0, 0)
    areas = np.exp(log_prob(found, edges[1:] - edges[1] / 2)) * edges[1]
    below = low + np.append(0, areas.cumsum())
    assert below[-1] + high == pytest.approx(1, abs=1e-7)
    assert cdf(found, edges[:-1:500]) == pytest.approx(below[:-1:500], abs=2e-5)
    drawn, luck = sample(found, 5000), np.random.default_rng(1).random(5000)
    levels = np.interp(drawn, edges, below) + luck * (
        high * (drawn == edges[-1]) - low * (drawn == 0)
    )
    assert stats.kstest(levels, "uniform").pvalue > 0.001


def scale_of(distribution, cuts):
    return np.diff([0, *distribution.cdf(cuts), 1])


@pytest.mark.parametrize(
    ("prediction", "response", "expected"),
    [
        (lambda: stats.nbinom(3, 0.4), oed.Count(5), scale_of(stats.nbinom(3, 0.4), range(5))),
        (lambda: stats.poisson(2), oed.Rating(1, 4), scale_of(stats.poisson(2), [1, 2, 3])),
        (lambda: stats.Binomial(n=3, p=0.3), oed.Count(3), stats.binom(3, 0.3).pmf(range(4))),
        (lambda: stats.bernoulli(0.2), oed.Choice([1, 0]), [0.2, 0.8]),
        (lambda: stats.gumbel_r(2), oed.Rating(1, 4), scale_of(stats.gumbel_r(2), [1.5, 2.5, 3.5])),
        (
            lambda: oed.Ordered(0.4, [-1, 0, 2], 1.5),
            oed.Rating(1, 4),
            scale_of(stats.norm(0.4, 1.5), [-1, 0, 2]),
        ),
        (
            lambda: oed.Ordered(0.4, [-1, 2], link="logit", lapse=0.3),
            oed.Choice(["no", "perhaps", "yes"]),
            0.1 + 0.7 * scale_of(stats.logistic(0.4), [-1, 2]),
        ),
        (
            lambda: oed.Mixture([(0.25, oed.Binary(1, 1)), (0.75, stats.bernoulli(0.2))]),
            oed.Choice([0, 1]),
            [0.6, 0.4],
        ),
    ],
)
def test_a_discrete_response_gets_these_probabilities(prediction, response, expected):
    found = predicted(prediction, response)
    assert found.probabilities().ravel() == pytest.approx(expected)
    assert np.exp(log_prob(found, range(len(expected)))) == pytest.approx(expected)
    shares = np.bincount(sample(found, 4000).astype(int)) / 4000
    assert shares == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize(
    ("prediction", "response", "complaint"),
    [
        (lambda: oed.Normal(10, 20), oed.Angle(), "use oed.VonMises"),
        (lambda: stats.vonmises(4), oed.Angle(), "radians"),
        (lambda: oed.VonMises(4, 1), oed.Slider(0, 360), "can't predict"),
        (lambda: stats.poisson(4), oed.Slider(), "needs the response oed.Count"),
        (lambda: stats.poisson(4), oed.Choice([0, 1]), "in all, not 1"),
        (lambda: stats.poisson(4, loc=0.5), oed.Count(9), "not whole numbers"),
        (lambda: stats.rv_discrete(values=([1, 1.5], [0.5, 0.5])), oed.Count(9), "not whole"),
        (lambda: stats.norm(0, -1), oed.Slider(), "NaN"),
        (lambda: stats.norm, oed.Slider(), "call it with its parameters"),
        (lambda: oed.Mixture([(0.5, stats.norm())]), oed.Slider(), "sum to 0.5"),
        (lambda: oed.Ordered(0, [1, 0]), oed.Rating(1, 3), "don't rise"),
        (lambda: oed.Ordered(0, [0, 1]), oed.Rating(1, 5), "5 outcomes need 4"),
    ],
)
def test_a_prediction_that_cannot_work_is_refused(prediction, response, complaint):
    with pytest.raises(oed.ModelError, match=complaint):
        predicted(prediction, response).profile()


def test_free_cut_points_are_recovered():
    @oed.model(shared={"first": stats.norm(-1, 1), "gaps": [stats.lognorm(0.7)] * 2})
    def ordered(x, first, gaps):
        return oed.Ordered(x, [first, first + gaps[0], first + gaps[0] + gaps[1]])

    study = oed.Study("cuts", [ordered], oed.grid(x=[-1, 0, 1]), oed.Rating(1, 4))
    rng, cuts = np.random.default_rng(0), np.array([-0.8, -0.5, 1.2])
    xs = rng.integers(-1, 2, 1500).tolist()
    rows = [("p", {"x": x}, 1 + int(cuts.searchsorted(rng.normal(x)))) for x in xs]
    means = [row["mean"] for row in study.analyze(rows).estimates()]
    assert means == pytest.approx([-0.8, *(b - a for a, b in pairwise(cuts))], abs=0.15)


SURE = oed.Rating(1, 3)


def confident(first):
    @oed.model(per_person={"d": [0.5, 1.0, 2.0]})
    def model(x, d):
        def sure(side):
            return oed.Ordered(np.where(side == "right", d * x, -d * x), [-0.5, 0.5])

        return {"side": oed.Diffusion("right", d * x, 1, 0.2), "sure": sure}

    response = oed.Several({"side": first, "sure": SURE})
    return oed.Study("several", [model], oed.grid(x=[0.3, 1]), response, trials=20)


def test_a_later_response_can_depend_on_an_earlier_one():
    study, d = confident(oed.Choice(["left", "right"])), np.array([0.5, 1, 2])
    right = 1 / (1 + np.exp(-d))
    joint = np.array(
        [
            p * np.array([scale_of(stats.norm(mean), [-0.5, 0.5]) for mean in means]).T
            for p, means in ((1 - right, -d), (right, d))
        ]
    )
    person = study.participant(0)
    person.tell({"x": 1}, {"side": "left", "sure": 3})
    assert person.posterior.mean("d") == pytest.approx(joint[0, 2] @ d / joint[0, 2].sum())
    information = (joint * np.log(joint / joint.mean(2, keepdims=True))).sum() / 3
    assert study.rank(designs=[{"x": 1}])[0]["eig"] == pytest.approx(information)
    with pytest.raises(oed.ResponseError, match="'sure' has no response"):
        person.tell({"x": 1}, {"side": "left"})


def test_a_time_out_ends_a_trial_of_several_responses(tmp_path):
    study, path = confident(oed.Timed(oed.Choice(["left", "right"]), 0.5)), tmp_path / "data.csv"
    subject = study.simulated(seed=1)
    answers = [subject.respond({"x": 1}) for _ in range(30)]
    assert {(a["side"].choice == "timed_out", "sure" in a) for a in answers} == {
        (True, False),
        (False, True),
    }
    lines = ["participant,x,item,response,rt_ms"]
    for answer in answers:
        choice, rt_ms = answer["side"]
        lines += [f"p,1,side,{choice},{rt_ms or ''}"]
        lines += [f"p,1,sure,{answer['sure']},{rt_ms}"] if "sure" in answer else []
    path.write_text("\n".join(lines))
    assert [record.response for record in oed.read_data(study, path)] == answers
    posterior = study.analyze([("p", {"x": 1}, answer) for answer in answers])
    assert posterior.log_evidence == study.analyze(path).log_evidence
    assert posterior.fit["model"]["verdict"] == "fits"


class Laplace(oed.Prediction):
    def __init__(self, centre, constant=2):
        self.centre, self.constant = centre, constant

    def log_prob(self, response, codes):
        return -abs(codes - self.centre) - np.log(self.constant)

    def sample(self, response, levels):
        return self.centre + stats.laplace.ppf(levels)


def own_study(constant, response):
    model = oed.model(lambda x, m: Laplace(m * x, constant), shared={"m": [0, 1]}, name="own")
    return oed.Study("own", [model], [{"x": 1}], response)


def test_a_users_own_prediction_is_learned_from():
    posterior = own_study(2, oed.Number()).analyze([("p", {"x": 1}, 3)])
    assert posterior.mean("m") == pytest.approx(1 / (1 + np.exp(-1)))


@pytest.mark.parametrize(
    ("constant", "response", "complaint"),
    [
        (1, oed.Number(), "density has the area 1.8"),
        (2, oed.Slider(), "outside the response's range"),
        (2, oed.Count(3), "probabilities sum to"),
    ],
)
def test_one_that_is_no_distribution_is_refused(constant, response, complaint):
    with pytest.raises(oed.ModelError, match=f"model 'own' returned Laplace.*{complaint}"):
        own_study(constant, response).rank()
