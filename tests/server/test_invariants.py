"""Random orders of all that participants and the experimenter can do, against plain bookkeeping.

Nobody is paid twice or loses what they earned, the cap and the stopping rule hold, and the
dashboard's counts equal the export's.
"""

import itertools
import json
import math
import re
from collections import Counter
from dataclasses import dataclass, field

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from server.runtime import background
from server.store import tables
from tests.fixtures.experimenter import Experimenter
from tests.fixtures.sites import Site

TRIALS, SURE = 2, 0.9
CHANCE_OF_YES = (0.9, 0.5)  # Under each model, at the one design.
anyone = st.integers(0, 99)
replies = st.sampled_from(["yes", "yes", "no"])


@dataclass
class Person:
    id: str
    recruiter: str
    link: dict
    state: dict
    answers: list = field(default_factory=list)
    passed: bool = False
    outcome: str | None = None
    earned: tuple | None = None
    withdrawn: bool = False
    erased: bool = False
    excluded: bool = False
    silent: bool = False

    @property
    def alias(self):
        return self.state["token"].split(".")[0]

    @property
    def included(self):
        return not (self.withdrawn or self.erased or self.excluded)

    @property
    def active(self):
        return self.outcome is None and not self.silent

    @property
    def status(self):
        if self.withdrawn:
            return "withdrawn"
        return self.outcome or ("dropped_out" if self.silent else "active")


def earnings(ending):
    return ending["ended_as"], ending["code"], ending["url"], ending["bonus"]


