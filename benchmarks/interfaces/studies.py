"""A study for each capability, unlike the built-in ones. Each takes its number of designs."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import special, stats

import oed
from oed import Array, Prediction

TRIALS = 10
YES_NO = oed.Choice(["yes", "no"])
GAP = {"threshold": stats.norm(0, 1), "slope": stats.lognorm(0.5, scale=2)}
MOTOR_TIME = {"t0": stats.uniform(0.15, 0.3)}


def _study(models: list[oed.Model], designs: Any, response: Any, **more: Any) -> oed.Study:
    flow = oed.Flow(consent=None)
    return oed.Study("timed", models, designs, response, trials=TRIALS, flow=flow, **more)


def _levels(count: int) -> Any:
    return oed.grid(level=np.linspace(-2, 2, count // 2), ear=[0, 1])


def _gap(level: Array, ear: Array, threshold: Array, slope: Array) -> Prediction:
    return oed.Binary("yes", logit=slope * (level + 0.2 * ear - threshold), lapse=0.03)


def plain(count: int) -> oed.Study:
    """The baseline: yes or no, with two parameters for each person."""
    return _study([oed.model(_gap, per_person=GAP)], _levels(count), YES_NO)


def partial_target(count: int) -> oed.Study:
    return plain(count).replace(learn=["threshold"])


def derived_target(count: int) -> oed.Study:
    derived = {"level_90": lambda threshold, slope: threshold + special.logit(0.9) / slope}
    return plain(count).replace(derived=derived, learn="level_90")


def best_option(count: int) -> oed.Study:
    """A discrete target that is shared, beside a per-person nuisance."""

    @oed.model(shared={"liking": [stats.norm(0, 1)] * 4}, per_person={"thirst": stats.norm(0, 0.5)})
    def buying(drink: Array, price: Array, liking: Any, thirst: Array) -> Prediction:
        return oed.Binary("yes", logit=np.choose(drink.astype(int), liking) + thirst - price)

    designs = oed.grid(drink=range(4), price=np.linspace(-1, 1, count // 4))
    derived = {"best": lambda liking: np.argmax(liking, axis=0)}
    return _study([buying], designs, YES_NO, derived=derived, learn="best")


def population(count: int) -> oed.Study:
    priors = {name: oed.population(prior) for name, prior in GAP.items()}
    return plain(count).replace(models=[oed.model(_gap, per_person=priors)])


def two_rating_models(count: int) -> oed.Study:
    shared, own = {"gain": stats.uniform(0, 3)}, {"bias": stats.norm(0, 0.7)}

    @oed.model(shared=shared, per_person=own)
    def linear(size: Array, speed: Array, gain: Array, bias: Array) -> Prediction:
        return oed.Normal(4 + bias + gain * (size - speed), 1)

    @oed.model(shared=shared, per_person=own)
    def ratio(size: Array, speed: Array, gain: Array, bias: Array) -> Prediction:
        return oed.Normal(4 + bias + gain * np.log(size / speed) / 2, 1)

    designs = oed.grid(size=np.linspace(0.1, 1, count // 4), speed=np.linspace(0.1, 1, 4))
    return _study([linear, ratio], designs, oed.Rating(1, 7))


def diffusion(count: int) -> oed.Study:
    priors = {"gain": stats.lognorm(0.5), "caution": stats.uniform(0.8, 1.5), **MOTOR_TIME}

    @oed.model(per_person=priors)
    def lexical(level: Array, gain: Array, caution: Array, t0: Array) -> Prediction:
        return oed.Diffusion("yes", gain * level, caution, t0, drift_sd=0.5, lapse=0.02, miss=0.01)

    return _study([lexical], {"level": np.linspace(-2, 2, count)}, oed.Timed(YES_NO, limit=4))


def diffusion_target(count: int) -> oed.Study:
    return diffusion(count).replace(learn=["gain"])


def timed_and_confidence(count: int) -> oed.Study:

    priors = {"gain": stats.lognorm(0.5), "caution": stats.uniform(0.8, 1.5), **MOTOR_TIME}

    @oed.model(per_person=priors | {"insight": stats.uniform(0, 2)})
    def judging(level: Array, gain: Array, caution: Array, t0: Array, insight: Array) -> Any:
        def sure(seen: Any) -> Prediction:
            evidence = np.where(seen == "yes", 1, -1) * gain * level
            return oed.Ordered(insight * evidence, [-1.5, -0.5, 0.5], lapse=0.02)

        seen = oed.Diffusion("yes", gain * level, caution, t0, lapse=0.02, miss=0.01)
        return {"seen": seen, "sure": sure}

    response = oed.Several({"seen": oed.Timed(YES_NO, limit=4), "sure": oed.Rating(1, 4)})
    return _study([judging], {"level": np.linspace(-2, 2, count)}, response)


def lba(count: int) -> oed.Study:
    priors = {"gain": stats.lognorm(0.5), "caution": stats.uniform(0.7, 1), **MOTOR_TIME}

    @oed.model(per_person=priors)
    def naming(level: Array, gain: Array, caution: Array, t0: Array) -> Prediction:
        drifts = {"red": 1 + gain * level, "green": 1 - level / 2, "blue": 0.5}
        return oed.LBA(drifts, caution, 0.5, t0, lapse=0.02, miss=0.01)

    response = oed.Timed(oed.Choice(["red", "green", "blue"]), limit=4)
    return _study([naming], {"level": np.linspace(0, 2, count)}, response)


def race(count: int) -> oed.Study:
    @oed.model(per_person={"gain": stats.lognorm(0.5), **MOTOR_TIME})
    def lognormal(level: Array, gain: Array, t0: Array) -> Prediction:
        times = {
            option: stats.lognorm(0.6, scale=0.6 * np.exp(sign * gain * level / 3))
            for option, sign in (("yes", -1), ("no", 1))
        }
        return oed.Race(times, t0, lapse=0.02, miss=0.01)

    return _study([lognormal], {"level": np.linspace(-2, 2, count)}, oed.Timed(YES_NO, limit=4))


def angle_mixture(count: int) -> oed.Study:
    priors = {"kappa": stats.lognorm(0.6, scale=10), "pull": stats.beta(2, 6)}

    @oed.model(per_person=priors)
    def heading(true: Array, cue: Array, kappa: Array, pull: Array) -> Prediction:
        own, cued = oed.VonMises(true, kappa, lapse=0.03), oed.VonMises(true + cue, 20, lapse=0.03)
        return oed.Mixture([(1 - pull, own), (pull, cued)])

    designs = oed.grid(true=[20, 200], cue=np.linspace(5, 170, count // 2))
    return _study([heading], designs, oed.Angle())


def scipy_number(count: int) -> oed.Study:
    @oed.model(per_person={"power": stats.uniform(0.6, 0.6), "shape": stats.uniform(4, 30)})
    def duration(seconds: Array, power: Array, shape: Array) -> Any:
        return stats.gamma(shape, scale=seconds**power / shape)

    return _study([duration], {"seconds": np.geomspace(0.5, 20, count)}, oed.Number(low=0))


def scipy_count(count: int) -> oed.Study:
    @oed.model(per_person={"rate": stats.lognorm(0.5, scale=0.4), "n": stats.uniform(2, 10)})
    def fluency(seconds: Array, rate: Array, n: Array) -> Any:
        return stats.nbinom(n, n / (n + rate * seconds))

    return _study([fluency], {"seconds": np.linspace(5, 40, count)}, oed.Count(40))


class _Logistic(Prediction):
    def __init__(self, centre: Array, scale: Array) -> None:
        self.centre, self.scale = centre, scale

    def log_prob(self, response: Any, codes: Array) -> Array:
        distance = abs(codes - self.centre) / self.scale
        return -distance - 2 * np.log1p(np.exp(-distance)) - np.log(self.scale)

    def sample(self, response: Any, levels: Array) -> Array:
        return self.centre + self.scale * special.logit(levels)


def own_prediction(count: int) -> oed.Study:
    @oed.model(per_person={"shrink": stats.beta(4, 2), "scale": stats.lognorm(0.4, scale=0.3)})
    def pointing(level: Array, shrink: Array, scale: Array) -> Prediction:
        return _Logistic(shrink * level, scale * (1 + abs(level)))

    return _study([pointing], {"level": np.linspace(-2, 2, count)}, oed.Number())


def choice_and_confidence(count: int) -> oed.Study:
    @oed.model(per_person=GAP | {"insight": stats.uniform(0, 1)})
    def seeing(level: Array, ear: Array, threshold: Array, slope: Array, insight: Array) -> Any:
        def sure(heard: Any) -> Prediction:
            evidence = np.where(heard == "yes", 1, -1) * slope * (level - threshold)
            return oed.Ordered(insight * evidence, [-0.5, 0.5, 1.5], lapse=0.02)

        return {"heard": _gap(level, ear, threshold, slope), "sure": sure}

    return _study(
        [seeing], _levels(count), oed.Several({"heard": YES_NO, "sure": oed.Rating(1, 4)})
    )


def order_effect(count: int) -> oed.Study:
    """A state, with no feedback and no need to look ahead."""

    @oed.model(
        per_person={"slope": GAP["slope"], "rate": stats.beta(2, 4)},
        state={"norm": 0.0},
        update=lambda norm, level, rate: {"norm": norm + rate * (level - norm)},
    )
    def adapting(level: Array, norm: Array, slope: Array) -> Prediction:
        return oed.Binary("yes", logit=slope * (level - norm), lapse=0.03)

    return _study([adapting], {"level": np.linspace(-2, 2, count)}, YES_NO)


def look_ahead(count: int) -> oed.Study:
    """A go or no-go task, in which the design sets the chance of a reward."""

    def learn(value: Array, response: str, feedback: float, rate: Array) -> dict[str, Array]:
        return {"value": value + rate * (response == "yes") * (feedback - value)}

    priors = {"rate": stats.beta(2, 3), "slope": GAP["slope"]}

    @oed.model(per_person=priors, state={"value": 0.0}, update=learn)
    def going(value: Array, slope: Array) -> Prediction:
        return oed.Binary("yes", logit=0.3 + slope * value)

    def feedback(chance: float, response: str, rng: np.random.Generator) -> int:
        return (response == "yes") * (1 if rng.random() < chance else -1)

    return _study([going], {"chance": np.linspace(0, 1, count)}, YES_NO, feedback=feedback)


def rules_on_order(count: int) -> oed.Study:
    def near_the_last(level: float, history: list[dict[str, Any]]) -> bool:
        return not history or abs(level - history[-1]["level"]) < 1.5

    return plain(count).replace(allowed=near_the_last, balance="ear", no_repeat=True)


def exposure(count: int) -> oed.Study:
    return plain(count).replace(max_repeats=1, max_exposure=0.5, near_best=0.9)


def bonus(count: int) -> oed.Study:
    def lottery(trials: list[Any], rng: np.random.Generator) -> float:
        return float(trials[rng.integers(len(trials))][1] == "yes")

    recruiter = oed.Recruiter("panel", id_parameter="id", code="DONE")
    return plain(count).replace(flow=oed.Flow(consent=None, bonus=lottery, recruiters=[recruiter]))


STUDIES: dict[str, Callable[[int], oed.Study]] = {
    make.__name__: make
    for make in (
        *(plain, partial_target, derived_target, best_option, population, two_rating_models),
        *(diffusion, diffusion_target, timed_and_confidence, lba, race),
        *(angle_mixture, scipy_number, scipy_count, own_prediction),
        *(choice_and_confidence, order_effect, look_ahead, rules_on_order, exposure, bonus),
    )
}
