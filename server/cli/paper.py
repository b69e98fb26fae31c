"""`oed preregister`, `oed forecast`, `oed sensitivity` and `oed draws`."""

import time
from pathlib import Path
from typing import Any

import click

from server.cli import inputs, options, output

data_file = click.argument("file", type=options.INPUT_FILE)


@click.command()
@options.study
@click.option(
    "-o",
    "--output",
    "path",
    type=options.HTML_FILE,
    help="Write it here, as well as beside the study.",
)
@click.option("--hypotheses", metavar="TEXT", help="In words. Default: the file's docstring.")
@click.option(
    "--participants",
    type=click.IntRange(min=1),
    metavar="N",
    help="The most people in a simulated study. Default: as the rule or the cap says.",
)
@click.option("--runs", type=int, default=100, show_default=True, help="Studies to simulate.")
@options.dropout
@options.true_values
@options.seed
def preregister(
    source: str,
    path: Path | None,
    hypotheses: str | None,
    participants: int | None,
    **scenario: Any,
) -> None:
    """Write a preregistration, with simulated power.

    Also notes the study's fingerprint beside its file, for the report to compare with.
    """
    from oed.simulation.simulate import as_declared
    from server.exports.preregistration import document
    from server.lifecycle.edits import declaration
    from server.reporting.preregistered import (
        Registration,
        document_path,
        path_of,
        register,
        registrations,
    )

    study = inputs.study(source)
    earlier = registrations(study)
    cap = (study.battery or study).flow.cap
    limits = [most for most in (study.study_stop.participants, cap) if most]
    participants = participants or min(limits, default=None)
    if participants is None:
        raise click.UsageError(
            "Power depends on the most people that you will run. Declare it, as "
            "study_stop=oed.Stop(participants=N) or the flow's cap, or give --participants N."
        )
    with output.progress_bar("Simulating") as progress:
        simulation = as_declared(study, participants, progress=progress, **scenario)
    entry = Registration.model_validate(
        {
            "fingerprint": study.fingerprint,
            "written_at": time.time(),
            "declaration": declaration(study),
        }
    )
    text = document(study, entry, simulation, hypotheses)
    # The archive takes the one beside the study.
    beside = document_path(study, len(earlier) + 1)
    for place in dict.fromkeys([beside, path or beside]):
        place.write_text(text, encoding="utf-8")
        output.note(f"Wrote {place}")
    register(study, entry)
    more = " It keeps the earlier ones too." * bool(earlier)
    output.note(f"Deploy {path_of(study, 'json').name} with the study, for its report.{more}")
    output.say(f"Fingerprint {study.fingerprint}")


@click.command()
@options.study
@click.argument("file", type=options.INPUT_FILE, required=False)
@options.pay
@click.option("--runs", type=int, help="Futures to simulate.")
@click.option("--horizon", type=int, help="The most further people in one of them.")
@options.wave
@options.dropout
@options.json
@options.seed
def forecast(source: str, file: Path | None, as_json: bool, **scenario: Any) -> None:
    """Say how many more people the stopping rule needs.

    FILE holds the responses so far.
    """
    study = inputs.study(source)
    if not str(study.study_stop):
        raise click.ClickException(
            "The study has no `study_stop`, so there is nothing to forecast."
        )
    records = inputs.records(study, file, needed=False) if file else None
    with output.progress_bar("Simulating") as progress:
        found = study.forecast(records, progress=progress, **scenario)
    if as_json:
        output.show_json(found.as_json())
    else:
        output.say(repr(found))


@click.command()
@options.study
@data_file
@click.option(
    "--widths",
    default="0.5,2",
    show_default=True,
    callback=options.numbers,
    help="How many times as wide the priors are made.",
)
@options.models
@options.rows
@options.json
@options.plot
def sensitivity(
    source: str,
    file: Path,
    widths: list[float],
    models: list[str] | None,
    rows: int,
    as_json: bool,
    plot: Path | None,
) -> None:
    """Analyse again under narrower and wider priors."""
    study = inputs.study(source, models)
    records = inputs.records(study, file)
    with output.progress_bar("Analysing") as progress:
        found = study.sensitivity(records, widths, progress)
    if as_json:
        output.show_json({"rows": list(found), "verdict": found.verdict})
    else:
        output.show(found.side_by_side(), rows)
        output.say("\n".join(found.verdict), bold=True)
    if plot:
        parts = [*found.verdict, (found.side_by_side(), rows), found.plot()]
        output.write_page(plot, f"Prior sensitivity of {study.title}", parts)


@click.command()
@options.study
@data_file
@click.option(
    "-o",
    "--output",
    "path",
    type=options.OutputFile(".csv", ".nc"),
    required=True,
    help="A .csv file for R, or a .nc file for ArviZ.",
)
@click.option("--count", default=1000, show_default=True, help="How many draws.")
@click.option("--model", help="Given that everyone follows this model.")
@options.seed
def draws(source: str, file: Path, path: Path, count: int, model: str | None, seed: int) -> None:
    """Write posterior draws, with each person's log likelihood."""
    if path.exists() and path.samefile(file):
        raise click.UsageError(f"That would overwrite the data in {file.name}.")
    study = inputs.study(source)
    records = inputs.records(study, file)
    with output.progress_bar("Analysing") as progress:
        posterior = study.analyze(records, progress)
        if path.suffix.lower() == ".csv":
            posterior.write_draws(path, count, model, seed)
        else:
            posterior.to_arviz(count, model, seed).to_netcdf(str(path))
    output.note(f"Wrote {path}")
