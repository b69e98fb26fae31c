"""How many people have been handed each design, in a study with `max_exposure`."""

import hashlib
import json
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection

from server.store.database import upsert
from server.store.tables import IMPORTED, exposures, participants, studies, trials

Design = dict[str, Any]


def started(connection: Connection, study_id: int) -> int:
    """How many people have come to their first main trial."""
    query = sa.select(studies.c.arrivals).where(studies.c.id == study_id)
    return connection.execute(query).scalar_one()


def full(connection: Connection, study_id: int, limit: int) -> list[Design]:
    query = sa.select(exposures.c.design).where(
        exposures.c.study_id == study_id, exposures.c.people >= limit
    )
    return list(connection.scalars(query))


def claim(connection: Connection, study_id: int, design: Design, limit: int) -> bool:
    """Count one more person, unless others have just taken the last places. It is one statement."""
    claiming = (
        upsert(exposures)
        .values(_row(study_id, design, 1))
        .on_conflict_do_update(
            index_elements=["study_id", "digest"],
            set_={"people": exposures.c.people + 1},
            where=exposures.c.people < limit,
        )
    )
    return connection.execute(claiming.returning(exposures.c.people)).first() is not None


def recount(connection: Connection, study_id: int) -> None:
    """For a cap that is declared once a study is under way. No count goes down."""
    query = (
        sa.select(trials.c.design, sa.func.count(trials.c.participant_id.distinct()))
        .join(participants)
        .where(participants.c.study_id == study_id, trials.c.phase == "main")
        .where(participants.c.recruiter != IMPORTED)
        .group_by(trials.c.design)
    )
    for design, people in connection.execute(query).all():
        counted = upsert(exposures).values(_row(study_id, design, people))
        connection.execute(
            counted.on_conflict_do_update(
                index_elements=["study_id", "digest"],
                set_={"people": people},
                where=exposures.c.people < people,
            )
        )


def _row(study_id: int, design: Design, people: int) -> dict[str, Any]:
    digest = hashlib.sha256(json.dumps(design, sort_keys=True).encode()).hexdigest()
    return {"study_id": study_id, "digest": digest, "design": design, "people": people}
