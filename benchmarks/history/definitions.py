"""Precision and recall of `why --history` against CodeTracker's validated histories of Java methods.

    python -m benchmarks.history.definitions CODE_TRACKER_GIT_DIR junit4=GIT_DIR commons-lang=GIT_DIR

The first is a clone of jodavimehran/code-tracker, of which only the oracle's training half is read. Merges, and
commits that changed documentation alone, are not expected. Times are CPU seconds of the command and its children,
with no cache.
"""

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ORACLE = "HEAD:src/main/resources/oracle/method/training"


def git(folder, *arguments):
    return subprocess.run(["git", "-C", folder, *arguments], check=True, capture_output=True, text=True).stdout


def methods(oracle, name):
    files = git(oracle, "ls-tree", "--name-only", ORACLE).split()
    return [json.loads(git(oracle, "show", f"{ORACLE}/{file}")) for file in files if file.startswith(name + "-")]


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def history(clone, method):
    git(clone, "checkout", "--quiet", "--detach", method["startCommitId"])
    shutil.rmtree(Path(clone, ".git", "holdfast"), ignore_errors=True)
    target = f"{method['filePath']}:{method['functionStartLine']}"
    command = [sys.executable, "-m", "holdfast", "why", target, "--history", "--format", "json"]
    started = cpu_seconds()
    printed = subprocess.run(command, cwd=clone, check=True, capture_output=True).stdout
    return {commit["sha"] for commit in json.loads(printed)["data"]["commits"]}, cpu_seconds() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("oracle")
    parser.add_argument("repositories", nargs="+", metavar="NAME=GIT_DIR")
    arguments = parser.parse_args()
    right = given = wanted = 0
    times = []
    for name, _, source in (each.partition("=") for each in arguments.repositories):
        with tempfile.TemporaryDirectory() as scratch:
            os.environ["HOLDFAST_HOME"], clone = f"{scratch}/home", f"{scratch}/clone"
            git(scratch, "clone", "--quiet", "--shared", "--no-checkout", os.path.abspath(source), clone)
            for method in methods(arguments.oracle, name):
                merges = set(git(clone, "rev-list", "--merges", method["startCommitId"]).split())
                changes = method["expectedChanges"]
                expected = {each["commitId"] for each in changes if each["changeType"] != "documentation change"}
                found, seconds = history(clone, method)
                expected, found = expected - merges, found - merges
                right, given, wanted = right + len(found & expected), given + len(found), wanted + len(expected)
                times.append(seconds)
                counts = f"{len(found & expected)} of {len(expected)}, and {len(found - expected)} others"
                print(f"{name} {method['functionName']}: {counts}, {seconds:.2f} s", flush=True)
    print(f"{len(times)} methods: precision {right / given:.3f}, recall {right / wanted:.3f}")
    print(f"CPU time: median {statistics.median(times):.2f} s, most {max(times):.2f} s")


if __name__ == "__main__":
    main()
