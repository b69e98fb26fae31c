"""Correlated populations, covariates and later visits. Times are CPU times."""

import json
import subprocess
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy import stats

import oed
from benchmarks.learning import REAL_PRIORS, real_games
from benchmarks.peers import environment
from oed.inference.kernels import Density, move
from oed.inference.population import log_prior_at
from oed.inference.smc import Particles
from oed.live import Learner
from oed.numerics import one_thread
from oed.simulation.people import World
from oed.tables.table import Row, Table
from tests.oed.short_sessions import ShortSessions, biased, scaled, threshold, weighted

EXAMPLE = Path(__file__).parents[1] / "examples" / "patients_and_controls.py"


def answers(study: oed.Study, seed: int, people: int) -> list[oed.Record]:
    return [
        subject.record(str(name), design)
        for name, subject in enumerate(map(World(study, seed).person, range(people)))
        for design in study.sample_designs(study.trials, (seed << 16) + name)
    ]


def real(_: int, __: int) -> Iterator[Row]:
    """The real bandit data, beside NUTS."""
    priors = oed.population(REAL_PRIORS)
    study, path = real_games(priors)
    began = time.process_time()
    posterior = study.analyze(path)
    own = {row["parameter"]: row["mean"] for row in posterior.estimates()}
    people = list(posterior.people())
    own |= {f"{name} {at}": row[name] for at, row in enumerate(people) for name in priors}
    seconds = time.process_time() - began
    script = Path(__file__).with_name("learning_peer.py")
    command: list[str | Path] = [environment("numpyro"), "-P", script, path, "correlated"]
    peer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    gaps = {name: abs(own[name] - mean) / sd for name, (mean, sd) in peer["moments"].items()}
    yield {
        "oed s": seconds,
        "NUTS s": peer["seconds"],
        "population's largest gap, in SDs": max(g for name, g in gaps.items() if " " not in name),
        "people's": max(g for name, g in gaps.items() if " " in name),
    }


def growth(_: int, people: int) -> Iterator[Row]:
    """The mean cost of one more person, over each doubling."""
    study = oed.load(EXAMPLE)
    records, learner, size = answers(study, 1, people), Learner(study), 125
    learner.update(records[: size * study.trials])
    while (size := 2 * size) <= people:
        began = time.process_time()
        learner.update(records[: size * study.trials])
        total = time.process_time() - began
        yield {"people": size, "ms a person": 2000 * total / size}


def coverage(studies: int, people: int) -> Iterator[Row]:
    """How often 95% intervals hold the truth, which is drawn from the priors."""
    study, held, began = oed.load(EXAMPLE), defaultdict(list), time.process_time()
    for seed in range(1000, 1000 + studies):
        truth = World(study, seed).shared["prospect"]
        for row in study.analyze(answers(study, seed, people)).estimates():
            kind = row["parameter"].partition("[")[0].rpartition(".")[2]
            held[kind].append(row["low"] <= truth[row["parameter"]] <= row["high"])
        shares = {kind: float(np.mean(flags)) for kind, flags in held.items()}
        print(seed - 999, shares, flush=True)
    yield shares | {"s a study": (time.process_time() - began) / studies}


def short(runs: int, people: int) -> Iterator[Row]:
    """People of eight answers each, against particles that then move under plain quadrature."""
    for chance in (threshold, biased, weighted, scaled):
        gaps, widths, seconds = [], [], 0.0
        for seed in range(runs):
            case = ShortSessions(chance, seed, people, correlated=chance is not scaled)
            began = time.process_time()
            particles = case.study.analyze(case.rows).population.particles(0)
            seconds += (time.process_time() - began) / runs
            true, own = case.values(moved(case, particles)), case.values(particles.z)
            means = own @ particles.weights
            gaps += list(np.abs(means - true.mean(1)) / true.std(1))
            widths += list(np.sqrt((own - means[:, None]) ** 2 @ particles.weights) / true.std(1))
        yield {
            "model": chance.__name__,
            "RMS gap, in SDs": np.sqrt(np.mean(np.square(gaps))),
            "largest": max(gaps),
            "narrowest SD": min(widths),
            "widest": max(widths),
            "s": seconds,
        }


def moved(case: ShortSessions, particles: Particles) -> oed.Array:
    density = Density.whole(lambda z: (log_prior_at(z), case.log_likelihood(z, 2048)))
    z = particles.resampled(768, rng := np.random.default_rng(0))
    for _ in range(3):
        z = move(z, density, 1, rng).z
    return z


def retest(people: int, _: int) -> Iterator[Row]:
    """Trials until a second visit is as precise as the first one's end."""

    def variance(person: Any) -> float:
        values, weights = person.posterior.sample("threshold")
        return float(weights @ (values - weights @ values) ** 2)

    @oed.model(per_person={"threshold": stats.norm(0, 1), "slope": stats.lognorm(0.5, scale=4)})
    def detects(level: Any, threshold: Any, slope: Any) -> oed.Prediction:
        return oed.Binary("yes", logit=slope * (level - threshold), lapse=0.02)

    space, response = oed.grid(level=np.linspace(-4, 4, 81)), oed.Choice(["yes", "no"])
    for drift in (0.05, 0.1, 0.2, 0.5):
        study = oed.Study("retest", [detects], space, response, trials=30, drift=drift)
        curves = np.zeros((2, study.trials + 1))
        for seed in range(people):
            person, subject = study.participant(seed), study.simulated(seed=seed)
            for curve in curves:
                for trial in range(study.trials + 1):
                    curve[trial] += np.log(variance(person)) / people
                    if trial < study.trials:
                        person.tell(design := person.ask(), subject.respond(design))
                person, subject = person.next_visit(), subject.next_visit()
        needed = int(np.append(curves[1] <= curves[0, -1], True).argmax())
        yield {"drift": drift, "SD after 30": np.exp(curves[0, -1] / 2), "second visit": needed}


PARTS = {part.__name__: part for part in (real, growth, coverage, short, retest)}


@click.command()
@click.argument("part", type=click.Choice(list(PARTS)))
@click.option("--runs", default=200, help="Studies, or for `retest` people.")
@click.option("--people", default=200, help="In each study.")
@one_thread()
def main(part: str, runs: int, people: int) -> None:
    print(Table(str(PARTS[part].__doc__), list(PARTS[part](runs, people))))


if __name__ == "__main__":
    main()
