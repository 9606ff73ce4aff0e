"""Retrieval sets as repositories.

A set is a folder with corpus.jsonl (path, text) and queries.jsonl (query, relevant).
"""

import json
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from holdfast.index.caches import Caches
from holdfast.model.actor import parse_actor
from holdfast.search.evaluation import DEPTH, mean, rank_of, recall
from holdfast.search.finding import find
from holdfast.search.prefetch import looking_ahead
from holdfast.search.requests import Search
from holdfast.workspace import Workspace

INDEX = ".git/holdfast/cache/index.sqlite"


def rows(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


def git(root: Path, *arguments: str) -> str:
    settings = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "-c", "commit.gpgsign=false"]
    command = ["git", *settings, "-c", "gc.auto=0", *arguments]
    return subprocess.run(command, cwd=root, check=True, capture_output=True, text=True).stdout.strip()


def write(root: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def commit(root: Path, files: Mapping[str, str]) -> str:
    """Write some files into a repository, which is made if need be, and commit everything."""
    write(root, files)
    if not (root / ".git").exists():
        git(root, "init", "-q")
    git(root, "add", "--all")
    git(root, "commit", "-q", "--allow-empty", "-m", "Change")
    return git(root, "rev-parse", "HEAD")


class Set:
    """A set in a repository at `root`. One that is there already is used again, with its vectors."""

    def __init__(self, source: Path, root: Path, queries: str = "queries.jsonl") -> None:
        self.name = source.name
        self.root = root
        self.documents = {row["path"]: row["text"] for row in rows(source / "corpus.jsonl")}
        self.cases = rows(source / queries)
        self.queries: list[str] = [case["query"] for case in self.cases]
        self._caches = Caches()
        if not (root / ".git").exists():
            commit(root, self.documents)

    def workspace(self) -> Workspace:
        return Workspace(self.root, parse_actor("human"), caches=self._caches)

    def rankings(self, queries: list[str], top_k: int = DEPTH, **options: Any) -> list[list[str]]:
        """The documents among each query's first hits."""
        with looking_ahead(workspace := self.workspace()):
            answers = [find(workspace, Search([query], top_k, **options)).hits for query in queries]
        return [list(dict.fromkeys(hit.path for hit in hits)) for hits in answers]

    def quality(self, **options: Any) -> str:
        """Document recall@5 / MRR@10."""
        pairs = list(
            zip(self.rankings(self.queries, **options), (case["relevant"] for case in self.cases), strict=True)
        )
        ranks = [rank_of(*pair) for pair in pairs]
        recalled = mean([recall(ranking[:5], relevant) for ranking, relevant in pairs])
        return f"{recalled:.3f} / {mean([1 / rank if rank else 0 for rank in ranks]):.3f}"

    def answered(self, queries: list[str], mode: str) -> str:
        """The share of the queries that get a hit with abstention on."""
        return f"{mean([bool(ranking) for ranking in self.rankings(queries, 1, mode=mode)]):.1%}"


def print_row(*cells: object, heading: bool = False) -> None:
    print("| " + " | ".join(map(str, cells)) + " |" + ("\n" + "|---" * len(cells) + "|" if heading else ""), flush=True)
