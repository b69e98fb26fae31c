"""The ways in which the hidden-groups panel sorts people."""

import json
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection

from server.runtime.served import ORDER
from server.store import overviews
from server.store.tables import IMPORTED

Labels = dict[str, dict[str, str]]  # By grouping, then person.


def add_labels(
    labels: Labels, connection: Connection, study_id: int, aliases: Sequence[str]
) -> None:
    for person in overviews.origins(connection, study_id, aliases):
        for grouping, label in _labels(person).items():
            labels.setdefault(grouping, {}).setdefault(person.alias, label)


def _labels(person: Any) -> dict[str, str]:
    labels = {"recruiter": person.recruiter}
    if person.recruiter != IMPORTED:  # The day of an import says nothing of its people.
        labels["day"] = datetime.fromtimestamp(person.joined_at, UTC).date().isoformat()
    labels |= {name: str(value) for name, value in json.loads(person.cell or "{}").items()}
    if order := (person.covariates or {}).get(ORDER):
        labels[ORDER] = ", ".join(order)
    links = (person.parameters or {}).items()
    return labels | {f"link.{name}": str(value) for name, value in links}
