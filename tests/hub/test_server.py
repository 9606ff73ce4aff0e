import asyncio
import json
import re
import time

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from holdfast import HoldfastError
from holdfast.hub_server.rate_limit import RateLimit
from tests.hub.running import bearer
from tests.invariants.test_an_agent_gets_nothing_withheld import CODE, TOKEN, TOPIC, Memory

AUTH = "def refresh(token):\n    return token.renew()\n\n\ndef logout(token):\n    token.drop()\n"


@pytest.fixture
def payments(hub):
    repo = hub.repository("payments", {"src/auth.py": AUTH, "docs/guide.rst": "Guide\n=====\n\nOtters float.\n"})
    drafts = [
        {"kind": "decision", "title": "Refresh first", "body": "Or it deadlocks.", "anchors": ["src/auth.py::refresh"]},
        {"kind": "fact", "title": "Logout drops", "body": "At once.", "anchors": ["src/auth.py::logout"]},
        {"kind": "fact", "title": "All source is typed", "body": "Strictly.", "applies": ["src/**"]},
    ]
    repo.ids = [record.id for record in repo.add(drafts).records]
    repo.core_write("rules.md", text="# Rules\n\nNever log a card number.\n")
    repo.commit()
    hub.index(repo)
    return repo


def data(reply):
    assert reply.status_code == 200, reply.text
    return reply.json()["data"]


def failure(reply):
    return reply.status_code, reply.json()["error"]["code"]


def over_mcp(server, token, calls, **options):
    async def run():
        async with (
            httpx2.AsyncClient(headers=bearer(token), trust_env=False, timeout=60) as http,
            Client(streamable_http_client(f"{server.url}/mcp", http_client=http), **options) as client,
        ):
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    return asyncio.run(run())


def test_an_agent_with_no_checkout_searches_reads_and_asks_why(hub, payments):
    server, token, head = hub.serve(), hub.token("payments"), payments.git("rev-parse", "HEAD")
    assert server.url.startswith("http://127.0.0.1:")

    [hit] = data(server.ask(token, "search", query="deadlocks"))["hits"]
    assert (hit["repository"], hit["commit"], hit["id"], hit["standing"]) == (
        "payments",
        head,
        payments.ids[0],
        "unchanged",
    )
    for name in (hit["id"], hit["id"][:5].upper(), hit["path"], hit["citation"]):
        file = data(server.ask(token, "read", id=name))["file"]
        assert (file["content"], file["standing"]) == (payments.read(hit["path"]), "unchanged")
    assert "Otters float." in data(server.ask(token, "read", id="payments:docs/guide.rst:4@abcdef0"))["file"]["content"]
    assert failure(server.ask(token, "read", id="src/auth.py")) == (404, "NOT_FOUND")

    def why(target):
        return [record["title"] for record in data(server.ask(token, "why", target=target))["records"]]

    assert why("src/auth.py::refresh") == [each.title for each in payments.why("src/auth.py::refresh").records]
    assert why("src/auth.py::refresh") == ["Refresh first", "All source is typed"]
    assert (
        sorted(why("src/auth.py:2")) == sorted(why("src")) == ["All source is typed", "Logout drops", "Refresh first"]
    )
    assert why("README.md") == []

    core = data(server.ask(token, "core"))["content"]
    assert ("Never log a card number." in core, "Refresh first" in core) == (True, True)
    listed = data(server.http.get("/v1/repositories", headers=bearer(token)))
    assert listed == {"repositories": [{"name": "payments", "commit": head, "outdated": False}]}


def test_why_follows_code_that_moved_and_a_long_file_is_read_in_parts(hub, payments):
    payments.git("mv", "src/auth.py", "tokens.py")
    long = "".join(f"Line {number} of a long document.\n" for number in range(1500))
    payments.commit({"long.md": long})
    hub.index()
    server, token = hub.serve(), hub.token("payments")

    [record] = data(server.ask(token, "why", target="tokens.py::refresh"))["records"]
    assert (record["title"], record["freshness"], record["content"]) == ("Refresh first", "moved", "Or it deadlocks.")
    parts = [{"nextLine": 1}]
    while "nextLine" in parts[-1]:
        parts.append(data(server.ask(token, "read", id="long.md", line=parts[-1]["nextLine"])))
    assert ("\n".join(part["file"]["content"] for part in parts[1:]), len(parts[1:])) == (long, 3)


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_the_mcp_client_gets_four_reading_tools_in_both_eras(hub, payments, mode):
    calls = [
        ("search", {"query": "deadlocks", "repository": "payments", "topK": "3"}),
        ("read", {"id": payments.ids[0]}),
    ]
    calls += [("why", {"path": "src/auth.py::logout"}), ("core", {}), ("read", {"id": "nothing"}), ("search", {})]

    tools, replies = over_mcp(hub.serve(), hub.token("payments"), calls, mode=mode)

    assert [(tool.name, tool.annotations.read_only_hint) for tool in tools] == [
        (name, True) for name in ("search", "read", "why", "core")
    ]
    wanted = [
        "repository `payments`",
        "Or it deadlocks.",
        "Logout drops",
        "card number",
        "NOT_FOUND",
        "query is missing",
    ]
    assert [text in reply.content[0].text for text, reply in zip(wanted, replies, strict=True)] == [True] * 6
    assert [reply.is_error for reply in replies] == [False] * 4 + [True] * 2


