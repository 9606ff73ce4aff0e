import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, draft, proposed, refused
from tests.scratch import Repo


def actions(api, *name, **filters):
    return [event.action for event in api.log(*name, **filters).entries]


@pytest.fixture
def story(repo):
    repo.agent.wrap(goal="Auth", summary="s")
    repo.approve(name := proposed(repo).id)
    repo.commit({"app.py": "1"}, "Remember the port"), repo.commit({"app.py": "2"}, "Only code")
    repo.git("switch", "--quiet", "-c", "topic")
    repo.edit(name, tags=["api"])
    repo.agent.core_write("style.md", text="Use tabs.")
    repo.core_write("me.md", text="Short answers.", scope="global")
    return name


def test_one_timeline_newest_first(repo, story):
    events = repo.log().entries

    assert [(event.action, event.actor) for event in events] == [
        ("core write", "human"),
        ("propose", "agent:test"),
        ("edit", "human"),
        ("commit", "human"),
        ("approve", "human"),
        ("propose", "agent:test"),
        ("wrap", "agent:test"),
    ]
    assert {event.author for event in events} == {"dev@example.com"}
    assert "wrap: Auth (agent:test for dev@example.com)" in repo.cli("log").stdout


def test_filters(repo, story):
    assert actions(repo, story) == ["edit", "commit", "approve", "propose"]
    assert actions(repo, actor="agent") == actions(repo, actor="agent:test") == ["propose", "propose", "wrap"]
    assert actions(repo, author="agent") == actions(repo, actor="agent")
    assert actions(repo, actions=["core", "wrap"]) == ["core write", "wrap"]
    assert actions(repo, scope="global") == actions(repo, path="me.md") == ["core write"]
    assert actions(repo, path="docs/memory/facts") == ["edit", "commit", "approve"]
    assert actions(repo, branch="main") == ["approve", "propose", "wrap"]
    assert actions(repo, since="1h", author="DEV@") == actions(repo)
    assert actions(repo, until="1h") == actions(repo, since="2999-01-01") == actions(repo, author="bob") == []
    assert (actions(repo, limit=2), repo.log(limit=2).more, repo.log().more) == (["core write", "propose"], True, False)
    with refused("INVALID_INPUT", "since"):
        repo.log(since="lately")


def test_the_global_store_commits_each_write_under_its_actor(repo, home, tmp_path):
    hook = Repo(home).write("hooks/pre-commit", "#!/bin/sh\nexit 1\n")
    hook.chmod(0o755)
    (home / ".gitconfig").write_text(f"[commit]\ngpgsign = true\n[core]\nhooksPath = {hook.parent}\n")
    store = Repo(home / "holdfast")
    store.write(".holdfast/config.toml", '[core]\nagent_writable = ["notes"]\n')
    in_hook = {"GIT_DIR": str(repo.root / ".git"), "GIT_INDEX_FILE": str(repo.root / ".git/index")}

    added(repo, scope="global")
    repo.cli("core", "write", "notes/a.md", "--text", "A.", "--scope", "global", actor="agent:codex", env=in_hook)

    assert store.git("log", "--format=%an").split() == ["agent:codex", "human"]
    assert (repo.git("status", "--porcelain"), repo.git("rev-list", "--count", "HEAD")) == ("", "1")
    elsewhere = Repo.create(tmp_path / "elsewhere", commit=False)
    for each in (repo, elsewhere, Repo(tmp_path)):
        events = each.log().entries
        assert [(event.action, event.actor) for event in events] == [("core write", "agent:codex"), ("add", "human")]
    elsewhere.undo(events[0].id)
    assert not (store.root / "notes/a.md").exists() and store.git("rev-list", "--count", "HEAD") == "3"


def test_an_agent_learns_nothing_of_what_is_for_people_only(repo):
    added(repo, "Walrus pay", access="human"), repo.commit(message="Add walrus pay")
    later = added(repo, "Walrus bonus", scope="global")
    repo.agent.supersede(later.id, draft("Walrus bonus doubled"))
    repo.edit(later.id, access="human")
    repo.propose(kind="fact", title="Walrus raise", body="Soon.", sources=["#1"], access="human"), repo.undo()
    added(repo, "Open")

    assert "walrus" in str(repo.log().to_json()).lower()
    assert actions(repo.agent) == ["add"]


def test_a_commits_subject_is_masked_and_plain(repo):
    repo.commit({"docs/memory/a.md": "A."}, f"Add \x1b[2J {github_token()}")

    text = repo.log().text()

    assert "commit: Add" in text and github_token() not in text and "\x1b" not in text


def test_a_damaged_line_or_copy_costs_only_itself(repo):
    added(repo, "One")
    control = repo.root / ".git/holdfast/memory"
    next(control.glob("changes/*")).write_text("{")
    with open(control / "log.jsonl", "a") as log:
        log.write('{"format": 1, "id"')
    added(repo, "Two")

    assert actions(repo) == ["add", "add"] and repo.log().warnings[0].startswith("FILE_SKIPPED")
