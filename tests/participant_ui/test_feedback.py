"""Feedback, points and rests: on the default page, in the bandit's presenter and in jsPsych."""

import pytest
from playwright.sync_api import expect

from tests.browser_fixtures import PHONE, node_file
from tests.fixtures.servers import ROOT, Server
from tests.participant_ui.conftest import STUDIES
from tests.participant_ui.visiting import (
    HURRY,
    agree,
    arrive,
    at,
    at_trial,
    control,
    exported,
    hit,
    inspect,
    press,
    ready,
    stored,
)

# Feedback stays on the screen until the test calls `goOn()`.
HOLD = """{
  const wait = window.setTimeout.bind(window);
  window.setTimeout = (then, ms, ...rest) =>
    ms >= 800 && ms < 1400 ? void (window.goOn = then) : wait(then, ms, ...rest);
}"""
JSPSYCH = """<!doctype html>
<script src="jspsych.js"></script><script src="buttons.js"></script>
<script type="module">
  import { adaptive, connect, showEnding } from "SERVER/static/jspsych.js";
  const session = await connect("learning");
  await session.join();
  const choices = ["left", "right"];
  const trial = () => ({ type: jsPsychHtmlButtonResponse, stimulus: "", choices });
  window.jsPsych = initJsPsych();
  await jsPsych.run([adaptive(session, { trial, response: (data) => choices[data.response] })]);
  showEnding(session);
</script>"""


@pytest.fixture(scope="module")
def server(tmp_path_factory, stand_in):
    variables = {"STAND_IN_URL": stand_in.url, "PYTHONPATH": str(ROOT)}
    studies = [STUDIES / "points.py", STUDIES / "short_bandit.py"]
    running = Server(tmp_path_factory.mktemp("points"), studies, variables)
    running.start()
    yield running
    running.stop()


def test_the_default_page_shows_each_feedback_once_even_across_a_reload(page, server):
    page.add_init_script(HOLD)
    arrive(page, server, "learning")
    at_trial(page, "1 of 4")
    assert "pays" not in page.content()
    press(page, "left")
    expect(page.get_by_role("status").first).to_have_text("+5")
    expect(page.locator("#points")).to_have_text("Points: 5")
    inspect(page, "feedback")
    page.evaluate("goOn()")

    at_trial(page, "2 of 4")
    press(page, "right")
    expect(page.locator("#points")).to_have_text("Points: 3")
    page.reload()
    expect(page.locator(".result")).to_have_text("\N{MINUS SIGN}2")
    inspect(page, "feedback-missed")
    press(page, "Continue")
    at(page, "rest")
    inspect(page, "rest")
    press(page, "Continue")
    at_trial(page, "3 of 4")
    page.reload()
    at_trial(page, "3 of 4")
    expect(page.locator("#points")).to_have_text("Points: 3")


def test_a_second_tab_goes_on_with_the_same_points(page, server):
    id = arrive(page, server, "learning")
    press(page, "left")
    at_trial(page, "2 of 4")
    second = page.context.new_page()
    arrive(second, server, "learning", id=id)
    at_trial(second, "2 of 4")
    expect(second.locator("#points")).to_have_text("Points: 5")
    at(page, "other_tab")


def test_the_played_machine_shows_what_it_paid_by_touch(new_page, server):
    page = new_page(**PHONE)
    page.add_init_script(HOLD)
    id = arrive(page, server, "bandit")
    agree(page)
    press(page, "Continue")
    for number, side in enumerate(["Left", "Right", "Left"], 1):
        at_trial(page, f"{number} of 12")
        ready(page)
        control(page, side).tap()
        expect(page.locator(".window.won, .window.lost")).to_have_count(1)
        paid = stored(server, id)[number - 1].design[f"{side.lower()}_pays"]
        windows = ["+1" if paid else "0", "?"]
        expect(page.locator(".window")).to_have_text(windows if side == "Left" else windows[::-1])
        if number == 1:
            inspect(page, "bandit")
        page.evaluate("goOn()")


def test_the_bandit_pays_a_bonus_for_its_points(page, server):
    page.add_init_script(HURRY)
    id = arrive(page, server, "bandit")
    agree(page)
    press(page, "Continue")
    for number in range(1, 13):
        if number == 7:
            at(page, "rest")
            press(page, "Continue")
        at_trial(page, f"{number} of 12")
        hit(page, "ArrowLeft" if number % 3 else "ArrowRight")
    at(page, "completed")
    rows = exported(server, "bandit", id)
    assert [row["feedback"] for row in rows] == [row[f"{row['response']}_pays"] for row in rows]
    expect(page.locator("main")).to_contain_text(
        f"{sum(int(r['feedback']) for r in rows) / 100:.2f}"
    )


def test_jspsych_shows_feedback_and_rests_and_keeps_them_in_its_data(page, server, stand_in):
    for name, package in [
        ("jspsych", "jspsych"),
        ("buttons", "@jspsych/plugin-html-button-response"),
    ]:
        stand_in.files[f"/{name}.js"] = node_file(f"{package}/dist/index.browser.js").read_bytes()
    stand_in.files["/points.html"] = JSPSYCH.replace("SERVER", server.url).encode()
    page.add_init_script(HOLD)
    page.goto(f"{stand_in.url}/points.html?id=js")
    for side, total in [("left", 5), ("right", 3), ("left", 8), ("left", 13)]:
        if total == 8:
            expect(page.get_by_role("heading")).to_have_text("Time for a rest")
            press(page, "Continue")
        press(page, side)
        expect(page.locator("#jspsych-content")).to_contain_text(f"Points: {total}")
        page.evaluate("goOn()")
    expect(page.locator("code")).to_be_visible()
    rows = page.evaluate("jsPsych.data.get().values()")
    assert [row["oed"]["feedback"] for row in rows if "oed" in row] == [5, -2, 5, 5]
