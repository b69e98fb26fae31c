"""One study at one size, as files; and the processes that work on it."""

import csv
import gc
import multiprocessing
import os
import pkgutil
import resource
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

import oed
from oed.model.timed import without_time

DESIGNS, PEOPLE = 20, 2
ROOT = Path(__file__).parents[2]

# After a fork BLAS starts its threads again, and their idle spinning would count as CPU time.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
# Every measurement gets a new process, so that no cache helps it, with the imports already done.
PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "benchmarks.interfaces.offline",
        "benchmarks.interfaces.studies",
        *(
            module.name
            for package in ("oed", "server", "worker")
            for module in pkgutil.walk_packages([str(ROOT / package)], f"{package}.")
            if not module.name.startswith(("oed.studies", "server.gunicorn_config"))
        ),
    ]
)


class Cost(NamedTuple):
    ms: float
    # How far it raised the process's peak memory.
    megabytes: float = 0


Timings = Iterator[tuple[str, Cost]]


class Job(NamedTuple):
    file: Path
    data: Path


def written(folder: Path, capability: str, scale: int) -> Job:
    job = Job(folder / "study.py", folder / "data.csv")
    job.file.write_text(
        f"from benchmarks.interfaces.studies import {capability}\n"
        f"study = {capability}({DESIGNS * scale})\n"
    )
    study = oed.load(job.file)
    with job.data.open("w", newline="") as out:
        rows = csv.writer(out)
        rows.writerow(["participant", *study.fields, "item", "response", "rt_ms", "feedback"])
        for name in range(PEOPLE * scale):
            subject = study.simulated(seed=name, truth_seed=0)
            for design in study.sample_designs(study.trials, name):
                given, rt_ms = without_time(subject.respond(design))
                for item in given.items() if isinstance(given, dict) else [(None, given)]:
                    rows.writerow([name, *design.values(), *item, rt_ms, subject.feedback])
    return job


def cost(work: Callable[..., int | None], *arguments: Any) -> Cost:
    """CPU time in a new process. Work that returns a count is timed for each one."""
    with ProcessPoolExecutor(1, PROCESSES) as process:
        return process.submit(_cost, work, arguments).result()


def _cost(work: Callable[..., int | None], arguments: tuple[Any, ...]) -> Cost:
    gc.freeze()  # Or the first collection would copy all of the parent's memory.
    before, began = _peak_megabytes(), time.process_time()
    count = work(*arguments) or 1
    return Cost(1000 * (time.process_time() - began) / count, _peak_megabytes() - before)


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def command(words: list[Any], environment: dict[str, str] | None = None) -> None:
    """What the `oed` program does once its imports are done."""
    from server.cli import main

    if environment:
        os.environ.clear()
        os.environ.update(environment)
    with Path(os.devnull).open("w") as out:
        os.dup2(out.fileno(), 1)
    try:
        main(list(map(str, words)))
    except SystemExit as ended:
        if ended.code:
            raise
