"""Stale's order, its evidence and the dead references in documents, over HTTP."""

import re

import pytest

from tests.web.driving import ANCHOR, RETRY, add
from tests.web.posting import Screen
from tests.web.reading import said

DOCUMENTS = "/stale/documents"


def test_the_refuted_come_first_with_their_evidence_and_the_touched_are_folded(repo, client):
    greeting = "def greet(name):\n    text = name.title()\n    return text\n"
    repo.commit({"retry.py": RETRY, "greet.py": greeting})
    doubted = add(
        repo, "Outages", "Banks go down at night. We give up after 3 attempts. Ask finance.", anchors=[ANCHOR]
    )
    add(repo, "The port is fixed", proof="echo port is 7200; exit 1")
    add(repo, "A greeting has the name in title case", anchors=["greet.py::greet"])
    commit = repo.commit({"retry.py": RETRY.replace("3", "5")}, "Try for longer")
    repo.commit({"greet.py": greeting.replace("(name)", "(name: str) -> str")}, "Annotate the helpers with types")
    repo.check(run=True)

    first, second = client.get("/stale"), client.get("/stale", params={"id": doubted.id})

    assert re.search("2 stale records The port is fixed refuted Outages doubted", said(first))
    assert '<pre class="excerpt">port is 7200</pre>' in first.text
    assert "The record says We give up after 3 attempts. The evidence" in said(second)
    assert f"in {commit[:7]}, 'Try for longer'" in said(second)
    assert re.search(r'<details class="touched">.*1 touched record.*A greeting has', first.text, re.S)


def test_a_document_whose_code_changed_is_listed_and_confirmed_as_shown(repo, client, serve):
    text = f"---\nanchors: [{ANCHOR}]\nowner: ops\n---\n# Retries\n\nBanks go down. We give up after 3 attempts.\n"
    repo.commit({"retry.py": RETRY, "README.md": text, "docs/README.md": text.replace("Retries", "Outages")})
    repo.check(fix=True)
    repo.commit({"retry.py": RETRY.replace("3", "5")})
    site = serve(repo.root / "docs")  # From here, `README.md` names the other one.
    client.base_url, client.params = f"http://127.0.0.1:{site.port}", {"token": site.token}

    page = Screen.at(client, "/stale", id="README.md")
    assert "The document says We give up after 3 attempts." in page.text
    assert ("Archive" in page.buttons, "Supersede" in page.text) == (False, False)
    assert "README.md is a document, and cannot be archived" in page.press("Archive ticked", id="README.md").text
    assert "0 doubted or refuted, of 0 active records" in said(client.get("/health"))
    repo.write("README.md", repo.read("README.md").replace("after 3", "after 5"))
    edited = repo.read("README.md")
    refused = page.press("Confirm")
    assert (refused.answer.status_code, repo.read("README.md")) == (409, edited)

    done = refused.press("Confirm")
    assert {each.id: each.freshness for each in repo.check().records} == {
        "README.md": "fresh",
        "docs/README.md": "changed",
    }
    assert repo.read("README.md").endswith(text.partition("owner")[2].replace("after 3", "after 5"))
    done.press("Undo")
    assert repo.read("README.md") == edited


@pytest.fixture
def moved(repo):
    repo.commit(
        {"src/retry.py": RETRY, "src/old.py": "x = 1\n", "README.md": "See `src/retry.py`.\n\nSee `src/old.py`.\n"}
    )
    repo.git("mv", "src/retry.py", "src/backoff.py")
    repo.git("rm", "--quiet", "src/old.py")
    repo.commit()


def test_a_reference_is_rewritten_only_as_it_was_shown(repo, client, moved):
    assert "Dead references 2" in said(client.get("/stale"))
    (version,) = set(re.findall(r'name="version" value="(\w+)"', client.get(DOCUMENTS).text))
    repo.git("mv", "src/backoff.py", "src/waits.py")
    repo.commit()

    refused = client.post(DOCUMENTS, data={"do": "fix", "version": version})

    assert (refused.status_code, repo.git("status", "--porcelain")) == (409, "")
    assert "A fix writes src/waits.py" in said(refused)
    assert client.post(DOCUMENTS, data={"do": "fix"}).status_code == 400


@pytest.mark.browser
def test_one_key_rewrites_what_moved_and_another_takes_it_back(repo, tab, moved):
    tab.open("/stale")
    tab.go("d")
    tab.go("f")
    assert repo.read("README.md") == "See `src/backoff.py`.\n\nSee `src/old.py`.\n"
    tab.go("z")
    assert repo.git("status", "--porcelain") == ""
