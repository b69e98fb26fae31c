import pytest

from oed.charts import summary as charts
from oed.charts.style import model_colour


def estimate(mean, low, high):
    names = {"model": "b", "parameter": "k", "level": "shared"}
    return {**names, "mean": mean, "sd": 1.0, "low": low, "high": high}


@pytest.fixture
def summary():
    return {
        "models": {"a": 0.25, "b": 0.75},
        "fit": {"a": {"verdict": "fits"}, "b": {"verdict": "fails"}},
        "parameters": [estimate(2.0, 1.0, 3.0)],
        "designs": [
            {"design": {"item": "0011"}, "eig": 0.2, "se": 0.01},
            {"design": {"item": "<b>x</b>"}, "eig": 0.1, "se": 0.01},
        ],
        "design_count": 40,
        "history": [
            {"participants": n, "models": {"a": 1 - b, "b": b}, "parameters": [row], "gain": n / 10}
            for n, b, row in [(0, 0.5, estimate(5.0, 0.5, 9.0)), (4, 0.75, estimate(2.0, 1.0, 3.0))]
        ],
        "observed": [
            {
                "design": {"item": "0011"},
                "n": 4,
                "event": "H",
                "observed": 0.75,
                "predicted": {"a": 0.5, "b": 0.1},
            }
        ],
    }


def test_lines_follow_the_history_in_each_models_colour(summary):
    first, second = charts.models_over_participants(summary).data
    assert (first.x, first.y, second.y) == ((0, 4), (0.5, 0.25), (0.5, 0.75))
    assert second.line.color == model_colour(1)


def test_a_failed_check_stands_beside_the_probability(summary):
    assert charts.model_probabilities(summary).layout.yaxis.ticktext == ("a", "b (does not fit)")
    assert charts.models_over_participants(summary).data[1].name == "b (does not fit)"


def test_a_parameters_band_is_its_interval(summary):
    (chart,) = charts.parameters_over_participants(summary)
    band, mean = chart.data
    assert (band.y, mean.y) == ((9.0, 3.0, 1.0, 0.5), (5.0, 2.0))


def test_design_labels_stay_text_and_say_what_is_left_out(summary):
    chart = charts.designs_by_eig(summary)
    assert chart.layout.yaxis.ticktext == ("0011", "&lt;b&gt;x&lt;/b&gt;")
    assert "best 2 of 40" in chart.layout.meta["meaning"]


def test_long_labels_are_written_across_the_bars(summary):
    summary["designs"][0]["design"] = {"item": "<i>" + "long " * 8}
    written = charts.designs_by_eig(summary).layout.annotations
    assert [note.text[:13] for note in written] == ["&lt;i&gt;long", "&lt;b&gt;x&lt"]


def test_predictions_lie_across_and_observations_up(summary):
    marks = charts.observed_against_predicted(summary).data[1]
    assert (marks.x, marks.y) == ((0.1,), (0.75,))


def test_of_many_models_the_most_probable_keep_their_place(summary):
    summary["models"] = {f"m{position}": position / 45 for position in range(10)}
    assert charts.leading_models(summary) == [(n, f"m{n}") for n in range(3, 10)]


def test_rounding_error_is_not_drawn_as_a_difference_between_designs():
    designs = [{"design": {"x": x}, "eig": x * 1e-16, "se": 1e-16} for x in (2, 1)]
    layout = charts.designs_by_eig({"designs": designs}).layout
    assert layout.xaxis.range == (0, 1)
    assert "level" in layout.meta["meaning"]


@pytest.mark.parametrize(("decided_at", "scale"), [(20, "log"), (500, None)])
def test_a_study_that_was_decided_early_gets_a_log_axis(summary, decided_at, scale):
    summary["history"] = [
        {"participants": people, "models": {"a": share, "b": 1 - share}}
        for people in range(0, 1001, 10)
        for share in [0.5 if people < decided_at else 1]
    ]
    assert charts.models_over_participants(summary).layout.xaxis.type == scale


def test_only_charts_with_something_to_show_are_drawn(summary):
    assert len(charts.figures(summary)) == 5
    bare = {**summary, "models": {"b": 1.0}, "parameters": [], "observed": [], "designs": []}
    assert charts.figures(bare) == []
