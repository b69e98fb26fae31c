"""How long a healthy request waits beside slow clients, and a crowd for a slow model."""

import argparse
import asyncio
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

import numpy as np

from benchmarks.audit import scalar
from benchmarks.browsers import Browser, Json, Tally, deployed, services, versions
from server.runtime.process import allow_many_connections
from tests.fixtures.servers import Deployment

PATIENCE = 20
# No model reads `side`. That keeps people from sharing trials, which would spare the slow model.
SLOW_STUDY = """
import time

import oed
from scipy import stats

@oed.model(per_person={"threshold": stats.norm(2, 1)})
def slow(x, threshold):
    time.sleep(0.03)
    return oed.Binary("yes", logit=2 * (x - threshold), lapse=0.02)

study = oed.Study(
    name="slow", models=[slow], designs=oed.grid(x=[1, 2, 3, 4], side=["left", "right"]),
    trials=10, response=oed.Choice(["yes", "no"]),
)
"""


async def _dawdle(url: str, number: int) -> None:
    """Half upload at 50 bytes a second, and half stall in a header."""
    head = b"POST /api/v1/studies/sequence/participants HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-L"
    _, writer = await asyncio.open_connection("127.0.0.1", urlsplit(url).port)
    try:
        writer.write(head + b"ength: 5000\r\n\r\n" * (number % 2))
        while not writer.is_closing():
            await asyncio.sleep(1)
            writer.write(b" " * 50 * (number % 2))
    finally:
        writer.close()


async def beside_slow_clients(deployment: Deployment, count: int) -> str:
    tally = Tally()
    slow = [asyncio.create_task(_dawdle(deployment.url, number)) for number in range(count)]
    await asyncio.sleep(2)
    with suppress(TimeoutError):
        async with asyncio.timeout(PATIENCE):
            for number in range(20):
                await Browser(deployment.url, tally).join("sequence", f"p{number}")
                await asyncio.sleep(0.1)
    for task in slow:
        task.cancel()
    if not (seconds := tally.seconds["join"]):
        return f"no join within {PATIENCE} s"
    median, most = 1000 * np.percentile(seconds, [50, 100])
    return f"{len(seconds)} joins, median {median:.0f} ms, most {most:.0f} ms"


async def on_a_slow_model(deployment: Deployment, count: int) -> str:
    tally = Tally()
    browser = Browser(deployment.url, tally)
    states = [await browser.join("slow", f"p{number}") for number in range(count)]

    async def answer(state: Json, number: int) -> None:
        token = state["token"]
        for turn in range(3):
            state = await browser.answer(state["trial"], ["yes", "no"][number >> turn & 1], token)

    began = time.monotonic()
    await asyncio.gather(*(answer(state, number) for number, state in enumerate(states)))
    seconds = time.monotonic() - began
    median, most = np.percentile(tally.seconds["answer"], [50, 100])
    fallbacks = scalar(deployment, "SELECT count(*) FROM trials WHERE policy = 'fallback'")
    return (
        f"median {median:.1f} s, most {most:.2f} s; {fallbacks} of {3 * count} are fallbacks, and "
        f"{(3 * count - fallbacks) / seconds:.0f} a second are not"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="FOLDER", help="another checkout of oed")
    options = parser.parse_args()
    allow_many_connections()
    with services() as (postgres, redis), TemporaryDirectory() as folder:
        (study := Path(folder, "slow.py")).write_text(SLOW_STUDY)
        for name, version in versions(options.against).items():
            with deployed(["sequence", str(study)], postgres, redis, **version) as deployment:
                crowd = asyncio.run(on_a_slow_model(deployment, 150))
                print(f"{name}: 150 answer at once on a slow model (target 2 s): {crowd}")
                joins = asyncio.run(beside_slow_clients(deployment, 500))
                print(f"{name}: beside 500 slow clients (target 250 ms): {joins}")


if __name__ == "__main__":
    main()
