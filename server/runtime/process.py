"""How each of our long-running processes is set up."""

import ctypes
import logging
import os
import platform
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from threadpoolctl import threadpool_limits

FILES = 10_000
NICENESS = 5  # A quarter of a core beside one busy program. At 15 it would be a thirtieth.
_M_ARENA_MAX = -8  # In glibc's malloc.h.


def allow_many_connections() -> None:
    """Raise the limit on open files."""
    if sys.platform == "win32":
        return
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = FILES if hard == resource.RLIM_INFINITY else min(FILES, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(files, soft), hard))


def configure() -> None:
    """Call once the studies are loaded, so that their BLAS libraries are too."""
    logging.basicConfig(format="%(levelname)s %(message)s")
    allow_many_connections()
    threadpool_limits(1)  # More would take the cores that requests need.
    # A model that loops in Python holds every other thread up for this long, at each turn.
    sys.setswitchinterval(0.001)
    if platform.libc_ver()[0] == "glibc":
        # Each job has a new thread, and each thread's arena would keep the most that it ever held.
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def core_for(processes: int, taken: Sequence[int | None]) -> int | None:
    """The core that one more web process should keep to, if there is no core to spare.

    A process's threads take turns with Python's lock. Where one of them must first wait for a core
    that another program has, they all wait.
    """
    if sys.platform != "linux" or processes % len(cores := os.sched_getaffinity(0)):
        return None
    return min(sorted(cores), key=taken.count)


def give_way() -> None:
    """Lower this process's priority: on a shared machine, participants come first."""
    if sys.platform == "win32":
        return
    os.nice(NICENESS)
    # Linux shares the CPU between sessions first, so in one of its own, that is the one to lower.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))
