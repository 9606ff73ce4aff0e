"""After `forget`, or after a secret is edited out, no file of Holdfast's has the text, or the reply names the file."""

import json
from random import Random

import pytest

from tests.model.made_secrets import github_token
from tests.records.drafts import added, draft, proposed, refused
from tests.scratch import Repo
from tests.sync.team import team_of, warned

MARKER = "zebracorn"
TEXT = {"title": "Zebracorn layoffs", "body": 'Say "zebracorn" to no café.\n\nThe zebracorn list is final.'}
EXTRAS = {"tags": [MARKER], "proof": "echo zebra''corn zebracorn; exit 1", "triggers": {"commands": ["zebracorn run"]}}


def holders(text, *folders):
    """The files that have a text in their name or content. Git's own files are history, which the reply names."""
    paths = [(folder, path) for folder in folders for path in folder.rglob("*") if path.is_file()]
    ours = [path for folder, path in paths if ".git" not in path.relative_to(folder).parts]
    return [path for path in ours if text.lower().encode() in (path.name.encode() + path.read_bytes()).lower()]


def kept_by(repo, home):
    return repo.root / ".git/holdfast", repo.root / "docs", home / "holdfast", home / "holdfast/.git/holdfast"


def by_wrap(repo, scope):
    offered = [{"kind": "fact", "title": TEXT["title"], "summary": TEXT["body"]}, draft("Jobs retry twice")]
    name = repo.agent.wrap(goal="Plan", summary="Done.", promotionCandidates=offered).candidate_ids[0]
    return repo.approve(name, scope=scope).records[0].id


def by_proposal(repo, scope):
    name = proposed(repo, scope=scope, **TEXT).id
    repo.edit(name, title="Zebracorn layoffs, revised", **EXTRAS)
    return repo.approve(name).records[0].id


def by_edit(repo, scope):
    return repo.edit(added(repo, scope=scope).id, **TEXT, **EXTRAS).records[0].id


def by_import(repo, scope):
    note = Repo(repo.root.parent).write("notes/note.md", f"# {TEXT['title']}\n\n{TEXT['body']}\n")
    repo.import_(str(note.parent), from_="obsidian", scope=scope)
    (record,) = [each for each in repo.list(status=["all"]).records if MARKER in each.title.lower()]
    return (repo.approve(record.id).records[0] if record.status == "candidate" else record).id


def by_hand(repo, _scope):
    repo.write("docs/memory/facts/by-hand.md", f"# {TEXT['title']}\n\n{TEXT['body']}\n")
    return repo.show("docs/memory/facts/by-hand.md").record.id


