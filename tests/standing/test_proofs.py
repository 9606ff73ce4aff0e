"""`check --run`, the verdicts that it caches, and `--run --fix`."""

import os
import sys

import pytest

from holdfast import HoldfastError
from tests.model.made_secrets import github_token

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="the proofs here need a POSIX system")

ANCHOR = "src/auth.py::refresh_token"
THIRTY = "grep timeout=30 src/auth.py || { echo 'not thirty'; exit 1; }"
CLAIM = {"kind": "fact", "title": "Tokens renew in 30 seconds", "body": "The `timeout` is 30.", "sources": ["#1"]}


@pytest.fixture
def prove(remember):
    return lambda proof, *anchors: remember("Tokens renew in 30 seconds", *anchors, fields={"proof": proof})


def standing(repo, **options):
    [record] = repo.check(**options).records
    return record.standing


def test_a_proof_proves_then_refutes_and_the_verdict_is_remembered(repo, auth, prove):
    record_id = prove(THIRTY, ANCHOR)
    assert standing(repo) == "unchanged"
    assert standing(repo, run=True) == standing(repo) == "proven"

    repo.write("src/auth.py", auth.replace("30", "45"))
    assert standing(repo) == "doubted"
    result = repo.check(run=True, fail_on="refuted")

    assert result.failure().code == "CHECK_FAILED"
    assert result.records[0].evidence[0].text.endswith("with uncommitted edits: not thirty")
    repo.commit()
    assert repo.show(record_id).record.standing == "refuted"
    assert repo.query("tokens renew", mode="keyword").hits[0].standing == "refuted"


def test_later_changes_are_weighed_from_the_code_that_was_proven(repo, auth, prove):
    prove("grep -q renew src/*.py", ANCHOR)
    repo.commit({"src/auth.py": auth.replace("30", "45")})
    assert standing(repo, run=True) == "proven"

    repo.commit({"README.md": "Other.\n"})
    assert standing(repo) == "proven"
    repo.write("src/auth.py", auth.replace("store.fetch(user).renew(timeout=30)", "None"))
    assert standing(repo) == "doubted"


def test_a_refutation_lasts_until_the_code_or_the_proof_changes(repo, auth, prove):
    record_id = prove(THIRTY, ANCHOR)
    repo.commit({"src/auth.py": auth.replace("30", "45")})
    repo.check(run=True)

    repo.commit({"README.md": "Other.\n"})
    assert standing(repo) == "refuted"
    repo.write("src/auth.py", auth.replace("30", "60"))
    assert standing(repo) == "doubted"
    repo.write("src/auth.py", auth)
    assert standing(repo) == "unchanged"
    repo.write("src/auth.py", auth.replace("30", "45"))
    repo.edit(record_id, proof="grep -q timeout=45 src/auth.py")
    assert standing(repo) == "doubted"


def test_a_refuted_record_guards_nothing(repo, auth, remember):
    remember("Never upload", fields={"proof": THIRTY, "triggers": {"commands": ["twine"]}, "guard": True})

    def reply(session):
        call = {"tool_name": "Bash", "tool_input": {"command": "twine upload"}, "session_id": session}
        return repo.cli("hook", "claude", stdin={"hook_event_name": "PreToolUse", **call}).stdout

    repo.check(run=True)
    told = reply("one")
    repo.write("src/auth.py", auth.replace("30", "45"))
    repo.check(run=True)

    assert ("deny" in told, "proven" in told, "grep" in told) == (True, True, False)
    assert "deny" not in reply("two")


def test_a_proof_needs_no_anchor(repo, auth, prove):
    prove(THIRTY)
    assert standing(repo) is None
    assert standing(repo, run=True) == standing(repo) == "proven"

    repo.write("notes.txt", "Other.\n")
    assert standing(repo) == "touched"
    repo.write("src/auth.py", auth.replace("30", "45"))
    assert standing(repo) == "doubted"
    assert standing(repo, run=True) == standing(repo) == "refuted"


def test_a_failure_caused_outside_the_anchor_fails_the_change(repo, prove):
    prove("! git grep -q requests -- src", ANCHOR)
    repo.commit({"src/client.py": "import requests\n"})

    assert repo.check(run=True, since="HEAD~1", fail_on="refuted").failure()


