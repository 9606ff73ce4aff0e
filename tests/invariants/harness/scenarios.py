"""Every writing operation, hook and cache as a command line, and the world that gives each something to do."""

import json
from collections.abc import Callable
from operator import itemgetter
from tempfile import TemporaryDirectory
from typing import NamedTuple

from holdfast.history.reading import read_history
from holdfast.working.trails import list_trails
from tests.invariants.harness import faults
from tests.scratch import Repo

SESSION = "talk"
_CODE = "def refresh(token):\n    fresh = token.renew()\n    return fresh.value\n"
_OTHER_CODE = "def connect(pool):\n    link = pool.take(timeout=3)\n    return link.open()\n"


class Scenario(NamedTuple):
    """In `line`, `{name}` is the id of a furnished record. A `stepwise` command writes each file on its own.

    `view` gives more that must be as before or as after, and `answer` the part of its JSON that no fault may change.
    `event` is a hook's input. `shows` is text in the output or the view, which proves that there was work to do.
    """

    line: str
    prepare: Callable | None = None
    actor: str = "human"
    sandboxed: bool = False
    stepwise: bool = False
    view: Callable | None = None
    answer: Callable | None = None
    event: dict | None = None
    shows: str = ""

    def arguments(self, world):
        return [word.format(root=world.root, **world.ids) for word in self.line.split()]

    def stdin(self, world, session=SESSION):
        event = json.dumps((self.event or {}) | {"session_id": session, "cwd": str(world.project.root)})
        return event.replace("{moved}", world.ids["moved"])

    def run(self, world, session=SESSION, **fault):
        sandbox = (world.project.root / ".git", world.home) if self.sandboxed else ()
        given = {"actor": self.actor, "sandbox": sandbox, "stdin": self.stdin(world, session)}
        return faults.run(self.arguments(world), world.project.root, **given, **fault)


def fact(title, **more):
    return {"kind": "fact", "title": title, "body": f"{title} matters to otters.", "sources": ["a talk"], **more}


def furnish(world):
    """Some of everything: records in each scope, stale anchors, candidates, a thread, an index and a remote."""
    project = Repo.create(world.project.root)
    Repo.create(world.neighbour.root)
    project.commit({"README.md": "# Otters\n\nOtters hold hands.\n", "auth.py": _CODE, "pool.py": _OTHER_CODE})
    made = [
        *project.add([fact("Plain"), fact("Shelved")]).records,
        *project.add([fact("Moved", anchors=["auth.py::refresh"]), fact("Changed", anchors=["pool.py"])]).records,
        *project.add([fact("Mine")], scope="global").records,
        *project.add([fact("Private")], scope="local").records,
        *project.agent.propose([fact("First"), fact("Second")]).records,
    ]
    world.ids = {record.title.lower(): record.id for record in made}
    project.archive(world.ids["shelved"])
    project.core_write("rules.md", text="# Rules\n\nBe kind to otters.\n")
    project.git("mv", "auth.py", "tokens.py")
    project.commit({"pool.py": _OTHER_CODE.replace("3", "30")})
    world.ids["session"] = project.wrap(goal="Otters", summary="Day one", decisions=["Count them"]).session_id
    project.ingest(mode="keyword")
    Repo.create(world.root / "handbook").commit({"facts/dams.md": "# Dams\n\nOtters build none.\n"})
    for remote in ("team.git", "own.git"):
        Repo.create(world.root / remote, "--bare", commit=False)
    candidates = [{"kind": "decision", "title": title, "summary": "For otters."} for title in ("Swim", "Dive")]
    inputs = {
        "batch": [fact("One"), fact("Two", kind="decision"), fact("Three", kind="plan")],
        "wrap": {"goal": "Otters", "summary": "Day two", "promotionCandidates": candidates},
        "promote": {"promotionCandidates": candidates},
    }
    for name, value in inputs.items():
        (world.root / f"{name}.json").write_text(json.dumps(value))
    (world.root / "notes.md").write_text("# Notes\n\nOtters sleep afloat.\n")


def _start_afresh(world):
    world.project.git("rm", "-rq", "docs")
    world.project.commit()
    for database in (world.project.root / ".git/holdfast/cache").glob("index.*"):
        database.unlink()


