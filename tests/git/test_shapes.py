"""A day's commands in each shape of repository give the plain clone's answer, or a warning that names the cause."""

import re
import subprocess

import pytest

from holdfast import HoldfastError
from holdfast.hooks.preview import Preview
from tests.conftest import isolate
from tests.scratch import Repo

CODE = "def refresh(token):\n    token.renew()\n    return token.value + 1\n\n\ndef sign_out():\n    return None\n"
AUTH = "services/api/auth.py"
STORE = "kb/memory"


def fill(repo):
    """A team's store in a folder of its own choosing, with a record of each status, and code that has since changed."""
    repo.commit({AUTH: CODE, "docs/tokens.md": "# Tokens\n\nA walrus token lasts nine minutes.\n"})
    repo.config("memory.dir", STORE)
    repo.core_write("style.md", text="Dates are UTC.")
    repo.add(kind="fact", title="Walrus refresh", body="`refresh` adds 1 to a walrus.", anchors=[f"{AUTH}::refresh"])
    repo.add(kind="decision", title="Signing out", body="Signing out is silent.", anchors=[f"{AUTH}::sign_out"])
    repo.add(kind="procedure", title="Deploying", body="Drain first.", triggers={"commands": ["make deploy"]})
    repo.add(kind="fact", title="Walrus salaries", body="Walrus pay is private.", access="human")
    old = repo.add(kind="fact", title="Walrus port", body="The walrus port is 7100.").records[0]
    repo.supersede(old.id, body="The walrus port is 7200.")
    repo.commit()
    repo.commit({AUTH: CODE.replace("+ 1", "+ 2")}, "Add two")
    repo.commit({"notes.txt": "one\n"})
    repo.git("config", "uploadpack.allowFilter", "true")


def day(repo):
    """Each command's answer, and all that it said beside it."""
    hook = Preview(repo.root)
    root = repo.root / repo.git("rev-parse", "--show-cdup")

    def ask(call, answer):
        try:
            result = call()
        except HoldfastError as error:
            return None, str(error)
        return answer(result), " ".join(result.warnings)

    def states(result):
        return [(each.id, each.freshness, each.standing) for each in result.records]

    def told(name, **details):
        return hook.send(name, **details).text, ""

    agent = repo.agent
    return {
        "list": ask(agent.list, lambda result: sorted(map(str, states(result)))),
        "query": ask(
            lambda: agent.query("walrus", mode="keyword"),
            lambda result: sorted((hit.path, hit.standing or "") for hit in result.hits),
        ),
        "why": ask(lambda: agent.why(str(root / AUTH)), states),
        "check": ask(lambda: agent.check(strict=True), lambda result: (states(result), result.stale)),
        "diff": ask(
            lambda: agent.check(diff=True),
            lambda result: [getattr(anchor, "diff", None) for each in result.records for anchor in each.anchors],
        ),
        "core": ask(agent.core, lambda result: result.text()),
        "hook at start": told("SessionStart", source="startup"),
        "hook at a command": told("PreToolUse", tool_name="Bash", tool_input={"command": "make deploy"}),
        "hook at a file": told("PostToolUse", tool_name="Read", tool_input={"file_path": str(root / AUTH)}),
    }


def evening(repo):
    """Writes, each of which must report success."""
    repo.agent.wrap(goal="Narwhal", summary="Halfway.")
    (proposed,) = repo.agent.propose(kind="fact", title="Narwhal", body="It dives.", sources=["#1"]).records
    repo.approve([proposed.id])
    (new,) = repo.supersede(proposed.id, body="It dives deep.").records[:1]
    assert [hit.id for hit in repo.agent.query("narwhal dives", mode="keyword").hits] == [new.id]
    repo.confirm([new.id], anchors=[f"{AUTH}::refresh"])
    repo.archive([new.id])
    repo.undo()
    assert repo.history(new.id).text() and repo.audit().checked
    repo.forget([new.id], yes=True)
    assert repo.recall(mode="keyword").summary == "Halfway."
    assert repo.status().records["project"] >= 5
    assert repo.log().entries


@pytest.fixture(scope="module")
def team(tmp_path_factory):
    """The team's repository, and the answers in a plain clone of it."""
    folder = tmp_path_factory.mktemp("shapes")
    with pytest.MonkeyPatch.context() as patch:
        isolate(patch, folder)
        origin = Repo.create(folder / "origin")
        fill(origin)
        return origin, {name: answer for name, (answer, _) in day(origin.clone("plain")).items()}


def clone(origin, folder, *options):
    origin.git("clone", "--quiet", *options, origin.root.as_uri(), str(folder))
    return Repo(folder)


def with_options(*options):
    return lambda origin, folder: clone(origin, folder, *options)


def sparse(*options):
    def make(origin, folder):
        repo = clone(origin, folder, "--sparse", *options)
        repo.git("sparse-checkout", "set", "services")
        return repo

    return make


