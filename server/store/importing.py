"""Earlier data as a study's starting point."""

import time
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa

from oed import Record
from oed.errors import DataError
from oed.model.timed import without_time
from oed.tables.data import Records
from server.store import log, studies
from server.store.participants import new_alias
from server.store.tables import IMPORTED, participants, responses, trials

BATCH = 5000

Visit = tuple[str, int]  # A person's name in the file, and its number.


def _visit(record: Record) -> Visit:
    return record.participant, record.visit


def add(connection: sa.Connection, study: Any, records: Records) -> int:
    """Store the records in their order, and return how many people they come from."""
    totals = Counter(record.participant for record in records)
    _refuse_known(connection, study.id, totals)
    now = time.time()
    practice = Counter(_visit(record) for record in records for _ in record.unscored)
    ids = _add_people(connection, study.id, records, practice, now)
    seen: Counter[Visit] = Counter()
    for start in range(0, len(records), BATCH):
        scored = records[start : start + BATCH]
        batch = [(_visit(own), each) for own in scored for each in (*own.unscored, own)]
        rows = []
        for name, (_, design, _) in batch:
            number = seen[name] - practice[name]
            phase, number = ("main", number) if number >= 0 else ("practice", seen[name])
            place = {"participant_id": ids[name], "position": seen[name], "number": number}
            rows.append({**place, "phase": phase, "design": design})
            seen[name] += 1
        new = trials.insert().values(policy=IMPORTED, fingerprint=study.fingerprint, created_at=now)
        added = connection.execute(
            new.returning(*trials.c["participant_id", "position", "id"]), rows
        )
        trial_ids = {(person, position): trial for person, position, trial in added}
        answers = [
            {"trial_id": trial_ids[row["participant_id"], row["position"]]}
            | dict(zip(("response", "rt_ms"), without_time(record.response), strict=True))
            | {"feedback": record.feedback}
            for row, (_, record) in zip(rows, batch, strict=True)
        ]
        connection.execute(responses.insert().values(study_id=study.id, created_at=now), answers)
    log.record(connection, study.id, "imported", count=len(totals), responses=len(records))
    studies.revise(connection, study.id)
    return len(totals)


def _refuse_known(connection: sa.Connection, study_id: int, names: Counter[str]) -> None:
    """Nobody may count twice, as they would if a file, or this study's export, came in again."""
    query = sa.select(*participants.c["alias", "recruiter", "recruiter_id"])
    for alias, recruiter, given in connection.execute(
        query.where(participants.c.study_id == study_id)
    ).all():
        for name in (alias, given) if recruiter == IMPORTED else (alias,):
            if name in names:
                raise DataError(
                    f"This study already has the participant {name!r}. If that is someone else, "
                    "give them another name in the file."
                )


def _add_people(
    connection: sa.Connection,
    study_id: int,
    records: Records,
    practice: Counter[Visit],
    now: float,
) -> dict[Visit, int]:
    new = participants.insert().values(
        study_id=study_id,
        recruiter=IMPORTED,
        outcome="completed",
        joined_at=now,
        seen_at=now,
        ended_at=now,
    )
    aliases = defaultdict[str, str](new_alias)
    covariates = {_visit(record): record.covariates for record in records}
    rows = [
        {
            "alias": aliases[name],
            "recruiter_id": name,
            "visit": visit,
            "covariates": covariates[name, visit],
            "defaulted": records.defaulted.get((name, visit)) or None,
            "answered": count + practice[name, visit],
            "main_answered": count,
        }
        for (name, visit), count in Counter(map(_visit, records)).items()
    ]
    added = connection.execute(new.returning(*participants.c["recruiter_id", "visit", "id"]), rows)
    return {(row.recruiter_id, row.visit): row.id for row in added}
