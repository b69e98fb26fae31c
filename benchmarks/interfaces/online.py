"""HTTP and the pages, against `oed serve` on SQLite. Waits go by the wall clock."""

import os
import statistics
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from playwright.sync_api import sync_playwright

import oed
from benchmarks.interfaces.job import PROCESSES, Cost, Job, Timings, command, cost
from benchmarks.timing import best_of, timed
from oed.model.timed import without_time
from tests.browser_fixtures import QUIET, chromium_program
from tests.fixtures.servers import Server
from tests.fixtures.services import wait_for

JOINS, VISITS, PAGE_ANSWERS = 5, 2, 3
NAME = "timed"
KEYS = {
    "angle": ["ArrowRight", "Enter"],
    "count": ["5", "Enter"],
    "number": ["5", "Enter"],
    "rating": ["2"],
}
# Deliberate pauses, such as the fixation cross, are left out. Time limits are longer, and stay.
# `shown` has the time at which each trial's controls appeared, and `pressed` that of the last key.
STOPWATCH = """{
  const wait = window.setTimeout.bind(window);
  window.setTimeout = (then, ms, ...rest) => wait(then, ms < 2000 ? 0 : ms, ...rest);
  window.shown = {};
  addEventListener("keydown", (event) => (window.pressed = event.timeStamp), true);
  new MutationObserver(() => {
    if (!document.querySelector("main[data-step=main] .controls:not([inert]) > *")) return;
    window.shown[parseInt(document.querySelector("#progress").textContent)] ??= performance.now();
  }).observe(document, { subtree: true, childList: true, attributes: true });
}"""
READY = "html:not([data-guarded]) .controls:not([inert]) > *"


@contextmanager
def served(job: Job) -> Iterator[Server]:
    """With the job's data imported, and taken in by the worker."""
    server = Server(job.file.parent, [job.file], {})
    process = PROCESSES.Process(target=_serve, args=[server.env, server.log])
    process.start()
    try:
        wait_for(partial(server.get, "/healthz"), "the server", 180)
        cost(command, ["import", job.file, job.data], server.env)
        server.summary(NAME, seconds=600)
        yield server
    finally:
        process.terminate()
        process.join()


def _serve(environment: dict[str, str], log: Path) -> None:
    with log.open("w") as out:
        os.dup2(out.fileno(), 2)
    command(["serve"], environment)


def http(job: Job, server: Server) -> Timings:
    study, states, answers = oed.load(job.file), [], []
    server.get(f"/dashboard/studies/{NAME}")  # Its templates are compiled once.
    yield "`/healthz`", Cost(best_of(5, partial(server.get, "/healthz")))
    # These come before any new answer, while the worker is at rest.
    for feature, path in (
        ("Dashboard", f"/dashboard/studies/{NAME}"),
        ("Export", f"/api/v1/studies/{NAME}/export.csv"),
    ):
        yield feature, Cost(best_of(3, partial(server.get, path)))
    joins = []
    for name in range(JOINS):
        state, seconds = timed(partial(server.join, NAME, f"joined-{name}"))
        states.append(state)
        joins.append(1000 * seconds)
    yield "Join", Cost(statistics.median(joins))
    for seed, state in enumerate(states[:VISITS]):
        subject, token = study.simulated(seed=seed, truth_seed=0), state["token"]
        while trial := state["trial"]:
            # The first design stands in for the fields that the browser isn't told.
            response, rt_ms = without_time(subject.respond(study.designs.row(0) | trial["design"]))
            path, body = f"trials/{trial['id']}/response", {"response": response, "rt_ms": rt_ms}
            state, seconds = timed(partial(server.post, path, body, token))
            answers.append(1000 * seconds)
    yield "Answer", Cost(statistics.mean(answers))


@contextmanager
def chromium() -> Iterator[Any]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium_program(), args=QUIET)


def pages(job: Job, server: Server, browser: Any) -> Timings:
    study = oed.load(job.file)
    design = study.designs.row(0)
    asked = study.response_for(design).describe(design)
    questions = [item["response"] for item in asked.get("items", ())] or [asked]
    with browser.new_context() as context:
        context.add_init_script(STOPWATCH)
        page = context.new_page()
        page.goto(f"{server.url}/healthz")
        yield "One line of text", Cost(page.evaluate("performance.getEntries()[0].duration"))
        page.goto(f"{server.url}/s/{NAME}?id=browser")
        yield "Link to first trial", Cost(page.wait_for_function("() => shown[1]").json_value())
        waits = []
        for number in range(2, 2 + PAGE_ANSWERS):
            for question in questions:
                page.wait_for_selector(READY)
                for key in _keys(question):
                    page.keyboard.press(key)
            waits.append(page.wait_for_function(f"() => shown[{number}] - pressed").json_value())
        yield "Answer to next trial", Cost(statistics.median(waits))


def _keys(question: dict[str, Any]) -> list[str]:
    if question["kind"] == "choice":
        return ["ArrowLeft" if len(question["options"]) == 2 else "1"]
    return KEYS[question["kind"]]
