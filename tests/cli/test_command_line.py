import json
import os
import shlex
import shutil
import subprocess
import sys

import pytest

from holdfast.cli import commands
from holdfast.cli.arguments import typed_values
from holdfast.cli.help import help_for
from holdfast.cli.options import options
from tests.model.made_secrets import github_token
from tests.scratch import Repo

PAYLOAD = json.dumps({"goal": "缓存 café", "summary": "s"}, ensure_ascii=False, indent=1)
COMMANDS = {name: operation for _, group in commands.groups() for name, operation in group.items()}


def test_the_envelope_is_the_same_on_success_and_failure(repo):
    good, bad = repo.json("status"), repo.json("wrap", "--gaol", "x")

    assert list(good) == ["command", "ok", "version", "cwd", "data", "warnings"]
    assert list(bad) == [*good, "error"]
    assert 'did you mean "--goal"' in bad["error"]["hint"]


@pytest.mark.parametrize(
    ("words", "status", "code"),
    [
        (["recal"], 2, "INVALID_INPUT"),
        (["memory", "nothing"], 2, "INVALID_INPUT"),
        (["recall", "--budget", "many"], 2, "INVALID_INPUT"),
        (["recall", "--budget", "0"], 2, "INVALID_INPUT"),
        (["recall", "--format", "xml"], 2, "INVALID_INPUT"),
        (["recall", "--cwd", "no/such"], 2, "INVALID_INPUT"),
        (["wrap", "--input", "no-such.json"], 2, "INVALID_INPUT"),
        (["recall", "--thread", "zzzz"], 2, "NOT_FOUND"),
        (["wrap", "--goal", "g", "--summary", "s", "--cwd", ".."], 4, "NOT_A_REPOSITORY"),
    ],
)
def test_an_error_has_its_exit_status_and_a_hint(repo, words, status, code):
    done = repo.cli(*words)

    assert (done.returncode, done.stdout) == (status, "")
    assert f"({code})\nhint: " in done.stderr


@pytest.mark.parametrize(
    ("stdin", "code"),
    [
        ("", "INVALID_INPUT"),
        ('{"goal": "a", "goal": "b", "summary": "s"}', "INVALID_INPUT"),
        ("[]", "INVALID_INPUT"),
        ("[" * 33 + "]" * 33, "LIMIT_EXCEEDED"),
        ("[" * 100_000, "LIMIT_EXCEEDED"),
        (" " * (2**20 + 1), "LIMIT_EXCEEDED"),
    ],
    ids=["empty", "repeated key", "list", "deep", "very deep", "large"],
)
def test_input_that_is_no_payload_is_refused(repo, stdin, code):
    assert repo.json("wrap", "--input", "-", stdin=stdin)["error"]["code"] == code


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
def test_a_payload_in_any_encoding_in_any_locale(repo, encoding):
    plain = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONIOENCODING": "cp1252"}
    repo.write("in.json", PAYLOAD.replace("\n", "\r\n").encode(encoding))
    repo.cli("wrap", "--input", "in.json", "--constraint", "né", env=plain)

    assert repo.cli("recall", env=plain).stdout.startswith("# 缓存 café\n\n## Constraints\n- né")


def test_commands_work_from_a_subfolder_and_with_cwd(repo, tmp_path):
    below = Repo(repo.write("a/b/c.txt", "").parent)
    below.cli("wrap", "--goal", "g", "--summary", "s", "--next", "one", "--next=two")

    answer = Repo(tmp_path).json("--cwd", repo.root, "memory", "recall", "some", "words")

    assert (answer["data"]["goal"], answer["data"]["nextActions"]) == ("some words", ["one", "two"])


def test_both_prints_the_text_and_then_the_json(repo):
    text, brace, rest = repo.cli("status", "--format", "both").stdout.partition("{\n")
    assert text.startswith("- Repository")
    assert json.loads(brace + rest)["ok"]


