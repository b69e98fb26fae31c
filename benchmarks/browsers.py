"""Many simulated browsers in one thread. Their HTTP is minimal, to leave the CPU to the server."""

import asyncio
import json
import os
import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from tests.fixtures.servers import Deployment
from tests.fixtures.services import Postgres, Redis

Json = dict[str, Any]


class Tally:
    def __init__(self) -> None:
        self.seconds: dict[str, list[float]] = {"join": [], "answer": []}
        self.retries = Counter[int | str]()
        self.acknowledged: dict[int, str] = {}  # By trial id.
        self.finished = 0


class Browser:
    """Connects for each request, as a router does, and retries through an outage."""

    def __init__(self, url: str, tally: Tally) -> None:
        self._port, self._tally = urlsplit(url).port, tally

    async def post(self, kind: str, path: str, body: Json, token: str = "") -> Json:
        data = json.dumps(body).encode()
        request = (
            f"POST {path} HTTP/1.1\r\nHost: 127.0.0.1\r\nConnection: close\r\n"
            f"Authorization: Bearer {token}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
        ).encode() + data
        began = time.perf_counter()
        status: int | str
        while time.perf_counter() < began + 120:
            try:
                status, reply = await self._exchange(request)
            except (OSError, asyncio.IncompleteReadError) as error:
                status = type(error).__name__
            if status == 200:
                self._tally.seconds[kind].append(time.perf_counter() - began)
                return json.loads(reply)
            assert status == 503 or isinstance(status, str), (status, reply)
            self._tally.retries[status] += 1
            await asyncio.sleep(0.2)
        raise TimeoutError(f"{path} was not answered in two minutes")

    async def _exchange(self, request: bytes) -> tuple[int, bytes]:
        reader, writer = await asyncio.open_connection("127.0.0.1", self._port)
        with closing(writer):
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower()
            reply = await reader.readexactly(int(head.split(b"content-length:")[1].split()[0]))
        return int(head.split()[1]), reply

    async def join(self, study: str, name: str) -> Json:
        body = {"id": name, "consent": True, "resume_key": f"the-resume-key-of-{name}"}
        return await self.post("join", f"/api/v1/studies/{study}/participants", body)

    async def answer(self, trial: Json, response: str, token: str) -> Json:
        path = f"/api/v1/trials/{trial['id']}/response"
        state = await self.post("answer", path, {"response": response, "rt_ms": 812}, token)
        self._tally.acknowledged[trial["id"]] = response
        return state


def person(name: str) -> Callable[[Json], str]:
    """A cheap stand-in for a participant in `sequence` or `discounting`."""
    rng = random.Random(name)
    rate = rng.lognormvariate(-4.25, 1.2)

    def respond(design: Json) -> str:
        if "sequence" in design:
            return "H" if rng.random() < (1 + design["sequence"].count("H")) / 6 else "T"
        worth = design["later"] / (1 + rate * design["delay"]) * rng.lognormvariate(0, 0.1)
        return "later" if worth > design["now"] else "now"

    return respond


async def visit(
    url: str,
    tally: Tally,
    study: str,
    name: str,
    pace: float = 0,
    until: Callable[[], bool] = lambda: False,
) -> None:
    """Join, then answer every `pace` seconds to the end, or `until` says to stop."""
    browser, respond = Browser(url, tally), person(name)
    state = await browser.join(study, name)
    token, due = state["token"], time.perf_counter()
    while trial := state["trial"]:
        due = max(due + pace, time.perf_counter())
        await asyncio.sleep(due - time.perf_counter())
        if until():
            break
        state = await browser.answer(trial, respond(trial["design"]), token)
    tally.finished += state["status"] == "done"


@contextmanager
def services() -> Iterator[tuple[Postgres, Redis]]:
    postgres, redis = Postgres(), Redis()
    try:
        yield postgres, redis
    finally:
        redis.stop()
        postgres.remove()


@contextmanager
def deployed(
    studies: Iterable[str],
    postgres: Postgres | None,
    redis: Redis,
    web: Iterable[str] = (),
    **variables: Any,
) -> Iterator[Deployment]:
    """The Procfile's processes on a new database; on SQLite if `postgres` is None."""
    with TemporaryDirectory() as folder:
        # Every browser here has the same address.
        variables |= {"REDIS_URL": redis.url, "OED_JOINS_PER_MINUTE": 10**9}
        if postgres:
            variables["DATABASE_URL"] = postgres.new_database()
        deployment = Deployment(folder, studies, variables)
        deployment.commands["web"] += web
        try:
            deployment.start()
            yield deployment
        except BaseException:
            print(deployment.log.read_text()[-4000:])
            raise
        finally:
            deployment.stop()


def megabytes(pids: Iterable[int]) -> float:
    """Proportional set size, which counts the pages that processes share once."""
    texts = (Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
    return sum(int(text.split("\nPss:")[1].split()[0]) for text in texts) / 1024


def cpu_seconds(pids: Iterable[int], ended: bool = False) -> float:
    """`ended` adds their children that have ended."""
    fields = (Path(f"/proc/{pid}/stat").read_text().split() for pid in pids)
    return sum(int(n) for each in fields for n in each[13 : 17 if ended else 15]) / os.sysconf(
        "SC_CLK_TCK"
    )


def postgres_seconds(postgres: Postgres) -> float:
    children = Path(f"/proc/{postgres.pid}/task/{postgres.pid}/children")
    while True:
        with suppress(FileNotFoundError, ProcessLookupError):  # A backend has just ended.
            backends = map(int, children.read_text().split())
            return cpu_seconds(backends) + cpu_seconds([postgres.pid], ended=True)


def versions(other: str | None) -> dict[str, dict[str, str]]:
    """The variables that run each: another checkout of oed, if one is named, and then this one."""
    folders = {"other": other, "this": Path(__file__).parents[1]}
    return {name: {"PYTHONPATH": str(Path(at).resolve())} for name, at in folders.items() if at}
