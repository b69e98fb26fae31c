"""Answering and looking: what a participant does with their token."""

from dataclasses import replace
from typing import Any

from sqlalchemy import Connection

from oed.errors import ResponseError
from oed.flow import Answerable
from oed.model.feedback import FeedbackError
from oed.model.responses import Response
from oed.model.scored import converted, scored_parts
from oed.model.timed import without_time
from server.runtime.context import Context
from server.runtime.served import Served
from server.store import participants, stopping, trials
from server.store.participants import Participant
from server.store.trials import Trial
from server.visit import conditions, covariates, feedback, known, progress, steps
from server.visit.messages import Answer, State
from server.visit.state import erased_state, state_of
from server.web.errors import ApiError
from server.web.tokens import OWNER, Bearer


def look(context: Context, bearer: Bearer) -> State:
    """The participant's current state."""
    with context.db.read() as connection:
        if erased := known.erased_bearer(context, connection, bearer):
            return erased_state(bearer, erased)
        served, participant = progress.find(context, connection, bearer.alias, bearer.visit)
    return state_of(context, served, progress.resume(context, served, participant), bearer)


def answer(context: Context, bearer: Bearer, trial_id: int, body: Answer) -> State:
    """Answer a trial and get the next state, which is sent only after the commit."""
    with context.db.stepwise(writes=False) as connection:
        served, participant = progress.find(context, connection, bearer.alias, bearer.visit)
        current = participant.current
        if not (trial := current.trial if current.trial and current.trial.id == trial_id else None):
            _require_repeat(context, connection, participant, bearer, trial_id, body)
    try:
        if trial:
            alone = _takes_one_statement(served, current, trial)
            with context.db.stepwise() if alone else context.db.write() as connection:
                _record(context, connection, current, bearer, trial, body)
    except participants.Outrun:
        return answer(context, bearer, trial_id, body)  # This time the trial isn't pending.
    except FeedbackError as error:
        raise feedback.refusal(context, current, error) from error
    participant = progress.resume(context, served, participant)
    context.nudge()
    return state_of(context, served, participant, bearer)


def _takes_one_statement(served: Served, participant: Participant, trial: Trial) -> bool:
    """Whether `_record` will write only the response, as it does between two main trials."""
    if trial.phase != "main" or trial.number == 0 or participant.host:
        return False
    if participant.dropped_at is not None or conditions.is_due(served, participant):
        return False
    counted = replace(participant, main_answered=participant.main_answered + 1)
    return steps.after(served, counted, trial, None) == steps.Step("main", trial.number + 1)


def _record(
    context: Context,
    connection: Connection,
    participant: Participant,
    bearer: Bearer,
    trial: Trial,
    body: Answer,
) -> None:
    served = context.served_for(participant)
    progress.require_known_version(connection, served, participant, trial)
    space = steps.response_space(served, trial)
    response = _validated(served, trial, space, body)
    correct = steps.is_correct(served, trial, space, response)
    if trial.phase == "screening" and correct:
        correct = covariates.from_screening(connection, served, participant, response)
    told = feedback.draw(context, served, participant, trial, response)
    participant.answered += 1
    participant.main_answered += trial.phase == "main"
    participant.attention_answered += trial.phase == "attention"
    participant.failed_attention += trial.phase == "attention" and correct is False
    participant.failed_comprehension += trial.phase == "comprehension" and correct is False
    progress.advance(
        context,
        connection,
        served,
        participant,
        steps.after(served, participant, trial, correct),
        trial_id=trial.id,
        response=response,
        correct=correct,
        rt_ms=body.rt_ms,
        focus_lost=body.focus_lost,
        extra=_extra(space, body),
        author=bearer.author,
        feedback=told,
    )
    if (trial.phase, trial.number) == ("main", 0) and served.study.study_stop.participants:
        stopping.close_if_enough(connection, participant.study_id)


def _validated(served: Served, trial: Trial, space: Answerable, body: Answer) -> Any:
    value = body.response
    edited = trial.phase == "questionnaire" and trial.fingerprint != served.study.fingerprint
    try:
        if edited and isinstance(space, steps.Form) and isinstance(value, dict):
            # Their page may show the questions as they were, and what they wrote there is kept.
            asked = [question for question in space.questions if question.name in value]
            return value | steps.Form(asked).validate({q.name: value[q.name] for q in asked})
        if isinstance(space, Response):
            value = converted(space, value, lambda part, chosen: part.score(trial.design, chosen))
        if isinstance(space, Response) and space.limit:  # A late answer is a time-out.
            return without_time(space.validate(space.with_time(value, body.rt_ms)))[0]
        return space.validate(value)
    except ResponseError as error:
        raise ApiError(422, "invalid_response", str(error)[:1000]) from error


def _extra(space: Answerable, body: Answer) -> Any:
    """Where the response is a score, what was chosen is kept beside it."""
    if not any(scored_parts(space)):
        return body.extra
    others = body.extra if isinstance(body.extra, dict | None) else {"extra": body.extra}
    return (others or {}) | {"chosen": body.response}


def _require_repeat(
    context: Context,
    connection: Connection,
    participant: Participant,
    bearer: Bearer,
    trial_id: int,
    body: Answer,
) -> None:
    """Accept an answer to a trial that isn't pending only if it is the stored one again."""
    row = trials.with_response(connection, trial_id)
    if row is None:
        raise ApiError(404, "unknown_trial", f"There is no trial {trial_id}.")
    own = {each.id: each for each in (participant, *participant.tasks)}.get(row.participant_id)
    if own is None:
        raise ApiError(403, "not_your_trial", f"Trial {trial_id} is another participant's.")
    if row.response is None:
        raise ApiError(409, "ended", "This visit is over, so the answer was not stored.")
    served, trial = context.served_for(own), Trial(*row[: len(Trial._fields)])
    progress.require_known_version(connection, served, own, trial)
    space = steps.response_space(served, trial)
    same = _validated(served, trial, space, body) == row.response
    if any(scored_parts(space)):  # Or trying the other options would show which is right.
        same = isinstance(row.extra, dict) and row.extra.get("chosen") == body.response
    if bearer.author not in (OWNER, row.author) or not same:
        raise ApiError(409, "already_answered", f"Trial {trial_id} already has an answer.")
