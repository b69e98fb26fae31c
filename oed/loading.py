"""Loading a study from its file."""

import hashlib
import inspect
import re
import runpy
import sys
import traceback
from pathlib import Path

from oed.battery import Battery
from oed.errors import OedError, StudyError
from oed.model.declaration import Declaration
from oed.own_files import importing_from
from oed.study import Study
from oed.wording import did_you_mean

# Raised with every change to the numbers that the engine gives, so that servers compute them again.
METHODS = 5
BUILT_IN = Path(__file__).parent / "studies"
_NOT_PYTHON = (".csv", ".tsv", ".xlsx", ".json", ".html", ".ipynb")


def built_in_names() -> list[str]:
    return sorted(path.stem.replace("_", "-") for path in BUILT_IN.glob("[a-z]*.py"))


def load(source: str | Path) -> Study:
    """The study in a file, in a folder's `study.py`, or with this built-in name.

    A task of a battery is named after a colon, as in `battery.py:risk`.
    """
    study = study_or_battery(source)
    if isinstance(study, Battery):
        tasks = " or ".join(f"{source}:{name}" for name in study.tasks)
        raise StudyError(f"{source} is a battery. Name one of its tasks: {tasks}")
    return study


def study_or_battery(source: str | Path) -> Study | Battery:
    file, task = _file_and_task(str(source))
    path = _find(file).resolve()
    declared, files = _run(path)
    if not isinstance(declared, Study | Battery):
        raise StudyError(f"{path.name} must define `study = oed.Study(...)`")
    texts = [file.read_bytes().splitlines() for file in files]
    fingerprint = f"{hashlib.sha256(repr(texts).encode()).hexdigest()[:16]}.{METHODS}"
    for study in declared.tasks.values() if isinstance(declared, Battery) else [declared]:
        _keep_borrowed_media(study, path.parent)
        study.source, study.files, study.fingerprint = path, files, fingerprint
        if study.presenter is not None and not study.presenter.is_file():
            raise StudyError(f"{path.name}: the presenter {study.presenter} does not exist")
    declared.source, declared.fingerprint = path, fingerprint
    if task and not isinstance(declared, Battery):
        raise StudyError(f"{file} is one study, so it has no task {task!r}")
    return declared.task(task) if task and isinstance(declared, Battery) else declared


def _file_and_task(source: str) -> tuple[str, str | None]:
    named = re.fullmatch(r"(.{2,}):([\w-]+)", source)  # One letter would be a drive on Windows.
    return (named[1], named[2]) if named and not Path(source).exists() else (source, None)


def _run(path: Path) -> tuple[object, list[Path]]:
    with importing_from(path) as files:
        try:
            study = runpy.run_path(str(path), run_name="study").get("study")
        except Exception as error:
            raise StudyError(_located(error, path)) from error
    return study, [path, *files]


def _keep_borrowed_media(study: Study, folder: Path) -> None:
    """A study that is built on another keeps that one's presenter, unless it has a copy."""
    for part in ("presenter", "media") if study.folder else ():
        given = study.arguments[part]
        if given and not (folder / given).exists() and getattr(study, part).exists():
            study.arguments[part] = getattr(study, part)


def _find(source: str) -> Path:
    if Path(source).suffix.lower() in _NOT_PYTHON:
        raise StudyError(f"{source} is not a study: give the Python file that defines `study`")
    for path in (Path(source), Path(source, "study.py")):
        if path.is_file():
            return path
    if source in built_in_names():
        return BUILT_IN / f"{source.replace('-', '_')}.py"
    if Path(source).is_dir():
        raise StudyError(f"the folder {source!r} has no study.py")
    names, files = built_in_names(), list(map(str, Path(source).parent.glob("*.py")))
    typed = f"{source}.py" if f"{source}.py" in files else source
    raise StudyError(
        f"{source!r} is neither a study file nor a built-in study ({', '.join(names)})"
        + did_you_mean(typed, [*files, *names])
    )


def _located(error: Exception, path: Path) -> str:
    """The last line that ran of the study's file, or of a module beside it."""
    own = [
        f"{Path(frame.filename).name}, line {frame.lineno}"
        for frame in traceback.extract_tb(error.__traceback__)
        if Path(frame.filename).parent == path.parent
    ]
    if isinstance(error, SyntaxError) and not own:
        return f"{path.name}, line {error.lineno}: {error.msg}"
    return f"{own[-1] if own else path.name}: {_cause(error)}"


def _cause(error: Exception) -> str:
    if isinstance(error, OedError):
        return str(error)
    if stray := re.match(r"(\S+)\(\) got an unexpected keyword argument '(\w+)'", str(error)):
        # Python names the class that defines `__init__`, which the user may never have heard of.
        for name, called in vars(sys.modules["oed"]).items():
            function = called.__init__ if isinstance(called, type) else called  # type: ignore[misc]
            if called is Study and stray[1] == "Declaration.__init__":
                function = Declaration.__init__
            if getattr(function, "__qualname__", "") == stray[1]:
                known = [
                    *inspect.signature(called).parameters,
                    *inspect.signature(function).parameters,
                ]
                hint = did_you_mean(stray[2], known)
                return f"oed.{name} has no argument {stray[2]!r}{hint}"
    return f"{type(error).__name__}: {error}"
