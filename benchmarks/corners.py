"""The slowest kinds of work, in seconds of CPU. Name the parts to run, or none for all.

It uses only what version 0.2.0 has, so that a checkout of that can run it too:
PYTHONPATH=OTHER python -P benchmarks/corners.py
"""

import signal
import sys
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy import special, stats

import oed
from oed.live import Learner

# Work is cut off after so many seconds.
PATIENCE = 90


def thresholds() -> oed.Study:
    @oed.model(
        shared={"slope": stats.lognorm(0.7, scale=2), "lapse": stats.uniform(0, 0.1)},
        per_person={"threshold": oed.population(stats.norm(0, 1))},
    )
    def logistic(level: Any, slope: Any, lapse: Any, threshold: Any) -> oed.Prediction:
        return oed.Binary("yes", logit=slope * (level - threshold), lapse=lapse)

    designs = oed.grid(level=np.linspace(-3, 3, 61))
    return oed.Study("thresholds", [logistic], designs, oed.Choice(["yes", "no"]), trials=30)


def magnitudes() -> oed.Study:
    shared = {"bend": stats.uniform(0.2, 1.3), "noise": stats.uniform(2, 10)}
    priors = {"shared": shared, "per_person": {"gain": stats.lognorm(0.3)}, "noise": "noise"}

    @oed.model(**priors)  # type: ignore[arg-type]
    def power(size: Any, bend: Any, gain: Any) -> Any:
        return 50 * gain * (size / 50) ** bend

    @oed.model(**priors)  # type: ignore[arg-type]
    def logarithm(size: Any, bend: Any, gain: Any) -> Any:
        return 50 * gain * np.log1p(size * bend / 10) / np.log1p(5 * bend)

    designs = oed.grid(size=range(2, 100, 3))
    return oed.Study("magnitudes", [power, logarithm], designs, oed.Slider(0, 150), trials=8)


def gambles() -> oed.Study:
    @oed.model(
        shared={"bend": stats.uniform(0.4, 0.8)},
        per_person={"aversion": stats.lognorm(0.5, scale=1.5), "tau": stats.lognorm(0.5)},
    )
    def prospect(gain: Any, loss: Any, bend: Any, aversion: Any, tau: Any) -> oed.Prediction:
        return oed.Binary("take", special.expit(tau * (gain**bend - aversion * loss**bend)))

    designs = oed.grid(gain=range(2, 42, 2), loss=range(2, 22, 2))
    response = oed.Choice(["take", "leave"])
    return oed.Study("gambles", [prospect], designs, response, trials=20, learn=["bend"])


def seconds(work: Callable[[], object]) -> str:
    began = time.process_time()
    signal.signal(signal.SIGPROF, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_PROF, PATIENCE)
    try:
        work()
    except KeyboardInterrupt:
        return f"over {time.process_time() - began:.0f}"
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
    return f"{time.process_time() - began:.3g}"


def data(study: oed.Study, people: int) -> list[oed.Record]:
    subjects = [study.simulated(seed=name, truth_seed=1) for name in range(people)]
    return [
        oed.Record(str(name), design, subject.respond(design))
        for name, subject in enumerate(subjects)
        for design in study.sample_designs(study.trials, name)
    ]


Tasks = dict[str, Callable[[], object]]


def mixed(make: Callable[[], oed.Study]) -> Tasks:
    """A model that reads both shared and per-person parameters."""
    study = make()
    ranks: Tasks = {f"rank for {n}": partial(study.rank, n) for n in (1, 20)}
    return ranks | {"analyze 100": partial(study.analyze, data(study, 100))}


def snapshot(learner: Learner, records: list[oed.Record]) -> object:
    update = learner.update(records)
    return update.plan, update.summary, update.start


def discounting() -> Tasks:
    study = oed.load("discounting")
    long, short = data(study.replace(trials=70), 400), data(study, 2000)
    learner = Learner(study)
    return {
        "analyze 400 of 70 trials": lambda: study.analyze(long).summary(),
        "a restart with 2,000 of 20": partial(snapshot, learner, short),
        "excluding the first": partial(snapshot, learner, short[study.trials :]),
    }


def simulate() -> Tasks:
    return {"retention, 10 runs": partial(oed.load("retention").simulate, runs=10, cores=1)}


def items() -> Tasks:
    priors = {"own": stats.norm(), "slope": stats.lognorm(0.5)}

    @oed.model(per_person=priors)
    def logistic(x: Any, item: Any, own: Any, slope: Any) -> oed.Prediction:
        return oed.Binary("yes", logit=slope * (own + x - item))

    @oed.model(per_person=priors)
    def probit(x: Any, item: Any, own: Any, slope: Any) -> oed.Prediction:
        return oed.Binary("yes", special.ndtr(slope * (own + x - item) / 1.7), lapse=0.05)

    many = oed.Items(oed.Choice(["yes", "no"]), {f"i{at}": at / 25 - 2 for at in range(100)})
    study = oed.Study("items", [logistic, probit], {"x": np.linspace(-2, 2, 21)}, many, trials=10)
    person, subject = study.participant(0), study.simulated()

    def trials() -> None:
        for _ in range(study.trials):
            person.tell(design := person.ask(), subject.respond(design))

    return {"10 trials": trials, "a snapshot": partial(snapshot, Learner(study), data(study, 1))}


def single() -> Tasks:
    """People with one trial each."""
    study = oed.load("retention").replace(trials=1)
    records, learner = data(study, 20_000), Learner(study)
    return {
        "taking in 20,000": partial(learner.update, records),
        "and their model check": lambda: learner.update(records).posterior.fit,
    }


PARTS: dict[str, Callable[[], Tasks]] = {
    **{make.__name__: partial(mixed, make) for make in (thresholds, magnitudes, gambles)},
    **{part.__name__: part for part in (discounting, simulate, items, single)},
}

if __name__ == "__main__":
    for name in sys.argv[1:] or PARTS:
        print(name, {task: seconds(work) for task, work in PARTS[name]().items()}, flush=True)
