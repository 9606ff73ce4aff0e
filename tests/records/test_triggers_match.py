import random

import pytest

from holdfast.records.command_triggers import Script
from holdfast.records.error_triggers import Output, quoted_messages


@pytest.mark.parametrize(
    "script",
    [
        "twine upload dist/*",
        "make && twine upload",
        "make\ntwine \\\n  upload",
        "yes | twine upload 2>&1 | tail",
        "(cd pkg; twine upload)",
        "if true; then twine upload; fi",
        "for f in dist/*; do twine upload $f; done",
        "case $1 in go) twine upload;; esac",
        'echo "result: $(twine upload)"',
        "echo `twine upload`",
        "diff <(twine upload) x",
        "TWINE_USERNAME='a b' X=$(date) twine upload",
        "T=twine; $T upload",
        "sudo -u release -E env -u A B=1 timeout -k 1 30 nice -n 5 twine upload",
        "sh -c 'make; twine upload'",
        "bash -euo pipefail -lc \"sudo sh -c 'twine upload'\"",
        "eval 'twine upload'",
        "uv run --with twine twine upload",
        "uv --directory pkg run -- python3.12 -m twine upload",
        "uvx twine@6 upload",
        "npx -y twine upload",
        "poetry run twine upload",
        "docker compose run --rm -e A=1 app twine upload",
        "ls dist | xargs -n 1 twine upload",
        "find dist -name '*.whl' -exec twine upload {} \\;",
        ".venv/bin/twine 'upload'",
        "Twine.exe upload",
        "twine --no-color upload",
        "python -m twine --no-color --verbose upload",
        "bash <<EOF\ncd pkg\ntwine upload\nEOF",
        "sudo bash -s -- a b <<-'EOF'\n\ttwine upload\n\tEOF",
        "docker exec -i app sh <<< 'twine upload'",
        "cat <<EOF | sh -e\ntwine upload\nEOF",
        "echo 'make; twine upload' | bash",
        "printf '%s\\n' 'twine upload' | bash -",
        "cat <<EOF\nit's data\nEOF\ntwine upload",
    ],
)
def test_a_command_is_recognised(script):
    assert Script(script).runs("twine upload")


@pytest.mark.parametrize(
    "script",
    [
        "twine check dist/*",
        "twine uploads",
        "twine",
        "pip install twine upload",
        "echo twine upload",
        "echo $(date) twine upload",
        "echo 'a; twine upload'",
        "echo '$(twine upload)'",
        'echo "a \\" ; twine upload \\$(twine upload)"',
        "echo $'it\\'s; twine upload'",
        "make # ; twine upload",
        "cat > notes <<'EOF'\ntwine upload\nEOF",
        'git commit -m "$(cat <<\'EOF\'\nSay "why (not)\ntwine upload\nis "banned"\nEOF\n)"',
        "steps=(twine upload)",
        "twine --help upload",
        "bash notes.sh <<EOF\ntwine upload\nEOF",
        "bash -n <<EOF\ntwine upload\nEOF",
        "sh -c cat <<EOF\ntwine upload\nEOF",
        "python <<EOF\ntwine upload\nEOF",
        "echo twine upload || bash",
        "command -v twine upload",
        "python -c 'twine upload'",
        "python - twine upload",
        "sh -c 'echo hi' twine upload",
        "grep -r 'twine upload' .",
        "echo 'never closed; twine upload",
    ],
)
def test_a_mention_is_not_a_command(script):
    assert not Script(script).runs("twine upload")


