"""`oed groups`: which groups share a rate."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from server.cli import options, output

if TYPE_CHECKING:
    from oed.charts.page import Part
    from oed.groups.posterior import Posterior
    from oed.tables.table import Table

_TABLE_TOP = 10
_JSON_LABELS = 10_000  # Partitions times groups: every partition of up to seven groups.
_MAX_PRINTED_PAIRS = 16


@click.command()
@click.argument("file", type=options.INPUT_FILE)
@click.option("--max-blocks", type=click.IntRange(min=1), help="Allow at most this many rates.")
@click.option(
    "--beta",
    metavar="A,B",
    default="1",
    callback=options.numbers,
    help="The Beta prior on each rate (default 1,1); with more responses, a number for each.",
)
@click.option(
    "--concentration",
    type=float,
    help="Use a Chinese-restaurant prior over partitions, not a uniform one. Try 1.",
)
@click.option("--alike", type=float, help="The prior probability that all groups are alike.")
@click.option("--top", type=click.IntRange(min=1), help="How many partitions to list.")
@click.option("--compress", is_flag=True, help="Add the best partition under each cap on blocks.")
@click.option(
    "--recovery",
    metavar="N,N,...",
    callback=options.numbers,
    help="Add how often a hidden partition of this many groups is found, at each sample size.",
)
@click.option("--runs", type=click.IntRange(min=1), default=100, help="Recovery runs (100).")
@click.option(
    "--noise", type=click.FloatRange(0, 1), default=0.0, help="Share of random answers in recovery."
)
@options.json
@options.plot
@options.seed
def groups(
    file: Path,
    max_blocks: int | None,
    beta: list[float],
    concentration: float | None,
    alike: float | None,
    top: int | None,
    compress: bool,
    recovery: list[float] | None,
    runs: int,
    noise: float,
    as_json: bool,
    plot: Path | None,
    seed: int,
) -> None:
    """Find which groups, such as sites or batches, share a rate.

    FILE has the columns group, k and n; or, for more than two responses, group, response and count.
    """
    import oed.groups as hidden

    counts = hidden.Counts.read(file)
    prior = hidden.Prior(beta, concentration, alike)
    extras: dict[str, Table] = {}
    if recovery:
        with output.progress_bar("Simulating") as progress:
            extras["recovery"] = hidden.recovery(
                len(counts.groups),
                recovery,
                max_blocks,
                prior,
                runs=runs,
                noise=noise,
                responses=len(counts.responses),
                seed=seed,
                progress=progress,
            )
    with output.progress_bar("Weighing partitions") as progress:
        posterior = hidden.find(counts, max_blocks, prior, seed=seed, progress=progress)
    if compress:
        compression = hidden.compress(counts, max_blocks, prior, seed=seed)
        extras |= {"compression": compression.caps, "regenerated": compression.data}

    top = top or (_JSON_LABELS // len(counts.groups) if as_json else _TABLE_TOP)
    tables = {
        "partitions": posterior.partitions(top),
        "blocks": posterior.blocks(),
        "rates": posterior.rates(),
        **extras,
    }
    if as_json:
        output.show_json(_json(posterior, tables))
        if posterior.convergence and not posterior.convergence.converged:
            output.note(posterior.summary()[0])
    else:
        _print(posterior, tables)
    if plot:
        parts: list[Part] = [*posterior.summary(), posterior.pairs().plot()]
        for table in tables.values():
            parts += [table.plot(), (table, None)]
        if len(counts.groups) == len(counts.responses) == 2:
            first, second = counts.sizes.astype(int).tolist()
            parts.append(hidden.two_group_map(first, second, prior).plot())
        output.write_page(plot, f"Hidden groups in {file.name}", parts)


def _json(posterior: "Posterior", tables: "dict[str, Table]") -> dict[str, Any]:
    from dataclasses import asdict

    return {
        "exact": posterior.exact,
        **{name: list(table) for name, table in tables.items()},
        "partitions": [
            {"blocks": row["blocks"], "probability": row["probability"]}
            for row in tables["partitions"]
        ],
        "together": posterior.together.tolist(),
        "groups": posterior.counts.groups,
        "alike": posterior.alike._asdict(),
        "convergence": posterior.convergence and asdict(posterior.convergence),
    }


def _print(posterior: "Posterior", tables: "dict[str, Table]") -> None:
    from oed.tables.table import Table

    output.say("\n".join(posterior.summary()) + "\n")
    blocks = tables["blocks"]
    likely = blocks[:1] + [row for row in blocks[1:] if max(row["prior"], row["posterior"]) > 1e-4]
    for table in (tables | {"blocks": Table(blocks.title, likely)}).values():
        output.show(table)
    if len(posterior.counts.groups) <= _MAX_PRINTED_PAIRS:
        output.show(posterior.pairs())
