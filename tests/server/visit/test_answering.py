"""An answer between two main trials has no transaction around it."""

import pytest

from server.store import participants, studies, tables
from server.visit import answering


@pytest.fixture
def midway(site, write_study, database_url):
    tiny = site(write_study(trials=4), database_url=database_url)
    return tiny, tiny.answer(tiny.join("p1", resume_key="a-key-of-their-own-browser"), "yes")


def just_before_storing(monkeypatch, action):
    real = answering._takes_one_statement

    def once(*arguments):
        monkeypatch.setattr(answering, "_takes_one_statement", real)
        assert real(*arguments)
        action()
        return True

    monkeypatch.setattr(answering, "_takes_one_statement", once)


def stored(tiny):
    tallied = sum(row.responses for row in tiny.rows(tables.tallies))
    return [row.response for row in tiny.rows(tables.responses)], tallied


def test_one_that_another_request_outruns_is_stored_and_counted_once(midway, monkeypatch):
    tiny, state = midway
    just_before_storing(monkeypatch, lambda: tiny.answer(state, "no"))
    assert tiny.try_answer(state, "yes").status_code == 409
    assert stored(tiny) == (["yes", "no"], 2)


def test_one_that_a_withdrawal_outruns_is_not_stored(midway, monkeypatch):
    tiny, state = midway
    just_before_storing(monkeypatch, lambda: tiny.withdraw(state))
    assert tiny.try_answer(state, "no").status_code == 409
    assert stored(tiny) == (["yes"], 1)


def test_someone_who_expires_meanwhile_takes_their_place_again(midway, monkeypatch):
    tiny, state = midway

    def expire():
        with tiny.db.write() as connection:
            participants.expire(connection, 1, -1)
        assert tiny.rows(tables.participants)[0].dropped_at

    just_before_storing(monkeypatch, expire)
    assert tiny.answer(state, "no")["trial"]["progress"]["done"] == 2
    assert stored(tiny) == (["yes", "no"], 2)
    with tiny.db.read() as connection:
        assert studies.status(connection, 1).places_taken == 1
