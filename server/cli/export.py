"""`oed export`: a study's stored data, from its database."""

import shutil
from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import TYPE_CHECKING

import click

from server.cli import inputs, options, output

if TYPE_CHECKING:
    from server.reporting.reading import Reading

# The names in `server.exports`, which is too heavy to import for `--help`.
KINDS = ("trials", "participants", "elements", "everything", "codebook", "report", "archive")
_BY_SUFFIX = {".json": "everything", ".html": "report", ".zip": "archive"}
# Their programs would call our text a damaged file.
_NOT_WRITTEN = (".xlsx", ".xls", ".pdf", ".docx", ".sav", ".rds", ".parquet")


@click.command()
@options.study
@click.option(
    "--what", type=click.Choice(KINDS), help="Default: trials, or as the file's suffix says."
)
@click.option(
    "-o", "--output", "path", type=options.OutputFile(), help="Write here, not to standard output."
)
@click.option("--pilot", is_flag=True, help="The pilot's data, not the live data.")
@click.option("--ids", is_flag=True, help="Add the recruiters' ids, which can identify people.")
def export(source: str, what: str | None, path: Path | None, pilot: bool, ids: bool) -> None:
    """Export a served study's data, or a report on it.

    Reads DATABASE_URL, or else ./oed-data. The server may be running or not.
    """
    from server.exports import EXPORTS, exports_of
    from server.reporting.reading import existing_database, read
    from server.store.trials import count_included

    suffix = path.suffix.lower() if path else ""
    if suffix in _NOT_WRITTEN:
        raise click.UsageError(f"Exports are .csv, .json, .html or .zip files, not {suffix}.")
    what = what or _BY_SUFFIX.get(suffix, "trials")
    with existing_database() as db, read(db, inputs.study_or_battery(source), pilot) as now:
        if now.battery:
            tasks = " and ".join(f"{source}:{name}" for name in now.battery.tasks)
            if what not in exports_of(now):
                raise click.UsageError(f"A battery has no {what}. Its tasks have: {tasks}.")
            output.note(f"This is what surrounds the tasks. For their trials, export {tasks}.")
        if what not in exports_of(now):
            raise click.UsageError(f"{now.study.name} has no {what}: it shares no oed.each.")
        if now.status.fingerprint != now.study.fingerprint and EXPORTS[what].has_results:
            raise click.ClickException(
                "The study's file or oed has changed since it was served, so the methods would not "
                "match the results. Serve the new version first, or export the trials."
            )
        if what == "trials" and now.status.behind:
            output.note("The worker is behind: `included` is empty where it has not yet looked.")
        if not now.settled and what not in ("trials", "codebook"):
            output.note("The worker is behind: estimates and figures lack the latest changes.")
        if not pilot and what != "codebook" and not count_included(now.connection, now.id):
            output.note("No live response counts yet. For previews and bots, add --pilot.")
        if what in ("report", "archive"):
            _finish(now)
        _write(EXPORTS[what].write(now, ids), path)
    if path:
        output.note(f"Wrote {path}")


def _finish(now: "Reading") -> None:
    """Compute the findings that the worker has not got to."""
    from oed.live import Learner
    from server.exports.public import read_records, write_tables
    from server.reporting import findings

    if now.status.behind or not now.summary:
        return
    if names := findings.missing(now.study, now.summary, now.overview):
        with TemporaryDirectory() as folder, output.progress_bar("Analysing") as progress:
            write_tables(now, Path(folder))
            posterior = Learner(now.study).update(read_records(now.study, Path(folder))).posterior
            found = {name: findings.computed(posterior, name, progress) for name in names}
        now.overview.setdefault("findings", {}).update(found)


def _write(chunks: Iterable[str | bytes], path: Path | None) -> None:
    """Only once all is read: an export that broke off would pass for a smaller study."""
    with TemporaryFile() as whole:
        whole.writelines(chunk.encode() if isinstance(chunk, str) else chunk for chunk in chunks)
        whole.seek(0)
        with click.open_file(path or "-", "wb") as file:
            shutil.copyfileobj(whole, file)
