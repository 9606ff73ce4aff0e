import json
import os
import re
import subprocess
import tomllib

import pytest

import holdfast
from holdfast import HoldfastError
from holdfast.formats import jsonc
from holdfast.hosts.registry import all_hosts
from tests.model.made_secrets import github_token

OWN_CLAUDE_SETTINGS = """\
{
    // Our lint hook must stay first.
    "hooks": {
        "PostToolUse": [
            {"matcher": "Edit", "hooks": [{"type": "command", "command": "make lint"}]} // fast
        ],
        "Stop": []
    },
    "permissions": {"allow": ["Bash(make:*)"]},
}"""
OWN_FILES = {
    ".claude/settings.json": OWN_CLAUDE_SETTINGS,
    ".mcp.json": '{"mcpServers":{"db":{"command":"db-mcp"}}}',
    ".codex/config.toml": '[mcp_servers.db]\ncommand = "db-mcp" # ours\n\n# About the TUI.\n[tui]\ntheme = "x"',
    ".codex/hooks.json": "{}",
    ".gemini/settings.json": '\ufeff{\r\n\t"hooks": { },\r\n\t"mcpServers": {\r\n\t\t// none yet\r\n\t}\r\n}\r\n',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [{"command": "./audit.sh"}]}}\n',
    ".cursor/mcp.json": "",
    ".vscode/mcp.json": "// Servers go here.\n",
    "opencode.jsonc": '{\n  "theme": "x" // dark\n}\n'.encode("utf-16"),
}


def tree(folder):
    paths = (path for path in folder.rglob("*") if not {".git", "holdfast"} & {path.relative_to(folder).parts[0]})
    return {str(path.relative_to(folder)): path.is_file() and path.read_bytes() for path in paths}


def refusal(call, *arguments, **options):
    with pytest.raises(HoldfastError) as raised:
        call(*arguments, **options)
    return raised.value


@pytest.mark.parametrize("host", all_hosts())
def test_install_twice_then_uninstall_leaves_no_trace(repo, host):
    created = repo.install(host)
    installed = tree(repo.root)
    again = repo.install(host)

    assert {file.action for file in created.files} == {"created"}
    assert {file.action for file in again.files} == {"unchanged"}
    assert tree(repo.root) == installed
    repo.uninstall(host)
    assert tree(repo.root) == {}


@pytest.mark.parametrize("host", all_hosts())
def test_uninstall_gives_the_users_files_back_byte_for_byte(repo, host):
    for path, content in OWN_FILES.items():
        repo.write(path, content)
    (repo.root / ".agents").mkdir()
    before = tree(repo.root)

    assert "changed" in {file.action for file in repo.install(host).files}
    repo.install(host)
    repo.uninstall(host)

    assert tree(repo.root) == before


