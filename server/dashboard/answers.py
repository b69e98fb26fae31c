"""The first screen's answers, in words. Nothing here grows with the number of participants."""

from operator import itemgetter
from statistics import median
from typing import Any, NamedTuple

from oed.caching import cached
from oed.charts.summary import is_share
from oed.design.policy import Shown, without_models
from server.reporting.reading import Reading, has_estimates
from server.reporting.wording import grouping, number, percent
from server.store import snapshots

DECISIVE = 0.95
SPARK_POINTS = 60
_POLICIES = {
    "eig": "No design is worth more, counting the trials still unanswered.",
    "top": "It has the highest expected information gain.",
    "random": "This is one example: each person's is drawn at random, as the policy says.",
    "fixed": "It is next in the study's fixed list.",
    "staircase": "It is where the study's staircase starts.",
    "fallback": "It is a fallback, since the model has given no ranking.",
}


class Card(NamedTuple):
    headline: str
    text: str = ""
    tone: str = ""


class ModelRow(NamedTuple):
    name: str
    position: int  # In the study, which sets its colour.
    probability: float
    verdict: str
    p: float | None


class Beliefs:
    """What a summary says. There must be one."""

    def __init__(self, now: Reading) -> None:
        assert now.summary is not None
        self._now, self._study, self._summary = now, now.study, now.summary
        fit = self._summary["fit"]
        rows = [
            ModelRow(name, position, probability, fit[name]["verdict"], fit[name]["anytime_p"])
            for position, (name, probability) in enumerate(self._summary["models"].items())
        ]
        self.models = sorted(rows, key=lambda row: -row.probability)
        self.best = self.models[0]
        self.fails = self.best.verdict == "fails"
        self.empty = not self._summary["responses"]
        self.shares = self._study.unknowns.own_models
        self.rivals = len(rows) > 1 and not self.shares

    @cached
    def parameters(self) -> list[dict[str, Any]]:
        """The leading model's, with the study's target first."""
        rows = sorted(self._summary["parameters"], key=self._is_nuisance)
        return [row for row in rows if row["model"] == self.best.name and not is_share(row)]

    @cached
    def elements(self) -> list[dict[str, Any]]:
        """Those of the first shared array in the target, the highest first."""
        target, arrays = self._study.unknowns.target, self._summary.get("arrays", ())
        found = next((a for a in arrays if a["kind"] == "elements" and a["name"] in target), None)
        if found is None:
            return []
        rows = zip(*(found[key] for key in ("labels", "mean", "low", "high")), strict=True)
        return [
            {"array": found["name"], "parameter": label, "mean": mean, "low": low, "high": high}
            for label, mean, low, high in sorted(rows, key=itemgetter(1), reverse=True)
        ]

    def _is_nuisance(self, row: dict[str, Any]) -> bool:
        return row["parameter"] not in self._study.unknowns.target

    @cached
    def alternatives(self) -> list[dict[str, Any]]:
        """The values of discrete derived quantities, the target's first."""
        target = self._study.unknowns.target
        rows = self._summary.get("alternatives", ())
        return sorted(rows, key=lambda row: row["quantity"] not in target)

    @cached
    def typical(self) -> list[dict[str, Any]]:
        """Medians over the latest people's estimates, under the leading model."""
        rows = [
            row
            for person in self._now.overview.get("latest_people", ())
            for row in sorted(person, key=self._is_nuisance)
            if row["model"] == self.best.name
        ]
        return [
            {"parameter": name}
            | {
                key: median(row[key] for row in rows if row["parameter"] == name)
                for key in ("mean", "low", "high")
            }
            for name in dict.fromkeys(row["parameter"] for row in rows)
        ]

    def belief(self) -> Card:
        name = self.best.name
        if self.empty:
            return Card("Only the priors, so far")
        if len(self.models) > 1 and self.best.probability - self.models[1].probability < 0.005:
            lead = f"{name} and {self.models[1].name} are level"
        elif self.shares:
            lead = f"{name} describes the most people"
        elif self.rivals:
            lead = f"{name} leads"
        else:
            lead = f"{name} is the only model"
        return Card(f"{lead}, but does not fit", tone="bad") if self.fails else Card(lead)

    def sureness(self) -> Card:
        if self.empty:
            return Card("Not at all yet", "No response has come in.")
        if self.alternatives and self.alternatives[0]["quantity"] in self._study.unknowns.target:
            name, value, chance = itemgetter("quantity", "value", "probability")(
                self.alternatives[0]
            )
            text = "That takes the model as true, and it does not fit." * self.fails
            return Card(f"{percent(chance)} sure that {name} is {value}", text, "warn" * self.fails)
        if not self.rivals:
            return self._sureness_of_estimates()
        best, second = self.models[:2]
        levels = ((0.99, "Very sure"), (DECISIVE, "Fairly sure"), (0.75, "Leaning"))
        word = next((word for least, word in levels if best.probability >= least), "Not sure yet")
        odds = best.probability / max(second.probability, 1e-300)
        times = "over a million" if odds > 1e6 else number(float(f"{odds:.2g}"))
        text = f"{best.name} is {times} times as probable as {second.name}, the runner-up."
        if self.fails:
            return Card(f"{word}, but only among these models", text, "warn")
        return Card(word, text)

    def _sureness_of_estimates(self) -> Card:
        """The first interval in words. Whether it is narrow enough is the reader's to judge."""
        name, tone = self.best.name, "warn" * self.fails
        text = "Intervals take the model as true, and it does not fit." * self.fails
        if self.shares:
            row = next(r for r in self._summary["parameters"] if r["model"] == name and is_share(r))
            span = f"{percent(row['low'])} to {percent(row['high'])}"
            return Card(f"95% sure that {span} of people follow {name}", text, tone)
        if self.elements:
            name, ends = self.elements[0]["array"], [*map(itemgetter("low", "high"), self.elements)]
            span = f"a range of {number(median(high - low for low, high in ends))}"
            text = f"That is the typical 95% interval, of {len(ends):,}. {text}"
            return Card(f"Each {name} is known to {span}", text, tone)
        if self.parameters:
            row = self.parameters[0]
            span = f"{number(row['low'])} to {number(row['high'])}"
            return Card(f"95% sure that {row['parameter']} is {span}", text, tone)
        if self.typical:
            row = self.typical[0]
            span = f"a range of {number(row['high'] - row['low'])}"
            text = f"That is a typical person's 95% interval. {text}"
            return Card(f"Each person's {row['parameter']} is known to {span}", text, tone)
        return Card("There is no estimate yet")

    def fit(self) -> Card:
        alarms = [
            grouping(name)
            for name, result in self._now.overview.get("groups", {}).items()
            if result["alarm"]
        ]
        text = f"People differ by {' and by '.join(alarms)}: see Hidden groups." if alarms else ""
        if self.fails:
            return Card("No: even the best model fails", text, "bad")
        if alarms:
            return Card("Not for every group", text, "warn")
        if self.best.verdict == "too early":
            return Card("Too early to say", "The check needs more responses.")
        return Card("Yes, as far as we can tell", tone="good")

    def stop(self) -> Card:
        best, tone = self.best, "warn" if self.fails else "good"
        caveat = " But the best model does not fit, which more of the same won't mend." * self.fails
        status, reason = self._now.status, self._summary["stop"]
        if status.stop_reason and self._study.battery:
            text = f"This task met its rule: {status.stop_reason}. The battery closes once every "
            return Card("Yes, as far as this task goes", f"{text}task's rule is met.{caveat}", tone)
        if status.stop_reason:
            text = f"It closed the study because {status.stop_reason}."
            if not reason and not status.behind:
                text += " It is not met by the data as it is now."
            text += f" New people are turned away until you open it.{caveat}"
            return Card("Yes, by the stopping rule", text, tone)
        if status.rule_met:
            text = f"It is met now, because {reason}." if reason else "It is not met now."
            return Card("You opened the study past its rule", text + caveat, "warn")
        if reason:
            return Card("Yes, by the stopping rule", f"It is met because {reason}.{caveat}", tone)
        if str(self._study.study_stop) or self.empty:
            return Card("Not yet")
        if not self.rivals:
            people = has_estimates(self._study) and not (
                self._summary["parameters"] or self.elements
            )
            enough = "you have enough people" if people else "the intervals are narrow enough"
            return Card(f"When {enough}")
        if best.probability < DECISIVE:
            return Card("Not yet", f"No model has reached {DECISIVE:.0%}.")
        headline = "Stop and rethink the models" if self.fails else "Yes, you could"
        more = " More people would still sharpen its parameters." * bool(self.parameters)
        return Card(headline, f"{best.name} has passed {DECISIVE:.0%}.{caveat or more}", tone)

    def course(self, model: str) -> str:
        """The model's probability over participants, as SVG points in a square of 100."""
        history, people = self._summary["history"], self._summary["participants"]
        shown = [*history[: -1 : len(history) // SPARK_POINTS + 1], history[-1]]
        return " ".join(
            f"{100 * point['participants'] / people:.1f},{100 - 100 * point['models'][model]:.1f}"
            for point in shown
        )


class Next(NamedTuple):
    design: dict[str, Any]
    eig: float | None
    why: str


def next_up(now: Reading, failing: bool) -> Next | None:
    """What the next person to arrive gets first."""
    plan = snapshots.plan(now.connection, now.snapshot.id)
    if plan is None:
        return None
    study, rules = now.study, now.study.rules
    designs = plan.fallback if failing and study.policy_name in ("eig", "top") else plan.plan
    design, eig, policy = designs[(now.status.arrivals - plan.arrivals) % len(designs)]
    varied = [name for name in ("near_best", "max_exposure") if getattr(rules, name)]
    if varied or study.staircase:  # The plan then lists candidates, the best first.
        if listed := without_models(study, Shown(study), lambda: None):
            design, eig, policy, *_ = listed.at(listed.rows[0], None)
        elif policy in ("eig", "top"):
            (design, eig, _), policy = designs[0], "top"
    varied += ["random_share"] * bool(study.random_share)
    why = _POLICIES[policy]
    if varied and policy != "random":
        why = f"{why[:-1]}, though by {' and '.join(varied)} the next person may get another."
    return Next(design, eig, why)
