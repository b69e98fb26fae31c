"""`oed simulate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from server.cli import inputs, options, output

if TYPE_CHECKING:
    from oed import Study


@click.command()
@options.study
@click.option(
    "--policies",
    callback=options.names,
    help="Any of eig, top, random, oneshot, mix, fixed and staircase. By default eig, random and, "
    "unless the study looks ahead, oneshot.",
)
@click.option("--fixed", type=options.INPUT_FILE, help="A file of designs: the policy `fixed`.")
@click.option("--runs", type=int, help="Studies to simulate under each policy.")
@click.option("--until", default=0.95, show_default=True, help="The probability that decides.")
@click.option("--participants", type=int, help="The most people in one study.")
@options.wave
@options.dropout
@click.option("--careless", default=0.0, help="The share who answer at random.")
@click.option("--truth", metavar="[STUDY:]MODEL", help="The model that everyone follows.")
@options.true_values
@options.models
@options.pay
@options.json
@options.plot
@options.seed
def simulate(
    source: str,
    policies: list[str] | None,
    fixed: Path | None,
    truth: str | None,
    models: list[str] | None,
    as_json: bool,
    plot: Path | None,
    **scenario: Any,
) -> None:
    """Simulate whole studies under each policy.

    Says how many people are needed, how often the right model wins, and whether adapting pays.
    """
    from oed.simulation.simulate import usual_policies
    from oed.tables.data import read_designs

    whole = inputs.study(source)
    study = whole.only(models)
    chosen: dict[str, Any] = {name: name for name in policies or usual_policies(study)}
    if fixed:
        chosen["fixed"] = read_designs(study, fixed)
    with output.progress_bar("Simulating") as progress:
        result = study.simulate(chosen, truth=_truth(whole, truth), progress=progress, **scenario)
    every = result.summary(), result.confusion(), result.power(), result.recovery()
    tables = [table for table in every if table]
    if as_json:
        power = {policy: [row for row in every[2] if row["policy"] == policy] for policy in result}
        output.show_json(
            {p: f | ({"power": power[p]} if power[p] else {}) for p, f in result.items()}
        )
    else:
        for table in tables:
            output.show(table, 60)
    if any(figures["decided"] not in (None, 1) for figures in result.values()):
        output.note(f"Undecided runs count with all the {result.unit} that they used.")
    if plot:
        charts = [table.plot() for table in tables[len(study.models) == 1 :]]
        whole_tables = [(table, None) for table in tables]
        output.write_page(plot, f"Simulations of {study.title}", [*charts, *whole_tables])


def _truth(study: "Study", text: str | None) -> Any:
    if text is None:
        return None
    source, _, name = text.rpartition(":")
    return (inputs.study(source) if source else study).model_named(name)
