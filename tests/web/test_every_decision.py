"""Every action of every page is listed here. One that decides needs the version that was shown, and refuses another."""

import re

import pytest

from holdfast.web.application import PAGES
from tests.web.driving import ANCHOR, RETRY, add, draft, everything_in, propose
from tests.web.posting import Screen
from tests.web.reading import said

NO_VERSION = {
    ("/", "edit"): "opens the editor",
    ("/add", "save"): "is about nothing that exists",
    ("/activity", "revert"): "names one entry of the log, which never changes",
    **dict.fromkeys(
        [(path, "preview") for path in ("/add", "/preview", "/records/{name}/edit", "/records/{name}/supersede")],
        "writes nothing",
    ),
}
DECISIONS = []


def decides(path, action, button, *changes):
    """Lists a scene: a function that returns a page, fields to send, and the record that the page shows."""

    def listed(scene):
        DECISIONS.extend(
            pytest.param((path, action), scene, button, change, id=f"{scene.__name__}-{button}-{change.__name__}")
            for change in changes
        )
        return scene

    return listed


def text(repo, record):
    repo.edit(record.id, title="Retries never stop")


def code(repo, record):
    repo.commit({"retry.py": RETRY.replace("3", "77")})


def moved_again(repo, record):
    repo.git("mv", "backoff.py", "waits.py")
    repo.commit()


def lost_again(repo, record):
    repo.restore([record.id])
    text(repo, record)
    (repo.root / record.path).unlink()


def proposed(repo, **fields):
    return propose(repo, draft("Retries stop after 3 attempts", anchors=[ANCHOR], **fields))[-1]


def stored(repo):
    return add(repo, "Retries stop after 3 attempts", anchors=[ANCHOR])


@decides("/", "approve", "Approve", text, code)
@decides("/", "reject", "Reject", text, code)
def proposal(repo, client):
    record = proposed(repo)
    return Screen.at(client), {}, record


@decides("/", "approve", "Approve ticked", text, code)
@decides("/", "reject", "Reject ticked", text, code)
def unopened_proposal(repo, client):
    propose(repo, "Builds use ninja")
    record = proposed(repo)
    return Screen.at(client), {"id": record.id}, record


@decides("/", "approve", "Approve", text, code)
def report(repo, client):
    record = stored(repo)
    repo.agent.feedback(record.id, wrong=True, reason="They go on.")
    return Screen.at(client), {}, record


@decides("/records/{name}/supersede", "save", "Supersede", text, code)
def answer_to_a_report(repo, client):
    page, _, record = report(repo, client)
    return page.follow("Supersede instead"), {"body": "Mine."}, record


@decides("/", "aim", "Replace the newer record instead", text)
def beaten_replacement(repo, client):
    old = add(repo, "Retries stop at once")
    record = proposed(repo, supersedes=[old.id])
    repo.supersede(old.id, body="Theirs.")
    return Screen.at(client), {}, record


@decides("/records/{name}/edit", "save", "Save", text)
@decides("/records/{name}/edit", "approve", "Save and approve", text, code)
def editor(repo, client):
    record = proposed(repo)
    return Screen.at(client).press("Edit"), {"body": "Mine."}, record


@decides("/stale", "confirm", "Confirm", text, code)
@decides("/stale", "archive", "Archive", text, code)
@decides("/stale", "confirm", "Confirm ticked", text, code)
@decides("/stale", "archive", "Archive ticked", text, code)
def stale(repo, client):
    record = stored(repo)
    repo.commit({"retry.py": RETRY.replace("3", "5")})
    return Screen.at(client, "/stale"), {"id": record.id}, record


@decides("/stale", "confirm", "Confirm", code)
def stale_document(repo, client):
    repo.commit({"README.md": f"---\nanchors: [{ANCHOR}]\n---\nRetries stop after 3 attempts.\n"})
    repo.check(fix=True)
    repo.commit({"retry.py": RETRY.replace("3", "5")})
    return Screen.at(client, "/stale"), {}, None


@decides("/records/{name}", "archive", "Archive", text, code)
def active(repo, client):
    record = stored(repo)
    return Screen.at(client, f"/records/{record.id}"), {}, record


@decides("/records/{name}/supersede", "save", "Supersede", text, code)
def correction(repo, client):
    page, _, record = active(repo, client)
    return page.follow("Supersede"), {"body": "Mine."}, record


@decides("/records/{name}", "restore", "Restore", text, code)
def archived(repo, client):
    (record,) = repo.archive([stored(repo).id]).records
    return Screen.at(client, f"/records/{record.id}"), {}, record


@decides("/audit", "restore", "Restore", lost_again, code)
def vanished(repo, client):
    (record,) = repo.approve([proposed(repo).id]).records
    (repo.root / record.path).unlink()
    return Screen.at(client, "/audit"), {}, record


@decides("/audit", "dismiss", "Dismiss", text)
def finding(repo, client):
    record = add(repo, "Builds use ninja", sources=["docs/missing.md"])
    return Screen.at(client, "/audit"), {}, record


@decides("/audit", "bring_back", "Bring back", text)
def dismissed_finding(repo, client):
    page, _, record = finding(repo, client)
    return page.press("Dismiss").follow("1 dismissed"), {}, record


@decides("/stale/documents", "fix", "Rewrite", moved_again)
def reference(repo, client):
    repo.commit({"README.md": "See `./retry.py`.\n"})
    repo.git("mv", "retry.py", "backoff.py")
    repo.commit()
    return Screen.at(client, "/stale/documents"), {}, None


def test_every_action_is_listed():
    actions = {(page.path, action) for page in PAGES for action in page.actions}
    assert actions == {each.values[0] for each in DECISIONS} | NO_VERSION.keys()


@pytest.mark.parametrize("route, scene, button, change", DECISIONS)
def test_no_version_or_another_is_refused(repo, client, home, route, scene, button, change):
    repo.commit({"retry.py": RETRY})
    page, fields, record = scene(repo, client)

    def refused(**without):
        before = everything_in(repo.root, home)
        answer = page.press(button, **fields | without).answer
        assert answer.request.url.path == route[0].format(name=record and record.id)
        assert f"do={route[1]}" in answer.request.content.decode().split("&")
        assert everything_in(repo.root, home) == before
        return answer

    unticked = {name for name in page.fields(button) if "id" in fields and not name.endswith(fields["id"])}
    versions = [name for name in page.fields(button).keys() - unticked if name.startswith(("version", "key"))]
    assert versions
    for name in versions:
        assert refused(**{name: []}).status_code in (400, 409), name
    change(repo, record)
    answer = refused()
    assert answer.status_code == 409
    assert re.search("changed (after you opened it|since it was shown|this while you were|or is settled)", said(answer))
