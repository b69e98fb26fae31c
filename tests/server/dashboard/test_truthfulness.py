"""What the pages and the report say stays true through edits, failures and refused forms."""

import re
import time
from types import SimpleNamespace

import pytest

import oed
from server.dashboard import health, recruiting
from server.runtime import background, bots
from server.store import tables
from tests.fixtures.experimenter import Experimenter, settle, take, text_of
from tests.fixtures.services import wait_for

# Both models rule out "no".
CERTAIN = {"rising": "1 + 0 * x", "flat": "1 + 0 * x"}


def test_an_edit_counts_the_responses_that_count_and_names_what_changed(site, write_study):
    old = site(write_study(trials=2, flow="Flow(practice=[{'x': 1}], debrief='Bye')"))
    aliases = [take(old, name, "yes")[0] for name in "abc"]
    midway = old.answer(old.answer(old.join("d"), "no"), "no")
    Experimenter(old).post(f"/participants/{aliases[0]}/erasure")
    flow = "Flow(practice=[{'x': 1}], debrief='Thanks')"
    new = site(write_study(trials=2, rising="0.5 + x / 20", flow=flow))
    new.answer(midway, "no")
    me = Experimenter(new)
    shown = me.card("changes", "/progress")
    assert re.search(r"edited after 5 responses \(version \w+\): changed rising, debrief\.", shown)
    me.exclude(aliases[1])
    assert "edited after 3 responses" in me.export("report")


def test_an_edit_of_comments_alone_says_so(site, write_study):
    path = write_study()
    site(path)
    path.write_text(f"# A note.\n{path.read_text()}")
    assert "changed only comments" in Experimenter(site(path)).card("changes", "/progress")


@pytest.mark.parametrize("edited", [False, True])
def test_a_mended_study_stops_saying_that_trials_fall_back(site, write_study, edited):
    path = write_study(models="[personal]", trials=2)
    tiny = site(path)
    path.with_suffix(".trouble").write_text("raise")
    take(tiny, "a", "yes")
    assert "Trials are falling back" in Experimenter(tiny).card("health")
    path.with_suffix(".trouble").unlink()
    if edited:
        tiny = site(write_study(models="[personal]", trials=3))
    else:
        take(tiny, "b", "yes")
    assert "Trials are falling back" not in Experimenter(tiny).card("health")


@pytest.fixture
def broken_by_an_edit(site, write_study):
    old = site(write_study(**CERTAIN))
    for number, response in enumerate(["no", *["yes"] * 5]):
        take(old, f"p{number}", response, {"site": "ab"[number % 2]})
    settle(old)
    assert "Hidden groups" in Experimenter(old).export("report")
    return old, site(write_study(rising="1 / 0", flat="1 / 0"))


def test_while_the_model_raises_nothing_is_promised(broken_by_an_edit):
    _, tiny = broken_by_an_edit
    me = Experimenter(tiny)
    assert "only once it works again" in me.exclude(take(tiny, "late", "no")[0])
    assert "No bots were added" in me.post("/bots")
    assert "The model is failing" in text_of(me.get("/data").text)


def test_while_the_model_raises_no_export_passes_old_results_for_new(broken_by_an_edit):
    old, tiny = broken_by_an_edit
    me = Experimenter(tiny)
    report = me.export("report")
    assert "This version has no results yet: its model was failing" in report
    assert "Hidden groups" not in report
    take(tiny, "late", "no")
    rows = [(row["impossible"], row["included"]) for row in me.table("trials")]
    assert rows == [("true", "false"), *[("", "true")] * 5, ("", "")]
    outdated = old.client.get(f"{me.base}/export?what=report", headers=old.admin)
    assert outdated.status_code == 503


def test_an_answer_is_not_exported_as_included_before_it_is_judged(site, write_study, tmp_path):
    path = write_study(**CERTAIN)
    me = Experimenter(tiny := site(path))
    take(tiny, "a", "yes")
    (tmp_path / "early.csv").write_text(me.export("trials"))
    assert oed.load(path).analyze(tmp_path / "early.csv").responses == 1
    take(tiny, "b", "no")
    assert [row["included"] for row in me.table("trials")] == ["", ""]
    settle(tiny)
    assert [row["included"] for row in me.table("trials")] == ["true", "false"]


