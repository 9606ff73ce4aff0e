"""Whether abstention carries over to the documentation of other projects.

    python -m benchmarks.other_docs [--work WORK] --off-topic SET NAME=GIT_DIR:PATTERN...

A project's documents are those at HEAD whose path the regular expression PATTERN matches. Its own queries are the
subjects of commits that changed one of them, less the chores. Every fourth query of SET is asked as off topic.
"""

import argparse
import json
import os
import re
import tempfile
from pathlib import Path

from benchmarks.quality import MODES
from benchmarks.sets import Set, git, print_row, rows

CHORE = r"(?i)typo|link|grammar|spell|^update \S+$|review|wording|format|whitespace|readme|\.md|\.rst"
MOST_QUERIES = 150


def write_set(repository: Path, pattern: str, folder: Path) -> None:
    listed = git(repository, "ls-tree", "-r", "--name-only", "HEAD").split("\n")
    paths = [path for path in listed if re.fullmatch(pattern, path) and not re.search("(?i)changes|changelog", path)]
    documents = [{"path": path, "text": git(repository, "show", f"HEAD:{path}") + "\n"} for path in paths]
    queries = []
    for commit in git(repository, "log", "--no-merges", "--format=%x01%s", "--name-only", "--", *paths).split("\1")[1:]:
        subject, *changed = filter(None, commit.split("\n"))
        subject = re.sub(r"\s*\(#\d+\)", "", subject)
        if len(changed) == 1 and len(subject.split()) >= 4 and not re.search(CHORE, subject):
            queries.append({"query": subject, "relevant": changed})
    folder.mkdir(parents=True)
    for name, items in (("corpus", documents), ("queries", queries[:MOST_QUERIES])):
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, items)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="+", metavar="NAME=GIT_DIR:PATTERN")
    parser.add_argument("--off-topic", type=Path, required=True, metavar="SET")
    parser.add_argument("--work", type=Path, help="keeps the repositories, and so the vectors")
    arguments = parser.parse_args()
    off_topic = [case["query"] for case in rows(arguments.off_topic / "queries.jsonl")][::4]
    print_row("Answered, hybrid / keyword", "Documents", "Own queries", "Answered", "Off topic", heading=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDFAST_HOME"] = os.path.join(scratch, "home")
        for project in arguments.projects:
            name, _, place = project.partition("=")
            repository, _, pattern = place.rpartition(":")
            write_set(Path(repository), pattern, source := Path(scratch) / "sets" / name)
            docs = Set(source, (arguments.work or Path(scratch)) / name)
            shares = (" / ".join(docs.answered(asked, mode) for mode in MODES) for asked in (docs.queries, off_topic))
            print_row(name, len(docs.documents), len(docs.queries), *shares)


if __name__ == "__main__":
    main()
