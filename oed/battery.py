"""A battery: several studies in one visit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from oed.errors import StudyError, require
from oed.flow import Flow
from oed.model.arguments import require_name
from oed.model.covariates import Covariate, Covariates
from oed.study import Study
from oed.wording import did_you_mean, listed

MOST_TASKS = 16
_ONLY_FOR_TASKS = ("practice", "attention", "rest_every")
_ONLY_FOR_THE_BATTERY = ("screening", "recruiters", "cap", "later_visits")


class Battery:
    """Studies that a person takes in turn, with one link, one consent, one code and one bonus.

    Each keeps its own posterior. `order` is "counterbalanced", "fixed", or a list of orders of the
    studies' names. `flow` surrounds them all, and `media` holds the pictures in its texts.
    """

    source: Path | None = None
    fingerprint = "unsaved"
    # It has no trials of its own.
    models, fields, presenter, feedback, has_feedback = (), (), None, None, False

    def __init__(
        self,
        name: str,
        tasks: Sequence[Study],
        *,
        order: str | Sequence[Sequence[str]] = "counterbalanced",
        title: str | None = None,
        flow: Flow | None = None,
        media: str | Path | None = None,
    ) -> None:
        require_name(name)
        require(flow is None or isinstance(flow, Flow), f"flow is an oed.Flow(...), not {flow!r}")
        require(
            isinstance(tasks, list | tuple)
            and 2 <= len(tasks) <= MOST_TASKS
            and all(isinstance(task, Study) for task in tasks),
            f'`tasks` is a list of 2 to {MOST_TASKS} studies, such as oed.load("risk")',
        )
        self.name, self.title, self.flow, self._media = name, title or name, flow or Flow(), media
        for part in _ONLY_FOR_TASKS:
            require(
                not any(getattr(each, part) for each in self.flow.visits),
                f"`{part}` belongs in the flow of a task, not of the battery",
            )
        self.tasks = {task.name: self._as_task(task) for task in tasks}
        require(
            len(self.tasks) == len(tasks),
            "two tasks have one name: give one another, with study.replace(name=...)",
        )
        self.orders = _orders(order, list(self.tasks))
        self.trials = sum(task.trials for task in tasks)
        # Those that a person brings. Each task assigns its own conditions as it begins.
        self.covariates = Covariates({n: c for n, c in _merged(tasks).items() if not c.assigned})
        self.read_covariates = tuple(
            name for name in self.covariates if any(name in t.read_covariates for t in tasks)
        )

    def _as_task(self, study: Study) -> Study:
        """A copy under a name of its own, so that the study can also be served alone."""
        for part in _ONLY_FOR_THE_BATTERY:
            require(
                getattr(study.flow, part) in (None, (), []),
                f"the task {study.name!r} has `{part}`, which belongs in the battery's flow",
            )
        shared = {part: getattr(self.flow, part) for part in ("expiry_minutes", "origins")}
        task = study.replace(flow=replace(study.flow, consent=None, debrief=None, **shared))
        task.name, task.battery = f"{self.name}.{study.name}", self
        return task

    def task(self, name: str) -> Study:
        if name not in self.tasks:
            raise StudyError(
                f"the battery has no task {name!r}: it has {listed(list(self.tasks))}"
                + did_you_mean(name, self.tasks)
            )
        return self.tasks[name]

    @property
    def folder(self) -> Path | None:
        return self.source and self.source.parent

    @property
    def media(self) -> Path | None:
        return None if self._media is None else Path(self.folder or ".", self._media).resolve()

    @property
    def stopping_tasks(self) -> list[Study]:
        """The battery closes once all of these have met their stopping rules."""
        return [task for task in self.tasks.values() if str(task.study_stop)]

    def describe(self) -> list[str]:
        """As sentences for a methods section."""
        tasks = listed([self.tasks[name].title for name in self.orders[0]])
        order = "in that order"
        if len(self.orders) > 1:
            order = f"in one of {len(self.orders)} counterbalanced orders"
        return [
            f"Participants took {len(self.tasks)} tasks in one visit ({tasks}), {order}, "
            "with a break before each further task.",
            *self.flow.describe(),
        ]

    def __repr__(self) -> str:
        return f"<battery {self.name}: {', '.join(self.tasks)}>"


def _orders(order: Any, names: list[str]) -> list[list[str]]:
    if order == "fixed":
        return [names]
    if order == "counterbalanced":
        return [[names[at] for at in row] for row in williams_square(len(names))]
    require(
        isinstance(order, list | tuple)
        and order
        and all(isinstance(o, list | tuple) and sorted(map(str, o)) == sorted(names) for o in order)
        and len(set(map(tuple, order))) == len(order),
        f'`order` is "counterbalanced", "fixed", or a list of different orders such as [{names}]',
    )
    return [list(each) for each in order]


def williams_square(size: int) -> list[list[int]]:
    """Orders in which each task takes each place, and follows each other task, equally often."""
    zigzag = [(step + 1) // 2 * (1 if step % 2 else -1) for step in range(size)]
    rows = [[(first + step) % size for step in zigzag] for first in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 else rows


def _merged(tasks: Sequence[Study]) -> dict[str, Covariate]:
    """A person has one value for each name, whichever tasks read it."""
    merged: dict[str, Covariate] = {}
    for task in tasks:
        for name, own in task.covariates.items():
            first = merged.setdefault(name, own)
            require(
                all(
                    getattr(first, p) == getattr(own, p) for p in ("values", "default", "assigned")
                ),
                f"the task {task.name!r} declares the covariate {name!r} unlike an earlier task: "
                "declare it alike in both, or rename one",
            )
    return merged
