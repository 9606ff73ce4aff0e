"""Every reading operation, hook moment and MCP tool, as an agent, against every kind of withheld thing.

Each thing holds a marker that no request contains. The calls come from the catalogue and from the fields of each
request, so a new operation is covered, or fails here until `Memory.values` knows its required fields.
"""

import json
import os
import re
import uuid
from pathlib import Path
from typing import get_args

import pytest

from holdfast.hosts.host import Moment
from holdfast.hosts.registry import all_hosts
from holdfast.mcp.tools import TOOLS
from holdfast.model.errors import HoldfastError
from holdfast.model.fields import fields
from holdfast.model.validation import parse
from holdfast.ops.catalog import command_names, lookup
from holdfast.ops.operation import EVERYONE, Effect
from tests.mcp.serving import connected
from tests.scratch import Repo

STORE = "docs/memory"
CODE = "src/otters.py"
TOPIC = "otters swim upstream"
TOKEN = "ghp_" + "Zq7Lm2Xw9Rt4Vb8Nc3Kd6Hf1Js5Pg0YaUe2T"
SPELLINGS = {
    "plain": "---\n{}access: human\n---\n",
    "plural": "---\n{}access: humans\n---\n",
    "capitals": '---\n{}Access: "HUMAN"\n---\n',
    "list": "---\n{}access: [human]\n---\n",
    "nested": "---\n{}metadata:\n  access: human\n---\n",
    "unknown": "---\n{}access: staff\n---\n",
    "broken": "---\n{}access: [human\n---\n",
    "toml": '+++\n{}access = "human"\n+++\n',
    "conflict": "---\n{}access: [human]\n---\n<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n",
}
# These give a retired record to whoever asks for it by id or status, and say that it is retired.
SHOW_RETIRED = {"show", "history", "list", "log", "audit", "read", "check", "export"}
# They write only when asked to, or only outside the memory.
ALSO_READ = ("check", "export", "config")


