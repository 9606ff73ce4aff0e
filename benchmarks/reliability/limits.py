"""How soon input past each limit is refused, with 1 GiB of address space.

    python -m benchmarks.reliability.limits

Each time is the least of three runs of the real program, start-up included. It exits with 1 if something is not
refused within a second.
"""

import sys
import tempfile
from pathlib import Path

from tests.invariants.harness.limits import EXCESSES
from tests.invariants.harness.world import World
from tests.scratch import Repo


def main() -> int:
    failures = 0
    print("| Input | Answer | Seconds | CPU seconds | MiB |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as name, World.made(Path(name).resolve() / "world") as world:
        repo = Repo.create(world.project.root)
        repo.commit({"README.md": "# Otters\n\nOtters hold hands.\n"})
        for title, excess in EXCESSES.items():
            cost = min((excess.run(repo) for _ in range(3)), key=lambda each: each.seconds)
            answer = excess.code if excess.is_refused(cost) else f"NOT REFUSED: {' '.join(cost.output.split())[-300:]}"
            failures += answer != excess.code or cost.seconds > 1
            print(f"| {title} | {answer} | {cost.seconds:.2f} | {cost.cpu_seconds:.2f} | {cost.mebibytes:.0f} |")
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
