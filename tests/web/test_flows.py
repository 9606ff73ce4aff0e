"""Chromium goes through each flow, and the files on disk say whether it worked."""

import pytest
from playwright.sync_api import expect

from tests.web.driving import ANCHOR, RETRY, Tab, add, draft, files_of, go_stale, propose, shared

pytestmark = pytest.mark.browser

TITLES = ("Builds use ninja", "Logs go to stderr", "Tests need Docker")


def waiting(repo):
    return {record.id for record in repo.inbox().records}


def test_one_key_approves_and_undo_walks_back(repo, tab):
    first, second, third = propose(repo, *TITLES)
    tab.open()
    assert tab.heading == first.title

    tab.go("a")
    tab.shows(f"Approved “{first.title}”.", "[role=status]")
    assert tab.heading == second.title
    assert "status: active" in shared(repo, first)
    assert "approved_by: dev@example.com" in shared(repo, first)

    tab.go("a")
    assert waiting(repo) == {third.id}
    tab.go("z")
    assert (tab.heading, shared(repo, second)) == (second.title, None)
    assert shared(repo, first)
    tab.go("z")
    assert (tab.heading, shared(repo, first)) == (first.title, None)
    assert waiting(repo) == {first.id, second.id, third.id}
    expect(tab.page.get_by_role("button", name="Undo")).to_have_count(0)


def test_scope_is_changed_and_a_rejection_has_its_reason(repo, tab, home):
    first, second, third = propose(repo, *TITLES)
    tab.open()
    tab.keys("m")
    tab.go("a")
    tab.keys("m", "m")
    tab.go("a")
    tab.keys("r")
    tab.page.keyboard.type("a jar of keys")  # Each is a shortcut outside a field.
    tab.go("Enter")

    assert tab.heading == "The inbox is empty"
    assert len(files_of(home / "holdfast", first)) == 1
    assert len(files_of(repo.root / ".git" / "holdfast" / "memory", second)) == 1
    assert not (repo.root / "docs").exists()
    assert [(each.id, each.reason) for each in repo.list(status=["rejected"]).records] == [(third.id, "a jar of keys")]
    tab.go("z")
    assert waiting(repo) == {third.id}


def test_ticks_last_from_item_to_item_and_are_decided_together(repo, tab):
    first, second, third = propose(repo, *TITLES)
    tab.open()
    tab.keys("t")
    tab.go("j")
    tab.go("j")
    tab.keys("t")
    tab.go("A")
    tab.shows("Approved 2 proposals.")
    assert [bool(shared(repo, each)) for each in (first, second, third)] == [True, False, True]

    tab.go("z")
    assert len(waiting(repo)) == 3
    tab.keys("*", "R")
    tab.type("Not now")
    tab.go("Enter")
    assert [each.reason for each in repo.list(status=["rejected"]).records] == ["Not now"] * 3


def test_a_held_key_decides_nothing(repo, tab):
    propose(repo, *TITLES)
    tab.open()
    expect(tab.page.locator("html")).to_have_attribute("data-listening", "")
    with tab.page.expect_navigation():
        tab.page.keyboard.down("a")
    expect(tab.page.locator("html")).to_have_attribute("data-listening", "")
    tab.page.keyboard.down("a")
    tab.page.keyboard.up("a")
    tab.go("j")
    assert len(waiting(repo)) == 2


def test_a_replacement_stands_beside_its_sources_code_diff_and_likes(repo, tab):
    repo.commit({"retry.py": RETRY})
    old = add(repo, "A charge is retried 2 times")
    add(repo, "A refund is retried 3 times", "A refund is retried 3 times, for a reason.")
    sources = ["#7", "https://example.com/why"]
    (new,) = propose(repo, draft("A charge is retried 3 times", supersedes=[old.id], anchors=[ANCHOR], sources=sources))
    tab.open()

    tab.shows("#7 issue", ".facts")
    expect(tab.page.get_by_role("link", name=sources[1])).to_have_attribute("href", sources[1])
    assert (tab.texts("del b"), tab.texts("ins b")) == (["2", "2"], ["3", "3"])
    assert tab.texts(".line .name") == ["retry_delay"]
    assert tab.texts(".brief h3") == ["A refund is retried 3 times"]
    tab.go("a")
    assert old.id in shared(repo, new)
    assert "status: superseded" in shared(repo, old)


