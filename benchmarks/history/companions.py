"""How often `why --diff` is right about a missing file, on the latest commits of real repositories.

    python -m benchmarks.history.companions GIT_DIR... [--commits N]

Each commit is judged with the history of its parent alone. It is asked about whole, when anything said is a false
alarm, and then without one of the files that it modified, chosen by a seeded draw. Merges are left out.
"""

import argparse
import os
import random
import tempfile
from collections import Counter

from benchmarks.history.definitions import git
from benchmarks.sets import print_row
from holdfast.history.companions import missing_from
from holdfast.history.reading import read_history
from holdfast.model.actor import parse_actor
from holdfast.workspace import Workspace


def commits(clone, count):
    """The id, parent, changed files and modified files of each commit, oldest first."""
    options = ["--no-merges", "--min-parents=1", "--no-renames", "--name-status", "--format=%x00%H %P", f"-{count}"]
    for entry in git(clone, "-c", "core.quotePath=false", "log", *options).split("\0")[:0:-1]:
        heading, *lines = filter(None, entry.split("\n"))
        yield *heading.split(), {line[2:] for line in lines}, [line[2:] for line in lines if line[0] == "M"]


def measure(clone, count):
    def named(parent, sha, changed):
        return [each.path for each in missing_from(Workspace(clone, person), parent, sha, changed)]

    person, counts = parse_actor("human"), Counter()
    read_history(Workspace(clone, person), lambda _: None, seconds=None)  # In one go, which is quicker.
    for sha, parent, changed, modified in commits(clone, count):
        read_history(Workspace(clone, person), lambda _: None, at=parent, seconds=None)
        counts.update(whole=1, alarms=bool(named(parent, sha, changed)))
        if len(changed) > 1 and modified:
            withheld = random.Random(sha).choice(modified)
            files = named(parent, sha, changed - {withheld})
            counts.update(withheld=1, named=len(files), right=withheld in files)
    return counts


def report(name, counts):
    def share(part, whole):
        return f"{counts[part] / max(counts[whole], 1):.1%} ({counts[part]} of {counts[whole]})"

    print_row(name, share("right", "named"), share("right", "withheld"), share("alarms", "whole"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", metavar="GIT_DIR")
    parser.add_argument("--commits", type=int, default=500)
    arguments = parser.parse_args()
    print_row(
        "Repository", "Named files that were right", "Withheld files named", "Whole commits flagged", heading=True
    )
    total = Counter()
    for source in arguments.repositories:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HOLDFAST_HOME"], clone = f"{scratch}/home", f"{scratch}/clone"
            git(scratch, "clone", "--quiet", "--shared", "--no-checkout", os.path.abspath(source), clone)
            counts = measure(clone, arguments.commits)
        report(source, counts)
        total += counts
    report("All", total)


if __name__ == "__main__":
    main()
