import json
import tracemalloc

import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import oed
from oed.tables import read_sheet
from oed.tables.data import Records
from server.cli import export as command
from server.cli import main
from server.exports import EXPORTS
from server.exports.columns import csv_text
from server.store import importing, studies
from tests.fixtures.experimenter import Experimenter, settle, take


def analyzed(site, source, folder):
    path = folder / "export.csv"
    reply = site.client.get(f"/api/v1/studies/{site.name}/export.csv", headers=site.admin)
    path.write_bytes(reply.data)
    result = CliRunner().invoke(main, ["analyze", str(source), str(path), "--json"])
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


def assert_same_posterior(site, source, folder):
    settle(site)
    again, shown = analyzed(site, source, folder), site.summary()
    assert again["models"] == pytest.approx(shown["models"], abs=1e-9)
    for model, evidence in shown["log_evidence"].items():
        assert evidence is None or again["log_evidence"][model] == pytest.approx(evidence, abs=1e-9)
    assert again["parameters"] == shown["parameters"]
    return again


@pytest.mark.parametrize("name", ["sequence", "category", "discounting", "retention"])
def test_the_export_gives_analyze_the_dashboards_posterior(site, name, tmp_path):
    live = site(name)
    study = live.context.studies[name].study
    people = [(live.join(f"p{n}"), study.simulated(seed=n)) for n in range(4)]
    aliases = [state["token"].split(".")[0] for state, _ in people]
    while people:  # They answer in turn, and the last to join goes first.
        people = [
            (live.answer(state, person.respond(state["trial"]["design"])), person)
            for state, person in reversed(people)
            if state["trial"]
        ]
    Experimenter(live).exclude(aliases[1])
    assert assert_same_posterior(live, name, tmp_path)["participants"] == 3


def test_checks_practice_and_impossible_answers_are_exported_but_do_not_count(
    site, database_url, write_study, tmp_path
):
    flow = "Flow(practice=[{'x': 2}], questionnaire=[Question('age', oed.Number(prompt='Age?'))])"
    path = write_study(rising="x / 4", flat="0.5 + x / 8", policy="[{'x': 1}, {'x': 4}]", flow=flow)
    tiny = site(path, database_url=database_url)
    for name in "ab":
        take(tiny, name, lambda design: "no" if design else {"age": -3.5})
    assert assert_same_posterior(tiny, path, tmp_path)["responses"] == 1
    me = Experimenter(tiny)
    rows = [
        (r["phase"], r["x"], r["item"], r["response"], r["included"]) for r in me.table("trials")
    ]
    assert rows[3:] == [
        ("practice", "2", "", "no", "true"),
        ("main", "4", "", "no", "false"),
        ("questionnaire", "", "age", "-3.5", "true"),
    ]
    assert "Every model rules out 1 response" in me.card("health")
    person = me.table("participants")[1]
    assert (person["flags"], person["questionnaire.age"]) == ("impossible_answer", "-3.5")


def test_formulas_stay_text_numbers_stay_numbers_and_both_come_back(site, write_study, tmp_path):
    path = write_study(
        designs="oed.grid(x=[-1.5], word=['=A1'], code=['0011'], policy=['@home'])",
        response="Choice(['yes', '=1+1'])",
    )
    tiny = site(path)
    alias, _ = take(tiny, "=cmd()", "=1+1", {"site": "+44 x", "=name": "x"})
    take(tiny, "-5", "yes")
    assert_same_posterior(tiny, path, tmp_path)
    me = Experimenter(tiny)
    me.exclude(alias, reason="@SUM(1)")
    trial = me.table("trials", ids="true")[0]
    columns = ("x", "word", "code", "policy", "oed_policy", "response", "recruiter_id")
    assert [trial[c] for c in columns] == [
        "-1.5",
        "'=A1",
        "0011",
        "'@home",
        "eig",
        "'=1+1",
        "'=cmd()",
    ]
    person = me.table("participants", ids="true")[0]
    assert (person["link.site"], person["excluded_reason"]) == ("'+44 x", "'@SUM(1)")


