"""Python and the command line, in CPU time."""

import resource
import subprocess
import sys

import oed
from benchmarks.interfaces.job import Job, Timings, command, cost

SUBJECTS, RUNS, SIMULATED_PEOPLE = 2, 2, 2


def rank(job: Job, participants: int = 1) -> None:
    oed.load(job.file).rank(participants)


def trials(job: Job) -> int:
    study, count = oed.load(job.file), 0
    for seed in range(SUBJECTS):
        person, subject = study.participant(seed), study.simulated(seed=seed)
        while not person.done:
            design = person.ask()
            person.tell(design, subject.respond(design), feedback=subject.feedback)
            count += 1
    return count


def analyze(job: Job) -> None:
    oed.load(job.file).analyze(job.data).summary()


def simulate(job: Job) -> None:
    oed.load(job.file).simulate("eig", RUNS, None, participants=SIMULATED_PEOPLE, cores=1)


def python(job: Job) -> Timings:
    yield "`rank`", cost(rank, job)
    yield "`ask` and `tell`", cost(trials, job)
    yield "`analyze`", cost(analyze, job)
    yield "`simulate`", cost(simulate, job)
    if oed.load(job.file).unknowns.shared:
        yield "`rank(10)`", cost(rank, job, 10)


def commands(job: Job) -> Timings:
    """`oed rank` is left out: it takes as long as `rank`."""
    for name, *more in (["check"], ["analyze", job.data]):
        yield f"`oed {name}`", cost(command, [name, job.file, *more])


def start_up() -> str:
    """What the commands' table leaves out."""
    ours = ("-c", "from server.cli import main; main()")
    return (
        f"Starting up comes on top: `oed rank sequence` takes {_ms(*ours, 'rank', 'sequence'):,.0f}"
        f" ms in all, beside {_ms('-c', 'import scipy.stats'):,.0f} for importing `scipy.stats`;"
        f" `oed --help` takes {_ms(*ours, '--help'):,.0f}, beside"
        f" {_ms('-c', 'import click, rich.console'):,.0f} for click and rich."
    )


def _ms(*words: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    def once() -> float:
        before = spent()
        subprocess.run([sys.executable, *words], check=True, capture_output=True)
        return 1000 * (spent() - before)

    return min(once(), once())
