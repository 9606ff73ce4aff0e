"""`check`, as a person, a pre-commit hook and CI use it."""

from pathlib import Path

import pytest
from ruamel.yaml import YAML

from holdfast.model.errors import HoldfastError
from tests.model.made_secrets import github_token
from tests.scratch import Repo

TOKEN, REFRESH, CLOSE = (f"src/auth.py::{name}" for name in ("refresh_token", "Session.refresh", "Session.close"))


def states(repo, **options):
    return {record.title: record.freshness for record in repo.check(**options).records}


def test_every_anchored_active_record_is_reported_with_its_worst_state(repo, auth, remember):
    record_id = remember("both", TOKEN, CLOSE)
    remember("unanchored")
    repo.archive(remember("archived", TOKEN))
    repo.write("src/auth.py", auth.replace("30", "60"))

    [record] = repo.json("check")["data"]["records"]

    assert (record["id"], record["title"], record["freshness"]) == (record_id, "both", "changed")
    assert record["anchors"][1] == {"target": CLOSE, "state": "fresh", "now": None}
    assert f"holdfast check {record_id} --diff" in record["notice"]


def test_strict_fails_on_changed_code_and_not_on_a_move(repo, auth, remember):
    remember("token", TOKEN)
    repo.git("mv", "src/auth.py", "src/login.py")
    assert repo.cli("check", "--strict").returncode == 0

    repo.write("src/login.py", auth.replace("30", "60"))
    envelope = repo.json("check", "--strict")

    assert (envelope["error"]["code"], len(envelope["data"]["records"])) == ("CHECK_FAILED", 1)
    assert (repo.cli("check", "--strict").returncode, repo.cli("check").returncode) == (1, 0)


def test_fix_rewrites_what_moved_and_vouches_for_nothing_that_changed(repo, auth, remember):
    remember("token", TOKEN, CLOSE)
    repo.commit({"src/auth.py": auth.replace("Session", "Login").replace("30", "60")})

    assert len(repo.check(fix=True, dry_run=True).fixed) == 1
    assert repo.git("status", "--porcelain") == ""
    repo.agent.check(fix=True)

    [record] = repo.check().records
    assert [(anchor.target, anchor.state) for anchor in record.anchors] == [
        (TOKEN, "changed"),
        ("src/auth.py::Login.close", "fresh"),
    ]
    assert repo.git("diff", "--numstat").startswith("1\t1\t")


def test_a_person_fixes_an_anchor_written_by_hand(repo, auth):
    repo.write("docs/memory/facts/a.md", f"---\ntitle: a\nanchors: ['{TOKEN}', src/]\n---\nText.\n")
    repo.write("docs/memory/facts/b.md", "---\ntitle: b\nanchors: ['src/auth.py::nothing']\n---\nText.\n")

    repo.agent.check(fix=True)
    assert states(repo) == {"a": "unknown", "b": "gone"}
    repo.check(fix=True)
    assert states(repo) == {"a": "fresh", "b": "gone"}


def test_since_reports_only_what_the_change_made_stale(repo, auth, remember):
    for title, target in (("stale before", TOKEN), ("broken here", CLOSE), ("untouched", REFRESH)):
        remember(title, target)
    auth = auth.replace("30", "60")
    repo.commit({"src/auth.py": auth})
    repo.git("switch", "-c", "work")
    repo.commit({"src/new.py": "def new(): return 1\n"})
    remember("added and broken here", "src/new.py::new")
    repo.commit({"src/auth.py": auth.replace("True", "False"), "src/new.py": "def new(): return 2\n"})
    repo.git("switch", "main")
    repo.commit({"src/auth.py": auth.replace("True", "None")})
    repo.git("switch", "work")

    assert states(repo, since="main") == {"broken here": "changed", "added and broken here": "changed"}
    assert repo.cli("check", "--since", "HEAD", "--strict").returncode == 0
    assert repo.json("check", "--since", "nowhere")["error"]["code"] == "NOT_FOUND"


def test_a_title_stays_text_in_annotations_and_tables(repo, auth, remember):
    remember("100%, a|b ::set <b> @team [x](y)", CLOSE)
    repo.write("src/auth.py", auth.replace("True", "False"))

    annotation = repo.cli("check", "--since", "HEAD", "--format", "github").stdout.splitlines()[0]
    summary = repo.cli("check", "--since", "HEAD", "--format", "markdown").stdout

    assert annotation.startswith("::warning file=src/auth.py,line=9,title=Holdfast%3A 100%25%2C a|b %3A%3Aset <b>")
    assert r"| 100%, a\|b ::set &lt;b> @&#8203;team \[x\](y) (" in summary


