"""How many people have made each visit, and who is awaited."""

from collections import Counter
from typing import Any, NamedTuple

from server.reporting.reading import Reading
from server.store import erasures, roster
from server.store.tables import IMPORTED


class VisitCounts(NamedTuple):
    number: int
    begun: int
    completed: int


def by_visit(now: Reading) -> list[VisitCounts]:
    """Erased people are counted as far as they got. Empty where there is one visit."""
    if not (later := now.entrance.study.flow.later_visits):
        return []
    begun, completed = Counter[int](), Counter[int]()
    for row in (*roster.census(now.connection, now.id), *erasures.census(now.connection, now.id)):
        if row.recruiter != IMPORTED:
            begun[row.visit] += row.n
            completed[row.visit] += row.n * (row.outcome == "completed")
    return [VisitCounts(n, begun[n], completed[n]) for n in range(1, len(later) + 2)]


def awaited(now: Reading, visit: int) -> dict[str | None, list[Any]]:
    """Those who could make this visit, by what `Window.missed` says of them now."""
    declared = now.study.flow.later_visits[visit - 2]
    found: dict[str | None, list[Any]] = {"too_early": [], None: [], "too_late": []}
    for row in roster.awaited(now.connection, now.id, visit):
        found[declared.window(row.ended_at).missed()].append(row)
    return found