def _commit_documents(world):
    world.project.commit({f"docs/{number}.md": f"# Raft {number}\n\nOtters rest here.\n" for number in range(5)})


def _age_the_index(world):
    _commit_documents(world)
    world.project.ingest(mode="keyword")


def _write_by_hand(world):
    world.project.write("docs/memory/notes/deep/tides.md", "# Tides\n\nOtters mind them.\n")


def _attach(world):
    world.project.attach((world.root / "handbook").as_uri(), name="handbook")


def _install(world):
    world.project.install(["claude"])


def _wrap_in_a_sandbox(world):
    assert SCENARIOS["wrap in a sandbox"].run(world).acknowledged


def _die_half_way(world):
    """Leave a change whose first record is written, and whose others are not."""
    scenario, saved = SCENARIOS["add"], TemporaryDirectory(dir=faults.scratch())
    with saved:
        world.save(f"{saved.name}/world")
        steps = scenario.run(world).steps
        world.put_back(f"{saved.name}/world")
    first = next(at for at, (verb, path) in enumerate(steps) if verb == "rename" and "/one-" in path)
    scenario.run(world, fault="kill", at=first + 1)


def _receive_an_archive(world):
    other = Repo.create(world.root / "other")
    other.add([fact("Theirs"), fact("Also theirs", kind="plan")])
    other.agent.propose([fact("Perhaps")])
    other.wrap(goal="Beavers", summary="Theirs")
    other.export(world.root / "archive.json", scopes=["project", "local"])


def _let_a_teammate_share(world):
    teammate = world.project.clone("teammate")
    teammate.wrap(goal="Beavers", summary="Theirs")
    teammate.agent.propose([fact("Theirs")])
    teammate.sync(remote=str(world.root / "team.git"), yes=True)


def _prove(world):
    world.project.edit(world.ids["changed"], proof="grep -q timeout pool.py")


def _name_a_moved_file(world):
    world.project.commit(
        {"AGENTS.md": "Rafts are in `src/rafts.py`.\n", "src/rafts.py": _CODE.replace("token", "raft")}
    )
    world.project.git("mv", "src/rafts.py", "src/floats.py")
    world.project.commit()


def _write_decisions(world):
    for number, status in enumerate(("Accepted", "Rejected"), 1):
        text = f"# {number}. Rafts of {number}\n\n## Status\n\n{status}\n\n## Decision\n\n{number} float.\n"
        Repo(world.root).write(f"adr/000{number}-rafts.md", text)


def _hook(name, prepare=None, shows="", sandboxed=False, **event):
    event |= {"hook_event_name": name}
    return Scenario("hook claude", prepare, "agent", sandboxed, stepwise=True, event=event, shows=shows)


