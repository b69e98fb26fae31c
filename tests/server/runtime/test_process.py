import os
import sys

import pytest

from server.runtime.process import core_for

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux keeps to a core")


@pytest.mark.parametrize(
    ("cores", "processes", "taken", "expected"),
    [
        ({4, 9}, 2, [], 4),
        ({4, 9}, 2, [4], 9),
        ({4, 9}, 2, [9], 4),  # In place of one that has died.
        ({4, 9}, 4, [4, 9, 4], 9),
        ({4, 9}, 3, [], None),  # One core would get twice the other's work.
        ({4, 9}, 1, [], None),
        (set(range(8)), 2, [], None),  # As on a host that many containers share.
    ],
)
def test_processes_keep_to_cores_only_where_they_fill_them_evenly(
    monkeypatch, cores, processes, taken, expected
):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: cores)
    assert core_for(processes, taken) == expected
