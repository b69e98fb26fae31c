import json
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

import oed
from oed.live import Learner, next_trial
from tests.oed.plain import play, table_study

X = {"x": 0}
YES_NO = oed.Choice(["yes", "no"])


def study_of(*models, response=None, **options):
    return oed.Study("s", models, [X], response or oed.Number(), **options)


def records_of(readings):
    return [oed.Record(str(i), X, y) for i, own in enumerate(readings) for y in own]


@given(st.integers(0, 10_000), st.lists(st.tuples(*[st.integers(0, 2)] * 3), max_size=20))
def test_the_posterior_over_models_is_the_product_of_likelihoods(seed, rows):
    table = np.random.default_rng(seed).dirichlet([1, 1, 1], (3, 3))
    posterior = table_study(table).analyze([(who, {"x": x}, y) for who, x, y in rows])
    logs = sum((np.log(table[:, x, y]) for _, x, y in rows), np.zeros(3))
    assert list(posterior.log_evidence.values()) == pytest.approx(logs, abs=1e-9)
    assert list(posterior.models.values()) == pytest.approx(special.softmax(logs), abs=1e-9)


def test_a_huge_logit_stays_in_log_space():
    sure = oed.model(lambda: oed.Binary("yes", logit=5000), name="sure")
    assert study_of(sure, response=YES_NO).analyze([("a", X, "no")]).log_evidence == {"sure": -5000}


def test_a_shared_rate_has_its_beta_posterior_and_evidence():
    coin = oed.model(lambda p: oed.Binary("yes", p), shared={"p": stats.beta(2, 3)}, name="coin")
    posterior = study_of(coin, response=YES_NO).analyze(records_of([["yes", "no", "yes"]] * 200))
    exact = stats.beta(402, 203)
    assert posterior.interval("p") == pytest.approx(exact.interval(0.95), abs=0.2 * exact.std())
    expected = special.betaln(402, 203) - special.betaln(2, 3)
    assert posterior.log_evidence["coin"] == pytest.approx(expected, abs=0.1)


def random_effect(form):
    """level ~ N(mu, 0.5²) and y ~ N(level, 1), written in the two ways that a user might."""
    if form == "prior":
        priors = {"level": lambda mu: stats.norm(mu, 0.5)}
        return oed.model(
            lambda level: level, shared={"mu": stats.norm()}, per_person=priors, noise=1, name="m"
        )
    priors = {"offset": stats.norm(0, 0.5)}
    return oed.model(
        lambda mu, offset: mu + offset,
        shared={"mu": stats.norm()},
        per_person=priors,
        noise=1,
        name="m",
    )


@pytest.mark.parametrize("form", ["prior", "likelihood"])
def test_a_hierarchy_counts_each_person_once(form):
    rng = np.random.default_rng(0)
    readings = rng.normal(rng.normal(0.8, 0.5, (25, 1)), 1, (25, 4))
    study = study_of(random_effect(form), trials=4)
    posterior = study.analyze(records_of(readings))
    variance = 1 / (1 + 25 / 0.5)  # Each person's mean has variance 0.25 + 1/4.
    mean = variance * readings.mean(1).sum() / 0.5
    assert posterior.mean("mu") == pytest.approx(mean, abs=0.2 * variance**0.5)
    assert posterior.sd("mu") == pytest.approx(variance**0.5, rel=0.12)
    covariance = 1 + np.kron(np.eye(25), np.full((4, 4), 0.25)) + np.eye(100)
    evidence = stats.multivariate_normal(cov=covariance).logpdf(readings.ravel())
    assert posterior.log_evidence["m"] == pytest.approx(evidence, abs=0.3)
    own, newcomer = posterior.participant("3"), study.participant(0, posterior).posterior
    if form == "prior":
        assert own.mean("level") == pytest.approx((mean + readings[3].mean()) / 2, abs=0.04)
        assert own.sd("level") == pytest.approx(math.sqrt(1 / 8 + variance / 4), rel=0.1)
        assert newcomer.mean("level") == pytest.approx(mean, abs=0.04)
        assert newcomer.sd("level") == pytest.approx(math.sqrt(0.25 + variance), rel=0.06)
    else:
        assert own.mean("offset") == pytest.approx((readings[3].mean() - mean) / 2, abs=0.04)
        assert newcomer.sd("mu") == pytest.approx(variance**0.5, rel=0.15)


def population_study():
    model = oed.model(
        lambda level: level, per_person={"level": oed.population(stats.norm())}, noise=0.5, name="m"
    )
    return study_of(model, trials=3)


