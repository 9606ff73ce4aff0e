"""Anchor every symbol of a package, run a formatter over it, and count the anchors that are still fresh.

    python -m benchmarks.anchors.reformatting click==8.1.3 ruff format --line-length 60 .

The formatter's command is run in a copy of the release.
"""

import argparse
import subprocess

from benchmarks.anchors.releases import FORMS, release
from benchmarks.anchors.scratch import package
from holdfast.anchors.file import File
from holdfast.anchors.file_types import language_of


def symbols(folder):
    """Every symbol in the folder's code, with its text."""
    paths = (path.relative_to(folder).as_posix() for path in sorted(folder.rglob("*")) if path.is_file())
    files = (
        File(path, (folder / path).read_bytes())
        for path in paths
        if language_of(path) not in (None, "keys", "markdown")
    )
    return {
        f"{file.path}::{symbol.name}": symbol.text
        for file in files
        if file.outline
        for symbol in file.outline.symbols.values()
        if symbol.name.isprintable() and symbol.name == symbol.name.strip()
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--misses", action="store_true", help="list the anchors that are not fresh")
    parser.add_argument("release", help=FORMS)
    parser.add_argument("formatter", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    with package(release(options.release)) as made:
        before = symbols(made.root)
        made.anchor(before, a_record=100)
        subprocess.run(options.formatter, cwd=made.root, stdout=subprocess.DEVNULL, check=True)
        after = symbols(made.root)
        missed = [anchor for anchor in made.states().values() if anchor.state != "fresh"]
    for anchor in missed if options.misses else ():
        print(f"  {anchor.line()}")
    rewritten = sum(after.get(target) != text for target, text in before.items())
    share = 1 - len(missed) / len(before)
    print(f"| {options.release} | {len(before):,} symbols | {rewritten:,} rewritten | {share:.2%} fresh |")


if __name__ == "__main__":
    main()
