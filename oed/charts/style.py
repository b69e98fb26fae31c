"""The look that all charts share."""

from html import escape
from textwrap import wrap

import plotly.graph_objects as go

from oed.tables.table import without_noise

ACCENT = "#0b6e8a"
INK = "#1f2933"
MUTED = "#5a6672"
RULE = "#e4e8eb"
SHADES = [[0, "#f7fafb"], [1, "#4aa7c0"]]  # Light enough throughout to write on.
AXIS = {"gridcolor": RULE, "linecolor": RULE, "zeroline": False, "automargin": True}
_LEGEND = {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom", "x": 0}
HEIGHT = 420
_TITLE_HEIGHT = 88
_DASHES = ("solid", "dash", "dot")
# Okabe and Ito's colour-blind-safe set, without the yellow that fades on white.
_MODEL_COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#d55e00", "#56b4e9", "#444444")


def model_colour(position: int) -> str:
    """The colour of the study's model at this position, the same in every chart."""
    return _MODEL_COLOURS[position % len(_MODEL_COLOURS)]


def model_line(position: int) -> dict[str, str]:
    """Dashes tell apart the models that have to share a colour."""
    dash = _DASHES[position // len(_MODEL_COLOURS) % len(_DASHES)]
    return {"color": model_colour(position), "dash": dash}


def plain(text: object) -> str:
    """Users' text as a label. Plotly reads labels as HTML."""
    return escape(without_noise(str(text)), quote=False)


def figure(title: str, meaning: str, x: str = "", y: str = "") -> go.Figure:
    """An empty chart. `meaning` is the sentence under the title that says how to read it."""
    # Plotly would write 0.0001 as 100μ.
    axis = AXIS | {"exponentformat": "power", "minexponent": 5}
    label = {"font": {"size": 13}, "standoff": 8}
    return go.Figure(
        layout={
            "template": "none",
            "title": {
                "text": plain(title),
                "subtitle": {
                    "text": "<br>".join(map(plain, wrap(meaning, 100))),
                    "font": {"color": MUTED},
                },
                "x": 0.02,
            },
            "meta": {"title": without_noise(title), "meaning": meaning},
            "modebar": {"remove": ["sendChartToCloud"]},  # It would upload the data to Plotly.
            "font": {"family": "system-ui, sans-serif", "color": INK, "size": 13},
            "colorway": _MODEL_COLOURS,
            "height": HEIGHT,
            "margin": {"t": _TITLE_HEIGHT + 12, "r": 16, "b": 48, "l": 16},
            "legend": _LEGEND,
            "xaxis": {**axis, "title": {**label, "text": plain(x)}},
            "yaxis": {**axis, "title": {**label, "text": plain(y)}},
        }
    )


def untitled(chart: go.Figure, above: int = 0) -> go.Figure:
    """A copy for a page that writes `layout.meta` above it, as text that can wrap.

    `above` leaves so many pixels free at the top.
    """
    less, layout = _TITLE_HEIGHT - above, chart.layout
    bare = go.Figure(chart).update_layout(
        margin_t=layout.margin.t - less, height=layout.height - less
    )
    bare.layout.title = None
    return bare
