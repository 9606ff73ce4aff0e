"""How the cost of writing and looking up records grows with the store.

Usage: python benchmarks/records.py [SMALL LARGE]

Each figure is CPU time through the Python API, so start-up hides nothing: the least of five interleaved runs, except
for the batch and the first lookup, which happen once.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

import holdfast

_numbers = count()


def draft() -> dict[str, object]:
    number = next(_numbers)
    title, body = f"Service {number} listens on {7000 + number}", f"The port of service {number} is set in app.toml."
    return {"kind": "fact", "title": title, "body": body, "tags": ["ports"], "sources": [f"#{number}"]}


def cpu_seconds(step: Callable[[], object]) -> float:
    start = time.process_time()
    step()
    return time.process_time() - start


class Store:
    """A repository with some number of records, and what each step has cost in it."""

    def __init__(self, root: Path, size: int) -> None:
        subprocess.run(["git", "init", "--quiet", str(root)], check=True)
        person, agent = holdfast.open(root, actor="human"), holdfast.open(root, actor="agent")
        batch = [draft() for _ in range(size)]
        self.costs = {"`add`, the whole store as one batch": cpu_seconds(lambda: person.add(batch))}
        record_id = person.add(draft()).records[0].id
        time.sleep(2)  # The cards of files that were written a moment ago are not saved.
        self.costs["`show`, the first time"] = cpu_seconds(lambda: person.show(record_id))
        self.steps: dict[str, Callable[[], object]] = {
            "`add`, one record": lambda: person.add(draft()),
            "`propose`, one record": lambda: agent.propose(draft()),
            "`show`": lambda: person.show(record_id),
        }

    def measure(self) -> None:
        for name, step in self.steps.items():
            self.costs[name] = min(cpu_seconds(step), self.costs.get(name, float("inf")))


def main(small: int = 10_000, large: int = 100_000) -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["HOLDFAST_HOME"] = os.path.join(folder, "home")
        few, many = Store(Path(folder, "small"), small), Store(Path(folder, "large"), large)
        for _ in range(5):
            few.measure()
            many.measure()
    print(f"| Step | {small:,} records | {large:,} records | Ratio |\n|---|---|---|---|")
    for name, cost in few.costs.items():
        print(f"| {name} | {cost * 1000:,.0f} ms | {many.costs[name] * 1000:,.0f} ms | {many.costs[name] / cost:.1f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
