import re

import pytest

from server.dashboard import participants
from server.store import tables
from tests.fixtures.experimenter import Experimenter, settle, take, text_of
from tests.fixtures.sites import bearer
from tests.fixtures.studies import posterior


def listed(page):
    return re.findall(r"<code>(p[0-9a-f]{14})</code>", page)


def on_every_page(me, **query):
    page = me.get("/participants", **query).text
    older = re.search(r'before=(\d+)">Older', page)
    return listed(page) + (on_every_page(me, **query | {"before": older[1]}) if older else [])


def test_exclusion_its_undoing_and_erasure_leave_the_posterior_of_the_rest(site, database_url):
    coins, answers = site(database_url=database_url), {}
    for number, response in enumerate("HTHHTHHH"):
        alias, [(design, _)] = take(coins, f"p{number}", response)
        answers[alias] = (design["sequence"], response)
        coins.catch_up()
    me, (first, second, third, *_) = Experimenter(coins), answers

    def check(*gone):
        coins.catch_up()
        rest = [answer for alias, answer in answers.items() if alias not in gone]
        assert coins.summary()["models"] == pytest.approx(posterior(rest), abs=1e-12)

    assert "Excluded 2 participants" in me.exclude(first, second)
    check(first, second)
    me.post("/participants/exclusion", alias=first, undo="")
    check(second)
    me.post(f"/participants/{third}/erasure")
    check(second, third)


def test_with_a_learned_population_they_equal_a_new_study_fed_the_rest(site, tmp_path):
    live = site("discounting")
    study = live.context.studies["discounting"].study
    people = [take(live, f"p{n}", study.simulated(seed=n).respond) for n in range(4)]
    settle(live)
    me = Experimenter(live)

    def check(name, *kept):
        settle(live)
        new = site("discounting", database_url=f"sqlite:///{tmp_path / name}.sqlite")
        lines = [",".join(["participant", *study.fields, "response"])] + [
            ",".join(map(str, [number, *design.values(), response]))
            for number in kept
            for design, response in people[number][1]
        ]
        fed = Experimenter(new)
        fed.upload("\n".join(lines))
        settle(new)
        for key in ("models", "log_evidence", "parameters"):
            assert live.summary()[key] == new.summary()[key]
        ours, theirs = (
            [row["hyperbolic.k.mean"] for row in each.table("participants")] for each in (me, fed)
        )
        assert list(filter(None, ours)) == theirs

    me.exclude(people[1][0])
    check("excluded", 0, 2, 3)
    me.post("/participants/exclusion", alias=people[1][0], undo="")
    check("undone", 0, 1, 2, 3)
    me.post(f"/participants/{people[0][0]}/erasure")
    check("erased", 1, 2, 3)


def test_an_erased_person_is_in_no_table_or_export(site, database_url, write_study):
    tiny = site(write_study(models="[personal]", trials=2), database_url=database_url)
    for name in "abc":
        take(tiny, name, "no", {"site": "north"})
    link = {"site": "secret-site", "SESSION_ID": "secret-session"}
    alias, _ = take(tiny, "secret-id", "yes", link, extra={"typed": "secret-words"})
    settle(tiny)
    me = Experimenter(tiny)
    me.exclude(alias, reason="secret-reason")

    def everything():
        stored = [repr(tiny.rows(table)) for table in tables.metadata.sorted_tables]
        kinds = ("trials", "participants", "everything")
        return "".join(stored + [me.export(what, ids="true") for what in kinds])

    assert alias in everything()
    assert "is erased" in me.post(f"/participants/{alias}/erasure")
    settle(tiny)
    assert not re.search(f"{alias}|secret-", everything() + me.export("report"))
    assert [len(tiny.rows(t)) for t in (tables.responses, tables.estimates)] == [6, 3]


def test_an_exclusion_needs_a_reason_and_stays_within_its_study(site, write_study):
    tiny = site(write_study(), write_study("other"))
    ours, _ = take(tiny, "p1", "yes")
    theirs = tiny.join("p1", study="other")["token"].split(".")[0]
    me = Experimenter(tiny)
    assert "give a reason" in me.exclude(ours, reason="  ")
    assert "Excluded 0" in me.exclude(theirs)
    erasure = me.client.post(f"{me.base}/participants/{theirs}/erasure", data={"csrf": me.csrf})
    assert erasure.status_code == 404
    assert [row.excluded_reason for row in tiny.rows(tables.participants)] == [None, None]


def test_pages_hold_everyone_once_and_a_search_stays_out_of_the_address(
    site, database_url, monkeypatch
):
    monkeypatch.setattr(participants, "PAGE", 3)
    coins = site(database_url=database_url)
    aliases = [take(coins, name, "H")[0] for name in ("Ab_1", "abc1", "c", "d", "e", "f", "g")]
    me = Experimenter(coins)
    assert on_every_page(me) == aliases[::-1]

    form = {"csrf": me.csrf, "text": " aB_ ", "show": "everyone"}
    found = me.client.post(f"{me.base}/participants/search", data=form, follow_redirects=True)
    assert listed(found.text) == aliases[:1]
    assert "aB_" not in found.request.url


def test_flags_mark_the_fast_the_constant_and_the_inattentive(site, write_study):
    flow = "Flow(attention=[Attention(Question('q', YES_NO, correct='yes'), after=1)])"
    tiny = site(write_study(trials=8, flow=flow))

    def visit(name, answers, check="yes", rt_ms=900):
        given = iter(answers)
        return take(tiny, name, lambda d: next(given) if d else {"q": check}, rt_ms=rt_ms)[0]

    mixed = ["yes", "no"] * 4
    visit("careful", mixed)
    flagged = [
        visit("fast", mixed, rt_ms=120),
        visit("same", ["no"] * 8),
        visit("off", mixed, "no"),
    ]
    me = Experimenter(tiny)
    flags = [row["flags"] for row in me.table("participants")]
    assert flags == ["", "too_fast", "constant_answers", "failed_checks"]
    assert listed(me.get("/participants", show="flagged").text) == flagged[::-1]


def test_the_flagged_are_all_found_a_stretch_of_people_at_a_time(site, database_url, monkeypatch):
    monkeypatch.setattr(participants, "PAGE", 2)
    monkeypatch.setattr(participants, "MOST_CHECKED", 4)
    coins, times = site(database_url=database_url), [9, 900, 9, 9, 9, 900, 9, 900, 900, 900, 900]
    aliases = [take(coins, f"p{n}", "H", rt_ms=time)[0] for n, time in enumerate(times)]
    me = Experimenter(coins)
    assert "0 flagged among 4 people" in text_of(me.get("/participants", show="flagged").text)
    assert on_every_page(me, show="flagged") == [aliases[n] for n in (6, 4, 3, 2, 0)]


def test_a_persons_page_has_their_trials_estimates_and_a_resume_link(site, write_study):
    tiny = site(write_study(models="[personal]", trials=3))
    first = tiny.join("p1")
    state = tiny.answer(first, "yes", rt_ms=1234)
    settle(tiny)
    me, path = Experimenter(tiny), f"/participants/{state['token'].split('.')[0]}"
    assert f"x {first['trial']['design']['x']} yes 1.23 s" in me.card("trials", path)
    assert "threshold" in me.card("estimates", path)
    assert "threshold" in text_of(me.get("/participants").text)
    token = re.search(r'/s/tiny#token=(.+?)"', me.get(path).text)[1]
    resumed = tiny.client.get("/api/v1/participant", headers=bearer(token)).json
    assert resumed["trial"] == state["trial"]
