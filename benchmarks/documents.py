"""Run `check --docs` on real repositories: print each finding with its line, to be judged, and the time it takes.

    ./run python benchmarks/documents.py GIT_DIRECTORY[@COMMIT]...

Times are CPU time, git's included, as multiples of `python -c pass` in the same run.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from statistics import median

CHECK = (sys.executable, "-m", "holdfast", "check", "--docs", "--format", "json")
REPEATS = 3


def timed(command: tuple[str, ...], folder: Path) -> tuple[float, bytes]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, printed


def check_out(source: str, clone: Path) -> None:
    """A file whose content a partial mirror lacks is left out, as in a sparse checkout."""
    directory, _, commit = source.partition("@")
    subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", directory, clone], check=True)
    git = partial(subprocess.run, cwd=clone, capture_output=True)
    git(["git", "reset", "--quiet", "--no-refresh", commit or "HEAD"], check=True)
    git(["git", "checkout-index", "--all"])
    git(["git", "update-index", "--skip-worktree", "-z", "--stdin"], input=git(["git", "ls-files", "-dz"]).stdout)
    time.sleep(1)  # Git rereads every file that is as new as its index.
    git(["git", "update-index", "--refresh"])


def measure(source: str, clone: Path) -> None:
    check_out(source, clone)
    first, printed = timed(CHECK, clone)
    pairs = [(timed(CHECK, clone)[0], timed((sys.executable, "-c", "pass"), clone)[0]) for _ in range(REPEATS)]
    later, python = map(median, zip(*pairs, strict=True))
    data = json.loads(printed)["data"]
    found = f"{len(data['documents'])} findings in {data['checked']} documents"
    print(f"{source}: {found}; first {first:.1f} s, then {later / python:.1f}x", flush=True)
    for each in data["documents"]:
        line = (clone / each["path"]).read_text("utf-8", "replace").split("\n")[each["line"] - 1].strip()
        print(f"  {each['path']}:{each['line']} {each['reference']} -> {each.get('now') or 'gone'}\n    | {line[:200]}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    for source in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HOLDFAST_HOME"] = os.path.join(folder, "home")
            measure(source, Path(folder, "clone"))


if __name__ == "__main__":
    main()