def test_what_a_proof_leaves_behind_is_not_a_change(repo, prove):
    prove("echo $$ > run.log")

    assert standing(repo, run=True) == standing(repo) == standing(repo, run=True) == standing(repo) == "proven"


def test_fix_renews_only_what_is_proven_also_for_an_agent(repo, auth, prove):
    holds, fails = prove("grep -q renew src/auth.py", ANCHOR), prove(THIRTY, ANCHOR)
    repo.commit({"src/auth.py": auth.replace("30", "45")})

    assert [fix.id for fix in repo.agent.check(run=True, fix=True, dry_run=True).fixed] == [holds]
    assert repo.git("status", "--porcelain") == ""
    result = repo.agent.check(run=True, fix=True)

    states = {record.id: (record.freshness, record.standing) for record in result.records}
    assert states == {holds: ("fresh", "proven"), fails: ("changed", "refuted")}
    assert repo.inbox().records == []
    repo.commit()
    assert repo.check(run=True, fix=True).fixed == []


def test_a_candidate_runs_only_when_it_is_named(repo, auth):
    [candidate] = repo.agent.propose(**CLAIM, proof="touch ran").records

    repo.check(run=True)
    repo.check([candidate.id])
    assert not (repo.root / "ran").exists()
    assert standing(repo.agent, ids=[candidate.id], run=True) == "proven"
    assert (repo.root / "ran").exists()
    assert repo.show(candidate.id).record.standing == "proven"


def test_an_agent_cannot_run_a_candidate_that_no_agent_proposed(repo, auth):
    [candidate] = repo.propose(**CLAIM, proof="touch ran").records

    with pytest.raises(HoldfastError, match="not been approved"):
        repo.agent.check([candidate.id], run=True)


def test_an_attached_store_s_proof_never_runs(repo, auth, tmp_path):
    (tmp_path / "theirs/facts").mkdir(parents=True)
    (tmp_path / "theirs/facts/a.md").write_text("---\nid: theirs\n---\nText.\n\n```sh proof\ntouch ran\n```\n")
    repo.attach(str(tmp_path / "theirs"))

    assert repo.check(run=True).warnings == []
    assert "attached store" in repo.check(["theirs"], run=True).warnings[0]
    assert not (repo.root / "ran").exists()


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        ("false\ntrue", "refuted"),
        ("grep -q nothing src/auth.py\ntest $? -eq 1", "proven"),
        ("! read -r line", "proven"),
        ('test -f src/auth.py && test -z "$GIT_INDEX_FILE"', "proven"),
    ],
)
def test_how_a_script_is_run(repo, prove, monkeypatch, proof, expected):
    prove(proof)
    monkeypatch.setenv("GIT_INDEX_FILE", "elsewhere")

    assert repo.json("check", "--run", "--cwd", "src", stdin="typed\n")["data"]["records"][0]["standing"] == expected


@pytest.mark.parametrize(
    ("proof", "expected", "warning"),
    [
        ("no-such-program", "unchanged", "could not run"),
        ("! no-such-program", "unchanged", "could not run"),
        ("./src/auth.py", "unchanged", "could not run"),
        ("if true; then", "unchanged", "could not run"),
        ("kill 0", "unchanged", "could not run"),
        ("yes", "unchanged", "was stopped after printing"),
        ("yes | head -c 5000000; exit 3", "refuted", "printed more than"),
        ("cat .git/token; false", "refuted", "secret"),
    ],
)
def test_a_bad_proof_costs_one_warning(repo, prove, proof, expected, warning):
    token = github_token()
    repo.write(".git/token", token)
    bad, good = prove(proof, ANCHOR), prove(THIRTY, ANCHOR)

    result = repo.check(run=True)

    assert {record.id: record.standing for record in result.records} == {bad: expected, good: "proven"}
    assert [warning in each and bad in each for each in result.warnings] == [True]
    assert len(result.text()) < 2000
    kept = [path.read_bytes() for path in (repo.root / ".git/holdfast").rglob("*") if path.is_file()]
    assert not any(token.encode() in data for data in [*kept, result.text().encode()])


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands a daemon to the proof's shell")
@pytest.mark.parametrize(("then", "expected"), [("true", "proven"), ("trap '' TERM; sleep 60", None)])
def test_a_proof_that_forks_or_hangs_leaves_no_process(repo, prove, then, expected):
    daemon = "(setsid sh -c 'echo $$ > two; exec sleep 60' >/dev/null 2>&1 &)"
    prove(f"sleep 60 & echo $! > one\n{daemon}\nuntil test -s two; do sleep 0.01; done\n{then}")

    result = repo.check(run=True, timeout=30 if expected else 1.5)

    assert (result.records[0].standing, len(result.warnings)) == (expected, 1)
    for name in ("one", "two"):
        wait_until_ended(int(repo.read(name)))


