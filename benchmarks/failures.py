"""Break a loaded deployment again and again, and check that nothing is lost."""

import argparse
import asyncio
import itertools
import os
import random
import signal
import time
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from subprocess import Popen

import psycopg

from benchmarks.audit import audit_posterior, audit_rows, scalar
from benchmarks.browsers import Tally, deployed, services, visit
from server.store.jobs import LEASE_SECONDS
from tests.fixtures.servers import Deployment
from tests.fixtures.services import Postgres, Redis, wait_for

# Study: how many browsers, and the seconds between the answers of each.
LOAD = {"sequence": (6, 0.1), "discounting": (3, 0.2)}


class Faults:
    """Each of FAULTS breaks something once, and mends only what a platform would."""

    def __init__(
        self, deployment: Deployment, postgres: Postgres, redis: Redis, tally: Tally
    ) -> None:
        self._deployment, self._postgres, self._redis = deployment, postgres, redis
        self._tally, self._rng = tally, random.Random(0)
        self.slowest_exit = 0.0

    def kill_web(self) -> None:
        wait_for(lambda: len(self._deployment.web_children()) == 2, "both web processes")
        os.kill(self._rng.choice(self._deployment.web_children()), signal.SIGKILL)

    def kill_worker(self) -> None:
        self._kill_mid_job(self._deployment.workers.pop())
        self._carry_on()
        self._deployment.add_worker()

    def lose_redis(self) -> None:
        self._redis.stop()
        self._carry_on()
        self._redis.start()

    def restart_postgres(self) -> None:
        self._postgres.stop(crash=self._rng.random() < 0.5)
        self._postgres.start()

    def two_workers(self) -> None:
        """A second worker joins; then one of the two freezes past its lease, and publishes late."""
        first = self._deployment.workers[0]
        self._deployment.add_worker()
        self._freeze_mid_job(first)
        try:
            time.sleep(LEASE_SECONDS + 2)
        finally:
            first.send_signal(signal.SIGCONT)
        self.learn()
        first.terminate()
        first.wait(30)
        self._deployment.workers.remove(first)

    def terminate_all(self) -> None:
        self.slowest_exit = max(self.slowest_exit, self._deployment.stop())
        self._deployment.restart()

    def _freeze_mid_job(self, worker: Popen[bytes]) -> None:
        running = "SELECT 1 FROM jobs WHERE started_at > greatest(finished_at, %s)"
        since = time.time()
        with psycopg.connect(self._deployment.database_url, autocommit=True) as connection:
            while time.time() < since + 60:
                if connection.execute(running, [since]).fetchone():
                    time.sleep(self._rng.random() / 50)
                    worker.send_signal(signal.SIGSTOP)
                    if connection.execute(running, [since]).fetchone():
                        return
                    worker.send_signal(signal.SIGCONT)
                time.sleep(0.005)
        raise TimeoutError("no job ran for a minute")

    def _kill_mid_job(self, worker: Popen[bytes]) -> None:
        self._freeze_mid_job(worker)
        worker.kill()
        worker.wait()

    def _carry_on(self) -> None:
        """Participants must not notice."""
        retries, goal = self._tally.retries.total(), len(self._tally.acknowledged) + 40
        wait_for(lambda: len(self._tally.acknowledged) >= goal, "participants to carry on")
        assert self._tally.retries.total() == retries, "participants noticed"

    def learn(self) -> None:
        """Wait until the posterior has taken in an answer that is given after this moment."""
        used = "SELECT max(responses) FROM snapshots"
        stored = "SELECT max(n) FROM (SELECT count(*) n FROM responses GROUP BY study_id) counts"
        goal = wait_for(lambda: scalar(self._deployment, stored), "an answer")

        def learned() -> bool:
            time.sleep(0.2)
            return scalar(self._deployment, used) > goal

        wait_for(learned, "the posterior", 120)


FAULTS = [
    "kill_web",
    "kill_worker",
    "lose_redis",
    "restart_postgres",
    "two_workers",
    "terminate_all",
]


def endure(
    deployment: Deployment,
    postgres: Postgres,
    redis: Redis,
    faults: Iterable[str],
    load: Mapping[str, tuple[int, float]] = LOAD,
) -> str:
    """Apply `faults` in turn under load, then audit. Returns a sentence of figures."""
    tally, over = Tally(), False
    breaker = Faults(deployment, postgres, redis, tally)

    async def seat(study: str, number: int, pace: float) -> None:
        for turn in itertools.takewhile(lambda _: not over, itertools.count()):
            await visit(deployment.url, tally, study, f"p{number}-{turn}", pace, lambda: over)

    async def crowd() -> None:
        seats = [seat(study, n, pace) for study, (size, pace) in load.items() for n in range(size)]
        await asyncio.gather(*seats)

    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(asyncio.run, crowd())
        try:
            breaker.learn()
            for fault in faults:
                getattr(breaker, fault)()
                breaker.learn()
        finally:
            over = True
            running.result()
    audit_rows(deployment, tally)
    difference = max(audit_posterior(deployment, study) for study in load)
    slowest_exit = max(breaker.slowest_exit, deployment.stop())
    assert slowest_exit < 30
    return (
        f"{len(tally.acknowledged)} answers stored once each, {tally.retries.total()} retries; "
        f"posterior within {difference:.0e} of a recomputation; slowest exit {slowest_exit:.1f} s"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--times", type=int, default=20)
    parser.add_argument("--only", choices=FAULTS, nargs="+", default=FAULTS)
    options = parser.parse_args()
    with services() as (postgres, redis):
        for fault in options.only:
            began = time.monotonic()
            with deployed(LOAD, postgres, redis) as deployment:
                result = endure(deployment, postgres, redis, [fault] * options.times)
            print(
                f"{fault} x {options.times} ({time.monotonic() - began:.0f} s): {result}",
                flush=True,
            )


if __name__ == "__main__":
    main()
