"""How time and memory grow below the limits: each command at a usual size, and at ten times that.

    python -m benchmarks.reliability.growth [--only WORD]

Each figure is the least of three runs of the real program with 1 GiB of address space, start-up and git included.
"Growth" divides what the two sizes cost beyond a store of one item, so 10 is linear. Search is by keywords.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from holdfast.model.sessions import Decision, OpenLoop, Session, new_session_id
from holdfast.model.times import timestamp
from holdfast.store.sessions import encode_session, session_file
from tests.invariants.harness.limits import Cost, capped
from tests.invariants.harness.world import World
from tests.scratch import Repo

CONTROL, CACHE = ".git/holdfast/memory", ".git/holdfast/cache"
CHANCE = random.Random(0)
WORDS = ["".join(CHANCE.choices("bcdfglmnprstaeiou", k=6)) for _ in range(5000)]
QUERY = f"query {WORDS[0]} {WORDS[1]} --mode keyword"
WRAP = "wrap --goal Otters --summary More"


class Case(NamedTuple):
    """`lines` are command lines, each with a folder to delete before it runs, if any."""

    things: str
    usual: int
    fill: Callable[[Repo, int], None]
    lines: dict[str, tuple[str, str | None]]


def prose(words: int) -> str:
    return " ".join(CHANCE.choices(WORDS, k=words))


def wraps(repo: Repo, count: int, per_thread: int) -> None:
    """Each makes a decision, opens a loop and closes the one before. Every tenth adds a constraint."""
    head, parent = repo.git("rev-parse", "HEAD"), ""
    for at in range(count):
        when = timestamp(1.7e9 + at * 60)
        loops = [OpenLoop(id=f"l{at}", title=prose(5)), OpenLoop(id=f"l{at - 1}", title="Done", status="closed")]
        session = Session(
            session_id=new_session_id(when),
            goal="Otters",
            summary=prose(40),
            constraints=[prose(8)] * (at % 10 == 0),
            decisions=[Decision(title=prose(5), summary=prose(20)).completed("")],
            open_loops=loops,
            next_actions=[prose(6)],
            source_head_sha=head,
            created_at=when,
            thread=f"t{at // per_thread:07}",
            parents=[parent] * bool(at % per_thread),
            author="dev@example.com",
            actor="human",
            branch="main",
            recorded_at=when,
        )
        parent = session.session_id
        repo.write(f"{CONTROL}/{session_file(parent)}", encode_session(session))


def drafts(count: int) -> list[dict[str, object]]:
    return [{"kind": "fact", "title": prose(6), "body": prose(50), "sources": ["a talk"]} for _ in range(count)]


def records(repo: Repo, count: int) -> None:
    repo.add(drafts(count))
    repo.commit()


def page(sections: int) -> str:
    return "".join(f"## {prose(3)}\n\n{prose(70)}\n\n" for _ in range(sections))


def payload(repo: Repo, count: int) -> None:
    items = {
        "constraints": [prose(8) for _ in range(count)],
        "openLoops": [{"title": prose(5), "nextAction": "Go"} for _ in range(count)],
    }
    repo.write("input.json", json.dumps({"goal": "Otters", "summary": "Here", "new": True} | items))


RESUMING = {
    "`recall`": ("recall --mode keyword", None),
    "`recall`, after a `sync` brings a wrap": ("recall --mode keyword", f"{CONTROL}/working"),
    "`wrap`": (WRAP, None),
}
SEARCHING = {"first `query`": (QUERY, CACHE), "`query`": (QUERY, None)}
CASES = [
    Case("wraps in one thread", 500, lambda repo, count: wraps(repo, count, count), RESUMING),
    Case("wraps, ten to a thread", 500, lambda repo, count: wraps(repo, count, 10), RESUMING),
    Case(
        "records",
        500,
        records,
        SEARCHING
        | {
            "`list`": ("list", None),
            "`audit`": ("audit", None),
            "`add`": ("add --kind plan --title {} --body B", None),
        },
    ),
    Case("candidates", 100, lambda repo, count: repo.propose(drafts(count)), {"`inbox`": ("inbox", None)}),
    Case("documents", 200, lambda repo, count: repo.commit({f"d/{at}.md": page(10) for at in range(count)}), SEARCHING),
    Case("sections in a document", 380, lambda repo, count: repo.commit({"a.md": page(count)}), SEARCHING),
    Case("loops and constraints in a payload", 800, payload, {"`wrap`": ("wrap --input input.json", CONTROL)}),
    Case(
        "records in a batch",
        500,
        lambda repo, count: repo.write("input.json", json.dumps(drafts(count))),
        {"`add`": ("add --input input.json", "docs"), "`propose`": ("propose --input input.json", "docs " + CONTROL)},
    ),
]


def cost(repo: Repo, line: str, folders: str | None) -> Cost:
    runs = []
    for _ in range(3):
        for folder in (folders or "").split():
            shutil.rmtree(repo.root / folder, ignore_errors=True)
        runs.append(capped([word.format(prose(3)) for word in line.split()], repo.root, cpu_seconds=300))
        assert '"ok": true' in runs[-1].output, runs[-1].output
    return min(runs, key=lambda run: run.cpu_seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", default="", help="a word of the first column")
    only = parser.parse_args().only
    print("| Size | Command | CPU seconds | Growth | MiB |\n|---|---|---|---|---|")
    for case in (case for case in CASES if only in case.things):
        costs: dict[str, list[Cost]] = {title: [] for title in case.lines}
        for count in (1, case.usual, 10 * case.usual):
            with tempfile.TemporaryDirectory() as name, World.made(Path(name).resolve() / "world") as world:
                case.fill(repo := Repo.create(world.project.root), count)
                for title, (line, folders) in case.lines.items():
                    costs[title].append(cost(repo, line, folders))
        for title, (least, usual, large) in costs.items():
            extra = [each.cpu_seconds - least.cpu_seconds for each in (usual, large)]
            growth = f"{extra[1] / extra[0]:.0f}" if extra[0] > 0.03 else "too fast to tell"
            seconds = f"{usual.cpu_seconds:.2f} → {large.cpu_seconds:.2f}"
            size = f"{case.usual:,} → {10 * case.usual:,} {case.things}"
            print(f"| {size} | {title} | {seconds} | {growth} | {usual.mebibytes:.0f} → {large.mebibytes:.0f} |")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
