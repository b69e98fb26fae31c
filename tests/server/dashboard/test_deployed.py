"""The dashboard's actions in the Procfile's processes: PostgreSQL, Redis and a separate worker."""

import csv
import io
import re
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pytest

from tests.fixtures.experimenter import text_of
from tests.fixtures.services import wait_for
from tests.fixtures.sites import bearer

BASE = "/dashboard/studies/tiny"


@pytest.mark.long
def test_every_action_reaches_the_worker_and_the_participants(deploy, write_study, sona):
    flow = f"Flow(bonus=lambda trials, rng: 2, recruiters=[Prolific('DONE'), {sona.declared()}])"
    rule = "oed.Stop(probability=0.9)"
    site = deploy(write_study(flow=flow, policy="[{'x': 4}]", study_stop=rule))

    def act(path, body=None, headers=None, **form):
        headers = bearer(site.admin_token) | (headers or {})
        request = Request(site.url + BASE + path, body or urlencode(form).encode(), headers)
        urlopen(request, timeout=60).close()

    def page(path):
        return site.get(BASE + path).decode("utf-8-sig")

    def take(id, response, parameter="PROLIFIC_PID"):
        state = site.answer(site.join("tiny", None, parameters={parameter: id}), response)
        return state["token"].split(".")[0]

    def refusal():
        with pytest.raises(HTTPError) as refused:
            site.join("tiny", "newcomer")
        with refused.value as reply:
            return re.search(r'"code": "(\w+)"', reply.read().decode())[1]

    def believes(yes, no):
        odds = 1.8**yes * 0.2**no
        assert site.summary("tiny")["models"]["rising"] == pytest.approx(odds / (1 + odds))

    act("/bots", model="flat")  # They take their time, and nothing below may notice them.
    careless, leaving = take("careless", "no"), take("leaving", "yes")
    take("4711", "yes", "id")
    believes(yes=2, no=1)
    wait_for(lambda: sona.granted == ["4711"], "the credit")
    act("/participants/exclusion", alias=careless, reason="careless")
    believes(yes=2, no=0)
    act("/participants/exclusion", alias=careless, undo="")
    believes(yes=2, no=1)
    act(f"/participants/{leaving}/erasure")
    believes(yes=1, no=1)

    assert page("/bonus.csv").split() == ["careless,2.00", "leaving,2.00"]
    act("/payments", listed_at=re.search(r'listed_at" value="(.+?)"', page("/recruiting"))[1])
    assert "Nobody who is still unpaid" in page("/bonus.csv")

    for state in ("paused", "closed"):
        act("/state", state=state)
        assert refusal() == state
    act("/state", state="open")
    act("/cap", cap=2)
    assert refusal() == "full"
    act("/cap", cap="")

    upload = (
        '--x\r\nContent-Disposition: form-data; name="file"; filename="earlier.csv"\r\n\r\n'
        "participant,x,response\nearlier,4,no\r\n--x--\r\n"
    )
    act("/import", upload.encode(), {"Content-Type": "multipart/form-data; boundary=x"})
    believes(yes=1, no=2)
    assert refusal() == "closed", "flat is now 0.93 probable"
    act("/participants/exclusion", alias=careless, reason="careless")
    believes(yes=1, no=1)
    assert refusal() == "closed"
    act("/state", state="open", past_rule="")
    take("later", "yes")
    believes(yes=2, no=1)

    wait_for(lambda: site.summary("tiny", pilot=True)["responses_used"] == 60, "the bots", 180)
    act("/pilot-erasure")
    assert site.summary("tiny", pilot=True)["responses_used"] == 0

    rows = list(csv.DictReader(io.StringIO(page("/export?what=trials"))))
    assert [row["included"] for row in rows] == ["false", "true", "true", "true"]
    assert "3 participants 3 responses" in text_of(page(""))
    assert "Of 4 participants who joined, 4 completed." in page("/export?what=report")
    assert "Traceback" not in site.log.read_text()
