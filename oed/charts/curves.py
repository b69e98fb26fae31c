"""The fitted curve, with its band, over the data."""

from collections.abc import Mapping, Sequence
from textwrap import shorten
from typing import Any

import plotly.graph_objects as go

from oed.charts.style import ACCENT, AXIS, INK, MUTED, figure, model_colour, plain
from oed.model.designs import label
from oed.tables.table import Row, cell
from oed.wording import count, listed

MOST_PANELS = 6
# With fewer responses, a dot's error is far from normal.
FEWEST_FOR_A_BAR = 5
About = Mapping[str, Any]


def fitted(about: About, models: Sequence[str], who: str = "", note: str = "") -> go.Figure:
    """`about` is from `oed.analysis.curves`. `models` are the study's, which set the colours."""
    field, dots = about["field"], about["dots"]
    names = list(dict.fromkeys(row["model"] for row in dots))
    measures = list(dict.fromkeys(row["measure"] for row in dots))[:MOST_PANELS]
    numeric = all(type(row["value"]) in (int, float) for row in dots)
    # Only then does the smooth curve describe the very trials behind the dots.
    direct = bool(about["smooth"]) and not (about["varied"] or about["people_differ"])
    title = f"Fit by {field}" + f", for {who}" * bool(who)
    chart = figure(title, f"{_meaning(about, names, numeric, direct)} {note}".strip())
    chart.set_subplots(max(1, len(measures)), shared_xaxes=True, vertical_spacing=0.06)
    places = {} if numeric else {v: at for at, v in enumerate(_texts(dots))}
    for panel, measure in enumerate(measures, 1):
        for name in reversed(names):
            own, smooth = (
                [row for row in rows if (row["measure"], row["model"]) == (measure, name)]
                for rows in (dots, about["smooth"])
            )
            colour = model_colour(models.index(name)) if name in models else ACCENT
            x = [row["value"] if numeric else places[cell(row["value"])] for row in own]
            draw = _Panel(chart, panel, name, colour, leading=name == names[0])
            if direct and smooth:
                draw.line([row["value"] for row in smooth], smooth)
                if about["values"] > len(own):
                    draw.marks(x, own, quiet=True)
            elif numeric and len(own) > 1:
                draw.line(x, own)
                draw.dotted(smooth, field)
            else:
                draw.marks(x, own)
            if draw.leading:
                draw.dots(x, own, "share" in measure)
        chart.update_yaxes(title={"text": plain(measure), "font": {"size": 13}}, row=panel)
        if "share" in measure:
            chart.update_yaxes(range=[-0.04, 1.04], tickformat=".0%", row=panel)
    chart.update_xaxes(**AXIS).update_yaxes(**AXIS)
    chart.update_xaxes(title={"text": plain(field), "font": {"size": 13}}, row=len(measures) or 1)
    values = [row["value"] for row in (*dots, *about["smooth"])]
    if not numeric:
        texts = [plain(shorten(text, 24, placeholder="…") or text[:24]) for text in places]
        chart.update_xaxes(tickvals=list(places.values()), ticktext=texts)
    elif values and min(values) > 0 and max(values) > 100 * min(values):
        chart.update_xaxes(type="log", dtick=1, exponentformat="none")
    layout = {"height": 290 + 190 * len(measures), "margin_b": 100, "showlegend": True}
    return chart.update_layout(**layout, legend_traceorder="reversed")


def _texts(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(cell(row["value"]) for row in rows))


