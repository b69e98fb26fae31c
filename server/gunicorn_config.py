"""gunicorn's settings: `gunicorn --config python:server.gunicorn_config`. It binds $PORT."""

import gc
import os
import sys
from typing import Any

from server.runtime import process

# Before NumPy loads. Requests are small, and BLAS's threads would only spin against each other.
for _name in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_name, "1")

wsgi_app = "server.gunicorn_config:load()"
workers = int(os.environ.get("WEB_CONCURRENCY", 2))
worker_class = "server.runtime.gunicorn_worker.WebProcess"
# Linux then deals connections out evenly. On one socket, one process takes most of them.
reuse_port = sys.platform == "linux"
preload_app = True  # The processes share NumPy and SciPy, and a bad setting stops the start.
graceful_timeout = 20  # Platforms kill after 30 s.
control_socket_disable = True


def pre_fork(arbiter: Any, web: Any) -> None:
    taken = [each.core for each in arbiter.WORKERS.values()]
    web.core = process.core_for(arbiter.num_workers, taken)


def post_fork(_arbiter: Any, web: Any) -> None:
    if web.core is not None:
        os.sched_setaffinity(0, {web.core})


def load() -> Any:
    from oed.errors import OedError
    from server.app import create_app

    try:
        app = create_app()
    except OedError as error:
        raise SystemExit(f"oed cannot start. {error}") from None
    process.configure()
    context = app.extensions["oed"]
    for follower in context.followers.values():  # No thread may hold a lock at the fork.
        follower.call.interrupt()
        follower.call.finishes_within(5)
    context.followers.clear()
    context.db.close()
    gc.collect()
    gc.freeze()  # Collections in a process would otherwise copy every shared page.
    return app
