"""What history adds to search, and what it costs. Each GIT is a git directory, which is only read.

    python -m benchmarks.commits subjects GIT BASE        the subjects of BASE..HEAD, asked at BASE
    python -m benchmarks.commits reports GIT CASES_GIT FOLDER    bug reports, each asked at its `base_commit`
    python -m benchmarks.commits deciding GIT SDE_GIT SET        sde-bench's commits, under 1,000 of GIT's
    python -m benchmarks.commits speed GIT GOAL

With `--work FOLDER` the index is kept for the next run.
"""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.sets import commit, git, print_row, rows
from holdfast.git.log import changes_of, log_page
from holdfast.history.likely_files import is_source
from holdfast.history.reading import index_history
from holdfast.history.searching import precedents
from holdfast.index.caches import Caches
from holdfast.model.actor import parse_actor
from holdfast.ops.query import Query, query
from holdfast.search.evaluation import Case, mean, scored
from holdfast.search.history_evaluation import Task, history_trial
from holdfast.workspace import Workspace

CHORE = r"(?i)(?:bump|chore|release|revert|sync|update|upgrade)\b"
LATER_COMMITS = 1000
RUNS = 15
CACHES = Caches()


def opened(root: Path) -> Workspace:
    return Workspace(root, parse_actor("agent"), caches=CACHES)


def borrowing(source: Path, root: Path) -> Path:
    """A repository with the objects and HEAD of another, and no files checked out."""
    if not (root / ".git").exists():
        git(root, "init", "-q")
        objects = (source / git(source, "rev-parse", "--git-path", "objects")).resolve()
        (root / ".git/objects/info/alternates").write_bytes(os.fsencode(objects) + b"\n")
        git(root, "update-ref", "HEAD", git(source, "rev-parse", "HEAD"))
    return root


def files_in(source: Path, folder: str, name: str) -> Iterator[dict[str, str]]:
    for path in git(source, "ls-tree", "-r", "--name-only", "HEAD", "--", folder).splitlines():
        if path.endswith(name):
            yield json.loads(git(source, "show", f"HEAD:{path}"))


def subject_tasks(root: Path, base: str) -> Iterator[Task]:
    base = git(root, "rev-parse", base)
    present = set(git(root, "ls-tree", "-r", "--name-only", base).splitlines())
    for entry in git(root, "log", "--no-merges", "--format=%x00%s", "--name-status", f"{base}..").split("\0")[1:]:
        subject, *changes = re.sub(r" \(#\d+\)", "", entry).splitlines()
        edited = [line[2:] for line in changes if line.startswith("M\t") and line[2:] in present]
        edited = list(filter(is_source, edited))
        if len(subject.split()) >= 5 and not re.match(CHORE, subject) and 1 <= len(edited) <= 4:
            yield Task(Case(subject, edited), base)


def report_tasks(root: Path, cases: Path, folder: str) -> Iterator[Task]:
    """The cases whose base is a commit of this repository."""
    known = set(git(root, "rev-list", "HEAD").split())
    for case in files_in(cases, folder, ".json"):
        if case["base_commit"] in known:
            edited = list(filter(is_source, re.findall(r"(?m)^--- a/(\S+)", case["patch"])))
            yield Task(Case(case["problem_statement"], edited), case["base_commit"])


def likely(root: Path, tasks: list[Task]) -> None:
    result = scored([history_trial(opened(root), task) for task in tasks], 5, None, None, None, "keyword")
    answers = [
        (task, precedents(opened(root), task.case.query, task.base, abstain=True, ingest=True)) for task in tasks
    ]
    right = [[file.path in task.case.relevant for file in found.files if file.shown] for task, found in answers]
    headings = ("Recall@5 / MRR@10", "Get a list", "Get files in the text", "Of those, right", "Get a commit")
    print_row("Tasks", *headings, heading=True)
    shares = (
        result.answered,
        mean([bool(each) for each in right]),
        mean([one for each in right for one in each]),
        mean([bool(found.commits) for _, found in answers]),
    )
    print_row(len(tasks), f"{result.recall:.3f} / {result.mrr:.3f}", *(f"{share or 0:.0%}" for share in shares))


