import itertools
import math
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from threadpoolctl import threadpool_info, threadpool_limits

import oed
from tests.oed.plain import by_design, independent, mutual_information, table_study

seeds = st.integers(0, 10_000)
YES_NO = oed.Choice(["yes", "no"])


def random_table(seed, models=3, designs=3, outcomes=3):
    return np.random.default_rng(seed).dirichlet(np.ones(outcomes), (models, designs))


@given(seeds, st.integers(1, 4))
def test_eig_is_the_mutual_information_of_all_the_answers(seed, people):
    table, prior = random_table(seed), np.random.default_rng(seed).dirichlet([2] * 3)
    study = table_study(table, model_priors={f"m{i}": p for i, p in enumerate(prior)})
    for x, eig in by_design(study.rank(people)).items():
        rows = [independent([model[x]] * people) for model in table]
        assert eig == pytest.approx(mutual_information(prior, rows), abs=1e-12)


@given(seeds, st.integers(1, 3))
def test_own_weights_average_the_actual_gain(seed, people):
    table, weights = random_table(seed), {0: 5, 1: 0, 2: 3}
    for x, eig in by_design(table_study(table).rank(people, weights)).items():
        expected = 0
        for answers in itertools.product(range(3), repeat=people):
            posterior = table[:, x, list(answers)].prod(1)
            gain = stats.entropy(posterior, [1, 1, 1])
            expected += gain * math.prod(weights[y] / 8 for y in answers)
        assert eig == pytest.approx(expected, abs=1e-12)


def test_uniform_leaves_out_responses_that_every_model_calls_impossible():
    with_gap = table_study([[[0.9, 0.1, 0]], [[0.2, 0.8, 0]]])
    without = table_study([[[0.9, 0.1]], [[0.2, 0.8]]])
    assert with_gap.rank(5, "uniform")[0]["eig"] == pytest.approx(
        without.rank(5, "uniform")[0]["eig"]
    )


@pytest.mark.parametrize("responses", ["predictive", "uniform", dict.fromkeys(range(7), 1)])
def test_simulated_tallies_agree_with_the_exact_sum(responses, monkeypatch):
    study = table_study(random_table(1, outcomes=7))
    exact = study.rank(12, responses)
    assert all(row["se"] == 0 for row in exact)
    monkeypatch.setattr("oed.design.nested.MOST_COUNT_VECTORS", 0)
    for row in study.replace(effort=0.25).rank(12, responses, seed=1):
        assert 0 < row["se"] < 0.02
        assert row["eig"] == pytest.approx(by_design(exact)[row["design"]["x"]], abs=0.03)


def test_earlier_data_and_a_subset_of_models_set_the_prior():
    table = random_table(2)
    data = [("a", {"x": 0}, 1), ("b", {"x": 2}, 0)]
    prior = (table[:, 0, 1] * table[:, 2, 0])[[0, 2]]
    for x, eig in by_design(table_study(table).rank(models=["m0", "m2"], data=data)).items():
        assert eig == pytest.approx(mutual_information(prior / prior.sum(), table[[0, 2], x]))


def logistic_study(scope, **options):
    def curve(x, a, b):
        return oed.Binary("yes", logit=a * x + b)

    priors = {"a": [0.5, 1, 3], "b": [-1, 0, 2]}
    declared = {"shared": {}, "per_person": {}}
    for name, level in zip(priors, scope, strict=True):
        declared[level][name] = priors[name]
    return oed.Study("s", [oed.model(curve, **declared)], oed.grid(x=[-1, 2]), YES_NO, **options)


def curve_rows(x):
    points = list(itertools.product([0.5, 1, 3], [-1, 0, 2]))
    return points, [[p := 1 / (1 + math.exp(-a * x - b)), 1 - p] for a, b in points]


def test_a_shared_nuisance_parameter_is_integrated_out_once():
    for x, eig in by_design(logistic_study(["shared"] * 2, learn=["a"]).rank(3)).items():
        points, rows = curve_rows(x)
        joint = [independent([row] * 3) for row in rows]
        assert eig == pytest.approx(mutual_information([1 / 9] * 9, joint, [a for a, _ in points]))


def test_shared_information_counts_once_and_per_person_information_adds_up():
    for x, eig in by_design(logistic_study(["shared", "per_person"]).rank(2)).items():
        _, rows = curve_rows(x)
        worlds = itertools.product(range(3), repeat=3)
        joint = [independent([rows[3 * a + b], rows[3 * a + c]]) for a, b, c in worlds]
        assert eig == pytest.approx(mutual_information([1 / 27] * 27, joint))


