"""The studies in examples/, against calculations that use nothing from oed."""

from pathlib import Path

import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.diagnostics.visit_check import require_sound_visits

EXAMPLES = Path(__file__).parents[1] / "examples"
QUANTILES = (np.arange(400) + 0.5) / 400


def load(name: str) -> oed.Study:
    return oed.load(str(EXAMPLES / f"{name}.py"))


def test_ability_estimate_matches_quadrature_and_no_word_repeats() -> None:
    person = load("ability_test").participant(seed=1)
    ability = stats.norm.ppf(QUANTILES)
    weights = np.ones_like(ability)
    words = []
    while not person.done:
        design = person.ask()
        words.append(design["word"])
        easy = design["difficulty"] < 0.5
        person.tell(design, "correct" if easy else "incorrect")
        knows = special.expit(design["discrimination"] * (ability - design["difficulty"]))
        weights *= knows + (1 - knows) / 3 if easy else 2 * (1 - knows) / 3

    assert 1 < len(set(words)) == len(words) < 8
    assert person.posterior.sd("ability") <= 0.6
    expected = np.average(ability, weights=weights)
    assert person.posterior.mean("ability") == pytest.approx(expected, abs=0.05)


def test_slider_answer_at_the_end_counts_as_the_whole_tail() -> None:
    person = load("slider_judgement").participant(seed=1)
    person.tell({"filled": 1}, 0)

    sd = stats.loguniform(3, 15).ppf(QUANTILES)[:, None]
    weight, slope = 0.5 + 0.5 * QUANTILES, 0.4 + 0.6 * QUANTILES
    shrinkage = stats.norm.cdf(0, 50 - 48 * weight, sd).mean()
    log_odds = stats.norm.cdf(0, 100 / (1 + 49**slope), sd).mean()
    expected = log_odds / (log_odds + shrinkage)
    assert person.posterior.models["log_odds"] == pytest.approx(expected, abs=0.01)


def test_slider_models_differ_most_at_the_ends() -> None:
    ranking = load("slider_judgement").rank()
    assert {ranking[0]["design"]["filled"], ranking[1]["design"]["filled"]} == {1, 49}


def test_best_scene_is_worth_what_the_closed_form_says() -> None:
    study = load("pragmatics")
    best = study.rank()[0]
    assert best["design"] == {
        "left": "blue square",
        "middle": "blue circle",
        "right": "green square",
        "word": "blue",
    }

    # For the square, both words are as ambiguous. For the circle, "circle" is twice as good.
    says_blue = 1 / (1 + 2 ** np.array([0.5, 1, 2, 4]))
    square = np.mean(0.5 / (0.5 + says_blue))
    clicks = 0.95 * np.array([[0.5, 0.5, 0], [square, 1 - square, 0]]) + 0.05 / 3
    information = stats.entropy(clicks.mean(axis=0)) - stats.entropy(clicks, axis=1).mean()
    assert best["eig"] == pytest.approx(information)

    person = study.participant(seed=1)
    person.tell(person.ask(), "left")
    assert person.posterior.models["pragmatic"] == pytest.approx(clicks[1, 0] / clicks[:, 0].sum())


def test_the_battery_has_its_own_code_for_each_visit_and_each_task_loads_alone() -> None:
    risk = oed.load(f"{EXAMPLES / 'battery_with_retest.py'}:risk")
    require_sound_visits(risk.battery)
    assert [flow.recruiters[0].completed for flow in risk.battery.flow.visits] == [
        "FIRST1",
        "SECOND1",
    ]
    assert risk.presenter == oed.load("risk").presenter
