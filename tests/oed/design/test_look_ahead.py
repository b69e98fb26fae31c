import itertools

import numpy as np
import pytest
from scipy import special, stats

import oed
from tests.fixtures.learners import CONTINUOUS, bandit, learn, learner, played
from tests.oed.generated import learning
from tests.oed.generated.case import misses

FEW = {"rate": [0.1, 0.4, 0.9], "beta": [1.0, 3.0, 9.0]}
RATE, BETA = (each.ravel() for each in np.meshgrid(*FEW.values(), indexing="ij"))


def plain_gains(weights, left, right, later, designs, cells):
    """Dynamic programming, written as a plain recursion. A design is each arm's chance to pay."""
    chance = special.expit(BETA * (left - right))
    entropy = lambda w: stats.entropy(np.bincount(cells, w))  # noqa: E731
    gains = []
    for design in designs:
        gain = entropy(weights)
        for arm, likelihood in enumerate([chance, 1 - chance]):
            p = weights @ likelihood
            after = weights * likelihood / p
            gain -= p * entropy(after)
            for paid, share in ((1, design[arm]), (0, 1 - design[arm])) if later else ():
                values = [left, right]
                values[arm] = values[arm] + RATE * (paid - values[arm])
                if share:
                    gain += p * share * max(plain_gains(after, *values, later - 1, designs, cells))
        gains.append(gain)
    return gains


