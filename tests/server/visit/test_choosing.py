"""Trial-by-trial studies, and models that fail."""

import time
from itertools import pairwise

import pytest

from server.store import snapshots, tables
from server.visit.choosing import Recent
from tests.fixtures.services import wait_for


@pytest.fixture
def personal(write_study):
    return write_study(models="[personal]", trials=5)


def policies(site):
    return [row.policy for row in site.rows(tables.trials)]


def test_any_process_serves_the_same_next_trial_also_after_a_restart(site, database_url):
    first, second = (site("discounting", database_url=database_url) for _ in range(2))
    state, designs = first.join("p1"), []
    while state["trial"]:
        designs.append(state["trial"]["design"])
        state = (first if len(designs) % 3 else second).answer(
            state, ["now", "later"][len(designs) % 2]
        )
        if len(designs) == 4:
            first.catch_up()  # A newer snapshot, which already holds this person's answers.
    assert state["ending"]["outcome"] == "completed"
    assert len({row.snapshot_id for row in first.rows(tables.trials)}) == 1
    assert "fallback" not in policies(first)
    assert all(a != b for a, b in pairwise(designs)), "the page looks stuck"

    with first.db.write() as connection:
        connection.execute(tables.trials.delete().where(tables.trials.c.position >= 6))
        rewound = {"answered": 6, "main_answered": 6, "outcome": None}
        connection.execute(tables.participants.update().values(rewound))
    # This is how a crash between storing an answer and choosing the next trial leaves a person.
    assert (
        site("discounting", database_url=database_url).join("p1")["trial"]["design"] == designs[6]
    )


def test_a_checkpoint_is_let_go_with_the_last_trial(site):
    served, held = site("discounting"), []
    state = served.join("p1")
    while state["trial"]:
        state = served.answer(state, "now")
        held.append(served.context.chooser.checkpoints.get(1) is not None)
    assert held == [True] * 18 + [False] * 2


def test_a_persons_stopping_rule_leads_on_to_the_questionnaire(site, write_study):
    flow = "Flow(questionnaire=[Question('fun', YES_NO)])"
    stop = "oed.Stop(precision={'threshold': 0.9})"
    tiny = site(write_study(models="[personal]", trials=50, person_stop=stop, flow=flow))
    state = tiny.join("p1")
    while state["trial"]["phase"] == "main":
        state = tiny.answer(state, "yes" if state["trial"]["design"]["x"] > 2 else "no")
    assert state["trial"]["progress"]["done"] < 5
    assert tiny.answer(state, {"fun": "yes"})["status"] == "done"


def test_a_model_that_raises_gives_a_fallback_and_is_reported(site, personal):
    tiny = site(personal)
    state = tiny.join("p1")
    personal.with_suffix(".trouble").write_text("raise")
    state = tiny.answer(state, "yes")
    personal.with_suffix(".trouble").unlink()
    tiny.answer(state, "no")
    assert policies(tiny) == ["eig", "fallback", "eig"]
    assert "the model broke" in tiny.client.get("/dashboard/studies/tiny", headers=tiny.admin).text


def test_a_model_that_hangs_costs_one_deadline_and_is_stopped(site, personal):
    tiny = site(personal, oed_trial_seconds=0.2)
    state = tiny.join("p1")
    personal.with_suffix(".trouble").write_text("hang")
    tiny.answer(tiny.answer(state, "yes"), "no")
    assert policies(tiny) == ["eig", "fallback", "fallback"]
    assert "over 0.2 s" in tiny.rows(tables.jobs)[0].trial_error
    call = tiny.context.chooser.lanes["tiny"].thread
    wait_for(lambda: tiny.context.chooser.tidy() or not call.is_alive(), "the call to stop")
    personal.with_suffix(".trouble").unlink()
    tiny.answer(tiny.join("p1"), "no")
    assert policies(tiny)[-1] == "eig"


def test_a_start_is_kept_while_anyone_who_began_from_it_is_unfinished(
    site, database_url, personal, monkeypatch
):
    tiny = site(personal, database_url=database_url)
    unfinished = tiny.join("slow")
    for name in "abc":
        tiny.catch_up()
        state = tiny.join(name)
        while state["trial"]:
            state = tiny.answer(state, "yes")
    tiny.catch_up()
    monkeypatch.setattr(snapshots, "GRACE_SECONDS", 0)
    study_id = tiny.context.studies["tiny"].id()
    with tiny.db.write() as connection:
        snapshots.prune(connection, study_id, keep_starts=True)
    ours = [row for row in tiny.rows(tables.snapshots) if row.study_id == study_id]
    assert [row.start is not None for row in ours] == [True, False, False, False, True]
    assert all(row.models for row in ours)
    site(personal, database_url=database_url).answer(unfinished, "no")
    assert tiny.rows(tables.trials)[-1].snapshot_id == ours[0].id


def test_the_cache_is_bounded_in_weight_and_age(monkeypatch):
    cache = Recent(5, len)
    for key, value in [(1, "aa"), (2, "bb"), (1, "cc"), (3, "dd")]:
        cache.put(key, value)
    assert [cache.get(key) for key in (1, 2, 3)] == ["cc", None, "dd"]
    later = time.monotonic() + 601
    monkeypatch.setattr(time, "monotonic", lambda: later)
    cache.trim()
    assert cache.get(3) is None
