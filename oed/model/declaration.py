"""The statistical problem that a study declares, checked against itself."""

import copy
import math
import warnings
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import Any, Self

import numpy as np

from oed.caching import Memo, cached, remembered
from oed.errors import DataError, OedError, StudyError, require
from oed.model.arguments import (
    model_prior,
    policy_name,
    require_name,
    require_numbers,
    stopping_rule,
)
from oed.model.by_name import ByName
from oed.model.covariates import Covariates
from oed.model.derived import offered, required
from oed.model.designs import Design, Designs, Key, canonical, is_number, label
from oed.model.feedback import Feedback
from oed.model.layout import require_suited_to_arrays
from oed.model.model_names import checked_models
from oed.model.models import Model
from oed.model.responses import Codes, Response
from oed.model.rules import Fields, Rules
from oed.model.spaces import as_space
from oed.model.staircase import Staircase
from oed.model.stopping import Stop
from oed.model.timed import without_time
from oed.model.unknowns import Unknowns
from oed.model.visits import MOST_VISITS, Drift
from oed.numerics import Array, Generator

# Columns of a data file, which a design field would collide with.
RESERVED = ("participant", "response", "item", "phase", "included")
# What has been computed for people with certain covariates is kept for so many kinds of them.
KEPT_KINDS = 128
_NUMBERS = frozenset([int, float])


