"""Learning tasks and the control of the sequence. Times are CPU times."""

import json
import os
import subprocess
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
import numpy as np
from scipy import special, stats

import oed
from benchmarks.peers import environment
from oed.live import next_trial
from oed.numerics import one_thread, stream
from oed.tables.table import Row, Table
from tests.fixtures.learners import bandit, learn

REAL_PRIORS = {"rate": stats.uniform(0, 1), "beta": stats.uniform(0, 2)}
WAYS = [("eig", 80, "model"), ("eig", 80, None), ("reversals", 320, None), ("random", 320, None)]


def spread(values: Any) -> Row:
    return {"mean": float(np.mean(values)), "se": float(stats.sem(values))}


def reversals(trials: int, seed: int) -> list[dict[str, int]]:
    """One arm pays three times in four and the other once; they swap every 20 trials."""
    chances = np.where(np.arange(trials)[:, None] // 20 % 2, [0.25, 0.75], [0.75, 0.25])
    pays = (stream(seed, 20).random((trials, 2)) < chances).astype(int).tolist()
    return [{"left_pays": left, "right_pays": right} for left, right in pays]


def trials_of(study: oed.Study, policy: str, seed: int) -> Iterator[tuple[Any, Any]]:
    """The person's belief, and who they really are, after each trial."""
    person, subject = study.participant(seed), study.simulated(seed=seed)
    rng, schedule = stream(seed, 21), reversals(study.trials, seed)
    for trial in range(study.trials):
        if policy == "random":
            design = study.designs.row(int(rng.integers(len(study.designs))))
        else:
            design = person.ask() if policy == "eig" else schedule[trial]
        person.tell(design, subject.respond(design), feedback=subject.feedback)
        yield person, subject


def real_games(priors: Any) -> tuple[oed.Study, Path]:
    """The real bandit data's study, in which each game starts afresh, and their file."""

    def update(left: Any, right: Any, turn: int, response: str, feedback: int, rate: Any) -> Any:
        return learn(left * (turn > 1), right * (turn > 1), response, feedback, rate)

    @oed.model(per_person=priors, state={"left": 0, "right": 0}, update=update)
    def games(left: Any, right: Any, turn: Any, beta: Any) -> oed.Prediction:
        return oed.Binary("left", logit=beta * (left - right) * (turn > 1))

    path = Path(os.environ["OED_REFERENCE_DATA"], "bandit_responses.csv")
    return bandit(games, designs=oed.grid(turn=range(1, 11)), feedback=None, trials=200), path


def real(_: int) -> Iterator[Row]:
    study, path = real_games(REAL_PRIORS)
    began = time.process_time()
    posterior = study.analyze(path)
    rates = {row["participant"]: row["rate"] for row in posterior.people()}
    seconds = time.process_time() - began
    command: list[str | Path] = [
        environment("numpyro"),
        "-P",
        Path(__file__).with_name("learning_peer.py"),
        path,
    ]
    peer = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    yield {
        "log evidence": f"{posterior.log_evidence['games']:.2f}",
        "oed s": seconds,
        "NUTS s": peer["seconds"],
        "largest gap in rate": np.abs(np.subtract([*rates.values()], peer["rates"])).max(),
    }


def ahead(people: int) -> Iterator[Row]:
    study = bandit()
    for policy in ("eig", "reversals", "random"):
        falls = []
        for seed in range(people):
            *_, (person, _) = trials_of(study, policy, seed)
            weights = person.belief.particles[0].weights
            falls.append(np.log(len(weights)) - special.entr(weights).sum())
        yield {"policy": policy, "nats in 40 trials": spread(falls)}


def models(people: int) -> Iterator[Row]:
    """The true model's mean probability, which the sum of squares gives with less noise."""
    for policy, trials, target in WAYS:
        study = oed.load("bandit").replace(trials=trials, learn=target)
        curves = np.array(
            [
                [
                    np.square([*p.posterior.models.values()]).sum()
                    for p, _ in trials_of(study, policy, seed)
                ]
                for seed in range(people)
            ]
        )
        reached = {level: np.flatnonzero(curves.mean(0) >= level) for level in (0.6, 0.65, 0.7)}
        yield {"policy": policy, "learn": target, "after 80": spread(curves[:, 79])} | {
            f"trials to {level}": int(at[0]) + 1 if len(at) else None
            for level, at in reached.items()
        }


def cost(people: int) -> Iterator[Row]:
    def times(study: oed.Study, served: bool) -> Any:
        found = np.zeros(study.trials)
        for seed in range(people):
            person, subject = study.participant(seed), study.simulated(seed=seed)
            history: list[Any] = []
            saved = None
            for trial in range(study.trials):
                began = time.process_time()
                if served:
                    chosen, saved = next_trial(study, b"", history, seed, saved)
                else:
                    for design, response, feedback in history[-1:]:
                        person.tell(design, response, feedback=feedback)
                    chosen = person.assignment()
                found[trial] += 1000 * (time.process_time() - began) / people
                assert chosen
                history.append((chosen.design, subject.respond(chosen.design), subject.feedback))
        return found

    for served in (False, True):
        plain = times(oed.load("discounting"), served)[1:].mean()
        long = times(oed.load("bandit").replace(trials=330), served)
        yield {
            "calls": "the server's" if served else "ask and tell",
            "discounting ms": plain,
            "bandit ms": long[1:80].mean(),
            "trials 20-40": long[20:40].mean(),
            "trials 275-325": long[275:325].mean(),
        }


def coverage(people: int) -> Iterator[Row]:
    study, hits = oed.load("bandit"), dict[str, list[bool]]()
    for seed in range(people):
        *_, (person, subject) = trials_of(study, "eig", seed)
        for name, truth in subject.parameters.items():
            low, high = person.posterior.interval(name, model=subject.model.name)
            for label in (f"{subject.model.name} {name}", "all"):
                hits.setdefault(label, []).append(low <= truth <= high)
    for label, own in sorted(hits.items()):
        yield {"parameter": label, "n": len(own), "covered": spread(own)}


def exposure(people: int) -> Iterator[Row]:
    rng = stream(0)
    items = [
        {"difficulty": d, "slope": s}
        for d, s in zip(rng.normal(0, 1, 300), rng.lognormal(0, 0.3, 300), strict=True)
    ]

    @oed.model(per_person={"ability": stats.norm(0, 1)})
    def logistic(difficulty: Any, slope: Any, ability: Any) -> oed.Prediction:
        return oed.Binary("right", logit=slope * (ability - difficulty))

    usual = oed.Study(
        "items", [logistic], items, oed.Choice(["right", "wrong"]), trials=20, max_repeats=1
    )
    ways: dict[str, tuple[dict[str, Any], int]] = {
        "no cap": ({}, 1),
        "0.25, one by one": ({"max_exposure": 0.25}, 1),
        "0.25, all at once": ({"max_exposure": 0.25}, people),
        "random": ({"policy": "random"}, 1),
    }
    for label, (options, wave) in ways.items():
        study, seen, sds = usual.replace(**options), Counter[Any](), []
        for first in range(0, people, wave):
            pairs = [
                (study.participant(n), study.simulated(seed=n)) for n in range(first, first + wave)
            ]
            for _ in range(study.trials):
                for (person, subject), design in zip(
                    pairs, [p.ask() for p, _ in pairs], strict=True
                ):
                    person.tell(design, subject.respond(design))
                    seen[study.key(design)] += 1
            sds += [person.posterior.sd("ability") for person, _ in pairs]
        yield {
            "cap": label,
            "most people for an item": max(seen.values()),
            "posterior SD": spread(sds),
        }


PARTS = {real: 1, ahead: 600, models: 60, cost: 5, coverage: 500, exposure: 200}


@click.command()
@click.argument("names", nargs=-1, type=click.Choice([part.__name__ for part in PARTS]))
@click.option("--people", type=int, help="In place of each part's own number.")
@one_thread()
def main(names: tuple[str, ...], people: int | None) -> None:
    for part, usual in PARTS.items():
        if part.__name__ in names or not names:
            print(Table(part.__name__, list(part(people or usual))), flush=True)


if __name__ == "__main__":
    main()
