"""`oed new`: a study folder that runs and deploys as it is."""

import shlex
from pathlib import Path

import click


@click.command()
@click.argument("name", type=click.Path(path_type=Path))
@click.option("--from", "built_in", metavar="BUILT-IN", help="Start from this built-in study.")
def new(name: Path, built_in: str | None) -> None:
    """Make a folder with a study that runs and deploys as it is."""
    from server import scaffold

    scaffold.create(name, built_in)
    click.echo(f"Made {name / 'study.py'}. Next:\n")
    click.echo(f"  cd {shlex.quote(str(name))}\n  oed check study.py\n  oed serve study.py")
