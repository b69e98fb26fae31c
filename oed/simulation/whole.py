"""One whole study, through the calls that the live server makes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from oed.analysis.posterior import SharedBelief
from oed.caching import remembered
from oed.design.conditions import Allocation
from oed.design.following import Holding, follows_others
from oed.design.participant import Participant
from oed.design.policy import Shown, assign
from oed.errors import StudyError
from oed.inference.belief import Belief
from oed.inference.likelihood import Record, answer_of
from oed.inference.predictive_prior import PredictivePrior, first_prior
from oed.inference.scopes import prior_population
from oed.live import Exposure, Learner, Update, first_trial, starts_from_the_person
from oed.model.arrays import Elements
from oed.model.declaration import Declaration
from oed.numerics import stream
from oed.simulation.crowd import Member, side_by_side
from oed.simulation.people import SimulatedPerson, World
from oed.simulation.scenario import Decision, Estimate, Run, Scenario

# People in a run whose own parameters are compared with the truth.
MOST_RECOVERED = 20


def decides_for_everyone(study: Declaration) -> bool:
    return "model" in study.unknowns.shared - study.unknowns.personal


def is_about_individuals(study: Declaration) -> bool:
    """Whether a single person is a whole study."""
    return study.unknowns.own_models or not study.unknowns.learns_shared


class Recruitment:
    """People who arrive in waves, after any `earlier` records."""

    def __init__(
        self, study: Declaration, scenario: Scenario, world: World, earlier: Sequence[Record] = ()
    ) -> None:
        self._study, self._scenario, self._world = study, scenario, world
        self._rng, self.found = stream(world.seed, 2), Run()
        self.records, self.people = list(earlier), dict[str, SimulatedPerson]()
        self._allocation = Allocation(len(study.covariates.cells))
        self._exposure = None
        if study.rules.max_exposure:
            seen = dict.fromkeys((each.participant, study.key(each.design)) for each in earlier)
            counts = Counter(key for _, key in seen)
            self._exposure = Exposure(len({name for name, _ in seen}), counts)

    def wave(
        self, update: Update, size: int, planned: bool = True, learner: Learner | None = None
    ) -> Iterator[None]:
        """So many start from this update. It pauses after each one who has answered.

        Unless it is `planned`, people with several trials choose their first like the rest.
        With a `learner`, those who would use each other's answers give them side by side.
        """
        study, scenario, world, rng = self._study, self._scenario, self._world, self._rng
        posterior, exposure = update.posterior, self._exposure
        records, found = self.records, self.found
        personal = study.trials > 1 or starts_from_the_person(study)
        blind = not (study.policy_name in ("eig", "top") or exposure or _watches_people(study))
        start = PredictivePrior.of(posterior.population) if personal and not blind else None
        together = learner and size > 1 and follows_others(study)
        members, known = dict[str, Member](), Holding(len(records), 0)
        for place in range(size):
            found.arrivals += 1
            if exposure:
                exposure.people += 1
            name = f"simulated person {found.arrivals}"
            seed, cell = (world.seed << 20) + found.arrivals, {}
            if study.covariates.conditions:
                cases = [each.case for each in posterior.taken]
                cell = self._allocation.next(posterior.population, cases, {}, stream(seed))
            subject = world.person(found.arrivals, rng.random() < scenario.careless, cell)
            if blind and personal and (starts_from_the_person(study) or not planned):
                first = assign(subject.study, Shown(subject.study), seed, lambda: None)
            elif start and (starts_from_the_person(study) or not planned):
                counted = exposure and Exposure(exposure.people, exposure.counts)
                first = Participant(subject.study, start, seed, exposure=counted).assignment()
            else:
                first = first_trial(subject.study, update.plan, place, seed, exposure)
            leaves = rng.random() < scenario.dropout
            trials = int(rng.integers(study.trials)) if leaves else study.trials
            found.participants += not leaves
            if not (trials and first):
                continue
            self.people[name] = subject
            records.append(subject.record(name, first.design))
            if together:
                members[name] = Member(subject, trials, seed, update.start, known, records[-1:])
            if start and not together:
                person = Participant(
                    subject.study, start, int(rng.integers(1 << 32)), exposure=exposure
                )
                _tell(person, records[-1])
                records += _session(name, person, subject, trials, scenario, found)
            elif blind:
                records += _without_learning(name, subject, records[-1], trials, seed)
            elif exposure:
                exposure.counts[study.key(first.design)] += 1
            yield
        if learner:
            side_by_side(learner, records, members, exposure)


def run(study: Declaration, scenario: Scenario, number: int) -> Run:
    # Policies meet the same worlds and people, which sharpens the comparison between them.
    world = World(study, (scenario.seed << 32) + number, scenario.truth, scenario.values)
    if scenario.participants == 1 and scenario.wave == 1 and is_about_individuals(study):
        return _alone(study, scenario, world)
    learner, going = Learner(study), Recruitment(study, scenario, world)
    records, people, found = going.records, going.people, going.found
    # A plan for one arrival is the design that they would choose themselves, for far less work.
    alike = study.unknowns.learns_everything or not study.unknowns.personal
    planned = not (alike and study.policy_name == "eig" and scenario.wave == 1)
    while True:
        update = learner.update(records, arrivals=scenario.wave)
        posterior = update.posterior
        decided = decides_for_everyone(study) and _chosen(posterior, scenario)
        for name in _differences(world, scenario) if records else ():
            low, high = posterior.interval(name)
            sign = world.shared[world.models[0].name][name]
            apart = (low > 0 and sign >= 0) or (high < 0 and sign <= 0)
            found.found.setdefault(name, {})[found.participants] = apart
        if update.stop or found.participants >= scenario.participants:
            break
        if decided and records and scenario.until:
            found.cut_short = True
            break
        for _ in going.wave(update, scenario.wave, planned, learner):
            pass
    if decides_for_everyone(study):
        found.decisions = [Decision(world.models[0].name, decided or None, len(records))]
    for model, truth in world.shared.items():
        found.estimates += _estimates(posterior, model, truth)
    for name in list(posterior.likelihoods)[:MOST_RECOVERED]:
        subject, belief = people[name], posterior.participant(name)
        found.estimates += _estimates(belief, subject.model.name, subject.parameters)
        if study.unknowns.own_models and study.trials == 1:
            found.decisions.append(Decision(subject.model.name, _chosen(belief, scenario), 1))
    found.trials, found.stopped = len(records), bool(update.stop)
    best = max(posterior.models, key=posterior.models.__getitem__)
    found.alarm = posterior.fit[best]["verdict"] == "fails"
    return found


def _differences(world: World, scenario: Scenario) -> Iterator[str]:
    """The chosen values, and quantities derived from them, that could lie on either side of 0."""
    model, unknowns = world.models[0], world.study.unknowns
    for name in (
        unknowns.shared_in(model) if scenario.values and model in world.study.models else ()
    ):
        quantity = unknowns.derived(model).get(name)
        chosen = quantity.needs <= scenario.values.keys() if quantity else name in scenario.values
        if chosen and name not in unknowns.labelled and _spans_zero(world.study, name):
            yield name


@remembered
def _spans_zero(study: Declaration, name: str) -> bool:
    low, high = SharedBelief(prior_population(study)).interval(name, 0.99)
    return bool(low < 0 < high)


def _alone(study: Declaration, scenario: Scenario, world: World) -> Run:
    subject = world.person(0, stream(world.seed, 2).random() < scenario.careless)
    person, found = Participant(subject.study, first_prior(subject.study), world.seed), Run(1, 1)
    found.trials = len(list(_session("", person, subject, study.trials, scenario, found)))
    found.estimates += _estimates(person.posterior, subject.model.name, subject.parameters)
    return found


def _session(
    name: str,
    person: Participant,
    subject: SimulatedPerson,
    trials: int,
    scenario: Scenario,
    found: Run,
) -> Iterator[Record]:
    """A person's remaining trials. Their decision is noted when it first could have been made."""
    individual, decision = person.study.unknowns.own_models, None
    while person.told < trials and not person.done:
        record = subject.record(name, person.ask())
        _tell(person, record)
        yield record
        if individual and not decision and (chosen := _chosen(person.posterior, scenario)):
            decision = Decision(subject.model.name, chosen, person.told)
    if individual:
        found.decisions.append(decision or Decision(subject.model.name, None, person.told))


