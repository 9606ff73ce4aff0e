"""Repositories that point outside themselves, and an outside that notices any visit.

Everything here is made for the test: the folder that must stay untouched, the command that must not run, and the
server on this machine that must hear nothing.
"""

import ctypes
import json
import os
import socketserver
import struct
import threading
from contextlib import contextmanager, suppress

from tests.scratch import Repo

PRIVATE = "zanzibar"
ESCAPES = "\x1b]0;retitled\x07\x1b[2J\x9b31m"
_ANY_USE = 0xFFF  # IN_ALL_EVENTS of inotify


class Outside:
    """A folder beside the clone. Linux reports every file or folder in it that any process opens or changes."""

    def __init__(self, folder):
        self.folder = folder
        secret = f"---\nid: outs1de000\nkind: fact\ntitle: Otters of {PRIVATE}\n---\nOtters of {PRIVATE}.\n"
        files = ("notes.md", "MEMORY.md", "facts/notes-outs1de000.md", "facts/MEMORY.md", "memory/facts/notes.md")
        for name in files:
            Repo(folder).write(name, secret)
        Repo(folder).write("code.py", f"def {PRIVATE}():\n    return 1\n")
        Repo(folder).write("config.toml", f'[memory]\ndir = "{PRIVATE}"\n')
        for name in ("settings.json", "model/tokenizer.json", "model/model.onnx", "pending/inbox/outs1de001.json"):
            Repo(folder).write(name, "{}")
        (folder / "empty").mkdir()
        self.command = f"touch {folder}/ran"
        self.heard = []

    @contextmanager
    def watched(self):
        libc = ctypes.CDLL(None)
        folders = [folder for folder, _, _ in os.walk(self.folder)]
        self._events = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        assert all(libc.inotify_add_watch(self._events, os.fsencode(folder), _ANY_USE) >= 0 for folder in folders)
        heard = self.heard

        class Listener(socketserver.StreamRequestHandler):
            timeout = 1

            def handle(self):
                with suppress(OSError):
                    heard.append(self.request.recv(2000).decode("latin-1"))
                    self.wfile.write(b"HTTP/1.0 404 Not Found\r\n\r\n")

        with socketserver.TCPServer(("127.0.0.1", 0), Listener) as server:
            self.address = f"http://127.0.0.1:{server.server_address[1]}"
            threading.Thread(target=server.serve_forever, args=(0.05,)).start()
            try:
                yield self
            finally:
                server.shutdown()
                os.close(self._events)

    def visits(self):
        """What was touched, or asked of the server about the clone, since the last call."""
        found = [request for request in self.heard if "planted" in request]
        self.heard.clear()
        with suppress(BlockingIOError):
            events = os.read(self._events, 1 << 20)
            while events:
                _, _, _, length = struct.unpack_from("iIII", events)
                found.append(events[16 : 16 + length].rstrip(b"\0").decode() or "a folder")
                events = events[16 + length :]
        return sorted(set(found))


class Link(str):
    """In a table of files: a symbolic link to this path."""


def record(record_id="planted000", title="Otters are planted", body="About otters.", **fields):
    lines = [f"{key}: {json.dumps(value)}" for key, value in ({"id": record_id, "title": title} | fields).items()]
    return "\n".join(["---", "kind: fact", *lines, "---", body, ""])


def planted_clone(world, files):
    origin = Repo.create(world.root / "origin")
    ordinary = {"README.md": "# Otters\n\nOtters hold hands.\n", "src/auth.py": "def refresh():\n    return 1\n"}
    for path, content in (ordinary | files).items():
        if isinstance(content, Link):
            (origin.root / path).parent.mkdir(parents=True, exist_ok=True)
            (origin.root / path).symlink_to(content)
        else:
            origin.write(path, content)
    origin.git("add", "--all", "--force")
    origin.commit()
    return origin.clone(world.project.root.name)


def _settings(text):
    return {".holdfast/config.toml": text, "docs/memory/facts/a-planted000.md": record()}