def worktree(origin, folder):
    return clone(origin, folder).worktree("side")


def subfolder(origin, folder):
    return Repo(clone(origin, folder).root / "services/api")


def inside_submodule(origin, folder):
    outer = Repo.create(folder)
    outer.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(origin.root), "inner")
    return Repo(folder / "inner")


def store_in_submodule(origin, folder):
    repo = clone(origin, folder)
    store = Repo.create((repo.root / STORE).rename(folder.with_name("store")), commit=False)
    store.commit()
    repo.commit()
    repo.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", str(store.root), STORE)
    repo.commit()
    return repo


def absent_submodule(origin, folder):
    return store_in_submodule(origin, folder).clone("without-modules")


def ignored(origin, folder):
    repo = clone(origin, folder)
    repo.git("rm", "--quiet", "-r", "--cached", STORE)
    repo.commit({".gitignore": "memory/\n"})
    return repo


def stopped_in(*command):
    def make(origin, folder):
        repo = clone(origin, folder)
        repo.git("checkout", "--quiet", "-b", "other")
        repo.commit({"notes.txt": "theirs\n"})
        repo.git("checkout", "--quiet", "main")
        repo.commit({"notes.txt": "ours\n"})
        subprocess.run(["git", *command], cwd=folder, capture_output=True, check=False)
        assert repo.git("status", "--porcelain") == "UU notes.txt"
        return repo

    return make


OLD_CODE = {"list", "query", "why", "check", "diff"}
EVERYTHING = {"core", "hook at start", "hook at a command", "hook at a file", *OLD_CODE}
# How to make it, the words by which its cause is named, and the answers that may differ.
SHAPES = {
    "plain": (with_options(), None, set()),
    "worktree": (worktree, None, set()),
    "subfolder of a monorepo": (subfolder, None, set()),
    "inside a submodule": (inside_submodule, None, set()),
    "sparse": (sparse(), "sparse checkout", set()),
    "store in a submodule": (store_in_submodule, "submodule", set()),
    "ignored store": (ignored, "git ignores", set()),
    "mid-merge": (stopped_in("merge", "other"), "merge is under way", set()),
    "mid-rebase": (stopped_in("rebase", "other"), "rebase is under way", set()),
    "shallow": (with_options("--depth=1"), "shallow clone", {*OLD_CODE, "hook at a file"}),
    "blobless": (with_options("--filter=blob:none"), "partial clone", {*OLD_CODE, "hook at a file"}),
    "treeless": (with_options("--filter=tree:0"), "partial clone", {*OLD_CODE, "hook at a file"}),
    "sparse and blobless": (sparse("--filter=blob:none"), "sparse checkout|memory.dir", EVERYTHING),
    "submodule not checked out": (absent_submodule, "submodule that is not checked out", EVERYTHING),
}


def test_the_plain_clone_has_answers_worth_comparing(team):
    _, plain = team

    assert len(plain["list"]) == 4
    assert [path.rpartition("-")[0] or path for path, _ in plain["query"]] == [
        "docs/tokens.md",
        f"{STORE}/facts/walrus-port",
        f"{STORE}/facts/walrus-refresh",
    ]
    assert sorted(state for _, state, _ in plain["why"]) == ["changed", "fresh"]
    assert plain["check"][1] == 1
    assert any("+    return token.value + 2" in (diff or "") for diff in plain["diff"])
    assert "Dates are UTC." in plain["core"]
    assert "Dates are UTC." in plain["hook at start"]
    assert "Drain first." in plain["hook at a command"]
    assert "Signing out is silent." in plain["hook at a file"]


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_answers_as_a_plain_clone_does_or_names_the_cause(team, tmp_path, shape):
    (origin, plain), (make, cause, may_differ) = team, SHAPES[shape]
    repo = make(origin, tmp_path / "project")
    packs = sorted(tmp_path.rglob("*.pack"))

    answers = day(repo)

    for name, (answer, said) in answers.items():
        if name not in may_differ:
            assert (name, answer, said) == (name, plain[name], "")
        elif answer != plain[name] and not name.startswith("hook"):
            assert re.search(cause, said), (name, answer, said)
    if may_differ == EVERYTHING:
        assert answers["check"][0] is None
        assert re.search(cause, answers["hook at start"][0])
        with pytest.raises(HoldfastError, match="STORE_UNAVAILABLE"):
            repo.add(kind="fact", title="Narwhal", body="It dives.")
    else:
        assert "Signing out is silent." in answers["hook at a file"][0]
        assert (answers["check"][0][1], len(answers["list"][0])) == (1, 4)
        evening(repo)
    diagnosis = repo.doctor()
    assert re.search(cause, diagnosis.text()) if cause else "checkout:" not in diagnosis.text()
    assert (diagnosis.failure() is not None) == (may_differ == EVERYTHING)
    assert sorted(tmp_path.rglob("*.pack")) == packs  # Nothing was fetched.