def test_nothing_is_anonymous_and_a_revoked_token_ends_at_once_on_every_replica(hub, payments):
    replicas, token = [hub.serve(), hub.serve()], hub.token("payments")
    assert token not in hub.dump()
    assert token[6:] not in hub.api.hub_token_list(hub.address).text()
    routes = [("GET", "/metrics"), ("GET", "/v1/repositories"), ("POST", "/v1/search"), ("POST", "/mcp"), ("GET", "/x")]
    for headers in ({}, bearer("hfhub_0"), {"Authorization": f"Basic {token}"}, {"Authorization": b"Bearer \xff"}):
        for method, route in routes:
            reply = replicas[0].http.request(method, route, headers=headers, params={"token": token})
            assert (failure(reply), reply.headers["www-authenticate"]) == ((401, "NOT_PERMITTED"), "Bearer")
    assert replicas[0].http.get("/health").json() == {"ok": True, "service": "holdfast-hub"}
    assert [replica.ask(token, "core").status_code for replica in replicas] == [200, 200]

    assert hub.api.hub_token_revoke(token, hub.address).tokens[0].revoked

    assert [replica.ask(token, "core").status_code for replica in replicas] == [401, 401]
    assert replicas[0].ask(hub.token("payments"), "core").status_code == 200


def test_a_token_needs_known_repositories_and_a_name_of_its_own(hub, payments):
    hub.token("payments", name="ci")

    for name, repositories, code in (
        ("x", [], "INVALID_INPUT"),
        ("x", ["paymnts"], "NOT_FOUND"),
        ("ci", ["payments"], "DUPLICATE"),
    ):
        with pytest.raises(HoldfastError, match=code):
            hub.api.hub_token_create(name, repositories, db=hub.address)
    with pytest.raises(HoldfastError, match="NOT_FOUND"):
        hub.api.hub_token_revoke("cj", hub.address)
    assert [token.name for token in hub.api.hub_token_list(hub.address).tokens] == ["ci"]


def test_a_token_is_shown_once_and_is_a_secret_everywhere_else(hub, payments):
    token = payments.cli("hub", "token", "create", "ci", "--repo", "payments", "--db", hub.address).stdout.split()[0]

    assert re.fullmatch("hfhub_[0-9a-f]{64}", token)
    with pytest.raises(HoldfastError, match="SECRET_DETECTED"):
        payments.wrap(goal="Hub", summary=f"Attached it with {token}.")


@pytest.mark.parametrize("mode", ["keyword", pytest.param("hybrid", marks=pytest.mark.model)])
def test_no_answer_depends_on_a_repository_outside_the_token(hub, payments, mode):
    hub.index(mode=mode)
    server, token = hub.serve("--mode", mode), hub.token("payments")
    asked = [
        ("search", {"query": text, "view": "full", "explain": True, "abstain": False})
        for text in ("otters", "vault combination", "refresh")
    ]
    asked += [
        ("search", {"query": "vault", **narrowed})
        for narrowed in (
            {"tags": ["hush"]},
            {"repositories": ["secret"]},
            {"repositories": ["secre"]},
            {"repositories": ["broken"]},
            {},
        )
    ]
    asked += [
        ("read", {"id": name})
        for name in ("vault1", "secret:vault.md", "vault.md", "docs/guide.rst", payments.ids[0][:4])
    ]
    asked += [
        (question, {"repository": "secret", **more})
        for question, more in (("core", {}), ("why", {"target": "src"}), ("read", {"id": "vault.md"}))
    ]
    asked += [("core", {}), ("why", {"target": "src"})]

    def answers():
        replies = [server.ask(token, question, **fields) for question, fields in asked]
        replies.append(server.http.get("/v1/repositories", headers=bearer(token)))
        return [(reply.status_code, reply.text) for reply in replies], [
            reply.content for reply in over_mcp(server, token, asked)[1]
        ]

    before = answers()
    secret = payments.clone("secret")
    record = "---\nid: vault1\ntags: [hush]\napplies: [src/**]\n---\nThe vault combination. Otters refresh.\n"
    secret.commit(
        {"docs/memory/facts/vault.md": record, "vault.md": "Vault otters, otters.", "docs/memory/more.md": "Vault"}
    )
    hub.index(secret, f"broken={hub.folder / 'absent'}")

    assert answers() == before
    assert len(data(server.ask(hub.token("secret"), "search", query="vault", mode="keyword"))["hits"]) == 3


