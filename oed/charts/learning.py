"""Learning curves: what people did on each trial, with what the models predicted."""

from collections.abc import Mapping
from typing import Any

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from oed.charts.style import AXIS, INK, MUTED, figure, model_line, plain


def learning_curves(summary: Mapping[str, Any]) -> go.Figure:
    rows = summary["curves"]
    chart = figure(
        "Learning curves",
        "Dots are participants' means on each trial. Lines are what was predicted from each "
        "person's earlier trials; a model that fits runs through the dots.",
    )
    measures = list(dict.fromkeys(row["measure"] for row in rows))
    if not measures:
        return chart
    make_subplots(len(measures), shared_xaxes=True, vertical_spacing=0.08, figure=chart)
    positions = {name: position for position, name in enumerate(summary["models"])}
    for panel, measure in enumerate(measures, 1):
        own = [row for row in rows if row["measure"] == measure]
        common = {
            "x": [row["trial"] for row in own],
            "showlegend": panel == 1,
            "row": panel,
            "col": 1,
        }
        for name in list(own[0]["predicted"]):
            known = name in positions  # If not, each person is predicted by their own model.
            chart.add_scatter(
                y=[row["predicted"][name] for row in own],
                mode="lines",
                line=model_line(positions[name]) if known else {"color": MUTED},
                name=plain(name) if known else "predicted",
                legendgroup=name,
                **common,
            )
        chart.add_scatter(
            y=[row["observed"] for row in own],
            text=[f"n = {row['n']:,}" for row in own],
            mode="markers",
            marker={"color": INK, "size": 6},
            name="observed",
            legendgroup="observed",
            **common,
        )
        chart.update_yaxes(title={"text": measure, "font": {"size": 13}}, row=panel)
    chart.update_xaxes(title={"text": "trial", "font": {"size": 13}}, row=len(measures))
    chart.update_xaxes(**AXIS).update_yaxes(**AXIS)
    return chart.update_layout(height=260 + 180 * len(measures), margin_b=80, showlegend=True)
