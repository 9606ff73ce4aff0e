"""Each of our parsers as a property of any text, with the pieces from which awkward texts for it are made."""

import json
import re
import signal
from collections.abc import Callable
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import holdfast
from holdfast import HoldfastError
from holdfast.formats.front_matter import read_front_matter
from holdfast.formats.record_file import read_record
from holdfast.formats.record_rewrite import rewrite_record
from holdfast.hooks.answers import answer
from holdfast.hooks.events import read_event, reply
from holdfast.hooks.touches import touched_files
from holdfast.hosts.registry import all_hosts
from holdfast.index.chunks import split
from holdfast.index.documents import from_document
from holdfast.model.anchors import parse_target
from holdfast.model.text import unix_lines
from tests.scratch import Repo

_ANY = [
    "a",
    "otters",
    " ",
    "\n",
    "\n\n",
    "\t",
    "\r\n",
    "\r",
    "\0",
    "\x1b",
    "\x0c",
    "\x85",
    "\u2028",
    "\ufeff",
    "\u00a0",
]
_ANY += [
    "é",
    "e\u0301",
    "İ",
    "ß",
    "水",
    "😀",
    "\u202e",
    "٣",
    "²",
    "0",
    "9" * 30,
    '"',
    "'",
    "\\",
    "-",
    ".",
    ":",
    "*",
    "_",
]
_YAML = ["---\n", "...\n", "title: ", "\ntags: ", "\ntags:\n", "\nstatus: ", "\nanchors:\n", "\nsources: ", "\nid: "]
_YAML += ["\nexpires: ", "\nformat: ", "\naccess: ", "\nnote: ", "\nstatus: active\n", "\nsupersedes: ", "target: "]
_YAML += ["  - ", "- ", "  ", "[", "]", "{", "}", ", ", ": ", "? ", "&x ", "*x", "<<: ", "!!binary ", "!", "|", ">-"]
_YAML += [" #", "%", "@", "`", "~", "2031-04-05", "9999-12-31T23:59:59-23:59", "\\U", "\\ud800", "<<<<<<< "]
_MARKUP = [
    "# ",
    "###### ",
    "#",
    "\n===\n",
    "\n----\n",
    "```",
    "~~~",
    "\n== ",
    "....",
    "> ",
    "- ",
    "|",
    ". ",
    "。",
    "<!--",
]
_MARKUP += ["-->", "---\n", "[", "](", "x" * 700, "word " * 150, "password=", "://", "@", "-----BEGIN "]
_QUERY = [
    "AND",
    " OR ",
    " NOT ",
    "NEAR(",
    "(",
    ")",
    "^",
    "+",
    "{",
    "}",
    "terms:",
    "%",
    ";--",
    "/",
    "::",
    "camelCase",
    "?",
]
_TARGET = ["src/", "auth.py", "README.md", "deploy.yml", "::", "refresh", "Session.", ":1", "-2", "#", "L", "/", "./"]
_TARGET += ["../", "**", "?", "[", "]", "[!", "[z-a]", "{", "(", ".git", "~", "C:", "x" * 300]
_SHELL = ["cat ", "sed -i ", "cd ", "src/auth.py", "bash -c ", "; ", " && ", "|", ">", "<<", "EOF", "$(", ")", "`", "#"]
_SHELL += ["*** Update File: ", "+++ b/", "apply_patch ", "../", "/", "~", "x=", "x" * 300, "\ud800", "</hook_context>"]


class Parser(NamedTuple):
    """`holds(text, memory)` asserts the property. `largest` is a size in bytes near the limit on its input."""

    holds: Callable
    pieces: list
    largest: int

    def repeated(self, start, unit, size=None):
        return start + unit * ((size or self.largest) // len(unit.encode("utf-8", "replace")))


@contextmanager
def within(cpu_seconds):
    """Turn a hang into an error."""

    def give_up(*_):
        raise Hang

    earlier = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, cpu_seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, earlier)


class Hang(Exception):
    pass


