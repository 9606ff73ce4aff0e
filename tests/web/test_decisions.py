"""A decision acts on what the page showed, and the page says what really happened."""

import re

import pytest

from tests.web.driving import RETRY, add, draft, go_stale, propose, shared
from tests.web.posting import Screen

SETTINGS = "import os\nimport sys\n\nRETRIES = 3\nTIMEOUT = 60\n"


def editor(client, record, page="edit", **fields):
    return Screen.at(client, f"/records/{record.id}/{page}", **fields)


def successor(repo, record):
    (name,) = repo.show(record.id).record.superseded_by
    return repo.show(name).record


def needs_no_terminal(screen):
    alert = re.search(r'(?s)role="alert".*?</div>', screen.answer.text)[0]
    return not re.search(r"--\w|holdfast |EDITOR|\b(?=[a-z]*\d)[a-z0-9]{10}\b", alert)


@pytest.mark.parametrize("path", ["c.py", "moved.py"])
def test_a_correction_is_anchored_where_the_code_is_now(repo, client, path):
    repo.commit({"c.py": SETTINGS})
    old = add(repo, "The timeout is 60", anchors=["c.py:4-5"])
    if path != "c.py":
        repo.git("mv", "c.py", path)
        repo.commit()
    repo.commit({path: "import a\nimport b\nimport c\nimport d\n" + SETTINGS.replace("60", "90")})

    Screen.at(client, "/stale").follow("Supersede").press("Supersede", title="The timeout is 90")

    assert f"{path}:8-9" in shared(repo, successor(repo, old))
    repo.write(path, repo.read(path).replace("90", "5"))
    assert successor(repo, old).freshness == "changed"


def test_lines_that_shift_while_the_form_is_open_are_followed(repo, client):
    repo.commit({"c.py": SETTINGS})
    old = add(repo, "The timeout is 60", anchors=["c.py:4-5"])
    form = editor(client, old, "supersede")
    repo.commit({"c.py": "import a\nimport b\n" + SETTINGS})

    refused = form.press("Supersede", body="Mine.")
    assert "changed after you opened it" in refused.text
    refused.press("Supersede")
    assert (successor(repo, old).body, successor(repo, old).anchors[0].target) == ("Mine.", "c.py:6-7")


@pytest.mark.parametrize("button", ["Approve", "Reject"])
def test_a_proposal_that_was_edited_meanwhile_is_shown_anew(repo, client, button):
    (candidate,) = propose(repo, "Always deploy on Friday")
    page = Screen.at(client)
    repo.edit(candidate.id, title="Never deploy on Friday")

    refused = page.press(button)
    assert "“Never deploy on Friday” was changed after you opened it" in refused.text
    assert (shared(repo, candidate), len(repo.inbox().records), needs_no_terminal(refused)) == (None, 1, True)
    refused.press("Approve")
    assert "Never deploy" in shared(repo, candidate)


@pytest.mark.parametrize("button", ["Confirm", "Confirm ticked", "Archive"])
def test_code_that_changed_again_is_shown_anew(repo, client, button):
    (record,) = go_stale(repo, "Retries are limited")
    page, before = Screen.at(client, "/stale"), shared(repo, record)
    repo.commit({"retry.py": RETRY.replace("3", "77")})

    refused = page.press(button, id=record.id)
    assert "The code of “Retries are limited” changed" in refused.text
    assert ("attempt >= 77" in refused.text, shared(repo, record)) == (True, before)
    refused.press(button)
    assert shared(repo, record) != before


def test_a_records_own_page_archives_only_what_it_showed(repo, client):
    record = add(repo, "Builds use make")
    page = Screen.at(client, f"/records/{record.id}")
    repo.edit(record.id, title="Builds use ninja")

    assert "was changed after you opened it" in page.press("Archive").text
    assert "status: active" in shared(repo, record)


