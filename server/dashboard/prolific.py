"""Linking a study on Prolific, its budget, its people, and the record of our calls."""

import re
from collections.abc import Iterator
from typing import Any
from urllib.parse import parse_qs, urlsplit

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from oed.diagnostics.visit_check import VISIT
from oed.errors import OedError
from oed.wording import count
from server.dashboard import scope
from server.exports.bonus import amount
from server.exports.columns import csv_text
from server.recruiters.money import in_cents, money
from server.recruiters.prolific import keeper, waves
from server.recruiters.prolific.api import ProlificError
from server.reporting import submissions
from server.reporting.reading import Reading, iso_time
from server.runtime.context import current
from server.store import log, prolific, prolific_calls
from server.store.database import Row

CALLS_SHOWN = 20
MOST_WAVE = 10_000
_ID = re.compile(r"(?:.*/studies/)?([0-9a-f]{24})(?:[/?#].*)?")  # Alone, or in its page's address.

blueprint = Blueprint("prolific", __name__, url_prefix="/prolific")


@blueprint.before_request
def _live_data() -> None:
    g.pilot = False


@blueprint.get("")
def page(quote: dict[str, Any] | None = None) -> str:
    context = current()
    with scope.reading() as now:
        links = prolific.links(now.connection, now.id)
        return scope.show(
            "dashboard/prolific.html",
            now,
            declared=g.served.prolific,
            links=links,
            disagreements={
                each.id: submissions.disagreements(context, now.connection, g.served, each)
                for each in links
            },
            kinds=submissions.KINDS,
            calls=prolific_calls.latest(now.connection, now.id, CALLS_SHOWN),
            quote=quote,
            has_rule=any(
                str(each.study.study_stop) for each in g.served.family if not each.battery
            ),
            **_helpers(),
        )


@blueprint.get("/<int:link_id>")
def standing(link_id: int) -> str:
    with scope.reading() as now:
        each = _find(now, link_id)
        return scope.show("dashboard/parts/prolific.html", now, each=each, **_helpers())


def _warnings(link: Row) -> Iterator[str]:
    theirs, declared = link.theirs, g.served.at(link.visit).prolific
    if "PROLIFIC_PID=" not in (theirs["external_study_url"] or "PROLIFIC_PID="):
        yield "Its link has no PROLIFIC_PID. Use the link under Recruiting."
    codes = [each["code"] for each in theirs["completion_codes"] or ()]
    if declared and codes and declared.completed not in codes:
        yield "It does not have the completion code that the study's file gives out."


def _helpers() -> dict[str, Any]:
    has_token = bool(current().settings.prolific_token)
    shown = {"has_token": has_token, "visits": len(g.served.visits)}
    return shown | {"affordable": waves.affordable, "warnings": _warnings}


def _find(now: Reading, link_id: int) -> Row:
    found = [each for each in prolific.links(now.connection, now.id) if each.id == link_id]
    return found[0] if found else abort(404, "That study on Prolific is no longer linked.")


def _link(link_id: int) -> Row:
    with scope.reading() as now:
        return _find(now, link_id)


def _done(message: str) -> ResponseReturnValue:
    return scope.done(message, scope.link("prolific.page"))


@blueprint.post("")
def add() -> ResponseReturnValue:
    context, study_id = current(), g.served.id()
    if not (context.settings.prolific_token and g.served.prolific):
        return scope.refused("Nothing was linked. Do what this page asks for first.", page)
    if not (given := _ID.fullmatch(request.form.get("id", "").strip().lower())):
        message = "Give the study's id, which has 24 letters and digits, or its page's address."
        return scope.done(message, scope.link("prolific.page"), "bad")  # It may be the token.
    visits = len(g.served.visits)
    if not 1 <= (visit := request.form.get("visit", int(visits == 1), type=int)) <= visits:
        return scope.refused("Say which visit the study on Prolific is for.", page)
    api = keeper.api_for(context, study_id)
    try:
        theirs = api.study(given[1])
        columns = keeper.facts(api, theirs) | {"recruiter": g.served.prolific.name, "visit": visit}
    except ProlificError as error:
        return scope.refused(f"Nothing was linked. {error}", page)
    named = parse_qs(urlsplit(theirs.external_study_url or "").query).get(VISIT, [str(visit)])
    if visits > 1 and named != [str(visit)]:
        return scope.refused(f"Nothing was linked. Its link is for visit {named[0]}.", page)
    with context.db.write() as connection:
        if added := prolific.add(connection, study_id=study_id, prolific_id=given[1], **columns):
            log.record(connection, study_id, "prolific_linked")
    if not added:
        return scope.refused("That study is linked already, to this study or another.", page)
    return _done(
        "Linked. It will be paused whenever its people would be turned away. Nothing is spent."
    )


@blueprint.post("/<int:link_id>/removal")
def remove(link_id: int) -> ResponseReturnValue:
    link = _link(link_id)
    with current().db.write() as connection:
        prolific.remove(connection, link)
        log.record(connection, link.study_id, "prolific_unlinked")
    return _done("Unlinked. The study on Prolific stays as it is, and oed will not pause it.")


@blueprint.post("/<int:link_id>/look")
def look(link_id: int) -> ResponseReturnValue:
    link = _link(link_id)
    with current().db.write() as connection:
        prolific.change(connection, link, counts=None)
    return _done("Prolific will be asked in a moment. Reload this page for its people.")


@blueprint.post("/<int:link_id>/budget")
def set_budget(link_id: int) -> ResponseReturnValue:
    """Without `places`, the terms are only shown. With it, they are those that were shown."""
    link, wave = _link(link_id), request.form.get("wave", 0, type=int)
    if not 0 < wave <= MOST_WAVE:
        return scope.refused(f"A wave is a whole number of places, from 1 to {MOST_WAVE:,}.", page)
    try:
        budget = in_cents(amount(request.form.get("budget", ""), "The budget", most=10_000_000))
    except OedError as error:
        return scope.refused(str(error), page)
    places = waves.affordable(budget, link.place_cost)
    published = max(link.theirs["total_available_places"], 1)
    if places < published:
        cost = money(round(published * link.place_cost))
        message = f"The budget is for the whole study, whose places cost {cost} already."
        return scope.refused(message, page)
    if request.form.get("places", type=int) != places:
        return page({"link": link, "wave": wave, "budget": budget, "places": places})
    with current().db.write() as connection:
        prolific.change(connection, link, budget=budget, wave=wave, standing=None)
        log.record(connection, link.study_id, "prolific_budget", cents=budget, wave=wave)
    return _done(f"Confirmed: up to {count(places, 'place')} in all, in waves of {wave:,}.")


@blueprint.post("/<int:link_id>/budget-withdrawal")
def withdraw_budget(link_id: int) -> ResponseReturnValue:
    link = _link(link_id)
    with current().db.write() as connection:
        prolific.change(connection, link, budget=None, standing=None)
        log.record(connection, link.study_id, "prolific_budget", cents=None)
    return _done("No more places will be added. Those that are open stay open.")


@blueprint.get("/calls.csv")
def calls() -> Response:
    with scope.reading() as now:
        found = prolific_calls.latest(now.connection, now.id)
    names = ("times", "method", "path", "body", "status", "error")
    rows = [
        [iso_time(call.first_at), iso_time(call.last_at), *(getattr(call, n) for n in names)]
        for call in reversed(found)
    ]
    attachment = scope.attachment("prolific.csv")
    text = csv_text([["first_at", "last_at", *names], *rows])
    return Response(text, mimetype="text/csv", headers=attachment)