@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
@pytest.mark.parametrize(("variables", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_is_for_terminals_that_want_it(repo, variables, coloured):
    ours, theirs = os.openpty()
    environment = os.environ | {"TERM": "xterm"} | variables
    subprocess.run(
        [sys.executable, "-m", "holdfast", "recall"], cwd=repo.root, stdout=theirs, env=environment, check=True
    )

    assert (b"\x1b[" in os.read(ours, 4096)) == coloured
    assert "\x1b" not in repo.cli("recall").stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_is_documented_and_its_example_parses(name):
    operation = COMMANDS[name]
    assert f"\n  {name} " in help_for(["--all"])
    assert operation.example in help_for(name.split())
    assert all(option.field.doc for option in options(operation))

    typed = operation.example.partition(f"holdfast {name}")[2].splitlines() or [""]
    assert f"holdfast {name}" in operation.example
    words = shlex.split(typed[0].removesuffix(')"').partition(" <")[0].partition(" >")[0])
    typed_values(name, operation, words)


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize(
    ("line", "offered"),
    [("rec", "recall"), ("context p", "pack"), ("memory wrap --su", "--summary"), ("recall --view f", "full")],
)
def test_bash_completes(repo, line, offered):
    ask = f'COMP_WORDS=(holdfast {line}); COMP_CWORD={len(line.split())}; _holdfast; echo "${{COMPREPLY[@]}}"'
    script = repo.cli("completion", "bash").stdout + ask
    assert subprocess.run(["bash"], input=script, capture_output=True, text=True, check=True).stdout.strip() == offered


def test_a_keyword_recall_imports_nothing_heavy(repo):
    repo.commit({"a.md": "# Walrus\n"})
    repo.cli("recall", "walrus", "--mode", "keyword")

    timings = repo.cli("recall", "walrus", "--mode", "keyword", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in timings.splitlines()}

    assert "sqlite3" in imported
    assert not imported & {"numpy", "onnxruntime", "dataclasses", "inspect", "ruamel", "markdown_it", "tree_sitter"}


@pytest.mark.parametrize(
    "line", ["status --cwd {}", "wrap --input {}", "status --{}", "promote --session {}", "recall {}"]
)
def test_a_secret_that_was_typed_is_not_printed_back(repo, line):
    done = repo.cli(*line.format(github_token()).split())

    assert done.stdout + done.stderr
    assert github_token()[4:] not in done.stdout + done.stderr


def test_text_is_only_offered_where_it_is_accepted(repo):
    refused = repo.json("promote", "--input", "-", stdin=[1])["error"]["message"]
    (described,) = repo.describe("wrap").commands
    items = {key: value.get("items") for key, value in described.input_schema["properties"].items()}

    assert "must be an object" in refused
    assert items["promotionCandidates"]["type"] == "object"
    assert {"type": "string"} in items["decisions"]["anyOf"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("wrap --summary s", "--goal is missing"),
        ("approve", "ID is missing"),
        ("eval", "--queries is missing"),
        ("query x --top-k 0", "--top-k must be from 1 to 1,000"),
        ("list --kind gotcha", "--kind must be one of"),
        ("add Use uv", "add takes only flags"),
        ("context", '"context" needs a second word'),
    ],
)
def test_a_refusal_names_what_is_typed_and_not_its_json_key(repo, line, message):
    assert repo.json(*line.split())["error"]["message"].startswith(message)


def test_a_payload_is_still_refused_by_its_keys(repo):
    refused = repo.json("query", "--input", "-", stdin={"query": "x", "topK": 0})

    assert refused["error"]["message"].startswith("topK must")


def test_hints_offer_only_what_the_command_takes(repo):
    def hint(line):
        return repo.json(*line.split())["error"]["hint"]

    assert "--scope global" not in hint("query x --cwd ..")
    assert "--scope global" in hint("add --kind fact --title t --body b --cwd ..")
    assert "--scope global" not in hint("wrap --goal g --summary s --cwd ..")
    assert "--scope global" not in hint("add --kind fact --title t --body b --anchor a.py --scope global --cwd ..")
    assert "did you mean" not in hint("list --at HEAD")
    assert "put -- before" in hint("query -Wall")
    assert "put -- before" not in hint("approve --all")
    assert "Only `--input` takes openLoops" in help_for(["wrap"])


def test_an_agents_name_that_holds_a_secret_is_not_stored(repo):
    named = f"agent:{github_token()}"
    repo.cli("wrap", "--goal", "g", "--summary", "s", actor=named)
    repo.cli("propose", "--kind", "fact", "--title", "t", "--body", "b", "--source", "#1", actor=named)
    repo.cli("wrap", "--goal", "g", "--summary", "s", actor="agent:nightly-dependency-review")

    stored = b"".join(file.read_bytes() for file in (repo.root / ".git/holdfast").rglob("*") if file.is_file())

    assert github_token()[4:].encode() not in stored
    assert [each["actor"] for each in repo.json("log")["data"]["entries"]] == [
        "agent:nightly-dependency-review",
        "agent",
        "agent",
    ]


def test_an_unknown_second_word_is_answered_with_the_known_ones(repo):
    assert "`core write`" in repo.json("core", "move", "a.md", "b.md")["error"]["hint"]


def test_help_leads_with_the_everyday_commands_and_all_lists_the_rest(repo):
    short, whole = repo.cli("--help").stdout, repo.cli("--help", "--all").stdout
    listed = [line.split()[0] for line in short.partition("## Every day\n")[2].partition("\n\n")[0].splitlines()]

    assert len(listed) == 10
    assert set(listed) <= set(COMMANDS)
    assert "\n  gc " in whole
    assert "\n  gc " not in short