def furnish(world):
    """Something for queries, anchors and hooks to find."""
    code = "def refresh():\n    return 1\n\n\nclass Session:\n    def refresh(self):\n        return 2\n"
    project = Repo.create(world.project.root)
    project.commit({"README.md": "# Otters\n\nOtters hold hands.\n", "src/auth.py": code, "deploy.yml": "a: 1\nb: 2\n"})
    project.add(kind="fact", title="Otters refresh", body="They do.", anchors=["src/auth.py::refresh"])
    return holdfast.open(project.root, actor="human")


def _front_matter(text, _memory):
    for whole in (f"---\n{text}", f"---\n{text}\n---\nOtters.\n"):
        matter = read_front_matter(plain := unix_lines(whole))
        assert plain.endswith(matter.body)
        data = whole.encode()
        reading = read_record(data, "facts/a.md")
        if reading.record is None or reading.problem:
            continue
        assert rewrite_record(data, reading.record) == data
        wanted = reading.record.replace(status="archived")
        with suppress(HoldfastError):
            archived = rewrite_record(data, wanted)
            assert read_record(archived, "facts/a.md").record == wanted
            # Front matter that is one JSON object, or has a line with no key, is written anew.
            if matter.body_line > 1 and "status" not in matter.fields and all(each.key for each in matter.entries):
                assert re.sub(rb"status: archived(\r\n?|\n)", b"", archived, count=1) == data


def _chunking(text, _memory):
    text = unix_lines(text)
    lines = text.split("\n")
    for path in ("a.md", "a.rst", "a.adoc"):
        chunks = split(text, path)
        for chunk in chunks[:50]:
            assert chunk.text.strip()
            assert chunk.text in "\n".join(lines[chunk.first - 1 : chunk.last])
        # No word is lost: it is in a passage or in a heading above one.
        kept = "".join(part for chunk in chunks for part in (*chunk.headings, chunk.text))
        assert set(filter(str.isalnum, text)) <= set(kept)
    from_document(text.encode(), "a.md")


def _query(text, memory):
    try:
        hits = memory.query(f"{text} otters", mode="keyword", abstain=False)
    except HoldfastError as error:
        assert error.code == "INVALID_INPUT"
    else:
        # SQLite's refusal of a query would look like a damaged index.
        assert not [warning for warning in hits.warnings if warning.startswith("INDEX")]
        assert hits.hits or "[" in text or "=" in text or ":" in text  # The last word may pass for a secret.


def _anchor_target(text, memory):
    parse_target(text).covers("src/auth.py")
    try:
        memory.why(text)
    except HoldfastError as error:
        assert error.exit_code == 2, error
    try:
        (record,) = memory.add(kind="fact", title="A", body="B", anchors=[text], dry_run=True).records
    except HoldfastError as error:
        assert error.exit_code == 2, error
    else:
        assert all(str(parse_target(anchor.target)) == anchor.target for anchor in record.anchors)


def _hook_payload(text, _memory):
    cwd = str(Path.home().with_name("project"))
    for tool, key in (("Bash", "command"), ("apply_patch", "input"), ("Read", "file_path")):
        touched_files(tool, {key: text}, cwd)
    call = {"tool_name": "Bash", "tool_input": {"command": text}, "prompt": text, "source": text, "cwd": cwd}
    for name in ("PostToolUse", "UserPromptSubmit", "SessionStart"):
        payload = call | {"hook_event_name": name, "session_id": text, "transcript_path": text}
        event = read_event(all_hosts()["claude"], json.dumps(payload).encode())
        assert json.loads(reply(event, answer(event, from_user_settings=False)[0].text))


PARSERS = {
    "front matter": Parser(_front_matter, _ANY + _YAML * 2, 60_000),
    "chunking": Parser(_chunking, _ANY + _MARKUP, 2_000_000),
    "query building": Parser(_query, _ANY + _QUERY, 200_000),
    "anchor targets": Parser(_anchor_target, _ANY + _TARGET * 3, 60_000),
    "hook payloads": Parser(_hook_payload, _ANY + _SHELL * 2, 1_000_000),
}
