"""Writers and readers in four worktrees, with an MCP server, an indexer and branch switches; then duels.

    python -m benchmarks.reliability.crowds [--seconds 300] [--writers 16] [--readers 4] [--duels 100]

It exits with 1 if a write was lost, an answer mixed two commits, or anybody saw an error that is not the design's.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.invariants.harness.crowds import duel, gather
from tests.invariants.harness.world import World


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in {"seconds": 300, "writers": 16, "readers": 4, "duels": 100, "seed": 0}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    sizes = vars(parser.parse_args())
    duels = sizes.pop("duels")
    with tempfile.TemporaryDirectory() as name, World.made(Path(name).resolve() / "world") as world:
        counts, _, broken = gather(world, **sizes)
        for contest in ("approve", "supersede"):
            for _ in range(duels):
                outcomes = duel(world, contest)
                counts[f"duels to {contest}"] += 1
                broken += [f"a duel to {contest} ended in {outcomes}"] * (outcomes != ["CONFLICT", "won"])
    for text, times in Counter(broken).items():
        print(f"BROKEN {times} times: {text}")
    print("| What | Count |\n|---|---|")
    for what, count in [*sorted(counts.items()), ("broken promises", len(broken))]:
        print(f"| {what} | {count:,} |")
    return bool(broken)


if __name__ == "__main__":
    sys.exit(main())
