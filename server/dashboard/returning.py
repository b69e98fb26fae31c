"""Inviting people to a later visit."""

from typing import Any

from flask import Blueprint, Response, abort, g, request

from server.dashboard import scope
from server.exports.columns import csv_text
from server.reporting import addresses, visits
from server.reporting.reading import Reading

blueprint = Blueprint("returning", __name__)


def invitations(now: Reading, page: str) -> list[dict[str, Any]]:
    return [
        {
            "number": served.visit,
            "interval": declared,
            "links": {
                r.name: addresses.for_participants(page, served, r) for r in served.recruiters
            },
            "awaited": visits.awaited(now, served.visit),
        }
        for served, declared in zip(g.served.visits[1:], g.served.later_visits, strict=True)
    ]


@blueprint.get("/due.csv")
def due() -> Response:
    """The ids of one recruiter's people who can make a visit now, one on each line."""
    visit, g.pilot = request.args.get("visit", 2, type=int), False
    if not 1 < visit <= len(g.served.visits):
        abort(404, f"The study has no later visit {visit}.")
    recruiter = request.args.get("recruiter", g.served.recruiters[0].name)
    with scope.reading() as now:
        ids = [
            [r.recruiter_id] for r in visits.awaited(now, visit)[None] if r.recruiter == recruiter
        ]
    attachment = scope.attachment(f"due-{visit}.csv")
    return Response("".join(csv_text(ids, line_end="\n")), mimetype="text/csv", headers=attachment)
