import hashlib
import multiprocessing
import time
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from server.runtime import shared_cache
from server.runtime.shared_cache import SharedCache


def key(number):
    return hashlib.md5(str(number).encode()).digest()


@given(st.lists(st.tuples(st.integers(0, 9), st.binary(max_size=150)), min_size=1))
def test_it_gives_the_last_value_or_none_and_keeps_the_newest(puts):
    cache, stored = SharedCache(400, 600), {}
    for number, value in puts:
        cache.put(key(number), value)
        stored[number] = value
        assert cache.get(key(number)) == value
        assert all(cache.get(key(each)) in (stored.get(each), None) for each in range(10))


def test_what_is_kept_outlasts_the_ring_and_what_is_too_large_is_left_out():
    cache = SharedCache(1000, 600)
    for number in range(100):
        cache.put(key(number), bytes(50))
        cache.keep(key(0))
        assert cache.get(key(0)) == bytes(50)
    cache.put(key(0), bytes(1000))
    assert (cache.get(key(0)), cache.get(key(1))) == (bytes(50), None)


def test_a_torn_entry_is_missing():
    cache = SharedCache(1000, 600)
    cache.put(key(1), b"whole")
    cache._memory[cache._memory.find(b"whole", 0)] = 0
    assert cache.get(key(1)) is None


def test_old_entries_are_overwritten(monkeypatch):
    cache, passed = SharedCache(100, 600), [time.monotonic()]
    monkeypatch.setattr(shared_cache, "time", SimpleNamespace(monotonic=lambda: sum(passed)))
    for number in range(5):
        cache.put(key(number), b"old")
    cache.wipe_old()
    passed.append(601)
    cache.put(key(9), b"new")
    cache.wipe_old()
    assert cache._memory.find(b"old", 0) < 0
    assert cache.get(key(9)) == b"new"


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="it cannot fork")
def test_a_forked_process_shares_it():
    cache = SharedCache(1000, 600)
    child = multiprocessing.get_context("fork").Process(target=cache.put, args=(key(1), b"theirs"))
    child.start()
    child.join()
    assert cache.get(key(1)) == b"theirs"
