"""Anchor every function of one release, commit the next, and score `check` against an independent judge.

    python -m benchmarks.anchors.upgrades [OLD NEW ...]

Python is judged by `ast` without docstrings, JavaScript and TypeScript by the TypeScript compiler, which NODE_PATH
must lead to. The baseline calls a function stale whenever its file differs.
"""

import argparse

from benchmarks.anchors.judges import functions
from benchmarks.anchors.releases import FORMS, release
from benchmarks.anchors.scratch import Package, package

STALE = ("changed", "gone")
UPGRADES = [
    "click==8.0.4",
    "click==8.1.3",
    "werkzeug==2.2.3",
    "werkzeug==2.3.0",
    "undici@5.20.0:lib",
    "undici@6.0.0:lib",
]


def truth(old, new):
    """Each old function's state, and for one that moved the places where it newly appears."""
    arrivals = {}
    for target, shape in new.items():
        if old.get(target) != shape:
            arrivals.setdefault(shape, []).append(target)
    states = {}
    for target, shape in old.items():
        if target in new:
            states[target] = ("fresh" if new[target] == shape else "changed"), []
        else:
            states[target] = ("moved", arrivals[shape]) if shape in arrivals else ("gone", [])
    return states


def scores(flagged, stale):
    right = len(flagged & stale)
    return f"{right / len(flagged) if flagged else 1:.3f} | {right / len(stale) if stale else 1:.3f}"


def replay(old_release, new_release):
    """The states after the upgrade, and whether they are the same after a squash, in a depth-1 clone."""
    with package(old_release) as made:
        made.git("switch", "--create", "work")
        made.commit()
        made.anchor(functions(old_release))
        made.install(new_release)
        found = made.states()
        made.git("switch", "main")
        made.git("merge", "--squash", "work")
        made.commit()
        clone = made.root.with_name("clone")
        made.git("clone", "--depth=1", made.root.as_uri(), str(clone))
        return found, Package(clone).states() == found


def row(old_name, new_name, show_misses):
    old_release, new_release = release(old_name), release(new_name)
    judged = truth(functions(old_release), functions(new_release))
    found, same_in_clone = replay(old_release, new_release)
    stale = {target for target, (state, _) in judged.items() if state in STALE}
    flagged = {target for target, anchor in found.items() if anchor.state in STALE}
    moved = {target for target, (state, _) in judged.items() if state == "moved"}
    followed = {target for target in moved if found[target].state == "moved" and found[target].now in judged[target][1]}

    def file_differs(target):
        before, after = (folder / target.partition("::")[0] for folder in (old_release, new_release))
        return not after.exists() or before.read_bytes() != after.read_bytes()

    for target in sorted((flagged ^ stale) | (moved - followed)) if show_misses else ():
        print(f"  {found[target].line()}, but the judge says {judged[target]}")
    return (
        f"| {old_name} to {new_name} | {len(judged)} | {len(stale)} | {scores(flagged, stale)} "
        f"| {len(followed)} of {len(moved)} | {scores(set(filter(file_differs, judged)), stale)} "
        f"| {'same' if same_in_clone else 'DIFFERENT'} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("releases", nargs="*", default=UPGRADES, metavar="OLD NEW", help=FORMS)
    parser.add_argument("--misses", action="store_true", help="list each disagreement with the judge")
    options = parser.parse_args()
    print("| Upgrade | Functions | Stale | Precision | Recall | Moves followed | By file: precision | recall | Clone |")
    print("|---" * 9 + "|")
    for old_name, new_name in zip(options.releases[::2], options.releases[1::2], strict=True):
        print(row(old_name, new_name, options.misses), flush=True)


if __name__ == "__main__":
    main()
