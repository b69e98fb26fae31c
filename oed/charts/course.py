"""Charts of how a running study went: its gains, its allocation and its people."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from oed.charts.style import ACCENT, MUTED, figure, model_colour
from oed.charts.summary import (
    MOST_BARS,
    MOST_PARAMETERS,
    Summary,
    bars,
    count_axis,
    design_label,
    line_mode,
    log_if_wide,
    model_label,
)


def expected_against_actual(
    summary: Summary, expected: Sequence[Sequence[float]], unscored: int = 0
) -> go.Figure:
    """`expected` holds (participants, summed EIG so far). `unscored` trials had no EIG."""
    meaning = "The EIG of the answered trials, added up, beside what the answers did teach."
    if unscored:
        meaning += f" No EIG is on record for {unscored:,}, such as imported or random ones."
    chart = figure("Expected against actual gain", meaning, x="participants", y="nats")
    history = summary["history"]
    chart.add_scatter(
        x=[point[0] for point in expected],
        y=[point[1] for point in expected],
        name="expected",
        mode=line_mode(expected),
        line={"color": MUTED, "dash": "dash"},
    )
    chart.add_scatter(
        x=[point["participants"] for point in history],
        y=[point["gain"] for point in history],
        name="actual",
        mode=line_mode(history),
        line={"color": ACCENT, "width": 2.5},
    )
    count_axis(chart, history[-1]["participants"]).update_layout(hovermode="x unified")
    return chart.update_yaxes(rangemode="tozero")


def eig_by_trial(means: Sequence[Sequence[float]]) -> go.Figure:
    """`means` holds (trial number, mean EIG)."""
    chart = figure(
        "Expected gain by trial",
        "The mean EIG of a person's first, second, … trial. Once it is near 0, more add little.",
        x="trial",
        y="EIG (nats)",
    )
    x, y = zip(*means, strict=True)
    chart.add_scatter(x=x, y=y, name="EIG", mode=line_mode(x), line={"color": ACCENT, "width": 2.5})
    return count_axis(chart, x[-1]).update_yaxes(rangemode="tozero")


def people_estimates(summary: Summary, people: Sequence[Sequence[Summary]]) -> list[go.Figure]:
    """A chart for each per-person parameter of the leading model, from each person's rows."""
    models = summary["models"]
    model = max(models, key=models.get)
    rows = [row for person in people for row in person if row["model"] == model]
    charts = []
    for name in list(dict.fromkeys(row["parameter"] for row in rows))[:MOST_PARAMETERS]:
        own = sorted((row for row in rows if row["parameter"] == name), key=lambda row: row["mean"])
        chart = figure(
            f"Each person's {name} in {model_label(summary, model)}",
            f"The mean and 95% interval for the latest {len(own)} of the participants.",
            x="participants, by estimate",
            y=name,
        )
        colour = model_colour(list(models).index(model))
        chart.add_scatter(
            x=[place for place in range(len(own)) for _ in range(3)],
            y=[end for row in own for end in (row["low"], row["high"], None)],
            mode="lines",
            line={"color": colour, "width": 2},
            opacity=0.4,
            hoverinfo="skip",
        )
        chart.add_scatter(
            y=[row["mean"] for row in own], mode="markers", marker_color=colour, hoverinfo="y"
        )
        chart.update_layout(showlegend=False).update_xaxes(showticklabels=False, showgrid=False)
        charts.append(log_if_wide(chart, own))
    return charts


def allocation(counts: Sequence[Mapping[str, Any]], total: int) -> go.Figure:
    """`counts` holds {"design", "n"}, most used first, out of `total` designs in use."""
    most = counts[:MOST_BARS]
    cut = f" These are the {len(most)} most used of {total:,}." if total > len(most) else ""
    chart = figure("Allocation over designs", f"Where the responses went.{cut}", x="responses")
    labels = [design_label(row["design"]) for row in most]
    bars(chart, labels, [row["n"] for row in most], marker_color=ACCENT)
    return count_axis(chart, most[0]["n"])