def test_the_users_entries_and_comments_stay_and_nothing_is_doubled(repo):
    for path, content in OWN_FILES.items():
        repo.write(path, content)

    repo.install(["claude", "codex"])
    repo.install(["claude", "codex"])

    text = repo.read(".claude/settings.json")
    hooks = jsonc.read(text)["hooks"]
    assert "// Our lint hook must stay first." in text
    assert '"make lint"}]}, // fast' in text
    assert {event: len(groups) for event, groups in hooks.items()} == {
        "PostToolUse": 2,
        "Stop": 1,
        "SessionStart": 1,
        "UserPromptSubmit": 1,
        "SubagentStart": 1,
        "PreToolUse": 1,
        "PostToolUseFailure": 1,
        "PostCompact": 1,
        "SessionEnd": 1,
    }
    assert list(json.loads(repo.read(".mcp.json"))["mcpServers"]) == ["db", "holdfast"]
    assert list(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == ["db", "holdfast"]
    assert "# About the TUI.\n[tui]" in repo.read(".codex/config.toml")


def test_a_teammate_can_uninstall_and_later_edits_survive(repo):
    repo.write(".claude/settings.json", OWN_CLAUDE_SETTINGS)
    repo.install(["claude", "codex"])
    repo.commit()
    clone = repo.clone("teammate")
    clone.write(".claude/settings.json", clone.read(".claude/settings.json").replace("make lint", "make check"))
    clone.write(".codex/config.toml", clone.read(".codex/config.toml") + "\n# Mine.\n[tui]\n")

    assert clone.uninstall().hosts == ["claude", "codex"]

    assert "holdfast" not in clone.read(".claude/settings.json")
    assert '"make check"}]} // fast' in clone.read(".claude/settings.json")
    assert clone.read(".codex/config.toml") == "\n# Mine.\n[tui]\n"


def test_an_inline_table_of_servers_is_extended(repo):
    before = 'mcp_servers = { db = { command = "db-mcp" } }\n'
    repo.write(".codex/config.toml", before)

    repo.install("codex")
    assert set(tomllib.loads(repo.read(".codex/config.toml"))["mcp_servers"]) == {"db", "holdfast"}
    repo.uninstall("codex")
    assert repo.read(".codex/config.toml") == before


def test_wiring_and_a_skill_that_the_user_wrote_are_left_alone(repo):
    hooks = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "uv run holdfast hook claude"}]}]}}
    repo.write(".claude/settings.json", json.dumps(hooks))
    repo.write(".mcp.json", '{"mcpServers": {"holdfast": {"command": "holdfast", "args": ["mcp", "--read-only"]}}}')
    repo.write(".claude/skills/holdfast/SKILL.md", "Our own way.\n")
    before = tree(repo.root)

    result = repo.install("claude")

    assert sum(warning.startswith("FILE_KEPT") for warning in result.warnings) == 2
    assert json.loads(repo.read(".claude/settings.json"))["hooks"]["SessionStart"] == hooks["hooks"]["SessionStart"]
    repo.uninstall("claude")
    assert tree(repo.root) == before


def test_a_shared_skill_stays_until_its_last_host_goes(repo):
    repo.install(["codex", "gemini"])

    repo.uninstall("codex")
    assert "Most sessions propose nothing" in repo.read(".agents/skills/holdfast/SKILL.md")
    repo.uninstall("gemini")
    assert tree(repo.root) == {}


def test_a_dry_run_shows_the_diff_without_secrets_and_writes_nothing(repo):
    token = github_token()
    repo.write(".mcp.json", json.dumps({"mcpServers": {"gh": {"env": {"TOKEN": token}}}}, indent=2))
    before = tree(repo.root)

    shown = repo.cli("install", "claude", "--dry-run").stdout

    assert re.search(r'(?m)^\+ +"holdfast": \{$', shown)
    assert token not in shown
    assert tree(repo.root) == before


def test_committed_settings_hold_no_absolute_path_and_are_silent_without_the_program(repo, home):
    repo.install(list(all_hosts()))

    text = "\n".join(content.decode() for content in tree(repo.root).values() if content)
    commands = {json.loads(line) for line in re.findall(r'"command": (".*command -v .*")', text)}

    assert not re.search(r"""["' ]/(?!dev/null|/)\w""", text)
    assert len(commands) == 5  # Cursor's can have no such check, and OpenCode's is in its plugin.
    for command in commands:
        done = subprocess.run(["/bin/sh", "-c", command], env={"PATH": str(home)}, input=b"{}", capture_output=True)
        assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")


def test_user_settings_name_the_program_in_full_and_follow_the_users_links(repo, home, tmp_path):
    dotfile = tmp_path / "dotfiles.json"
    dotfile.write_text('{"theme": "dark"}')
    dotfile.chmod(0o600)
    (home / ".claude").mkdir()
    (home / ".claude/settings.json").symlink_to(dotfile)
    before = tree(home)

    holdfast.open(tmp_path).install(list(all_hosts()), user=True)

    assert os.path.isabs(json.loads((home / ".claude.json").read_text())["mcpServers"]["holdfast"]["command"])
    assert "hook claude --user" in dotfile.read_text()
    assert dotfile.stat().st_mode & 0o777 == 0o600
    repo.uninstall(user=True)
    assert tree(home) == before
    assert tree(repo.root) == {}


