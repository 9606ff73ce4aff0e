"""Every test has its own home folder, and no model or network unless it is marked `model`."""

import os
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from holdfast.model.actor import HOST_MARKERS
from tests.scratch import Repo

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Tests that need the model share one download with the person who runs them.
MODEL_CACHE = {
    "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache"),
    **{name: os.environ[name] for name in ("HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE") if name in os.environ},
}


def pytest_runtest_setup(item):
    if item.get_closest_marker("model") and sys.version_info >= (3, 15):
        pytest.skip("ONNX Runtime has no build for this Python")


def pytest_terminal_summary(terminalreporter):
    reasons = Counter(report.longrepr[2] for report in terminalreporter.stats.get("skipped", ()))
    for reason, count in reasons.most_common():
        terminalreporter.write_line(f"{count} skipped: {reason.removeprefix('Skipped: ')}")


@pytest.fixture(autouse=True)
def home(request, tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("home")
    isolate(monkeypatch, home, model=bool(request.node.get_closest_marker("model")))
    return home


def isolate(monkeypatch, home, *, model=False):
    (home / ".gitconfig").write_text("[user]\nname = Dev\nemail = dev@example.com\n[gc]\nauto = 0\n")
    for name in list(os.environ):
        if name.startswith(("GIT_", "HOLDFAST_", "XDG_")) and not name.startswith("HOLDFAST_TEST_"):
            monkeypatch.delenv(name)
    for name in (*HOST_MARKERS, "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "NO_COLOR"):
        monkeypatch.delenv(name, raising=False)
    variables = {"HOME": home, "USERPROFILE": home, "HOLDFAST_HOME": home / "holdfast", "GIT_CONFIG_NOSYSTEM": 1}
    variables |= MODEL_CACHE if model else {"HF_HUB_OFFLINE": 1}
    for name, value in variables.items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture
def repo(tmp_path):
    """A repository on `main` with one empty commit."""
    return Repo.create(tmp_path / "project")
