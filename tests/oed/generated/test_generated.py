"""A seeded slice of what `python -m benchmarks.generated` runs."""

import pytest

from tests.oed.generated.case import misses
from tests.oed.generated.families import case_number


@pytest.mark.parametrize("first", range(0, 60, 10))
def test_random_studies_get_their_known_answers(first):
    cases = [case_number(number) for number in range(first, first + 10)]
    results = {case.description: misses(case) for case in cases}
    assert {name: found for name, (found, _) in results.items() if found} == {}
    assert sum(marked for _, marked in results.values()) <= 1


def test_a_wrong_engine_would_be_caught():
    case = case_number(0)
    truth, error = case.ranked
    case.ranked = 1.2 * truth[::-1], error
    assert "eig" in misses(case)[0]


@pytest.mark.parametrize(
    "number",
    [
        pytest.param(21167, id="a faint gain behind a nuisance"),
        pytest.param(21419, id="a skewed start"),
        pytest.param(21783, id="models whose slopes cancel"),
        pytest.param(21803, id="sites that bend with a shared value"),
    ],
)
def test_hard_studies_get_their_known_answers_or_a_mark(number):
    assert misses(case_number(number))[0] == {}
