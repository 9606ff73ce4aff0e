"""Time `check` on 1,000 anchors against parsing their files once with tree-sitter.

    python -m benchmarks.anchors.speed [OLD NEW]

Both are releases of a Python package. Each figure is the least CPU time of several interleaved runs through the Python
API, git's included. It counts reading the records, and not starting the interpreter. A first check has no cache
at all, as in CI.
"""

import argparse
import os
import shutil
import time
from unittest import mock

import tree_sitter_python
from tree_sitter import Language, Parser

from benchmarks.anchors.judges import functions
from benchmarks.anchors.releases import FORMS, release
from benchmarks.anchors.scratch import package
from holdfast.anchors import file

ANCHORS = 1000
RUNS = 5


def seconds(work):
    def spent():
        times = os.times()
        return time.process_time() + times.children_user + times.children_system

    start = spent()
    work()
    return spent() - start


def measure(made, paths, situation):
    parser = Parser(Language(tree_sitter_python.language()))

    def parse():
        for path in paths:
            if (made.root / path).exists():
                parser.parse((made.root / path).read_bytes())

    runs = []
    for _ in range(RUNS):
        shutil.rmtree(made.root / ".git" / "holdfast" / "cache", ignore_errors=True)
        runs.append((seconds(parse), seconds(made.memory.check), seconds(made.memory.check)))
    parsing, first, second = map(min, zip(*runs, strict=True))
    with mock.patch.object(file, "read_outline", wraps=file.read_outline) as parses:
        made.memory.check()
    ratios = f"{first / parsing:.1f} | {second / parsing:.1f}"
    print(f"| {situation} | {parsing * 1000:.0f} ms | {ratios} | {parses.call_count} |", flush=True)


def touch(made, paths):
    for path in paths:
        with open(made.root / path, "a", encoding="utf-8") as source:
            source.write("\n# Touched.\n")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old", type=release, nargs="?", default="werkzeug==2.2.3", help=FORMS)
    parser.add_argument("new", type=release, nargs="?", default="werkzeug==2.3.0")
    options = parser.parse_args()
    targets = list(functions(options.old))[:ANCHORS]
    paths = sorted({target.partition("::")[0] for target in targets})
    print(f"{len(targets):,} anchors in {len(paths)} files\n")
    print("| Situation | Parsing once | First check | Second check | Files parsed in the second |\n" + "|---" * 5 + "|")
    for a_record in (10, 1):
        records = f"{len(targets) // a_record:,} records"
        with package(options.old) as made:
            made.anchor(targets, a_record)
            time.sleep(2)  # Records that are newer than the file system's clock can resolve are never cached.
            measure(made, paths, f"{records}, code untouched")
            touch(made, paths[::10])
            measure(made, paths, f"{records}, every tenth file touched")
            touch(made, paths)
            measure(made, paths, f"{records}, every file touched")
            made.install(options.new)
            measure(made, paths, f"{records}, after the upgrade")


if __name__ == "__main__":
    main()
