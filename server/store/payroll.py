"""What people are owed, whether they are still on record or have been erased."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import sqlalchemy as sa
from sqlalchemy import Connection

from server.store import erasures as erased_people
from server.store import log
from server.store.tables import IMPORTED, PAY, erasures, jobs, participants

_TABLES = {False: participants, True: erasures}
_SHARED = ("id", "recruiter", "recruiter_id", "recruiter_data", "outcome", "main_answered", "visit")


class Key(NamedTuple):
    erased: bool
    id: int


class Payee(NamedTuple):
    key: Key
    alias: str | None
    excluded: bool
    row: Any  # With the columns that both tables have.

    @property
    def prolific_study(self) -> str | None:
        return (self.row.recruiter_data or {}).get("STUDY_ID")


def _payees(connection: Connection, study_id: int, condition: Any) -> Iterator[Payee]:
    """`condition` makes a clause from a table's columns."""
    for erased, table in _TABLES.items():
        own = () if erased else table.c["alias", "excluded_reason"]
        query = sa.select(*table.c[*_SHARED, *PAY], *own).where(
            table.c.study_id == study_id, table.c.recruiter_id.is_not(None), condition(table.c)
        )
        for row in connection.execute(query.order_by(table.c.id)):
            alias, reason = (None, None) if erased else (row.alias, row.excluded_reason)
            yield Payee(Key(erased, row.id), alias, reason is not None, row)


def payable(connection: Connection, study_id: int) -> Iterator[Payee]:
    """Who completed or was screened out, whatever has since become of their answers."""
    outcomes = ("completed", "screened_out")
    return _payees(
        connection, study_id, lambda c: c.outcome.in_(outcomes) & (c.recruiter != IMPORTED)
    )


def awaiting_payment(connection: Connection, study_id: int) -> Iterator[Payee]:
    """Who is in a bonus file that has not been marked as paid."""
    return _payees(connection, study_id, lambda c: c.listed_at.is_not(None) & c.paid_at.is_(None))


def count_paid(connection: Connection, study_id: int) -> int:
    counts = (
        sa.select(sa.func.count(table.c.paid_at)).where(table.c.study_id == study_id)
        for table in _TABLES.values()
    )
    return sum(connection.execute(count).scalar_one() for count in counts)


def troubled(connection: Connection, study_id: int) -> list[Payee]:
    """Whose credit is not yet granted, or whose bonus the rule failed to give."""
    return list(_payees(connection, study_id, lambda c: (c.credit != "granted") | c.bonus_failed))


def _update(key: Key) -> sa.Update:
    table = _TABLES[key.erased]
    return table.update().where(table.c.id == key.id)


def _review(connection: Connection, study_id: int, new_failure: bool = False) -> None:
    """Keep a flag for the dashboard's first screen, which reads no table that grows."""
    job = jobs.update().where(jobs.c.study_id == study_id)
    if new_failure:
        connection.execute(job.values(pay_failing=True))
        return
    failures = (
        sa.exists().where(
            c.study_id == study_id, c.credit.not_in(["due", "granted"]) | c.bonus_failed
        )
        for c in (participants.c, erasures.c)
    )
    connection.execute(job.where(jobs.c.pay_failing).values(pay_failing=sa.or_(*failures)))


def keep_bonus(connection: Connection, participant_id: int, cents: int | None) -> int | None:
    """Store what the rule gave, or None if it failed. Returns the first amount ever stored."""
    column = participants.c
    bonus = sa.func.coalesce(column.bonus, sa.literal(cents, sa.Integer))
    kept = _update(Key(False, participant_id)).values(
        bonus=bonus, bonus_failed=bonus.is_(None) & column.paid_at.is_(None)
    )
    row = connection.execute(kept.returning(*column["study_id", "bonus", "bonus_failed"])).first()
    if row is None:
        return None
    _review(connection, row.study_id, row.bonus_failed)
    return row.bonus


def list_for_payment(
    connection: Connection, lines: Mapping[Key, int], replaced: Sequence[Key]
) -> None:
    """Remember a bonus file's cents for each person, in place of an earlier file's."""
    now = time.time()
    listings = dict.fromkeys(replaced) | dict(lines)
    for erased, table in _TABLES.items():
        rows = [
            {"person": key.id, "listed": cents, "listed_at": cents and now}
            for key, cents in listings.items()
            if key.erased == erased
        ]
        if rows:
            unpaid = (table.c.id == sa.bindparam("person")) & table.c.paid_at.is_(None)
            connection.execute(table.update().where(unpaid), rows)


def mark_paid(connection: Connection, study_id: int, listed_at: float) -> int:
    """Everyone in the file of that time. Returns how many they are."""
    people = 0
    for table in _TABLES.values():
        listed = table.update().where(
            table.c.study_id == study_id, table.c.listed_at == listed_at, table.c.paid_at.is_(None)
        )
        people += connection.execute(
            listed.values(paid_at=time.time(), bonus_failed=False)
        ).rowcount
    if people:
        log.record(connection, study_id, "paid", count=people)
        erased_people.forget_the_paid(connection, study_id)
        _review(connection, study_id)
    return people


def settle_by_hand(connection: Connection, study_id: int, key: Key, what: str) -> bool:
    """The experimenter has given someone's "credit" or "bonus" outside of oed."""
    column = _TABLES[key.erased].c
    this = _update(key).where(column.study_id == study_id)
    if what == "credit":
        change = this.where(column.credit != "granted").values(credit="granted")
    else:
        change = this.where(column.bonus_failed).values(bonus_failed=False, paid_at=time.time())
    if settled := bool(connection.execute(change).rowcount):
        log.record(connection, study_id, "settled", what=what)
        erased_people.forget_the_paid(connection, study_id)
        _review(connection, study_id)
    return settled


def claim_credit(
    connection: Connection, study_id: int, recruiter: str, visit: int, retry_seconds: float
) -> tuple[Key, str] | None:
    """One person who is owed credit, with their id. No other process picks them for a while."""
    now = time.time()
    for erased, table in _TABLES.items():
        # Either way, since the clock may have gone back.
        waited = sa.func.abs(sa.func.coalesce(table.c.credit_tried_at, 0) - now) >= retry_seconds
        owed = (table.c.credit == "due") & (table.c.visit == visit) & waited
        first = sa.select(sa.func.min(table.c.id)).where(
            table.c.study_id == study_id, table.c.recruiter == recruiter, owed
        )
        claim = table.update().where(table.c.id == first.correlate(None).scalar_subquery(), owed)
        claim = claim.values(credit_tried_at=now).returning(*table.c["id", "recruiter_id"])
        if row := connection.execute(claim).first():
            return Key(erased, row.id), row.recruiter_id
    return None


def settle_credit(connection: Connection, study_id: int, key: Key, result: str) -> None:
    due = _TABLES[key.erased].c.credit == "due"
    connection.execute(_update(key).where(due).values(credit=result))
    erased_people.forget_the_paid(connection, study_id)
    _review(connection, study_id, new_failure=result != "granted")


def retry_credit(connection: Connection, study_id: int) -> int:
    """Have SONA asked again for everyone whom it has not credited."""
    people = sum(
        connection.execute(
            table.update()
            .where(table.c.study_id == study_id, table.c.credit != "granted")
            .values(credit="due", credit_tried_at=None)
        ).rowcount
        for table in _TABLES.values()
    )
    _review(connection, study_id)
    return people