@given(st.text(st.sampled_from("=+-@'\",;\n\t 1aé"), min_size=1).map(lambda text: text + "z"))
def test_any_text_comes_back_from_a_cell(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "cell.csv"
    path.write_bytes("".join(csv_text([["a", "b"], [1, text]])).encode())
    assert next(iter(read_sheet(path, ["a", "b"])))[1]["b"] == text


def test_recruiters_ids_come_only_when_asked_and_every_column_is_in_the_codebook(site, write_study):
    tiny = site(write_study(models="[personal, flat]", trials=2))
    take(tiny, None, "yes", {"PROLIFIC_PID": "private-id", "SESSION_ID": "private-session"})
    settle(tiny)
    me = Experimenter(tiny)
    assert not any(
        "private-" in me.export(what) for what in EXPORTS.keys() - {"archive", "elements"}
    )
    for what in ("trials", "participants", "everything"):
        assert "private-id" in me.export(what, ids="true")
    codebook = me.table("codebook", ids="true")
    for what in ("trials", "participants"):
        described = [row["column"] for row in codebook if row["table"] == what and row["meaning"]]
        assert described == list(me.table(what, ids="true")[0])


def test_estimates_and_the_json_match_a_fresh_analysis(site, database_url, write_study):
    path = write_study(models="[personal]", trials=3)
    tiny = site(path, database_url=database_url)
    people = dict(take(tiny, name, name) for name in ("yes", "no"))
    tiny.join("unanswered")
    settle(tiny)
    me = Experimenter(tiny)
    records = [oed.Record(alias, *pair) for alias, pairs in people.items() for pair in pairs]
    posterior, whole = oed.load(path).analyze(records), json.loads(me.export("everything"))
    for row, person in zip(me.table("participants")[:2], whole["participants"], strict=False):
        (estimate,) = posterior.person(row["participant"])["parameters"]
        for key in ("mean", "sd", "low", "high"):
            assert float(row[f"personal.threshold.{key}"]) == pytest.approx(estimate[key])
        pairs = [(trial["design"], trial["response"]) for trial in person["trials"]]
        assert pairs == people[person["participant"]]
    assert whole["participants"][2]["trials"][0]["response"] is None
    assert "research study" in whole["consents"][whole["participants"][0]["consent_id"]]


def test_the_report_states_the_methods_and_the_exclusions(site):
    coins = site()
    aliases = [take(coins, name, "H")[0] for name in "abcd"]
    me = Experimenter(coins)
    me.exclude(*aliases[:2], reason="too fast")
    settle(coins)
    report = me.export("report").replace("&#x27;", "'")
    assert all(sentence in report for sentence in oed.load("sequence").describe())
    assert "We excluded 2 participants (too fast: 2)." in report
    assert "rests on 2 responses of 2 participants" in report


def test_ten_times_the_data_streams_in_the_same_memory(
    site, database_url, write_study, monkeypatch
):
    # Buffers that the smaller export fills too.
    monkeypatch.setattr("server.exports.columns.CHUNK", 2000)
    monkeypatch.setattr("server.store.exporting.BATCH", 100)
    tiny = site(write_study(trials=3), database_url=database_url)

    def peaks(names):
        records = Records()
        records += [oed.Record(f"p{name}", {"x": 1}, "yes") for name in names for _ in range(3)]
        with tiny.db.write() as connection:
            importing.add(connection, studies.named(connection, "tiny", False), records)
        return [peak(what) for what in ("trials", "participants", "everything")]

    def peak(what):
        path = f"/dashboard/studies/tiny/export?what={what}"
        tracemalloc.start()
        with tiny.client.get(path, headers=tiny.admin) as reply:
            size = sum(map(len, reply.iter_encoded()))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return size, most

    pairs = zip(peaks(range(250)), peaks(range(250, 2500)), strict=True)
    for (small, little), (large, much) in pairs:
        assert large > 8 * small
        assert much < little + 250_000


def test_a_download_holds_none_of_the_participants_connections(site, database_url, monkeypatch):
    monkeypatch.setattr("server.exports.columns.CHUNK", 1)
    coins = site(database_url=database_url)
    take(coins, "p1", "H")
    with coins.client.get("/api/v1/studies/sequence/export.csv", headers=coins.admin) as reply:
        assert coins.db.engine.pool.checkedout() == 0
        assert len(reply.text.splitlines()) == 2


def test_the_command_writes_what_the_dashboard_does(site, database_url, tmp_path):
    coins = site(database_url=database_url)
    take(coins, "p1", "H")
    settle(coins)
    me, runner = Experimenter(coins), CliRunner(env={"DATABASE_URL": database_url})
    assert tuple(EXPORTS) == command.KINDS
    assert runner.invoke(main, ["export", "sequence"]).stdout_bytes.decode() == me.export("trials")
    runner.invoke(main, ["export", "sequence", "--ids", "-o", str(tmp_path / "all.json")])
    assert (tmp_path / "all.json").read_text() == me.export("everything", ids="true")
    assert "no study named 'risk'" in runner.invoke(main, ["export", "risk"]).output


def test_the_command_starts_no_database_in_the_wrong_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner(env={"DATABASE_URL": ""}).invoke(main, ["export", "sequence"])
    assert "no oed-data folder here" in result.output
    assert list(tmp_path.iterdir()) == []


def test_each_shuffled_item_has_its_place_on_the_page(site, write_study):
    items = "oed.Items(YES_NO, ['a', 'b', 'c'], shuffle=True)"
    flow = f"Flow(questionnaire=[Question('mood', {items}), Question('notes', oed.Text())])"
    model = "[lambda x: oed.Binary('yes', 0.5)]"
    tiny, answers = (
        site(write_study(models=model, response=items, flow=flow)),
        dict.fromkeys("abc", "no"),
    )
    state = tiny.answer(tiny.join("p1"), answers, extra={"order": ["c", "a", "b"]})
    tiny.answer(state, {"mood": answers, "notes": "-"}, extra={"orders": {"mood": ["b", "c", "a"]}})
    me = Experimenter(tiny)
    places = {row["item"]: row["item_position"] for row in me.table("trials")}
    assert places == {
        "a": "2",
        "b": "3",
        "c": "1",
        "mood.a": "3",
        "mood.b": "1",
        "mood.c": "2",
        "notes": "",
    }
    assert 'trials,item_position,"Where items were shuffled' in me.export("codebook")