def test_a_proposal_is_edited_with_a_preview_and_approved(repo, tab):
    repo.commit({"retry.py": RETRY})
    (candidate,) = propose(repo, draft("Retries are limited", "See `retry_delay`."))
    tab.open()
    tab.go("e")
    tab.field("body").fill("It gives up **after three** tries.\n\nCafé ☕")
    tab.shows("after three", "#preview strong")
    tab.page.get_by_role("button", name=ANCHOR).click()
    assert shared(repo, candidate) is None
    tab.go("Control+Shift+Enter")

    assert shared(repo, candidate).endswith("---\nIt gives up **after three** tries.\n\nCafé ☕\n")
    assert ANCHOR in shared(repo, candidate)
    tab.go("z")
    assert shared(repo, candidate) is None
    tab.shows("after three", ".prose")


def test_an_edit_on_top_of_anothers_shows_the_conflict_and_keeps_the_text(repo, tab):
    record = add(repo, "Builds use ninja", "The first wording.")
    tab.open(f"/records/{record.id}/edit")
    tab.field("body").fill("My wording.")
    repo.write(record.path, repo.read(record.path).replace("The first", "Their"))
    tab.go("Control+Enter")

    assert (tab.texts(".conflict del"), tab.texts(".conflict ins")) == (["Their wording."], ["My wording."])
    expect(tab.field("body")).to_have_value("My wording.")
    assert "Their wording." in shared(repo, record)
    tab.click("Save mine over theirs")
    assert shared(repo, record).endswith("---\nMy wording.\n")


def test_leaving_unsaved_text_asks_first(repo, tab):
    tab.open("/add")
    tab.field("title").click()
    tab.type("Half a thought")
    with tab.page.expect_event("dialog") as asked:
        tab.page.once("dialog", lambda dialog: dialog.dismiss())
        tab.keys("Escape", "1")
    assert asked.value.type == "beforeunload"
    expect(tab.field("title")).to_have_value("Half a thought")
    tab.go("q")
    assert tab.heading == "Records"


def test_stale_records_are_confirmed_superseded_and_archived(repo, tab):
    by_title = {record.title: record for record in go_stale(repo, *TITLES)}
    tab.open("/stale")
    assert (tab.texts("del b"), tab.texts("ins b")) == (["3"], ["5"])

    confirmed = by_title[tab.heading]
    before = shared(repo, confirmed)
    tab.go("c")
    assert shared(repo, confirmed) != before
    assert repo.show(confirmed.id).record.freshness == "fresh"

    superseded = by_title[tab.heading]
    tab.go("u")
    tab.field("title").fill("Charges are retried 5 times")
    tab.go("Control+Enter")
    (successor,) = repo.show(superseded.id).record.superseded_by
    assert repo.show(successor).record.freshness == "fresh"
    assert "status: superseded" in shared(repo, superseded)

    archived = by_title[tab.heading]
    tab.go("x")
    assert tab.heading == "Nothing is stale"
    assert "status: archived" in shared(repo, archived)

    for record in (archived, superseded, confirmed):
        tab.go("z")
        assert tab.heading == record.title
    assert repo.git("status", "--porcelain") == ""

    tab.keys("*")
    tab.go("C")
    assert [record.freshness for record in repo.check().records] == ["fresh"] * 3


def test_code_that_is_gone_is_pointed_to_anew(repo, tab):
    (record,) = go_stale(repo, "Retries are limited")
    repo.commit({"retry.py": "class Policy:\n    tries = 3\n"})
    tab.open("/stale")
    tab.shows(f"Where is {ANCHOR} now?")
    tab.keys("c")
    tab.type("retry.py::Polcy")
    tab.go("Enter")
    expect(tab.page.get_by_role("alert")).to_contain_text("Polcy")
    expect(tab.field("anchor")).to_have_value("retry.py::Polcy")

    tab.field("anchor").fill("retry.py::Policy")
    tab.go("Enter")
    assert "retry.py::Policy" in shared(repo, record)
    assert ANCHOR not in shared(repo, record)