def test_excluding_someone_leaves_their_flag_and_any_earlier_reason(site, write_study):
    tiny = site(write_study(**CERTAIN))
    odd, plain = take(tiny, "a", "no")[0], take(tiny, "b", "yes")[0]
    settle(tiny)
    me = Experimenter(tiny)
    me.exclude(odd, reason="impossible")
    settle(tiny)
    assert "Excluded 1 participant. Anyone who was" in me.exclude(odd, plain, reason="bulk")
    settle(tiny)
    rows = [(row["flags"], row["excluded_reason"]) for row in me.table("participants")]
    assert rows == [("impossible_answer", "impossible"), ("", "bulk")]
    assert "Impossible answers" not in me.card("health"), "the posterior leaves out none for that"


def test_the_overviews_bots_follow_the_model_chosen_before_and_say_so(site, monkeypatch):
    coins, followed = site(), []
    monkeypatch.setattr(bots.Crowd, "run", lambda crowd, *_, **__: followed.append(crowd.model))
    me = Experimenter(coins)
    assert "following markov" in me.post("/bots", model="markov")
    assert "following markov" in me.post("/bots")
    assert wait_for(lambda: len(followed) == 2 and followed, "the bots") == ["markov"] * 2
    assert "The bots follow markov" in text_of(me.get(pilot="true").text)
    assert '<option value="markov" selected>' in me.get("/recruiting").text
    me.post("/pilot-erasure")
    assert "The bots follow" not in text_of(me.get(pilot="true").text)
    assert re.search(r"following \w+, drawn from the prior", me.post("/bots", model=""))


def test_bots_that_stop_early_are_reported(site, write_study, monkeypatch):
    tiny = site(write_study())
    monkeypatch.setattr(recruiting, "BOTS", 2)
    monkeypatch.setattr(bots.Crowd, "visit", lambda *_: 1 / 0)
    me = Experimenter(tiny)
    me.post("/bots")
    wait_for(lambda: "ZeroDivisionError" in me.card("health", pilot="true"), "the report")


@pytest.mark.parametrize(
    "text", ["Zürich", "ZÜRICH", "Zu\u0308rich", "site=zür", "site = Z", "sess-1"]
)
def test_a_search_finds_a_link_as_it_was_written(site, database_url, text):
    coins = site(database_url=database_url)
    alias, _ = take(coins, "a", "H", {"site": "Zürich", "SESSION_ID": "sess-1"})
    take(coins, "b", "H", {"site": "north", "town": "Zug"})
    found = Experimenter(coins).post("/participants/search", text=text, show="everyone")
    assert re.findall(r"p[0-9a-f]{14}", found) == [alias]


def test_after_the_clock_steps_back_the_lag_shows_and_the_worker_is_still_sent_for(
    site, monkeypatch
):
    coins, later, sent = site(), time.time() + 3600, []
    with coins.db.write() as connection:
        connection.execute(tables.jobs.update().values(due_at=later))
        connection.execute(tables.snapshots.update().values(created_at=later))
    take(coins, "a", "H")
    monkeypatch.setattr(health, "time", SimpleNamespace(time=lambda: time.time() + 100))
    assert "The worker is behind" in Experimenter(coins).card("health")
    background._nudge(coins.context, lambda *job: sent.append(job))
    assert ("sequence", False) in sent


def test_two_studies_with_one_title_are_told_apart(site, write_study):
    both = site(*(write_study(name, title="'Choices'") for name in ("spring", "autumn")))
    me = Experimenter(both)
    listed = text_of(me.client.get("/dashboard").text)
    assert "Choices (spring)" in listed
    assert "Choices (autumn)" in listed
    assert "<h1>Choices (spring)</h1>" in me.get().text


def test_a_refused_form_comes_back_as_it_was_filled_in(site):
    coins = site()
    first, second = take(coins, "a", "H")[0], take(coins, "b", "H")[0]
    me = Experimenter(coins)

    def sent(path, **form):
        return me.client.post(me.base + path, data={"csrf": me.csrf, **form}).text

    page = sent("/participants/exclusion", alias=first, reason="")
    assert f'"Tick {first}" checked' in page
    assert f'"Tick {second}" checked' not in page
    assert 'value="too &lt;fast&gt;"' in sent("/participants/exclusion", reason="too <fast>")
    assert "x" * 501 in sent("/participants/exclusion", alias=first, own_page="", reason="x" * 501)
    assert 'value="99999999999"' in sent("/cap", cap="99999999999")
    page = me.get("/bonus.csv", each="20000", per_trial="0.05", included_only="on").text
    assert all(kept in page for kept in ('"20000"', 'value="0.05"', '"included_only" checked'))