def test_installing_again_follows_a_program_that_moved(repo, home):
    repo.install("claude", user=True)
    files = [home / ".claude/settings.json", home / ".claude.json"]
    wanted = [json.loads(file.read_text()) for file in files]
    program = wanted[1]["mcpServers"]["holdfast"]["command"]
    for file in files:
        file.write_text(file.read_text().replace(program, "/gone/holdfast"))

    repo.install("claude", user=True)

    assert [json.loads(file.read_text()) for file in files] == wanted


@pytest.mark.parametrize("link", [".claude", ".mcp.json", ".claude/skills"])
@pytest.mark.parametrize("target", ["../outside", ".git"])
def test_a_cloned_link_cannot_lead_a_write_out_of_the_worktree(repo, link, target):
    outside = repo.root.with_name("outside")
    outside.mkdir()
    (repo.root / link).parent.mkdir(exist_ok=True)
    (repo.root / link).symlink_to(repo.root / target / ("new.json" if link.endswith("json") else ""))
    before = tree(repo.root)

    assert refusal(repo.install, "claude").code == "NOT_PERMITTED"
    assert tree(repo.root) == before
    assert not list(outside.iterdir())


def test_a_link_within_the_worktree_is_followed(repo):
    (repo.root / ".agents/skills").mkdir(parents=True)
    (repo.root / ".claude").mkdir()
    (repo.root / ".claude/skills").symlink_to("../.agents/skills")

    repo.install(["claude", "codex"])
    repo.uninstall("codex")

    assert "name: holdfast" in repo.read(".claude/skills/holdfast/SKILL.md")


@pytest.mark.parametrize(
    ("path", "content", "cause"),
    [
        (".mcp.json", '{\n"mcpServers": {\n<<<<<<< HEAD\n', "line 3"),
        (".mcp.json", "[]", "not a JSON object"),
        (".claude/settings.json", '{"hooks": []}', "hooks should look like {}"),
        (".codex/config.toml", "model = \n", "line 1"),
        (".codex/config.toml", "a." * 100 + "a = 1", "nested too deeply"),
    ],
)
def test_broken_settings_are_named_and_no_file_is_touched(repo, path, content, cause):
    repo.write(path, content)
    before = tree(repo.root)

    error = refusal(repo.install, ["claude", "codex"])

    assert error.code == "INVALID_INPUT"
    assert os.path.basename(path) in error.message
    assert cause in error.message
    assert tree(repo.root) == before


def test_with_no_name_the_hosts_found_are_wired(repo, home, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda *_, **__: None)
    assert refusal(repo.install).code == "NOT_FOUND"

    repo.write("GEMINI.md", "Be brief.\n")
    (home / ".codex").mkdir()
    result = repo.install()

    assert result.hosts == ["codex", "gemini"]
    assert any(warning.startswith("NOT_ON_PATH") for warning in result.warnings)


def test_a_misspelled_host_gets_the_nearest_name(repo):
    assert 'did you mean "claude"' in refusal(repo.install, "cluade").hint


def test_git_hooks_warm_the_index_beside_existing_ones(repo):
    own = repo.write(".git/hooks/post-commit", "#!/bin/bash\ntouch ran\nexit 0\n")
    own.chmod(0o755)
    foreign = repo.write(".git/hooks/post-merge", "#!/usr/bin/env python3\nprint()\n")
    before = tree(repo.root / ".git/hooks")

    result = repo.install("git")
    repo.commit({"guide.md": "# Deploying\n\nUse the canary.\n"})

    assert (repo.root / "ran").exists()
    assert repo.query("canary", mode="keyword", ingest=False).hits[0].path == "guide.md"
    assert any(foreign.name in warning for warning in result.warnings)
    repo.uninstall()
    assert tree(repo.root / ".git/hooks") == before


def test_git_hooks_that_other_repositories_share_are_not_touched(repo, home):
    repo.git("config", "--global", "core.hooksPath", str(home / "hooks"))

    assert refusal(repo.install, "git").code == "NOT_PERMITTED"
    assert not (home / "hooks").exists()
