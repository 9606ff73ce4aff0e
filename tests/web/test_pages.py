"""The pages' rarer states, over HTTP."""

import html
import re

import pytest

from holdfast.web.paging import PAGE_SIZE
from tests.scratch import Repo
from tests.web.driving import add, draft, everything_in, go_stale, propose, shared
from tests.web.posting import Screen
from tests.web.reading import said

EMPTY = {
    "/": "The inbox is empty",
    "/stale": "Nothing is stale",
    "/stale/documents": "No dead references",
    "/records": "No records yet",
    "/work": "No work has been wrapped",
    "/packet": "Type a goal",
    "/health": "No record has been served",
    "/audit": "Nothing to fix",
    "/activity": "Nothing has happened yet",
    "/add": "No title yet",
}


def listed(answer):
    return re.findall(r'<h2><a href="/records/(\w+)', answer.text)


def edit_form(client, record):
    """The fields of the edit page, as a browser would send them back."""
    page = client.get(f"/records/{record.id}/edit").text
    fields = re.findall(r'<input [^>]*?name="(\w+)" value="([^"]*)"', page)
    fields += re.findall(r'<textarea name="(\w+)"[^>]*>\n(.*?)</textarea>', page, re.S)
    fields += re.findall(r'<select name="(\w+)">.*?value="(\w+)" selected', page, re.S)
    return {name: html.unescape(value).replace("\n", "\r\n") for name, value in fields} | {"do": "save"}


def test_every_page_has_an_empty_state_and_looking_writes_nothing(repo, client, home):
    before = everything_in(repo.root, home)
    for path, words in EMPTY.items():
        answer = client.get(path)
        assert (answer.status_code, words in said(answer)) == (200, True), path
    assert everything_in(repo.root, home) == before


@pytest.mark.parametrize("place", ["no commit", "no repository"])
def test_the_global_store_is_there_without_a_project(place, tmp_path, serve, client):
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    person = Repo.create(folder, commit=False) if place == "no commit" else Repo(folder)
    record = add(person, "I like short commits", scope="global")
    site = serve(folder)
    client.base_url, client.params = f"http://127.0.0.1:{site.port}", {"token": site.token}

    assert {path: client.get(path).status_code for path in EMPTY} == dict.fromkeys(EMPTY, 200)
    assert listed(client.get("/records", params={"q": "commits"})) == [record.id]


def test_odd_addresses_and_forms_get_an_answer_and_change_nothing(repo, client, home):
    (record,) = go_stale(repo, "Retries are limited")
    propose(repo, "Builds use ninja")
    before = everything_in(repo.root, home)
    names = ("id", "page", "q", "status", "kind", "scope", "tag", "as", "budget", "thread", "note", "back", "next")
    paths = [*EMPTY, f"/records/{record.id}/edit", "/preview"]
    for odd in ("-1", "9" * 40, "../\x00‮ *[::"):
        for path in paths:
            assert client.get(path, params=dict.fromkeys(names, odd)).status_code < 500, (path, odd)
        for path in ("/records", "/packet"):
            assert client.get(path, params={"q": odd}).status_code < 500, (path, odd)
    actions = {"/": "approve reject undo other", "/stale": "confirm archive", "/activity": "revert", "/add": "save"}
    for path, known in actions.items():
        for action in known.split():
            for form in ({}, {"id": ""}, {"id": "nosuchid00"}):
                assert client.post(path, data=form | {"do": action}).status_code in (400, 404), (path, action, form)
    assert client.get("/records/nosuchid00").status_code == 404
    assert everything_in(repo.root, home) == before


def test_proposals_about_records_and_core_memory_are_carried_out(repo, client):
    (stale,) = go_stale(repo, "Retries are limited")
    obsolete = add(repo, "Builds use make")
    repo.agent.confirm([stale.id], reason="Five is a limit too.")
    repo.agent.archive([obsolete.id], reason="They use ninja.")
    repo.agent.core_write(path="style.md", text="# Style\n\nUse tabs.\n")
    assert "A proposal about it is in the inbox" in said(client.get("/stale"))

    seen = {"confirm": "Five is a limit too.", "archive": "They use ninja.", "core": "+Use tabs."}
    for proposal in repo.inbox().records:
        page = Screen.at(client, id=proposal.id)
        assert seen.pop(proposal.action) in page.text
        assert page.press("Approve").answer.status_code == 200
    assert seen == {}
    assert "status: archived" in shared(repo, obsolete)
    assert repo.show(stale.id).record.freshness == "fresh"
    assert repo.read("docs/memory/style.md") == "# Style\n\nUse tabs.\n"


