"""No object on the project's remote holds a local or global record."""

import json

import pytest

from tests.records.drafts import refused
from tests.sync.team import GLOBAL, warned


def test_nothing_local_global_or_for_people_only_reaches_the_remote(team):
    remote, ann, bob = team
    ann.sync(yes=True)
    names = [ann.suggest("Walrus for people", access="human")]
    for scope in ("local", "global"):
        record = ann.add(kind="fact", title=f"Walrus added {scope}", body="Walrus.", scope=scope).records[0].id
        names += [record, ann.suggest(f"Walrus waits {scope}", scope), ann.by_agent("archive", record).records[0].id]
        names += [ann.suggest(f"Walrus replaces {scope}", supersedes=[record])]
        ann.by_agent("feedback", record, wrong=True, reason="Walrus doubts")
        ann.reject(rejected := ann.suggest(f"Walrus rejected {scope}", scope), reason="Walrus reason")
        ann.approve(approved := ann.suggest(f"Walrus approved {scope}"), scope=scope)
        ann.edit(moved := ann.suggest(f"Walrus moved {scope}"), scope=scope)
        promoted = {"kind": "glossary", "title": f"Walrus wrapped {scope}", "summary": "Walrus."}
        (wrapped,) = ann.wrap(goal="Auth", summary="s", promotionCandidates=[promoted]).candidate_ids
        ann.approve(wrapped, scope=scope)
        names += [rejected, approved, moved, wrapped]
    ann.core_write("me.md", text="Walrus core.", scope="global")
    ann.by_agent("core_write", "me.md", text="Walrus proposed core.", scope="global")
    shared = ann.suggest("Jobs retry twice")

    ann.by_agent("sync"), ann.sync(), bob.sync(yes=True)

    objects = remote.every_object()
    assert "Jobs retry twice" in objects and bob.waiting() == {shared: "Jobs retry twice"}
    assert "walrus" not in objects.lower()
    assert [name for name in names if name in objects] == []


@pytest.mark.parametrize("scope", ["local", "global"])
def test_a_shared_candidate_that_is_kept_private_is_settled_without_its_new_text(team, scope):
    remote, ann, bob = team
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), bob.sync(yes=True)

    ann.edit(name, body="Walrus.", scope=scope), ann.sync()
    ann.approve(name), ann.sync(), bob.sync()

    assert bob.waiting() == {}
    assert "Walrus" not in remote.every_object() and f"inbox/{name}.json" not in remote.files()


def test_a_private_candidate_that_is_moved_to_the_project_goes_as_edited(team):
    remote, ann, bob = team
    name = ann.suggest("Walrus", scope="local")

    ann.edit(name, title="Jobs retry twice", body="Always.", scope="project")
    ann.sync(yes=True), bob.sync(yes=True)

    assert bob.waiting() == {name: "Jobs retry twice"} and "Walrus" not in remote.every_object()


def test_a_remote_cannot_propose_to_or_judge_what_is_private(team):
    remote, ann, bob = team
    mine = bob.suggest("Mine", scope="local")
    proposal = json.loads(ann.read(f".git/holdfast/memory/inbox/{ann.suggest('Planted', scope='global')}.json"))
    review = {"format": 1, "proposal": mine, "decision": "rejected", "by": "x", "at": "2026", "scope": "project"}
    remote.plant(
        {
            f"inbox/{proposal['record']['id']}.json": json.dumps(proposal),
            f"reviews/{mine}.rejected.000abcdef.json": json.dumps(review),
        }
    )

    assert bob.sync(yes=True).received == []
    assert bob.waiting() == {mine: "Mine"}


def test_the_global_store_is_refused_the_projects_remote_by_any_address(team, tmp_path):
    remote, ann, _ = team
    ann.core_write("me.md", text="Walrus.", scope="global")
    (tmp_path / "alias").symlink_to(remote.root)
    fork = remote.clone("fork.git", "--bare")

    for address in ("origin", remote.url, remote.root.as_uri(), str(tmp_path / "alias"), str(fork.root), "."):
        with refused("NOT_PERMITTED", "private repository"):
            ann.sync(scope="global", remote=address, yes=True)

    assert "Walrus" not in remote.every_object()
    with refused("INVALID_INPUT", "no remote has been named"):
        ann.sync(scope="global")
    assert ann.sync(remote=str(fork.root), yes=True).accepted


def test_the_two_scopes_never_share_a_remote(team, private):
    _, ann, bob = team
    ann.core_write("me.md", text="Walrus.", scope="global"), bob.wrap(goal="Auth", summary="s")
    ann.sync(scope="global", remote=private.url, yes=True)

    for each in (ann, bob):
        with refused("NOT_PERMITTED", "global store"):
            each.sync(remote=private.url, yes=True)

    assert private.refs() == [GLOBAL]


def test_a_shared_candidate_that_becomes_human_only_is_so_for_teammates_without_its_new_text(team):
    remote, ann, bob = team
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True), bob.sync(yes=True)

    assert warned(ann.edit(name, access="human", body="Walrus."), "ALREADY_SHARED")
    assert (ann.sync().warnings, bob.sync().warnings) == ([], [])

    assert bob.approve(name).records[0].access == "human"
    assert bob.by_agent("query", "jobs retry", mode="keyword").hits == []
    assert "Walrus" not in remote.every_object()


def test_sync_warns_while_teammates_can_approve_a_candidate_that_is_local_here(team):
    _, ann, _ = team
    name = ann.suggest("Jobs retry twice")
    ann.sync(yes=True)

    ann.edit(name, scope="local")
    assert name in warned(ann.sync(), "ALREADY_SHARED")[0]

    ann.approve(name)
    assert ann.sync().warnings == []
