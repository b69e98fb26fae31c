"""EIG about part of the unknowns, or a function of them."""

import math

import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.live import Learner
from tests.oed.plain import by_design

YES_NO = oed.Choice(["yes", "no"])
FINE = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)


def entropy(p):
    return special.entr(p) + special.entr(1 - p)


def binary_information(chances):
    """From P(yes | target) at equally probable values of the target."""
    return entropy(chances.mean()) - entropy(chances).mean()


def sum_study(size, predict, response, level):
    priors = {"w": [stats.norm()] * size, "n": stats.norm(0, 0.1)}
    model = oed.model(
        lambda x, w, n: predict(x * sum(w) / math.sqrt(size) + n), name="m", **{level: priors}
    )
    return oed.Study("s", [model], oed.grid(x=[0, 1, 2, 3]), response, learn=["w"])


@pytest.mark.parametrize("level", ["shared", "per_person"])
@pytest.mark.parametrize("size", [5, 7])
def test_a_target_of_many_parameters_has_its_closed_form(size, level):
    study = sum_study(size, lambda mean: oed.Normal(mean, 1), oed.Number(), level)
    expected = {x: math.log1p(x**2 / 1.01) / 2 for x in range(4)}
    assert by_design(study.rank()) == pytest.approx(expected, abs=1e-6)
    assert study.participant(0).ask() == {"x": 3}


@pytest.mark.parametrize("level", ["shared", "per_person"])
def test_so_it_has_where_nothing_is_linear(level):
    study = sum_study(6, lambda drive: oed.Binary("yes", special.ndtr(drive)), YES_NO, level)
    for row in study.rank():
        chances = special.ndtr(row["design"]["x"] * FINE / math.sqrt(1.01))
        assert row["eig"] == pytest.approx(binary_information(chances), abs=4 * row["se"] + 0.015)
    assert study.participant(0).ask() == {"x": 3}


def arms(**options):
    def log_odds(x, a, b):
        return oed.Binary("yes", logit=np.where(x == 0, a, b))

    model = oed.model(log_odds, shared={"a": stats.norm(0, 2), "b": stats.norm(0, 2)})
    return oed.Study("s", [model], oed.grid(x=[0, 1]), YES_NO, **options)


