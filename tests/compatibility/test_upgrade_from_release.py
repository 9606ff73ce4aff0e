"""The released program writes a store and wires a host. The present code then opens and uses both."""

import json
import os
import shutil
import subprocess
import sysconfig
from pathlib import Path

import pytest

from holdfast import HoldfastError
from tests.scratch import Repo

RELEASE = "b1b1cbb"
CHECKOUT = Path(__file__).parents[2]
CODE = "def refresh(token):\n    token.renew()\n    return token.value\n"
KINDS = ("fact", "decision", "procedure", "glossary", "plan")

pytestmark = [
    pytest.mark.skipif(not os.environ.get("HOLDFAST_TEST_ALL"), reason="set HOLDFAST_TEST_ALL=1 to install it"),
    pytest.mark.skipif(os.name == "nt", reason="it runs the hooks in a POSIX shell"),
]


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """The released program, with the dependencies that it had locked."""
    folder, checkout = tmp_path_factory.mktemp("release"), Repo(CHECKOUT)
    if checkout.git("rev-parse", "--is-shallow-repository") == "true":
        pytest.skip(f"this shallow clone lacks the release, {RELEASE}; run `git fetch --unshallow`")
    checkout.git("archive", f"--output={folder / 'source.tar'}", RELEASE)
    subprocess.run(["tar", "-xf", "source.tar"], cwd=folder, check=True)
    ours = ("VIRTUAL_ENV", "UV_PROJECT_ENVIRONMENT")
    environment = {name: value for name, value in os.environ.items() if name not in ours}
    install = ["uv", "sync", "--quiet", "--frozen", "--no-dev", "--no-editable", "--no-compile-bytecode"]
    subprocess.run(install, cwd=folder, env=environment, check=True)
    return folder / ".venv/bin"


def write_everything(repo, released, scratch):
    """Have the release write each kind of file that it knows, and return its own listing of the records."""
    path = f"{released}{os.pathsep}{os.environ['PATH']}"

    def old(*arguments, actor="human", payload=None):
        command = [released / "holdfast", *map(str, arguments), *["--input", "-"] * bool(payload), "--format", "json"]
        environment = os.environ | {"HOLDFAST_ACTOR": actor, "PATH": path}
        stdin = json.dumps(payload) if payload else ""
        done = subprocess.run(command, cwd=repo.root, env=environment, input=stdin, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)["data"]

    def draft(title, **fields):
        return {"kind": "fact", "title": title, "body": f"{title}, we found.", "sources": ["#1"], **fields}

    def ids(result):
        return [record["id"] for record in result["records"]]

    old("config", "memory.recall_budget", 2000)
    old("config", "memory.recall_hits", 7, "--scope", "local")
    old("core", "write", "style.md", "--text", "Amounts are whole cents.")
    drafts = [draft(f"A walrus {kind}", kind=kind) for kind in KINDS]
    drafts += [draft("Refresh comes first", anchors=["auth.py::refresh", "auth.py"]), draft("Pay", access="human")]
    old("add", payload=draft("I like tabs", scope="global"))
    old("add", payload=draft("My port is 5544", scope="local"))
    first, second, *_ = ids(old("add", payload={"records": drafts}))
    old("supersede", first, "--body", "The walrus has moved.")
    old("archive", second)
    drafts = [draft(title) for title in ("Otters float", "Tests never fail", "Narwhals dive")]
    approved, rejected, _ = ids(old("propose", actor="agent:old", payload={"records": drafts}))
    old("approve", approved)
    old("reject", rejected, "--reason", "They do.")
    old("wrap", "--goal", "Fix refresh", "--summary", "Day one", "--constraint", "Keep the v1 routes")
    old("promote", payload={"promotionCandidates": [{"kind": "checkpoint", "title": "Halfway", "summary": "So far."}]})
    Repo(scratch).write("theirs/facts/okapi.md", "# Okapis are shy\n")
    old("attach", scratch / "theirs", "--yes")
    old("feedback", approved, "--useful")
    old("install", "claude")
    repo.commit()
    old("query", "walrus", "--mode", "keyword")
    old("export", scratch / "export.json")
    old("add", payload=draft("Written last"))
    return old("list", "--status", "all")["records"]


def test_what_the_release_wrote_and_wired_is_opened_and_used(released, repo, tmp_path, monkeypatch):
    repo.commit({"auth.py": CODE})
    listed = write_everything(repo, released, tmp_path)
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    assert not shutil.which("holdfast").startswith(str(released))

    now = repo.list(status="all")
    keys = ("id", "title", "kind", "scope", "status", "path")
    assert sorted([getattr(each, key) for key in keys] for each in now.records) == sorted(
        [each[key] for key in keys] for each in listed
    )
    assert {each.kind for each in now.records} == {*KINDS, "checkpoint"}
    assert {each.scope for each in now.records} == {"project", "global", "local", "attached"}
    assert now.warnings == []

    hooks = json.loads(repo.read(".claude/settings.json"))["hooks"]

    def hook(name, **details):
        event = json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(repo.root), **details})
        command = ["sh", "-c", hooks[name][0]["hooks"][0]["command"]]
        return subprocess.run(command, cwd=repo.root, input=event, capture_output=True, text=True, check=True).stdout

    opening = hook("SessionStart", source="startup")
    assert "Amounts are whole cents." in opening
    assert "Keep the v1 routes" in opening
    packet = repo.agent.recall(mode="keyword")
    assert (packet.summary, packet.budget, packet.warnings) == ("Day one", 2000, [])
    assert [hit.title for hit in repo.agent.query("okapis", mode="keyword").hits] == ["Okapis are shy"]
    assert repo.agent.query("pay", mode="keyword").hits == []
    read = hook("PostToolUse", tool_name="Read", tool_input={"file_path": str(repo.root / "auth.py")})
    assert "Refresh comes first" in read

    repo.undo()
    assert "Written last" not in [each.title for each in repo.list().records]
    assert [each.title for each in repo.approve([each.id for each in repo.inbox().records]).records] == [
        "Narwhals dive"
    ]
    with pytest.raises(HoldfastError, match="DUPLICATE"):
        repo.agent.propose(kind="fact", title="Tests never fail", body="Tests never fail, we found.", sources=["#1"])
    assert repo.wrap(goal="Fix refresh", summary="Day two").thread == packet.thread.id
    assert [each.freshness for each in repo.check().records] == ["fresh"]
    repo.write("auth.py", CODE.replace("renew", "extend"))
    assert [each.freshness for each in repo.check().records] == ["changed"]

    assert repo.cli("install", "claude").returncode == 0
    assert repo.doctor().failure() is None
    other = Repo.create(tmp_path / "other")
    other.import_(str(tmp_path / "export.json"))
    assert {"Otters float", "Refresh comes first"} <= {each.title for each in other.list().records}