def test_nothing_withheld_from_agents_is_served_or_even_stored(hub):
    memory = Memory(hub.folder / "project")
    memory.repo.commit()
    hub.index(memory.repo)
    server, token = hub.serve(), hub.token("project")

    replies = [
        server.ask(token, "search", query=TOPIC, topK=100, view="full", abstain=False),
        server.ask(token, "core"),
    ]
    replies += [server.ask(token, "why", target=CODE), *(server.ask(token, "read", id=name) for name in memory.ids)]
    said = [reply.text for reply in replies] + [hub.query(TOPIC, view="full").text(), str(hub.status()), hub.dump()]

    assert re.findall(rf"zz(?:hidden|unreviewed|retired)\w+|yyname\w+|{TOKEN[:12]}", "\n".join(said)) == []
    assert all("zzopenrecord" in reply.text for reply in replies[:3])


def test_what_becomes_human_only_or_expires_is_no_longer_served(hub):
    record = "---\nid: {}\napplies: [src/**]\n{}---\n# Otters\n\nOtters {}.\n"
    files = {"docs/memory/facts/a.md": record.format("aaaa", "", "bite"), "docs/memory/rules.md": "Otters rule."}
    repo = hub.repository("one", files)
    hub.index(repo)
    server, token = hub.serve(), hub.token("one")
    ends = time.time() + 3600
    soon = f"expires: {time.strftime('%Y-%m-%dT%H:%M:%SZ', time.gmtime(ends))}\n"
    repo.write("docs/memory/facts/a.md", record.format("aaaa", "access: human\n", "bite"))
    repo.commit(
        {
            "docs/memory/facts/b.md": record.format("bbbb", soon, "nap"),
            "docs/memory/rules.md": f"---\n{soon}---\nOtters rule.",
        }
    )
    hub.index()

    def served():
        asked = [
            ("search", {"query": "otters"}),
            ("why", {"target": "src/a.py"}),
            ("core", {}),
            ("read", {"id": "bbbb"}),
        ]
        return set(
            re.findall(
                r"\b(?:bite|nap|rule)\b",
                "".join(server.ask(token, question, **fields).text for question, fields in asked),
            )
        )

    assert (served(), "bite" in hub.dump()) == ({"nap", "rule"}, False)
    hub.sql("UPDATE documents SET expires = expires - 7200")
    hub.sql("UPDATE repositories SET core = replace(core::text, %s, '1')::json", [str(int(ends))])
    assert served() == set()


def test_with_several_repositories_an_ambiguous_request_says_which_there_are(hub, payments):
    hub.index(hub.repository("ledger", {"docs/guide.rst": "Seals"}))
    server, token = hub.serve(), hub.token("payments", "ledger")

    assert server.ask(token, "core").json()["error"]["hint"] == "name one of ledger, payments."
    assert failure(server.ask(token, "read", id="docs/guide.rst")) == (400, "AMBIGUOUS_ID")
    assert data(server.ask(token, "read", id="docs/guide.rst", repository="ledger"))["file"]["content"] == "Seals"


def test_malformed_and_oversized_requests_are_refused_clearly(hub, payments):
    server, token = hub.serve(), hub.token("payments")

    def post(content, route="/v1/search"):
        return failure(server.http.post(route, content=content, headers=bearer(token)))

    bodies = ["{", "[]", "null", b"\xff\xfe\x00", '{"query": 1}', '{"query": "a", "topK": 101}', '{"qery": "a"}', ""]
    bodies += ['{"query": "a\\u0000"}', '{"query": "\\ud800"}', '{"query": "a", "repositories": ["\\u0000"]}']
    assert {post(body) for body in bodies} == {(400, "INVALID_INPUT")}
    large = json.dumps({"query": "a" * 70_000}).encode()
    assert {post(large), post(large, "/mcp"), post(iter([large])), post("[" * 5000)} == {(413, "LIMIT_EXCEEDED")}
    assert post("{}", "/v1/nothing") == (404, "NOT_FOUND")
    assert failure(server.http.get("/v1/search", headers=bearer(token))) == (405, "INVALID_INPUT")
    assert data(server.ask(token, "search", query="deadlocks"))["hits"]