def test_a_correction_does_not_reopen_what_was_kept_from_agents_meanwhile(repo, client):
    record = add(repo, "The pager is Ann's")
    form = editor(client, record, "supersede")
    repo.edit(record.id, access="human")

    conflict = form.press("Supersede", title="The pager is Bob's")
    assert "Conflict" in conflict.text and "their “Shown to”" in conflict.text
    assert "status: active" in shared(repo, record)
    conflict.press("Supersede")
    assert all(text in shared(repo, successor(repo, record)) for text in ("Bob's", "access: human"))


def test_another_refusal_does_not_hide_a_conflict(repo, client):
    record = add(repo, "Builds use ninja", "First.")
    form = editor(client, record)
    repo.edit(record.id, body="Theirs.")

    assert "Conflict" in form.press("Preview", body="Mine.").press("Save").text
    assert shared(repo, record).endswith("Theirs.\n")


def test_the_chosen_scope_goes_through_the_editor(repo, client):
    (candidate,) = propose(repo, "Builds use ninja")

    done = Screen.at(client).press("Edit", scope="local").press("Save and approve", body="Here only.")

    assert "Approved “Builds use ninja” as local" in done.text
    assert (repo.show(candidate.id).record.scope, shared(repo, candidate)) == ("local", None)


def test_a_refused_batch_keeps_its_ticks_scope_and_reason(repo, client):
    first, second, third = propose(repo, "Builds use ninja", "Logs go to stderr", "Tests need Docker")
    page = Screen.at(client)
    repo.edit(second.id, body="Otherwise.")

    refused = page.press("Reject ticked", id=[first.id, second.id], scope="local", reason="Not now")
    assert "Otherwise." in refused.text
    assert (refused.fields("Reject ticked")["reason"], refused.fields("Reject")["reason"]) == ("Not now", "")
    assert "Approved 2 proposals as local." in refused.press("Approve ticked").text
    assert [repo.show(each.id).record.scope for each in (first, second)] == ["local", "local"]
    assert [each.id for each in repo.inbox().records] == [third.id]


@pytest.mark.parametrize("others", [(), ("Logs go to stderr",)])
@pytest.mark.parametrize("button", ["Reject", "Reject ticked", "Approve"])
def test_a_reason_outlives_the_proposal(repo, client, button, others):
    candidate, *rest = propose(repo, "Builds use ninja", *others)
    page = Screen.at(client)
    repo.approve([candidate.id])

    refused = page.press(button, id=candidate.id, reason="The <README> says so.")

    assert "What you typed, which was not saved Reason The <README> says so." in refused.text
    assert "status: active" in shared(repo, candidate)
    if rest:
        assert (refused.fields("Reject")["reason"], refused.fields("Reject ticked")["reason"]) == ("", "")


def test_a_forgotten_proposal_is_not_named_by_its_id(repo, client):
    (candidate,) = propose(repo, "Builds use ninja")
    page = Screen.at(client)
    repo.forget([candidate.id], yes=True)

    refused = page.press("Reject", reason="Not so.")
    assert all(text in refused.text for text in ("no longer here", "Not so.")) and needs_no_terminal(refused)


@pytest.mark.parametrize("button", ["Approve", "Reject"])
def test_either_buttons_refusal_keeps_both_the_scope_and_the_reason(repo, client, button):
    (candidate,) = propose(repo, "Builds use ninja")
    page = Screen.at(client)
    repo.edit(candidate.id, body="Otherwise.")

    refused = page.press(button, scope="local", reason="Not sure")

    assert {"scope": "local", "reason": "Not sure"}.items() <= refused.fields(button).items()
    assert "What you typed" not in refused.text
    refused.press("Approve")
    assert repo.show(candidate.id).record.scope == "local"


@pytest.mark.parametrize("meanwhile", ["archived", "the code came back"])
def test_a_place_outlives_its_field(repo, client, meanwhile):
    repo.commit({"retry.py": RETRY})
    record = add(repo, "Retries stop after 3 attempts", anchors=["retry.py::retry_delay"])
    repo.commit({"retry.py": "class Policy:\n    tries = 3\n"})
    page = Screen.at(client, "/stale")
    repo.archive([record.id]) if meanwhile == "archived" else repo.commit({"retry.py": RETRY.replace("3", "5")})

    assert "not saved Anchor retry.py::Policy" in page.press("Confirm", anchor="retry.py::Policy").text
    assert "Policy" not in shared(repo, record)


