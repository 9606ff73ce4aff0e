import json

import pytest

from holdfast.model.errors import HoldfastError
from holdfast.standing.documents.references import check_documents, fix_references

AUTH = """\
def refresh_token(session, clock):
    deadline = clock.now() + session.lifetime
    session.store.replace(session.user, deadline)
    return session.issue(deadline, scopes=session.granted_scopes)


def sign_out(session):
    session.store.drop(session.user)
"""


def found(repo, *paths, **options):
    return [(each.reference, each.now) for each in repo.check(ids=list(paths), docs=True, **options).documents]


def test_a_deleted_and_a_moved_file_are_reported_with_their_commit(repo):
    guide = "# Guide\n\nAuth is in `src/auth.py`.\nRun `./tools/ship.sh`, and see src/kept.py.\n"
    repo.commit({"AGENTS.md": guide, "src/auth.py": AUTH, "tools/ship.sh": "make\n", "src/kept.py": ""})
    assert found(repo) == []
    repo.git("mv", "src/auth.py", "src/login.py")
    repo.git("rm", "tools/ship.sh")
    commit = repo.commit()
    repo.git("mv", "src/login.py", "src/session.py")
    repo.commit()

    moved, gone = repo.json("check", "--docs")["data"]["documents"]

    assert moved.items() >= {"path": "AGENTS.md", "line": 3, "state": "moved", "now": "src/session.py"}.items()
    assert gone.items() >= {"line": 4, "reference": "./tools/ship.sh", "state": "gone", "commit": commit}.items()
    assert moved["commit"] == commit


@pytest.mark.parametrize(
    "line",
    [
        "Put it in `src/never/existed.py`.",
        "The bundle is `dist/app.js`.",
        "`src/old.py` was removed in 2.0.",
        "Name it after its job, e.g. `src/old.py`.",
        "Create `src/old.py` first.",
        "```sh\ncp template.py src/old.py\n```",
        "```python\nopen('src/old.py')\n```",
        "<!-- `src/old.py` -->",
        "See https://example.com/src/old.py and [`src/old.py`](https://example.com/x).",
        "Settings are read from `state.json`.",
        "A plugin has an `old.py`.",
        "Call `some_library_function()` and `npm run whatever`.",
    ],
)
def test_examples_generated_files_and_accounts_of_the_past_are_left_alone(repo, line):
    repo.commit({"src/old.py": "x = 1\n", "dist/app.js": "1\n", "state.json": "{}", "app.py": "open('state.json')\n"})
    repo.git("rm", "-r", "src", "dist", "state.json")
    repo.commit({".gitignore": "dist/\n"})
    repo.commit({"README.md": f"{line}\n\nThe entry point is `src/old.py`.\n"})

    assert [each.line for each in repo.check(docs=True).documents] == [line.count("\n") + 3]


