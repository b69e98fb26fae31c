import time

import pytest

import oed
from oed.design import common_seed
from oed.live import Learner
from server.store import jobs, snapshots, studies, tables
from server.visit import leaving
from tests.fixtures.services import wait_for
from worker import job
from worker.ledger import Ledger


def read(site, ledger):
    with site.db.read() as connection:
        ledger.read(connection, studies.status(connection, 1))
    return [record.response for record in ledger.records]


def test_an_answer_whose_id_commits_late_is_folded_in_its_place(site, postgres):
    coins, ledger = (
        site("sequence", database_url=postgres.new_database()),
        Ledger(oed.load("sequence")),
    )
    first, late, last = (coins.join(name) for name in "abc")
    coins.answer(first, "H")
    with coins.db.write() as connection:
        row = {"trial_id": late["trial"]["id"], "study_id": 1, "response": "T", "created_at": 0}
        connection.execute(tables.responses.insert(), row)
        studies.tally(connection, 1, "responses", spread=0)
        coins.answer(last, "H")
        assert read(coins, ledger) == ["H", "H"]
    assert read(coins, ledger) == ["H", "T", "H"]


def test_a_job_reads_only_what_is_new_until_something_is_edited(site, database_url):
    coins, ledger = site("sequence", database_url=database_url), Ledger(oed.load("sequence"))
    coins.answer(coins.join("a"), "H")
    read(coins, ledger)
    first = ledger.records[0]
    coins.answer(coins.join("b"), "T")
    assert read(coins, ledger) == ["H", "T"]
    assert ledger.records[0] is first
    leaving.leave(coins.context, first.participant, erase=True)
    coins.answer(coins.join("c"), "T")
    assert read(coins, ledger) == ["T", "T"]


def test_an_exclusion_can_be_undone_and_leaves_the_code_alone(site):
    coins = site()
    code = coins.answer(coins.join("a"), "H")["ending"]["code"]
    for reason, used in (("careless", 0), (None, 1)):
        with coins.db.write() as connection:
            connection.execute(tables.participants.update().values(excluded_reason=reason))
            studies.revise(connection, 1)
        coins.catch_up()
        assert coins.summary()["responses_used"] == used
        assert coins.join("a")["ending"]["code"] == code


def test_an_older_snapshot_is_never_published_over_a_newer_one(site, database_url):
    coins = site("sequence", database_url=database_url)
    old = coins.rows(tables.snapshots)[0]._asdict()
    coins.answer(coins.join("a"), "H")
    coins.catch_up()
    before = coins.rows(tables.snapshots)
    with pytest.raises(snapshots.Superseded), coins.db.write() as connection:
        snapshots.publish(
            connection, **{k: v for k, v in old.items() if k not in ("id", "created_at")}
        )
    assert coins.rows(tables.snapshots) == before


def test_one_nudge_is_in_flight_until_its_lease_ends(site, database_url):
    coins = site("sequence", database_url=database_url)
    with coins.db.write() as connection:
        jobs.note(connection, 1, due_at=time.time() - 1)
        assert [jobs.claim(connection, 1) for _ in range(2)] == [True, False]


def test_an_answer_that_every_model_calls_impossible_is_stored_and_flagged(site, write_study):
    tiny = site(write_study(rising="1 + 0 * x", flat="1 + 0 * x"))
    tiny.answer(tiny.join("a"), "no")
    tiny.catch_up()
    with tiny.db.read() as connection:
        assert snapshots.latest(connection, 1).impossible == [tiny.rows(tables.responses)[0].id]
    assert tiny.summary()["models"] == pytest.approx({"rising": 0.5, "flat": 0.5})


def test_a_model_that_has_never_worked_gives_fallbacks_until_it_does(site, write_study):
    path = write_study()
    path.with_suffix(".trouble").write_text("raise")
    both = site(path, "sequence")
    assert "the model broke" in both.summary()["error"]
    assert "the model broke" in both.client.get("/dashboard/studies/tiny", headers=both.admin).text
    both.answer(both.join("a"), "yes")
    both.join("a", study="sequence")
    path.with_suffix(".trouble").unlink()
    both.catch_up()
    both.join("b")
    assert [row.policy for row in both.rows(tables.trials)] == ["fallback", "eig", "eig"]
    assert (both.summary()["error"], both.summary()["responses_used"]) == (None, 1)


def test_a_model_that_hangs_is_reported_and_stopped_while_others_carry_on(
    site, write_study, monkeypatch
):
    monkeypatch.setattr(job, "SLOW_SECONDS", 0)
    monkeypatch.setattr(snapshots, "slowest", lambda connection, study_id: 0)
    path = write_study()
    site(path, "sequence")
    both = site(path, "sequence", oed_job_seconds=4)
    both.answer(both.join("a"), "yes")
    path.with_suffix(".trouble").write_text("hang")
    job.catch_up("tiny", False, both.context, patience=0)

    both.answer(both.join("a", study="sequence"), "H")
    job.catch_up("sequence", False, both.context, patience=60)
    assert both.summary("sequence")["responses_used"] == 1
    wait_for(lambda: "without finishing" in str(both.summary()["error"]), "the warning")
    both.join("b")
    assert both.rows(tables.trials)[-1].policy == "fallback"
    wait_for(lambda: "stopped after 4 s" in both.summary()["error"], "the limit")
    path.with_suffix(".trouble").unlink()
    both.catch_up()
    assert (both.summary()["error"], both.summary()["responses_used"]) == (None, 1)


def test_long_work_that_makes_progress_is_no_hang(site, write_study, monkeypatch):
    tiny = site(write_study(), oed_job_seconds=1)
    tiny.answer(tiny.join("a"), "yes")
    update = Learner.update

    def slow(learner, *arguments, progress):
        for step in range(25):
            progress(step / 25)
            time.sleep(0.1)
        return update(learner, *arguments)

    monkeypatch.setattr(Learner, "update", slow)
    tiny.catch_up()
    assert (tiny.summary()["error"], tiny.summary()["responses_used"]) == (None, 1)


def test_a_settled_start_is_kept_until_the_answers_grow_or_are_edited(
    site, write_study, monkeypatch
):
    monkeypatch.setattr(common_seed, "SETTLED", 3)
    pooled = "oed.model(per_person={'t': oed.population([1, 2, 3, 4])}, name='m')"
    model = "lambda x, t: oed.Binary('yes', logit=x - t)"
    tiny, starts, people = site(write_study(models=f"[{pooled}({model})]", trials=2)), [], []

    def note():
        tiny.catch_up()
        starts.append(max(tiny.rows(tables.snapshots), key=lambda row: row.id).start)

    for name in "abcdef":
        people.append(tiny.join(name, resume_key=name * 32))
        tiny.finish(people[-1])
        note()
    tiny.withdraw(people[0], erase=True)
    note()
    assert [starts.index(start) for start in starts] == [0, 1, 2, 2, 4, 4, 6]
