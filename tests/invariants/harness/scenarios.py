"""Every writing operation as a command line, and the world that gives each something to do."""

import json
from collections.abc import Callable
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.invariants.harness import faults
from tests.scratch import Repo

_CODE = "def refresh(token):\n    fresh = token.renew()\n    return fresh.value\n"
_OTHER_CODE = "def connect(pool):\n    link = pool.take(timeout=3)\n    return link.open()\n"


class Scenario(NamedTuple):
    """In `line`, `{name}` is the id of a furnished record. A `stepwise` command writes each file on its own."""

    line: str
    prepare: Callable | None = None
    actor: str = "human"
    sandboxed: bool = False
    stepwise: bool = False

    def arguments(self, world):
        return [word.format(root=world.root, **world.ids) for word in self.line.split()]

    def run(self, world, **fault):
        sandbox = (world.project.root / ".git", world.home) if self.sandboxed else ()
        return faults.run(self.arguments(world), world.project.root, actor=self.actor, sandbox=sandbox, **fault)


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


SCENARIOS = {
    "wrap": Scenario("wrap --input {root}/wrap.json", actor="agent"),
    "wrap in a sandbox": Scenario("wrap --input {root}/wrap.json", actor="agent", sandboxed=True),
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
}
