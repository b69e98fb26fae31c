"""One study's live or pilot data at one moment, for the dashboard and the exports."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import UTC, datetime
from typing import Any, cast

from sqlalchemy import Connection

import oed
from oed.caching import cached
from oed.errors import StudyError
from server.runtime.settings import Settings, SetupError
from server.store import exporting, jobs, overviews, snapshots, studies
from server.store.database import Database
from server.store.migrate import is_current, migrate
from server.web.errors import OUTAGES, first_line

_WHERE = "Serve the study first, and run this in the same folder or with the same DATABASE_URL."


class Reading:
    def __init__(self, connection: Connection, study: oed.Study | oed.Battery, pilot: bool) -> None:
        # A battery stands in for a study, as it does in `Served`.
        self.connection, self.study, self.pilot = connection, cast(oed.Study, study), pilot
        self.battery = study if isinstance(study, oed.Battery) else None
        self.status = stored_study(connection, self.study, pilot)
        self.id: int = self.status.id

    @cached
    def entrance(self) -> "Reading":
        """Where people join and are paid: of a task, its battery."""
        battery = not self.battery and self.study.battery
        return Reading(self.connection, battery, self.pilot) if battery else self

    @property
    def availability(self) -> str:
        return studies.availability(self.entrance.status)

    @property
    def has_visits(self) -> bool:
        """Whether a person may have come more than once, here or in imported data."""
        return bool(self.study.flow.later_visits if self.battery else self.study.drift)

    @cached
    def snapshot(self) -> Any:
        return snapshots.latest(self.connection, self.id)

    @property
    def summary(self) -> dict[str, Any] | None:
        """None until this version of the study's models has run."""
        return self.snapshot.summary if self._snapshot_is_current else None

    @property
    def _snapshot_is_current(self) -> bool:
        return self.snapshot.fingerprint == self.status.fingerprint

    @cached
    def failing(self) -> bool:
        return jobs.state(self.connection, self.id).failing

    def verdict(self, model: str) -> str | None:
        """Of the model's check."""
        return (self.summary or {}).get("fit", {}).get(model, {}).get("verdict")

    def ranked_models(self, estimates: dict[str, Any]) -> list[tuple[str, float]]:
        """A person's own probabilities where they have them, else the study's. Highest first."""
        models = estimates.get("models") or (self.summary or {}).get("models", {})
        return sorted(models.items(), key=lambda pair: -pair[1])

    @cached
    def ruled_out(self) -> frozenset[int]:
        """The responses that the posterior leaves out because they are impossible."""
        return frozenset(self.snapshot.impossible or ())

    @cached
    def impossible(self) -> frozenset[int]:
        """Also those that were so when last judged, as before their author was excluded."""
        return self.ruled_out.union(self.snapshot.impossible_earlier or ())

    def is_impossible(self, phase: str, response_id: int | None) -> bool | None:
        """None for a main response that the worker has yet to judge."""
        if response_id in self.impossible:
            return True
        if phase != "main" or response_id is None or not self.status.behind:
            return False
        judged = self._snapshot_is_current and response_id <= (self.snapshot.last_response_id or 0)
        return False if judged else None

    def is_included(self, phase: str, response_id: int | None) -> bool | None:
        """For a person who counts. The last verdict stands until there is a newer one."""
        if (impossible := self.is_impossible(phase, response_id)) is not None:
            return not impossible
        last = self._last_judged
        return None if last is not None and (response_id or 0) > last else True

    @cached
    def _last_judged(self) -> int | None:
        return snapshots.last_judged(self.connection, self.id)

    @cached
    def _overview(self) -> Any:
        return overviews.find(self.connection, self.id)

    @property
    def overview(self) -> dict[str, Any]:
        """What `worker.extras` last worked out."""
        return self._overview.data if self._overview else {}

    @property
    def settled(self) -> bool:
        """Whether the posterior and everyone's estimates reflect all that is stored."""
        overview = self._overview
        if not overview or overview.revision < self.status.revision:
            return bool(self.battery)
        return not overview.unfinished or overview.data.get("only_findings_left", False)


@contextmanager
def read(db: Database, study: oed.Study | oed.Battery, pilot: bool) -> Iterator[Reading]:
    with db.read() as connection:
        yield Reading(connection, study, pilot)


@contextmanager
def existing_database() -> Iterator[Database]:
    """The database that the settings name, for commands that must not start a new one."""
    settings = Settings()
    if not settings.database_url and not settings.oed_data.is_dir():
        raise SetupError(f"There is no {settings.oed_data} folder here. {_WHERE}")
    with closing(Database(settings.database)) as db:
        try:
            with db.read() as connection:
                if not exporting.has_tables(connection):
                    raise SetupError(f"This database holds no studies. {_WHERE}")
                current = is_current(connection)
            if not current:
                migrate(db)
            yield db
        except OUTAGES as error:
            raise SetupError(f"The database is unavailable: {first_line(error)}") from None


def stored_study(connection: Connection, study: oed.Study, pilot: bool) -> Any:
    status = studies.named(connection, study.name, pilot)
    if status is None:
        raise StudyError(f"This database has no study named {study.name!r}. {_WHERE}")
    return status


def personal_parameters(study: oed.Study) -> list[tuple[str, str]]:
    """The (model, parameter) pairs that are estimated for each person."""
    return [
        (model.name, name)
        for model in study.models
        for name in study.unknowns.personal_in(model)
        if name not in study.unknowns.labelled
    ]


def has_estimates(study: oed.Study) -> bool:
    return bool(study.models and study.unknowns.personal)


def iso_time(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="milliseconds")[:-6] + "Z"
