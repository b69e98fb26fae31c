"""The tables. Times are seconds since 1970 (UTC)."""

import json
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, Double, Index, Integer, Table, Text, UniqueConstraint

IMPORTED = "import"  # The recruiter, and the policy, of data that came from a file.


class Json(sa.TypeDecorator[Any]):
    """JSON kept as text, because SQLite converts numbers in a column declared as JSON."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str | None:
        return None if value is None else json.dumps(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return None if value is None else json.loads(value)


metadata = sa.MetaData(
    naming_convention={
        "ix": "%(table_name)s_%(column_0_N_name)s",
        "uq": "%(table_name)s_%(column_0_N_name)s_key",
        "fk": "%(table_name)s_%(column_0_name)s_fkey",
        "pk": "%(table_name)s_pkey",
    }
)


def _belongs_to(table: str, name: str, **options: Any) -> Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return Column(name, Integer, key, nullable=False, **options)


def _study_id() -> Column[int]:
    """No foreign key: checking one would lock the study's row for every join and answer."""
    return Column("study_id", Integer, nullable=False)


def _counter(name: str) -> Column[int]:
    return Column(name, Integer, nullable=False, server_default="0")


def _flag(name: str) -> Column[bool]:
    return Column(name, Boolean, nullable=False, server_default=sa.false())


def _visit() -> Column[int]:
    return Column("visit", Integer, nullable=False, server_default="1")


def _pay() -> list[Column[Any]]:
    """What a person has earned. It passes whole from `participants` to `erasures`."""
    return [
        Column("completion_code", Text),
        Column("credit", Text),  # Credit granted by the server: due, granted, or why it failed.
        Column("credit_tried_at", Double),
        Column("bonus", Integer),  # In cents, by the study's rule. Written once.
        _flag("bonus_failed"),  # The rule has raised for them, and has not yet given an amount.
        Column("listed", Integer),  # Their cents in the last bonus file that had them as unpaid.
        Column("listed_at", Double),
        Column("paid_at", Double),  # When that file was marked as paid.
    ]


PAY = [column.name for column in _pay()]

# A study has two rows, live and pilot, which share nothing but their name. So has a battery, and
# each of its tasks.
studies = Table(
    "studies",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("name", Text, nullable=False),
    Column("pilot", Boolean, nullable=False),
    Column("state", Text, nullable=False, server_default="open"),  # open, paused or closed
    Column("cap", Integer),
    Column("declared_cap", Integer),  # The file's cap; `cap` follows it when it changes.
    Column("stop_reason", Text),  # Set by the stopping rule, and cleared by the experimenter alone.
    Column("declared_rule", Text),  # The file's stopping rule. A changed one starts afresh.
    _flag("rule_met"),  # It has closed the study, which it does once.
    Column("participant_limit", Integer),  # The rule's number of participants, until it is reached.
    Column("fingerprint", Text, nullable=False),
    Column("snapshot_id", Integer),  # The latest snapshot.
    Column("snapshot_revision", Integer, nullable=False, server_default="-1"),
    Column("created_at", Double, nullable=False),
    _counter("places_taken"),  # Under the cap.
    _counter("sample_size"),  # Under the limit: who has answered a main trial, or still may.
    # The revision is the sum of these three and of the tallies' responses. None ever falls.
    _counter("arrivals"),  # First main trials handed out.
    _counter("edits"),  # Exclusions, erasures, imports and model edits: read everything again.
    _counter("movements"),  # Joins, drop-outs and returns, which change no stored response.
    _flag("battery"),  # It has no posterior: its tasks have.
    Column("cells", Json),  # How many places each cell of the assigned conditions holds.
    UniqueConstraint("name", "pilot"),
)

# Counters that many requests raise at once, spread over rows so that none waits for another.
tallies = Table(
    "tallies",
    metadata,
    _belongs_to("studies", "study_id", primary_key=True),
    Column("shard", Integer, primary_key=True, autoincrement=False),
    _counter("responses"),  # Of every phase; not lowered by an erasure.
    _counter("visits"),
    _counter("declines"),
)

# Each version of a study's file that was served.
versions = Table(
    "versions",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("studies", "study_id", index=True),
    Column("fingerprint", Text, nullable=False),
    Column("declaration", Json, nullable=False),  # models, fields, trials, policy
    Column("responses", Integer, nullable=False),  # How many were stored when it took over.
    Column("created_at", Double, nullable=False),
)

# What the experimenter did. Never holds a participant's id, alias or answers.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("studies", "study_id", index=True),
    Column("kind", Text, nullable=False),
    Column("detail", Json),
    Column("created_at", Double, nullable=False),
)

consents = Table(
    "consents",
    metadata,
    Column("id", Text, primary_key=True),  # A hash of the text.
    Column("text", Text, nullable=False),
)

