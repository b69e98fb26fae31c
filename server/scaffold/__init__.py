"""The folder that `oed new` makes."""

import platform
import re
import shutil
from pathlib import Path

import oed
from oed.errors import StudyError
from oed.loading import built_in_names
from oed.model.arguments import require_name
from server.scaffold import wheel

HERE = Path(__file__).parent
# The repository's own files, which a wheel carries here: see pyproject.toml.
DEPLOYMENT = (
    "Procfile",
    "app.json",
    "render.yaml",
    "Dockerfile",
    "compose.yaml",
    ".dockerignore",
    ".python-version",
)
PACKED = HERE / "deployment"


def create(folder: Path, built_in: str | None = None) -> None:
    """The study takes the folder's name."""
    name = folder.resolve().name
    require_name(name)
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise StudyError(f"{folder} already exists, and is not an empty folder")
    if built_in is not None and built_in not in built_in_names():
        raise StudyError(f"{built_in!r} is not a built-in study ({', '.join(built_in_names())})")
    folder.mkdir(parents=True, exist_ok=True)
    source = PACKED if PACKED.is_dir() else HERE.parents[1]
    deployment = {file: (source / file).read_text(encoding="utf-8") for file in DEPLOYMENT}
    files = _templates(name) | _adapted(deployment, name)
    if built_in:
        files["study.py"] = _copy(oed.load(built_in), folder, name)
    files["requirements.txt"] = wheel.vendor(
        folder, {f"server/scaffold/deployment/{file}": text for file, text in deployment.items()}
    )
    for file, text in files.items():
        (folder / file).write_text(text, encoding="utf-8", newline="\n")


def _templates(name: str) -> dict[str, str]:
    """They are stored under other names, so that no tool takes them for its own."""
    files = {}
    for path in (HERE / "files").iterdir():
        text = path.read_text(encoding="utf-8").replace("__NAME__", name)
        files[path.name.removeprefix("dot").removesuffix(".txt")] = text
    return files


def _adapted(deployment: dict[str, str], name: str) -> dict[str, str]:
    """The repository deploys as `oed`, with the study `sequence`."""
    files = {
        file: text.replace("sequence", "study.py").replace('"name": "oed"', f'"name": "{name}"')
        for file, text in deployment.items()
    }
    # One workspace on Render holds all of a lab's services, so each study's need its name.
    files["render.yaml"] = re.sub(r"(name|fromGroup): oed", rf"\1: {name}", files["render.yaml"])
    # The pins are this Python's libraries, which an older Python may not be able to install.
    python, packed = ".".join(platform.python_version_tuple()[:2]), files[".python-version"].strip()
    files["Dockerfile"] = files["Dockerfile"].replace(f"python:{packed}", f"python:{python}")
    return files | {".python-version": f"{python}\n"}


def _copy(study: oed.Study, folder: Path, name: str) -> str:
    """Copy the media and designs, and return the source under its new name."""
    assert study.source and study.folder
    if study.media:
        shutil.copytree(study.media, folder / study.media.relative_to(study.folder))
    for file in study.design_files:
        copy = folder / file.relative_to(study.folder)
        copy.parent.mkdir(exist_ok=True)
        shutil.copy(file, copy)
    source = study.source.read_text(encoding="utf-8")
    return source.replace(f'name="{study.name}"', f'name="{name}"')
