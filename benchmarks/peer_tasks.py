"""The four grids, and one timed run of one engine on one of them, in a process of its own.

The peers' environments run this file, so it imports each engine only when asked for it.
"""

import json
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np

DELAYS = [0.43, 0.714, 1, 2, 3, 4.3, 6.44, 8.6, 10.8, 12.9, 17.2, 21.5, 26, 52, 104, 156, 260, 520]
OFFERS = {"now": np.arange(12.5, 800, 12.5), "delay": DELAYS}


def discounting(now: Any, delay: Any, k: Any, tau: Any) -> Any:
    return tau * (800 / (1 + k * delay) - now)


def logistic(level: Any, threshold: Any, slope: Any) -> Any:
    return 0.5 + 0.46 / (1 + np.exp(-slope * (level - threshold)))


def weibull(level: Any, threshold: Any, slope: Any, lapse: Any) -> Any:
    return 1 - lapse - (0.5 - lapse) * np.exp(-(10 ** (slope * (level - threshold) / 20)))


# Name: the peer, the model, the design grid and the parameter grid.
TASKS: dict[str, tuple[str, Callable[..., Any], dict[str, Any], dict[str, Any]]] = {
    "discounting": (
        "adopy",
        discounting,
        OFFERS,
        {"k": np.logspace(-5, 0, 50), "tau": np.arange(1, 11) / 2},
    ),
    "logistic": (
        "adopy",
        logistic,
        {"level": np.linspace(-26, 52, 120)},
        {"threshold": np.linspace(-20, 46, 200), "slope": np.linspace(0, 10, 200)},
    ),
    "large discounting": (
        "adopy",
        discounting,
        OFFERS,
        {"k": np.logspace(-5, 0, 200), "tau": np.linspace(0.05, 5, 100)},
    ),
    "weibull": (
        "questplus",
        weibull,
        {"level": np.linspace(-50, 0, 75)},
        {
            "threshold": np.linspace(-45, -5, 50),
            "slope": np.linspace(0.5, 10, 50),
            "lapse": np.linspace(0, 0.05, 6),
        },
    ),
}
Session = tuple[Callable[[], dict[str, float]], Callable[[dict[str, float], int], None]]


def chance(task: str, **arguments: Any) -> Any:
    function = TASKS[task][1]
    found = function(**arguments)
    return 1 / (1 + np.exp(-np.clip(found, -700, 700))) if function is discounting else found


def oed_study(task: str, continuous: bool = False) -> Any:
    import inspect

    import oed

    _, function, designs, priors = TASKS[task]
    if continuous:
        from scipy import stats

        priors = {"k": stats.loguniform(1e-5, 1), "tau": stats.uniform(0, 5)}

    def model(**arguments: Any) -> Any:
        return oed.Binary(1, **{"logit" if function is discounting else "p": function(**arguments)})

    model.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
    return oed.Study(
        "peer", [oed.model(per_person=priors)(model)], oed.grid(**designs), oed.Choice([0, 1])
    )


def _oed(task: str, continuous: bool = False) -> Callable[[int], Session]:
    study = oed_study(task, continuous)

    def begin(seed: int) -> Session:
        person = study.participant(seed=seed)
        return person.ask, person.tell

    begin(0)[0]()  # Every engine builds its tables before the clock starts.
    return begin


def _adopy(task: str) -> Callable[[int], Session]:
    from adopy.tasks import dd, psi

    _, function, designs, priors = TASKS[task]
    if function is discounting:
        names = {"now": "r_ss", "delay": "t_ll"}
        grid = {"t_ss": [0], "r_ll": [800]} | {names[f]: v for f, v in designs.items()}
        engine = dd.EngineDD(dd.ModelHyp(), grid, priors)
    else:
        names = {"level": "stimulus"}
        priors = priors | {"guess_rate": [0.5], "lapse_rate": [0.04]}
        engine = psi.EnginePsi(psi.ModelLogistic(), {"stimulus": designs["level"]}, priors)
    asked: dict[str, Any] = {}

    def ask() -> dict[str, float]:
        asked.update(engine.get_design("optimal"))
        return {field: float(asked[name]) for field, name in names.items()}

    def begin(seed: int) -> Session:
        engine.reset()
        return ask, lambda _, response: engine.update(asked, {"choice": response})

    return begin


def _questplus(task: str) -> Callable[[int], Session]:
    import questplus

    _, _, designs, priors = TASKS[task]

    def begin(seed: int) -> Session:
        engine = questplus.QuestPlusWeibull(
            intensities=designs["level"],
            thresholds=priors["threshold"],
            slopes=priors["slope"],
            lower_asymptotes=[0.5],
            lapse_rates=priors["lapse"],
            stim_scale="dB",
        )
        return (
            lambda: {"level": float(engine.next_intensity)},
            lambda d, y: engine.update(intensity=d["level"], response="Yes" if y else "No"),
        )

    return begin


def main(engine: str, task: str, people: str, trials: str) -> None:
    begin = {
        "oed": _oed,
        "particles": lambda task: _oed(task, continuous=True),
        "adopy": _adopy,
        "questplus": _questplus,
    }[engine](task)
    seconds, history = 0.0, list[tuple[dict[str, float], int]]()
    for seed in range(int(people)):
        rng = np.random.default_rng(seed)
        # True values lie between the grid's points, as real people's do.
        truth = {n: np.quantile(v, rng.uniform(0.1, 0.9)) for n, v in TASKS[task][3].items()}
        ask, tell = begin(seed)
        history = []
        for _ in range(int(trials)):
            started = time.perf_counter()
            design = ask()
            seconds += time.perf_counter() - started
            response = int(rng.random() < chance(task, **design, **truth))
            started = time.perf_counter()
            tell(design, response)
            seconds += time.perf_counter() - started
            history.append((design, response))
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    ms = 1000 * seconds / int(people) / int(trials)
    print(json.dumps({"ms": ms, "MB": megabytes, "history": history}))


if __name__ == "__main__":
    main(*sys.argv[1:])
