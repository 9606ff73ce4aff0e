"""Three clones write and sync in a random order. In the end they agree, and nothing is lost.

`SYNC_SEEDS=50` tries more orders.
"""

import os
from random import Random

import pytest

from holdfast.store.working import Working
from tests.sync.team import Remote, loop, team_of

SEEDS = range(int(os.environ.get("SYNC_SEEDS", "2")))


def settle(machines, **options):
    """Sync in turn until a round is quiet. News can need an answer: an undone approval has its edits sent again."""
    for _ in range(4):
        results = [each.sync(yes=True, **options) for each in machines]
        if not any(result.sent or result.received for result in results):
            return
    pytest.fail("files still pass after three rounds")


class Story:
    """What was done on any clone, kept without Holdfast's help."""

    def __init__(self, random):
        self.random = random
        self.sessions, self.loops, self.waiting, self.verdicts, self.private = set(), set(), set(), [], {}

    def wrap(self, machine, word):
        threads = [thread.id for thread in machine.threads().threads]
        thread = self.random.choice([*threads, "new"])
        self.sessions.add(machine.wrap(goal=word, summary=word, thread=thread, openLoops=[loop(word)]).session_id)
        self.loops.add(word)

    def close(self, machine, word):
        if loops := sorted(open_loops(machine)):
            title, thread = self.random.choice(loops)
            closing = [loop(title, status="closed")]
            self.sessions.add(machine.wrap(goal=word, summary=word, thread=thread, openLoops=closing).session_id)
            self.loops.discard(title)

    def propose(self, machine, word):
        self.waiting.add(machine.suggest(word))

    def keep_private(self, machine, word):
        self.private[machine.suggest(f"Walrus {word}", self.random.choice(["local", "global"]))] = machine

    def review(self, machine, word):
        titles = {title: name for name, title in machine.waiting().items() if name not in self.private}
        if titles:
            name, verb = titles[self.random.choice(sorted(titles))], self.random.choice(["approve", "reject", "edit"])
            getattr(machine, verb)(name, **{"title": word} if verb == "edit" else {})
            if verb != "edit":
                self.verdicts.append((name, machine))

    def undo(self, machine, _word):
        mine = [each for each in self.verdicts if each[1] is machine]
        if mine and len(machine.log(mine[-1][0], actions=["approve", "reject"]).entries) == 1:
            machine.undo(mine[-1][0])
            self.verdicts.remove(mine[-1])

    def sync(self, machine, _word):
        machine.sync(yes=True)


def open_loops(machine):
    workspace = machine.workspace()
    states = Working(workspace.control, workspace.warn).threads
    return {(item.title, thread.id) for thread in states for item in thread.open_loops}


@pytest.mark.parametrize("seed", SEEDS)
def test_three_clones_converge(tmp_path, seed):
    remote, *machines = team_of(tmp_path, "ann", "bob", "cat")
    story = Story(random := Random(seed))
    steps = [story.wrap, story.close, story.propose, story.keep_private, story.review, story.undo, story.sync]
    for number, step in enumerate(random.choices(steps, [3, 1, 3, 1, 3, 2, 6], k=60)):
        step(random.choice(machines), f"Step {number}")

    settle(machines)

    inboxes = []
    for each in machines:
        assert {file.stem for file in each.root.glob(".git/holdfast/memory/sessions/*")} >= story.sessions
        assert {title for title, _ in open_loops(each)} == story.loops
        assert each.threads(all=True).threads == machines[0].threads(all=True).threads
        own = {name for name, owner in story.private.items() if owner is each}
        assert each.waiting().keys() == (story.waiting - {name for name, _ in story.verdicts}) | own
        inboxes.append({name: title for name, title in each.waiting().items() if name not in own})
    assert inboxes[0] == inboxes[1] == inboxes[2]
    assert "Walrus" not in remote.every_object()


@pytest.mark.parametrize("seed", SEEDS)
def test_three_global_stores_converge(tmp_path, seed):
    _, *machines = team_of(tmp_path, "desk", "laptop", "server")
    options = {"scope": "global", "remote": Remote.bare(tmp_path / "private.git").url}
    random, written, removed = Random(seed), set(), set()
    for number in range(36):
        machine, path = random.choice(machines), random.choice(["a.md", "b.md", "notes/c.md", "tools/d.md"])
        step = random.choices(["sync", "add a line", "delete"], [5, 5, 1])[0]
        lines = machine.store.read(path).splitlines() if (machine.store.root / path).exists() else []
        if step == "sync":
            machine.sync(yes=True, **options)
        elif step == "delete" and lines:
            machine.core_write(path, delete=True, scope="global")
            removed.update(lines)
        else:
            lines.insert(random.randint(0, len(lines)), f"Line {number}.")
            machine.core_write(path, text="\n".join(lines) + "\n", scope="global")
            written.add(f"Line {number}.")

    settle(machines, **options)

    stores = [
        {file.relative_to(each.store.root): file.read_text() for file in each.store.root.rglob("*.md")}
        for each in machines
    ]
    assert stores[0] == stores[1] == stores[2]
    assert written - removed <= {line for text in stores[0].values() for line in text.splitlines()}
    assert not [path for path in stores[0] if path.name.startswith("MEMORY.") and path.name != "MEMORY.md"]
