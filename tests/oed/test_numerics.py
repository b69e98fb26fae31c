import numpy as np
import pytest
from scipy.special import ndtr
from threadpoolctl import threadpool_info, threadpool_limits

import oed
from oed.design import choosing
from oed.numerics import normal_points, stream


@pytest.mark.parametrize("count", [8, 64, 1024])
def test_every_power_of_two_of_the_first_points_is_evenly_spread(count):
    cells = (count * ndtr(normal_points(3, 1024, stream(0))[:, :count])).astype(int)
    assert (np.sort(cells) == np.arange(count)).all()


def test_every_eighth_point_covers_the_whole_range():
    assert np.abs(ndtr(normal_points(3, 4096, stream(0))[:, ::8]).mean(1) - 0.5).max() < 0.05
    assert ndtr(normal_points(1, 4096, stream(0))[0, ::8]).std() == pytest.approx(
        12**-0.5, abs=0.03
    )


def test_a_trial_runs_on_one_thread_and_leaves_the_process_as_it_was(monkeypatch):
    def threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    during, gains = [], choosing.expected_gain
    monkeypatch.setattr(
        choosing, "expected_gain", lambda *given: during.append(threads()) or gains(*given)
    )
    person = oed.load("psychometric").participant()
    with threadpool_limits(2):
        before = threads()
        person.ask()
        assert threads() == before
    assert during[-1] == {1}
