"""Mixtures of models with populations, whose moves recycle their proposals."""

import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.inference import pools
from oed.live import Learner

NOISE = 0.6
PRIORS = {"per_person": {"u": oed.population(stats.norm())}, "noise": NOISE}
MODELS = [
    oed.model(lambda x, u: u + 0 * x, name="level", **PRIORS),
    oed.model(lambda x, u: u * x, name="slope", **PRIORS),
]
STUDY = oed.Study("s", MODELS, {"x": [1, -1]}, oed.Number(), trials=2, model_scope="person")


def readings(people, seed):
    rng = np.random.default_rng(seed)
    level = rng.random(people) < 0.7
    u = np.where(level, rng.normal(0.8, 0.5, people), rng.normal(-1, 0.3, people))
    return rng.normal(np.c_[u, np.where(level, u, -u)], NOISE)


def records_of(y):
    return [(str(i), {"x": x}, own[at]) for i, own in enumerate(y) for at, x in enumerate([1, -1])]


def closed_form(y):
    """Each unknown's name, posterior mean and SD, by importance sampling."""
    low, high = np.array([[0.3, 0.1, -1.6, 0.004, 0.45], [1.3, 0.999, -0.5, 0.9, 0.9]])
    points = low + (high - low) * stats.qmc.Sobol(5, rng=0).random(1 << 16)
    a, s, b, t, share = points.T
    along, across, error = y.mean(1)[:, None], (y[:, :1] - y[:, 1:]) / 2, NOISE / 2**0.5
    level = stats.norm.pdf(along, a, np.hypot(s, error)) * stats.norm.pdf(across, 0, error)
    slope = stats.norm.pdf(across, b, np.hypot(t, error)) * stats.norm.pdf(along, 0, error)
    logs = np.log(share * level + (1 - share) * slope).sum(0)
    logs += stats.norm.logpdf([a, b], 0, np.sqrt(1 - np.array([s, t]) ** 2)).sum(0)
    weights = special.softmax(logs)
    names = [(n, m) for m in ("level", "slope") for n in ("u.median", "u.spread")]
    for name, values in zip([*names, ("share", "level")], points.T, strict=True):
        mean = weights @ values
        yield name, mean, np.sqrt(weights @ (values - mean) ** 2)


def test_the_posterior_agrees_with_its_closed_form():
    y = readings(200, seed=0)
    posterior = STUDY.analyze(records_of(y))
    assert posterior.population.pooled
    for name, mean, sd in closed_form(y):
        assert posterior.mean(*name) == pytest.approx(mean, abs=0.25 * sd)
        assert posterior.sd(*name) == pytest.approx(sd, rel=0.2)


@pytest.mark.parametrize("pooled", [True, False])
def test_particles_follow_a_person_far_from_everyone_else(pooled, monkeypatch):
    if not pooled:
        monkeypatch.setattr("oed.inference.model_shares.POOLED_FROM", 1000)
    y = np.vstack([readings(150, seed=2), [[7.0, 7.0]]])
    runs = [STUDY.replace(seed=seed).analyze(records_of(y)) for seed in range(4)]
    assert all(bool(run.population.pooled) == pooled for run in runs)
    for name, mean, sd in closed_form(y):
        assert np.mean([run.mean(*name) for run in runs]) == pytest.approx(mean, abs=0.35 * sd)


def test_batching_and_rewinding_change_nothing_even_with_tables_on_the_disk(monkeypatch):
    monkeypatch.setattr(pools, "PAGE", 16)
    monkeypatch.setattr(pools, "PAGES_IN_MEMORY", 1)
    monkeypatch.setattr("oed.inference.disk_cache.IN_MEMORY_BYTES", 0)
    records, learner = records_of(readings(110, seed=1)), Learner(STUDY)
    for count in range(1, len(records), 27):
        assert learner.update(records[:count]).posterior.fit
    for left_out in (None, "100", "53"):
        kept = [record for record in records if record[0] != left_out]
        warm, cold = learner.update(kept).posterior, STUDY.analyze(kept)
        assert warm.models == cold.models
        for name, fit in cold.fit.items():
            for test in ("p", "anytime_p"):
                assert warm.fit[name][test] == pytest.approx(fit[test], rel=1e-4)
