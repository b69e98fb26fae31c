"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Any

import click


class OutputFile(click.Path):
    """Checked before the work starts, so that a slip costs neither the result nor a data file."""

    def __init__(self, *suffixes: str) -> None:
        super().__init__(dir_okay=False, writable=True, path_type=Path)
        self.suffixes = suffixes

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Path:
        super().convert(value, param, ctx)
        path = Path(value)
        if self.suffixes and path.suffix.lower() not in self.suffixes:
            self.fail(f"the name must end in {self.suffixes[0]}, unlike {path.name!r}", param, ctx)
        if not path.parent.is_dir():
            self.fail(f"there is no folder {str(path.parent)!r}", param, ctx)
        return path


INPUT_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
HTML_FILE = OutputFile(".html", ".htm")


def names(ctx: click.Context, option: click.Parameter, text: str | None) -> list[str] | None:
    return None if text is None else [name.strip() for name in text.split(",")]


def weights(ctx: click.Context, option: click.Parameter, text: str | None) -> Any:
    """`a=2,b=1` as a dict."""
    if text is None:
        return None
    try:
        pairs = [pair.rsplit("=", 1) for pair in text.split(",")]
        return {name.strip(): float(weight) for name, weight in pairs}
    except ValueError:
        raise click.BadParameter(f"write NAME=WEIGHT,NAME=WEIGHT, not {text!r}") from None


def pairs(ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]) -> dict[str, str]:
    """Each `NAME=VALUE`. A name may hold = and commas, as in `a.effect[site=north]`."""
    if strays := [text for text in texts if "=" not in text]:
        raise click.BadParameter(f"write NAME=VALUE, not {strays[0]!r}")
    return {name.strip(): value for name, _, value in (text.rpartition("=") for text in texts)}


def numbers(ctx: click.Context, option: click.Parameter, text: str | None) -> list[float] | None:
    try:
        return None if text is None else [float(part) for part in text.split(",")]
    except ValueError:
        raise click.BadParameter(f"{text!r} is not numbers separated by commas") from None


def named_numbers(
    ctx: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, float]:
    return {n: click.FLOAT(v, option, ctx) for n, v in pairs(ctx, option, texts).items()}


study = click.argument("source", metavar="STUDY")
models = click.option("--models", callback=names, metavar="A,B", help="Only these models.")
true_values = click.option(
    "--true",
    "values",
    multiple=True,
    callback=named_numbers,
    metavar="NAME=VALUE",
    help="A true value, such as an effect's size. Repeat it for more.",
)
covariates = click.option(
    "--for",
    "covariates",
    multiple=True,
    callback=pairs,
    metavar="NAME=VALUE",
    help="A covariate of the people in question. Repeat it for each.",
)
participants = click.option(
    "--participants",
    type=click.IntRange(min=1),
    metavar="N",
    default=1,
    help="How many people.",
    show_default=True,
)
responses = click.option(
    "--responses",
    default="predictive",
    callback=lambda ctx, option, text: weights(ctx, option, text) if "=" in text else text,
    metavar="WEIGHTS",
    help="How possible responses count: predictive (the default), uniform, or as in H=0.7,T=0.3.",
)
pay = click.option("--pay", type=click.FloatRange(min=0), help="The cost of one participant.")
wave = click.option("--wave", default=1, help="People who arrive before any of them answers.")
dropout = click.option("--dropout", default=0.0, help="The share who leave early.")
data = click.option("--data", type=INPUT_FILE, help="Start from these earlier responses.")
rows = click.option(
    "--rows",
    type=click.IntRange(min=1),
    metavar="N",
    default=20,
    help="The most rows of a table to print.",
    show_default=True,
)
json = click.option("--json", "as_json", is_flag=True, help="Print JSON, not a table.")
plot = click.option(
    "--plot", type=HTML_FILE, metavar="FILE.html", help="Draw the result into this page."
)
seed = click.option(
    "--seed", type=click.IntRange(min=0), metavar="N", default=0, help="Seed for anything random."
)
