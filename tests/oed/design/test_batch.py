import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import oed
from oed.live import Learner, first_trial
from tests.oed.plain import heads, independent, mutual_information, table_study

SEQUENCE = oed.load("sequence")


def worth(sequences):
    """The information in a batch of coin trials, summed over each design's count of heads."""
    counts = Counter(sequences)
    rows = [
        independent([stats.binom.pmf(range(n + 1), n, heads(s)[model]) for s, n in counts.items()])
        for model in range(3)
    ]
    return mutual_information([1 / 3] * 3, rows)


def planned(update, count, field="sequence"):
    return [assignment.design[field] for assignment in update.plan[:count]]


@given(st.integers(0, 10_000), st.lists(st.integers(0, 3), max_size=3))
def test_the_next_design_adds_the_most_to_the_pending_ones(seed, pending):
    table = np.random.default_rng(seed).dirichlet([1, 1], (3, 4))

    def information(designs):
        return mutual_information([1 / 3] * 3, [independent(m[designs]) for m in table])

    added = [information([*pending, x]) - information(pending) for x in range(4)]
    first = Learner(table_study(table)).update([], [{"x": x} for x in pending], arrivals=1).plan[0]
    assert first.eig == pytest.approx(max(added), abs=1e-9)
    assert added[first.design["x"]] == pytest.approx(max(added), abs=1e-9)


@pytest.mark.parametrize("seed", range(3))
def test_fifty_arrivals_at_once_get_a_mix(seed):
    assert worth(planned(Learner(SEQUENCE.replace(seed=seed)).update([]), 50)) >= 1.00


def test_fifty_arrivals_get_a_mix_when_the_plan_is_remade_on_the_way():
    learner, handed = Learner(SEQUENCE), []
    for size in (1, 2, 7, 15, 25):
        handed += planned(learner.update([], [{"sequence": s} for s in handed]), size)
    assert worth(handed) >= 1.00


def test_top_ignores_what_is_pending_and_spreads_over_ties():
    update = Learner(SEQUENCE.replace(policy="top")).update([], [{"sequence": "HHHH"}] * 2)
    assert planned(update, 4) == ["TTTT", "TTTT", "HHHH", "TTTT"]


def test_a_decided_study_spreads_over_its_designs():
    study = table_study([[[0.999, 0.001]] * 40, [[0.001, 0.999]] * 40])
    records = [oed.Record(str(i), {"x": 0}, 0) for i in range(8)]
    assert planned(Learner(study).update(records), 39, "x") == list(range(1, 40))


def test_a_fixed_list_is_filled_evenly_despite_drop_outs():
    study = SEQUENCE.replace(policy=[{"sequence": s} for s in ("HHHH", "HHHH", "HTHT")])
    records = [oed.Record(str(i), {"sequence": "HHHH"}, "H") for i in range(4)]
    assert planned(Learner(study).update(records), 5) == ["HTHT", "HTHT", "HHHH", "HHHH", "HTHT"]


def test_a_share_of_designs_is_random_and_says_so():
    mixed = SEQUENCE.replace(random_share=0.25)
    plan = Learner(mixed).update([]).plan
    policies = Counter(first_trial(mixed, plan, at, at).policy for at in range(len(plan)))
    assert policies.keys() == {"eig", "random"}
    assert 0.1 < policies["random"] / policies.total() < 0.4


@pytest.mark.parametrize("seed", range(4))
def test_the_best_mix_is_as_good_as_any(seed):
    table = np.random.default_rng(seed).dirichlet([1, 1], (4, 4))
    best = max(
        mutual_information([1 / 4] * 4, [independent(model[list(mix)]) for model in table])
        for mix in itertools.combinations_with_replacement(range(4), 5)
    )
    assert table_study(table).best_mix(5).eig == pytest.approx(best, abs=1e-9)


def test_where_people_share_nothing_answers_leave_the_ranking_as_it_was():
    ranked = []

    @oed.model(per_person={"threshold": stats.norm(), "slope": stats.lognorm(0.5)})
    def seeing(level, threshold, slope):
        ranked.extend(level[level == 2])
        return oed.Binary("yes", logit=slope * (level - threshold))

    study = oed.Study("seeing", [seeing], {"level": [0, 1, 2]}, oed.Choice(["yes", "no"]))
    learner = Learner(study)
    before, calls = learner.update([]).ranking, len(ranked)
    after = learner.update([oed.Record("p1", {"level": 0}, "yes")]).ranking
    assert len(ranked) == calls > 0
    assert after.eig == pytest.approx([row["eig"] for row in study.rank()], abs=0.005)
    assert (after.eig == before.eig).all()
