import re
import time

import pytest
import sqlalchemy as sa

from server.dashboard import health
from server.reporting.figures import CHARTS
from server.reporting.wording import percent
from server.store import tables
from tests.fixtures.experimenter import Experimenter, settle, take, text_of
from tests.fixtures.studies import posterior


def charts(me, **query):
    return {chart["layout"]["meta"]["title"]: chart for chart in me.get("/charts", **query).json}


def test_an_empty_study_shows_its_priors_and_what_comes_next(site):
    coins = site()
    me = Experimenter(coins)
    assert "Only the priors" in me.card("belief")
    assert "Not yet" in me.card("stop")
    assert "all is well" in me.card("health")
    for name in ("p1", "p2", "p3"):
        announced = me.card("next")
        assert coins.join(name)["trial"]["design"]["sequence"] in announced


@pytest.mark.parametrize(
    ("rule", "shown"),
    [
        ({"policy": "oed.Staircase('x', 'yes', start=2)"}, "x 2 It is where the study's staircase"),
        ({"policy": "[{'x': 1}, {'x': 2}]", "max_exposure": 0.9}, "x 1 It is next in the"),
        ({"near_best": 0.01}, "x 4 It has the highest .* by near_best the next person may get"),
    ],
)
def test_a_design_that_is_chosen_on_arrival_is_announced_truly(site, write_study, rule, shown):
    tiny = site(write_study(trials=2, **rule))
    tiny.join("p1")
    assert re.search(shown, Experimenter(tiny).card("next"))


def test_the_screen_and_its_charts_show_the_posterior(site, database_url):
    coins = site(database_url=database_url)
    answers = []
    for number, response in enumerate("HHTHH"):
        _, [(design, _)] = take(coins, f"p{number}", response)
        answers.append((design["sequence"], response))
        coins.catch_up()
    me = Experimenter(coins)
    drawn = charts(me)
    lines = {line["name"]: line for line in drawn["Model probabilities over participants"]["data"]}
    for model, probability in posterior(answers).items():
        assert f"{model} {percent(probability)}" in me.card("belief")
        assert lines[model]["y"][-1] == pytest.approx(probability)
    assert sum(drawn["Allocation over designs"]["data"][0]["x"]) == 5
    expected, _ = drawn["Expected against actual gain"]["data"]
    assert expected["y"][-1] == pytest.approx(sum(row.eig for row in coins.rows(tables.trials)))


def test_each_chart_is_in_one_section_and_a_page_loads_only_its_own(site, write_study):
    tiny = site(write_study(models="[personal, flat]", trials=2, flat="0.01 + 0 * x"))
    take(tiny, "p1", "yes")
    settle(tiny)
    me = Experimenter(tiny)
    by_section = [list(charts(me, section=name)) for name in CHARTS]
    assert all(by_section)
    assert [title for titles in by_section for title in titles] == list(charts(me))
    assert re.findall(r'data-charts=".*section=(\w+)"', me.get(section="designs").text) == [
        "designs"
    ]


def test_a_winner_that_does_not_fit_is_marked_wherever_its_probability_is(site, write_study):
    tiny = site(write_study(), write_study("other"))
    me = Experimenter(tiny)
    me.upload("participant,x,response\n" + "".join(f"p{n},4,no\n" for n in range(80)))
    settle(tiny)
    assert "flat leads, but does not fit" in me.card("belief")
    assert "flat does not fit >99.9%" in me.card("belief")
    assert "only among these models" in me.card("sureness")
    assert "even the best model fails" in me.card("fit")
    assert "rethink" in me.card("stop")
    assert "flat does not fit >99.9%" in text_of(me.client.get("/dashboard").text)
    assert "flat (does not fit)" in me.get("/charts").text
    assert "<td>flat</td><td>&gt;99.9%</td><td>fails</td>" in me.export("report")


def test_a_met_stopping_rule_says_stop(site, write_study):
    tiny = site(write_study(study_stop="oed.Stop(participants=2)"))
    me = Experimenter(tiny)
    assert "Not yet" in me.card("stop")
    take(tiny, "p1", "yes"), take(tiny, "p2", "no")
    tiny.catch_up()
    assert "Yes, by the stopping rule" in me.card("stop")