def linear_study(level="shared", response=None, **options):
    def line(x, a, b):
        return a + b * x

    model = oed.model(line, noise=1, **{level: {"a": stats.norm(), "b": stats.norm()}})
    return oed.Study("s", [model], oed.grid(x=[0, 1, 2]), response or oed.Number(), **options)


@pytest.mark.parametrize("people", [1, 10])
def test_a_linear_gaussian_model_gives_its_closed_form(people):
    for row in linear_study().rank(people):
        expected = math.log(1 + people * (1 + row["design"]["x"] ** 2)) / 2
        assert row["eig"] == pytest.approx(expected, abs=0.003 + 5 * row["se"])


def test_a_continuous_nuisance_parameter_is_integrated_out():
    for x, eig in by_design(linear_study("per_person", learn=["a"]).rank()).items():
        assert eig == pytest.approx(math.log(1 + 1 / (1 + x**2)) / 2, abs=0.01)


def test_several_continuous_items_give_their_closed_form():
    study = linear_study("per_person", oed.Items(oed.Number(), ["i", "j", "k"]))
    for row in study.rank():
        expected = math.log(1 + 3 * (1 + row["design"]["x"] ** 2)) / 2
        assert row["eig"] == pytest.approx(expected, abs=0.01 + 5 * row["se"])


def test_an_eig_past_what_the_draws_can_measure_is_marked():
    def exact(x, a):
        return oed.Normal(a**3 + abs(a), 1e-7)

    study = oed.Study("s", [oed.model(exact, shared={"a": stats.norm()})], [{"x": 1}], oed.Number())
    study = study.replace(effort=0.1)
    tracemalloc.start()
    assert study.rank()[0]["lower_bound"]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    assert all(row["lower_bound"] for row in study.eig_curve([1, 2]))
    assert study.best_mix(2).lower_bound
    assert not oed.load("sequence").best_mix(2).lower_bound


@pytest.mark.parametrize("lapse", [0, 0.2])
def test_a_slider_counts_the_mass_at_its_ends_and_its_lapses(lapse):
    def model(mean):
        return oed.model(lambda: oed.Normal(mean, 20, lapse=lapse), name=f"at{mean}")

    study = oed.Study("s", [model(70), model(95)], [{"x": 1}], oed.Slider(0, 100))
    laws = [stats.norm(mean, 20) for mean in (70, 95)]

    def densities(y):
        return [(1 - lapse) * law.pdf(y) + lapse / 100 for law in laws]

    def gain(ps):
        return sum(p * math.log(2 * p / sum(ps)) for p in ps) / 2

    ends = gain([law.cdf(0) for law in laws]) + gain([law.sf(100) for law in laws])
    expected = integrate.quad(lambda y: gain(densities(y)), 0, 100)[0] + (1 - lapse) * ends
    assert study.rank()[0]["eig"] == pytest.approx(expected, abs=2e-4)
    sampled = study.replace(response=oed.Items(study.response, ["a", "b"]), effort=4)
    assert expected < sampled.rank()[0]["eig"] < 2 * expected
    evidence = study.analyze([("a", {"x": 1}, 12.5), ("b", {"x": 1}, 100)]).log_evidence["at70"]
    assert evidence == pytest.approx(math.log(densities(12.5)[0] * (1 - lapse) * laws[0].sf(100)))
    answers = [study.simulated("at95", seed).respond({"x": 1}) for seed in range(1000)]
    assert np.mean(np.equal(answers, 100)) == pytest.approx((1 - lapse) * laws[1].sf(100), abs=0.05)


def items_study(count, designs=(0.5, 1)):
    """Answers that go together against answers that don't. Only the number of yeses matters."""

    def steady(x):
        return oed.Binary("yes", 0.5)

    def varied(x, p):
        return oed.Binary("yes", 0.5 + x * (p - 0.5))

    models = [steady, oed.model(varied, per_person={"p": stats.uniform()})]
    response = oed.Items(YES_NO, range(count))
    return oed.Study("s", models, oed.grid(x=designs), response, learn="model")


def items_eig(count, x):
    k, p = np.arange(count + 1), 0.5 + x * (np.linspace(0.00025, 0.99975, 2000) - 0.5)
    rows = [stats.binom.pmf(k, count, 0.5), stats.binom.pmf(k[:, None], count, p).mean(1)]
    return mutual_information([0.5, 0.5], rows)