def test_a_report_is_answered_by_superseding_and_both_are_undone(repo, client):
    record = add(repo, "The API listens on 7100")
    repo.agent.feedback(record.id, wrong=True, reason="The logs say 7200.")
    (report,) = repo.inbox().records
    form = Screen.at(client).follow("Supersede instead")
    assert "The logs say 7200." in form.text

    answer = form.press("Supersede", title="The API listens on 7200").answer
    assert "The inbox is empty" in said(answer)
    assert "warning" not in answer.text
    assert [each.title for each in repo.list().records] == ["The API listens on 7200"]

    Screen(client, answer).press("Undo")
    assert [each.id for each in (*repo.list().records, *repo.inbox().records)] == [record.id, report.id]


def test_undo_takes_back_my_change_and_not_an_agents_later_one(repo, client):
    (candidate,) = propose(repo, "Builds use ninja")
    page = Screen.at(client).press("Approve")
    (later,) = propose(repo, "Logs go to stderr")

    assert page.press("Undo").answer.status_code == 200
    assert "no longer on offer" in page.press("Undo").text
    assert {each.id for each in repo.inbox().records} == {candidate.id, later.id}


def test_a_proposal_from_another_branch_needs_a_yes(repo, client):
    repo.git("switch", "--quiet", "--create", "feature")
    (candidate,) = propose(repo, "Builds use ninja")
    repo.git("switch", "--quiet", "main")

    page = Screen.at(client)
    assert page.press("Approve here", here="").answer.status_code == 409
    assert shared(repo, candidate) is None
    page.press("Approve here")
    assert shared(repo, candidate)


def test_an_edit_leaves_the_rest_of_a_hand_written_file_alone(repo, client):
    text = "---\r\n# Mine.\r\nid: k7m2q9x4tb\r\nkind: fact\r\ntitle: Old\r\nowner: ops\r\naliases: ['a, b']\r\n---\r\n"
    file = repo.write("docs/memory/facts/mine.md", text + "One.\r\n\r\nTwo.\r\n")
    (record,) = repo.list().records

    client.post(f"/records/{record.id}/edit", data=edit_form(client, record) | {"title": "New"})
    assert file.read_bytes().decode() == text.replace("Old", "New") + "One.\r\n\r\nTwo.\r\n"


def test_the_inbox_shows_a_proof_and_an_edit_keeps_it_with_the_triggers(repo, client):
    fields = {"proof": "make <test || true", "applies": ["src/"], "triggers": {"commands": ["make all"]}, "guard": True}
    (record,) = repo.agent.propose(kind="fact", title="Build", body="Old.", sources=["#1"], **fields).records

    page = client.get("/").text
    client.post(f"/records/{record.id}/edit", data=edit_form(client, record) | {"body": "New."})

    assert all(text in page for text in ("make &lt;test || true", "proves nothing", "Guards the commands"))
    edited = repo.show(record.id).record
    assert (edited.prose, edited.proof, edited.delivery()) == ("New.", record.proof, record.delivery())


def test_what_was_typed_survives_any_refusal(repo, client):
    record = add(repo, "Builds use ninja")
    form = edit_form(client, record) | {"body": "A long thought."}
    address = f"/records/{record.id}/edit"

    answer = client.post(address, data=form | {"anchors": "nowhere.py"})
    assert (answer.is_client_error, "\nA long thought.</textarea>" in answer.text) == (True, True)
    repo.forget([record.id], yes=True)
    answer = client.post(address, data=form)
    assert (answer.status_code, "\nA long thought.</textarea>" in answer.text) == (404, True)


