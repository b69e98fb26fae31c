"""The way from arrival to completion, and where people left it."""

from collections import Counter
from typing import NamedTuple

from server.reporting.reading import Reading
from server.store import erasures, roster
from server.store.tables import IMPORTED

_CHECKS = ("screening", "comprehension")


class Funnel(NamedTuple):
    steps: dict[str, int]  # Erased people are counted as far as they got.
    others: dict[str, int]
    exclusions: Counter[str]
    withdrew_after_completing: int
    joined: int


def funnel(now: Reading) -> Funnel:
    """Of first visits, so that each person counts once."""
    present, erased = (
        [row for row in census(now.connection, now.id) if row.visit == 1]
        for census in (roster.census, erasures.census)
    )
    rows = [row for row in (*present, *erased) if row.recruiter != IMPORTED]
    joined = sum(row.n for row in rows)
    # Clients other than our page may join without announcing a visit.
    steps = {"Arrived": max(now.status.visits, joined + now.status.declines), "Consented": joined}
    if now.entrance is not now:
        steps = {"Began the task": joined}
    if any(getattr(now.study.flow, phase) for phase in _CHECKS):
        steps["Passed the checks"] = sum(row.n for row in rows if row.phase not in _CHECKS)
    steps["Answered a main trial"] = sum(row.n for row in rows if row.answered)
    steps["Completed"] = sum(row.n for row in rows if row.outcome == "completed")

    others = Counter({"declined": now.status.declines})
    exclusions: Counter[str] = Counter()
    for row in present:
        status = roster.status(row.outcome, row.dropped, row.withdrawn)
        if row.recruiter == IMPORTED:
            others["imported"] += row.n
        elif status != "completed":
            others[status] += row.n
        if row.excluded_reason is not None:
            exclusions[row.excluded_reason] += row.n
    others["erased"] = sum(row.n for row in erased)
    others["excluded"] = exclusions.total()
    late = sum(row.n for row in present if row.withdrawn and row.outcome == "completed")
    return Funnel(steps, +others, exclusions, late, joined)
