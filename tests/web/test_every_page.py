"""What holds on every page, in Chromium: it is accessible, fits a phone, and shows others' text as text."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from axe_playwright_python.sync_playwright import Axe

from holdfast.demo.stage import Stage
from holdfast.demo.story import play
from holdfast.ops import catalog
from tests.scratch import Repo
from tests.web.driving import add, draft, everything_in, propose

pytestmark = pytest.mark.browser

MARKUP = "\"'></textarea></title><script>ran=1</script><img src=/leak onerror=ran=1><b id=planted>{{7*7}}"


def violations(tab):
    """Those of any weight, in both themes, and anything that makes a phone scroll sideways."""
    found = []
    for theme, size, rules in (
        ("dark", {"width": 360, "height": 740}, {"runOnly": ["color-contrast"]}),
        ("light", {"width": 1280, "height": 800}, {}),
    ):
        tab.page.emulate_media(color_scheme=theme)
        tab.page.set_viewport_size(size)
        if tab.page.evaluate("document.documentElement.scrollWidth > innerWidth"):
            found.append(f"too wide for {size}")
        result = Axe().run(tab.page, options={"resultTypes": ["violations"], **rules}).response
        found += [(theme, rule["id"], node["html"]) for rule in result["violations"] for node in rule["nodes"]]
    return found


def test_axe_finds_nothing_in_either_theme(tmp_path, serve, tab):
    tab.open()
    assert violations(tab) == [], "the empty inbox"
    assert (tab.open("/nowhere").status, violations(tab)) == (404, [])

    repo = Repo(tmp_path / "billing")
    repo.root.mkdir()
    play(Stage(repo.root, catalog.lookup))
    add(repo, "Dunning emails go out on Mondays", sources=["docs/missing.md"])
    replacement = next(each for each in repo.inbox().records if each.supersedes)
    corrected = next(each for each in repo.list().records if each.supersedes)
    tab.site = serve(repo.root)

    for path in (
        "/stale",
        "/stale/documents",
        "/records",
        f"/records/{corrected.id}",
        "/work",
        "/packet",
        "/health",
        "/audit",
        "/activity",
    ):
        assert tab.open(path).status == 200
        assert violations(tab) == [], path

    assert tab.open("/packet", q="make refunds", record="Dunning", **{"as": "command"}).status == 200
    assert violations(tab) == [], "a guard, and a record that it does not bring"

    tab.open(f"/records/{replacement.id}/edit")
    repo.edit(replacement.id, title="The gateway gets half a minute")
    tab.field("body").fill("It gives up after 30 seconds.")
    tab.go("Control+Enter")
    assert violations(tab) == [], "a conflict"
    tab.click("Save mine over theirs")
    tab.keys("t")
    assert violations(tab) == [], "the inbox, with a note and a tick"
    tab.keys("?")
    assert violations(tab) == [], "the list of keys"
    tab.keys("Escape", "r")
    tab.type("Too late.")
    repo.reject([replacement.id])
    tab.go("Enter")
    tab.shows("Too late.", ".left-over")
    assert violations(tab) == [], "a reason that has no field any more"


def test_markup_and_script_stay_text(repo, tab):
    body = (
        f"{MARKUP}\n\n[press](javascript:ran=1) ![picture](/leak) <!-- hidden -->\n\n<style>*{{display:none}}</style>"
    )
    repo.commit({"page.html": f"{MARKUP}\n"})
    fields = {"sources": [MARKUP, "javascript:ran=1"], "aliases": [MARKUP], "anchors": ["page.html"]}
    record = add(repo, f"Old {MARKUP}", body, **fields)
    repo.commit({"page.html": f"{MARKUP} changed\n"})
    (candidate,) = propose(repo, draft(f"New {MARKUP}", f"{body} More.", supersedes=[record.id], **fields))
    loop = {"title": MARKUP, "nextAction": MARKUP}
    repo.agent.wrap(goal=MARKUP, summary=MARKUP, constraints=[MARKUP], open_loops=[loop])
    repo.agent.why("page.html")

    def check(place):
        assert MARKUP[:80] in tab.page.locator("main").inner_text(), place
        assert tab.page.locator("#planted, main :is(script, style, [onerror], [href^=javascript])").count() == 0, place
        assert tab.page.locator("img:not([src='/static/icon.svg'])").count() == 0, place
        assert tab.page.evaluate("window.ran") is None, place

    for path in ("/", "/stale", f"/records/{record.id}", "/work", "/health", "/activity"):
        tab.open(path)
        check(path)
    for path in ("/records", "/packet"):
        tab.open(path, q=MARKUP)
        check(path)
        assert tab.field("q").input_value() == MARKUP

    tab.open(f"/records/{candidate.id}/edit")
    assert tab.field("body").input_value() == candidate.body
    tab.field("body").fill(f"{body} Typed.")
    tab.shows("Typed.", "#preview")
    tab.shows("<!-- hidden -->", "#preview")
    check("the preview")
    tab.go("Control+Shift+Enter")
    check("the note")
    assert repo.show(candidate.id).record.body == f"{body} Typed."


def test_the_browser_enforces_the_policy(tab):
    tab.open()
    with tab.page.expect_console_message(lambda said: "Content Security Policy" in said.text):
        tab.page.evaluate("document.body.append(Object.assign(document.createElement('script'), {text: 'ran = 1'}))")
    assert tab.page.evaluate("window.ran") is None
    tab.faults.clear()


def test_another_page_changes_nothing_even_with_the_token(repo, tab, tmp_path, home):
    (candidate,) = propose(repo, "Builds use ninja")
    (tmp_path / "index.html").write_text(
        f'<form method="post" action="{tab.site.address}"><input name="id" value="{candidate.id}">'
        '<button name="do" value="approve">Win a prize</button></form>'
    )
    before = everything_in(repo.root, home)
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as other:
        threading.Thread(target=other.serve_forever, args=(0.05,), daemon=True).start()
        page = tab.page.context.new_page()
        page.goto(f"http://127.0.0.1:{other.server_port}/")
        with page.expect_navigation() as answer:
            page.get_by_role("button").click()
        other.shutdown()

    assert answer.value.status == 403
    assert page.locator("h1").inner_text() == "The request came from another page."
    assert everything_in(repo.root, home) == before
