import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import oed
from oed.inference.batches import Batch
from oed.inference.likelihood import answer
from oed.numerics import systematic, systematic_rows


def study_of(predict):
    model = oed.model(predict, per_person={"a": stats.norm()}, noise=1, name="m")
    return oed.Study("s", [model], oed.grid(x=[0, 1, 2], side=["left", "right"]), oed.Number())


STUDIES = {
    "arrays": study_of(lambda x, side, a: a * x + (side == "left")),
    "a row of draws only": study_of(
        lambda x, side, a: np.column_stack([a, a])[:, 0] * x + (side == "left")
    ),
}


@pytest.mark.parametrize("kind", STUDIES)
@given(seed=st.integers(0, 1000), count=st.sampled_from([3, 20_000]))
def test_each_person_meets_only_their_own_draws(kind, seed, count):
    rng, study = np.random.default_rng(seed), STUDIES[kind]
    people = [
        [(design, rng.normal()) for design in study.sample_designs(int(rng.integers(1, 6)), at)]
        for at in range(5)
    ]
    batch = Batch(study, [tuple(answer(study, *trial) for trial in own) for own in people])
    among = np.sort(rng.choice(5, rng.integers(1, 6), replace=False))
    a = rng.normal(size=(len(among), count))
    found = batch.total(study.models[0], {"a": a}, among, count)
    for at, own, logs in zip(among, a[:, :3], found[:, :3], strict=True):
        each = [stats.norm.logpdf(y, own * d["x"] + (d["side"] == "left")) for d, y in people[at]]
        assert logs == pytest.approx(np.sum(each, 0))


@given(st.integers(0, 10_000), st.integers(1, 40))
def test_rows_are_resampled_as_each_would_be_alone(seed, count):
    rng = np.random.default_rng(seed)
    weights, offsets = rng.random((3, 9)) * (np.arange(9) % 3 == seed % 3), rng.random(3)
    alone = [systematic(own, count, offset) for own, offset in zip(weights, offsets, strict=True)]
    assert systematic_rows(weights, count, offsets).tolist() == np.array(alone).tolist()
