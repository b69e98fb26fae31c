import json
import math
from collections import Counter

import numpy as np
import pytest
from scipy import stats
from scipy.special import entr

import oed
from oed.live import Learner, next_trial
from tests.oed.plain import mutual_information, play

YES_NO = oed.Choice(["yes", "no"])
LEVELS, THRESHOLDS, SLOPES = np.linspace(-3, 3, 13), np.linspace(-2, 2, 9), np.array([0.5, 1, 4])


def curve(x, threshold, slope):
    return oed.Binary("yes", logit=slope * (x - threshold), lapse=0.04)


def curve_study(threshold=THRESHOLDS, slope=SLOPES, **options):
    model = oed.model(curve, per_person={"threshold": threshold, "slope": slope})
    return oed.Study("s", [model], oed.grid(x=LEVELS), YES_NO, **{"trials": 12} | options)


def continuous_study(**options):
    return curve_study(stats.norm(), stats.loguniform(0.5, 4), **options)


@pytest.mark.parametrize("learn", [None, ["threshold"]])
def test_a_grid_gives_the_plain_posterior_and_the_highest_eig(learn):
    study = curve_study(learn=learn)
    threshold, slope = (axis.ravel() for axis in np.meshgrid(THRESHOLDS, SLOPES))
    p = 0.02 + 0.96 / (1 + np.exp(-slope * (LEVELS[:, None] - threshold)))
    person, subject, belief = study.participant(0), study.simulated(seed=3), np.full(27, 1 / 27)
    for _ in range(15):
        gains = [mutual_information(belief, np.c_[row, 1 - row], learn and threshold) for row in p]
        row = list(LEVELS).index(person.ask()["x"])
        assert gains[row] == pytest.approx(max(gains), abs=1e-9)
        assert person.assignment().eig == pytest.approx(max(gains), abs=1e-9)
        ((_, _, response),) = play(person, subject, 1)
        belief = belief * (p[row] if response == "yes" else 1 - p[row])
        belief /= belief.sum()
    assert person.posterior.mean("slope") == pytest.approx(belief @ slope, abs=1e-12)
    marginal = [row["probability"] for row in person.posterior.marginal("threshold")]
    assert marginal == pytest.approx([belief[threshold == t].sum() for t in THRESHOLDS])


def test_both_quest_plus_examples_are_reproduced(reference_data):
    def weibull(contrast, threshold, slope, guess, lapse):
        unseen = np.exp(-(10 ** (slope * (contrast - threshold) / 20)))
        return oed.Binary(1, 1 - lapse - (1 - guess - lapse) * unseen)

    for example in json.loads((reference_data / "questplus_examples.json").read_text()):
        model = oed.model(weibull, per_person=example["parameter_grid"])
        study = oed.Study("quest", [model], example["stimulus_grid"], oed.Choice([0, 1]))
        person, shown = study.participant(), []
        for response in example["responses"]:
            shown.append(person.ask()["contrast"])
            person.tell(person.ask(), response)
        assert shown == example["expected_stimuli"]["contrast"]
        assert example["expected_mode"].items() <= person.posterior.mode().items()


def test_particles_follow_a_conjugate_posterior_far_into_the_tail():
    def reading(x, level):
        return oed.Normal(level, 0.01)

    model = oed.model(reading, per_person={"level": stats.norm()})
    person = oed.Study("s", [model], [{"x": 0}], oed.Number()).participant(0)
    readings = np.random.default_rng(0).normal(4.2, 0.01, 50)
    for value in readings:
        person.tell({"x": 0}, value)
    precision = 1 + 50 / 0.01**2
    mean, sd = readings.sum() / 0.01**2 / precision, precision**-0.5
    assert person.posterior.mean("level") == pytest.approx(mean, abs=0.2 * sd)
    assert person.posterior.interval("level") == pytest.approx(
        stats.norm.interval(0.95, mean, sd), abs=0.4 * sd
    )


