"""Vague priors on a mean and an SD make a funnel, which particles must follow to its neck."""

import numpy as np
import pytest
from scipy import special, stats

import oed

PRIORS = {"a": stats.norm(0, 100), "b": stats.norm(0, 100), "sd": stats.uniform(0, 100)}
X = np.linspace(0, 1, 20)
Y = 0.5 + 0.2 * X + 0.1 * np.random.default_rng(1).normal(size=len(X))
RECORDS = [("p", {"x": x}, y) for x, y in zip(X, Y, strict=True)]


def regression(scope, seed):
    model = oed.model(lambda x, a, b, sd: oed.Normal(a + b * x, sd), name="m", **{scope: PRIORS})
    return oed.Study("s", [model], oed.grid(x=X), oed.Number(), trials=len(X), seed=seed)


def exact():
    """The log evidence, and the mean and SD of `sd`: the line is integrated out in closed form."""
    sds = np.linspace(0.03, 0.4, 371)
    line = 100**2 * (1 + np.outer(X, X))
    covariances = line + sds[:, None, None] ** 2 * np.eye(len(X))
    logs = -(np.linalg.slogdet(2 * np.pi * covariances)[1] + np.linalg.inv(covariances) @ Y @ Y) / 2
    weights = special.softmax(logs)
    mean = weights @ sds
    return special.logsumexp(logs) + np.log(0.001 / 100), mean, np.sqrt(weights @ (sds - mean) ** 2)


def assert_right(belief):
    _, mean, sd = exact()
    assert belief.mean("sd") == pytest.approx(mean, abs=0.2 * sd)
    assert belief.sd("sd") == pytest.approx(sd, rel=0.2)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("scope", ["shared", "per_person"])
def test_a_regression_with_vague_priors(scope, seed):
    posterior = regression(scope, seed).analyze(RECORDS)
    assert_right(posterior if scope == "shared" else posterior.participant("p"))
    assert posterior.log_evidence["m"] == pytest.approx(exact()[0], abs=0.2)


def test_the_same_trial_by_trial_keeps_the_odds_of_two_equal_models():
    study = regression("per_person", 0)
    twin = oed.model(study.models[0].function, per_person=PRIORS, name="twin")
    study = study.replace(models=[*study.models, twin], model_priors={"m": 9, "twin": 1})
    people, (_, mean, sd) = [study.participant(seed) for seed in range(6)], exact()
    for person in people:
        for _, design, response in RECORDS:
            person.tell(design, response)
        assert person.posterior.sd("sd") == pytest.approx(sd, rel=0.2)
        # Over 40 seeds, the log odds have an SD of 0.26.
        assert special.logit(person.posterior.models["m"]) == pytest.approx(np.log(9), abs=4 * 0.26)
    # One run's mean has a Monte Carlo error of 0.1 SD.
    means = [person.posterior.mean("sd") for person in people]
    assert np.mean(means) == pytest.approx(mean, abs=0.2 * sd)


def test_measuring_the_evidence_again_keeps_the_models_prior_odds():
    study = regression("shared", 0)
    twin = oed.model(study.models[0].function, shared=PRIORS, name="twin")
    study = study.replace(models=[*study.models, twin], model_priors={"m": 9, "twin": 1})
    assert study.analyze(RECORDS).models["m"] == pytest.approx(0.9, abs=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_a_minoritys_model_is_found_under_vague_priors(seed):
    vague, rng = stats.norm(0, 100), np.random.default_rng(4)
    line = oed.model(
        lambda x, a, b: a + b * x, shared={"a": vague, "b": vague}, noise=0.2, name="l"
    )
    flat = oed.model(lambda c: c, shared={"c": vague}, noise=0.2, name="f")
    study = oed.Study(
        "s", [line, flat], oed.grid(x=X), oed.Number(), model_scope="person", seed=seed
    )
    means = [3 + 0.8 * (X - 0.5) * (person % 5 == 4) for person in range(60)]
    rows = [
        (str(person), {"x": x}, y)
        for person, mean in enumerate(means)
        for x, y in zip(X, rng.normal(mean, 0.2), strict=True)
    ]
    posterior = study.analyze(rows)
    assert posterior.models["l"] == pytest.approx(13 / 62, abs=0.02)
    assert posterior.mean("b") == pytest.approx(0.8, abs=0.15)
