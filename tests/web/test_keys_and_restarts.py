"""What only a browser can show: keys during a load, ticks between pages, and a server that restarts."""

import subprocess
import sys
from contextlib import contextmanager

import httpx
import pytest
from playwright.sync_api import expect

from holdfast.web.site import Site
from tests.web.driving import add, propose, shared
from tests.web.test_every_page import violations

pytestmark = pytest.mark.browser

TITLES = ("Builds use ninja", "Logs go to stderr", "Tests need Docker", "Docs use Vale")


@pytest.mark.parametrize("delay", [0, 60])
def test_typing_through_a_load_decides_nothing(repo, tab, delay):
    records = propose(repo, *TITLES)
    tab.open()
    tab.keys("j")
    tab.page.keyboard.type("r" + "already said, and said again " * 2, delay=delay)

    expect(tab.page.locator("h1")).to_have_text(records[1].title)
    expect(tab.page.locator("html")).to_have_attribute("data-listening", "")
    assert len(repo.inbox().records) == 4
    tab.keys("Escape")
    tab.go("a")
    assert [bool(shared(repo, each)) for each in records] == [False, True, False, False]


def test_a_tick_is_for_the_text_that_was_ticked(repo, tab):
    first, *_ = propose(repo, *TITLES)
    tab.open()
    tab.keys("t")
    repo.edit(first.id, body="The opposite.")
    tab.go("j")
    tab.go("A")

    tab.shows("The opposite.")
    assert shared(repo, first) is None
    tab.go("A")
    assert shared(repo, first).endswith("The opposite.\n")
    tab.go("j")
    tab.go("z")
    assert shared(repo, first) is None


def test_a_scope_stays_with_its_proposal_and_the_ticked_are_approved_into_theirs(repo, tab):
    records = propose(repo, *TITLES)
    tab.open()
    tab.keys("m", "m", "t")
    tab.go("j")
    tab.keys("t")
    tab.go("j")
    tab.keys("t", "m")
    tab.go("k")
    tab.go("k")
    expect(tab.page.get_by_role("radio", name="local")).to_be_checked()
    assert tab.texts("[data-scope]") == ["· local", "", "· global", ""]
    tab.go("A")

    tab.shows("Approved 3 proposals: 1 as global, 1 as local, 1 as project.")
    assert [repo.show(each.id).record.scope for each in records[:3]] == ["local", "project", "global"]
    assert [bool(shared(repo, each)) for each in records] == [False, True, False, False]


def test_what_one_form_holds_outlasts_moving_and_the_other_forms_refusal(repo, tab):
    first, second, *_ = propose(repo, *TITLES)
    tab.open()
    tab.keys("t")
    tab.page.get_by_label("Scope for the ticked").select_option("local")
    tab.keys("Escape")
    tab.go("j")
    tab.keys("t", "r")
    tab.type("Not sure")
    repo.edit(second.id, body="Otherwise.")
    tab.keys("Escape")
    tab.go("A")

    tab.shows("was changed after you opened it")
    expect(tab.field("reason")).to_have_value("Not sure")
    tab.go("A")
    assert [repo.show(each.id).record.scope for each in (first, second)] == ["local", "local"]


def test_the_editors_scope_takes_the_place_of_the_chosen_one(repo, tab):
    (candidate,) = propose(repo, TITLES[0])
    tab.open()
    tab.keys("m")
    tab.go("e")
    tab.field("scope").select_option("project")
    tab.click("Save")
    tab.go("a")
    assert shared(repo, candidate)


def test_the_key_that_saves_works_again_after_a_conflict(repo, tab):
    record = add(repo, TITLES[0])
    tab.open(f"/records/{record.id}/edit")
    tab.field("body").fill("Mine.")
    repo.edit(record.id, body="Theirs.")
    tab.go("Control+Enter")
    assert shared(repo, record).endswith("Theirs.\n")

    tab.go("Control+Enter")
    assert shared(repo, record).endswith("Mine.\n")


@contextmanager
def launched(repo, port):
    """`holdfast ui` in a process of its own."""
    command = [sys.executable, "-m", "holdfast", "ui", "--port", str(port), "--no-open"]
    with subprocess.Popen(command, cwd=repo.root, stdout=subprocess.PIPE, text=True) as ui:
        try:
            address = httpx.URL(ui.stdout.readline().strip())
            yield Site(repo.root, port=address.port, token=address.params["token"])
        finally:
            ui.terminate()


def test_a_form_from_before_a_restart_is_sent_again(repo, tab):
    record = add(repo, TITLES[0])
    with launched(repo, 0) as tab.site:
        tab.open(f"/records/{record.id}/edit")
        tab.field("tags").fill("build")
        tab.field("body").fill("A long thought.")
        tab.shows("A long thought.", "#preview")

    with launched(repo, tab.site.port) as again:
        tab.go("Control+Enter")
        expect(tab.field("body")).to_have_value("A long thought.")
        assert "A long thought." not in shared(repo, record)
        assert violations(tab) == []
        tab.page.get_by_label("printed this time").fill(again.address)
        tab.click("Send it again")
        assert all(text in shared(repo, record) for text in ("A long thought.", "tags: [build]"))
        tab.go("e")
        expect(tab.page.locator("[data-restored]")).to_be_hidden()


def test_a_draft_comes_back_when_the_server_was_away(repo, tab):
    record = add(repo, TITLES[0])
    tab.open(f"/records/{record.id}/edit")
    tab.field("body").fill("A long thought.")
    tab.page.route("**/edit?*", lambda route: route.abort("connectionrefused"), times=1)
    with tab.page.expect_event("framenavigated"):
        tab.keys("Control+Enter")
    tab.page.wait_for_load_state()
    assert "A long thought." not in shared(repo, record)

    tab.open(f"/records/{record.id}/edit")
    expect(tab.page.locator("[data-restored]")).to_be_visible()
    tab.click("Save")
    assert shared(repo, record).endswith("A long thought.\n")


def test_j_passes_an_undone_row_and_the_logs_pages_are_accessible(repo, tab):
    first = add(repo, TITLES[0])
    add(repo, TITLES[1])
    repo.undo()
    tab.open("/activity")
    tab.keys("j", "j", "j")
    tab.go("Enter")
    assert shared(repo, first) is None

    repo.approve([each.id for each in propose(repo, *(f"Service {number} is stateless" for number in range(11)))])
    tab.open("/activity")
    assert violations(tab) == []
    tab.click("List all 11", "link")
    assert violations(tab) == []
    tab.click("Undo approve, all of it")
    assert (tab.heading, violations(tab)) == ("Undo approve?", [])


def test_the_preview_says_what_a_guard_would_stop(tab):
    tab.open("/add")
    tab.page.get_by_text("When an agent gets it").click()
    tab.field("commands").fill("git push --force")
    tab.field("guard").select_option("yes")
    tab.field("samples").fill("git push origin main --force\ngit push")

    tab.shows("stopped git push origin main --force passes git push", "#preview")
    assert violations(tab) == []
