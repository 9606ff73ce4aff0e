"""One moment of a new conversation, tried out in Claude Code's protocol, and why it did not bring some record."""

import os
from typing import Literal

from holdfast.hooks.answers import Answer
from holdfast.hooks.preview import Preview
from holdfast.hooks.prompts import is_small_talk
from holdfast.model.anchors import parse_target
from holdfast.model.records import Record, Triggers
from holdfast.records.command_triggers import Script
from holdfast.records.error_triggers import Output
from holdfast.records.triggered import Triggered
from holdfast.search.hook_lookup import records_for_prompt, rules_in_play
from holdfast.standing.assess import CACHED_OR_CHEAP, assess
from holdfast.workspace import Workspace

Occasion = Literal["start", "prompt", "file", "command", "error"]

_SOME_PROGRAM = "./program"
_RUNNERS_UP = 8
_CROWDED_OUT = "It matches, but other records came first and used up the room."


class Trial:
    """`text` is the prompt, the path of a file, the command, or what a failed command printed."""

    def __init__(self, workspace: Workspace, occasion: Occasion, text: str = "") -> None:
        self._workspace, self._occasion, self._text = workspace, occasion, text
        root = workspace.found_repository.root if workspace.found_repository else workspace.cwd
        self._file = os.path.normpath(root / text)
        self._path = self._file.removeprefix(os.path.join(root, "")).replace(os.sep, "/")
        self.is_new_file = occasion == "file" and not os.path.lexists(self._file)
        self._preview = Preview(workspace.cwd)
        self.answer = self._send()
        workspace.warn_of(self._preview.warnings)

    def _send(self) -> Answer:
        send, file = self._preview.send, {"file_path": self._file}
        if self._occasion == "start":
            return send("SessionStart", source="startup")
        if self._occasion == "prompt":
            return send("UserPromptSubmit", prompt=self._text)
        if self.is_new_file:
            return send("PreToolUse", tool_name="Write", tool_input=file)
        if self._occasion == "file":
            return send("PostToolUse", tool_name="Read", tool_input=file)
        if self._occasion == "command":
            return send("PreToolUse", tool_name="Bash", tool_input={"command": self._text})
        return send("PostToolUseFailure", tool_name="Bash", tool_input={"command": _SOME_PROGRAM}, error=self._text)

    def why_not(self, record: Record) -> str:
        """Why the answer lacks a record that an agent may be given."""
        reasons = {
            "start": self._at_start,
            "prompt": self._at_prompt,
            "file": self._at_file,
            "command": self._at_command,
            "error": self._at_error,
        }
        return reasons[self._occasion](record)

    def _at_start(self, record: Record) -> str:
        if record.scope == "local":
            return "A start names no local records."
        if assess(self._workspace, [record], patience=CACHED_OR_CHEAP)[0].standing == "refuted":
            return "Its proof fails, and a start names no refuted rule."
        if any(each.id == record.id for each in rules_in_play(self._workspace, [])):
            return _CROWDED_OUT
        return self._unindexed() or (
            "A start names only the newest decisions and procedures that apply widely, "
            "and records about the files of the work in progress."
        )

    def _at_prompt(self, record: Record) -> str:
        if not self._workspace.settings.hooks.on_prompt:
            return "The setting `hooks.on_prompt` is off."
        if is_small_talk(self._text):
            return "The prompt only greets, agrees or says to go on, so nothing is looked up."
        if any(each.id == record.id for each in records_for_prompt(self._workspace, self._text, limit=_RUNNERS_UP)):
            return _CROWDED_OUT
        if record.scope == "local":
            return "A prompt is looked up in the index, which holds no local records."
        return self._unindexed() or "The prompt has too few of its words, or is more clearly about other records."

    def _at_file(self, record: Record) -> str:
        if not self._workspace.settings.hooks.on_file:
            return "The setting `hooks.on_file` is off."
        if os.path.isdir(self._file):
            return "That is a folder, and hooks answer for files."
        covering = [target for target in map(parse_target, record.places) if target.covers(self._path)]
        if not covering:
            return f"It is about {_listed(record.places)}." if record.places else "It has no anchor and no `applies`."
        if self.is_new_file and not any(target.is_whole for target in covering):
            return "It is about code in that file, and the file is not there."
        if self.answer.text:
            return _CROWDED_OUT
        return self._unindexed() or "The search index does not have it yet. Any search, or `holdfast ingest`, adds it."

    def _at_command(self, record: Record) -> str:
        triggers = (record.triggers or Triggers()).commands
        if not any(map(Script(self._text).runs, triggers)):
            return f"It is triggered only by {_listed(triggers)}." if triggers else "No command triggers it."
        return "A guard stops this command, and is all that is said." if self.answer.refuses else _CROWDED_OUT

    def _at_error(self, record: Record) -> str:
        triggered, output = Triggered(self._workspace), Output(self._text, failed=True)
        matching = [*triggered.records("errors", output.has), *triggered.records("quotes", output.says)]
        if any(each.id == record.id for each in matching):
            return _CROWDED_OUT
        if errors := (record.triggers or Triggers()).errors:
            return f"It is triggered only by {_listed(errors)}."
        return "No error triggers it, it quotes no message in this output, and no traceback here led to it."

    def _unindexed(self) -> str:
        if any(warning.code == "INDEX_UNAVAILABLE" for warning in self._preview.warnings):
            return "Hooks could not read the search index. Any search, or `holdfast ingest`, builds it."
        return ""


def _listed(items: list[str]) -> str:
    return ", ".join(f"`{item}`" for item in items)
