import numpy as np
import pytest
from scipy import special, stats

import oed
from oed.design.grid_scorer import Blocks, GridScorer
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
    found = GridScorer.of(np.stack([yes, 1 - yes], 1), Target()).leading(belief, allowed, near)
    leading = allowed & (plain >= near * plain[allowed].max())
    assert found[leading] == pytest.approx(plain[leading], abs=1e-12)
    assert (found <= plain + 1e-12).all()
    return (found < plain - 1e-9).any()


@pytest.mark.parametrize("seed", range(6))
def test_blocks_bound_every_gain_and_closely_where_all_is_smooth(seed):
    rng = np.random.default_rng(seed)
    outcomes, rough = 2 + seed % 2, seed >= 4
    slope, middle = (v.ravel() for v in np.meshgrid(np.linspace(1, 4, 61), np.linspace(-3, 3, 83)))
    drive = slope * (rng.uniform(-3, 3, (40, 1)) - middle) + rough * rng.normal(size=len(slope))
    p = special.softmax(np.arange(outcomes)[:, None] * drive[:, None], axis=1)
    belief = special.softmax(-((middle - rng.normal()) ** 2) - slope + rough * drive[0])
    plain = special.entr(p @ belief).sum(1) - special.entr(p).sum(1) @ belief
    _, least, most = Blocks(GridScorer.pack(p, Target()).astype(np.float32)).bounded(belief)
    assert (least <= plain).all()
    assert (plain <= most).all()
    assert rough or (most - least).max() < 0.01 * plain.max()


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
