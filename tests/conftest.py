import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

pytest_plugins = [
    "tests.fixtures.prolific",
    "tests.fixtures.services",
    "tests.fixtures.sites",
    "tests.fixtures.sona",
    "tests.fixtures.studies",
    "tests.fixtures.servers",
    "tests.browser_fixtures",
]

# Before NumPy loads. The tests run side by side, so BLAS's threads would only spin.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("quick", max_examples=30, deadline=None, derandomize=True)
settings.load_profile("quick")


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: not item.get_closest_marker("long"))


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk through every library that was imported.


@pytest.fixture(scope="session")
def reference_data():
    folder = os.environ.get("OED_REFERENCE_DATA")
    if not folder:
        pytest.skip("OED_REFERENCE_DATA does not name the folder of public data")
    return Path(folder)