def test_a_record_is_found_and_shows_what_it_replaced(repo, tab):
    old = add(repo, "The API listens on 7100")
    new = repo.supersede(old.id, title="The API listens on 7200", body="It moved.").records[0]
    add(repo, "Logs go to stderr")
    tab.open()
    tab.go("3")
    tab.keys("/")
    tab.type("API listens")
    tab.go("Enter")
    assert tab.texts(".rows h2") == [new.title]

    tab.keys("j")
    tab.go("Enter")
    assert tab.texts(".timeline:has(.current) li > p:first-child") == [new.title, old.title]
    assert tab.texts(".timeline .badge") == ["supersede", "add"]
    tab.go("x")
    assert "status: archived" in shared(repo, new)
    tab.click("Restore")
    assert "status: active" in shared(repo, new)


def test_a_new_record_is_written_undone_and_redone(repo, tab):
    tab.open("/records")
    tab.go("n")
    tab.type("Builds use ninja")
    tab.field("body").fill("Make is too slow.")
    tab.field("tags").fill("build, tools")
    tab.go("Control+Enter")
    (record,) = repo.list(tag=["build", "tools"]).records
    assert shared(repo, record).endswith("Make is too slow.\n")

    tab.go("7")
    tab.click("Undo add")
    assert shared(repo, record) is None
    tab.click("Redo add")
    assert shared(repo, record).endswith("Make is too slow.\n")


def test_the_agents_view_is_the_agents_packet_to_the_letter(repo, tab):
    repo.commit({"retry.py": RETRY})
    add(repo, "A failed charge is retried 3 times", anchors=[ANCHOR])
    add(repo, "A failed charge pages the on-call", access="human", anchors=[ANCHOR])
    loop = {"title": "Ask the gateway first", "nextAction": "Read its manual"}
    repo.agent.wrap(goal="Fix the failed charge", summary="Found the cause.", open_loops=[loop])
    tab.open("/work")
    assert tab.texts(".thread h2") == ["Fix the failed charge"]
    tab.shows("Ask the gateway first Next: Read its manual", ".points")
    tab.shows("Found the cause.", ".timeline")

    tab.go("5")
    tab.keys("/")
    tab.type("charge retried")
    tab.go("Enter")
    assert not (repo.root / ".git" / "holdfast" / "usage.jsonl").exists()
    packet = repo.agent.recall("charge retried")
    assert tab.page.locator(".packet").text_content() == packet.text()
    tab.shows(f"{packet.used_tokens} of {packet.budget:,} tokens")
    assert tab.texts(".hit h3") == ["1. A failed charge is retried 3 times"]
    tab.shows("words in the passage +0.", ".hit")

    tab.field("q").fill(ANCHOR)
    tab.go("Enter")
    assert tab.page.locator(".packet").text_content() == repo.agent.why(ANCHOR).text()
    assert "on-call" not in tab.page.locator(".packet").text_content()
    assert tab.texts(".verdict") == ["A failed charge pages the on-call It is for people only."]


def test_the_theme_and_the_switch_for_keys_are_remembered(repo, tab):
    (candidate,) = propose(repo, TITLES[0])
    tab.open()
    tab.page.get_by_role("button", name="Light or dark").click()
    tab.keys("?", "a")  # Reading the list decides nothing.
    tab.page.get_by_label("Use single-key shortcuts").uncheck()
    tab.open()
    expect(tab.page.locator("html")).to_have_css("color-scheme", "dark")
    tab.keys("a")
    tab.click("Records", "link")
    assert waiting(repo) == {candidate.id}


def test_review_works_without_scripts(repo, browser, site):
    (candidate,) = propose(repo, TITLES[0])
    with browser.new_context(java_script_enabled=False) as context:
        tab = Tab(context.new_page(), site)
        tab.open()
        tab.click("Edit")
        tab.field("body").fill("Now *emphatic*.")
        tab.click("Preview")
        assert tab.texts("#preview em") == ["emphatic"]
        tab.click("Save and approve")
        assert "Now *emphatic*." in shared(repo, candidate)
        tab.click("Undo")
        assert shared(repo, candidate) is None
