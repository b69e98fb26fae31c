"""The tidy table of responses, which is also a data file."""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

from oed.hiding import scored
from oed.model.covariates import Covariate
from server.exports.columns import Column, csv_text, table
from server.reporting.reading import Reading, iso_time
from server.store import exporting
from server.store.roster import Trial

VISIT = "Which of the person's visits this is, from 1."


class Line(NamedTuple):
    alias: str
    recruiter_id: str
    visit: int
    covariates: dict[str, Any] | None
    included: bool
    trial: Trial
    item: str | None
    response: Any
    first: bool  # Of the lines that share this trial.


def trials_csv(reading: Reading, identified: bool) -> Iterator[str]:
    return csv_text(table(trial_columns(reading, identified), _lines(reading)))


def _lines(reading: Reading) -> Iterator[Line]:
    for row in exporting.answered_trials(reading.connection, reading.id):
        response = row[-1].response
        if isinstance(response, dict):
            items: list[tuple[str | None, Any]] = list(by_item(response))
            for position, (item, answer) in enumerate(items or [(None, None)]):
                yield Line(*row, item, answer, position == 0)
        else:
            yield Line(*row, None, response, True)


def by_item(answers: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    """The items of a form's question are named QUESTION.ITEM."""
    for name, answer in answers.items():
        if isinstance(answer, dict):
            yield from ((f"{name}.{item}", each) for item, each in by_item(answer))
        else:
            yield name, answer


def trial_columns(reading: Reading, identified: bool) -> list[Column]:
    fields = reading.study.fields
    before = [
        Column("participant", "A random name for the person.", lambda line: line.alias),
        *[Column("visit", VISIT, lambda line: line.visit)] * reading.has_visits,
        Column(
            "trial",
            "The trial's place among the visit's trials of every phase, from 1.",
            lambda line: line.trial.position + 1,
        ),
        Column(
            "phase",
            "screening, comprehension, practice, main, attention, break or questionnaire. "
            "Only main counts towards the posterior.",
            lambda line: line.trial.phase,
        ),
        Column(
            "included",
            "false if the person is excluded or has withdrawn, or the response is impossible. "
            "Empty for a new response that the worker has yet to judge.",
            lambda line: (
                line.included and reading.is_included(line.trial.phase, line.trial.response_id)
            ),
        ),
    ]
    after = [
        Column(
            "item",
            "The item or question, where one trial asks several things and has a row for each.",
            lambda line: line.item,
        ),
        Column("response", "The answer, by its name or value.", lambda line: line.response),
        Column(
            "rt_ms",
            "Milliseconds from the stimulus to the whole trial's answer, timed in the browser. "
            "For a timed response, to the choice; empty if a reload or a hidden tab spoiled it.",
            lambda line: line.trial.rt_ms,
        ),
        Column(
            "focus_lost",
            "How many times the page lost focus during the trial.",
            lambda line: line.trial.focus_lost,
        ),
        Column(
            "check_passed", "For checks: whether it was right.", lambda line: line.trial.correct
        ),
        Column(
            "impossible",
            "true if every model gives this response probability 0. Empty until the worker has "
            "judged it, as while a model is failing.",
            lambda line: reading.is_impossible(line.trial.phase, line.trial.response_id),
        ),
        Column(
            "eig",
            "The design's expected information gain when it was chosen, in nats.",
            lambda line: line.trial.eig,
        ),
        Column(
            "policy",
            "What chose the design: eig, top, random, fixed, staircase, fallback or import.",
            lambda line: line.trial.policy,
        ),
        Column("snapshot", "The posterior that it came from.", lambda line: line.trial.snapshot_id),
        Column(
            "fingerprint",
            "The version of the study's file and, after a dot, of oed's methods.",
            lambda line: line.trial.fingerprint,
        ),
        Column(
            "shown_at", "When it was handed out (UTC).", lambda line: iso_time(line.trial.shown_at)
        ),
        Column(
            "answered_at",
            "When the answer was stored (UTC). Rows are in this order.",
            lambda line: iso_time(line.trial.answered_at),
        ),
        Column(
            "extra",
            "JSON from the page, on the trial's first row: the `order` of shuffled options or "
            "items, the `orders` within a form or within items, or a presenter's own data.",
            lambda line: line.trial.extra if line.first else None,
        ),
        Column(
            "item_position",
            "Where items were shuffled: this one's place on the page, from 1.",
            _item_position,
        ),
        Column(
            "first_option",
            "Where options were shuffled: the one that was on the left, or at the top.",
            _first_option,
        ),
    ]
    after.append(
        Column(
            "probability",
            "The probability that this design was assigned, where chance had a part.",
            lambda line: line.trial.probability,
        )
    )
    if not reading.battery and any(scored(reading.study)):
        meaning = "The option that was chosen, where the response is its score."
        after.append(Column("chosen", meaning, _chosen))
    if reading.study.has_feedback:
        meaning = "What the person was told after the response."
        after.append(Column("feedback", meaning, lambda line: line.trial.feedback))
    if identified:
        after.append(Column("recruiter_id", "The recruiter's id.", lambda x: x.recruiter_id))
    covariates = reading.study.covariates
    taken = {name.casefold() for name in (*fields, *covariates)}
    before, after = (
        [c._replace(name=f"oed_{c.name}") if c.name in taken else c for c in columns]
        for columns in (before, after)
    )
    about = [
        Column(name, covariate_meaning(each), partial(covariate_value, name))
        for name, each in covariates.items()
    ]
    return [*before, *about, *map(_field, fields), *after]


def covariate_meaning(covariate: Covariate) -> str:
    kind = "The condition that they were assigned" if covariate.assigned else "A covariate"
    return f"{kind}: {covariate}."


def covariate_value(name: str, row: Any) -> object:
    return (row.covariates or {}).get(name)


def _chosen(line: Line) -> Any:
    chosen = line.trial.extra.get("chosen") if isinstance(line.trial.extra, dict) else None
    return chosen.get(line.item) if isinstance(chosen, dict) else chosen


def _first_option(line: Line) -> Any:
    extra = line.trial.extra if isinstance(line.trial.extra, dict) else {}
    orders = extra.get("orders") if line.item else {None: extra.get("order")}
    order = orders.get(line.item) if isinstance(orders, dict) else None
    return order[0] if isinstance(order, list) and order else None


def _item_position(line: Line) -> int | None:
    extra = line.trial.extra
    if line.item is None or not isinstance(extra, dict):
        return None
    inner = extra.get("orders")
    orders = [("", extra.get("order"))]
    if isinstance(inner, dict):
        orders += [(f"{name}.", order) for name, order in inner.items()]
    for question, order in orders:
        names = [f"{question}{item}" for item in order] if isinstance(order, list) else []
        if line.item in names:
            return names.index(line.item) + 1
    return None


def _field(name: str) -> Column:
    return Column(name, "A field of the design.", lambda line: line.trial.design.get(name))