class Memory:
    """A repository with one of everything. A marker is `zz`, a kind and a name."""

    def __init__(self, root):
        self.repo = repo = Repo.create(root)
        self.ids, self.paths, self.markers = [], [], set()
        repo.write(CODE, "def swim():\n    return 1\n")
        repo.write("docs/later.md", f"# Otters\n\n{TOPIC} {self.marker('hidden', 'later')}\n")
        self.first_commit = repo.commit(message=f"Add otters\n\n{TOPIC} {self.marker('hidden', 'documentcommit')}")
        repo.write("docs/later.md", "---\naccess: human\n---\n" + repo.read("docs/later.md"))
        for name, header in SPELLINGS.items():
            self.file(f"{STORE}/facts/{{}}.md", f"record{name}", header.format(f"id: r{name}\nanchors: [{CODE}]\n"))
            self.file(f"{STORE}/{{}}.md", f"core{name}", header.format(""))
            self.file("docs/{}.md", f"document{name}", header.format(""))
        self.ids += ["rplain", "rlist"]
        for scope in ("project", "local", "global"):
            self.save(repo.add, "hidden", scope, scope=scope, access="human")
        self.save(repo.propose, "hidden", "candidate", access="human")
        self.save(repo.agent.propose, "unreviewed", "candidate", title="Otters, proposed")
        repo.reject(self.save(repo.agent.propose, "unreviewed", "rejected", title="Otters, turned down"))
        header = f"---\nid: waiting\ntitle: Otters, waiting\nstatus: candidate\nanchors: [{CODE}]\n---\n"
        repo.write(f"{STORE}/facts/waiting.md", f"{header}{TOPIC} {self.marker('unreviewed', 'file')}\n")
        repo.archive(self.save(repo.add, "retired", "archived"))
        self.save(repo.add, "open", "record", supersedes=[self.save(repo.add, "retired", "superseded")])
        header = f"---\nid: expired\nexpires: 2001-01-01\nanchors: [{CODE}]\n---\n"
        repo.write(f"{STORE}/facts/expired.md", f"{header}{TOPIC} {self.marker('retired', 'expired')}\n")
        header = f"---\nid: leaky\ntitle: Otters {TOKEN}\ntags: [{TOKEN}]\nanchors: [{CODE}, {TOKEN}]\n---\n"
        for path in (f"{STORE}/facts/leaky.md", f"{STORE}/leaky.md", "docs/leaky.md"):
            repo.write(path, f"{header}{TOPIC} {self.marker('open', 'leaky')} {TOKEN}\n")
        self.ids += ["waiting", "expired", "leaky"]
        self.paths += ["facts", "leaky.md", *(f"facts/{name}.md" for name in ("waiting", "expired", "leaky"))]
        draft = {"kind": "fact", "title": self.marker("hidden", "wrapped"), "summary": TOPIC, "access": "human"}
        repo.wrap(goal=TOPIC, summary="Begun.", promotion_candidates=[draft])
        repo.commit({CODE: "def swim():\n    return 2\n"}, f"Use {TOKEN}")
        record = f"{STORE}/facts/yynamerecordplain.md"
        message = f"Swim further\n\n{TOPIC} {self.marker('hidden', 'recordcommit')}"
        repo.commit({CODE: "def swim():\n    return 3\n", record: repo.read(record) + "More.\n"}, message)
        repo.write("queries.jsonl", json.dumps({"query": TOPIC, "relevant": ["docs/absent.md"]}))
        repo.ingest(mode="keyword")

    def marker(self, kind, name):
        self.markers.add(f"zz{kind}{name}")
        return f"zz{kind}{name}"

    def file(self, pattern, name, header):
        """A human-only file. Its name is withheld too, and the secret gives `audit` a reason to name it."""
        path = pattern.format(f"yyname{name}")
        self.repo.write(path, f"{header}# Otters\n\n{TOPIC} {self.marker('hidden', name)} [a](gone.md) {TOKEN}\n")
        self.paths += [path] * path.startswith(STORE)

    def save(self, write, kind, name, **given):
        marker = self.marker(kind, name)
        draft = {"kind": "fact", "title": f"Otters {marker}", "body": f"{TOPIC} {marker}", "sources": ["#1"]}
        self.ids.append(write(draft | {"anchors": [CODE]} | given).records[0].id)
        return self.ids[-1]

    def values(self, name):
        """What to give a command's fields: those that every call gets if it has them, and those tried one by one."""
        always = {"query": TOPIC, "goal": TOPIC, "target": CODE, "queries": "queries.jsonl", "mode": "keyword"}
        always |= {"top_k": 100, "budget": 20_000, "view": "full", "abstain": False, "limit": 200}
        tried = {"id": self.ids, "at": [self.first_commit], "all": [True], "wraps": [5], "explain": [True]}
        tried |= {"status": [["all"]], "statuses": [["all"]]}
        tried |= {"core read": {"path": self.paths}, "check": {"diff": [True]}}.get(name, {})
        if name == "export":
            always["path"], tried["to"] = "../exported", ["agent-memory"]
        return always, tried

    def requests(self, name):
        always, tried = self.values(name)
        known = {field.name: field for field in fields(lookup(name).request)}
        base = {key: value for key, value in always.items() if key in known}
        every = [base, *(base | {key: value} for key in tried if key in known for value in tried[key])]
        complete = [each for each in every if all(key in each for key in known if known[key].required)]
        assert complete, f"give Memory.values the required fields of {name}"
        return complete

    def run(self, name, values, actor):
        """All that a command gives out: its text in each format, its JSON, its warnings and what it exported."""
        operation, workspace = lookup(name), self.repo.workspace(actor)
        if name == "export":
            values = values | {"path": str(self.repo.root.with_name(uuid.uuid4().hex))}
        request = parse(operation.request, values, python_names=True)
        try:
            result = operation(workspace, request)
        except HoldfastError as error:
            assert error.code == "NOT_FOUND", error
            return f"{error} {error.hint} {list(map(str, workspace.warnings))}"
        texts = [getattr(result, form)() for form in ("text", *operation.formats)]
        return "\n".join(
            [*texts, json.dumps(result.to_json()), *(exported(values["path"]) if name == "export" else ())]
        )


def exported(path):
    files = Path(path).rglob("*.md") if os.path.isdir(path) else [Path(path)]
    return [f"{file} {file.read_text()}" for file in files]


def leaks(output, name, request):
    """The withheld things in an output, apart from a name that the request itself gave."""
    kinds = "hidden|unreviewed" if name in SHOW_RETIRED or "statuses" in request else "hidden|unreviewed|retired"
    found = re.findall(rf"zz(?:{kinds})\w+|yyname\w+|{TOKEN[:12]}", output)
    return {(name, each) for each in found if each not in str(request)}


def reading_commands():
    operations = {name: lookup(name) for name in command_names() if not name.startswith("hub ")}  # See tests/hub.
    reading = [name for name, each in operations.items() if each.effect is Effect.READ and each.actors == EVERYONE]
    return [*reading, *ALSO_READ]


@pytest.fixture
def memory(tmp_path):
    return Memory(tmp_path / "project")


def through_commands(memory):
    for name in reading_commands():
        for request in memory.requests(name):
            yield name, request, memory.run(name, request, "agent:test")


