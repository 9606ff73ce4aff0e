"""How well the hub ranks, beside a local search of the same documents.

    python -m benchmarks.hub.quality [--work WORK] [--db URL] SET... [--among GIT_DIR...]

Each set is searched alone. Then the sets and the documents of each GIT_DIR are searched together: in the hub as
many repositories, and locally as one. Without URL it starts a PostgreSQL of its own: see `.ci/postgres`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

import holdfast
from benchmarks.sets import Set, commit, print_row
from holdfast.search.evaluation import DEPTH, mean, rank_of, recall
from tests.hub.running import MISSING, Postgres, find_postgres

MODES = ("hybrid", "keyword")


def documents_in(git_dir: Path) -> dict[str, str]:
    def git(*arguments: str) -> bytes:
        return subprocess.run(["git", "--git-dir", git_dir, *arguments], capture_output=True, check=False).stdout

    paths = [
        path
        for path in git("ls-tree", "-rz", "--name-only", "HEAD").decode().split("\0")
        if path.endswith((".md", ".rst"))
    ]
    return {path: git("show", f"HEAD:{path}").decode("utf-8", "replace") for path in paths if "/." not in f"/{path}"}


def scores(rankings: list[list[str]], relevant: list[list[str]]) -> str:
    pairs = list(zip(rankings, relevant, strict=True))
    ranks = [rank_of(*pair) for pair in pairs]
    recalled = mean([recall(ranking[:5], wanted) for ranking, wanted in pairs])
    return f"{recalled:.3f} / {mean([1 / rank if rank else 0 for rank in ranks]):.3f}"


def compare(label: str, one: Set, local: holdfast.Holdfast, prefix: str, db: str, names: list[str]) -> None:
    """A row for each mode. `prefix` is the folder that the set has in the local repository."""
    relevant = [[f"{one.name}/{path}" for path in case["relevant"]] for case in one.cases]
    for mode in MODES:
        here, there = [], []
        for query in one.queries:
            hits = local.query(query, DEPTH, mode=mode).hits
            here.append(list(dict.fromkeys(prefix + hit.path for hit in hits)))
            hits = local.hub_query(query, DEPTH, mode, repositories=names, db=db).hits
            there.append(list(dict.fromkeys(f"{hit.repository}/{hit.path}" for hit in hits)))
        same = mean([ours[:1] == theirs[:1] for ours, theirs in zip(here, there, strict=True)])
        print_row(label, mode, scores(here, relevant), scores(there, relevant), f"{same:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path, metavar="SET")
    parser.add_argument("--among", nargs="+", type=Path, default=[], metavar="GIT_DIR")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--db")
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["HOLDFAST_HOME"] = str(scratch / "home")
        work = arguments.work or scratch
        db = arguments.db or stack.enter_context(Postgres(find_postgres() or sys.exit(MISSING))).new_database()
        sets = [Set(source, work / source.name) for source in arguments.sets]
        everything = {one.name: one.documents for one in sets}
        for number, git_dir in enumerate(arguments.among):
            everything[f"other-{number}"] = documents_in(git_dir)
            if not (work / f"other-{number}").exists():
                commit(work / f"other-{number}", everything[f"other-{number}"])
        sources = [f"{name}={work / name}" for name in everything]
        indexed = holdfast.open(work).hub_index(sources, db, "hybrid", str(work / "clones"))
        assert indexed.failure() is None, indexed.text()
        print_row("Queries", "Mode", "Local, recall@5 / MRR@10", "Hub", "Same first hit", heading=True)
        for one in sets:
            compare(f"`{one.name}`", one, holdfast.open(one.root), f"{one.name}/", db, [one.name])
        if arguments.among:
            if not (work / "all").exists():
                commit(
                    work / "all",
                    {f"{name}/{path}": text for name, files in everything.items() for path, text in files.items()},
                )
            passages = sum(each.chunks for each in indexed.repositories)
            for one in sets:
                label = f"`{one.name}`, among {len(everything)} repositories and {passages:,} passages"
                compare(label, one, holdfast.open(work / "all"), "", db, list(everything))


if __name__ == "__main__":
    main()