def test_text_is_handed_back_when_the_folder_is_away(repo, client):
    form = Screen.at(client, "/add")
    away = repo.root.rename(repo.root.with_name("away"))
    refused = form.press("Add", title="Builds use ninja", body="A long thought.")
    away.rename(repo.root)

    assert (refused.answer.is_error, "A long thought." in refused.text) == (True, True)
    refused.press("Send it again")
    assert shared(repo, repo.list().records[0]).endswith("A long thought.\n")


def test_each_browser_undoes_its_own_and_undo_outlasts_moving(repo, client):
    records = propose(repo, "Builds use ninja", "Logs go to stderr", "Tests need Docker", "Docs use Vale")
    mine = Screen.at(client, id=records[0].id).press("Approve")
    Screen.at(client, id=records[1].id).press("Approve")
    mine = mine.follow(records[2].title).press("Approve").follow(records[3].title)

    mine = mine.press(f"Undo: Approved “{records[2].title}”.").press(f"Undo: Approved “{records[0].title}”.")

    assert not any(label.startswith("Undo") for label in mine.buttons)
    assert [bool(shared(repo, each)) for each in records] == [False, True, False, False]


def test_each_anchor_that_is_gone_has_a_field(repo, client):
    repo.commit({"retry.py": RETRY + "\n\ndef give_up(job):\n    job.drop()\n"})
    record = add(repo, "Retries are limited", anchors=["retry.py::retry_delay", "retry.py::give_up"])
    repo.commit({"retry.py": "class Policy:\n    tries = 3\n"})
    page = Screen.at(client, "/stale")
    assert needs_no_terminal(page.press("Confirm ticked", id=record.id))

    assert "Where is retry.py::give_up now?" in page.text
    refused = page.press("Confirm", anchor=["", "retry.py::Polcy"])
    assert refused.fields("Confirm")["anchor"] == ["", "retry.py::Polcy"]
    assert "and dropped retry.py::retry_delay." in refused.press("Confirm", anchor=["", "retry.py::Policy"]).text
    assert re.findall(r"retry\.py::\w+", shared(repo, record)) == ["retry.py::Policy"]


def test_another_branchs_proposal_is_edited_and_approved_here(repo, client):
    repo.git("switch", "--quiet", "--create", "feature")
    (candidate,) = propose(repo, "Builds use ninja")
    repo.git("switch", "--quiet", "main")

    assert needs_no_terminal(Screen.at(client).press("Approve ticked", id=candidate.id))
    editor(client, candidate).press("Save and approve here", body="On main too.")
    assert shared(repo, candidate).endswith("On main too.\n")


def test_a_rival_replacement_says_why_it_cannot_be_approved(repo, client):
    old = add(repo, "The API listens on 7100")
    first, second = propose(repo, *(draft(f"The API listens on {port}", supersedes=[old.id]) for port in (7200, 7300)))
    form = editor(client, second)
    assert "Another proposal would replace the same record" in Screen.at(client).text
    repo.approve([first.id])

    page = form.press("Save and approve", body="Mine.")
    assert f"Saved “{second.title}”, which still waits." in page.text
    assert (
        f"It cannot be approved. It would replace {old.title}, which is superseded already by {first.title}"
        in page.text
    )
    assert ("Approve" in page.buttons, repo.show(second.id).record.body, shared(repo, second)) == (False, "Mine.", None)
    page.press("Replace the newer record instead").press("Approve")
    assert first.id in shared(repo, second)


@pytest.mark.parametrize("typed", [{}, {"title": "Deploys need a token"}])
def test_a_secret_is_announced_and_then_taken_out(repo, client, typed):
    secret = "ghp_" + "k3Jd82LmQz07XbVn41RtYw95HsEc68PaUo2F"
    record = add(repo, "Deploys nede a token", "Use MINE for it.")
    repo.write(record.path, repo.read(record.path).replace("MINE", secret))

    form = editor(client, record)
    assert "Saving writes [REDACTED] in its place" in form.text
    assert "Saved" in form.press("Save", **typed).text
    assert shared(repo, record).endswith("Use [REDACTED] for it.\n")


