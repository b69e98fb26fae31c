"""Simulated participants, who use the API as a browser does."""

import json
import logging
import random
import secrets
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from itertools import takewhile
from typing import Any
from urllib.parse import urlsplit

from flask import Flask

import oed
from oed.caching import cached
from oed.diagnostics.visit_check import PREVIEW, VISIT, in_the_link
from oed.errors import OedError, StudyError
from oed.flow import Flow
from oed.simulation.people import SimulatedPerson
from server.runtime.context import Context
from server.runtime.deadline import Call, explain
from server.runtime.players import Player, aside, brought, players
from server.store.log import record

log = logging.getLogger(__name__)

PROBE_DEADLINES = 5

# Method, path, body and token in; status and body out.
Send = Callable[[str, str, object, str], tuple[int, bytes]]


class Refused(OedError):
    """The server turned a request down, or stayed away."""


def over_http(url: str) -> Send:
    """Keeps one connection for each thread."""
    parts, local = urlsplit(url), threading.local()
    connect = HTTPSConnection if parts.scheme == "https" else HTTPConnection

    def send(method: str, path: str, body: object, token: str) -> tuple[int, bytes]:
        if not hasattr(local, "connection"):
            local.connection = connect(parts.netloc, timeout=30)
        try:
            local.connection.request(method, path, json.dumps(body).encode(), _headers(token))
            reply = local.connection.getresponse()
            return reply.status, reply.read()
        except (OSError, HTTPException) as error:
            local.connection.close()
            return 503, str(error).encode()

    return send


def in_process(app: Flask) -> Send:
    def send(method: str, path: str, body: object, token: str) -> tuple[int, bytes]:
        reply = app.test_client().open(path, method=method, json=body, headers=_headers(token))
        return reply.status_code, reply.data

    return send


def _headers(token: str) -> dict[str, str]:
    return {"Content-Type": "application/json", "Authorization": f"Bearer {token}"}


@dataclass
class Crowd:
    """Bots that share one truth. Without `model`, it is drawn from the study's prior."""

    study: oed.Study | oed.Battery
    send: Send
    model: str | None = None
    pilot: bool = True
    parameters: dict[str, str] = field(default_factory=dict)
    pace: float = 0  # Mean seconds of thought before an answer.
    seed: int = 0
    truth_seed: int = 0
    patience: float = 30  # Seconds for which an outage is waited out.
    latencies: dict[str, list[float]] = field(default_factory=lambda: {"join": [], "answer": []})
    retries: list[int] = field(default_factory=list)
    outcomes: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def run(
        self, count: int, concurrency: int, done: Callable[[float], None] | None = None
    ) -> None:
        """Stops at the first refusal, which the others would meet too."""
        for player in self._players.values():  # A wrong model fails before anyone joins.
            player.study.simulated(player.model, seed=0)
        batch, numbers = secrets.token_hex(4), iter(range(count))
        failures: list[Exception] = []

        def work() -> None:
            try:
                for number in takewhile(lambda _: not (failures or self.errors), numbers):
                    self.visit(f"bot-{batch}-{number}", number)
                    if done:
                        done((len(self.outcomes) + len(self.errors)) / count)
            except Exception as error:
                failures.append(error)

        # A pool's threads would keep the process alive after Ctrl+C.
        threads = [threading.Thread(target=work, daemon=True) for _ in range(concurrency)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]

    @cached
    def _players(self) -> dict[str | None, Player]:
        return players(self.study, self.model)

    def visit(self, name: str, number: int) -> None:
        """A pilot need not wait, and so makes every visit."""
        rng = random.Random(f"{self.seed}/{number}")
        facts, screening = brought(self.study, self.parameters, rng)
        link = {name: str(facts[name]) for name in in_the_link(self.study)}
        join = {"id": name, "consent": True, "resume_key": secrets.token_hex(16)}
        people: dict[str | None, SimulatedPerson] = {}
        flows = self.study.flow.visits
        try:
            for visit, flow in enumerate(flows if self.pilot else flows[:1], 1):
                parameters = self.parameters | link | {"bot": "true"}
                parameters |= {VISIT: str(visit)} if len(flows) > 1 else {}
                state = self.post(
                    "join",
                    f"/api/v1/studies/{self.study.name}/participants",
                    {**join, "pilot": self.pilot, "parameters": parameters},
                )
                people = {task: person.next_visit() for task, person in people.items()}
                outcome = self._take(state, flow, facts, screening, people, rng)
            self.outcomes.append(outcome)
        except Refused as refusal:
            self.errors.append(str(refusal))

    def _take(
        self,
        state: Any,
        flow: Flow,
        facts: dict[str, Any],
        screening: dict[str, Any],
        people: dict[str | None, SimulatedPerson],
        rng: random.Random,
    ) -> str:
        """Answer to the end of a visit. `people` gains who the bot is in each task."""
        token = state["token"]
        while trial := state["trial"]:
            task = (state.get("task") or {}).get("name")
            player, person = self._players.get(task), None
            if player and player.lives(trial):
                if task not in people:
                    about = facts | state.get("conditions", {})
                    people[task] = player.person(about, rng.getrandbits(32), self.truth_seed)
                person = people[task]
                given, body = player.answer(person, trial, rng)
            else:
                own = player.study.flow if player and task else flow
                body = aside(player, own, trial, screening, rng)
            time.sleep(self.pace * rng.uniform(0.5, 1.5))
            state = self.post("answer", f"/api/v1/trials/{trial['id']}/response", body, token)
            if player and person:
                player.learn(person, trial, given, (state.get("feedback") or {}).get("value"))
        return state["ending"]["outcome"]

    def post(self, kind: str, path: str, body: object, token: str = "") -> Any:
        began, pause = time.monotonic(), 0.05
        while True:
            status, reply = self.send("POST", path, body, token)
            if status == 200:
                self.latencies.setdefault(kind, []).append(time.monotonic() - began)
                return json.loads(reply)
            waiting = status in (502, 503, 504) and time.monotonic() - began < self.patience
            if not (waiting or status == 429):
                raise Refused(_message(status, reply))
            self.retries.append(status)
            time.sleep(pause)
            pause = min(2 * pause, 1)


