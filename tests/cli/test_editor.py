import re
import sys
from pathlib import Path

import pytest

from tests.records.drafts import added, ids


@pytest.fixture
def editor(tmp_path):
    """The environment of an editor that replaces texts, then runs some more Python."""

    def with_replacements(replacements, then=""):
        script = tmp_path / "my editor.py"
        script.write_text(
            "import pathlib, sys\nfile = pathlib.Path(sys.argv[1])\ntext = file.read_text()\n"
            f"for old, new in {replacements!r}.items():\n    text = text.replace(old, new)\n"
            f"file.write_text(text)\n{then}"
        )
        return {"VISUAL": f'"{sys.executable}" "{script}"', "TMPDIR": str(tmp_path)}

    return with_replacements


def test_a_record_is_written_in_the_editor(repo, editor):
    typed = {'title: ""': "title: Cache: cold start", "tags: []": "tags: a, b", "---\n\n": "---\nWarm it first.\n"}

    (record,) = repo.json("add", "--kind", "plan", env=editor(typed))["data"]["records"]

    assert [record[key] for key in ("kind", "title", "tags", "body")] == [
        "plan",
        "Cache: cold start",
        ["a", "b"],
        "Warm it first.",
    ]


@pytest.mark.parametrize("command", ["edit", "supersede"])
def test_a_correction_starts_from_the_record(repo, editor, command):
    old = added(repo, tags=["api"], expires="2999-01-01")

    repo.cli(command, old.id, env=editor({"7100": "7200", "expires: 2999-01-01\n": ""}))

    (record,) = repo.list().records
    assert (record.title, record.tags, record.expires) == ("The API listens on 7200", ["api"], None)
    assert (record.id == old.id) == (command == "edit")


def test_an_edit_that_was_overtaken_is_refused_and_its_text_is_kept(repo, editor):
    record = added(repo)
    meanwhile = f"open({str(repo.root / record.path)!r}, 'a').write('A teammate was here.')"

    error = repo.json("edit", record.id, env=editor({"7100": "7200"}, meanwhile))["error"]

    assert error["code"] == "CONFLICT"
    assert "7200" in Path(re.search(r"is in (.+)\.$", error["hint"])[1]).read_text()
    assert "A teammate was here." in repo.read(record.path)


@pytest.mark.parametrize("then", ["", "sys.exit(1)"])
def test_an_untouched_form_or_a_failed_editor_writes_nothing(repo, editor, then):
    assert repo.cli("add", env=editor({}, then)).returncode == 2
    assert ids(repo.list()) == []


def test_no_editor_opens_for_an_agent_or_for_a_script_that_forgot_the_body(repo, editor, tmp_path):
    env = editor({}, f"open({str(tmp_path / 'opened')!r}, 'w')")

    assert repo.cli("add", actor="agent", env=env).returncode == 2
    assert repo.cli("add", "--input", "-", stdin={"kind": "fact", "title": "Port"}, env=env).returncode == 2
    assert not (tmp_path / "opened").exists()


def test_a_proof_triggers_and_a_guard_pass_through_the_editor(repo, editor):
    flags = ("--proof", "make test", "--applies", "*.py", "--trigger-command", "make all", "--trigger-error", "E: no")
    repo.cli("add", "--kind", "fact", "--title", "Build", *flags, "--guard", "--body", "Old.")
    (old,) = repo.list().records

    repo.cli("edit", old.id, env=editor({"Old.": "New."}))
    (kept,) = repo.list().records
    repo.cli("edit", old.id, env=editor({"guard: true\n": "", "```sh proof\nmake test\n```": "", "E: no": "E: yes"}))
    (bare,) = repo.list().records

    assert (kept.prose, kept.proof, kept.applies, kept.guard) == ("New.", "make test", ["*.py"], True)
    assert kept.triggers.to_json() == {"commands": ["make all"], "errors": ["E: no"]}
    assert (bare.body, bare.proof, bare.guard, bare.triggers.errors) == ("New.", None, None, ["E: yes"])
