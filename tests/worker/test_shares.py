import pytest
import redis
from rq import SimpleWorker

import oed
from oed.design.sharing import FirstRanking
from oed.live import Learner
from server.runtime import queue
from tests.fixtures.servers import Deployment
from tests.fixtures.services import wait_for
from worker import shares


@pytest.fixture
def client(tmp_path, redis_server, monkeypatch):
    """Redis, with two workers for `category-averaged`, and shares small enough to be several."""
    monkeypatch.setattr(shares, "WORTH_SECONDS", 0)
    monkeypatch.setattr(shares, "SHARE_SECONDS", 0.05)
    running = Deployment(tmp_path, ["category-averaged"], {"REDIS_URL": redis_server.url})
    connection = redis.Redis.from_url(redis_server.url)
    try:
        running.add_worker(), running.add_worker()
        jobs = queue.queue_of(connection, "category-averaged")
        wait_for(lambda: SimpleWorker.count(queue=jobs) == 2, "both workers")
        yield connection
    finally:
        running.stop()


def test_workers_give_shares_of_the_same_ranking_but_none_for_another_version(client):
    edited = oed.load("category-averaged")
    edited.fingerprint = "edited"
    assert shares.gather(client, edited, lambda: None) == 0
    assert len(queue.queue_of(client, edited.name)) == 0

    study = oed.load("category-averaged")
    assert shares.gather(client, study, lambda: None) > 1
    assert FirstRanking(study).seconds_left() == 0
    shared, alone = (
        {str(row["design"]): row["eig"] for row in Learner(each).update([]).summary["designs"]}
        for each in (study, oed.load("category-averaged"))
    )
    assert shared == pytest.approx(alone, abs=1e-6)  # Tables are single precision.