def test_saving_nothing_says_so_and_a_blank_text_is_refused(repo, client):
    record = add(repo, "Builds use ninja")
    before = shared(repo, record)

    assert "Nothing was changed" in editor(client, record).press("Save").text
    refused = editor(client, record).press("Save", body="   ", tags="build")
    assert ("The text is empty" in refused.text, refused.fields("Save")["tags"]) == (True, "build")
    assert shared(repo, record) == before


def test_a_correction_keeps_the_fields_that_were_not_touched(repo, client):
    kept = {"aliases": ["Deadline, hard"], "tags": ["a, b"], "applies": ["src/"], "guard": True, "proof": "test -d src"}
    old = add(repo, "Releases are on Friday", triggers={"commands": ["make release"], "errors": ["too late"]}, **kept)

    done = editor(client, old, "supersede").press("Supersede", title="Releases are on Monday")

    new = successor(repo, old)
    assert {name: getattr(new, name) for name in (*kept, "triggers")} == kept | {"triggers": old.triggers}
    assert "Deadline, hard" in shared(repo, new) and "warning" not in done.answer.text


@pytest.mark.parametrize("page, button", [("edit", "Save"), ("supersede", "Supersede")])
def test_all_that_was_typed_outlives_the_record(repo, client, page, button):
    record = add(repo, "Builds use make")
    form = editor(client, record, page)
    repo.supersede(record.id, body="Theirs.")

    refused = form.press(button, body="Mine.", tags="build", sources="#77")
    assert "“Builds use make” is superseded by now" in refused.text
    refused.press("Use this for a new record").press("Add")
    (mine,) = repo.list(tag=["build"]).records
    assert all(text in shared(repo, mine) for text in ("Mine.", "#77"))


def test_a_guard_is_tried_on_samples_then_written_and_taken_away(repo, client):
    typed = {
        "title": "CI uploads",
        "body": "Not by hand.",
        "guard": "yes",
        "proof": "test -f ci.yml",
        "applies": "dist/",
    }
    refused = Screen.at(client, "/add").press("Add", **typed)
    assert "no command to guard" in refused.text and needs_no_terminal(refused)

    tried = refused.press("Preview", commands="twine upload", samples="make && twine upload dist/a\ntwine check dist/a")
    assert "stopped make && twine upload dist/a passes twine check dist/a" in tried.text
    tried.press("Add")
    (record,) = repo.list().records
    assert all(text in shared(repo, record) for text in ("guard: true", "twine upload", "dist/", "test -f ci.yml"))

    editor(client, record).press("Save", guard="no", commands="", proof="", applies="")
    assert not any(text in shared(repo, record) for text in ("guard", "twine", "dist/", "proof"))


def test_save_and_approve_retires_no_record_that_the_editor_did_not_show(repo, client):
    old = add(repo, "The API listens on 7100")
    (candidate,) = propose(repo, "Builds use ninja")
    form = editor(client, candidate)
    repo.edit(candidate.id, supersedes=[old.id])

    form.press("Save and approve")

    assert [repo.show(each.id).record.status for each in (old, candidate)] == ["active", "candidate"]


def test_adding_an_anchor_does_not_approve_code_that_changed_meanwhile(repo, client):
    repo.commit({"c.py": SETTINGS, "d.py": SETTINGS + "MORE = 1\n"})
    (candidate,) = propose(repo, draft("Three retries", anchors=["c.py::RETRIES"]))
    form = editor(client, candidate)
    repo.commit({"c.py": SETTINGS.replace("3", "9")})

    page = form.press("Save and approve", anchors="c.py::RETRIES\nd.py::MORE", body="Mine.")

    assert (repo.show(candidate.id).record.status, page.fields("Save")["body"]) == ("candidate", "Mine.")