def hook(repo, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": str(repo.root)} | fields
    assert repo.cli("hook", "claude", stdin=payload, actor=None).returncode == 0


WAYS_IN = [lambda repo, scope: added(repo, scope=scope, **TEXT, **EXTRAS).id, by_wrap, by_proposal, by_edit, by_import]
STEPS = [
    lambda repo, name: repo.edit(name, body="Reworded, and still about the zebracorn."),
    lambda repo, name: (repo.edit(name, tags=["other"]), repo.undo()),
    lambda repo, name: (repo.archive(name), repo.restore(name)),
    lambda repo, name: repo.agent.archive(name, reason="old"),
    lambda repo, name: repo.agent.supersede(name, body="Something else.", sources=["#2"]),
    lambda repo, name: repo.agent.feedback(name, wrong=True, reason="doubtful"),
    lambda repo, name: [repo.agent.query("zebracorn unheard nowhere absent words", mode="keyword") for _ in "12"],
    lambda repo, name: repo.agent.recall(goal="layoffs", mode="keyword"),
    lambda repo, name: repo.check(run=True),
    lambda repo, name: (repo.add([draft(f"Filler {number}") for number in range(70)]), repo.list()),
    lambda repo, name: hook(repo, "UserPromptSubmit", prompt=f"What about {TEXT['title']}?"),
    lambda repo, name: hook(repo, "PreToolUse", tool_name="Bash", tool_input={"command": "zebracorn run"}),
]


@pytest.mark.parametrize("seed", range(6))
def test_a_marker_that_came_by_any_way_is_in_no_byte_after_forget(repo, home, tmp_path, seed):
    repo.commit({".holdfast/config.toml": '[core]\nindex = "generated"\n' * (seed % 2)})
    name = [*WAYS_IN, by_hand][seed](repo, ("project", "global", "local")[seed % 3])
    for step in Random(seed).sample(STEPS, len(STEPS) if seed == 0 else 6):
        step(repo, name)
    assert holders(MARKER, *kept_by(repo, home))

    result = repo.forget(name, yes=True)

    (tmp_path / "export").mkdir()
    repo.export(str(tmp_path / "export/all.json"))
    assert holders(MARKER, *kept_by(repo, home), tmp_path / "export") == []
    assert [line for line in result.remains if "still in" in line] == []


def test_forget_names_what_others_wrote_and_leaves_it(repo):
    record, other = added(repo, **TEXT), added(repo, "Another", body="The zebracorn list is final.")
    wrap = repo.wrap(goal="Plan", summary="We spoke of Zebracorn layoffs.")
    repo.git("add", "--all")

    said = repo.forget(record.id, yes=True).text()

    assert wrap.session_id in said and other.path.rpartition("/")[2] in said and "is staged" in said
    assert repo.undo(other.id).undone.action == "add"


def test_a_wrap_keeps_its_other_candidates(repo):
    repo.forget(by_wrap(repo, "project"), yes=True)

    (session,) = (repo.root / ".git/holdfast/memory/sessions").iterdir()
    assert [each["title"] for each in json.loads(session.read_text())["promotionCandidates"]] == ["Jobs retry twice"]
    assert repo.recall(mode="keyword").goal == "Plan"


@pytest.mark.parametrize("last_scope", ["global", "local"])
def test_another_clone_drops_a_forgotten_global_record_at_its_next_command(repo, home, tmp_path, last_scope):
    other, outside = repo.clone("other"), Repo(tmp_path)
    name = by_wrap(other, "global")
    for reader in (other, outside):
        assert reader.query("layoffs", mode="keyword").hits
    repo.edit(name, scope=last_scope)

    repo.forget(name, yes=True)
    other.agent.threads()

    assert holders(MARKER, *kept_by(other, home)) == []


def test_forget_drops_the_mirror_and_names_the_remote(tmp_path):
    _, ann = team_of(tmp_path, "ann")
    name = ann.suggest(TEXT["title"])
    ann.sync(yes=True)

    assert "sync remote" in ann.forget(name, yes=True).text()
    assert list((ann.root / ".git/holdfast/sync").rglob("objects")) == []
    assert [file.title for file in ann.sync().sent] == ["forgotten"]


@pytest.mark.parametrize("scope", ["project", "global", "local"])
def test_a_secret_that_is_edited_out_is_in_no_copy(repo, home, scope):
    record = repo.approve(proposed(repo, scope=scope).id).records[0]
    with (repo.root / record.path).open("a") as file:
        file.write(f"With {github_token()}\n")
    repo.archive(record.id), repo.restore(record.id), repo.query("API", mode="keyword")
    assert holders(github_token(), *kept_by(repo, home)) == [repo.root / record.path]

    result = repo.edit(record.id, body="With YOUR_TOKEN.")

    assert holders(github_token(), *kept_by(repo, home)) == []
    assert "git history" in warned(result, "SECRET_REMOVED")[0]
    with refused("NOT_FOUND", "no longer kept"):
        repo.undo()


def test_a_secret_that_is_written_out_of_core_memory_is_in_no_copy(repo, home):
    repo.write("docs/memory/deploy.md", f"Use {github_token()}\n")

    repo.core_write("deploy.md", delete=True)

    assert holders(github_token(), *kept_by(repo, home)) == []


def test_a_secret_that_stays_in_a_proposal_is_named(repo):
    name = proposed(repo, body="Use SECRET.").id
    file = repo.root / f".git/holdfast/memory/inbox/{name}.json"
    file.write_text(file.read_text().replace("SECRET", github_token()))

    assert str(file) in warned(repo.edit(name, body="Use YOUR_TOKEN."), "SECRET_REMOVED")[0]


def test_gc_drops_a_secret_that_an_earlier_version_saved(repo, home):
    repo.edit(added(repo, body="Use SECRET.").id, body="Use nothing.")
    saved = max((repo.root / ".git/holdfast/memory/changes").iterdir(), key=lambda path: path.stat().st_mtime_ns)
    saved.write_text(saved.read_text().replace("SECRET", github_token()))

    assert repo.gc().changes == 1
    assert holders(github_token(), *kept_by(repo, home)) == []