def test_the_rate_limit_is_for_each_token_and_metrics_count_what_it_refused(hub, payments):
    server, token = hub.serve("--rate-limit", 3), hub.token("payments")
    watcher = hub.api.hub_token_create("prometheus", metrics=True, db=hub.address).token

    replies = [server.ask(token, "core") for _ in range(4)]

    assert [reply.status_code for reply in replies] == [200, 200, 200, 429]
    assert 0 < int(replies[3].headers["retry-after"]) <= 20
    metrics = server.http.get("/metrics", headers=bearer(watcher)).text
    assert 'holdfast_hub_requests_total{route="/v1/core",status="429"} 1\n' in metrics
    assert 'holdfast_hub_request_duration_seconds_bucket{route="/v1/core",le="+Inf"} 4\n' in metrics
    assert "payments" not in metrics
    assert data(server.ask(watcher, "search", query="deadlocks"))["hits"] == []


def test_a_bucket_refills_evenly_and_no_further_than_a_minute(monkeypatch):
    limit, times = RateLimit(2), iter([0, 0, 0, 29, 31, 1000, 1000, 1000])
    monkeypatch.setattr("holdfast.hub_server.rate_limit.time", type("Clock", (), {"monotonic": lambda: next(times)}))

    assert [bool(limit.wait_for("a")) for _ in range(8)] == [False, False, True, True, False, False, False, True]


def test_a_port_that_is_taken_is_a_clear_error(hub, payments):
    port = hub.serve().url.rpartition(":")[2]

    reply = payments.json("hub", "serve", "--db", hub.address, "--port", port, "--mode", "keyword")

    assert (reply["error"]["code"], port in reply["error"]["message"]) == ("IO_ERROR", True)


def test_a_secret_behind_colour_codes_or_nuls_is_masked_when_read_too(hub):
    log = f"A log of otters. {'Padding. ' * 200}\n\n\x1b[32m{TOKEN}\x1b[0m\n\n" + "\0".join(TOKEN)
    hub.index(
        hub.repository("one", {"log.md": log, "docs/memory/facts/a.md": f"---\nid: abcd\n---\nOtters \x1b[32m{TOKEN}"})
    )
    server, token = hub.serve(), hub.token("one")

    contents = [data(server.ask(token, "read", id=name))["file"]["content"] for name in ("log.md", "abcd")]

    assert TOKEN[:12] not in "".join([*contents, hub.dump()])


def test_text_that_postgresql_cannot_parse_in_one_repository_fails_no_request(hub, payments):
    odd = '---\nstatus: "superseded by x\\0y"\napplies: [src/**]\n---\n# Odd\n\nOtters.\n'
    assert hub.index(hub.repository("odd", {"docs/adr/0001-odd.md": odd}))["odd"].error is None
    server = hub.serve()

    for name, count in (("payments", 3), ("odd", 0)):
        assert len(data(server.ask(hub.token(name), "why", target="src/auth.py"))["records"]) == count


def test_a_repository_that_is_not_indexed_is_never_passed_over_in_silence(hub, payments):
    hub.index(f"gone={hub.folder / 'absent'}")
    server, token = hub.serve(), hub.token("payments", "gone")

    assert server.ask(token, "core").json()["error"]["hint"] == "name one of gone, payments."
    assert failure(server.ask(token, "core", repository="gone")) == (503, "SNAPSHOT_MISSING")
    assert "could not update gone" in data(server.ask(token, "search", query="walrus"))["warnings"][-1]
    assert data(server.ask(token, "search", query="deadlocks", repositories=["payments,payments"]))["warnings"] == []


def test_why_takes_a_citations_prefix_and_warns_of_a_path_that_is_not_there(hub, payments):
    server, token = hub.serve(), hub.token("payments")

    for target in ("payments:src/auth.py", "/src/auth.py", "./src/", "src", "."):
        found = data(server.ask(token, "why", target=target))
        assert (len(found["records"]), found["warnings"]) == (3, [])
    for target in ("/workspace/payments/src/auth.py", "src/auth.py:refresh", "src/aut"):
        assert data(server.ask(token, "why", target=target))["warnings"][0].startswith("NOT_FOUND: payments has no")


def test_read_goes_to_the_cited_line_of_a_long_file_and_says_when_the_commit_is_another(hub):
    hub.index(hub.repository("one", {"long.md": "Some filler for a long document.\n\n" * 600 + "# End\n\nWalrus.\n"}))
    server, token = hub.serve(), hub.token("one")
    [hit] = data(server.ask(token, "search", query="walrus"))["hits"]

    found = data(server.ask(token, "read", id=hit["citation"]))

    assert (found["file"]["content"], found["firstLine"], found["warnings"]) == ("Walrus.\n", 1203, [])
    assert data(server.ask(token, "read", id="one:long.md:3@0000000"))["warnings"][0].startswith("SNAPSHOT_MOVED")
    assert failure(server.ask(token, "read", id="long.md", line=2000)) == (400, "INVALID_INPUT")