@pytest.mark.parametrize(
    ("trigger", "script", "expected"),
    [
        ("scripts/publish", "./scripts/publish --now", True),
        ("./scripts/publish", "sh /work/app/scripts/publish", True),
        ("scripts/publish", "cd scripts && ./publish", True),
        ("scripts/publish", "(cd scripts); ./publish", False),
        ("scripts/publish", "cat scripts/publish", False),
        ("scripts/publish", "bash -n scripts/publish", False),
        ("scripts/publish", "myscripts/publish", False),
        ("scripts/*.sh", "bash scripts/a.sh", True),
        ("git push --force", "git -C app push origin main --force", True),
        ("git push --force", "git push --force-with-lease", False),
        ("git push --force*", "git push --force-with-lease", True),
        ("git push * main", "git push -u origin main", True),
        ("git push * main", "git push origin maintenance", False),
        ("git push", "git stash push", False),
        ("kubectl delete", "kubectl -n prod delete pod", True),
        ("terraform apply", "terraform -chdir=prod apply", True),
        ("cargo publish", "cargo +nightly -q publish", True),
        ("pytest slow", "pytest -k slow", False),
        ("pip install", "python -m pip install x", True),
        ("pip install", "uv pip install x", False),
        ("sudo pip", "pip install x", False),
        ("make [a-z]+", "make all", False),
        ("curl * | sh", "curl -s x | sudo sh", True),
        ("curl * | sh", "curl -s x | jq .", False),
        ("", "make", False),
    ],
)
def test_a_trigger_is_leading_words(trigger, script, expected):
    assert Script(script).runs(trigger) is expected


def test_any_text_can_be_read_and_quoting_it_hides_it():
    chance = random.Random(0)
    pieces = [*'"`\\$()<>|&;#=\n *', "$(", "<<E", "\nE\n", "twine upload", "sh -c ", "sudo ", "-", "\x0b", "\r"]
    for _ in range(2000):
        text = "".join(chance.choices(pieces, k=12))
        Script(text).runs(text)
        assert not Script(f"echo '{text}'").runs("twine upload")
    assert not Script("$(" * 5000).runs("twine")


def quotes_it(body, output, failed=True):
    return any(map(Output(output, failed=failed).says, quoted_messages(body)))


@pytest.mark.parametrize(
    ("body", "line"),
    [
        ("It fails with `database is locked`.", "sqlite3.OperationalError: database is locked"),
        ('You see "Event loop is\nclosed" at exit.', "E   RuntimeError: Event loop is closed"),
        ("The proxy causes CERTIFICATE_VERIFY_FAILED.", "ConnectError: [SSL: CERTIFICATE_VERIFY_FAILED] no"),
        ("Run:\n\n```\n$ make\nerror: linker `cc` not found\n```\n", "\x1b[31merror\x1b[0m: linker `cc` not found"),
        ('It says `No module named "trio"`.', "ModuleNotFoundError: No module named 'trio'"),
        ("`OSError: pool of <size> is exhausted for this host`", "PoolError: pool of 5 is exhausted for this host"),
        ("Python 2 gives `SyntaxError: invalid syntax`.", "SyntaxError: invalid syntax"),
        (f"`error: {'very ' * 16}long mess`", f"error: {'very ' * 16}long message"),
        ("It ends in ValueError: bad magic number. Clean first.", "ValueError: bad magic number"),
    ],
)
def test_a_quoted_message_is_found(body, line):
    assert quotes_it(body, f"collecting\n{line}\n1\n2\n3\n", failed=False)


@pytest.mark.parametrize(
    ("body", "output"),
    [
        ("Raise `ValueError` here.", "ValueError: bad"),
        ("It says `No such file or directory`.", "cat: x: No such file or directory"),
        ("```\nTraceback (most recent call last):\n```", "Traceback (most recent call last):"),
        ("It says `No module named 'trio'`.", "ModuleNotFoundError: No module named 'anyio'"),
        ("Run `python -m pytest tests`.", "error: python -m pytest tests failed"),
        ("See `src/errors/handler.py`.", "error in src/errors/handler.py"),
        ("It says `the pool is closed`.", "    raise Error('the pool is closed')\nx\ny\nKeyError: 1"),
    ],
)
def test_what_any_error_might_say_is_no_quote(body, output):
    assert not quotes_it(body, output)


def test_a_trigger_is_literal_and_is_found_at_either_end_of_a_long_output():
    output = Output("first (a.b)\n" + "noise\n" * 100_000 + "the pool\n  is closed", failed=True)
    assert [output.has(each) for each in ("(a.b)", "pool is closed", "first .*", " ")] == [True, True, False, False]
