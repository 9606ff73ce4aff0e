import os

import pytest

from tests.invariants.harness.world import World

collect_ignore_glob = [] if hasattr(os, "fork") else ["test_*.py"]


@pytest.fixture
def world(tmp_path):
    with World.made(tmp_path.resolve() / "world") as made:
        yield made
