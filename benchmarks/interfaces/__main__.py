"""Prints a Markdown table for each interface, and names the cliffs.

    python -m benchmarks.interfaces [python commands http pages] [plain diffusion ...]

Name some interfaces or some capabilities to run only those. `plain` is always run, as the baseline.
"""

import sys
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain, product
from pathlib import Path
from typing import Any

from benchmarks.interfaces import offline, online
from benchmarks.interfaces.job import DESIGNS, PEOPLE, Cost, Job, Timings, written
from benchmarks.interfaces.studies import STUDIES, TRIALS

SCALES, BASELINE = (1, 10), "plain"
INTERFACES = {
    "python": f"Python, in CPU time. `simulate` plays {offline.RUNS} studies of"
    f" {offline.SIMULATED_PEOPLE} people. `rank(10)` is more work than `rank` only where"
    " people share an unknown.",
    "commands": "The command line, in CPU time.",
    "http": "HTTP, by the wall clock, with the worker in the same process. An answer includes"
    " the next trial.",
    "pages": "The pages in Chromium, by the wall clock, with nothing cached and without their"
    " deliberate pauses.",
}
# By capability and feature, a cost for each scale.
Costs = dict[str, dict[str, list[Cost]]]


def timings(job: Job, interfaces: list[str], browser: Any) -> Iterator[tuple[str, Timings]]:
    """Nothing is timed until it is read."""
    yield "python", offline.python(job)
    yield "commands", offline.commands(job)
    if {"http", "pages"} & set(interfaces):
        with online.served(job) as server:
            yield "http", online.http(job, server)
            yield "pages", online.pages(job, server, browser)


def measure(interfaces: list[str], capabilities: list[str]) -> dict[str, Costs]:
    found: dict[str, Costs] = {name: defaultdict(lambda: defaultdict(list)) for name in interfaces}
    with online.chromium() if "pages" in interfaces else nullcontext() as browser:
        for capability, scale in product(capabilities, SCALES):
            print(f"{capability} at size {scale}", file=sys.stderr)
            with tempfile.TemporaryDirectory() as folder:
                job = written(Path(folder), capability, scale)
                for interface, costs in timings(job, interfaces, browser):
                    for feature, cost in costs if interface in interfaces else ():
                        found[interface][capability][feature].append(cost)
    return found


def table(costs: Costs) -> str:
    def cell(each: list[Cost]) -> str:
        return " / ".join(f"{cost.ms:,.{int(cost.ms < 10)}f}" for cost in each)

    columns = list(dict.fromkeys(chain(*costs.values())))
    header = ["Study", *columns]
    rows = [[f"`{name}`", *(cell(own.get(c, [])) for c in columns)] for name, own in costs.items()]
    first, *rest = (f"| {' | '.join(row)} |" for row in (header, *rows))
    return "\n".join([first, "|" + "---|" * len(header), *rest])


def extremes(costs: Costs) -> Iterator[str]:
    cells = [
        (f"{feature} of `{name}`", small, large, costs[BASELINE].get(feature, [large])[-1])
        for name, features in costs.items()
        for feature, (small, large) in features.items()
    ]
    growth, where = max((large.ms / small.ms, where) for where, small, large, _ in cells)
    yield f"The steepest growth is {growth:.1f} times, in {where}."
    ratio, where = max((large.ms / plain.ms, where) for where, _, large, plain in cells)
    yield f"The furthest from `{BASELINE}` is {where}, at {ratio:.1f} times."
    megabytes, where = max((large.megabytes, where) for where, _, large, _ in cells)
    if megabytes:
        yield f"The most memory is {megabytes:.0f} MB beyond the imports, in {where}."


def main(names: list[str]) -> None:
    if unknown := set(names) - {*INTERFACES, *STUDIES}:
        sys.exit(
            f"No part is called {unknown.pop()}. Choose from: {', '.join(INTERFACES | STUDIES)}"
        )
    interfaces = [name for name in INTERFACES if name in names] or list(INTERFACES)
    chosen = [name for name in STUDIES if name in names] or list(STUDIES)
    found = measure(interfaces, list(dict.fromkeys([BASELINE, *chosen])))
    print(
        f"Milliseconds with {DESIGNS} designs and data from {PEOPLE} people of {TRIALS} trials /"
        f" with ten times the designs and the people. `{BASELINE}`, a yes-or-no study with two"
        " parameters for each person, is the baseline."
    )
    for interface, costs in found.items():
        print(f"\n{INTERFACES[interface]}\n\n{table(costs)}\n\n{' '.join(extremes(costs))}")
        if interface == "commands":
            print(offline.start_up())


if __name__ == "__main__":
    main(sys.argv[1:])
