"""Populations whose people have likelihoods far from normal, against a sum over a grid."""

import random
from collections import Counter
from functools import cache

import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.inference.ibis import Ibis
from oed.inference.marginal_likelihood import total_log_likelihood
from oed.live import Learner, next_trial
from tests.oed.short_sessions import ShortSessions, biased, threshold

# The distribution of a response, for a design x and a person's u.
SHAPES = {
    "two peaks": lambda x, u: stats.norm((u - x) ** 2, 0.3),
    "walls": lambda x, u: stats.uniform(u - 0.7 + 0 * x, 1.4),
    "heavy tails": lambda x, u: stats.cauchy(u + 0 * x, 0.15),
    "plateau": lambda x, u: stats.norm(np.tanh(3 * (u - x)), 0.4),
    "steps": lambda x, u: stats.norm(np.floor(2 * u + x), 0.7),
}


def errors(shape, spread, seed, people=40):
    """Of the median and the spread, in their SDs; and of the log evidence."""
    rng, noise = np.random.default_rng(seed), SHAPES[shape]
    x = rng.choice([-0.5, 0.5], (people, 2))
    y = noise(x, rng.normal(0.3, spread, (people, 1))).rvs(random_state=rng)
    model = oed.model(noise, per_person={"u": oed.population(stats.norm())}, name="m")
    study = oed.Study("s", [model], {"x": [-0.5, 0.5]}, oed.Number())
    rows = [(i, {"x": x[i, t]}, y[i, t]) for i in range(people) for t in range(2)]
    posterior = study.analyze(rows)

    u, sds = np.linspace(-4, 4, 2001), np.arange(0.01, 1, 0.012)
    own = noise(x[..., None], u).pdf(y[..., None]).prod(1)
    centres, logs = np.arange(-0.6, 1.2, 0.01), []
    for sd in sds:
        inside = own @ np.exp(-(((u[:, None] - centres) / sd) ** 2) / 2) * 0.004 / (sd * 2.5066)
        logs.append(
            np.log(inside + 1e-300).sum(0) + stats.norm.logpdf(centres, 0, (1 - sd**2) ** 0.5)
        )
    found, weights = [], special.softmax(logs)
    for name, values in (("u.median", centres), ("u.spread", sds[:, None])):
        mean = (weights * values).sum()
        found.append((posterior.mean(name) - mean) / (weights * (values - mean) ** 2).sum() ** 0.5)
    return *found, posterior.log_evidence["m"] - special.logsumexp(logs) - np.log(0.01 * 0.012)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("spread", [0.05, 0.5])
def test_a_population_is_right_whatever_the_likelihoods_shape(shape, spread):
    *means, evidence = errors(shape, spread, seed=0)
    assert np.abs(means).max() < 0.3
    assert abs(evidence) < 0.5


def detected(x, threshold, slope):
    return 0.01 + 0.98 * special.expit(3 * np.exp(0.9 * slope) * (x - threshold))


@pytest.mark.parametrize("seed", [0, 1])
def test_a_barely_measured_parameter_of_many_people_has_no_false_peak(seed):
    """The noise of a few draws for each person once pulled such a spread to its lower bound."""
    rng, people, nodes = np.random.default_rng(seed), 400, np.linspace(-3, 3, 121)
    truth = rng.normal([[0.2], [0.3]], [[0.5], [0.2]], (2, people))
    x, rows, own = np.zeros(people), [], np.ones((people, len(nodes), len(nodes)))
    for trial in range(10):
        yes = rng.random(people) < detected(x, *truth)
        rows += [(i, {"x": x[i]}, "yes" if yes[i] else "no") for i in range(people)]
        p = detected(x[:, None, None], nodes[:, None], nodes)
        own *= np.where(yes[:, None, None], p, 1 - p)
        x = x + np.where(yes, -1, 1) / (1 + trial / 2)
    priors = dict.fromkeys(["threshold", "slope"], oed.population(stats.norm()))
    model = oed.model(
        lambda x, threshold, slope: oed.Binary("yes", detected(x, threshold, slope)),
        per_person=priors,
        name="m",
    )
    study = oed.Study("s", [model], {"x": [-1, 1]}, oed.Choice(["yes", "no"]))
    posterior = study.analyze(rows)

    def populations(centres, spreads):
        centre, spread = (each.ravel() for each in np.meshgrid(centres, spreads))
        weights = special.softmax(-(((nodes - centre[:, None]) / spread[:, None]) ** 2) / 2, 1)
        return centre, spread, weights, stats.norm.logpdf(centre, 0, np.sqrt(1 - spread**2))

    *_, first, prior = populations(np.linspace(0.05, 0.35, 11), np.linspace(0.38, 0.62, 11))
    *values, second, other = populations(np.linspace(-0.1, 0.8, 19), np.arange(0.025, 0.8, 0.05))
    logs = sum(np.log(first @ each @ second.T) for each in own) + prior[:, None] + other
    weights = special.softmax(logs).sum(0)
    for name, value in zip(("slope.median", "slope.spread"), values, strict=True):
        sd = np.sqrt(weights @ (value - weights @ value) ** 2)
        assert posterior.mean(name) == pytest.approx(weights @ value, abs=0.5 * sd)
        assert posterior.sd(name) == pytest.approx(sd, rel=0.25)


