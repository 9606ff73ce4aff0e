"""The audit, Health, Work and Records, over HTTP."""

import re

import httpx

from tests.hooks.chat import Chat
from tests.web.driving import ANCHOR, RETRY, add, draft, go_stale, propose, shared
from tests.web.posting import Screen
from tests.web.reading import links, said


def test_the_audit_counts_filters_and_dismisses_until_a_record_changes(repo, client):
    add(repo, "The API listens on 7100")
    second = add(repo, "The API listens on 7200")
    add(repo, "Builds use ninja", sources=["docs/missing.md"])
    assert "All 2 Contradiction 1 Broken source 1" in said(client.get("/audit"))
    page = client.get("/audit", params={"code": "CONTRADICTION"})
    (key,) = re.findall(r'name="key" value="(\w+)"', page.text)

    assert "1 dismissed" in said(client.post("/audit", data={"do": "dismiss", "key": key}))
    assert repo.audit().counts == {"BROKEN_SOURCE": 1}
    assert repo.audit(dismissed=True).counts == {"CONTRADICTION": 1}
    client.post("/audit", data={"do": "bring_back", "key": key})
    assert "CONTRADICTION" in repo.audit().counts

    client.post("/audit", data={"do": "dismiss", "key": key})
    repo.edit(second.id, title="The API listens on 7300")
    assert "CONTRADICTION" in repo.audit().counts
    for unknown in (key, "", "../memory/log.jsonl"):
        assert client.post("/audit", data={"do": "dismiss", "key": unknown}).status_code == 409


def test_every_link_of_the_audit_opens_and_a_vanished_record_is_restored(repo, client):
    go_stale(repo, "Retries stop after 3 attempts")
    copied = add(repo, "Logs go to stderr")
    repo.write("docs/memory/facts/copy.md", repo.read(copied.path))
    (lost,) = repo.approve([propose(repo, "Builds use ninja")[0].id]).records
    (repo.root / lost.path).unlink()
    assert {"VANISHED", "SHARED_ID", "DOUBTED"} <= repo.audit().counts.keys()

    page = client.get("/audit")
    for address in map(httpx.URL, (*links(page, "/records/"), *links(page, "/stale?id"))):
        assert client.get(address.path, params=address.params).status_code == 200, address
    assert links(page, "/stale?id")
    Screen(client, page).press("Restore")
    assert shared(repo, lost)


def test_health_shows_a_secret_the_real_opening_and_citations(repo, client):
    secret = "ghp_" + "k3Jd82LmQz07XbVn41RtYw95HsEc68PaUo2F"
    leaky, cited = add(repo, "Deploys need a key"), add(repo, "Builds use ninja")
    repo.write(leaky.path, f"{repo.read(leaky.path)}\n{secret}\n")
    repo.core_write(path="style.md", text="# Style\n\n" + "Use tabs everywhere. " * 700)
    repo.agent.query("ninja")
    Chat(repo).send("stop", last_assistant_message=f"As [{cited.id}] says.")

    page = said(client.get("/health"))

    assert f"A secret: {leaky.path}, line" in page
    assert secret not in page
    assert f"({len(Chat(repo).start().encode()):,} bytes) sent when a session starts" in page
    assert "1 of 2 active records served, 1 cited" in page
    assert "refuted 0 nothing to judge by 2" in page


def test_work_names_agents_and_shows_decisions_whole_summaries_and_trails(repo, client):
    summary = "It went on. " * 80 + "The very end."
    decision = {"title": "Keep the queue", "summary": "No rewrite.", "rationale": "It works"}
    for name in ("codex", "gemini"):
        wrap = {"goal": f"Work of {name}", "summary": summary, "decisions": [decision], "thread": "new"}
        assert repo.cli("wrap", "--input", "-", stdin=wrap, actor=f"agent:{name}").returncode == 0
    Chat(repo).prompt("Rename the billing module")

    page = said(client.get("/work"))

    for words in ("agent:codex for", "agent:gemini for", "Keep the queue No rewrite. Why: It works", "The very end."):
        assert words in page
    assert re.search("1 live conversation.* live claude-code on main .*Rename the billing module", page)


def test_part_of_a_word_is_found_and_a_capped_search_says_so(repo, client, monkeypatch):
    monkeypatch.setattr("holdfast.web.pages.records._MOST_FOUND", 2)
    repo.add(records=[draft(f"Idempotency of {name}") for name in ("charges", "refunds", "payouts")])

    assert "1 record, the best match first" in said(client.get("/records", params={"q": "idempo efund"}))
    for words in ("idempotency", "dempot"):
        assert "The best 2 matches. There are more" in said(client.get("/records", params={"q": words}))


def test_a_records_page_has_its_fork_and_its_codes_timeline(repo, client):
    repo.commit({"retry.py": RETRY}, "Retry charges")
    old = add(repo, "Retries are limited", anchors=[ANCHOR])
    repo.commit({"retry.py": RETRY.replace("3", "5")}, "Try for longer")
    repo.commit({"retry.py": RETRY.replace("3", "5") + "\n\nOTHER = 1\n"}, "Add another thing")
    for name in ("k7m2q9x4ta", "k7m2q9x4tb"):
        front = f"id: {name}\nkind: fact\ntitle: Rival {name}\nstatus: active\nsupersedes: [{old.id}]"
        repo.write(f"docs/memory/facts/{name}.md", f"---\n{front}\n---\nIt holds.\n")

    page = said(client.get(f"/records/{old.id}"))

    assert "A fork: 2 records each replace Retries are limited" in page
    assert page.count("Replaces “Retries are limited”") == 2
    assert re.search("Try for longer .* edited Retry charges .* introduced", page)
    assert "Add another thing" not in page