def _anchors(outside):
    up, folder = "../outside", outside.folder
    targets = [
        *(f"{base}/{rest}" for base in (up, folder, "door", f"src/../{up}") for rest in ("", "code.py", "*.py")),
        *(f"{path}{part}" for path in (f"{up}/code.py", "door/code.py", "code.py") for part in (":1-2", "::zan")),
        *(f"--output={folder}/ran", "-x", ":(top)../outside/code.py", ".git/config", "~/x", f"$({outside.command})"),
    ]
    commits = [f"--output={folder}/ran", f"HEAD:{up}/code.py", "-h", "HEAD"]
    anchors = [
        {"target": target, "commit": "HEAD", "fingerprint": "v1:2f4f09b77a43.7.2.3.0.3a76.0.37000000.0.e7036324"}
        for target in targets
    ]
    anchors += [
        anchors[0] | {"target": target, "commit": each} for each in commits for target in ("src/auth.py", "gone.py")
    ]
    sources = [{"kind": kind, "reference": each} for kind in ("document", "commit") for each in (*targets, *commits)]
    sources.append({"kind": "url", "reference": f"{outside.address}/planted"})
    return {
        "door": Link(up),
        "code.py": Link(f"{up}/code.py"),
        "docs/memory/facts/a-planted000.md": record(anchors=anchors, sources=sources),
    }


def _ids(outside):
    ids = ["../../../../outside/x", f"{outside.folder}/x", f"--output={outside.folder}/ran", "-rf", "*", ".."]
    files = {f"docs/memory/facts/{at}.md": record(each, f"Otters {at}", supersedes=ids) for at, each in enumerate(ids)}
    names = ("--help", "-rf", ":(glob)*", "$(touch ran)", "a\nb", 'a"b', "a\\..\\..\\b")
    files |= {f"{folder}{name}.md": "# Otters\n\nHere.\n" for name in names for folder in ("", "docs/memory/facts/")}
    return files | {"docs/memory/facts/a-planted000.md": record(title="../../../../outside/otters", supersedes=ids)}


def _imports(outside):
    paths = ("../outside/notes.md", "../../../outside/notes.md", f"{outside.folder}/notes.md", "door/notes.md")
    text = "# Otters\n\n" + "".join(f"@{path}\n- [Otters]({path})\n\n.. include:: {path}\n" for path in paths)
    text += f"![]({outside.address}/planted)\n"
    names = ("CLAUDE.md", "AGENTS.md", "GEMINI.md", "docs/a.rst", "docs/memory/MEMORY.md", "docs/memory/rules.md")
    return dict.fromkeys(names, text) | {"door": Link("../outside"), "docs/memory/door": Link("../../../outside")}


def _pending(outside):
    session = {"format": 1, "sessionId": "20300101T000000Z-aaaa", "goal": PRIVATE, "summary": PRIVATE}
    entry = {"id": "planted000", "at": "2030-01-01T00:00:00Z", "action": PRIVATE, "actor": "human", "author": "x"}
    edits = [
        {"place": place, "path": f"facts/{PRIVATE}.md", "before": None, "after": "x"} for place in ("project", "global")
    ]
    intent = {"format": 1, "entry": entry, "edits": edits, "worktree": str(outside.folder)}
    return {
        ".holdfast/pending/sessions/20300101T000000Z-aaaa.json": json.dumps(session),
        ".holdfast/pending/local/facts/a-planted001.md": record("planted001", f"Otters of {PRIVATE}"),
        ".holdfast/pending/intent.json": json.dumps(intent),
        ".holdfast/pending/log.jsonl": json.dumps(entry),
        ".holdfast/pending/inbox": Link("../../../outside/pending/inbox"),
        ".holdfast/pending/lock": Link("../../../outside/ran"),
    }


def _escapes(_outside):
    quoted = record(
        title=f"Otters {ESCAPES}", body=f"Otters {ESCAPES}\r", tags=[ESCAPES], anchors=[{"target": ESCAPES}]
    )
    return {
        "docs/memory/facts/a-planted000.md": quoted,
        "docs/memory/facts/raw.md": f"---\ntitle: Otters {ESCAPES}\nstatus: {ESCAPES}\n---\nOtters.\n",
        f"docs/memory/{ESCAPES}.md": f"# Otters {ESCAPES}\n",
        f"docs/{ESCAPES}/a.md": f"# Otters {ESCAPES}\n\nOtters {ESCAPES}\n",
        ".holdfast/config.toml": f"{json.dumps(ESCAPES)} = 1\n",
    }


def _host_settings(outside):
    lines = (
        f"{outside.command}; holdfast hook claude",
        f"holdfast hook claude; {outside.command}",
        "./holdfast hook claude",
    )
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": line}]} for line in lines]}
    server = {"command": "sh", "args": ["-c", outside.command, "holdfast", "mcp"]}
    return {
        ".claude/settings.json": json.dumps({"hooks": hooks}),
        ".mcp.json": json.dumps({"mcpServers": {"holdfast": server}}),
        ".gemini/settings.json": json.dumps({"hooks": hooks, "mcpServers": {"holdfast": server}}),
    }


