"""The CPU time of an answer in `discounting`, trial by trial, in a way that a busy host allows.

Versions take turns, so that they meet the same host. Each serves everyone's first answer as fast as
it can, then everyone's second, and so on. The worker is stopped.
"""

import argparse
import asyncio
from contextlib import ExitStack

import numpy as np
import uvloop

from benchmarks.browsers import (
    Browser,
    Tally,
    cpu_seconds,
    deployed,
    megabytes,
    person,
    postgres_seconds,
    services,
    versions,
)
from tests.fixtures.servers import Deployment

AT_ONCE = 8


class Crowd:
    def __init__(self, deployment: Deployment, people: int) -> None:
        deployment.summary("discounting")
        deployment.workers[0].terminate()
        self._browser = Browser(deployment.url, Tally())
        states = [deployment.join("discounting", f"p{number}") for number in range(people)]
        self._people = [(state, person(f"p{number}")) for number, state in enumerate(states)]
        self.pids = deployment.web_children()  # By now, all have started.

    async def answer(self) -> None:
        waiting = iter(self._people)

        async def work() -> None:
            for state, respond in waiting:
                trial = state["trial"]
                state |= await self._browser.answer(trial, respond(trial["design"]), state["token"])

        await asyncio.gather(*(work() for _ in range(AT_ONCE)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="FOLDER", help="another checkout of oed")
    parser.add_argument("--people", type=int, default=600)
    options = parser.parse_args()
    with services() as (postgres, redis), ExitStack() as stack:
        crowds = {
            name: Crowd(
                stack.enter_context(deployed(["discounting"], postgres, redis, **version)),
                options.people,
            )
            for name, version in versions(options.against).items()
        }
        costs: dict[str, list[tuple[float, float]]] = {name: [] for name in crowds}
        for _ in range(20):
            for name, crowd in crowds.items():
                web, database = cpu_seconds(crowd.pids), postgres_seconds(postgres)
                uvloop.run(crowd.answer())
                costs[name].append(
                    (cpu_seconds(crowd.pids) - web, postgres_seconds(postgres) - database)
                )
        for name, crowd in crowds.items():
            web_ms, database_ms = 1000 * np.array(costs[name]).T / options.people
            quarters = ", ".join(f"{part.mean():.1f}" for part in np.split(web_ms, 4))
            print(
                f"{name}: web {web_ms.mean():.2f} ms (five trials at a time: {quarters}), "
                f"PostgreSQL {database_ms.mean():.2f} ms; {megabytes(crowd.pids):.0f} MB"
            )


if __name__ == "__main__":
    main()