def _meaning(about: About, names: Sequence[str], numeric: bool, direct: bool) -> str:
    field, shown = about["field"], len(_texts(about["dots"]))
    source = count(about["responses"], "response")
    if about["participants"] > 1:
        source += f" of {about['participants']:,} people"
    said = [f"Dots: {source}" + f" with {label(about['where'])}" * bool(about["where"])]
    if about["values"] > shown:
        said.append("in bins" if numeric else f"at the {shown} commonest of {about['values']:,}")
    text = ", ".join(said) + ", with bars for 95% of chance variation. "
    band = "its 95% band" if len(names) == 1 else "the leading model's 95% band"
    if direct:
        return f"{text}Line: the fitted curve, with {band}."
    if not numeric or shown == 1:
        return f"{text}Beside each: the fit for those same trials, with its 95% interval."
    text += f"Line: the fit for those same trials, with {band}."
    if differ := ["the people"] * about["people_differ"] + about["varied"]:
        text += f" From dot to dot, {listed(differ)} can differ too."
    if about["smooth"]:
        text += f" Dotted: the fitted curve if only {field} changed."
    return text


class _Panel:
    """One model's traces in one panel."""

    def __init__(self, chart: go.Figure, row: int, name: str, colour: str, leading: bool) -> None:
        self._chart, self._row, self._name, self._colour = chart, row, plain(name), colour
        self.leading = leading

    def _add(self, name: str | None, **trace: Any) -> None:
        listed = name is not None and self._row == 1
        group = name or self._name
        self._chart.add_scatter(
            name=group, legendgroup=group, showlegend=listed, row=self._row, col=1, **trace
        )

    def _band(self, x: list[Any], rows: Sequence[Row], opacity: float) -> None:
        edges = [row["high"] for row in rows] + [row["low"] for row in reversed(rows)]
        band = {"fill": "toself", "fillcolor": self._colour, "opacity": opacity, "mode": "none"}
        self._add(None, x=x + x[::-1], y=edges, hoverinfo="skip", **band)

    def line(self, x: list[Any], rows: Sequence[Row]) -> None:
        if self.leading:
            self._band(x, rows, 0.22)
        line = {"color": self._colour, "width": 2.5 if self.leading else 1.5}
        self._add(self._name, x=x, y=[row["fitted"] for row in rows], mode="lines", line=line)

    def dotted(self, rows: Sequence[Row], field: str) -> None:
        if rows and self.leading:
            x, y = ([row[key] for row in rows] for key in ("value", "fitted"))
            line = {"color": self._colour, "width": 1.5, "dash": "dot"}
            self._band(x, rows, 0.08)
            self._add(plain(f"if only {field} changed"), x=x, y=y, mode="lines", line=line)

    def marks(self, x: list[Any], rows: Sequence[Row], quiet: bool = False) -> None:
        """`quiet` ones show where a bin's own fit lies, which a bend takes off the curve."""
        y = [row["fitted"] for row in rows]
        bars = _bars(y, [(row["low"], row["high"]) for row in rows], self._colour + "55", 8)
        self._add(
            None if quiet else self._name,
            x=x,
            y=y,
            mode="markers",
            marker={"symbol": "line-ew-open", "size": 16, "color": self._colour, "line_width": 2},
            error_y=bars | {"visible": self.leading and not quiet},
        )

    def dots(self, x: list[Any], rows: Sequence[Row], shares: bool) -> None:
        y, most = [row["observed"] for row in rows], max(row["n"] for row in rows)
        reach = [1.96 * row["se"] * (row["n"] >= FEWEST_FOR_A_BAR) for row in rows]
        ends = [(mid - far, mid + far) for mid, far in zip(y, reach, strict=True)]
        ends = [(max(low, 0), min(high, 1)) for low, high in ends] if shares else ends
        self._add(
            "observed",
            x=x,
            y=y,
            text=[f"n = {row['n']:,}" for row in rows],
            mode="markers",
            marker={"color": INK, "size": [4 + 7 * (row["n"] / most) ** 0.5 for row in rows]},
            error_y=_bars(y, ends, MUTED, 1),
        )


def _bars(
    y: Sequence[float], ends: Sequence[tuple[float, float]], colour: str, thickness: int
) -> dict[str, Any]:
    return {
        "array": [high - mid for mid, (_, high) in zip(y, ends, strict=True)],
        "arrayminus": [mid - low for mid, (low, _) in zip(y, ends, strict=True)],
        "color": colour,
        "thickness": thickness,
        "width": 0,
    }
