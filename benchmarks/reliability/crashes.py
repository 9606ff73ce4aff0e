"""Break off every writing operation and hook at each file-system step, and kill the real program at random.

    python -m benchmarks.reliability.crashes [--faults kill,random] [--only NAME...] [--seed N]

`kill` is SIGKILL before a step, `torn` is SIGKILL between opening a file and writing it, and `interrupt` is Ctrl-C
before a step. `full` and `read-only` make that step and all later ones fail. `random` kills the real program at a
random moment. `disks` uses a tmpfs that is really full or read-only, and needs Linux with user namespaces. It exits
with 1 if any promise was broken.
"""

import argparse
import random
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from holdfast import HoldfastError
from tests.invariants.harness.crashes import Trial, trial_of
from tests.invariants.harness.disks import on_real_disks
from tests.invariants.harness.faults import FAULTS
from tests.invariants.harness.scenarios import SCENARIOS, furnish
from tests.invariants.harness.world import World

OUTCOMES = ("not made", "made", "partly made", "not killed", "broken")


def attempts(trial: Trial, fault: str, kills: int, every: int, chance: random.Random) -> Iterator[Callable[[], str]]:
    if fault == "random":
        yield from [partial(trial.kill_at_random, chance)] * (0 if trial.scenario.sandboxed else kills)
        return
    yield from (partial(trial.fail_at, fault, at) for at in trial.struck_by(fault)[chance.randrange(every) :: every])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--faults", default=",".join([*FAULTS, "random", "disks"]))
    parser.add_argument("--only", nargs="+", choices=SCENARIOS, default=list(SCENARIOS), metavar="NAME")
    parser.add_argument("--kills", type=int, default=10, help="random kills for each scenario")
    parser.add_argument("--every", type=int, default=1, help="take only every Nth step")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    counts: dict[str, Counter[str]] = {fault: Counter() for fault in arguments.faults.split(",")}
    chance = random.Random(arguments.seed)
    on_disks = counts.pop("disks", None) is not None
    with tempfile.TemporaryDirectory() as name, World.made(Path(name).resolve() / "world") as world:
        furnish(world)
        world.save(Path(name, "furnished"))
        for title in arguments.only if counts else ():
            world.put_back(Path(name, "furnished"))
            trial = trial_of(world, SCENARIOS[title], Path(name, "prepared"))
            for fault, count in counts.items():
                for attempt in attempts(trial, fault, arguments.kills, arguments.every, chance):
                    try:
                        count[attempt()] += 1
                    except (AssertionError, HoldfastError) as error:
                        count["broken"] += 1
                        print(f"BROKEN {title}: {error}", flush=True)
            shutil.rmtree(Path(name, "prepared"))
            print(f"{title}: {len(trial.steps)} steps", file=sys.stderr, flush=True)
    if on_disks:
        with tempfile.TemporaryDirectory() as name:
            found = on_real_disks(name, arguments.only)
        counts |= {fault: Counter(count) for fault, count in found["counts"].items()}
        print(*(f"BROKEN {each}" for each in found["broken"]), sep="\n")
    print(f"\n| Fault | Runs | {' | '.join(OUTCOMES)} |\n{'|---' * (len(OUTCOMES) + 2)}|")
    for fault, count in counts.items():
        print(f"| {fault} | {count.total()} | {' | '.join(str(count[outcome]) for outcome in OUTCOMES)} |")
    return any(count["broken"] for count in counts.values())


if __name__ == "__main__":
    sys.exit(main())
