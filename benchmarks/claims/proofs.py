"""Replays a set of claims with each claim's probe as its proof, through `holdfast check --run --fix`.

This tests the machinery, not any judgement: the probes are what labelled the set. Every claim must be `proven` at each
step before its `false_at`, and `refuted` at that step, where it is archived. Nothing is ever confirmed.

    python -m benchmarks.claims.proofs SET_FOLDER GIT_DIRECTORY [--around-flips]

A set's probe script judges all its claims in one process. So the first proof of a step runs it, and every proof looks
up its own answer. The script runs with this Python, or with `node`, which must have what the repository imports.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.sets import git

ANSWERS = ".git/probe-answers.json"


def replay(folder, git_dir, around_flips=False):
    """The counts, and each (key, step, standing or warning) that is not as the set says."""
    plan = json.loads((folder / "set.json").read_text(encoding="utf-8"))
    claims = [json.loads(line) for line in (folder / "records.jsonl").read_text(encoding="utf-8").splitlines()]
    counts = Counter(claims=len(claims), flips=sum(bool(claim["false_at"]) for claim in claims))
    steps, surprises = plan["steps"], []
    if around_flips:
        flips = {claim["false_at"] for claim in claims} - {None}
        steps = [step for at, step in enumerate(steps) if flips.intersection(steps[at : at + 2]) or step == steps[-1]]
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch, "repository")
        git(scratch, "clone", "--quiet", "--shared", "--no-checkout", git_dir, root)
        git(root, "checkout", "--quiet", "--detach", plan["base"])
        added = _holdfast(root, "add", "--input", "-", stdin=[_draft(folder, claim) for claim in claims])
        live = {record["id"]: claim for record, claim in zip(added["data"]["records"], claims, strict=True)}
        for step in steps:
            git(root, "checkout", "--quiet", "--force", "--detach", step)
            (root / ANSWERS).unlink(missing_ok=True)
            result = _holdfast(root, "check", "--run", "--fix", "--timeout", "600", actor="agent")
            if live and not (root / ANSWERS).stat().st_size:
                sys.exit(f"the probe script failed at {step}: {result['data']['records'][0].get('evidence')}")
            standings = {record["id"]: record.get("standing") for record in result["data"]["records"]}
            counts.update(steps=1, renewed=len(result["data"]["fixed"]))
            surprises += [(None, step, warning) for warning in result["warnings"]]
            for record_id, claim in list(live.items()):
                expected = "refuted" if claim["false_at"] == step else "proven"
                if standings.get(record_id) == expected:
                    counts[expected] += 1
                else:
                    surprises.append((claim["key"], step, standings.get(record_id)))
                if expected == "refuted":
                    _holdfast(root, "archive", record_id)
                    del live[record_id]
    return counts, surprises


def _draft(folder, claim):
    [script] = folder.glob("probe.*")
    probe = shlex.join(
        [sys.executable if script.suffix == ".py" else "node", str(script), str(folder / "records.jsonl")]
    )
    holds = shlex.quote(f'"{claim["key"]}": *true')
    proof = f"test -s {ANSWERS} || {probe} > {ANSWERS}\ngrep -q {holds} {ANSWERS}"
    return {key: claim[key] for key in ("kind", "title", "body", "anchors")} | {"proof": proof}


def _holdfast(root, *arguments, stdin=None, actor="human"):
    done = subprocess.run(
        [sys.executable, "-P", "-m", "holdfast", *arguments, "--format", "json"],
        cwd=root,
        env=os.environ | {"HOLDFAST_ACTOR": actor, "HOLDFAST_HOME": str(root.parent / "home")},
        input=json.dumps(stdin),
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    if done.returncode:
        sys.exit(f"holdfast {arguments[0]} failed: {done.stdout}{done.stderr}")
    return json.loads(done.stdout)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path)
    parser.add_argument("git_directory", type=Path)
    parser.add_argument("--around-flips", action="store_true", help="only each flip, the step before it, and the last")
    options = parser.parse_args()
    counts, surprises = replay(options.set.resolve(), options.git_directory.resolve(), options.around_flips)
    for surprise in surprises:
        print(*surprise)
    print(
        f"{options.set.name}: {counts['claims']} claims, {counts['steps']} steps. {counts['refuted']} of "
        f"{counts['flips']} flips refuted at their step, {counts['proven']:,} verdicts proven, "
        f"{counts['renewed']:,} anchors renewed, {len(surprises)} surprises."
    )
    return bool(surprises)


if __name__ == "__main__":
    sys.exit(main())
