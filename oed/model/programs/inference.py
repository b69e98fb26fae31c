"""The distribution of a program's result: exact by enumeration, or by weighted sampling."""

import math
from collections.abc import Callable
from contextvars import ContextVar
from functools import partial
from typing import Any

import numpy as np

from oed.errors import ModelError
from oed.model.programs.distribution import Distribution
from oed.model.programs.memo import key_of
from oed.model.programs.sampler import Sampler
from oed.model.programs.trace import CURRENT, NeedsSampling, Rejected, Trace

MAX_EXECUTIONS = 1_000_000  # For one outermost infer(), with all that it nests.
MAX_NESTING = 100
DRAWS = 2_000
MAX_PATHS_PER_DRAW = 200
# Where the finite choices are too many to sum within each draw, they are sampled too.
PLAIN_DRAWS = 20_000
MIN_EFFECTIVE_DRAWS = 20

_SEED: ContextVar[int] = ContextVar("seed", default=0)
_Weights = dict[Any, float]


class sampling_seed:
    """Use another stream of random numbers for sampled inference. Exact results don't change.

    It surrounds every call of a model, and a class is entered more quickly than a generator.
    """

    def __init__(self, seed: int) -> None:
        self._seed = int(seed)

    def __enter__(self) -> None:
        self._token = _SEED.set(self._seed)

    def __exit__(self, *_: object) -> None:
        _SEED.reset(self._token)


def infer(program: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Distribution:
    """The distribution of what `program(*args, **kwargs)` returns, given its conditions."""
    if not callable(program):
        raise ModelError(f"infer() takes a function and then its arguments, not {program!r}")
    parent = CURRENT.get()
    key = parent and key_of(program, args, kwargs)
    result = parent.inferred.get(key) if parent and key else None
    if result is None:
        result = _run(partial(program, *args, **kwargs), parent)
        if parent and key:
            parent.inferred[key] = result
    if parent is not None:
        parent.exact &= result.exact
    return result


def _run(call: "partial[Any]", parent: Trace | None) -> Distribution:
    name = getattr(call.func, "__name__", "the program")
    trace = Trace(parent)
    if trace.depth > MAX_NESTING:
        raise ModelError(f"infer({name}) is nested more than {MAX_NESTING} deep; add a base case")
    token = CURRENT.set(trace)
    try:
        try:
            weights = _enumerate(call, trace, math.inf)
        except NeedsSampling:
            weights = _sample(call, trace, Sampler(_SEED.get(), DRAWS, enumerates=True))
            if weights is None:
                weights = _sample(call, trace, Sampler(_SEED.get(), PLAIN_DRAWS, enumerates=False))
    except RecursionError as error:
        raise ModelError(f"{name} recurses too deeply; give its recursion a bound") from error
    finally:
        CURRENT.reset(token)
        if parent is not None:
            parent.executions = trace.executions
    if not weights:
        given = f" given {call.args!r}" if call.args else ""
        raise ModelError(f"the conditions in {name} exclude every execution{given}")
    return Distribution(weights, trace.exact)


def _enumerate(call: Callable[[], Any], trace: Trace, max_paths: float) -> _Weights | None:
    """Each result's log weight, summed over all paths. None if there are too many paths."""
    weights: _Weights = {}
    trace.path.clear()
    paths = 0
    while paths < max_paths:
        paths += 1
        trace.executions += 1
        if trace.executions > MAX_EXECUTIONS:
            raise ModelError(
                f"inference needs more than {MAX_EXECUTIONS:,} executions of the program; call "
                "condition() straight after each choice, or compute a part with a nested infer()"
            )
        trace.position = 0
        trace.log_weight = 0.0
        try:  # noqa: SIM105 (suppress() would slow the innermost loop)
            _add(weights, call(), trace.log_weight)
        except Rejected:
            pass
        if not trace.advance():
            return weights
    return None


def _sample(call: Callable[[], Any], trace: Trace, sampler: Sampler) -> _Weights | None:
    trace.sampler = sampler
    trace.exact = False
    weights: _Weights = {}
    totals = []
    for draw in range(sampler.draws):
        sampler.draw = draw
        found = _enumerate(call, trace, MAX_PATHS_PER_DRAW)
        if found is None:
            return None
        for value, log_weight in found.items():
            _add(weights, value, log_weight)
        if found:
            totals.append(max(found.values()))
    if totals:
        shares = np.exp(np.array(totals) - max(totals))
        effective = shares.sum() ** 2 / (shares @ shares)
        if effective < MIN_EFFECTIVE_DRAWS:
            raise ModelError(
                f"the conditions leave about {effective:.0f} of {sampler.draws:,} draws, too few "
                "to trust; weight with factor() instead, or choose from a list of values"
            )
    return weights


def _add(weights: _Weights, value: Any, log_weight: float) -> None:
    try:
        before = weights.get(value)
    except TypeError:
        raise ModelError(
            f"a program must return a number, text or a tuple, not {type(value).__name__} {value!r}"
        ) from None
    if before is None:
        if value != value:
            raise ModelError("the program returned NaN")
        weights[value] = log_weight
    else:
        weights[value] = max(before, log_weight) + math.log1p(math.exp(-abs(before - log_weight)))