class Declaration(Memo):
    """`Study`, without what participants see. docs/studies.md describes each argument."""

    fingerprint = "unsaved"
    # In the study as it is `given` for one person: their covariates that matter, and their visits.
    about: Key = ()
    visits = 1
    for_everyone: Any

    def __init__(
        self,
        name: str,
        models: Sequence[Model | Callable[..., Any]],
        designs: Any,
        response: Response | Callable[..., Response],
        *,
        trials: int = 1,
        covariates: Mapping[str, Any] | None = None,
        drift: float | Mapping[str, float] | None = None,
        derived: Mapping[str, Callable[..., Any]] | None = None,
        learn: str | Sequence[str] | None = None,
        model_priors: Mapping[str, float] | None = None,
        model_scope: str = "shared",
        policy: str | Sequence[Mapping[str, Any]] | Staircase = "eig",
        random_share: float = 0,
        max_repeats: int | None = None,
        allowed: Callable[..., Any] | None = None,
        balance: Fields = None,
        no_repeat: bool | Fields = False,
        max_exposure: float | None = None,
        near_best: float | None = None,
        feedback: Callable[..., Any] | None = None,
        practice_moves_state: bool = False,
        look_ahead: int | None = None,
        person_stop: Stop | None = None,
        study_stop: Stop | None = None,
        effort: float = 1,
        seed: int = 0,
    ) -> None:
        self.arguments = {key: value for key, value in locals().items() if key != "self"}
        require_name(name)
        require_numbers(trials, random_share, look_ahead, effort, seed)
        self.name, self.trials, self.effort, self.seed = name, trials, effort, seed
        self.random_share, self.max_repeats = random_share, max_repeats

        self.space = self.arguments["designs"] = as_space(designs)
        self.designs = self.space.designs
        self.fields = tuple(self.designs.columns)
        for field in self.fields:
            require(field not in RESERVED, f"{field!r} is a reserved name: rename that field")
        self.response = response
        require(
            isinstance(response, Response)
            or (callable(response) and not isinstance(response, type)),
            "`response` is a response such as oed.Choice([...]), or a function that returns one",
        )
        first_response = self.response_for(self.designs.row(0))
        first_response.describe(self.designs.row(0))
        known = covariates if isinstance(covariates, Covariates) else Covariates(covariates)
        self.covariates = self.arguments["covariates"] = known
        self.for_everyone, typical = self, known.typical()
        for field in set(known).intersection(self.fields):
            raise StudyError(f"{field!r} is both a design field and a covariate: rename one")
        itemised = callable(self.response) or self.response.kind == "items"
        self.models = checked_models(models, self.fields, known, itemised)
        self.arguments["models"] = self.models
        self.drift = None if drift is None else Drift(drift, self.models)
        require(
            not (self.drift and "visit" in self.fields),
            "in a study with `drift`, `visit` is a reserved name: rename that field",
        )
        self.feedback = None if feedback is None else Feedback(feedback, self.fields, typical)
        updates = [model.memory.update for model in self.models if model.memory]
        self.has_memory = bool(updates)
        self.reads_feedback = any(
            update.takes("feedback") and (self.feedback or "feedback" in update.required)
            for update in updates
        ) and (self.feedback is not None or "feedback" not in self.fields)
        self.has_feedback = self.reads_feedback or self.feedback is not None
        require(
            not (self.feedback and "feedback" in self.fields),
            "in a study with `feedback`, that is a reserved name: rename the field",
        )
        self.practice_moves_state = bool(practice_moves_state)
        limits = balance, no_repeat, max_repeats, max_exposure, near_best
        self.rules = Rules(self.designs, trials, allowed, *limits, typical)
        # The covariates that something reads. The others are only recorded.
        self.read_covariates = tuple(filter(self._reads, known))
        for name, condition in known.conditions.items():
            require(
                condition.assigned != "eig" or name in self.read_covariates,
                f"no model or prior reads {name!r}, so it cannot be assigned by EIG",
            )
        kinds = math.prod(known[name].count for name in self.read_covariates)
        self.kinds_of_people = int(min(kinds, KEPT_KINDS))
        self.model_prior = model_prior(model_priors, self.models)
        self.unknowns = Unknowns(self.models, model_scope, derived, learn)
        if self.unknowns.has_arrays:
            require_suited_to_arrays(self.models, self.unknowns.own_models, drift)
        self.policy_name = policy_name(policy, self.designs, first_response)
        listed: Any = policy if self.policy_name == "fixed" else ()
        self.fixed = [self.design(design) for design in listed]
        self.staircase = policy if isinstance(policy, Staircase) else None
        self.fixed_designs = self.designs.like([*map(self.key, self.fixed)]) if self.fixed else None
        require(
            not self.fixed_designs
            or self.rules.permits(self.fixed_designs, 1, []).any()
            or any(map(self.rules.reads, known)),
            "`allowed` allows none of the policy's designs on the first trial",
        )
        self.person_stop = stopping_rule("person_stop", person_stop, self.unknowns)
        self.study_stop = stopping_rule("study_stop", study_stop, self.unknowns)

    def replace(self, **changes: Any) -> Self:
        """A copy with other arguments, such as `policy="random"`."""
        study = type(self)(**self.arguments | changes)
        return study.given(self.person) if self.about and "covariates" not in changes else study

    def _reads(self, covariate: str) -> bool:
        return (
            any(model.reads(covariate) or covariate in model.parameters.by for model in self.models)
            or self.rules.reads(covariate)
            or bool(self.feedback and self.feedback.reads(covariate))
        )

    @property
    def person(self) -> dict[str, Any]:
        """The covariates that designs are scored for: those `given`, or else typical ones."""
        about = self.about or [self.covariates[name].typical for name in self.read_covariates]
        return dict(zip(self.read_covariates, about, strict=True))

    def given(self, covariates: Mapping[str, Any] | None) -> Self:
        """The study as it is for a person with these covariates."""
        if covariates is None and (self.about or not self.read_covariates):
            return self
        checked = self.covariates.checked(covariates or {}, self.read_covariates)
        return self.for_person(tuple(checked[name] for name in self.read_covariates))

    def for_person(self, about: Key, visits: int = 1) -> Self:
        """`given`, from checked values, for a person who has come so many times."""
        if (about, visits) == (self.about, self.visits):
            return self
        return self.for_everyone._kinds()(about, visits)

    @remembered
    def _kinds(self) -> Callable[[Key, int], Any]:
        @lru_cache(maxsize=KEPT_KINDS)
        def kind(about: Key, visits: int) -> Any:
            if not about and visits == 1:
                return self
            own = copy.copy(self)
            own.about, own.visits = about, visits
            own.models, own.rules = (
                tuple(map(own.adopted, self.models)),
                self.rules.given(own.person),
            )
            own.feedback = self.feedback and self.feedback.given(own.person)
            return own

        return kind

    def adopted(self, model: Model) -> Model:
        """A model that knows the study's covariates, as it is for this person."""
        steps = self.drift.steps(model, self.visits) if self.drift else {}
        if not (self.about or steps):
            return model
        return model.having(model.parameters.given(self.person, steps))

    def visit(self, given: Any) -> int:
        """The checked number of a visit."""
        if not (is_number(given) and given in range(1, MOST_VISITS + 1)):
            raise DataError(f"a visit is numbered from 1 to {MOST_VISITS}, not {given!r:.60}")
        if given > 1 and not self.drift:
            raise DataError(
                "a later visit needs the study's `drift`: how far people change between visits, "
                "in SDs of their priors. drift=0 says that they don't"
            )
        return int(given)

    @property
    def feedback_rule(self) -> Feedback:
        """Data bring their own feedback, so a study that is only analysed needs none."""
        if self.feedback is None:
            raise StudyError(
                "a model's `update` takes feedback, but the study doesn't say what that would be: "
                "add feedback=lambda design, response, rng: ..."
            )
        return self.feedback

    def feedback_for(self, design: Mapping[str, Any], response: Any, rng: Generator) -> Any:
        """What a person is told after this response; None in a study without feedback."""
        if not self.has_feedback:
            return None
        return self.feedback_rule.draw(self.design(design), response, rng)

    def facts(self, key: Key, codes: Codes, feedback: Any = None) -> dict[str, Any]:
        """A trial, as `update` and `allowed` get it by name."""
        design = dict(zip(self.fields, key, strict=True))
        response, rt_ms = without_time(self.response_for(design).decode(codes))
        return {"feedback": feedback, "rt_ms": rt_ms} | design | {"response": response}

    def model_named(self, model: str | Model) -> Model:
        if isinstance(model, Model):
            own = [each for each in self.models if each.origin is model.origin]
            return own[0] if own else self.adopted(model.origin.expecting(self.covariates))
        models = {candidate.name: candidate for candidate in self.models}
        require(model in models, f"{self.name} has no model {model!r}; it has {', '.join(models)}")
        return models[model]

    def only(self, models: Sequence[str] | None) -> Self:
        """The study with some of its models. If they lack its target, it learns everything."""
        if models is None:
            return self
        if complaint := self.lost_target(models):
            warnings.warn(f"{complaint}, so this copy learns all of theirs", stacklevel=2)
        return self._only(_distinct(models))

    def lost_target(self, models: Sequence[str]) -> str | None:
        """What is wrong with asking these models alone about the study's target."""
        names, wanted = _distinct(models), self.unknowns.target
        if self.arguments["learn"] is None or wanted & self._only(names).unknowns.target:
            return None
        return f"the study learns {', '.join(sorted(wanted))}: no unknown of {' and '.join(names)}"

    @remembered
    def _only(self, names: tuple[str, ...]) -> Self:
        chosen = list(map(self.model_named, names))
        priors = {model.name: self.model_prior[self.models.index(model)] for model in chosen}
        study = self.with_models(chosen).replace(model_priors=priors)
        if self.arguments["learn"] is not None:
            left = self.unknowns.target & (study.unknowns.shared | study.unknowns.personal)
            study = study.replace(learn=sorted(left) or None)
        for rule in ("person_stop", "study_stop"):
            with suppress(StudyError):  # A rule may be about what has just been left out.
                study = study.replace(**{rule: self.arguments[rule]})
        return study

    def with_models(self, models: Sequence[Model]) -> Self:
        """With equally probable other models, learning everything and never stopping early."""
        derived = {
            name: function
            for name, function in (self.arguments["derived"] or {}).items()
            if any(offered(model).issuperset(required(function)) for model in models)
        }
        blank = dict.fromkeys(["model_priors", "learn", "person_stop", "study_stop"])
        return self.replace(models=models, derived=derived, **blank)

    @remembered
    def duel(self, first: str, second: str) -> Self:
        """The study that only asks which of two equally probable models is right."""
        pair = self.with_models([self.model_named(first), self.model_named(second)])
        return pair.replace(learn="model", model_scope="shared")

    def design(self, given: Mapping[str, Any]) -> Design:
        """A checked design in canonical form. It need not be in the listed space."""
        return dict(zip(self.fields, self.key(given), strict=True))

    def key(self, given: Mapping[str, Any]) -> Key:
        if not isinstance(given, (dict, Mapping)):  # The first test is far quicker.
            raise StudyError(f"a design is a dict of {', '.join(self.fields)}, not {given!r}")
        columns = self.designs.columns
        for field in given:
            if field not in columns:
                raise StudyError(f"{field!r} is not a design field ({', '.join(self.fields)})")
        key = tuple(map(canonical, map(given.get, columns)))
        if self.designs.numeric and _NUMBERS.issuperset(map(type, key)):
            return key
        for (field, values), value in zip(columns.items(), key, strict=True):
            if (
                not is_number(value)
                if values.dtype != object
                else type(value) not in self._types(field)
            ):
                problem = "is missing" if value is None else f"cannot be {value!r}"
                example = canonical(values[0])
                raise StudyError(
                    f"design field {field!r} {problem}: it holds values like {example!r}"
                )
        return key

    @remembered
    def distinct_values(self, field: str) -> Array:
        """Those of a numeric field in the listed designs, in order."""
        return np.unique(self.designs.columns[field])

    @remembered
    def _types(self, field: str) -> set[type]:
        types = set(map(type, self.designs.columns[field]))
        return types | {int, float} if types & {int, float} else types

    @cached
    def response_fields(self) -> list[str]:
        if isinstance(self.response, Response):
            return []
        return ByName(self.response, "`response`").among(self.fields)

    @cached
    def _spaces(self) -> dict[Hashable, Response]:
        """One response for each space, so that what is computed for it can be reused."""
        return {}

    def response_for(self, design: Mapping[str, Any]) -> Response:
        """What a person can answer to this design."""
        if isinstance(self.response, Response):
            return self.response
        function, taken = self.response, self.response_fields
        try:
            response = copy.copy(function(**{field: design.get(field) for field in taken}))
            response.for_every_design = False
            response.space  # noqa: B018 (anything but a response fails here)
        except Exception as error:
            cause = error if isinstance(error, OedError) else repr(error)
            raise StudyError(f"`response` failed for design {label(design)}: {cause}") from error
        return response

    def with_time(self, design: Mapping[str, Any], response: Any, rt_ms: float | None) -> Any:
        """A stored response, joined with its time if that is a part of it."""
        return self.response_for(design).with_time(response, rt_ms)

    def by_response(self, designs: Designs) -> list[tuple[Response, Array]]:
        """The positions of the designs that share each response space."""
        if isinstance(self.response, Response):
            return [(self.response, np.arange(len(designs)))]
        groups: dict[Any, tuple[Response, list[Array]]] = {}
        positions = np.arange(len(designs))
        for first, rows in designs.groups(self.response_fields) if len(designs) else ():
            response = self.response_for(designs.row(first))
            response = self._spaces.setdefault(response.space, response)
            groups.setdefault(id(response), (response, []))[1].append(positions[rows])
        return [(response, np.sort(np.concatenate(parts))) for response, parts in groups.values()]


def _distinct(models: Sequence[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([models] if isinstance(models, str) else models))