def test_a_name_alone_counts_if_the_file_was_there_when_it_was_written(repo):
    repo.commit({"CLAUDE.md": "The wire format is in `protocol.go`.\n", "rpc/protocol.go": "package rpc\n"})
    repo.git("mv", "rpc", "wire")
    repo.commit()
    assert found(repo) == []
    repo.git("rm", "-r", "wire")
    repo.commit()

    assert found(repo) == [("protocol.go", None)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_fix_rewrites_what_moved_and_no_other_byte(repo, encoding):
    before = "Café\r\n[a](../lib/a%20b.py#L2), `lib/`, `lib/auth.py::sign_out`, `mylib/auth.py`\r\n`lib/gone.py`"
    repo.commit({"docs/README.md": before.encode(encoding), "lib/auth.py": AUTH, "lib/a b.py": "b = 2\n"})
    repo.commit({"lib/gone.py": "c = 3\n"})
    repo.git("rm", "lib/gone.py")
    repo.git("mv", "lib", "core")
    repo.commit()

    assert "Would rewrite 3 references" in repo.check(docs=True, fix=True, dry_run=True).text()
    assert repo.git("status", "--short") == ""
    assert repo.check(docs=True, fix=True, strict=True).stale == 1

    after = "Café\r\n[a](../core/a%20b.py#L2), `core/`, `core/auth.py::sign_out`, `mylib/auth.py`\r\n`lib/gone.py`"
    assert (repo.root / "docs/README.md").read_bytes() == after.encode(encoding)


@pytest.mark.parametrize("committed", [True, False])
def test_symbols_and_scripts_are_followed_through_a_rename(repo, committed):
    guide = (
        "Call `refresh_token()`, then `sign_out`.\n\n```sh\nnpm run lint\nnpm run lint:css\nmake docs\nmake all\n```\n"
    )
    scripts = {"lint": "eslint .", "lint:css": "stylelint ."}
    files = {"auth.py": AUTH, "package.json": json.dumps({"scripts": scripts}), "Makefile": "docs:\n\tx\nall:\n\ty\n"}
    repo.commit({"AGENTS.md": guide, **files})
    assert found(repo) == []
    repo.write("auth.py", AUTH.replace("refresh_token", "renew_token").partition("def sign_out")[0])
    repo.write("package.json", files["package.json"].replace('"lint"', '"verify"'))
    repo.write("Makefile", "all:\n\ty\n")
    commit = repo.commit() if committed else None

    assert found(repo) == [
        ("refresh_token()", "auth.py::renew_token"),
        ("sign_out", None),
        ("npm run lint", "npm run verify"),
        ("make docs", None),
    ]
    assert {each.commit for each in repo.check(docs=True, fix=True).documents} == {commit}
    assert repo.read("AGENTS.md") == guide.replace("refresh_", "renew_").replace("lint\n", "verify\n")


def test_a_symbol_that_comes_back_is_alive_again(repo):
    repo.commit({"AGENTS.md": "Call `sign_out`.\n", "auth.py": AUTH})
    repo.commit({"auth.py": "x = 1\n"})
    assert found(repo) == [("sign_out", None)]
    repo.write("other.py", AUTH)
    assert found(repo) == []
    (repo.root / "other.py").unlink()
    assert found(repo) == [("sign_out", None)]


def test_a_symbol_that_is_given_with_its_file_is_followed_to_another(repo):
    repo.commit({"AGENTS.md": "See `src/auth.py::refresh_token`.\n", "src/auth.py": AUTH})
    repo.commit({"src/auth.py": "x = 1\n", "src/tokens.py": AUTH})

    repo.check(docs=True, fix=True)

    assert repo.read("AGENTS.md") == "See `src/tokens.py::refresh_token`.\n"


def test_a_cursor_rules_link_is_from_the_root(repo):
    repo.commit({".cursor/rules/a.mdc": "See [auth](mdc:src/auth.py).\n", "src/auth.py": AUTH})
    repo.git("mv", "src", "lib")

    repo.check(docs=True, fix=True)

    assert repo.read(".cursor/rules/a.mdc") == "See [auth](mdc:lib/auth.py).\n"


def test_a_file_moved_without_git_is_followed(repo):
    repo.commit({"AGENTS.md": "See `src/auth.py`.\n", "src/auth.py": AUTH})
    (repo.root / "src/auth.py").rename(repo.root / "src/login.py")

    assert found(repo) == [("src/auth.py", "src/login.py")]


@pytest.fixture
def broken(repo):
    text = "See `src/a.py` and `src/b.py`.\n"
    names = ("README.md", "docs/guide.md", "docs/adr/0001-a.md", "CHANGELOG.md")
    repo.commit({"src/a.py": AUTH, "src/b.py": "b = 1\n", **dict.fromkeys(names, text)})
    repo.git("mv", "src/a.py", "src/c.py")
    return repo.commit()


def test_a_dated_document_is_checked_only_when_named(repo, broken):
    def documents(*paths):
        return [each.path for each in repo.check(ids=list(paths), docs=True).documents]

    assert documents() == ["README.md"]
    assert documents(".") == ["README.md", "docs/guide.md"]
    assert documents("docs/adr", "CHANGELOG.md") == ["CHANGELOG.md", "docs/adr/0001-a.md"]


def test_since_blames_a_change_only_for_what_it_broke_or_wrote(repo, broken):
    assert repo.cli("check", "--docs", "--strict").returncode == 1
    assert repo.check(docs=True, strict=True, since=broken).failure() is None
    repo.git("rm", "src/b.py")
    repo.commit({"AGENTS.md": "Start at `src/a.py`.\n"})

    assert found(repo, since=broken) == [("src/a.py", "src/c.py"), ("src/b.py", None)]


def test_another_branch_has_its_own_history(repo, broken):
    assert found(repo)
    repo.git("checkout", "--quiet", "-b", "earlier", "HEAD^")
    assert found(repo) == []


def test_the_formats_for_a_pull_request(repo, broken):
    result = repo.check(docs=True, strict=True)

    assert result.github().startswith(
        "::error file=README.md,line=1,title=Holdfast%3A dead reference::`src/a.py` moved"
    )
    assert f"| README.md:1 | src/a.py | moved | src/c.py | {broken[:8]} |" in result.markdown()


def test_one_finding_can_be_fixed_alone(repo, broken):
    first, second = check_documents(repo.workspace(), ["."]).dead

    assert fix_references(repo.workspace(), [second])[0].fixed
    assert check_documents(repo.workspace(), ["."]).dead == [first]
    assert not fix_references(repo.workspace(), [second])[0].fixed


def test_an_agent_is_not_told_of_a_document_for_people(repo, broken):
    repo.write("README.md", "---\naccess: human\n---\nSee `src/a.py`.\n")

    assert found(repo)
    assert repo.agent.check(docs=True).documents == []


def test_a_shallow_clone_says_what_it_cannot_see(repo, broken):
    assert repo.clone("shallow", "--depth=1").check(docs=True).warnings[0].startswith("SHALLOW_CLONE")


@pytest.mark.parametrize(
    ("options", "code"),
    [({"ids": ["nothing.md"]}, "NOT_FOUND"), ({"ids": [".."]}, "NOT_FOUND"), ({"fail_on": "doubted"}, "INVALID_INPUT")],
)
def test_bad_input_is_refused(repo, options, code):
    with pytest.raises(HoldfastError) as refusal:
        repo.check(docs=True, **options)
    assert refusal.value.code == code


def test_an_agent_is_not_told_that_a_file_moved_to_a_document_for_people(repo):
    repo.commit({"README.md": "See [the plan](plan.md).\n", "plan.md": "---\naccess: human\n---\nWho leaves.\n"})
    repo.git("mv", "plan.md", "layoffs.md")
    repo.commit()

    assert found(repo) == [("plan.md", "layoffs.md")]
    assert found(repo.agent) == [("plan.md", None)]


def test_a_fix_leaves_the_words_that_are_spelled_like_a_links_address(repo):
    repo.commit({"README.md": "For examples, see [more examples](examples).\n", "examples/a.py": AUTH})
    repo.git("mv", "examples", "demo")
    repo.commit()

    repo.check(docs=True, fix=True)

    assert repo.read("README.md") == "For examples, see [more examples](demo).\n"