@pytest.mark.parametrize("later", [1, 2])
@pytest.mark.parametrize(("learn", "cells"), [(None, np.arange(9)), ("rate", np.arange(9) // 3)])
def test_the_gain_is_that_of_plain_dynamic_programming(later, learn, cells):
    study, designs = (
        bandit(learner(FEW), look_ahead=later, learn=learn),
        [*itertools.product([0, 1], repeat=2)],
    )
    expected = plain_gains(np.full(9, 1 / 9), 0.5, 0.5, later, designs, cells)
    assert [row["eig"] for row in study.rank()] == pytest.approx(sorted(expected, reverse=True))
    person = study.participant(0)
    person.tell({"left_pays": 1, "right_pays": 0}, "left")
    expected = plain_gains(np.full(9, 1 / 9), 0.5 + RATE / 2, 0.5, later, designs, cells)
    chosen = person.assignment()
    assert chosen.eig == pytest.approx(max(expected))
    assert expected[designs.index(tuple(chosen.design.values()))] == pytest.approx(max(expected))


def test_random_feedback_is_averaged_over():
    def pay(design, response, rng):
        return int(rng.random() < design[f"{response}_pays"])

    designs = oed.grid(left_pays=[0.2, 0.8], right_pays=[0.2, 0.8])
    person = bandit(learner(FEW), designs=designs, feedback=pay, look_ahead=1).participant(0)
    person.tell({"left_pays": 0.8, "right_pays": 0.8}, "left", feedback=1)
    chances = [*itertools.product([0.2, 0.8], repeat=2)]
    expected = plain_gains(np.full(9, 1 / 9), 0.5 + RATE / 2, 0.5, 1, chances, np.arange(9))
    assert person.assignment().eig == pytest.approx(max(expected), rel=0.05)


def test_it_is_on_only_where_a_field_shows_later():
    assert any("5 later ones" in sentence for sentence in bandit().describe())
    assert max(row["eig"] for row in bandit(look_ahead=0).rank()) == 0

    @oed.model(per_person={"pull": [0, 1]}, state={"last": 0}, update=lambda x: {"last": x})
    def contrast(x, last, pull):
        return oed.Binary("yes", logit=x - pull * last)

    study = oed.Study(
        "s", [contrast], oed.grid(x=[-2, 0, 1, 3]), oed.Choice(["yes", "no"]), trials=9
    )
    assert not any("later one" in sentence for sentence in study.describe())
    person = study.participant(0)
    person.tell({"x": 2}, "yes")
    assert person.ask() == {"x": 1}  # Halfway between the two thresholds.


def test_it_looks_no_further_than_the_last_trial():
    short, long = (bandit(learner(FEW), trials=n, look_ahead=k) for n, k in ((3, 2), (40, 1)))
    gains = []
    for study in (short, long):
        person = study.participant(0)
        person.tell({"left_pays": 1, "right_pays": 0}, "left")
        gains.append(person.assignment().eig)
    assert gains[0] == pytest.approx(gains[1])


def test_a_continuous_response_is_set_up_by_the_largest_push():
    @oed.model(
        per_person={"rate": stats.uniform(0, 1)},
        noise=5,
        state={"aim": 0},
        update=lambda aim, feedback, rate: {"aim": aim - rate * feedback},
    )
    def reaching(aim):
        return aim

    options = {"feedback": lambda push, rng: push + rng.normal(), "trials": 6}
    study = oed.Study("s", [reaching], oed.grid(push=[0, 2, 15]), oed.Number(), **options)
    person, subject = study.participant(0), study.simulated(seed=0)
    assert person.ask() == {"push": 15}
    while not person.done:
        design = person.ask()
        person.tell(design, subject.respond(design), feedback=subject.feedback)
    assert person.posterior.sd("rate") < 0.08
    first = study.analyze(played(study, 0)).learning_curves()[0]
    assert first["observed"] == played(study, 0)[0].response
    assert first["predicted"]["reaching"] == pytest.approx(0, abs=1e-9)


def test_choices_with_times_are_looked_ahead_for_and_have_learning_curves():
    @oed.model(per_person=CONTINUOUS, state={"left": 0.5, "right": 0.5}, update=learn)
    def racing(left, right, beta):
        return oed.Diffusion("left", drift=beta * (left - right), boundary=1.5, non_decision=0.3)

    study = bandit(racing, response=oed.Timed(oed.Choice(["left", "right"]), limit=3), trials=10)
    with pytest.raises(oed.StudyError, match="failed for response 'timed_out'"):
        study.rank()
    study = study.replace(feedback=lambda design, response: design.get(f"{response}_pays", 0))
    person = study.participant(0)
    person.tell(person.ask(), "left", rt_ms=700)
    assert person.assignment().eig > 0.05
    curves = study.analyze([r for seed in range(12) for r in played(study, seed)]).learning_curves()
    gaps = [row["observed"] - row["predicted"]["racing"] for row in curves]
    assert len(gaps) == 19 and abs(np.mean(gaps)) < 0.08


def test_looking_ahead_teaches_more_than_random_pay():
    def taught(study, seed):
        person, subject, total = study.participant(seed), study.simulated(seed=seed), 0
        while not person.done:
            design, before = person.ask(), person.belief.particles[0].weights
            person.tell(design, subject.respond(design))
            total += stats.entropy(person.belief.particles[0].weights, before)
        return total

    gains = [
        [taught(study, seed) for seed in range(20)] for study in (bandit(), bandit(policy="random"))
    ]
    assert stats.ttest_rel(*gains, alternative="greater").pvalue < 0.05


def test_it_works_with_populations_derived_targets_and_searched_spaces():
    priors = {name: oed.population(prior) for name, prior in CONTINUOUS.items()}
    study = bandit(
        learner(priors),
        designs=oed.grid(left_pays=oed.between(0, 1), right_pays=oed.between(0, 1)),
        derived={"pace": lambda rate, beta: rate * beta},
        learn="pace",
        trials=8,
    )
    person = study.participant(0, data=played(study, 0))
    person.tell(person.ask(), "left")
    assert person.assignment().eig > 0.01
    with pytest.raises(oed.StudyError, match="for one participant"):
        study.rank(participants=5)


@pytest.mark.parametrize("seed", range(12))
def test_random_learning_tasks_have_their_known_answers(seed):
    assert misses(learning.generate(seed)) == ({}, False)