# A row for each visit of a person. A visit to a battery has one in the battery, with the consent,
# the ending and the pay, and one in each task that was begun. All of these share the alias.
participants = Table(
    "participants",
    metadata,
    Column("id", Integer, primary_key=True),
    _study_id(),
    Column("alias", Text, nullable=False),  # Random; their name in exports.
    Column("recruiter", Text, nullable=False),  # IMPORTED for imported data.
    Column("recruiter_id", Text, nullable=False),
    Column("recruiter_data", Json),  # Link parameters that identify, such as SESSION_ID.
    Column("parameters", Json),  # The other link parameters, such as site.
    Column("resume_hash", Text),
    Column("consent_id", Text),
    Column("joined_at", Double, nullable=False),  # Also the time of consent.
    Column("seen_at", Double, nullable=False),
    # The phase reached; it stays as it was when the participant ends.
    Column("phase", Text, nullable=False, server_default="main"),
    # How the visit ended: completed, failed_checks, screened_out, or withdrawn before its end.
    Column("outcome", Text),  # Null while active, and then never changed.
    Column("ended_at", Double),
    Column("withdrawn_at", Double),  # They took their answers back, before or after the end.
    Column("dropped_at", Double),  # Silent past the expiry; cleared if they come back.
    *_pay(),
    Column("excluded_reason", Text),
    Column("excluded_at", Double),
    _counter("answered"),  # Responses of every phase.
    _counter("main_answered"),
    _counter("attention_answered"),
    _counter("failed_comprehension"),
    _counter("failed_attention"),
    _visit(),
    Column("task", Integer),  # In a task of a battery: its place in this person's order, from 1.
    Column("covariates", Json),  # By name, with the conditions that were assigned.
    Column("defaulted", Json),  # The names of those for which the declared default stands in.
    Column("cell", Text),  # What this study assigned, as a key of `studies.cells`.
    Column("cell_probability", Double),
    UniqueConstraint("alias", "visit", "study_id"),
    UniqueConstraint("study_id", "recruiter", "recruiter_id", "visit"),
    sqlite_autoincrement=True,
)
Index(
    "participants_active",
    participants.c.study_id,
    sqlite_where=participants.c.outcome.is_(None) & participants.c.dropped_at.is_(None),
    postgresql_where=participants.c.outcome.is_(None) & participants.c.dropped_at.is_(None),
)

WITHDRAWN = participants.c.withdrawn_at.is_not(None) | participants.c.outcome.is_not_distinct_from(
    "withdrawn"
)
# Whose main responses count towards the posterior.
INCLUDED = participants.c.excluded_reason.is_(None) & ~WITHDRAWN

# What is left of an erased person: enough that they are paid, and neither take part nor are paid
# twice. It has no alias, so nothing ties it to their answers in an earlier export.
erasures = Table(
    "erasures",
    metadata,
    Column("id", Integer, primary_key=True),
    _study_id(),
    Column("id_hash", Text, nullable=False),  # Keyed with SECRET_KEY, as the next one's values are.
    Column("submission", Json),  # Such as {"SESSION_ID": hash}.
    Column("resume_hash", Text),
    Column("recruiter", Text, nullable=False),
    Column("outcome", Text, nullable=False),
    Column("phase", Text, nullable=False),
    _counter("main_answered"),
    # These two are kept only while a bonus or a credit is owed.
    Column("recruiter_id", Text),
    Column("recruiter_data", Json),
    *_pay(),
    _visit(),
    UniqueConstraint("study_id", "id_hash", "visit"),
)

