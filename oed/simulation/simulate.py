"""Many whole studies under each policy."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from oed.analysis.mixes import best_mix
from oed.design.ranking import Ranker
from oed.errors import StudyError, require
from oed.inference.scopes import prior_population
from oed.model.declaration import Declaration
from oed.model.models import Model
from oed.model.transitions import horizon
from oed.numerics import one_thread
from oed.simulation import lockstep, whole
from oed.simulation.baseline import usual_staircase
from oed.simulation.people import World
from oed.simulation.report import Simulation
from oed.simulation.scenario import Run, Scenario

POLICIES = ("eig", "top", "random", "oneshot", "mix", "fixed", "staircase")
# `oneshot` and `mix` are the best that a lab could fix in advance for this many people.
PLANNED_FOR = 20
MOST_RUNS, BATCHES = 1_000_000, 20


def simulate(
    study: Declaration,
    policies: Sequence[str] | Mapping[str, Any] | None = None,
    runs: int | None = None,
    until: float | None = 0.95,
    *,
    participants: int | None = None,
    wave: int = 1,
    dropout: float = 0,
    careless: float = 0,
    truth: str | Model | None = None,
    values: Mapping[str, float] | None = None,
    pay: float | None = None,
    seed: int = 0,
    cores: int = -1,
    progress: Callable[[float], None] | None = None,
) -> Simulation:
    """Each run ends once one model reaches `until`, at `study_stop`, or at `participants`.

    `policies` are names, or `{label: name, list of designs or Staircase}`. People arrive `wave` at
    a time; a share `dropout` leave early and a share `careless` answer at random. `truth` is the
    model that everyone follows, which need not be one of the study's; by default it is drawn.
    So are all parameters but those in `values`.
    """
    model = None if truth is None else study.model_named(truth)
    if model and model not in study.models:
        study.with_models([model])  # It must suit the study's designs and response.
    quick, alone = lockstep.suits(study, model), whole.is_about_individuals(study)
    runs = (1000 if quick else 200 if alone and not participants else 40) if runs is None else runs
    if not 1 <= runs <= MOST_RUNS:
        raise StudyError(f"runs must be from 1 to {MOST_RUNS:,}, not {runs}")
    if participants is None:
        participants = 10_000 if quick and until else 1 if alone else max(10, 200 // study.trials)
    scenario = Scenario(until, participants, wave, dropout, careless, model, seed, values or {})
    World(study, seed, model, scenario.values)  # It refuses values that cannot be.
    policies = usual_policies(study) if policies is None else policies
    if not isinstance(policies, Mapping):
        policies = {name: name for name in ([policies] if isinstance(policies, str) else policies)}
    require(policies, "give at least one policy")
    variants = {label: _under(study, policy) for label, policy in policies.items()}

    run_all = partial(_run_all, variants, runs, cores)
    return Simulation(
        study,
        scenario,
        run_all(scenario, progress),
        pay,
        partial(run_all, replace(scenario, until=None)),
    )


def as_declared(study: Declaration, participants: int, **options: Any) -> Simulation:
    """The study's own policy, until its own stopping rule or so many people."""
    policy = {"as declared": study.arguments["policy"]}
    wanted = study.study_stop.certainties
    level = wanted.get("model") if len(wanted) == 1 else None
    return simulate(study, policy, until=level, participants=participants, **options)


def usual_policies(study: Declaration) -> Sequence[str]:
    """One design for every trial is no way to run a learning task, or to learn an array."""
    varied = horizon(study) or study.unknowns.has_arrays
    return ("eig", "random") if varied else ("eig", "random", "oneshot")


def _run_all(
    variants: Mapping[str, Declaration],
    runs: int,
    cores: int,
    scenario: Scenario,
    progress: Callable[[float], None] | None = None,
) -> dict[str, list[Run]]:
    study = next(iter(variants.values()))
    # Starting other processes takes longer than the quick runs do.
    in_one_go = lockstep.suits(study, scenario.truth) and (scenario.wave == 1 or runs <= 200)
    size = max(1, (1 << 21) // len(study.designs)) if in_one_go else -(-runs // BATCHES)
    batches = [range(start, min(runs, start + size)) for start in range(0, runs, size)]
    tasks = [(label, batch) for label in variants for batch in batches]
    calls = ((variants[label], scenario, batch) for label, batch in tasks)
    if in_one_go or cores == 1 or runs < 8:
        results = (_runs(*call) for call in calls)
    else:
        from joblib import Parallel, delayed

        results = Parallel(cores, return_as="generator")(delayed(_runs)(*call) for call in calls)
    found: dict[str, list[Run]] = {label: [] for label in variants}
    for done, (result, (label, _)) in enumerate(zip(results, tasks, strict=True), 1):
        found[label] += result
        if progress:
            progress(done / len(tasks))
    return found


@one_thread()
def _runs(study: Declaration, scenario: Scenario, numbers: Sequence[int]) -> list[Run]:
    if lockstep.suits(study, scenario.truth):
        return lockstep.run(study, scenario, numbers)
    return [whole.run(study, scenario, number) for number in numbers]


def _under(study: Declaration, policy: Any) -> Declaration:
    if isinstance(policy, str) and policy not in POLICIES:
        raise StudyError(f"there is no policy {policy!r}; there are {', '.join(POLICIES)}")
    ranker = Ranker(prior_population(study), PLANNED_FOR)
    if policy == "oneshot":
        policy = [(ranking := ranker.rank(highest_level=1)).designs.row(ranking.order()[0])]
    elif policy == "mix":
        # Interleaved, so that a study that ends early has had the mix too.
        turns = [
            (place, row["design"])
            for row in best_mix(ranker)
            for place in (np.arange(row["participants"]) + 0.5) / row["participants"]
        ]
        policy = [design for _, design in sorted(turns, key=lambda turn: turn[0])]
    elif policy == "staircase":
        policy = study.staircase or usual_staircase(study)
    elif policy == "fixed":
        if not study.fixed:
            raise StudyError(
                'the policy "fixed" needs a list of designs, in the study or given here'
            )
        policy = study.fixed
    return study.replace(policy=policy)