def _message(status: int, reply: bytes) -> str:
    try:
        return json.loads(reply)["error"]["message"]
    except (ValueError, KeyError, TypeError):
        return f"{status}: {reply[:100].decode(errors='replace')}"


def followed(context: Context, study: oed.Study | oed.Battery, model: str | None) -> str:
    """What bots would follow, in words. Raises if they could not answer."""
    return "; ".join(
        _followed(context, player.study, player.model) + f" in {task}" * bool(task)
        for task, player in players(study, model).items()
    )


def _followed(context: Context, study: oed.Study, model: str | None) -> str:
    def trial() -> str:
        person = study.simulated(model, seed=0, truth_seed=Crowd.truth_seed)
        person.respond(study.sample_designs(1)[0])
        return person.model.name

    call = Call(trial)
    if not call.finishes_within(PROBE_DEADLINES * context.settings.oed_trial_seconds):
        call.interrupt()
        raise StudyError("the model does not return.")
    if call.error:
        raise StudyError(explain(call.error))
    if model or len(study.models) == 1:
        return call.value
    if study.unknowns.own_models:
        return "a mix of the models, drawn from the prior"
    return f"{call.value}, drawn from the prior"


def add_bots(app: Flask, name: str, count: int, model: str | None = None) -> threading.Thread:
    """Start pilot bots in the background, at a pace that lets a watcher see the study learn."""
    context = app.extensions["oed"]
    served = context.served(name)
    study = served.study

    def note(kind: str, **detail: object) -> None:
        with context.db.write() as connection:
            for each in served.family:
                record(connection, each.id(pilot=True), kind, **detail)

    note("bots", bots=count, model=model, follows=followed(context, study, model))
    parameters = {PREVIEW: context.tokens.preview(name)}
    # Each batch is new people, who follow the same truth as the last.
    crowd = Crowd(study, in_process(app), model, parameters=parameters, pace=0.8 / study.trials)
    crowd.seed = secrets.randbits(32)

    def run() -> None:
        try:
            crowd.run(count, concurrency=2)
        except Exception as error:
            crowd.errors.insert(0, explain(error))
        if crowd.errors:
            log.warning("The bots stopped: %s", crowd.errors[0])
            note("bots_stopped", finished=len(crowd.outcomes), error=crowd.errors[0])

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    return thread