def test_states_and_diffs_survive_a_squash_merge_and_a_shallow_clone(repo, auth, remember):
    repo.git("switch", "-c", "work")
    repo.commit({"src/extra.py": "def extra(): return 1\n"})
    for title, target in (("token", TOKEN), ("close", CLOSE), ("extra", "src/extra.py::extra"), ("src", "src/")):
        remember(title, target)
    repo.git("switch", "main")
    repo.git("merge", "--squash", "work")
    repo.commit()
    repo.git("branch", "-D", "work")
    repo.commit({"src/auth.py": auth.replace("30", "60").replace("Session", "Login"), "src/extra.py": ""})
    whole, shallow = repo.clone("whole"), repo.clone("shallow", "--depth=1")

    expected = {"token": "changed", "close": "moved", "extra": "gone", "src": "fresh"}
    assert states(repo) == states(whole) == states(shallow) == expected
    assert "-    return store.fetch(user).renew(timeout=30)" in whole.check(diff=True).text()
    assert "renew(timeout=60)" in shallow.check(diff=True).text()


def test_a_diff_masks_secrets(repo, auth, remember):
    remember("token", TOKEN)
    token = github_token()
    repo.write("src/auth.py", auth.replace("30", f"'{token}'"))

    shown = repo.cli("check", "--diff", "--format", "both").stdout

    assert "[REDACTED]" in shown
    assert token not in shown


def test_a_secret_typed_into_a_target_is_never_echoed(repo, auth):
    token = github_token()
    repo.write("docs/memory/facts/a.md", f"---\nid: abcd\ntitle: a\nanchors: ['src/{token}']\n---\nText.\n")

    for command in (["check", "--diff"], ["check", "--since", "HEAD"], ["why", "src/"], ["confirm", "abcd"]):
        done = repo.cli(*command, "--format", "both")
        assert "[REDACTED]" in done.stdout
        assert token not in done.stdout + done.stderr


def test_code_that_a_sparse_checkout_leaves_out_is_not_gone(repo, remember):
    remember("token", TOKEN, "src/")
    repo.git("sparse-checkout", "set", "docs")

    assert not (repo.root / "src").exists()
    assert states(repo) == {"token": "fresh"}


def test_code_in_a_submodule_that_is_not_checked_out_is_unknown(repo, remember, tmp_path):
    library = Repo.create(tmp_path / "library")
    library.commit({"a.py": "def f(): return 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.root.as_uri(), "lib")
    remember("library", "lib/a.py::f")

    assert states(repo) == {"library": "fresh"}
    assert states(repo.clone("plain")) == {"library": "unknown"}


def test_each_worktree_has_its_own_states_and_sha256_works(tmp_path):
    repo = Repo.create(tmp_path / "wide", "--object-format=sha256")
    repo.commit({"a.py": "def f(): return 1\n"})
    repo.add({"kind": "fact", "title": "f", "body": "One.", "anchors": ["a.py::f"]})
    repo.commit()
    other = repo.worktree("other")
    other.commit({"a.py": "def f(): return 2\n"})

    assert (states(other, since="main"), states(repo)) == ({"f": "changed"}, {"f": "fresh"})


def test_a_global_record_is_stale_only_in_its_own_repository(repo, auth, remember, tmp_path):
    remember("token", TOKEN, scope="global")
    repo.write("src/auth.py", auth.replace("30", "60"))

    assert states(repo) == {"token": "changed"}
    assert states(Repo.create(tmp_path / "unrelated")) == {"token": "unknown"}


def test_outside_a_repository_there_is_nothing_to_check_against(tmp_path):
    with pytest.raises(HoldfastError, match="NOT_A_REPOSITORY"):
        Repo(tmp_path).check()


def test_the_pre_commit_hook_fails_the_commit_that_makes_a_record_stale(repo, auth, remember):
    hooks = YAML(typ="safe").load(Path(__file__).parents[2] / ".pre-commit-hooks.yaml")
    program, *arguments = hooks[0]["entry"].split()
    remember("A token is renewed with a timeout of 30", TOKEN)
    assert (program, repo.cli(*arguments).returncode) == ("holdfast", 0)

    repo.write("src/auth.py", auth.replace("30", "60"))
    assert repo.cli(*arguments).returncode == 1


def test_the_pre_commit_hook_lets_a_first_commit_through(tmp_path):
    repo = Repo.create(tmp_path / "new", commit=False)
    repo.write("a.py", "def f(): return 1\n")
    repo.add({"kind": "fact", "title": "f", "body": "One.", "anchors": ["a.py::f"]})
    assert repo.cli("check", "--since", "HEAD", "--fix", "--strict").returncode == 0

    repo.write("a.py", "def f(): return 2\n")
    assert repo.cli("check", "--since", "HEAD", "--fix", "--strict").returncode == 1


def test_the_diff_is_offered_only_when_it_is_not_shown(repo, auth, remember):
    remember("The timeout is 30 seconds", "src/auth.py::refresh_token")
    repo.write("src/auth.py", auth.replace("30", "60"))

    assert "--diff" in repo.check().text()
    assert "--diff" not in repo.check(diff=True).text()


def test_fail_on_does_not_pass_a_record_that_cannot_be_read(repo, remember):
    path = repo.show(remember("Refresh", "src/auth.py::refresh_token")).record.path
    assert repo.cli("check", "--fail-on", "doubted").returncode == 0

    repo.write(path, repo.read(path) + "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n")

    answer = repo.json("check", "--fail-on", "doubted")
    assert (answer["error"]["code"], answer["data"]["unreadable"]) == ("CHECK_FAILED", 1)
