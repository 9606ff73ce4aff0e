"""Indexers, replicas and the database are killed, and nothing is lost or needs repair."""

import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import count

import psycopg
import pytest

from holdfast import HoldfastError
from tests.hub.running import Postgres, sql

# Runs the program, which kills itself before its Nth statement or run of git.
DYING = """
import itertools, os, sys, psycopg
from holdfast.cli.main import run
steps, last = itertools.count(), int(sys.argv.pop(1))
def step():
    if next(steps) == last:
        os.kill(os.getpid(), 9)
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and step())
for name in ("execute", "executemany", "copy"):
    setattr(psycopg.Cursor, name, lambda *a, real=getattr(psycopg.Cursor, name), **k: step() or real(*a, **k))
run()
"""


def index_line(hub, work="work"):
    return [
        "hub",
        "index",
        "--db",
        hub.address,
        "--mode",
        "keyword",
        "--work",
        str(hub.folder / work),
        "--format",
        "json",
    ]


def start_indexer(hub, work):
    return subprocess.Popen(
        [sys.executable, "-m", "holdfast", *index_line(hub, work)], cwd=hub.folder, stdout=subprocess.PIPE
    )


def states(indexer):
    return {each["name"]: each["state"] for each in json.loads(indexer.communicate()[0])["data"]["repositories"]}


def version(number):
    return {f"{name}.md": f"Otters {name} v{number}" for name in "abc"}


def served(result):
    """The one version that an answer is from, which must have all three files."""
    versions = [(hit.excerpt.split()[-1], hit.commit) for hit in result.hits]
    assert versions == versions[:1] * 3
    return versions[0]


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def waiting_for(hub, event):
    return hub.sql("SELECT FROM pg_stat_activity WHERE wait_event = %s AND datname = current_database()", [event])


@contextmanager
def publishing_held_up(hub):
    """An indexer gets as far as the middle of its transaction."""
    with psycopg.connect(hub.address) as blocker:
        blocker.execute("LOCK holdfast.chunks IN SHARE MODE")
        yield blocker


def test_an_indexer_killed_at_any_step_leaves_one_whole_snapshot_and_the_next_finishes(hub):
    repo = hub.repository("one", version(0))
    hub.index(repo)
    outcomes = set()
    for step in count(0, 2):
        before, after = served(hub.query("otters")), (f"v{step + 1}", repo.commit(version(step + 1)))
        done = subprocess.run(
            [sys.executable, "-c", DYING, str(step), *index_line(hub)], cwd=hub.folder, capture_output=True, check=False
        )
        if done.returncode == 0:
            break
        assert done.returncode == -signal.SIGKILL
        outcomes.add({before: "old", after: "new"}[served(hub.query("otters"))])
        assert hub.index()["one"].error is None
        assert served(hub.query("otters")) == after

    assert outcomes == {"old", "new"}
    assert hub.sql("SELECT count(*), (SELECT chunks FROM term_counts WHERE stem = 'otter') FROM passages") == [(3, 3)]


def test_a_waiting_indexer_does_the_other_work_and_takes_over_from_a_killed_one(hub):
    one, two = hub.repository("one", version(0)), hub.repository("two", {"a.py": ""})
    hub.index(one, two)
    commit = one.commit(version(1))
    with publishing_held_up(hub) as blocker:
        first = start_indexer(hub, "first")
        wait_until(lambda: waiting_for(hub, "relation"))
        second = start_indexer(hub, "second")
        wait_until(lambda: waiting_for(hub, "advisory"))
        assert (served(hub.query("otters"))[0], hub.status()["one"].indexing) == ("v0", True)
        first.kill()
        first.communicate()
        blocker.rollback()

    assert states(second) == {"one": "updated", "two": "unchanged"}
    assert served(hub.query("otters")) == ("v1", commit)


def test_indexers_on_several_machines_index_each_repository_once(hub):
    repos = [hub.repository(f"r{number}", {"a.md": "Seals"}) for number in range(6)]
    hub.index(*repos)
    for repo in repos:
        repo.commit({"a.md": f"Otters of {repo.root.name}"})

    reports = list(map(states, [start_indexer(hub, f"machine{number}") for number in range(3)]))

    assert sorted(name for report in reports for name, state in report.items() if state == "updated") == [
        f"r{n}" for n in range(6)
    ]
    assert len(hub.found("otters", top_k=10)) == 6


def test_a_reader_never_sees_half_an_update(hub):
    repo = hub.repository("one", version(0))
    commits = {"v0": repo.git("rev-parse", "HEAD")}
    hub.index(repo)

    def update():
        for number in range(1, 7):
            commits[f"v{number}"] = repo.commit(version(number))
            hub.index()

    seen = set()
    with ThreadPoolExecutor(1) as pool:
        updating = pool.submit(update)
        while not updating.done():
            seen.add(served(hub.query("otters")))
        updating.result()

    assert len(seen) > 1
    assert seen <= commits.items()


def test_one_replica_goes_on_when_the_other_is_killed(hub):
    hub.index(hub.repository("one", version(0)))
    first, second, token = hub.serve(), hub.serve(), hub.token("one")
    answer = first.ask(token, "search", query="otters").json()

    first.kill()

    assert [each.ask(token, "search", query="otters").json() for each in (second, hub.serve())] == [answer] * 2
    assert len(answer["data"]["hits"]) == 3


def test_a_database_crash_in_the_middle_of_an_update_needs_no_repair(own_hub):
    hub, repo = own_hub, own_hub.repository("one", version(0))
    hub.index(repo)
    server, token = hub.serve(), hub.token("one")
    answer = server.ask(token, "search", query="otters").json()
    commit = repo.commit(version(1))
    with publishing_held_up(hub) as blocker:
        indexer = start_indexer(hub, "work")
        wait_until(lambda: waiting_for(hub, "relation"))
        hub.postgres.stop()
        blocker.close()

    assert json.loads(indexer.communicate()[0])["error"]["code"] == "DATABASE_UNAVAILABLE"
    for reply in (server.ask(token, "search", query="otters"), server.http.get("/health")):
        assert (reply.status_code, reply.json()["error"]["code"]) == (503, "DATABASE_UNAVAILABLE")
        assert str(hub.postgres.folder) not in reply.text
    hub.postgres.start()
    assert [server.ask(token, "search", query="otters").json() for _ in range(8)] == [answer] * 8

    hub.postgres.stop()  # A restart that no request notices.
    hub.postgres.start()
    assert [server.ask(token, "search", query="otters").json() for _ in range(8)] == [answer] * 8
    hub.index()
    assert served(hub.query("otters")) == ("v1", commit)


def test_a_read_replica_serves_and_refuses_to_index(own_hub, programs):
    hub, repo = own_hub, own_hub.repository("one", version(0))
    hub.index(repo)
    token = hub.token("one")

    with Postgres(programs, standby_of=hub.postgres) as standby:
        address = standby.address("hub0")
        server, commit = hub.serve(address=address), repo.commit(version(1))
        hub.index()
        wait_until(lambda: sql(address, "SELECT FROM repositories WHERE commit = %s", [commit]))

        assert [hit["commit"] for hit in server.ask(token, "search", query="otters").json()["data"]["hits"]] == [
            commit
        ] * 3
        with pytest.raises(HoldfastError) as refused:
            hub.api.hub_index(db=address, mode="keyword", work=str(hub.folder / "work"))
        assert "primary" in refused.value.hint