def test_models_with_parameters_are_compared_by_their_evidence():
    fair = oed.model(lambda: oed.Binary("yes", 0.5), name="fair")
    loose = oed.model(
        lambda p: oed.Binary("yes", p), per_person={"p": stats.beta(1, 1)}, name="loose"
    )
    person = oed.Study("s", [fair, loose], [{"x": 0}], YES_NO).participant(0)
    for response in ["yes"] * 15 + ["no"] * 5:
        person.tell({"x": 0}, response)
    odds = 1 / (21 * math.comb(20, 5)) / 0.5**20
    assert person.posterior.models["loose"] == pytest.approx(odds / (1 + odds), abs=0.04)


@pytest.mark.parametrize("name", ["discounting", "risk", "psychometric", "retention"])
def test_intervals_of_the_built_in_tasks_are_calibrated(name):
    study, hits = oed.load(name), []
    for seed in range(80):
        subject, person = study.simulated(seed=seed), study.participant(seed)
        play(person, subject, 10 if seed % 4 else 40)
        for parameter, value in subject.parameters.items():
            low, high = person.posterior.interval(parameter, 0.8, subject.model.name)
            hits.append(low <= value <= high)
    assert np.mean(hits) == pytest.approx(0.8, abs=3.5 * math.sqrt(0.16 / len(hits)))


def test_a_continuous_range_closes_in_on_the_threshold():
    model = oed.model(curve, per_person={"threshold": stats.uniform(0, 100), "slope": 50})
    study = oed.Study("s", [model], oed.grid(x=oed.between(0, 100)), YES_NO)
    person, subject = study.participant(1), study.simulated(seed=1)
    play(person, subject, 30)
    assert person.posterior.median("threshold") == pytest.approx(
        subject.parameters["threshold"], abs=0.05
    )


def test_a_refused_response_changes_nothing():
    step = oed.model(lambda x, at: oed.Binary("yes", x > at), per_person={"at": [0, 1]})
    person = oed.Study("s", [step], oed.grid(x=[0.5, 2]), YES_NO).participant()
    with pytest.raises(oed.ResponseError, match="maybe"):
        person.tell({"x": 0.5}, "maybe")
    with pytest.raises(oed.DataError, match="impossible for design x=2"):
        person.tell({"x": 2}, "no")
    assert (person.told, person.posterior.mean("at")) == (0, 0.5)


@pytest.mark.parametrize("make", [curve_study, continuous_study])
@pytest.mark.parametrize("policy", ["eig", "random"])
def test_nobody_sees_a_design_more_often_than_allowed(make, policy):
    study = make(max_repeats=2, trials=100, policy=policy)
    person = study.participant(0)
    shown = Counter(record.design["x"] for record in play(person, study.simulated(), 26))
    assert set(shown.values()) == {2}
    assert person.done
    with pytest.raises(oed.StudyError, match="no design to show"):
        person.ask()


@pytest.mark.parametrize("stop", [oed.Stop(precision={"threshold": 0.5}), oed.Stop(eig=0.05)])
def test_a_person_stops_once_the_rule_holds(stop):
    study = curve_study(person_stop=stop, trials=500)
    person, subject, held = study.participant(0), study.simulated(), []
    while not person.done:
        play(person, subject, 1)
        held.append(
            person.assignment().eig < 0.05 if stop.eig else person.posterior.sd("threshold") <= 0.5
        )
    assert held == [False] * (len(held) - 1) + [True]


def test_a_fixed_list_is_followed_in_order():
    study = curve_study(policy=[{"x": 1}, {"x": 0.123}])
    assert [r.design["x"] for r in play(study.participant(), study.simulated(), 3)] == [1, 0.123, 1]


