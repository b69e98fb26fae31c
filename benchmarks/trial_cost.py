"""What `next_trial` costs in `discounting`, and how much EIG its designs lack.

Another checkout can run it too: PYTHONPATH=OTHER python -P benchmarks/trial_cost.py
"""

import time
from typing import Any

import numpy as np
from scipy import special, stats

import oed
from oed.live import Learner, next_trial
from oed.tables.table import Row, Table

PEOPLE, EARLIER, REPEATS, LATE = 30, 100, 3, 10
STUDY = oed.load("discounting")
History = list[tuple[dict[str, Any], str]]


def session(start: bytes, seed: int) -> tuple[History, list[float]]:
    """A person's trials, and the least CPU time that each took."""
    subject, history, seconds = STUDY.simulated(seed=seed, truth_seed=1), History(), []
    checkpoint = b""
    for _ in range(STUDY.trials):
        times = []
        for _ in range(REPEATS):
            began = time.thread_time()
            chosen, kept = next_trial(STUDY, start, history, seed, checkpoint)
            times.append(time.thread_time() - began)
        assert chosen
        checkpoint = kept
        history.append((chosen.design, subject.respond(chosen.design)))
        seconds.append(min(times))
    return history, seconds


def chance_of_later(design: dict[str, Any], model: Any, k: Any, tau: Any, u: Any) -> Any:
    delay = design["delay"]
    decay = np.exp(-k * delay)
    discounts = 1 / (1 + k * delay), decay, (1 + k * delay) ** -(0.2 + 0.8 * u), (1 + u) / 2 * decay
    return 0.01 + 0.98 * special.expit(tau * (100 * np.choose(model, discounts) - design["now"]))


def shortfalls(history: History) -> list[float]:
    """The share of the best EIG that each late design lacks, by plain sums over the prior."""
    levels = stats.qmc.Sobol(4, rng=0).random_base2(19).T
    k, tau = stats.lognorm.ppf(levels[1:3], [[1.8], [0.9]], scale=[[0.01], [0.3]])
    draws = (4 * levels[0]).astype(int), k, tau, levels[3]
    weights, found = np.ones(len(k)), []
    designs = {field: values[:, None] for field, values in STUDY.designs.columns.items()}
    rows = [list(STUDY.designs).index(design) for design, _ in history]
    for trial, (design, response) in enumerate(history):
        if trial >= LATE and trial % 3 == 1:
            edges = weights.cumsum()
            picks = edges.searchsorted((np.arange(4096) + 0.5) / 4096 * edges[-1])
            p = chance_of_later(designs, *(each[picks] for each in draws))
            gains = stats.bernoulli.entropy(p.mean(1))
            gains -= (special.entr(p) + special.entr(1 - p)).mean(1)
            gains[rows[:trial]] = 0
            found.append(1 - gains[rows[trial]] / gains.max())
        p = chance_of_later(design, *draws)
        weights *= p if response == "later" else 1 - p
    return found


def measured(name: str, start: bytes) -> Row:
    histories, seconds = zip(*(session(start, seed) for seed in range(PEOPLE)), strict=True)
    ms = 1000 * np.array(seconds)
    lacking = None if start else float(np.mean([*map(shortfalls, histories)]))
    times = {"early ms": float(ms[:, 1:LATE].mean()), "late ms": float(ms[:, LATE:].mean())}
    return {"start": name, **times, "share of EIG lacking": lacking}


if __name__ == "__main__":
    subjects = [STUDY.simulated(seed=PEOPLE + name, truth_seed=1) for name in range(EARLIER)]
    records = [
        oed.Record(str(name), design, subject.respond(design))
        for name, subject in enumerate(subjects)
        for design in STUDY.sample_designs(STUDY.trials, name)
    ]
    starts = {"the prior": b"", f"{EARLIER} people": Learner(STUDY).update(records).start}
    print(Table("One trial, from a checkpoint", [measured(*each) for each in starts.items()]))
