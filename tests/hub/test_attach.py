import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from holdfast import HoldfastError
from tests.mcp.serving import connected

TOKEN = "hfhub_" + "5a3f" * 16
ANSWER = {
    "data": {"hits": [{"path": "a.md", "sectionTitle": "A", "scoreFinal": 0.5, "text": "Otters\x1b", "later": 1}]}
}


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def attached(hub, repo):
    """The project and another team's are in the hub, which the project's clone has attached."""
    repo.add({"kind": "decision", "title": "Pin the bundle", "body": "The certificate bundle is pinned."})
    repo.commit({"docs/tls.md": "# TLS\n\nOur certificate is renewed by hand.\n"})
    theirs = hub.repository("payments")
    theirs.add({"kind": "decision", "title": "Expired certificate", "body": "It broke a deploy. Rotate walrus keys."})
    theirs.commit()
    hub.index(repo, theirs)
    clone = repo.clone("clone")
    clone.server, clone.token = hub.serve(), hub.token("project", "payments")
    assert (
        clone.cli("attach", clone.server.url, "--name", "org", env={"HOLDFAST_HUB_TOKEN": clone.token}).returncode == 0
    )
    return clone


@contextmanager
def mock_hub(search):
    """Yields its address and the requests that it got. `search` answers a search."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, self.headers["Authorization"], None))
            self.reply({"service": "holdfast-hub", "data": {}})

        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            requests.append((self.path, self.headers["Authorization"], body))
            search(self)

        def reply(self, value, status=200, **headers):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(value if isinstance(value, bytes) else json.dumps(value).encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", requests
        server.shutdown()


def sources(hits):
    return sorted((hit.repository or "", hit.scope) for hit in hits)


def test_a_hubs_hits_join_each_local_search_labelled_and_without_the_projects_own(attached):
    found = attached.agent.query("certificate", mode="keyword")

    assert sources(found.hits) == [("", "project"), ("", "project"), ("payments", "attached")]
    assert "attached, repository `payments`" in found.text()
    assert sources(attached.context_pack("walrus", mode="keyword").hits) == [("payments", "attached")]
    packet = attached.agent.recall("rotate walrus keys", mode="keyword")
    assert (sources(packet.retrieved_hits), packet.related_decisions, packet.warnings) == (
        [("payments", "attached")],
        [],
        [],
    )
    assert [(each.name, each.hub) for each in attached.attach().attachments] == [("org", True)]


def test_a_record_that_this_branch_retired_does_not_come_back_from_the_hub(attached):
    attached.git("remote", "remove", "origin")
    attached.archive(attached.list().records[0].id)

    assert attached.query("pinned bundle", mode="keyword").hits == []


def test_a_commit_or_a_filter_leaves_the_hub_out(attached):
    for options in (
        {"at": "HEAD"},
        {"scopes": ["project"]},
        {"paths": ["docs"]},
        {"statuses": ["archived"]},
        {"kinds": ["fact"]},
    ):
        assert attached.query("walrus", mode="keyword", **options).hits == []
    found = attached.query("certificate", mode="keyword", scopes=["attached"])
    assert (sources(found.hits), found.warnings) == ([("payments", "attached")], [])


def test_when_the_hub_refuses_or_is_down_local_results_come_with_a_warning(attached, hub):
    hub.api.hub_token_revoke(attached.token, hub.address)
    assert attached.query("certificate", mode="keyword").warnings == [
        "HUB_UNAVAILABLE: the hub org was not searched: the token is unknown or revoked"
    ]

    attached.attach("org", token=hub.token("payments"))
    assert attached.query("walrus", mode="keyword").hits
    attached.server.kill()

    found = attached.query("certificate", mode="keyword")
    assert (len(found.hits), found.warnings) == (
        2,
        ["HUB_UNAVAILABLE: the hub org was not searched: Connection refused"],
    )


def test_the_token_is_in_one_private_file_outside_the_repository_until_detach(attached, home):
    def holders(folder):
        return [file for file in folder.rglob("*") if file.is_file() and attached.token.encode() in file.read_bytes()]

    [file] = holders(home)
    assert (holders(attached.root), file.stat().st_mode & 0o777, attached.git("status", "--short")) == ([], 0o600, "")
    attached.attach("org", scope="global")
    attached.detach("org")
    assert (holders(home), attached.query("walrus", mode="keyword").hits) == ([], [])


def test_a_missing_or_wrong_token_attaches_nothing(hub, repo):
    hub.index()
    url = hub.serve().url

    for token, cause in ((None, "needs a token"), ("a\nb", "start with hfhub_"), (TOKEN, "unknown or revoked")):
        with pytest.raises(HoldfastError, match=cause):
            repo.attach(url, token=token)
    assert repo.attach().attachments == []


def test_a_clones_settings_reach_no_hub_and_get_no_token(repo, monkeypatch):
    monkeypatch.setenv("HOLDFAST_HUB_TOKEN", TOKEN)
    with mock_hub(lambda request: request.reply(ANSWER)) as (url, requests):
        repo.commit({".holdfast/config.toml": f'attach = ["{url}"]\n[search]\nhub_timeout = 30\n', "a.md": "Otters"})

        codes = [warning.partition(":")[0] for warning in repo.query("otters", mode="keyword").warnings]
        assert (sorted(codes), requests) == (["ATTACHMENT_NOT_ACCEPTED", "SETTINGS_IGNORED"], [])
        with pytest.raises(HoldfastError, match="needs a token"):
            repo.attach(yes=True)
        assert requests == [("/health", None, None)]


def test_only_a_search_is_sent_masked_and_no_hook_or_write_sends_anything(repo):
    secret = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe2T"
    repo.commit({"a.md": "Otters", "a.py": "x = 1"})
    with mock_hub(lambda request: request.reply(ANSWER)) as (url, requests):
        repo.attach(url + "/", token=TOKEN)
        requests.clear()
        repo.add({"kind": "fact", "title": "Otters float", "body": "On their backs.", "anchors": ["a.py"]})
        repo.agent.propose({"kind": "fact", "title": "Otters dive", "body": "Deep.", "sources": ["#1"]})
        repo.wrap(goal="Otters", summary="Begun")
        repo.inbox()
        events = {"SessionStart": {"source": "startup"}, "UserPromptSubmit": {"prompt": "why do otters float"}}
        events["PostToolUse"] = {"tool_name": "Read", "tool_input": {"file_path": str(repo.root / "a.py")}}
        for name, more in events.items():
            event = {"hook_event_name": name, "session_id": name, "cwd": str(repo.root), **more}
            assert "Otters" in repo.cli("hook", "claude", stdin=event).stdout
        assert requests == []

        hits = repo.query(f"walrus {secret}", mode="keyword", view="full").hits

    [(route, authorization, body)] = requests
    assert (route, authorization, secret[:10] in str(body), str(repo.root) in str(body)) == (
        "/v1/search",
        f"Bearer {TOKEN}",
        False,
        False,
    )
    assert [(hit.scope, "\x1b" in hit.text) for hit in hits] == [("attached", False)]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ([b"<html>Bad gateway</html>", 502], "its reply, HTTP 502, is not a hub's"),
        ([b"", 307], "its reply, HTTP 307, is not a hub's"),
        ([b"", 302], "its reply, HTTP 302, is not a hub's"),
        ([{"data": {"hits": [{"path": 1}]}}], "hits.path must be text"),
        ([{"data": []}], "its reply is not a hub's"),
        (None, "it gave no answer in 0.2 s"),
    ],
)
def test_a_hub_that_hangs_redirects_or_talks_nonsense_costs_only_a_warning(repo, reply, cause):
    repo.commit({"a.md": "Otters"})
    repo.config("search.hub_timeout", "30" if reply else "0.2", scope="local")
    over = threading.Event()
    with mock_hub(lambda request: request.reply(*reply, Location="/elsewhere") if reply else over.wait()) as (
        url,
        requests,
    ):
        repo.attach(url, name="org", token=TOKEN)
        found = repo.query("otters", mode="keyword")
        over.set()

    assert [hit.path for hit in found.hits] == ["a.md"]
    assert found.warnings[0].startswith(f"HUB_UNAVAILABLE: the hub org was not searched: {cause}")
    assert "/elsewhere" not in str(requests)


def test_every_spelling_of_a_hubs_address_is_one_attachment(repo):
    with mock_hub(lambda request: request.reply(ANSWER)) as (url, _):
        repo.commit({".holdfast/config.toml": f'attach = ["{url}/"]\n'})
        for spelled in (f"{url}/mcp", f"{url}/", url):
            repo.attach(spelled, token=TOKEN)

        assert [(each.source, each.name) for each in repo.attach().attachments] == [(url, "hub")]
        assert len(repo.query("otters", mode="keyword").hits) == 1


def test_an_agent_reads_the_file_behind_a_hubs_hit_by_its_citation(attached):
    with connected(attached) as agent:
        [hit] = agent.data("search", query="walrus", mode="keyword")["hits"]
        file = agent.data("read", id=hit["citation"])

        assert (file["path"], file["scope"]) == (f"payments:{hit['path']}", "attached")
        assert "Rotate walrus keys." in file["content"]
        assert "read by its citation" in agent.refusal("read", id=hit["id"])
        assert "NOT_FOUND" in agent.refusal("read", id="payments:absent.md")