@pytest.mark.parametrize("make", [curve_study, continuous_study])
def test_the_server_gives_the_same_trials_with_any_checkpoint_or_none(make):
    study = make()
    start = Learner(study).update([]).start
    history = [record[1:] for record in play(study.participant(7), study.simulated(), 12)]
    checkpoints = [None, next_trial(study, start, history[:1], seed=8).checkpoint]
    for told in range(12):
        steps = [next_trial(study, start, history[:told], 7, saved) for saved in checkpoints]
        assert all(step.assignment.design == history[told][0] for step in steps)
        checkpoints.append(steps[0].checkpoint)
    assert next_trial(study, start, history, 7).assignment is None


def test_one_continuous_parameter_gets_the_best_design_however_narrow_its_posterior():
    @oed.model(per_person={"ability": stats.norm(0, 1)})
    def item(difficulty, ability):
        return oed.Binary("right", logit=8 * (ability - difficulty))

    levels, x = np.linspace(-3, 3, 301), np.linspace(-5, 5, 1001)
    study = oed.Study("test", [item], oed.grid(difficulty=levels), oed.Choice(["right", "wrong"]))
    person, subject, mass = study.participant(0), study.simulated(seed=2), stats.norm.pdf(x)
    p = stats.logistic.cdf(8 * (x - levels[:, None]))
    entropy, noise = stats.bernoulli.entropy, entr(p) + entr(1 - p)
    for trial in range(41):
        mass, chosen = mass / mass.sum(), person.assignment()
        row = np.abs(levels - chosen.design["difficulty"]).argmin()
        if trial % 10 == 0:
            gains = entropy((p @ mass).clip(0, 1)) - noise @ mass
            assert gains[row] > 0.97 * gains.max()
            assert chosen.eig == pytest.approx(gains[row], rel=0.2)
        person.tell(chosen.design, response := subject.respond(chosen.design))
        mass *= p[row] if response == "right" else 1 - p[row]


def test_many_equally_improbable_models_all_count_in_a_choice():
    def shifted(at):
        def predict(x, noise):
            return oed.Binary("yes", logit=20 * (x - at) + 0.01 * noise)

        return oed.model(predict, per_person={"noise": stats.norm()}, name=f"m{at}")

    models = [shifted(at) for at in range(80)]
    study = oed.Study("many", models, {"x": np.arange(0.5, 80, 0.25)}, oed.Choice(["yes", "no"]))
    # Only a design that halves the models tells a whole bit.
    chosen = study.participant(0).assignment()
    assert chosen.design["x"] == 39.5
    assert chosen.eig == pytest.approx(np.log(2), abs=1e-3)


@pytest.mark.parametrize("seed", range(3))
def test_screening_many_items_keeps_a_design_near_the_best(seed):
    offsets, xs = np.linspace(-0.5, 0.5, 20), np.linspace(-6, 6, 25)

    @oed.model(per_person={"own": stats.norm(1, 0.5)})
    def alike(x, item, own):
        return oed.Binary("yes", logit=own + x - item)

    items = oed.Items(oed.Choice(["yes", "no"]), {f"i{at}": v for at, v in enumerate(offsets)})
    study = oed.Study("items", [alike], {"x": xs}, items)
    # By symmetry the best is -1, and one step away has 95% of its Fisher information.
    assert study.participant(seed).ask()["x"] == pytest.approx(-1, abs=0.5)


@pytest.mark.parametrize("policy", ["eig", "random"])
def test_a_grid_takes_listed_and_other_designs_alike(policy):
    person, joint = curve_study(policy=policy).participant(0), np.ones((9, 3))
    for x, response in [(LEVELS[2], "no"), (0.123, "yes"), (LEVELS[7], "yes"), (-9, "no")]:
        person.tell({"x": x}, response)
        yes = 0.02 + 0.96 / (1 + np.exp(-SLOPES * (x - THRESHOLDS[:, None])))
        joint *= yes if response == "yes" else 1 - yes
    expected = THRESHOLDS @ joint.sum(1) / joint.sum()
    assert person.posterior.mean("threshold") == pytest.approx(expected, abs=1e-12)