@pytest.mark.parametrize("count", [3, 14, 40])
def test_items_are_integrated_jointly_in_bounded_memory(count):
    tracemalloc.start()
    ranking = items_study(count).rank()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 150e6
    for row in ranking:
        expected = items_eig(count, row["design"]["x"])
        assert row["eig"] == pytest.approx(expected, abs=5 * row["se"] + 3e-4)


@pytest.mark.parametrize("designs", [3, 150])
def test_standard_errors_agree_with_the_spread_over_seeds(designs):
    study = items_study(40, np.linspace(0.1, 0.5, designs)).replace(effort=0.1)
    runs = [study.rank(seed=seed) for seed in range(20)]
    rows = [sorted(run, key=lambda row: row["design"]["x"]) for run in runs]
    eig, se = (np.array([[row[name] for row in run] for run in rows]) for name in ("eig", "se"))
    ratios = eig.std(0, ddof=1) / np.sqrt((se**2).mean(0))
    assert 0.7 < np.median(ratios) < 1.4
    assert 0.4 < ratios.min() <= ratios.max() < 2


def test_a_million_designs_are_ranked_in_bounded_memory():
    def first(x, y):
        return oed.Binary("yes", 0.5)

    def second(x, y):
        return oed.Binary("yes", 0.5 + 0.4 * np.exp(-((x - 700) ** 2 + (y - 12) ** 2) / 1e4))

    study = oed.Study("s", [first, second], oed.grid(x=range(1000), y=range(1000)), YES_NO)
    tracemalloc.start()
    ranking = study.rank()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (len(ranking), ranking[0]["design"]) == (1_000_000, {"x": 700, "y": 12})
    assert peak < 150e6


def test_a_continuous_range_is_searched():
    def bump(x):
        return oed.Binary("yes", 0.5 + 0.4 * np.exp(-((x - 0.3217) ** 2) * 200))

    flat = oed.model(lambda: oed.Binary("yes", 0.5), name="flat")
    study = oed.Study("s", [bump, flat], oed.grid(x=oed.between(0, 1)), YES_NO)
    assert study.rank()[0]["design"]["x"] == pytest.approx(0.3217, abs=0.001)


def test_the_kind_of_response_may_differ_between_designs():
    def model(level):
        def predict(ask):
            if ask == "choice":
                return oed.Binary("yes", level / 10)
            return oed.Binomial(4, level / 10) if ask == "count" else oed.Normal(level, 2)

        return oed.model(predict, name=f"level{level}")

    kinds = {
        "choice": YES_NO,
        "count": oed.Count(4),
        "rating": oed.Rating(1, 7),
        "number": oed.Number(),
    }
    study = oed.Study("s", [model(3), model(6)], oed.grid(ask=kinds), lambda ask: kinds[ask])
    cuts = [-np.inf, *np.arange(1.5, 7), np.inf]
    fine = np.linspace(-15, 25, 4001)
    expected = {
        "choice": [[m / 10, 1 - m / 10] for m in (3, 6)],
        "count": [stats.binom.pmf(range(5), 4, m / 10) for m in (3, 6)],
        "rating": [np.diff(stats.norm.cdf(cuts, m, 2)) for m in (3, 6)],
        "number": [stats.norm.pdf(fine, m, 2) * 0.01 for m in (3, 6)],
    }
    for ask, eig in by_design(study.rank(), "ask").items():
        assert eig == pytest.approx(mutual_information([0.5, 0.5], expected[ask]), abs=1e-7)
    assert sum(row["participants"] for row in study.best_mix(3)) == 3
    with pytest.raises(oed.StudyError, match="no uniform weighting"):
        study.rank(responses="uniform")


def test_people_who_differ_in_their_model_each_teach_about_their_own():
    table = random_table(3)
    study = table_study(table, model_scope="person")
    for x, eig in by_design(study.rank()).items():
        assert eig == pytest.approx(mutual_information([1 / 3] * 3, table[:, x]))
    assert study.rank(10)[0]["eig"] > 5 * study.rank()[0]["eig"]


def test_a_response_that_only_reveals_the_nuisance_is_worth_nothing():
    study = linear_study("per_person", learn=["a"]).replace(designs=oed.grid(x=[0, 300, 1e5]))
    found = by_design(study.rank())
    assert found == pytest.approx({0: math.log(2) / 2, 300: 0, 1e5: 0}, abs=0.01)
    assert {study.participant(seed).ask()["x"] for seed in range(5)} == {0}


