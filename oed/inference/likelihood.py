"""The likelihood of answered trials. Every posterior gets it from here.

It is sequential: each trial's prediction may depend on a state that the earlier ones left. A model
without memory is the fast case, in which trials may be reordered, merged and pooled.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple, Self

import numpy as np

from oed.caching import cached
from oed.errors import ResponseError
from oed.model.declaration import Declaration
from oed.model.designs import Design, Designs, Key
from oed.model.feedback import NONE_GIVEN, checked
from oed.model.memory import State
from oed.model.models import Draws, Model
from oed.model.parameters import Values
from oed.model.predictions import Predictions
from oed.model.responses import Codes
from oed.numerics import CHUNK, Array, chunks


class _Triple(NamedTuple):
    participant: str
    design: Design
    response: Any


class Record(_Triple):
    """One answered trial. It unpacks as (participant, design, response); the rest is by name."""

    feedback: Any = None
    # The trials just before it that moved a model's state but are no evidence, such as practice.
    unscored: tuple["Record", ...] = ()
    covariates: Mapping[str, Any] | None = None
    visit: int = 1

    def __new__(
        cls,
        participant: str,
        design: Design,
        response: Any,
        feedback: Any = None,
        unscored: Sequence["Record"] = (),
        covariates: Mapping[str, Any] | None = None,
        visit: int = 1,
    ) -> Self:
        record = tuple.__new__(cls, (participant, design, response))
        if feedback is not None or unscored:
            record.feedback, record.unscored = feedback, tuple(unscored)
        if covariates or visit != 1:
            record.covariates, record.visit = covariates or None, visit
        return record

    def __eq__(self, other: object) -> bool:
        return tuple.__eq__(self, other) is True and _rest(self) == _rest(other)

    def __ne__(self, other: object) -> bool:
        return not self == other


def _rest(record: object) -> tuple[Any, ...]:
    own = record if isinstance(record, Record) else Record
    return own.feedback, own.unscored, own.covariates, own.visit


class Answer(NamedTuple):
    key: Key
    codes: Codes
    feedback: Any = None
    # As in a record, and with any that the analysis leaves out.
    unscored: tuple["Answer", ...] = ()
    # The values of the study's `read_covariates`.
    about: Key = ()
    visit: int = 1


History = tuple[Answer, ...]


def answer(
    study: Declaration, design: Mapping[str, Any], response: Any, feedback: Any = None
) -> Answer:
    key, space = study.key(design), study.response_for(design)
    codes = space.encode(response)
    if feedback is not None:
        feedback = None if feedback is NONE_GIVEN else checked(feedback)
    elif study.feedback and study.reads_feedback:
        feedback = study.feedback.implied(study.design(design), space.decode(codes))
    elif study.reads_feedback:
        raise ResponseError("the feedback is missing, and a model's `update` takes it")
    return Answer(key, codes, feedback, (), study.about)


def answer_of(study: Declaration, record: Sequence[Any]) -> Answer:
    """From a `Record`, or a plain triple."""
    feedback, unscored, covariates, visit = _rest(record)
    study = study.given(covariates) if study.read_covariates else study
    given = answer(study, record[1], record[2], feedback)
    if unscored:
        given = given._replace(unscored=tuple(answer_of(study, each) for each in unscored))
    return given if visit == 1 else given._replace(visit=study.visit(visit))


def whose(study: Declaration, history: History) -> Declaration:
    """The study as it is for this person. Their priors read the covariates of their first visit."""
    if not history or not (study.read_covariates or study.drift):
        return study
    return study.for_person(history[0].about, max(given.visit for given in history))


def scoring_only(study: Declaration, history: History, positions: Iterable[int]) -> History:
    """These answers alone are evidence. The person lived through the others all the same."""
    kept, last = [], -1
    for at in positions:
        given = history[at]
        if study.has_memory and at > last + 1:
            skipped = [each for each in history[last + 1 : at] if each.visit == given.visit]
            given = given._replace(unscored=(*in_full(skipped), *given.unscored))
        kept.append(given)
        last = at
    return tuple(kept)


def in_full(answers: Iterable[Answer]) -> Iterator[Answer]:
    """Every trial in its order, scored or not."""
    for given in answers:
        yield from given.unscored
        yield given._replace(unscored=()) if given.unscored else given


class Predicted(NamedTuple):
    """Some trials with one response space, and what a model predicted for them."""

    positions: Array
    designs: Designs
    codes: Array
    predictions: Predictions


class Trials:
    """One person's answers in their order, as arrays that are grouped by their response space.

    They start from the state that the draws carry, or else from the model's first one.
    """

    def __init__(self, study: Declaration, answers: Sequence[Answer]) -> None:
        self._study, self._answers, self.count = study, answers, len(answers)
        designs = study.designs.like([given.key for given in answers])
        self.groups = [
            (
                response,
                positions,
                designs if len(positions) == self.count else designs.take(positions),
                np.array([answers[position].codes for position in positions.tolist()], dtype=float),
            )
            for response, alike in (study.by_response(designs) if answers else [])
            for positions in self._by_occasion(alike)
        ]

    def _by_occasion(self, positions: Array) -> list[Array]:
        """Trials are predicted together if their covariates and their visit are the same."""
        if not (self._study.read_covariates or self._study.drift):
            return [positions]
        found: dict[tuple[Key, int], list[int]] = {}
        for at in positions.tolist():
            found.setdefault((self._answers[at].about, self._answers[at].visit), []).append(at)
        return list(map(np.array, found.values()))

    def on_occasion(self, model: Model, draws: Draws, position: int) -> Draws:
        """The draws as they are on that trial's occasion."""
        study, given = self._study, self._answers[position]
        if given.visit > 1 and study.drift:
            draws = draws._replace(values=study.drift.at(model, draws.values, given.visit))
        if given.about:
            covariates = dict(zip(study.read_covariates, given.about, strict=True))
            draws = draws._replace(values=draws.values | covariates)
        return draws

    @classmethod
    def merged(
        cls, study: Declaration, model: Model, answers: Sequence[Answer], then: History = ()
    ) -> tuple[Self, Array]:
        """With equal answers as one, if the model has no memory; and how many each stands for."""
        if model.memory:
            return cls(study, [*answers, *then]), np.ones(len(answers))
        counts = Counter(answers)
        return cls(study, [*counts, *then]), np.array([*counts.values()], dtype=float)

    def each(self, model: Model, draws: Draws) -> Array:
        """The log likelihood of each trial, [trial, *draws]."""
        if len(self.groups) == 1 and not model.memory:
            response, _, designs, codes = self.groups[0]
            if codes.size * draws.size <= CHUNK:
                draws = self.on_occasion(model, draws, 0)
                return model.predictions(response, designs, draws).log_likelihood(codes)
        logs = np.empty((self.count, *draws.shape))
        for positions, _, codes, predictions in self.predicted(model, draws):
            logs[positions] = predictions.log_likelihood(codes)
        return logs

    def total(self, model: Model, draws: Draws, counts: Array | None = None) -> Array:
        """The log likelihood of all trials, each `counts` times, in bounded memory."""
        total = np.zeros(draws.shape)
        for positions, _, codes, predictions in self.predicted(model, draws):
            part = predictions.log_likelihood(codes)
            total += part.sum(0) if counts is None else np.tensordot(counts[positions], part, 1)
        return total

    def predicted(self, model: Model, draws: Draws, tables: bool = False) -> Iterator[Predicted]:
        """A bounded amount at a time. `tables` leaves room for every outcome's probability."""

        def cost(group: int) -> int:
            response, _, _, codes = self.groups[group]
            return int(codes.shape[1] * draws.size * max(1, tables * len(response.outcomes)))

        if not model.memory:
            for group, (response, positions, designs, codes) in enumerate(self.groups):
                then = self.on_occasion(model, draws, positions[0])
                for part in chunks(len(positions), cost(group)):
                    some = designs.take(part)
                    predictions = model.predictions(response, some, then)
                    yield Predicted(positions[part], some, codes[part], predictions)
            return
        states = self.states(model, draws)
        widest = max([model.memory.size * draws.size, *map(cost, range(len(self.groups)))])
        for run in chunks(self.count, widest):
            met = list(islice(states, run.stop - run.start))
            for response, positions, designs, codes in self.groups:
                part = slice(*positions.searchsorted([run.start, run.stop]))
                if own := [met[at - run.start] for at in positions[part].tolist()]:
                    some, then = designs.take(part), self.on_occasion(model, draws, positions[0])
                    predictions = model.predictions(response, some, then._replace(states=own))
                    yield Predicted(positions[part], some, codes[part], predictions)

    def states(self, model: Model, draws: Draws) -> Iterator[State]:
        """The state in which each trial was met, and then that after the last.

        Each visit starts afresh.
        """
        visits: dict[int, tuple[State, Callable[[State, Values], State]]] = {}
        for at, (unscored, own) in enumerate(self._facts):
            if (visit := self._answers[at].visit) not in visits:
                then = self.on_occasion(model, draws._replace(states=()) if visits else draws, at)
                visits[visit] = model.state_of(then), model.stepper(then)
            state, step = visits[visit]
            for each in unscored:
                state = step(state, each)
            yield state
            visits[visit] = step(state, own), step
        yield visits[visit][0] if visits else model.state_of(draws)

    def last_state(self, model: Model, draws: Draws) -> State | None:
        return next(islice(self.states(model, draws), self.count, None)) if model.memory else None

    @cached
    def _facts(self) -> list[tuple[list[dict[str, Any]], dict[str, Any]]]:
        study = self._study
        return [
            ([study.facts(*e[:3]) for e in a.unscored], study.facts(*a[:3])) for a in self._answers
        ]