@pytest.mark.parametrize("answers", [0, 400, 20_000])
def test_a_design_that_says_nothing_of_the_target_is_worth_nothing(answers):
    study = arms(learn=["a"])
    each = max(1, answers // 100)
    records = [
        oed.Record(str(i // each), {"x": 0}, "yes" if i % 5 < 3 else "no") for i in range(answers)
    ]
    posterior = study.analyze(records) if records else None
    found = by_design(study.rank(data=posterior))
    assert found[1] == 0
    assert found[0] == pytest.approx(0.5 / answers if answers else found[0], rel=0.1)
    assert found[0] > 0
    assert {study.participant(seed, posterior).ask()["x"] for seed in range(5)} == {0}
    assert {each.design["x"] for each in Learner(study).update(records, [{"x": 0}] * 5).plan} == {0}


def test_a_control_group_is_worth_something_once_the_treatment_is_pending():
    priors = {"baseline": stats.norm(0, 3), "effect": stats.norm()}
    model = oed.model(
        lambda x, baseline, effect: baseline + x * effect, shared=priors, noise=1, name="m"
    )
    study = oed.Study("s", [model], oed.grid(x=[0, 1]), oed.Number(), learn=["effect"])
    assert by_design(study.rank())[0] == 0
    assert [each.design["x"] for each in Learner(study).update([], arrivals=4).plan][:2] == [1, 0]
    assert {row["design"]["x"]: row["participants"] for row in study.best_mix(20)} == {0: 10, 1: 10}


def test_people_who_share_a_nuisance_teach_more_together_than_singly():
    model = oed.model(
        lambda x, offset, own: offset + own,
        shared={"offset": stats.norm(0, 5)},
        per_person={"own": stats.norm()},
        noise=0.5,
        name="m",
    )
    study = oed.Study("s", [model], [{"x": 0}], oed.Number(), learn=["own"])
    # Nine contrasts between people are free of the offset, and their mean is not.
    expected = 9 * math.log(5) / 2 + math.log1p(1 / (0.25 + 10 * 25)) / 2
    assert study.rank(10)[0]["eig"] == pytest.approx(expected, abs=1e-6)
    assert expected > 30 * study.rank()[0]["eig"]


def test_a_threshold_is_a_target():
    def curve(x, intercept, slope):
        return oed.Binary("yes", logit=intercept + slope * x)

    priors = {"intercept": stats.norm(0, 2), "slope": stats.lognorm(0.5)}
    study = oed.Study(
        "s",
        [oed.model(curve, per_person=priors)],
        oed.grid(x=[-6, -1, 0, 3]),
        YES_NO,
        derived={"threshold": lambda intercept, slope: -intercept / slope},
        learn="threshold",
    )
    threshold, slope = np.linspace(-60, 60, 4001)[:, None], np.exp(0.5 * FINE[::4])
    density = stats.norm.pdf(threshold * slope, 0, 2) * slope
    for row in study.rank():
        chances = (density * special.expit(slope * (row["design"]["x"] - threshold))).sum(1)
        weights, chances = density.sum(1) / density.sum(), chances / density.sum(1)
        expected = entropy(weights @ chances) - weights @ entropy(chances)
        assert row["eig"] == pytest.approx(expected, abs=4 * row["se"] + 0.005)


def test_which_of_eight_is_best_is_a_target():
    def message(x, rate):
        return oed.Binary("yes", sum((x == at) * own for at, own in enumerate(rate)))

    study = oed.Study(
        "s",
        [oed.model(message, shared={"rate": [stats.uniform()] * 8})],
        oed.grid(x=range(8)),
        YES_NO,
        derived={"best": lambda rate: np.argmax(rate, axis=0)},
        learn="best",
        study_stop=oed.Stop(probability={"best": 0.9}),
    )
    # The largest of eight uniform rates has mean 8/9, and each of the others 4/9.
    expected = binary_information(np.array([8 / 9] + [4 / 9] * 7))
    for row in study.rank():
        assert row["eig"] == pytest.approx(expected, abs=4 * row["se"] + 0.002)
    rates, records, learner = [0.2, 0.2, 0.8, 0.2, 0.2, 0.5, 0.2, 0.2], [], Learner(study)
    rng, update = np.random.default_rng(0), learner.update([], arrivals=4)
    while not update.stop and len(records) < 200:
        for design, *_ in update.plan:
            response = "yes" if rng.random() < rates[design["x"]] else "no"
            records.append(oed.Record(str(len(records)), design, response))
        update = learner.update(records, arrivals=4)
    assert update.stop == "best = 2 has reached probability 0.9"
    assert np.bincount([record.design["x"] for record in records]).argmax() in (2, 5)


def test_models_that_agree_on_a_design_get_nothing_from_it():
    duel = oed.load("risk").duel("expected_utility", "ambiguity_aversion")
    ranking = duel.rank()
    assert ranking[0]["design"]["ambiguity"] > 0
    assert max(r["eig"] for r in ranking if not r["design"]["ambiguity"]) < ranking[0]["eig"] / 50


def test_very_many_participants_are_ranked():
    study = arms()
    # With so many answers the posterior is normal, with variance 1 / (n p (1 - p)).
    chances = special.expit(2 * FINE)
    expected = np.log(4 * 100_000 * chances * (1 - chances)).mean() / 2
    row = study.rank(100_000)[0]
    assert row["eig"] == pytest.approx(expected, rel=0.05) or (
        row["lower_bound"] and 3 < row["eig"] < expected
    )


def test_a_trial_tells_many_models_apart_though_each_has_few_draws():
    def drive(x, number):
        return 2 * np.sin(x * (1 + number / 2) + number)

    def wave(number):
        return oed.model(
            lambda x, bias: oed.Binary("yes", logit=bias + drive(x, number)),
            per_person={"bias": stats.norm()},
            name=f"wave {number}",
        )

    levels = np.linspace(0, 12, 600)
    study = oed.Study("waves", [*map(wave, range(6))], {"x": levels}, YES_NO, learn="model")
    yes = np.array([special.expit(FINE + drive(levels, n)[:, None]).mean(1) for n in range(6)])
    gains = stats.bernoulli.entropy(yes.mean(0)) - stats.bernoulli.entropy(yes).mean(0)
    chosen = levels.searchsorted([study.participant(seed).ask()["x"] for seed in range(10)])
    assert gains[chosen].mean() > 0.9 * gains.max()
