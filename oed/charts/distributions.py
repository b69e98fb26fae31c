"""Quantiles of response times and histograms of errors, each with the prediction over it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from oed.charts.style import AXIS, INK, figure, model_line, plain
from oed.tables.table import Row, cell

COLUMNS, MOST_PANELS = 2, 12
BARS = "#b8c2cc"
Rows = Sequence[Row]


def figures(summary: Mapping[str, Any]) -> Iterator[go.Figure]:
    """Those for which a summary has rows."""
    found = summary.get("distributions", {})
    for kind, chart in (("timed", time_quantiles), ("angle", errors)):
        if found.get(kind):
            latest = found["participants"] < summary["participants"]
            note = f" Of the latest {found['participants']} participants." * latest
            yield chart(found[kind], list(summary["models"]), note)


def time_quantiles(rows: Rows, models: Sequence[str], note: str = "") -> go.Figure:
    meaning = (
        "For each choice, the times below which 10, 30, 50, 70 and 90% of its answers came, where "
        "it has five or more. A model that fits has its lines through the dots."
    )
    by_choice = _grouped(rows, "choice")
    chart = _panels("Response times", meaning + note, list(by_choice), 300)
    (field,) = rows[0]["design"] if rows else ("",)
    for place, own in zip(_places(), by_choice.values(), strict=False):
        # A gap between quantiles, so that one trace holds all five lines.
        lines = [row for level in _grouped(own, "quantile").values() for row in (*level, None)]
        x = [row and _condition(row) for row in lines]
        for position, name in _models(rows, models):
            y = [row and row["predicted"].get(name) for row in lines]
            marker = {"symbol": "line-ew-open", "size": 10}
            chart.add_scatter(
                x=x, y=y, mode="lines+markers", marker=marker, **_line(position, name, place)
            )
        chart.add_scatter(
            x=list(map(_condition, own)),
            y=[row["observed"] for row in own],
            text=[f"{row['quantile']:.0%} of {row['n']}" for row in own],
            mode="markers",
            marker={"color": INK, "size": 5},
            **_entry("observed", place),
        )
    is_text = any(isinstance(_condition(row), str) for row in rows)
    chart.update_xaxes(title_text=plain(field), type="category" if is_text else "linear")
    return chart.update_yaxes(title_text="seconds", col=1).update_yaxes(rangemode="tozero")


def errors(rows: Rows, models: Sequence[str], note: str = "") -> go.Figure:
    meaning = (
        "How far answers fell from the direction that the first model expects, where there are "
        "ten or more. A model that fits has its line along the tops of the bars."
    )
    by_condition = _grouped(rows, "design")
    chart = _panels("Errors", meaning + note, list(by_condition), 170)
    for place, own in zip(_places(), by_condition.values(), strict=False):
        x, heights = [row["error"] for row in own], [row["observed"] for row in own]
        chart.add_bar(x=x, y=heights, width=10, marker_color=BARS, **_entry("observed", place))
        for position, name in _models(rows, models):
            y = [row["predicted"].get(name) for row in own]
            chart.add_scatter(x=x, y=y, mode="lines", **_line(position, name, place))
    chart.update_xaxes(range=[-180, 180], tickvals=[-120, 0, 120], tickfont_size=11, ticksuffix="°")
    return chart.update_yaxes(tickformat=".0%", nticks=4).update_yaxes(title_text="share", col=1)


def _grouped(rows: Rows, column: str) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        value = row[column]
        pairs = value.items() if isinstance(value, dict) else [("", value)]
        groups[", ".join(f"{name} {cell(own)}".strip() for name, own in pairs)].append(row)
    return groups


def _condition(row: Row) -> Any:
    (value,) = row["design"].values()
    return value if type(value) in (int, float) else plain(cell(value))


def _panels(title: str, meaning: str, names: Sequence[str], height: int) -> go.Figure:
    if len(names) > MOST_PANELS:
        meaning += f" Only the first {MOST_PANELS} of {len(names)} panels are shown."
    names = names[:MOST_PANELS] or [""]
    chart, rows = figure(title, meaning), -(-len(names) // COLUMNS)
    chart.set_subplots(
        rows,
        min(COLUMNS, len(names)),
        shared_yaxes=True,
        subplot_titles=list(map(plain, names)),
        horizontal_spacing=0.05,
        vertical_spacing=0.36 / rows,
    )
    axis = AXIS | {"title": {"font": {"size": 13}, "standoff": 8}, "tickangle": 0}
    chart.update_xaxes(**axis, matches="x").update_yaxes(**axis).update_annotations(font_size=13)
    return chart.update_layout(height=170 + height * rows, margin_t=118, showlegend=True)


def _places() -> Iterator[dict[str, int]]:
    return ({"row": 1 + at // COLUMNS, "col": 1 + at % COLUMNS} for at in range(MOST_PANELS))


def _models(rows: Rows, models: Sequence[str]) -> list[tuple[int, str]]:
    """With their places in the study, which set their colours."""
    names = dict.fromkeys(name for row in rows for name in row["predicted"])
    return [(models.index(name) if name in models else 0, name) for name in names]


def _entry(name: str, place: dict[str, int]) -> dict[str, Any]:
    first = place == {"row": 1, "col": 1}
    return {"name": plain(name), "legendgroup": plain(name), "showlegend": first, **place}


def _line(position: int, name: str, place: dict[str, int]) -> dict[str, Any]:
    return {"line": model_line(position) | {"width": 1.5}, **_entry(name, place)}
