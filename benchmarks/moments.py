"""Real conversations replayed as hook events: how often a hook speaks when it should not, and whether it does when due.

    python -m benchmarks.moments GIT_DIR [--transcripts N] [--skip N]

GIT_DIR is a git directory whose HEAD has Claude Code transcripts as `.jsonl` files. The store has 200 records about
other things: functions of Python's standard library, with the messages that they raise, and release commands.
Then one record at a time is planted for the first error that a transcript's commands hit.
"""

import argparse
import ast
import json
import os
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import holdfast
from benchmarks.hooks import COMMANDS, library
from benchmarks.sets import commit, git, print_row
from holdfast.hooks.answers import answer
from holdfast.hooks.events import read_event
from holdfast.hooks.preview import Preview
from holdfast.hosts.registry import load_host
from holdfast.store.trails import Trails

Json = dict[str, Any]
RECORDS = 200
EDITORS = ("Edit", "Write", "MultiEdit")


def raised(text: str) -> Iterator[tuple[str, str]]:
    """Each top-level function that raises a plain message, with that message."""
    for function in (node for node in ast.parse(text).body if isinstance(node, ast.FunctionDef)):
        for message in re.findall(r"raise \w+\('([a-zA-Z ]{20,80})'\)", ast.unparse(function))[:1]:
            yield function.name, message


def build(root: Path) -> None:
    """Half of the records quote a message, a quarter have it as a trigger, and a quarter guard a command."""
    files = {path: text for path, text in library().items() if "raise " in text}
    found = [(path, *each) for path, text in files.items() for each in raised(text)]
    drafts = []
    for number, (path, name, message) in enumerate(random.Random(0).choices(found, k=RECORDS)):
        draft: Json = {"kind": "fact", "title": f"Check the arguments of {name} ({number})", "anchors": [path]}
        draft["body"] = f"`{name}` fails with `{message}` otherwise."
        if number % 4 == 0:
            draft["triggers"] = {"errors": [message]}
        elif number % 4 == 1:
            draft |= {"triggers": {"commands": [COMMANDS[number // 4 % len(COMMANDS)]]}, "guard": True}
        drafts.append(draft)
    commit(root, {draft["anchors"][0]: files[draft["anchors"][0]] for draft in drafts})
    holdfast.open(root, actor="human").add(drafts)
    commit(root, {})
    holdfast.open(root).ingest(mode="keyword")


def events(transcript: str, root: Path) -> Iterator[Json]:
    """The hook events of a transcript, as if its first working folder were `root`."""
    lines = []
    for text in transcript.split("\n"):
        with suppress(ValueError):  # A transcript may have a line that is not JSON.
            lines.append(json.loads(text))
    home = next((line["cwd"] for line in lines if "cwd" in line), str(root))
    calls: dict[str, Json] = {}
    for line in json.loads(json.dumps(lines).replace(json.dumps(home)[1:-1], json.dumps(str(root))[1:-1])):
        content = line.get("message", {}).get("content", [])
        if isinstance(content, str):
            yield {"hook_event_name": "UserPromptSubmit", "prompt": content}
            continue
        for part in content:
            if part["type"] == "tool_use":
                calls[part["id"]] = {"tool_name": part["name"], "tool_input": part["input"]}
                yield {"hook_event_name": "PreToolUse", **calls[part["id"]]}
            elif part["type"] == "tool_result" and (call := calls.get(part["tool_use_id"])):
                if part.get("is_error"):
                    yield {"hook_event_name": "PostToolUseFailure", **call, "error": str(part["content"])}
                else:
                    yield {"hook_event_name": "PostToolUse", **call, "tool_response": line.get("toolUseResult")}


def replay(root: Path, session: str, conversation: list[Json], counts: Counter[str]) -> None:
    edited = set()
    for payload in conversation:
        data = json.dumps(payload | {"session_id": session, "cwd": str(root)}).encode()
        said, _ = answer(event := read_event(load_host("claude"), data), from_user_settings=False)
        if event.tool:
            counts.update(events=1, spoken=bool(said.text), refused=said.refuses)
        if event.name == "PostToolUse" and event.tool in EDITORS:
            edited.add(Path(os.path.normpath(root / event.tool_input["file_path"])))
    inside = {path.relative_to(root).as_posix() for path in edited if path.is_relative_to(root)}
    trail = Trails(root / ".git/holdfast/cache").get(f"claude-{session}")
    counts.update(edited=bool(inside), named=bool(inside and trail and inside <= set(trail.files)))


def first_error(conversation: list[Json]) -> tuple[Json, str] | None:
    """The first failed command whose output has an exception's message, and the last such line in it."""
    for event in conversation:
        found = re.findall(r"(?m)^(?:E +)?([\w.]+(?:Error|Exception): \S.*)$", event.get("error", ""))
        if found and event["tool_name"] == "Bash":
            return event, found[-1].strip()[:150]
    return None


def arrives(root: Path, event: Json, fields: str, body: str) -> bool:
    """Whether a record that was written a moment ago is in the answer to the event."""
    planted = root / "docs/memory/facts/planted.md"
    planted.write_text(f"---\ntitle: The planted record\n{fields}---\n{body}\n", encoding="utf-8")
    try:
        return "The planted record" in Preview(root).send(event["hook_event_name"], **event).text
    finally:
        planted.unlink()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("git_dir", type=Path)
    parser.add_argument("--transcripts", type=int, default=100)
    parser.add_argument("--skip", type=int, default=0)
    arguments = parser.parse_args()
    names = git(arguments.git_dir, "ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
    names = [name for name in names if name.endswith(".jsonl")][arguments.skip :][: arguments.transcripts]
    counts: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDFAST_HOME"] = os.path.join(scratch, "home")
        build(root := Path(scratch).resolve() / "project")
        for number, name in enumerate(names):
            conversation = list(events(git(arguments.git_dir, "show", f"HEAD:{name}"), root))
            replay(root, str(number), conversation, counts)
            if error := first_error(conversation):
                event, message = error
                trigger = arrives(root, event, f"triggers:\n  errors: [{json.dumps(message)}]\n", "Clean first.")
                quote = arrives(root, event, "", f"If you see `{message}`, clean first.")
                counts.update(errors=1, trigger=trigger, quote=quote)
                if not trigger or not quote:
                    print(f"Missed as a {'quote' if trigger else 'trigger'}: {message}")
    print_row(f"In {len(names)} transcripts", "Count", "Of", heading=True)
    print_row("Tool events that get any text", counts["spoken"], counts["events"])
    print_row("Calls that a guard refuses", counts["refused"], counts["events"])
    print_row("Trails that name every file edited", counts["named"], counts["edited"])
    print_row("Planted records that arrive, by a trigger", counts["trigger"], counts["errors"])
    print_row("Planted records that arrive, by a quoted message", counts["quote"], counts["errors"])


if __name__ == "__main__":
    main()