def test_a_secret_in_a_file_is_on_no_page(repo, client):
    secret = "ghp_" + "k3Jd82LmQz07XbVn41RtYw95HsEc68PaUo2F"
    (record,) = go_stale(repo, "Retries are limited")
    repo.write(record.path, repo.read(record.path).replace("limited", f"limited {secret}"))
    repo.write("docs/memory/facts/draft.md", f"---\nstatus: candidate\ntitle: Key {secret}\n---\nIt is {secret}.\n")

    for path in (*EMPTY, *(f"/records/{record.id}{end}" for end in ("", "/edit", "/supersede"))):
        answer = client.get(path)
        assert (answer.status_code, secret in answer.text) == (200, False), path
    answer = client.post("/stale", data={"do": "archive", "id": record.id})
    assert secret not in answer.text


def test_records_are_filtered_with_and_without_words(repo, client):
    tagged = add(repo, "Deploys need a tag", tags=["ops"])
    decision = add(repo, "Deploys are manual", kind="decision")
    local = add(repo, "Deploys start from my laptop", scope="local")
    archived = add(repo, "Deploys use FTP")
    repo.archive([archived.id])
    (candidate,) = propose(repo, draft("Deploys wait for Monday"))
    filters = {
        ("tag", "ops"): [tagged],
        ("kind", "decision"): [decision],
        ("scope", "local"): [local],
        ("status", "archived"): [archived],
        ("status", "candidate"): [candidate],
        ("status", "active"): [tagged, decision, local],
        ("status", "all"): [tagged, decision, local, archived, candidate],
    }
    for (name, value), records in filters.items():
        for words in ("", "deploys"):
            found = listed(client.get("/records", params={name: value, "q": words}))
            assert sorted(found) == sorted(record.id for record in records), (name, value, words)
    assert listed(client.get("/records", params={"q": local.id})) == [local.id]
    assert "No record matches" in said(client.get("/records", params={"q": "zebra"}))


def test_a_local_records_rank_is_explained_too(repo, client):
    add(repo, "Deploys start from my laptop", scope="local")
    page = said(client.get("/packet", params={"q": "laptop deploys"}))
    assert re.search(r"1\. Deploys start from my laptop .* words in the passage \+0\.\d\d .* Local records", page)


def test_health_counts_what_the_commands_count(repo, client):
    go_stale(repo, "Retries are limited")
    add(repo, "Builds use ninja")
    repo.core_write(path="style.md", text="# Style\n\nUse tabs.\n")
    for _ in range(2):
        repo.agent.query("ninja")

    page = said(client.get("/health"))
    assert f"{repo.core().tokens} of 30,000 tokens" in page
    assert "1 doubted or refuted, of 2 active records" in page
    assert "1 of 2 active records served, 0 cited Builds use ninja 2 times, cited 0" in page


def test_ten_thousand_records_come_a_page_at_a_time(repo, client):
    for n in range(10_000):
        created = f"2026-01-01T{n // 3600:02}:{n // 60 % 60:02}:{n % 60:02}Z"
        front = f"format: 1\nid: r{n:09}\nkind: fact\ntitle: Fact {n}\nstatus: active\ncreated: {created}"
        repo.write(f"docs/memory/facts/r{n:09}.md", f"---\n{front}\n---\nIt holds.\n")

    for page, newest, counted in ((1, 9999, "1–50"), (2, 9949, "51–100"), (9999, 49, "9,951–10,000")):
        answer = client.get("/records", params={"page": page})
        assert listed(answer) == [f"r{newest - n:09}" for n in range(PAGE_SIZE)]
        assert f"{counted} of 10,000" in said(answer)


def test_a_long_inbox_and_a_long_log_are_paged(repo, client, monkeypatch):
    for module in ("paging", "pages.activity"):
        monkeypatch.setattr(f"holdfast.web.{module}.PAGE_SIZE", 2)
    for title in ("Builds use ninja", "Logs go to stderr", "Tests need Docker"):
        last = propose(repo, title)[-1]

    for fields in ({"page": 2}, {"id": last.id}):
        assert "3–3 of 3" in said(client.get("/", params=fields))
    assert "1–2 Next" in said(client.get("/activity"))
    assert "propose Builds use ninja agent:test" in said(client.get("/activity", params={"page": 2}))
