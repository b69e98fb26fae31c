"""The Procfile's processes, with PostgreSQL and Redis."""

import json
import os
import signal
import subprocess
import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest
import redis

from benchmarks.audit import scalar
from benchmarks.failures import FAULTS, endure
from tests.fixtures.servers import ROOT, Deployment
from tests.fixtures.services import wait_for
from tests.fixtures.studies import information

pytest.importorskip("gunicorn")


def test_a_surge_on_two_web_processes_is_mixed_and_batched(deploy, redis_server):
    running = deploy("sequence", workers=0)
    running.env["GUNICORN_CMD_ARGS"] += " --access-logfile -"
    running.stop()
    running.restart(workers=0)
    wait_for(lambda: len(running.web_children()) == 2, "both web processes")
    with ThreadPoolExecutor(16) as pool:
        states = list(pool.map(lambda n: running.join("sequence", f"secret-id-{n}"), range(50)))
        assert information([state["trial"]["design"]["sequence"] for state in states]) >= 1.0

        client = redis.Redis.from_url(redis_server.url)
        (key, *_) = wait_for(lambda: client.keys("rq:job:*"), "a nudge")
        assert json.loads(zlib.decompress(client.hget(key, "data")))[2] == ["sequence", False]

        running.add_worker()
        running.summary("sequence")
        states += pool.map(lambda n: running.join("sequence", f"more-{n}"), range(450))
        list(pool.map(lambda state: running.answer(state, "H"), states))
    assert running.summary("sequence")["responses_used"] == 500
    assert scalar(running, "SELECT count(*) FROM snapshots") < 50

    running.get("/s/sequence?PROLIFIC_PID=secret-id-0")
    assert running.stop() < 10, "an idle worker must not wait for Redis"
    log = running.log.read_text()
    assert "GET /s/sequence 200" in log
    assert not any(text in log for text in ("secret-id", states[0]["token"], running.admin_token))


@pytest.mark.long
@pytest.mark.skipif(not hasattr(os, "sched_getaffinity"), reason="only Linux keeps to a core")
def test_web_processes_that_fill_the_cores_have_one_each_also_after_a_crash(deploy):
    running, cores = deploy("sequence", workers=0), os.sched_getaffinity(0)
    running.env["WEB_CONCURRENCY"] = str(len(cores))
    running.stop()
    running.restart(workers=0)

    def dealt(without=None):
        pids = [pid for pid in running.web_children() if pid != without]
        return sorted(core for pid in pids for core in os.sched_getaffinity(pid)) == sorted(cores)

    assert wait_for(dealt, "a core for each")
    os.kill(first := running.web_children()[0], signal.SIGKILL)
    assert wait_for(lambda: dealt(without=first), "the free core for the new process")


def test_nothing_is_lost_through_each_kind_of_failure(deploy, postgres, redis_server):
    endure(deploy("sequence"), postgres, redis_server, FAULTS, load={"sequence": (4, 0.05)})


@pytest.mark.parametrize(
    ("process", "variables", "reason"),
    [
        ("web", {"SECRET_KEY": ""}, "Set SECRET_KEY"),
        ("release", {"DYNO": "release.1"}, "disk is wiped"),
        ("worker", {}, "Set REDIS_URL"),
    ],
)
def test_a_process_that_is_set_up_unsafely_refuses_to_start(tmp_path, process, variables, reason):
    deployment = Deployment(tmp_path, ["sequence"], variables, ROOT / "Procfile")
    result = subprocess.run(
        deployment.commands[process],
        env=deployment.env,
        cwd=tmp_path,
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert result.returncode != 0
    assert reason in result.stderr
    assert "Traceback" not in result.stderr