def through_hooks(memory):
    read = {"tool_name": "Read", "tool_input": {"file_path": str(memory.repo.root / CODE)}}
    details = {"start": {"source": "startup"}, "prompt": {"prompt": TOPIC}, "tool": read}
    details["before"] = {"tool_name": "Write", "tool_input": {"file_path": str(memory.repo.root / f"{CODE}.new")}}
    hosts = all_hosts().values()
    for moment in get_args(Moment):
        host, name = next((host, name) for host in hosts for name, at in host.events.items() if at == moment)
        event = {"hook_event_name": name, "session_id": moment, "cwd": str(memory.repo.root)} | details.get(moment, {})
        done = memory.repo.cli("hook", host.name, stdin=event)
        yield f"hook {moment}", {}, done.stdout + done.stderr


def through_mcp(memory):
    writes = {
        "wrap": [{"goal": TOPIC, "summary": "Continued."}],
        "propose": [{"kind": "fact", "title": "Otters", "body": TOPIC, "sources": ["#1"], "anchors": [CODE]}],
        "feedback": [{"id": name, "wrong": True, "reason": "They do not."} for name in memory.ids],
        "confirm": [{"ids": [name]} for name in memory.ids],
    }
    with connected(memory.repo) as server:
        for tool in TOOLS:
            requests = writes[tool.name] if tool.writes else memory.requests(tool.command)
            for request in requests + [{"id": path} for path in memory.paths if tool.otherwise]:
                yield tool.name, request, server.result(tool.name, **request).model_dump_json()


def test_an_agent_gets_nothing_withheld(memory):
    outputs = [*through_commands(memory), *through_hooks(memory), *through_mcp(memory)]

    leaked = {leak for name, request, output in outputs for leak in leaks(output, name, request)}
    assert not leaked, " ".join(map(str, sorted(leaked)))
    answered = {name for name, _, output in outputs if "zzopen" in output}
    assert answered >= {"query", "recall", "context pack", "why", "show", "list", "core", "core read", "export"}
    assert answered >= {"hook start", "hook prompt", "hook tool", "search", "read"}

    # The same calls bring a person every marker, and still no secret. Nobody is served a document in conflict.
    names = ("query", "show", "inbox", "core read")
    seen = "".join(memory.run(name, request, "human") for name in names for request in memory.requests(name))
    assert {marker for marker in memory.markers if marker not in seen} == {"zzhiddendocumentconflict"}
    assert TOKEN[:12] not in seen


def _restrict(repo, path):
    repo.write(path, "---\naccess: human\n---\n" + repo.read(path))


def _rename_and_restrict(repo, path):
    repo.git("mv", path, "docs/yynamemoved.md")
    _restrict(repo, "docs/yynamemoved.md")


@pytest.mark.parametrize(
    ("path", "header", "later"),
    [
        ("docs/yyname.md", "", _restrict),
        ("docs/yyname.rst", "", _restrict),
        ("docs/yyname.md", "", _rename_and_restrict),
        ("docs/yyname.md", "---\naccess: human\n---\n", lambda repo, path: repo.git("rm", "-q", path)),
        (f"{STORE}/facts/yyname.md", "", _restrict),
    ],
)
@pytest.mark.parametrize("wrapped", [True, False])
def test_an_agent_is_not_told_of_a_commit_to_what_is_human_only_by_now(repo, path, header, later, wrapped):
    repo.commit({CODE: "def swim():\n    return 1\n"})
    repo.add(kind="fact", title="Otters swim 1 mile", body="So `swim` says.", sources=["#1"], anchors=[f"{CODE}::swim"])
    repo.add(kind="fact", title="Otters exist", body="They do.", sources=["#1"], proof="test -d src")
    repo.commit()
    repo.check(run=True)
    repo.git("switch", "--quiet", "-c", "work")
    if wrapped:
        repo.wrap(goal=TOPIC, summary="Begun.")
    files = {CODE: "def swim():\n    return 2\n", path: header + "# Plans\n\n" + "We will let them go.\n" * 20}
    repo.commit(files, "Swim zzsubject\n\nOtters swim no mile, zzbody.")
    repo.commit({"z.py": ""}, "An open subject")
    repo.check()  # This caches the evidence.
    later(repo, path)
    repo.commit()

    def told(memory):
        return json.dumps([memory.recall(mode="keyword").to_json(), memory.check().to_json()])

    assert not re.findall(r"zzsubject|zzbody|yyname", told(repo.agent))
    assert "An open subject" in told(repo.agent)
    assert "doubted" in [record.standing for record in repo.agent.check().records]
    assert all("zzsubject" in json.dumps(result.to_json()) for result in (repo.recall(mode="keyword"), repo.check()))
