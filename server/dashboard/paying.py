"""Bonus files, and credit that SONA has not granted."""

from flask import Blueprint, Response, abort, g, request
from flask.typing import ResponseReturnValue

from oed.errors import OedError
from oed.recruiters import Prolific
from oed.wording import count
from server.dashboard import recruiting, scope
from server.exports import bonus
from server.reporting.pay import pay
from server.runtime.context import current
from server.store import participants, payroll
from server.store.payroll import Key, Payee
from server.visit.bonus import work_out

blueprint = Blueprint("paying", __name__)


@blueprint.get("/bonus.csv")
def bonus_file() -> ResponseReturnValue:
    given = request.args
    recruiter = given.get("recruiter", g.served.recruiters[0].name)
    try:
        terms = bonus.Terms(
            bonus.amount(given.get("each", ""), "The amount for each person"),
            bonus.amount(given.get("per_trial", ""), "The amount for each trial"),
            bonus.amount(given.get("screened_out", ""), "The amount for being screened out"),
            excluded_too="included_only" not in given,
            paid_too="paid_too" in given,
        )
        payees = _with_bonuses(recruiter, terms)
        lines = bonus.lines(payees, terms)
        if isinstance(g.served.recruiter(recruiter), Prolific):
            bonus.require_one_prolific_study(lines)
    except OedError as error:
        return scope.refused(f"There is no file. {error}", recruiting.page)
    if not lines:
        message = "Nobody who is still unpaid earns a bonus by these amounts."
        return scope.refused(message, recruiting.page, "warn")
    with current().db.write() as connection:
        earlier = [payee.key for payee in payees if payee.row.listed is not None]
        payroll.list_for_payment(connection, {p.key: cents for p, cents in lines}, earlier)
    attachment = scope.attachment("bonus.csv")
    return Response(bonus.bonus_file(lines), mimetype="text/csv", headers=attachment)


def _with_bonuses(recruiter: str, terms: bonus.Terms) -> list[Payee]:
    """The rule is run for whoever finished before it was written, or while it failed."""
    payees = _payees(recruiter)
    lacking = [
        (payee.alias, payee.row.visit)
        for payee in filter(terms.covers, payees)
        if payee.alias
        and g.served.at(payee.row.visit).has_bonus
        and payee.row.outcome == "completed"
        and payee.row.bonus is None
        and not (payee.row.paid_at and not payee.row.listed)  # Settled by hand.
    ]
    for alias, visit in lacking:
        with current().db.read() as connection:
            participant = participants.by_alias(connection, alias, visit)
        if participant:
            work_out(current(), participant, patient=True)
    # Again, since someone may have finished meanwhile whose own request is still running the rule.
    return _with_bonuses(recruiter, terms) if lacking else payees


def _payees(recruiter: str) -> list[Payee]:
    is_prolific = isinstance(g.served.recruiter(recruiter), Prolific)
    chosen = is_prolific and request.args.get("prolific_study")
    with current().db.read() as connection:
        return [
            payee
            for payee in payroll.payable(connection, g.study_id)
            if payee.row.recruiter == recruiter
            and (not chosen or bonus.prolific_study(payee) == chosen)
            and request.args.get("visit", "") in ("", str(payee.row.visit))
        ]


@blueprint.get("/payments")
def payments() -> str:
    g.pilot = False
    with scope.reading() as now:
        return scope.show("dashboard/parts/payments.html", now, pay=pay(now))


@blueprint.post("/payments")
def mark_paid() -> ResponseReturnValue:
    listed_at = request.form.get("listed_at", 0.0, type=float)
    with current().db.write() as connection:
        people = payroll.mark_paid(connection, g.served.id(), listed_at)
    if not people:
        return _done(
            "Nobody was marked: that file is paid, or a newer one has replaced it.", "warn"
        )
    return _done(f"Marked {count(people, 'participant')} as paid. Later files leave them out.")


@blueprint.post("/settlement")
def settle_by_hand() -> ResponseReturnValue:
    what, person = request.form.get("what", ""), request.form.get("person", -1, type=int)
    if what not in ("credit", "bonus") or not 0 <= person < 2**31:
        abort(400, "Say whose credit or bonus is settled.")
    with current().db.write() as connection:
        key = Key("erased" in request.form, person)
        settled = payroll.settle_by_hand(connection, g.served.id(), key, what)
    return _done(f"The {what} is marked as settled." if settled else f"No such {what} is open.")


@blueprint.post("/credit-retry")
def retry_credit() -> ResponseReturnValue:
    with current().db.write() as connection:
        people = payroll.retry_credit(connection, g.served.id())
    return _done(f"SONA will be asked again for {count(people, 'participant')}.")


def _done(message: str, tone: str = "good") -> ResponseReturnValue:
    current().scrubber.request()  # An erased person's id may just have been let go.
    return scope.done(message, scope.link("recruiting.page"), tone)