def wait_until_ended(pid):
    import select

    try:
        descriptor = os.pidfd_open(pid)
    except ProcessLookupError:
        return
    try:
        assert select.select([descriptor], [], [], 10)[0]
    finally:
        os.close(descriptor)


@pytest.mark.parametrize(
    "fields",
    [
        {"proof": "! git grep -q requests -- src"},
        {"proof": "! grep -q requests ./src/*.py"},
        {"proof": "! grep -rq --include=*.py requests ."},
        {"proof": "! git grep -q 'import [r]equests'", "applies": ["src/"]},
    ],
)
def test_a_change_where_the_proof_looks_ends_proven(repo, remember, fields):
    remember("Nothing uses that client", ANCHOR, fields=fields)
    assert standing(repo, run=True) == "proven"

    repo.commit({"src/client.py": "import requests\n"})

    assert (standing(repo), standing(repo, run=True)) == ("touched", "refuted")


def test_a_change_that_git_does_not_report_ends_proven(repo, auth, prove):
    prove(THIRTY, ANCHOR)
    repo.git("update-index", "--skip-worktree", "src/auth.py")
    assert standing(repo, run=True) == "proven"

    repo.write("src/auth.py", auth.replace("30", "45"))

    assert standing(repo) == "doubted"


def test_a_proof_that_no_longer_runs_no_longer_proves(repo, prove):
    prove("sh ./probe || exit 127", ANCHOR)
    repo.commit({"probe": ". ./helper\n", "helper": "true\n"})
    assert standing(repo, run=True) == "proven"

    repo.git("rm", "helper")

    assert standing(repo, run=True) == standing(repo) == "unchanged"


def test_reading_a_verdict_or_a_change_leaves_git_s_index_alone(repo, auth, prove):
    prove(THIRTY, ANCHOR)
    repo.check(run=True)
    os.utime(repo.root / "src/auth.py", (1, 1))
    index = (repo.root / ".git/index").read_bytes()

    assert standing(repo) == "proven"
    repo.write("src/auth.py", auth.replace("30", "45"))
    os.utime(next((repo.root / "docs/memory/facts").glob("*tokens*.md")), (1, 1))
    assert standing(repo, since="HEAD") == "doubted"
    assert (repo.root / ".git/index").read_bytes() == index


@pytest.mark.parametrize("proof", ["no-such-program-here", "if then"])
def test_a_gate_does_not_pass_on_a_proof_that_could_not_run(repo, auth, prove, proof):
    record_id = prove(proof, ANCHOR)

    assert repo.check(run=True).failure() is None
    for since in (None, "HEAD"):
        result = repo.check(run=True, fail_on="refuted", since=since)
        assert (result.no_verdict, result.failure().code) == ([record_id], "CHECK_FAILED")


@pytest.mark.parametrize(
    ("proof", "expected"),
    [
        ('! git grep -q "^import requests"', "touched"),
        ("! git grep -q -e ^import.requests -- '*.py'", "touched"),
        ("! git grep -q ^import.requests -- ':!tests'", "touched"),
        ("! grep -rq --include '*.py' ^import.requests", "touched"),
        ('test -z "$(git --no-pager grep -l -m 1 ^import.requests)"', "touched"),
        ("sh -c '! git ls-files | grep -q requests'", "touched"),
        ("! git grep -q ^import.requests src", "proven"),
        ("! git grep -q -e ^import.requests -- src ':!src/old'", "proven"),
        ("cat src/auth.py | grep -q timeout", "proven"),
    ],
)
def test_a_search_with_no_path_may_be_overturned_by_any_file(repo, auth, prove, proof, expected):
    prove(proof, ANCHOR)
    assert standing(repo, run=True) == "proven"

    repo.commit({"tools/fetch.py": "import requests\n"})

    assert standing(repo) == expected