def _shell(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def _file(tool, path):
    return {"tool_name": tool, "tool_input": {"file_path": path}}


def _send(world, name, **event):
    assert _hook(name, **event).run(world).status == 0


def _converse(world):
    """Records for each moment, and a conversation that has a trail. No trigger table is up to date."""
    _send(world, "UserPromptSubmit", prompt="Teach the otters to count their rafts")
    _send(world, "PostToolUse", **_file("Write", "README.md"))
    guards = [fact(title, triggers={"commands": ["make release"]}, guard=True) for title in ("Tag first", "Sign it")]
    error = fact("Leases", triggers={"errors": ["lease was lost"]})
    anchored = [fact(title, anchors=["pool.py::connect"]) for title in ("Pools drain slowly", "Links time out")]
    world.project.add([*guards, error, *anchored])
    world.project.commit()
    world.project.ingest(mode="keyword")
    _send(world, "PreToolUse", **_shell("true"))
    world.project.add([fact("Late", triggers={"commands": ["make release"]})])


def _edit_after_a_read(world):
    _converse(world)
    _send(world, "PostToolUse", **_file("Read", "pool.py"))
    world.project.write("pool.py", _OTHER_CODE.replace("(pool)", "(pool, retries)"))


def _be_served_and_refused(world):
    _converse(world)
    world.project.agent.query("Moved", mode="keyword")
    _send(world, "PreToolUse", **_shell("make release"))


def _name_in_a_decision(world):
    text = "# Tides come last\n\nStatus: accepted\n\nSee `src/tides.py`.\n"
    world.project.commit({"docs/adr/0001-tides.md": text, "src/tides.py": "HIGH = 2\n"})
    world.project.ingest(mode="keyword")


def _revert(world):
    """The commit index has yet to see the revert."""
    world.project.commit({"dive.py": "DEPTH = 3\n"}, "Dive")
    world.project.commit({"dive.py": "DEPTH = 30\n"}, "Dive deeper for clams")
    world.project.ingest(mode="keyword")
    world.project.git("revert", "--no-edit", "HEAD")


def _begin_to_wrap(world):
    _converse(world)
    _send(world, "PreToolUse", **_shell("holdfast wrap"))


def _trails_after_the_call(world):
    """The host tells the hooks that the command has ended, however it did."""
    _send(world, "PostToolUse", **_shell("holdfast wrap"))
    return [(trail.prompts, trail.files) for trail in list_trails(world.project.workspace())]


def _make_history(world):
    """More commits than one page of the commit index."""
    for number in range(40):
        world.project.write("dive.py", f"DEPTH = {number}\n")
        world.project.git("add", "dive.py")
        world.project.git("commit", "--quiet", "-m", f"Dive {number} feet for clams")


def _make_a_first_history(world):
    _make_history(world)
    for database in (world.project.root / ".git/holdfast/cache").glob("commits.*"):
        database.unlink()


def _rewrite_history(world):
    _make_history(world)
    world.project.ingest(mode="keyword")
    world.project.git("reset", "--quiet", "--hard", "HEAD~3")


def _history(world):
    def work(history):
        matching = filter(history.__contains__, history.index.occurrences("clam", below=len(history.marks)))
        return [each.subject for each in history.touching("dive.py")], len(list(matching))

    return read_history(world.project.workspace(), work, seconds=None)


def _change_what_is_used(world):
    code = "TRIES = 3\n\n\ndef dive():\n    return TRIES\n"
    world.project.commit({"dive.py": code})
    world.project.add([fact("A dive has 3 tries", anchors=["dive.py::dive"])])
    world.project.commit({"dive.py": code.replace("3", "5")}, "Allow more tries")


def _refute(world):
    """The cached verdict is a pass, and the proof now fails."""
    _prove(world)
    world.project.check(run=True)
    world.project.write("pool.py", _OTHER_CODE.replace("timeout", "wait"))


def _standings(data):
    return [(each["title"], each["standing"], each["evidence"]) for each in data["records"]]


def _proof_passes(world):
    return [each.title for each in world.project.check().records if each.standing == "proven"]


_WRAP = "wrap --input {root}/wrap.json"
SCENARIOS = {
    "wrap": Scenario(_WRAP, actor="agent"),
    "wrap in a sandbox": Scenario(_WRAP, actor="agent", sandboxed=True),
    "add in a sandbox": Scenario("add --input {root}/batch.json", sandboxed=True),
    "moving pending files home": Scenario("status", _wrap_in_a_sandbox),
    "recovery": Scenario("status", _die_half_way),
    "add": Scenario("add --input {root}/batch.json"),
    "add globally": Scenario("add --input {root}/batch.json --scope global"),
    "add outside a repository": Scenario("add --input {root}/batch.json --scope global --cwd {root}"),
    "propose": Scenario("propose --input {root}/batch.json", actor="agent"),
    "promote": Scenario("promote --input {root}/promote.json"),
    "approve": Scenario("approve {first} {second}"),
    "approve globally": Scenario("approve {first} {second} --scope global"),
    "reject": Scenario("reject {first} {second} --reason No"),
    "edit": Scenario("edit {plain} --title Renamed --kind decision"),
    "edit the scope": Scenario("edit {private} --scope project"),
    "supersede": Scenario("supersede {plain} --title Better --body Otters"),
    "archive": Scenario("archive {plain} {mine} {private}"),
    "restore": Scenario("restore {shelved}"),
    "forget": Scenario("forget {plain} {first} {mine} --yes"),
    "feedback": Scenario("feedback {plain} --wrong --reason No", actor="agent"),
    "check": Scenario("check --fix"),
    "check with proofs": Scenario("check --run --fix", _prove),
    "check documents": Scenario("check --docs --fix", _name_a_moved_file),
    "add a guard": Scenario("add --kind fact --title Guarded --body Otters --trigger-command make --guard"),
    "propose a confirmation": Scenario("confirm {changed}", actor="agent"),
    "confirm": Scenario("confirm {changed}"),
    "core write": Scenario("core write topics/notes.md --input {root}/notes.md"),
    "core write, moving": Scenario("core write rules.md --move-to topics/rules.md"),
    "core index": Scenario("core index", _write_by_hand),
    "attach": Scenario("attach file://{root}/handbook --name handbook"),
    "detach": Scenario("detach handbook", _attach),
    "undo": Scenario("undo"),
    "undo a review": Scenario("undo", lambda world: world.project.approve(world.ids["first"])),
    "sync": Scenario("sync --remote {root}/team.git --yes", _let_a_teammate_share),
    "sync globally": Scenario("sync --scope global --remote {root}/own.git --yes"),
    "import": Scenario("import {root}/archive.json", _receive_an_archive),
    "import a folder": Scenario("import {root}/handbook --from agent-memory --approve"),
    "import decisions": Scenario("import {root}/adr --approve", _write_decisions),
    "export": Scenario("export memory.json"),
    "export a folder": Scenario("export copy --to agent-memory", stepwise=True),
    "install": Scenario("install claude", stepwise=True),
    "install copilot": Scenario("install copilot", stepwise=True),
    "install git hooks": Scenario("install git", stepwise=True),
    "uninstall": Scenario("uninstall claude", _install, stepwise=True),
    "init": Scenario("init --mode keyword", _start_afresh),
    "init for a team": Scenario("init --team --mode keyword", _start_afresh),
    "config": Scenario("config review merge"),
    "config for one clone": Scenario("config review merge --scope local"),
    "config globally": Scenario("config review merge --scope global"),
    "ingest": Scenario("ingest --mode keyword", _commit_documents),
    "gc": Scenario("gc --keep-days 0", _age_the_index),
    "gc of commits": Scenario("gc", _rewrite_history, view=_history, shows='"commits": 3'),
    "ingest of commits": Scenario("ingest --mode keyword", _make_a_first_history, view=_history, shows="Dive 39"),
    "why": Scenario("why dive.py", _make_history, view=_history, answer=itemgetter("commits"), shows="Dive 39"),
    "judging": Scenario(
        "check",
        _change_what_is_used,
        view=lambda world: _standings(world.project.check().to_json()),
        answer=_standings,
        shows="went from 3 to 5",
    ),
    "refuting": Scenario("check --run", _refute, view=_proof_passes, answer=_standings, shows="refuted"),
    "wrap of a trail": Scenario(_WRAP, _begin_to_wrap, "agent", view=_trails_after_the_call, shows="[([], [])]"),
    "wrap of a trail in a sandbox": Scenario(
        _WRAP, _begin_to_wrap, "agent", sandboxed=True, view=_trails_after_the_call, shows="[([], [])]"
    ),
    "hook at a start": _hook("SessionStart", _converse, "Teach the otters", source="compact"),
    "hook at a prompt": _hook("UserPromptSubmit", _converse, "Records", prompt="Why do pools drain slowly?"),
    "hook at a guard": _hook("PreToolUse", _converse, "deny", **_shell("make release")),
    "hook at a failure": _hook("PostToolUseFailure", _converse, "Records", error="lease was lost", **_shell("make")),
    "hook at a read": _hook("PostToolUse", _converse, "Links time out", **_file("Read", "pool.py")),
    "hook at an edit": _hook("PostToolUse", _edit_after_a_read, "may be stale", **_file("Edit", "pool.py")),
    "hook at a decision": _hook("PostToolUse", _name_in_a_decision, "Tides", **_file("Read", "src/tides.py")),
    "hook at a revert": _hook(
        "PostToolUse",
        _revert,
        "was reverted",
        tool_name="Edit",
        tool_input={"file_path": "dive.py", "old_string": "DEPTH = 3", "new_string": "DEPTH = 30"},
    ),
    "hook at a stop": _hook("Stop", _be_served_and_refused, "'cited': {'", last_assistant_message="See [{moved}]."),
    "hook in a sandbox": _hook("PostToolUse", None, "Edited: pool.py", sandboxed=True, **_file("Edit", "pool.py")),
}