def test_a_vague_nuisance_is_integrated_out_or_marked():
    def study(predict):
        priors = {"a": stats.norm(0, 1000), "b": stats.norm()}
        model = oed.model(predict, shared=priors, noise=1, name="m")
        return oed.Study("s", [model], oed.grid(x=[-1, 1]), oed.Number(), learn="b", effort=0.1)

    both = [{"x": -1}, {"x": 1}]
    assert study(lambda x, a, b: a + b * x).worth(both) == pytest.approx(math.log(3) / 2, abs=1e-6)
    with pytest.warns(UserWarning, match="lower bound"):
        assert study(lambda x, a, b: abs(a) + b * x).worth(both) < math.log(3) / 2


def test_more_people_teach_more_when_the_noise_is_tiny():
    def ranking(predict):
        model = oed.model(predict, shared={"b": stats.norm()}, noise=1, name="m")
        return oed.Study("s", [model], oed.grid(x=[20, 1e4]), oed.Number(), effort=0.25).rank(2)

    expected = {20: math.log(801) / 2, 1e4: math.log(1 + 2e8) / 2}
    assert by_design(ranking(lambda x, b: b * x)) == pytest.approx(expected, abs=1e-4)
    sharp, blunt = ranking(lambda x, b: abs(b) * x)  # Losing the sign costs one bit.
    assert blunt["eig"] == pytest.approx(expected[20] - math.log(2), abs=0.05)
    assert sharp["lower_bound"]
    assert 6 < sharp["eig"] < expected[1e4] - math.log(2)


def test_too_few_per_person_draws_understate_and_say_so():
    def ranking(prior):
        def model(size, shift):
            def predict(x, item, w):
                return shift * x + sum(a * b for a, b in zip(item, w, strict=False))

            return oed.model(predict, per_person={"w": [prior] * size}, noise=1, name=f"m{size}")

        items, models = (
            oed.Items(oed.Number(), dict(enumerate(np.eye(4)))),
            [model(4, 0), model(5, 1)],
        )
        return oed.Study("s", models, oed.grid(x=[0, 10]), items, learn="model", effort=0.25).rank()

    def two_normals(y):  # The mean of the four answers holds all that they say.
        densities = stats.norm.pdf(y, [0, 10], math.sqrt(101 / 4))
        return densities @ np.log(2 * densities / densities.sum()) / 2

    apart, alike = ranking(stats.norm(0, 10))
    assert apart["eig"] == pytest.approx(integrate.quad(two_normals, -40, 50)[0], abs=0.003)
    assert alike["eig"] < 1e-9
    apart, alike = ranking(stats.laplace(0, 10))
    assert alike["eig"] < 0.01 < apart["eig"]
    assert apart["lower_bound"]


def test_many_people_on_a_slider_with_a_shared_and_an_own_term():
    """Bins stand in for the answer, whose own noise is far too narrow for quadrature."""

    @oed.model(shared={"mu": [-1, 0, 1]}, per_person={"own": stats.lognorm(0.5)}, noise=0.1)
    def summed(x, mu, own):
        return x * mu + 4 * np.log(own)

    study = oed.Study("s", [summed], [{"x": 1}], oed.Number(), learn="mu")
    y, sd = np.linspace(-6, 6, 2001), np.hypot(2, 0.1) / 10**0.5
    density = stats.norm.pdf(y[:, None], [-1, 0, 1], sd).mean(1)
    exact = stats.entropy(density) + np.log(y[1] - y[0]) - stats.norm(0, sd).entropy()
    found = study.rank(10)[0]
    assert found["eig"] == pytest.approx(exact, abs=4 * found["se"] + 0.02 * exact)


def test_a_ranking_keeps_blas_to_one_thread():
    seen = set()

    @oed.model(shared={"level": stats.norm()})
    def watched(x, level):
        if np.size(level) >= 1024:  # Checks of the model take fewer draws.
            seen.update(e["num_threads"] for e in threadpool_info() if e["user_api"] == "blas")
        return oed.Binary(1, logit=x - level)

    study = oed.Study("threads", [watched], {"x": [0, 1]}, oed.Choice([0, 1]))
    with threadpool_limits(2):
        study.rank(3)
    assert seen == {1}
