"""What a team with cloud agents needs: review by pull request, a check in CI, and a pointer in AGENTS.md."""

import os
import re
from pathlib import Path

from holdfast.formats.settings_text import with_setting
from holdfast.git.command import git_line
from holdfast.hosts.edits import FileChange, unified
from holdfast.model.errors import HoldfastError
from holdfast.model.text import decode, lossless_codec
from holdfast.store.changes import Change
from holdfast.store.places import files_below, read_file
from holdfast.store.settings import CONFIG, read_table
from holdfast.workspace import Workspace

WORKFLOW = ".github/workflows/holdfast.yml"
_MARK = "<!-- Added by `holdfast init --team`. -->"
_POINTER = """\
## Project memory

{mark}
The team's decisions, facts and procedures are in `{store}/`, one Markdown file each.

- Before you change a file, run `holdfast why PATH`. Without Holdfast, search that folder for the file's path and for
  your topic. Skip a record that has a `status` other than `active`, or `access: human`.
- To keep something that will last, run `holdfast propose`. Without Holdfast, add a file to `{store}/decisions/` or
  `{store}/facts/`, with a heading that states the claim and a few lines on why. The pull request is its review.
"""
_WORKFLOW = """\
name: Memory
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      # The variable is whatever pip can install Holdfast from: a wheel's URL, or git+URL@TAG.
      - run: pipx install "${HOLDFAST_SOURCE:?set this repository variable}"
        env:
          HOLDFAST_SOURCE: ${{ vars.HOLDFAST_SOURCE }}
      - run: holdfast check --docs --since HEAD^1 --format github
      - run: holdfast check --since HEAD^1 --format markdown >> "$GITHUB_STEP_SUMMARY"
      - run: holdfast check --since HEAD^1 --format github --fail-on doubted
"""


def set_up_team(workspace: Workspace, change: Change, settings: bytes | None) -> tuple[list[FileChange], list[str]]:
    """Stage the team's files. `settings` is that file as it is on disk. Returns them, and the steps for a person."""
    if workspace.actor.is_agent and not workspace.dry_run:
        hint = "ask one to run it. `--dry-run` shows what it would change."
        raise HoldfastError("NOT_PERMITTED", "--team changes who reviews records, so only a person may run it", hint)
    review = read_table(change.path("project", CONFIG)).get("review")  # It refuses a damaged file.
    wanted = {CONFIG: change.read("project", CONFIG) or b"" if review else _with_merge_review(workspace, change)}
    agents = _agents_file(workspace)
    wanted[agents] = _with_pointer(change.read("project", agents) or b"", workspace.settings.memory.dir)
    steps = []
    if review and review != "merge":
        steps.append(f'{CONFIG} sets `review`, which was kept. Cloud agents need `review = "merge"` there.')
    if not _is_on_github(workspace):
        steps.append("Have your CI run `holdfast check --since BASE --fail-on doubted` on a clone with its history.")
    elif not _has_check(change):
        if change.read("project", WORKFLOW) is None:
            wanted[WORKFLOW] = _WORKFLOW.encode()
            steps.append("Set the Actions variable HOLDFAST_SOURCE to where pip can install Holdfast from.")
        else:
            steps.append(
                f"{WORKFLOW} was kept as it is. Have it run `holdfast check --since HEAD^1 --fail-on doubted`."
            )
    files = []
    for path, after in wanted.items():
        staged = change.read("project", path)
        change.write("project", path, after, based_on=staged)
        files.append(_described(path, settings if path == CONFIG else staged, after, with_diff=workspace.dry_run))
    return files, steps


def _with_merge_review(workspace: Workspace, change: Change) -> bytes:
    before = change.read("project", CONFIG) or b""
    if workspace.setting_origins.get("review", "project") not in ("project", "global"):
        workspace.warn("SETTING_OVERRIDDEN", "this clone's own settings also set review, and they win")
    return with_setting(decode(before), "review", "merge", crlf=b"\r" in before)


def _agents_file(workspace: Workspace) -> str:
    """AGENTS.md is often a link to CLAUDE.md. One that leads out of the repository is refused when it is read."""
    root = workspace.repository.root
    real = Path(os.path.realpath(root / "AGENTS.md"))
    return workspace.shown(real) if real.is_relative_to(root) else "AGENTS.md"


def _with_pointer(before: bytes, store: str) -> bytes:
    text = decode(before)
    if _MARK in text:
        return before
    gap = "\n" * max(0, 2 - (len(text) - len(text.rstrip("\n")))) if text else ""
    codec = lossless_codec(before)
    added = gap + _POINTER.format(mark=_MARK, store=store)
    return before + added.replace("\n", "\r\n" if "\r\n" in before.decode(*codec) else "\n").encode(codec[0], "replace")


def _is_on_github(workspace: Workspace) -> bool:
    root = workspace.repository.root
    remotes = git_line(root, "config", "--get-regexp", r"^remote\..*\.url$") or ""
    return bool(re.search(r"[/@.]github[.:-]", remotes)) or (root / WORKFLOW).parent.is_dir()


def _has_check(change: Change) -> bool:
    folder = change.path("project", WORKFLOW).parent
    texts = (decode(read_file(folder / name) or b"") for name in files_below(folder))
    return any(re.search(r"holdfast check\b.*--(?:fail-on|strict)", text) for text in texts)


def _described(path: str, before: bytes | None, after: bytes, *, with_diff: bool) -> FileChange:
    if before == after:
        return FileChange(path, "unchanged")
    diff = unified(path, None if before is None else decode(before), decode(after)) if with_diff else None
    return FileChange(path, "created" if before is None else "changed", diff)