class Study(RuleBasedStateMachine):
    def __init__(self, new_database, write_study, sona):
        super().__init__()
        self.url, self.write_study, self.sona = new_database(), write_study, sona
        self.site, self.people, self.paid = None, [], []
        self.version, self.paused, self.stopped, self.rule_met = 1, False, False, False
        sona.granted.clear(), sona.asked.clear()

    # What should happen, worked out from the people alone.

    def count(self, condition):
        return sum(1 for person in self.people if person.included and condition(person))

    def availability(self):
        if self.paused or self.stopped:
            return "paused" if self.paused else "closed"
        places = self.count(lambda person: person.active or person.outcome == "completed")
        sample = self.count(lambda person: person.active or person.answers)
        return "full" if places >= self.cap or sample >= self.limit else "open"

    def apply_the_limit(self):
        if self.count(lambda person: person.answers) >= self.limit:
            self.stopped, self.rule_met, self.limit = True, True, math.inf

    def apply_the_posterior(self):
        answers = [answer for each in self.people if each.included for answer in each.answers]
        weights = [math.prod(p if a == "yes" else 1 - p for a in answers) for p in CHANCE_OF_YES]
        if max(weights) / sum(weights) >= SURE and not self.rule_met:
            self.stopped = self.rule_met = True

    def pick(self, number, condition=lambda person: True):
        people = list(filter(condition, self.people))
        return people[number % len(people)] if people else None

    # The experimenter's study.

    @initialize(cap=st.integers(2, 8), limit=st.integers(2, 8))
    def launch(self, cap, limit):
        self.cap, self.limit, self.declared = cap, limit, (cap, limit)
        self.restart()
        self.join("prolific"), self.join("sona")

    @rule()
    def restart(self):
        if self.site:
            self.site.db.close()
        cap, limit = self.declared
        path = self.write_study(
            trials=TRIALS,
            policy="[{'x': 4}] * 2",
            study_stop=f"oed.Stop(participants={limit}, probability={SURE})",
            flow=f"Flow(cap={cap}, screening=[Question('adult', YES_NO, correct='yes')],"
            f" bonus=lambda trials, rng: {self.version} + rng.integers(100) / 100,"
            f" recruiters=[Prolific('DONE{self.version}'), {self.sona.declared()}])",
        )
        self.site = Site(path, database_url=self.url)
        self.me = Experimenter(self.site)

    @rule()
    def edit(self):
        self.version += 1
        self.restart()
        self.apply_the_posterior()

    @rule()
    def learn(self):
        self.site.catch_up()
        self.apply_the_posterior()
        assert self.site.summary()["responses_used"] == sum(
            len(person.answers) for person in self.people if person.included
        )

    @rule()
    def pause_or_resume(self):
        self.paused = not self.paused
        said = self.me.post("/state", state="paused" if self.paused else "open")
        assert ("The study is open" in said) == (self.availability() == "open")

    @precondition(lambda self: self.stopped)
    @rule()
    def open_past_the_rule(self):
        self.me.post("/state", state="open", past_rule="")
        self.paused = self.stopped = False

    @rule(cap=st.integers(1, 12))
    def set_cap(self, cap):
        self.me.post("/cap", cap=cap)
        self.cap = cap

    @rule(number=anyone)
    def exclude_or_include(self, number):
        if person := self.pick(number, lambda person: not person.erased):
            form = {"undo": ""} if person.excluded else {"reason": "careless"}
            self.me.post("/participants/exclusion", alias=person.alias, **form)
            person.excluded = not person.excluded
            self.apply_the_limit()

    @rule(pay=st.booleans())
    def download_bonuses(self, pay):
        lines = [
            line for name in ("prolific", "sona") for line in self.me.bonus_lines(recruiter=name)
        ]
        if pay:
            self.me.mark_paid()
            self.paid += lines

    @rule()
    def grant_credit(self):
        background.grant_credit(self.site.context)

    # Participants.

    @rule(recruiter=st.sampled_from(["prolific", "sona"]))
    def join(self, recruiter):
        id = f"person-{len(self.people)}-"
        parameters = {"id": id} if recruiter == "sona" else {"PROLIFIC_PID": id, "SESSION_ID": "a"}
        link = {"parameters": parameters, "resume_key": id * 3}
        reply, expected = self.site.try_join(**link), self.availability()
        assert reply.json.get("error", {}).get("code", "open") == expected
        if expected == "open":
            self.people.append(Person(id, recruiter, link, reply.json))

    @rule(number=anyone, response=replies)
    def answer(self, number, response):
        if person := self.pick(number, lambda person: person.outcome is None):
            self.give(person, response)

    @rule(number=anyone, response=replies, recruiter=st.sampled_from([None, "prolific", "sona"]))
    def finish(self, number, response, recruiter):
        if recruiter:
            self.join(recruiter)
        person = self.pick(number, lambda person: person.outcome is None)
        while person and person.outcome is None:
            self.give(person, response if person.passed else "yes")

    def give(self, person, response):
        asked = person.state
        person.state = self.site.answer(asked, response if person.passed else {"adult": response})
        person.silent = False
        if person.passed:
            person.answers.append(response)
            person.outcome = "completed" if len(person.answers) == TRIALS else None
        else:
            person.passed, person.outcome = (
                response == "yes",
                None if response == "yes" else "screened_out",
            )
        if person.outcome:
            person.earned = earnings(person.state["ending"])
            assert person.earned[0] == person.outcome
            assert (person.earned[3] is not None) == (person.outcome == "completed")
        self.apply_the_limit()

    @rule(number=anyone, how=st.sampled_from(["withdraw", "erase", "be erased"]))
    def leave(self, number, how):
        if not (person := self.pick(number)):
            return
        if how == "be erased" and not person.erased:
            self.me.post(f"/participants/{person.alias}/erasure")
        else:
            self.site.withdraw(person.state, erase=how == "erase")
        person.withdrawn, person.erased = True, person.erased or how != "withdraw"
        if person.outcome is None:
            person.outcome, person.earned = (
                "withdrawn",
                earnings(self.site.look(person.state)["ending"]),
            )
            assert person.earned == ("withdrawn", None, person.earned[2], None)

    @rule(number=anyone)
    def fall_silent(self, number):
        if person := self.pick(number, lambda person: person.active):
            theirs = tables.participants.c.alias == person.alias
            with self.site.db.write() as connection:
                connection.execute(tables.participants.update().where(theirs).values(seen_at=0))
            background.sweep(self.site.context)
            person.silent = True

    @rule(number=anyone)
    def come_back(self, number):
        if not (person := self.pick(number)):
            return
        again, person.silent = self.site.join(**person.link), False
        if person.outcome is None:
            assert again["trial"] == person.state["trial"]
            return
        assert earnings(again["ending"]) == person.earned
        if person.recruiter == "prolific":
            another = person.link["parameters"] | {"SESSION_ID": "b"}
            assert self.site.try_join(parameters=another).status_code == 409

    # What must hold after every step.

    @invariant()
    def everyone_keeps_what_they_earned(self):
        for person in self.people:
            if person.outcome:
                assert earnings(self.site.look(person.state)["ending"]) == person.earned

    @invariant()
    def nobody_is_paid_twice(self):
        for paid in ([line.split(",")[0] for line in self.paid], self.sona.asked):
            assert len(paid) == len(set(paid))

    @invariant()
    def the_cap_and_the_rule_hold(self):
        assert self.site.summary()["availability"] == self.availability()

    @invariant()
    def the_dashboard_and_the_export_count_alike(self):
        everything = json.loads(self.me.export("everything"))
        rows, erased = everything["participants"], everything["erased"]
        assert [(r["status"], r["ended_as"], r["included"], r["responses"]) for r in rows] == [
            (p.status, p.outcome, p.included, len(p.answers)) for p in self.people if not p.erased
        ]
        assert erased == Counter(person.outcome for person in self.people if person.erased)

        steps, _, rest = self.me.card("funnel", "/progress").partition("Completed ")
        completed, _, rest = rest.partition(" ")
        assert f"Consented {len(rows) + sum(erased.values())} " in steps
        exported = sum(row["ended_as"] == "completed" for row in rows) + erased.get("completed", 0)
        assert int(completed) == exported
        others = Counter(
            row["status"].replace("_", " ") for row in rows if row["status"] != "completed"
        )
        others["excluded"] = sum(row["excluded_reason"] is not None for row in rows)
        others["erased"] = sum(erased.values())
        shown = re.findall(r"(\d+) ([a-z]+(?: out)?)", rest.partition("SONA")[0])
        assert {name: int(number) for number, name in shown} == +others

    @rule()
    def settle_up(self):
        self.download_bonuses(pay=True)
        self.grant_credit()
        completed = [person for person in self.people if person.outcome == "completed"]
        assert sorted(self.paid) == sorted(f"{each.id},{each.earned[3]}" for each in completed)
        students = [each.id for each in completed if each.recruiter == "sona"]
        assert sorted(self.sona.granted) == sorted(students)
        stored = self.site.stored_text()
        assert [each.id in stored for each in self.people] == [not e.erased for e in self.people]

    def teardown(self):
        if self.site:
            try:
                self.settle_up()
            finally:
                self.site.db.close()


@pytest.mark.long
def test_any_order_of_events_keeps_pay_the_limits_and_the_counts_right(
    database_url, write_study, sona, tmp_path, request
):
    numbers = itertools.count()

    def new_database():
        if database_url.startswith("sqlite"):
            return f"sqlite:///{tmp_path / f'{next(numbers)}.sqlite'}"
        return request.getfixturevalue("postgres").new_database()

    run_state_machine_as_test(
        lambda: Study(new_database, write_study, sona),
        settings=settings(
            max_examples=8 if database_url.startswith("sqlite") else 3,
            stateful_step_count=40,
            suppress_health_check=list(HealthCheck),
        ),
    )
