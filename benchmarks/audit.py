"""Comparing a deployment's database with what its participants were told."""

import json
import subprocess
from typing import Any

import psycopg

from benchmarks.browsers import Tally
from tests.fixtures.servers import BIN, Deployment


def rows(deployment: Deployment, query: str) -> list[Any]:
    with psycopg.connect(deployment.database_url, autocommit=True) as connection:
        return connection.execute(query).fetchall()


def scalar(deployment: Deployment, query: str) -> Any:
    return rows(deployment, query)[0][0]


def audit_rows(deployment: Deployment, tally: Tally) -> None:
    """Browsers retry until they are acknowledged, so the two must agree exactly."""
    stored = rows(deployment, "SELECT trial_id, response FROM responses")
    assert sorted((trial, json.loads(text)) for trial, text in stored) == sorted(
        tally.acknowledged.items()
    ), "the stored answers are not the acknowledged ones"
    people = scalar(deployment, "SELECT count(*) FROM participants")
    assert people == len(tally.seconds["join"]), "someone was lost or doubled"


def audit_posterior(deployment: Deployment, study: str) -> float:
    """Wait for the worker, and compare with `oed analyze` on the export. Returns the difference."""
    live = deployment.summary(study, seconds=300)
    export = deployment.folder / f"{study}.csv"
    export.write_bytes(deployment.get(f"/api/v1/studies/{study}/export.csv"))
    command = [BIN / "oed", "analyze", study, export, "--json"]
    again = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert live["responses"] == live["responses_used"] == again["responses"]
    differences = [
        abs(again[key][model] - value)
        for key in ("models", "log_evidence")
        for model, value in live[key].items()
        if value is not None
    ]
    assert max(differences) < 1e-9, (live["models"], again["models"], max(differences))
    return max(differences)