def deciding(root: Path, noise: Path, sde: Path, off_topic: Path) -> None:
    """The deciding commits and their regressions, then the messages and paths of real commits, with dummy content."""
    tasks = [task for task in files_in(sde, ".", "/task.json") if "decision_rationale" in task]
    made = [(f"{task['decision_subject']}\n\n{task['decision_rationale']}", [task["module"]]) for task in tasks]
    made += [(task["cause_subject"], [task["module"]]) for task in tasks]
    real = opened(noise).repository
    later = [
        one for one in log_page(real, [git(noise, "rev-parse", "HEAD")], 4 * LATER_COMMITS) if len(one.parents) == 1
    ]
    changes = changes_of(real, {one.sha: one.parents for one in later[:LATER_COMMITS]})
    made += [(one.message, [each.path for each in changes.get(one.sha, [])]) for one in later[:LATER_COMMITS][::-1]]
    stream = []
    for number, (message, paths) in enumerate(made):
        stream += ["commit refs/heads/main", f"committer Dev <dev@example.com> {1_600_000_000 + 3600 * number} +0000"]
        stream += [f"data {len(message.encode())}", message]
        stream += [f"M 100644 inline {path}\ndata 5\n{number:05}" for path in paths]
    git(root, "init", "-q", "--initial-branch=main")
    subprocess.run(["git", "fast-import", "--quiet"], cwd=root, input="\n".join([*stream, ""]).encode(), check=True)
    git(root, "reset", "-q", "--hard")
    index_history(opened(root))
    found = [query(opened(root), Query(task["bug_report"], mode="keyword")).commits for task in tasks]
    right = [task["decision_subject"] in [one.subject for one in each] for task, each in zip(tasks, found, strict=True)]
    head, questions = git(root, "rev-parse", "HEAD"), [row["query"] for row in rows(off_topic / "queries.jsonl")]
    stray = [precedents(opened(root), text, head, abstain=True, ingest=True) for text in questions]
    print_row(
        "Reports with their commit", "Other commits given", "Off topic, with a commit", "With files", heading=True
    )
    shares = (f"{mean([bool(one[part]) for one in stray]):.1%} of {len(stray)}" for part in (0, 1))
    print_row(f"{sum(right)} of {len(tasks)}", sum(map(len, found)) - sum(right), *shares)


def timed(work: Callable[[], object]) -> tuple[float, float]:
    """Elapsed seconds, and the processor's, those of child processes included."""
    started, used = time.perf_counter(), sum(os.times()[:4])
    work()
    return time.perf_counter() - started, sum(os.times()[:4]) - used


def speed(root: Path, goal: str) -> None:
    def run(*arguments: str) -> Callable[[], object]:
        return lambda: subprocess.run(arguments, cwd=root, check=True, capture_output=True)

    def compare(name: str, mine: list[tuple[float, float]], other: list[tuple[float, float]]) -> None:
        elapsed = [statistics.median(each for each, _ in times) for times in (mine, other)]
        used = [sum(each for _, each in times) for times in (mine, other)]
        print_row(name, f"{elapsed[0]:.3f} s", f"{elapsed[0] / elapsed[1]:.1f}", f"{used[0] / used[1]:.1f}")

    git(root, "reset", "-q", "--hard")
    shutil.rmtree(cache := opened(root).cache_dir, ignore_errors=True)
    print_row("", "Elapsed", "Ratio", "Ratio of processor time", heading=True)
    first = timed(lambda: precedents(opened(root), goal, git(root, "rev-parse", "HEAD"), abstain=True, ingest=True))
    print_row("A read with no index", f"{first[0]:.3f} s", "", "")
    shutil.rmtree(cache)
    log = timed(run("git", "log", "--name-status"))
    compare("A full index, to `git log --name-status`", [timed(lambda: index_history(opened(root)))], [log])
    print_row("Its size", f"{sum(file.stat().st_size for file in cache.glob('commits.*')) / 1e6:.0f} MB", "", "")
    for command in ("query", "recall"):
        read = run(sys.executable, "-m", "holdfast", command, goal, "--mode", "keyword")
        read()
        pairs = [(timed(read), timed(run(sys.executable, "-c", "pass"))) for _ in range(RUNS)]
        compare(f"Cold `{command}`, to `python -c pass`", [one for one, _ in pairs], [other for _, other in pairs])
    with tempfile.TemporaryDirectory() as small:
        times: dict[Path, list[tuple[float, float]]] = {root: [], Path(small): []}
        for number in range(RUNS):
            for each, taken in times.items():
                commit(each, {"added.txt": f"{number} {time.time()}"})
                taken.append(timed(lambda each=each: index_history(opened(each))))
    compare("One new commit, to one in a new repository", *times.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["subjects", "reports", "deciding", "speed"])
    parser.add_argument("git", type=Path)
    parser.add_argument("more", nargs="+")
    parser.add_argument("--work", type=Path)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        (root := given.work or Path(scratch, "borrowed")).mkdir(parents=True, exist_ok=True)
        borrowing(given.git, root)
        if given.measure == "subjects":
            likely(root, list(subject_tasks(root, *given.more)))
        elif given.measure == "reports":
            likely(root, list(report_tasks(root, Path(given.more[0]), given.more[1])))
        elif given.measure == "deciding":
            (built := Path(scratch, "built")).mkdir()
            deciding(built, root, *map(Path, given.more))
        else:
            speed(root, *given.more)


if __name__ == "__main__":
    main()
