"""Which study a page is about, and whether its live or its pilot data."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from sqlalchemy import Connection
from werkzeug.wrappers import Response

from server.reporting.reading import Reading, read
from server.runtime.context import current
from server.store import jobs

_OF_A_POSTERIOR = ("overview.",)
_OF_ITS_COURSE = ("overview.page", "overview.answers", "overview.progress")


def attach(blueprint: Blueprint) -> None:
    @blueprint.url_value_preprocessor
    def take_name(endpoint: str | None, values: dict[str, Any] | None) -> None:
        g.name = (values or {}).pop("study")

    @blueprint.before_request
    def find() -> Response | None:
        enter(g.name)
        page = (request.endpoint or "").removeprefix("dashboard.study.")
        if g.served.host and _is_the_batterys(page):
            return redirect(link(page, **request.view_args or {}), 307)
        if g.served.battery and page.startswith(_OF_A_POSTERIOR) and page not in _OF_ITS_COURSE:
            abort(404, "A battery has no posterior of its own. Open one of its tasks.")
        return None


def _is_the_batterys(page: str) -> bool:
    """People join, come back and are paid there, for all of its tasks."""
    return page.startswith(("recruiting.", "paying.", "prolific.", "returning."))


def enter(name: str) -> None:
    g.served = current().served(name)
    g.pilot = asked("pilot")
    g.study_id = g.served.id(g.pilot)


def asked(option: str) -> bool:
    return request.args.get(option, "").lower() in ("true", "1")


def link(page: str, **values: Any) -> str:
    """The address of a page, of this study and this data unless `values` says otherwise."""
    name = values.pop("study", None) or g.served.name
    if _is_the_batterys(page):
        name = current().served(name).entrance.name
    pilot = values.pop("pilot", g.get("pilot"))
    return url_for(f"dashboard.study.{page}", study=name, pilot="true" if pilot else None, **values)


def reading() -> AbstractContextManager[Reading]:
    return read(current().db, g.served.study, g.pilot)


@contextmanager
def changing() -> Iterator[Connection]:
    with current().db.write() as connection:
        yield connection
    current().nudge()


def titles() -> dict[str, str]:
    """By name. Studies that share a title are told apart by their names."""
    own = {name: served.study.title for name, served in current().studies.items()}
    alike = list(own.values())
    return {name: f"{t} ({name})" if alike.count(t) > 1 else t for name, t in own.items()}


def recomputing() -> str:
    """What follows from a change to the data."""
    with current().db.read() as connection:
        failing = jobs.state(connection, g.study_id).failing
    if failing:
        return "The model is failing, so the posterior will reflect this only once it works again."
    return "The posterior follows when the worker has caught up."


def show(template: str, now: Reading, **values: Any) -> str:
    return render_template(
        template,
        link=link,
        now=now,
        study=now.study,
        pilot=now.pilot,
        availability=now.availability,
        family=g.served.entrance.family,
        several=len(current().entrances) > 1,
        title=titles()[now.study.name],
        **values,
    )


def attachment(name: str) -> dict[str, str]:
    """The header of a download. Its name starts with the study's."""
    return {"Content-Disposition": f"attachment; filename={g.served.name}-{name}"}


def done(message: str, address: str, tone: str = "good") -> Response:
    flash(message[:1000], tone)  # It travels in the cookie.
    return redirect(address, 303)


def refused(message: str, page: Callable[[], str], tone: str = "bad") -> str:
    """The form's page again, where a redirect would lose what was typed and ticked."""
    flash(message[:1000], tone)
    return page()
