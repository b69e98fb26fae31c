import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.design.information import Scorer
from oed.design.target import Target
from tests.oed.plain import mutual_information


def test_bounds_never_hide_a_leading_design():
    assert sum(map(skips_only_what_is_behind, range(8))) >= 4


def skips_only_what_is_behind(seed):
    rng = np.random.default_rng(seed)
    points, levels = np.linspace(-5, 5, 3000), rng.uniform(-5, 5, (200, 1))
    yes = special.expit(rng.uniform(1, 30, (200, 1)) * (levels - points))
    belief = special.softmax(-np.abs(points - rng.uniform(-4, 4)) * rng.uniform(4, 40))
    allowed, near = rng.random(200) < 0.5, rng.choice([1, 0.6])
    mean = (yes @ belief).clip(max=1)
    plain = special.entr([mean, 1 - mean]).sum(0) - special.entr([yes, 1 - yes]).sum(0) @ belief
    found = Scorer.of(np.stack([yes, 1 - yes], 1), Target()).leading(belief, allowed, near)
    leading = allowed & (plain >= near * plain[allowed].max())
    assert found[leading] == pytest.approx(plain[leading], abs=1e-12)
    assert (found <= plain + 1e-12).all()
    return (found < plain - 1e-9).any()


def test_tallies_too_many_for_one_array_are_summed_exactly():
    rates = np.linspace(0.05, 0.95, 80)

    @oed.model(shared={"rate": rates})
    def heads(x, rate):
        return oed.Binomial(4, rate)

    study = oed.Study("tallies", [heads], {"x": [0]}, oed.Count(4))
    # The total of 12 people's counts says all that their 1,820 tallies do.
    totals = stats.binom.pmf(range(49), 48, rates[:, None])
    expected = mutual_information(np.full(80, 1 / 80), totals)
    assert study.rank(12)[0]["eig"] == pytest.approx(expected, abs=1e-9)
