"""Where paying a study's participants stands."""

from collections import defaultdict
from typing import NamedTuple

from server.reporting.reading import Reading
from server.store import erasures, payroll
from server.store.payroll import Payee
from server.store.tables import IMPORTED


class Listing(NamedTuple):
    """A bonus file that was downloaded, and has not been marked as paid."""

    listed_at: float
    payees: list[Payee]

    @property
    def cents(self) -> int:
        return sum(payee.row.listed for payee in self.payees)


class Pay(NamedTuple):
    listings: list[Listing]
    troubled: list[Payee]
    paid: int
    erased_waiting: int  # Erased people whose id is kept until they are paid.
    erased_unlisted: int  # Completed, were owed nothing when erased, and can be in no file.


def pay(now: Reading) -> Pay:
    listed = defaultdict(list)
    for payee in payroll.awaiting_payment(now.connection, now.id):
        listed[payee.row.listed_at].append(payee)
    erased = [row for row in erasures.census(now.connection, now.id) if row.recruiter != IMPORTED]
    gone = [row for row in erased if not row.id_kept]
    return Pay(
        [Listing(*each) for each in sorted(listed.items())],
        payroll.troubled(now.connection, now.id),
        payroll.count_paid(now.connection, now.id),
        sum(row.n for row in erased if row.id_kept),
        sum(row.n for row in gone if row.outcome == "completed" and not row.paid),
    )
