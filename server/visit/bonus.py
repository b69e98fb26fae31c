"""Working out a person's bonus, once."""

import logging
from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import partial

import numpy as np
from sqlalchemy import Connection

from oed.errors import StudyError
from oed.flow import Pairs
from server.recruiters.money import in_cents
from server.runtime.context import Context
from server.runtime.deadline import Call, explain
from server.runtime.served import Served
from server.store import payroll, trials
from server.store.participants import Participant
from server.store.tables import IMPORTED

log = logging.getLogger(__name__)

# In deadlines for a trial: for a download, and for the last chance before an erasure.
PATIENCE = 5


def settle(
    context: Context, served: Served, participant: Participant, patient: bool = False
) -> None:
    """A rule that fails costs nobody their ending. It is tried again whenever it is needed."""
    if not served.has_bonus or participant.outcome != "completed":
        return
    if participant.bonus is None and participant.recruiter != IMPORTED:
        try:
            participant.bonus = work_out(context, participant, patient)
        except StudyError as error:
            log.error("%s: %s", served.name, error)


def work_out(context: Context, participant: Participant, patient: bool) -> int | None:
    """Run the rule, outside any transaction, and store its cents. None if they are gone."""
    with context.db.read() as connection:
        rules = list(_rules(context, connection, participant))
    deadline = context.settings.oed_trial_seconds * (PATIENCE if patient else 1)
    call = Call(lambda: sum(Decimal(repr(rule())) for rule in rules))
    failure = None
    if not call.finishes_within(deadline):
        call.interrupt()
        failure = f"`bonus` took over {deadline:g} s; OED_TRIAL_SECONDS sets the limit"
    elif call.error:
        failure = explain(call.error)
    cents = None if failure else in_cents(Decimal(call.value))
    with context.db.write() as connection:
        stored = payroll.keep_bonus(connection, participant.id, cents)
    if failure and stored is None:
        raise StudyError(f"For {participant.alias}, the study's {failure}.")
    return stored


def _rules(
    context: Context, connection: Connection, participant: Participant
) -> Iterator[Callable[[], float]]:
    """Each with its arguments. A battery's bonus is the sum of its tasks' and its own."""
    by_task: dict[str, Pairs] = {}
    for each in (*participant.tasks, participant):
        served, rows = context.served_for(each), trials.history(connection, each.id)
        pairs = [(row[0], row[1]) for row in rows]
        if each.task:
            by_task[served.task_name] = pairs
        feedback = [row[4] for row in rows] if served.study.has_feedback else None
        # Not the seed that their browser knows, from which they could tell which trial is paid.
        rng = np.random.default_rng(int(context.tokens.keyed_hash("bonus", each.occasion), 16))
        if served.flow.bonus:
            yield partial(served.flow.bonus_for, by_task if each.tasks else pairs, rng, feedback)
