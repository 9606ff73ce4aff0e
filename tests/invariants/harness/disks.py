"""A real disk that is full or read-only: a small tmpfs that only one process and its children can see.

    unshare --map-root-user --mount python -m tests.invariants.harness.disks FOLDER [SCENARIO...]

prints the outcomes as JSON. Git and SQLite meet the fault too, which they do not in `faults`.
"""

import json
import os
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import suppress
from functools import partial
from pathlib import Path

from holdfast import HoldfastError
from tests.invariants.harness import faults
from tests.invariants.harness.crashes import trial_of
from tests.invariants.harness.scenarios import SCENARIOS, furnish
from tests.invariants.harness.world import World

_UNSHARE = ["unshare", "--map-root-user", "--mount"]
_FREE_PAGES = (0, 1, 2, 4, 8)
_READ_ONLY = (".", "project", "project/.git", "project/docs", "home")


def is_possible():
    return bool(shutil.which("unshare")) and not subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode


def on_real_disks(folder, names):
    """The count of each outcome by fault, and what broke."""
    line = [*_UNSHARE, sys.executable, "-m", "tests.invariants.harness.disks", str(folder), *names]
    done = subprocess.run(line, cwd=Path(__file__).parents[3], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)


def _full(trial, free_pages):
    trial.reset()
    filler = trial.world.root / "filler"
    with open(filler, "wb", buffering=0) as file:
        with suppress(OSError):
            while True:
                file.write(bytes(1 << 20))
        file.truncate(os.fstat(file.fileno()).st_size - free_pages * os.sysconf("SC_PAGE_SIZE"))
    run, reading = trial.scenario.run(trial.world), _search(trial)
    filler.unlink()
    assert reading.acknowledged, f"{free_pages} pages free: a search gives {reading.output}"
    return trial.judge(run, f"{free_pages} pages free")


def _read_only(trial, folder):
    trial.reset()
    path = trial.world.root / folder
    path.mkdir(exist_ok=True)
    subprocess.run(["mount", "--bind", "-o", "ro", path, path], check=True)
    try:
        run, reading = trial.scenario.run(trial.world), _search(trial)
    finally:
        subprocess.run(["umount", path], check=True)
    assert reading.acknowledged, f"{folder} read-only: a search gives {reading.output}"
    return trial.judge(run, f"{folder} read-only")


def _search(trial):
    """After a hook it is for a word that no record has, which leaves alone the counts that are judged."""
    word = "hands" if trial.scenario.event else "otters"
    return faults.run(["query", word, "--mode", "keyword"], trial.world.project.root)


def _main(folder, names):
    (disk := folder / "disk").mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", disk], check=True)
    counts, broken = {"full disk": Counter(), "read-only folder": Counter()}, []
    with World.made(disk / "world") as world:
        furnish(world)
        world.save(folder / "furnished")
        for at, name in enumerate(names):
            world.put_back(folder / "furnished")
            trial = trial_of(world, SCENARIOS[name], folder / str(at))
            attempts = [("full disk", partial(_full, trial, pages)) for pages in _FREE_PAGES]
            attempts += [("read-only folder", partial(_read_only, trial, each)) for each in _READ_ONLY]
            for fault, attempt in attempts:
                try:
                    counts[fault][attempt()] += 1
                except (AssertionError, HoldfastError) as error:
                    counts[fault]["broken"] += 1
                    broken.append(f"{name}: {error}")
    print(json.dumps({"counts": counts, "broken": broken}))


if __name__ == "__main__":
    _main(Path(sys.argv[1]).resolve(), sys.argv[2:])
