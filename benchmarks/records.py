"""How the cost of writing and looking up records grows with the store.

Usage: python -m benchmarks.records [--work WORK] [SMALL LARGE]

Each figure is CPU time, the least of five interleaved runs; the batch and the first lookup happen once. Calls go
through the Python API, so start-up hides nothing, except in the rows for whole commands. WORK keeps the stores.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import holdfast
from benchmarks.hooks import PROGRAM, timed


def draft() -> dict[str, object]:
    number = uuid.uuid4().int % 10**12
    title, body = f"Service {number} listens on {7000 + number}", f"The port of service {number} is set in app.toml."
    return {"kind": "fact", "title": title, "body": body, "tags": ["ports"], "sources": [f"#{number}"]}


def cpu_seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


class Store:
    """A repository with some number of records, and what each step has cost in it."""

    def __init__(self, root: Path, size: int) -> None:
        self.costs: dict[str, float] = {}
        is_new = not root.exists()
        subprocess.run(["git", "init", "--quiet", str(root)], check=True)
        person, agent = holdfast.open(root, actor="human"), holdfast.open(root, actor="agent")
        if is_new:
            batch = [draft() for _ in range(size)]
            self.costs["`add`, the whole store as one batch"] = cpu_seconds(lambda: person.add(batch))
        record_id = person.add(draft()).records[0].id
        shutil.rmtree(root / ".git/holdfast/cache/records", ignore_errors=True)
        time.sleep(2)  # The stamp of a file that was written a moment ago is not final.
        self.costs["`show`, the first time"] = cpu_seconds(lambda: person.show(record_id))

        def command(*arguments: str, stdin: str = "") -> float:
            return timed(root, [PROGRAM, *arguments], stdin.encode())[0][1]

        def stat_all() -> None:
            for entry in os.scandir(root / "docs/memory/facts"):
                entry.stat()

        self.steps: dict[str, Callable[[], float]] = {
            "`add`, one record": lambda: cpu_seconds(lambda: person.add(draft())),
            "`propose`, one record": lambda: cpu_seconds(lambda: agent.propose(draft())),
            "`show`": lambda: cpu_seconds(lambda: person.show(record_id)),
            "`propose`, the whole command": lambda: command("propose", "--input", "-", stdin=json.dumps(draft())),
            "`show`, the whole command": lambda: command("show", record_id),
            "Only a `stat` of every record file": lambda: cpu_seconds(stat_all),
        }

    def measure(self) -> None:
        for name, step in self.steps.items():
            self.costs[name] = min(step(), self.costs.get(name, float("inf")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path)
    parser.add_argument("sizes", type=int, nargs="*", default=[10_000, 100_000])
    arguments = parser.parse_args()
    small, large = arguments.sizes
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOLDFAST_HOME"] = os.path.join(folder, "home")
        few, many = (Store(Path(arguments.work or folder, f"records-{size}"), size) for size in (small, large))
        for _ in range(5):
            few.measure()
            many.measure()
    print(f"| Step | {small:,} records | {large:,} records | Ratio |\n|---|---|---|---|")
    for name in filter(many.costs.__contains__, few.costs):
        cost = few.costs[name]
        print(f"| {name} | {cost * 1000:,.0f} ms | {many.costs[name] * 1000:,.0f} ms | {many.costs[name] / cost:.1f} |")


if __name__ == "__main__":
    main()
