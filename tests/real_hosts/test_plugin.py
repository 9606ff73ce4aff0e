"""The repository as a marketplace and a plugin, in the real Claude Code."""

import os
import shutil
from pathlib import Path

import pytest

from holdfast.hosts.plugin import plugin_files
from tests.real_hosts.scripted_model import ToolCall

pytestmark = pytest.mark.host

GOAL = "Move the refresh out of snapshot writes"


@pytest.fixture
def claude(repo, start, tmp_path):
    for path in plugin_files():  # Claude Code would copy all of a working folder, with its virtual environment.
        (tmp_path / "market" / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path(__file__).parents[2] / path, tmp_path / "market" / path)
    repo.wrap(goal=GOAL, summary="Halfway.")
    host = start("claude")
    host.manage("plugin", "validate", str(tmp_path / "market"))
    host.manage("plugin", "marketplace", "add", str(tmp_path / "market"))
    host.manage("plugin", "install", "holdfast@holdfast")
    return host


def test_the_plugin_beside_the_settings_alone_and_without_the_program(repo, claude, monkeypatch):
    beside = claude.run("Go on", claude.tool("recall"))
    assert [beside.seen(turn).count(GOAL) for turn in (0, 1)] == [1, 2]
    assert len([tool for tool in beside.requests[1]["tools"] if tool["name"].endswith("__recall")]) == 1

    repo.uninstall("claude")
    alone = claude.run("Go on", ToolCall("mcp__plugin_holdfast_holdfast__recall", {}))
    assert [alone.seen(turn).count(GOAL) for turn in (0, 1)] == [1, 2]
    assert "- holdfast:holdfast" in alone.seen(0), "the skill is not offered"

    folders = [each for each in os.get_exec_path() if not shutil.which("holdfast", path=each)]
    monkeypatch.setenv("PATH", os.pathsep.join(folders))
    claude.flags = ("--output-format", "stream-json", "--verbose")
    without = claude.run("Go on", claude.shell("echo still $((6 * 7))"))
    assert "still 42" in without.seen(1)
    assert "is on PATH" in claude.output and "is on PATH" not in without.seen(1)