# Everything that is put to a participant is a trial. Questions have the design {}.
trials = Table(
    "trials",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("participants", "participant_id"),
    Column("position", Integer, nullable=False),  # From 0, over every phase.
    # screening, comprehension, practice, main, attention or questionnaire
    Column("phase", Text, nullable=False),
    _counter("number"),  # From 0, within the phase.
    Column("design", Json, nullable=False),
    Column("eig", Double),
    Column("policy", Text),  # Main trials only: the study's policy, fallback or import.
    Column("snapshot_id", Integer),
    Column("fingerprint", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("probability", Double),  # Of this design, where chance had a part in assigning it.
    UniqueConstraint("participant_id", "position"),
    sqlite_autoincrement=True,
)

# Appended, never changed. The order of the ids is the order in which beliefs fold them.
responses = Table(
    "responses",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("trials", "trial_id", unique=True),
    _study_id(),
    Column("response", Json, nullable=False),  # For questions, {name: answer}.
    Column("correct", Boolean),  # Checks only.
    Column("rt_ms", Double),
    Column("focus_lost", Integer),  # How many times the page lost focus.
    Column("extra", Json),  # From the presenter, such as training answers.
    Column("author", Text),  # Which of the participant's browsers sent it.
    Column("created_at", Double, nullable=False),
    Column("feedback", Json),  # What they were told after it.
    Index(None, "study_id", "id"),
    sqlite_autoincrement=True,
)

# Only under `max_exposure`. Like a study's arrivals, these counts never go down.
exposures = Table(
    "exposures",
    metadata,
    Column("study_id", Integer, primary_key=True),
    Column("digest", Text, primary_key=True),  # A design may be too long for an index.
    Column("design", Json, nullable=False),
    Column("people", Integer, nullable=False),
)

# Every snapshot keeps its row, for audit. An old one loses `summary`, and `plan`, `fallback`
# and `start` once nobody who started from it is unfinished.
snapshots = Table(
    "snapshots",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("studies", "study_id", index=True),
    Column("revision", Integer, nullable=False),
    Column("arrivals", Integer, nullable=False),  # The study's arrivals when it was read.
    Column("responses", Integer, nullable=False),  # Included main responses at that time.
    Column("fingerprint", Text, nullable=False),
    Column("models", Json),  # {name: probability}
    Column("plan", Json),  # [[design, eig, policy], ...]
    Column("fallback", Json),
    Column("start", sa.LargeBinary),
    Column("summary", Json),
    Column("impossible", Json),  # Ids of responses that every model calls impossible.
    # Likewise, as found earlier, of responses that this snapshot did not judge.
    Column("impossible_earlier", Json),
    Column("last_response_id", Integer),  # The highest that it read, of any phase.
    Column("seconds", Double),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

# How the worker is doing with each study.
jobs = Table(
    "jobs",
    metadata,
    _belongs_to("studies", "study_id", primary_key=True),
    Column("due_at", Double, nullable=False, server_default="0"),  # No nudge before this.
    Column("started_at", Double),
    Column("finished_at", Double),
    _counter("runs"),
    _flag("failing"),  # The last run failed.
    Column("error", Text),  # The worker's last error.
    Column("error_at", Double),
    Column("trial_error", Text),  # The last failure to choose a person's next trial.
    Column("trial_error_at", Double),
    _flag("falling_back"),  # No trial has been chosen since that failure.
    _flag("pay_failing"),  # SONA has refused someone, or the bonus rule has failed for someone.
)

# Dashboard sessions that were ended by Sign out, each as a hash of its random token.
sign_outs = Table("sign_outs", metadata, Column("id", Text, primary_key=True))

# The health check writes here, and deletes what it wrote.
probes = Table("probes", metadata, Column("filler", sa.LargeBinary))

# Caches that the worker fills for the dashboard.
overviews = Table(
    "overviews",
    metadata,
    _belongs_to("studies", "study_id", primary_key=True),
    Column("revision", Integer, nullable=False),
    Column("unfinished", Boolean, nullable=False),  # Work is left for when the worker is idle.
    Column("data", Json, nullable=False),
)

estimates = Table(
    "estimates",
    metadata,
    _belongs_to("participants", "participant_id", primary_key=True),
    Column("data", Json, nullable=False),
)


def _moment(name: str) -> Column[float]:
    return Column(name, Double, nullable=False, server_default="0")


# A study on Prolific that is kept in step with one of ours. Sums are in cents.
prolific_links = Table(
    "prolific_links",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("studies", "study_id"),
    Column("prolific_id", Text, nullable=False, unique=True),
    Column("recruiter", Text, nullable=False),
    _visit(),
    Column("budget", Integer),  # For all of its places. Null unless the experimenter confirmed it.
    Column("wave", Integer),
    Column("theirs", Json, nullable=False),  # What Prolific last said of it.
    Column("seen_at", Double, nullable=False),
    Column("place_cost", Double, nullable=False),  # With fees and VAT.
    Column("counts", Json),  # Of its submissions by status, when they were listed.
    _moment("listed_at"),
    Column("signing_keys", Json),  # Public ones.
    _moment("keys_at"),
    _flag("paused_by_us"),
    Column("awaited", Json),  # By study, the revision that holds the whole of the last wave.
    Column("availability", Text),  # Ours, at the last look.
    Column("standing", Text),  # Why nothing more was done then.
    Column("error", Text),
    _counter("failures"),  # In a row.
    _moment("due_at"),
    Column("holder", Text, nullable=False, server_default=""),  # Random for each look.
    _moment("held_until"),
    sqlite_autoincrement=True,
)

submissions = Table(
    "submissions",
    metadata,
    _belongs_to("prolific_links", "link_id", primary_key=True),
    Column("session_hash", Text, primary_key=True),  # Both are keyed, as in `erasures`.
    Column("id_hash", Text, nullable=False, index=True),
    Column("status", Text, nullable=False),
    Column("stranger", Text),  # The id of someone who submitted there, and never joined here.
)

# Written before each call is sent. With neither status nor error, no reply was recorded.
prolific_calls = Table(
    "prolific_calls",
    metadata,
    Column("id", Integer, primary_key=True),
    _belongs_to("studies", "study_id"),
    Column("method", Text, nullable=False),
    Column("path", Text, nullable=False),
    Column("body", Json),
    Column("status", Integer),
    Column("error", Text),
    Column("first_at", Double, nullable=False),
    Column("last_at", Double, nullable=False),
    Column("times", Integer, nullable=False),
    sqlite_autoincrement=True,
)

# Keyed hashes of signed links that were checked within their two minutes.
prolific_tickets = Table(
    "prolific_tickets",
    metadata,
    Column("id", Text, primary_key=True),
    Column("created_at", Double, nullable=False, index=True),
)