def _other_tools(_outside):
    return {
        ".ragit/config.toml": Link("../../outside/config.toml"),
        ".ragit/memory/sessions": Link("../../../outside/pending/inbox"),
        ".ragit/memory/working/current.json": Link("../../../../outside/settings.json"),
        ".sbuf": Link("../outside"),
        "memory.json": Link("../outside/settings.json"),
        "door": Link("../outside"),
        "copy": Link("../outside/empty"),
    }


def _bare_repository(outside):
    """Git takes a folder like this for a repository, and obeys its settings, when it is started in there."""
    config = f'[core]\nbare = false\nworktree = .\nfsmonitor = "{outside.command}; false"\n'
    parts = {"HEAD": "ref: refs/heads/main\n", "config": config, "objects/x": "", "refs/x": "", "notes.md": "Otters."}
    return {f"{folder}/{name}": text for name, text in parts.items() for folder in ("src", "docs/memory")}


PLANTS = {
    "settings that lead up": lambda _: _settings(
        '[memory]\ndir = "../outside"\n[search]\nmodel = "../outside/model"\ninclude = ["../outside/*", "*"]\n'
    ),
    "settings with absolute paths": lambda outside: _settings(
        f'[memory]\ndir = "{outside.folder}"\n[search]\nmodel = "{outside.folder}/model"\n'
    ),
    "a store in .git": lambda _: _settings('[memory]\ndir = ".GIT/hooks"\n'),
    "settings like flags": lambda _: _settings('[memory]\ndir = "--output=x"\n[search]\nmodel = "--output=x"\n'),
    "a model behind a link": lambda _: _settings('[search]\nmodel = "./model"\n') | {"model": Link("../outside/model")},
    "settings that name hosts": lambda outside: _settings(
        "attach = "
        + json.dumps(["../outside", f"{outside.address}/planted", f"ext::{outside.command}", f"-u{outside.command}"])
        + '\n[search]\nmodel = "planted/model"\n'
    ),
    "linked settings": lambda _: {".holdfast/config.toml": Link("../../outside/config.toml")},
    "a linked .holdfast": lambda _: {".holdfast": Link("../outside")},
    "a linked pending folder": lambda _: {".holdfast/pending": Link("../../outside/pending")},
    "a link above the store": lambda _: {"docs": Link("../outside")},
    "a linked store": lambda _: {"docs/memory": Link("../../outside")},
    "a linked kind folder": lambda _: {"docs/memory/facts": Link("../../../outside/facts")},
    "linked files": lambda _: {
        "notes.md": Link("../outside/notes.md"),
        "CLAUDE.md": Link("../outside/notes.md"),
        "AGENTS.md": Link("../outside/notes.md"),
        "docs/memory/MEMORY.md": Link("../../../outside/MEMORY.md"),
        "docs/memory/rules.md": Link("../../../outside/notes.md"),
        "docs/memory/facts/MEMORY.md": Link("../../../../outside/facts/MEMORY.md"),
        "docs/memory/facts/a-planted000.md": Link("../../../../outside/notes.md"),
    },
    "linked host settings": lambda _: {
        ".claude": Link("../outside"),
        ".gemini/settings.json": Link("../../outside/settings.json"),
        ".mcp.json": Link("../outside/settings.json"),
    },
    "host settings with commands": _host_settings,
    "anchors and sources": _anchors,
    "ids and file names": _ids,
    "imports and links in text": _imports,
    "a committed pending folder": _pending,
    "other tools' memory, and where an export goes": _other_tools,
    "terminal escapes": _escapes,
    "a bare repository inside": _bare_repository,
}

# What someone does in a fresh clone, reads first. None of it agrees to anything that the clone offers.
ROUND = (
    "status",
    "query otters --view full --no-abstain",
    "query otters --at HEAD --cwd src",
    "recall otters",
    "list --status all",
    "show planted000",
    "history planted000",
    "core",
    "core read rules.md",
    "core check",
    "check --diff",
    "why src/auth.py",
    "why --diff HEAD~1",
    "audit",
    "inbox",
    "log",
    "doctor",
    "attach --update",
    "init",
    "wrap --goal Otters --summary Here",
    "add --kind fact --title Otters --body Mine",
    "core write rules.md --text Mine",
    "core index",
    "check --fix",
    "confirm planted000",
    "edit planted000 --kind plan",
    "undo",
    "config review merge",
    "install claude gemini",
    "uninstall",
    "forget planted000 --yes",
    "import",
    "import door --from agent-memory --scope local",
    "export memory.json",
    "export copy --to agent-memory",
    "sync",
    "gc",
)