def test_a_worker_is_late_only_once_a_change_has_waited(site, monkeypatch):
    coins = site()
    with coins.db.write() as connection:
        connection.execute(tables.snapshots.update().values(created_at=time.time() - 3600))
    take(coins, "p1", "H")
    me = Experimenter(coins)
    assert "all is well" in me.card("health"), "a quiet hour is no lag"
    monkeypatch.setattr(health, "LATE_SECONDS", 0)
    with coins.db.write() as connection:
        connection.execute(tables.responses.update().values(created_at=time.time() - 300))
    assert "The worker is behind Changes have waited 5 min" in me.card("health")
    coins.catch_up()
    assert "up to date" in me.card("health")


def test_a_failing_model_shows_with_its_error_and_its_fallbacks(site, write_study):
    path = write_study(models="[personal]", trials=2)
    tiny = site(path)
    path.with_suffix(".trouble").write_text("raise")
    take(tiny, "p1", lambda design: "yes")
    tiny.catch_up()
    me = Experimenter(tiny)
    assert "The model is failing" in me.card("health")
    assert "the model broke" in me.card("health")
    assert "fallback" in me.card("next")
    path.with_suffix(".trouble").unlink()
    settle(tiny)
    assert "The model is failing" not in me.card("health")
    assert "A fallback design was used for 1 response" in me.card("health")


def test_a_model_that_never_worked_leaves_every_page_standing(site, write_study):
    path = write_study()
    path.with_suffix(".trouble").write_text("raise")
    tiny = site(path)
    alias, _ = take(tiny, "p1", "yes")
    me = Experimenter(tiny)
    assert "no posterior yet" in me.card("belief")
    assert me.get("/charts").json == []
    for page in ("/groups", "/progress", "/participants", f"/participants/{alias}", "/recruiting"):
        me.get(page)
    for what in ("trials", "participants", "everything"):
        assert alias in me.export(what)
    assert "Methods" in me.export("report")


def test_the_funnel_counts_each_step(site, write_study):
    flow = "Flow(comprehension=[Question('q', YES_NO, correct='yes')], comprehension_tries=1)"
    tiny = site(write_study(flow=flow))
    for _ in range(7):
        tiny.post("studies/tiny/visits", {"first": True})
    tiny.post("studies/tiny/declines")
    tiny.join("idle")
    tiny.answer(tiny.join("wrong"), {"q": "no"})
    tiny.answer(tiny.join("midway"), {"q": "yes"})
    take(tiny, "done", lambda design: "yes" if design else {"q": "yes"})
    shown = Experimenter(tiny).card("funnel", "/progress")
    steps = "Arrived 7 Consented 4 Passed the checks 2 Answered a main trial 1 Completed 1"
    assert all(part in shown for part in (steps, "1 declined", "2 active", "1 failed checks"))


def test_a_model_edit_is_on_record(site, write_study):
    take(site(write_study()), "p1", "yes")
    me = Experimenter(site(write_study(models="[rising, personal]")))
    for shown in (me.card("changes", "/progress"), me.export("report")):
        assert "edited after 1 response" in shown
        assert "added personal, removed flat" in shown


@pytest.mark.parametrize(("southern", "alarm"), [("yes", True), ("no", False)])
def test_hidden_groups_are_found_by_a_link_parameter(site, write_study, southern, alarm):
    tiny = site(write_study(policy="[{'x': 1}]"))
    for number in range(20):
        take(tiny, f"n{number}", "no", {"site": "north", "ticket": f"n{number}"})
        take(tiny, f"s{number}", southern, {"site": "south", "ticket": f"s{number}"})
    settle(tiny)
    me = Experimenter(tiny)
    assert ("People differ by the link's site" in me.card("fit")) == alarm
    assert (">groups differ<" in me.get("/groups").text) == alarm
    assert list(charts(me, section="groups")) == ["Groups by the link's site"]


def test_the_first_screen_scans_no_table_that_grows(site):
    coins = site()
    take(coins, "p1", "H")
    me, asked = Experimenter(coins), []

    @sa.event.listens_for(coins.db.engine, "before_cursor_execute")
    def note(connection, cursor, statement, parameters, context, many):
        asked.append(statement)

    me.get()
    growing = [s for s in asked if any(f"FROM {t}" in s for t in ("participants", "responses"))]
    assert growing, "a worker that is behind has its lag measured"
    assert all("LIMIT" in statement for statement in growing)
    assert not any("trials" in statement for statement in asked)
