"""Checks of single arguments of a study. docs/studies.md describes each."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from oed.errors import require
from oed.model.designs import Designs, is_number
from oed.model.models import Model
from oed.model.responses import Response
from oed.model.staircase import Staircase
from oed.model.stopping import Stop
from oed.model.unknowns import Unknowns, named
from oed.numerics import Array

POLICIES = ("eig", "top", "random")
MOST_TRIALS, FURTHEST_AHEAD = 100_000, 8


def require_name(name: str) -> None:
    require(
        isinstance(name, str) and re.fullmatch(r"[A-Za-z0-9][\w-]{0,63}", name, re.ASCII),
        f"the name {name!r} goes into links: use up to 64 letters, digits, - and _",
    )


def require_numbers(
    trials: int, random_share: float, look_ahead: int | None, effort: float, seed: int
) -> None:
    require(
        isinstance(trials, int) and 1 <= trials <= MOST_TRIALS,
        f"trials must be from 1 to {MOST_TRIALS:,}, not {trials}",
    )
    require(0 <= random_share <= 1, f"random_share must be from 0 to 1, not {random_share}")
    require(
        look_ahead is None or (type(look_ahead) is int and 0 <= look_ahead <= FURTHEST_AHEAD),
        f"look_ahead is a number of trials from 0 to {FURTHEST_AHEAD}, not {look_ahead!r}",
    )
    require(0.1 <= effort <= 100, f"effort must be from 0.1 to 100, not {effort}")
    require(isinstance(seed, int) and seed >= 0, f"seed must be 0 or more, not {seed}")


def model_prior(given: Mapping[str, float] | None, models: Sequence[Model]) -> Array:
    names = [model.name for model in models]
    given = dict.fromkeys(names, 1) if given is None else given
    require(
        isinstance(given, Mapping)
        and given.keys() == set(names)
        and all(is_number(weight) and 0 < weight < math.inf for weight in given.values()),
        f"model_priors needs a weight above 0 for each of {', '.join(names)}",
    )
    weights = np.array([given[name] for name in names], dtype=float)
    return weights / weights.sum()


def policy_name(policy: Any, designs: Designs, response: Response) -> str:
    if isinstance(policy, str) and policy in POLICIES:
        return policy
    if isinstance(policy, Staircase):
        values = designs.columns.get(policy.field)
        require(
            values is not None and values.dtype != object,
            f"a staircase moves along a numeric design field, not {policy.field!r}",
        )
        require(
            policy.correct in getattr(response, "choice", response).outcomes,
            f"a staircase's `correct` is one of the response's options, not {policy.correct!r}",
        )
        return "staircase"
    require(
        isinstance(policy, Collection) and not isinstance(policy, str) and len(policy),
        f"policy is one of {', '.join(POLICIES)} or a list of designs, not {policy!r}",
    )
    return "fixed"


def stopping_rule(what: str, stop: Stop | None, unknowns: Unknowns) -> Stop:
    """`what` is "person_stop" or "study_stop". A tuple's name is replaced by those of its parts."""
    stop = stop or Stop()
    require(isinstance(stop, Stop), f"{what} is an oed.Stop(...), not {stop!r}")
    for_everyone = what == "study_stop"
    require(for_everyone or stop.participants is None, f"{what} cannot count participants")
    require(
        "model" not in stop.certainties or "model" in unknowns.basic,
        f"{what} asks for a model's probability, but there is only one model",
    )
    known = unknowns.shared if for_everyone else unknowns.of_one_person
    for names, measurable in (
        (stop.precision, known - unknowns.labelled - unknowns.functions),
        (stop.certainties, known & unknowns.discrete),
    ):
        for name in names:
            require(
                named(measurable, [name]),
                f"{what} cannot measure {name!r}; it can measure "
                + (", ".join(sorted(measurable)) or "no parameter"),
            )
    certainties = {
        part: level
        for name, level in stop.certainties.items()
        for part in sorted(named(known, [name]))
    }
    return stop if certainties == stop.certainties else replace(stop, probability=certainties)
