"""Whatever a source holds, an import ends in a report or a clear error, and a second one adds nothing."""

import copy
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from holdfast import HoldfastError
from tests.interop import sources
from tests.scratch import Repo

EXAMPLES = 25
WORDS = [
    "",
    "..",
    "../x.md",
    "a/b.md",
    "a/b.md/c.md",
    "MEMORY.md/x.md",
    "a" * 300,
    "\0",
    "\ud800",
    "9999-12-31",
    "closed",
]
WORDS += ["human", "global", "archived", "core", "<<<<<<< a", sources.TOKEN, "0001-01-01T00:00:00+05:00", "\x1b[2J"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(WORDS),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["id", "title", "x"]), inner),
    max_leaves=3,
)
PIECES = [b"---\n", b"+++\n", b"\xff\xfe", b"\0", b"\r", b'"', b"[", b"{", b": ", b"\n", b"\nstatus: x\n", b"\\u0000"]
PIECES += [b"\naccess: human\n", b"\ntags: {a: b}\n", b"\nexpires: soon\n", b" " + sources.TOKEN.encode() + b" "]

CANDIDATE = {"kind": "glossary", "title": "Term", "summary": "Meaning", "aliases": ["word"]}
WRAP = {"openLoops": [sources.loop("Open")], "decisions": ["Settled"], "promotionCandidates": [CANDIDATE]}
SESSION = {"sessionId": "s1", "goal": "g", "summary": "s", "sourceHeadSha": None, "createdAt": "2026-01-01", **WRAP}
SESSION |= {"thread": "t", "parents": [], "author": "a", "branch": None, "recordedAt": "2026-01-01", "undoes": None}
PROPOSED = {"id": "p1", "kind": "fact", "title": "t", "body": "b", "scope": "project", "supersedes": ["r1"]}
PROPOSAL = {"action": "replace", "record": PROPOSED | {"created": "2026-01-01"}, "target": None, "details": {}}
VERDICT = {"proposal": "p2", "decision": "rejected", "by": "a", "at": "2026-01-01", "scope": "project"}
INBOX = [{"proposal": PROPOSAL}, {"proposal": {"action": "add", "record": PROPOSED | {"id": "p2"}}, "verdict": VERDICT}]
RECORD = "---\nformat: 1\nid: r1\nstatus: active\nsources: [a.md]\n---\n# Title\n\nBody\n"
FILES = [("a/b.md", RECORD), ("style.md", "Short."), ("a/MEMORY.md", "Ours.")]
SEEDS = {
    "archive": {"file": sources.archive(*FILES, sessions=[SESSION], inbox=INBOX)},
    "stormbuffer": {"file": sources.storm_export(sources.storm_record(1, "A"), sources.storm_record(2, "B"))},
    "ragit": sources.ragit_session(1, **WRAP)
    | {
        ".ragit/memory/working/current.json": {"goal": "g", "summary": "s", "updatedAt": "2026-04-01", **WRAP},
        ".ragit/config.toml": '[memory]\ncorpus_dir = "kb"\n',
        "kb/decisions/a.md": sources.ragit_document("ADR: A", "Text"),
    },
    "agent-memory": {"MEMORY.md": "Prose\n- [a](a.md)", "a.md": sources.note("a", "b", "c"), "x/r.md": RECORD},
    "claude-code": {"MEMORY.md": "Prose", "a.md": sources.note("a", "b", "c", "metadata:\n  type: feedback\n")},
}


def slots(value):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value):
        if isinstance(item, (dict, list)):
            yield from slots(item)
        yield value, key


def damaged(files, draw):
    files = copy.deepcopy(files)
    for _ in range(draw(st.integers(1, 3))):
        found = list(slots(files))
        holder, key = found[draw(st.integers(0, len(found) - 1))]
        if isinstance(holder[key], str) and "\n" in holder[key]:
            data = holder[key].encode("latin-1", "replace")
            at, piece = draw(st.integers(0, len(data))), draw(st.sampled_from(PIECES))
            holder[key] = (data[:at] + piece + data[at + draw(st.integers(0, 4)) :]).decode("latin-1")
        else:
            holder[key] = draw(VALUES)
    return {name: text.encode("latin-1", "replace") if isinstance(text, str) else text for name, text in files.items()}


@pytest.mark.parametrize("name", SEEDS)
@settings(max_examples=EXAMPLES)
@given(data=st.data())
def test_a_damaged_source_never_breaks_the_memory(name, monkeypatch, data):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("HOLDFAST_HOME", f"{folder}/global")
        repo = Repo.create(Path(folder, "project"), commit=False)
        source = sources.write(Path(folder, "source"), damaged(SEEDS[name], data.draw))
        source = source / "file" if "file" in SEEDS[name] else source
        try:
            first = repo.import_(source, from_=name)
        except HoldfastError as error:
            assert error.code in ("INVALID_INPUT", "FORMAT_UNSUPPORTED", "LIMIT_EXCEEDED")
            assert sources.TOKEN not in error.message
            assert not (repo.root / "docs").exists()
            return
        second = repo.import_(source, from_=name)

        assert (second.records, second.sessions, second.files) == ([], [], [])
        listed, threads = repo.list(status="all"), repo.threads(all=True)
        assert {each.id for each in first.records} <= {each.id for each in listed.records}
        assert not [each for each in (*listed.warnings, *threads.warnings) if each.startswith("FILE_SKIPPED")]
        assert sources.TOKEN not in json.dumps(first.to_json()) + first.text() + listed.text() + threads.text()
        assert not any(sources.TOKEN.encode() in content for content in sources.tree(repo.root).values())
        assert {path.name for path in Path(folder).iterdir()} <= {"global", "project", "source"}