def _watches_people(study: Declaration) -> bool:
    """Whether anything but the choice of designs needs each person's running posterior."""
    return bool(str(study.person_stop)) or study.unknowns.own_models


def _without_learning(
    name: str, subject: SimulatedPerson, last: Record, trials: int, seed: int
) -> Iterator[Record]:
    study, shown = subject.study, Shown(subject.study)
    while shown.count + 1 < trials:
        shown.add(answer_of(study, last))
        if not (chosen := assign(study, shown, seed, lambda: None)):
            return
        yield (last := subject.record(name, chosen.design))


def _tell(person: Participant, record: Record) -> None:
    person.hear(answer_of(person.study, record))


def _chosen(belief: Belief, scenario: Scenario) -> str | None:
    name, probability = max(belief.models.items(), key=lambda pair: pair[1])
    return name if len(belief.models) > 1 and probability >= scenario.level else None


def _estimates(belief: Belief, model: str, truth: Mapping[str, float]) -> Iterator[Estimate]:
    """Under the true model, where the study has it."""
    arrays = belief.arrays if model in belief.models else {}
    for name, true in truth.items():
        if name in arrays and isinstance(true, Elements):  # Its elements are reported together.
            with suppress(StudyError):  # The data may have ruled the model out.
                for row in belief.array(name, model=model):
                    ends = row["low"], row["high"]
                    yield Estimate(model, name, float(true[row["label"]]), row["mean"], *ends)
    for row in belief.estimates():
        if row["model"] == model and row["parameter"] in truth:
            name = row["parameter"]
            yield Estimate(model, name, truth[name], row["mean"], row["low"], row["high"])
