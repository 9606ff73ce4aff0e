"""Replays a set of claims with anchors only, through `check`, and counts catches and false alarms.

    python -m benchmarks.claims.replay SET_FOLDER GIT_DIRECTORY [--level touched] [--save FILE]

The records are added at the base. At each step the commit is checked out and `check --fix` is run. A true record that
is flagged is a false alarm, and is confirmed, which drops any anchor that is gone. A record leaves at the step that
makes it false, and is caught only if it is flagged at that very step. `ablation.py` reads what `--save` writes.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from unittest import mock

from benchmarks.sets import git
from holdfast import Holdfast
from holdfast.model.standing import is_at_least
from holdfast.standing import weighing


def replay(folder, git_dir, level="doubted"):
    """A row for each record at each step where it turned false, was flagged, or had the step's commit weighed."""
    plan = json.loads((folder / "set.json").read_text(encoding="utf-8"))
    claims = [json.loads(line) for line in (folder / "records.jsonl").read_text(encoding="utf-8").splitlines()]
    weighed, signals = {}, weighing.signals

    def noted(claim, commit, edits, notes):
        found = signals(claim, commit, edits, notes)
        if edits or weighing.points(found) >= weighing.NOTICE:
            weighed.setdefault((claim.title, commit), []).append(found)
        return found

    with (
        tempfile.TemporaryDirectory() as scratch,
        mock.patch.dict(os.environ, HOLDFAST_HOME=os.path.join(scratch, "home")),
        mock.patch.object(weighing, "signals", noted),
    ):
        root = Path(scratch, "repository")
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", git_dir, root)
        git(root, "checkout", "--quiet", "--detach", plan["base"])
        memory = Holdfast(root, actor="human")
        added = memory.add([{key: claim[key] for key in ("kind", "title", "body", "anchors")} for claim in claims])
        live = {record.id: claim for record, claim in zip(added.records, claims, strict=True)}
        for step in plan["steps"]:
            git(root, "checkout", "--quiet", "--force", "--detach", step)
            checked = {record.id: record for record in memory.check(fix=True).records}
            rows = {name: _row(claim, step, checked.get(name), level, weighed) for name, claim in live.items()}
            yield from (row for row in rows.values() if row["false"] or row["flagged"] or row["signals"])
            if alarms := [name for name, row in rows.items() if row["flagged"] and not row["false"]]:
                memory.confirm(alarms, drop_gone=True)
            if false := [name for name, row in rows.items() if row["false"]]:
                memory.archive(false)
                live = {name: claim for name, claim in live.items() if name not in false}


def _row(claim, step, record, level, weighed):
    evidence = record.evidence if record else []
    return {
        "key": claim["key"],
        "step": step,
        "false": claim["false_at"] == step,
        "flagged": bool(record) and is_at_least(record.standing, level),
        "unweighed": any(line.kind in ("gone", "unexamined") for line in evidence),
        "signals": weighed.get((claim["title"], step), []),
        "evidence": [line.text for line in evidence],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("git_directory", type=Path)
    parser.add_argument("--level", choices=("doubted", "touched"), default="doubted", help="flag at this or worse")
    parser.add_argument("--save", type=Path, default=os.devnull, help="write each row, with its signals and evidence")
    options = parser.parse_args()
    counts = Counter()
    with options.save.open("w", encoding="utf-8") as file:
        for row in replay(options.set.resolve(), options.git_directory.resolve(), options.level):
            print(json.dumps(row), file=file, flush=True)
            counts[row["false"], row["flagged"]] += 1
    caught, missed, alarms = counts[True, True], counts[True, False], counts[False, True]
    print(f"{options.set.name}: {options.level} caught {caught} of {caught + missed}, with {alarms} false alarms.")


if __name__ == "__main__":
    main()