def test_a_population_agrees_with_a_sum_over_a_fine_grid():
    rng = np.random.default_rng(1)
    readings = rng.normal(rng.normal(-0.7, 0.4, (60, 1)), 0.5, (60, 3))
    posterior = population_study().analyze(records_of(readings))
    centre, spread = np.meshgrid(np.linspace(-2, 2, 401), np.linspace(0.005, 0.999, 500))
    logs = stats.norm.logpdf(centre, 0, np.sqrt(1 - spread**2))
    logs += sum(
        stats.norm.logpdf(m, centre, np.sqrt(spread**2 + 0.25 / 3)) for m in readings.mean(1)
    )
    weights = special.softmax(logs)
    for name, values in (("level.median", centre), ("level.spread", spread)):
        mean = (weights * values).sum()
        sd = math.sqrt((weights * (values - mean) ** 2).sum())
        assert posterior.mean(name) == pytest.approx(mean, abs=0.25 * sd)
        assert posterior.sd(name) == pytest.approx(sd, rel=0.15)


def test_the_first_member_of_a_population_has_the_plain_prior():
    assert population_study().participant(0).posterior.interval("level") == pytest.approx(
        (-1.96, 1.96), abs=0.03
    )


def test_shares_of_models_have_their_dirichlet_posterior():
    study = table_study(np.eye(3)[:, None], model_scope="person")
    posterior = study.analyze([(str(i), X, y) for i, y in enumerate([0] * 30 + [1] * 9 + [2])])
    assert list(posterior.models.values()) == pytest.approx(np.array([31, 10, 2]) / 43, abs=0.015)
    assert posterior.sd("share", "m0") == pytest.approx(stats.beta(31, 12).std(), rel=0.15)
    assert posterior.participant("39").models == {"m0": 0, "m1": 0, "m2": 1}


def rounded(summary):
    return json.loads(
        json.dumps(summary, allow_nan=False), parse_float=lambda x: f"{float(x):.10g}"
    )


@pytest.mark.parametrize("name", ["sequence", "retention", "discounting"])
def test_batching_and_rewinding_never_change_a_snapshot(name):
    study = oed.load(name)
    trials = min(study.trials, 4)
    sessions = [
        play(study.participant(i), study.simulated(seed=i), trials, str(i)) for i in range(8)
    ]
    records = [session[trial] for trial in range(trials) for session in sessions]
    learner = Learner(study)
    for count in range(0, len(records), 3):
        learner.update(records[:count])
    for kept in (records, [record for record in records if record.participant != "2"], records):
        warm, cold = learner.update(kept), Learner(study).update(kept)
        assert rounded(warm.summary) == rounded(cold.summary)
        assert (warm.plan, warm.start) == (cold.plan, cold.start)
        assert study.analyze(kept).models == warm.summary["models"]


def test_a_live_answer_that_no_model_allows_is_flagged_and_left_out():
    study = table_study([[[0.3, 0.7, 0]], [[0.6, 0.4, 0]]], trials=3)
    records = [oed.Record(who, X, y) for who, y in [("a", 0), ("b", 2), ("a", 2), ("c", 1)]]
    update = Learner(study).update(records)
    assert update.impossible == [1, 2]
    assert update.summary["models"] == study.analyze([records[0], records[3]]).models
    assert next_trial(study, update.start, [(X, 2)], 0).assignment.design == X
    with pytest.raises(oed.DataError, match=r"row 2: every model .* impossible for design x=0"):
        study.analyze(records)


@pytest.mark.parametrize(
    ("stop", "after"),
    [(oed.Stop(participants=3), 3), (oed.Stop(probability=0.9), 4), (oed.Stop(eig=0.012), 4)],
)
def test_the_study_says_when_to_stop(stop, after):
    learner = Learner(table_study([[[0.6, 0.4]], [[0.3, 0.7]]], study_stop=stop))
    reasons = [learner.update(records_of([[0]] * n)).stop for n in range(after + 1)]
    assert [bool(reason) for reason in reasons] == [False] * after + [True]


def test_a_start_for_other_models_gives_way_to_the_prior():
    earlier = Learner(population_study()).update(records_of([[1.0]])).start
    edited = study_of(random_effect("likelihood"), trials=2)
    assert (
        next_trial(edited, earlier, [(X, 0.5)], 0).assignment
        == next_trial(edited, b"", [(X, 0.5)], 0).assignment
    )


def test_slow_work_reports_its_progress_after_each_person_and_gives_the_same(monkeypatch):
    records = records_of(np.random.default_rng(0).normal(size=(50, 2)))
    quick, shares = Learner(population_study()).update(records), []
    monkeypatch.setattr("oed.inference.ibis.RUN_SECONDS", 0)
    slow = Learner(population_study()).update(records, progress=shares.append)
    assert len(shares) == 50
    assert slow.posterior.log_evidence == quick.posterior.log_evidence