def misfit(case):
    """The SD over the posterior, in nats, of its log density's error.

    By the Cauchy-Schwarz inequality, no mean is off by more posterior SDs, to first order.
    """
    ibis = Ibis(case.study)
    ibis.catch_up([oed.Record(str(name), *answer) for name, *answer in case.rows], None)
    z = ibis.population.particles(0).resampled(128, np.random.default_rng(0))
    found = total_log_likelihood([own for (own,) in ibis.likelihoods().values()], z)
    return np.std(found - case.log_likelihood(z))


@pytest.mark.parametrize(("chance", "seed"), [(threshold, 0), (threshold, 1), (biased, 2)])
def test_the_errors_of_many_short_sessions_do_not_add_up(chance, seed):
    assert misfit(ShortSessions(chance, seed, count=300, trials=6)) < 0.25


@pytest.mark.parametrize(("mean", "spread"), [(1.2, 0.05), (0, 1)])
def test_a_population_follows_later_people_who_differ_from_the_first(mean, spread):
    rng = np.random.default_rng(0)
    people = np.hstack([rng.normal(0, 0.05, (2, 130)), rng.normal(mean, spread, (2, 100))])
    assert misfit(ShortSessions(threshold, 1, trials=12, correlated=False, people=people)) < 0.25


def short_sessions(study, people):
    """Each person's first seven adaptive trials, as (now, delay, response)."""
    start = Learner(study).update([]).start

    @cache
    def offer(history):
        told = [({"now": n, "later": 100, "delay": d}, response) for n, d, response in history]
        design = next_trial(study, start, told, seed=2)[0].design
        return design["now"], design["delay"]

    for person in range(people):
        rng, history = random.Random(str(person)), ()
        rate = rng.lognormvariate(-4.25, 1.2)
        for _ in range(7):
            now, delay = offer(history)
            worth = 100 / (1 + rate * delay) * rng.lognormvariate(0, 0.1)
            history += ((now, delay, "later" if worth > now else "now"),)
        yield history


def plain_log_likelihoods(histories, populations):
    """Of `discounting`, at each point of the four models' population parameters and shares."""
    nodes, third = np.linspace(-4, 4, 101), (np.arange(12) + 0.5) / 12
    k, tau = 0.01 * np.exp(1.8 * nodes)[:, None, None], 0.3 * np.exp(0.9 * nodes)[:, None]
    discounts = [
        lambda delay: 1 / (1 + k * delay),
        lambda delay: np.exp(-k * delay),
        lambda delay: (1 + k * delay) ** -(0.2 + 0.8 * third),
        lambda delay: (1 + third) / 2 * np.exp(-k * delay),
    ]

    def weights(values, name, median, sd):
        centre = np.log(values[f"{name}.median"] / median)[:, None] / sd
        return special.softmax(
            -(((nodes - centre) / values[f"{name}.spread"][:, None]) ** 2) / 2, 1
        )

    counts, mixed = Counter(histories), 0
    for discount, values in zip(discounts, populations, strict=True):
        of_k, of_tau, each = weights(values, "k", 0.01, 1.8), weights(values, "tau", 0.3, 0.9), []
        for history in counts:
            own = 1
            for now, delay, response in history:
                later = 0.01 + 0.98 * special.expit(tau * (100 * discount(delay) - now))
                own = own * (later if response == "later" else 1 - later)
            each.append((of_k @ own.mean(2) * of_tau).sum(1))
        mixed = mixed + values["share"] * np.array(each)
    return list(counts.values()) @ np.log(mixed)


def test_many_short_sessions_make_no_false_peak_in_a_mixture_of_models():
    """The evidence is the posterior's mean log likelihood, less its divergence from the prior."""
    study = oed.load("discounting")
    histories = list(short_sessions(study, 700))
    rows = [
        (person, {"now": now, "later": 100, "delay": delay}, response)
        for person, history in enumerate(histories)
        for now, delay, response in history
    ]
    population = study.analyze(rows).population
    logs = plain_log_likelihoods(histories, [population.values(model) for model in range(4)])
    divergence = population.whole.weights @ logs - population.log_evidence
    # Each of 19 unknowns can gain about log(people) / 2 nats.
    assert 0 < divergence < 19 * np.log(700) / 2
