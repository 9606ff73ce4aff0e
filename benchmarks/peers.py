"""Holdfast beside basic-memory, on the same corpora and the same model.

    micromamba create -y -p PEER -c conda-forge python=3.12    # a Python that can load SQLite extensions
    uv pip install -p PEER/bin/python --compile-bytecode basic-memory==0.24.1 "tokenizers<1"
    python -m benchmarks.peers --peer PEER --work WORK SET...

A set is a folder with corpus.jsonl (path, text) and queries.jsonl (query, relevant). The peer takes minutes to index
one, so its index and its rankings are kept in WORK. An empty WORK measures everything in one run.
"""

import argparse
import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from mcp import Client, StdioServerParameters

from benchmarks.basic_memory import BasicMemory, lay_out_model
from benchmarks.sets import commit, rows

LOWERED_FLOORS = (0.3, 0.0)
TIMED_QUERIES = 40
Rankings = list[list[str]]


class Corpus:
    """A set, committed to a repository that each tool clones."""

    def __init__(self, source: Path, work: Path, most_queries: int) -> None:
        self.name = source.name
        self.folder = work / self.name
        self.cases = spread(rows(source / "queries.jsonl"), most_queries)
        self.queries: list[str] = [case["query"] for case in self.cases]
        self.origin = self.folder / "origin"
        if not (self.origin / ".git").exists():
            commit(self.origin, {row["path"]: row["text"] for row in rows(source / "corpus.jsonl")})

    def time_from_fresh_clone(self, clone: Path, answer: Callable[[str], str]) -> float:
        """Seconds from a new clone, in a folder with nothing else in it, to an answer."""
        shutil.rmtree(clone.parent, ignore_errors=True)
        subprocess.run(["git", "clone", "-q", self.origin, clone], check=True)
        started = time.perf_counter()
        answer(self.queries[0])
        return time.perf_counter() - started

    def quality(self, rankings: Rankings) -> tuple[float, float]:
        """Document recall@5 and MRR@10."""
        recalls, reciprocals = [], []
        for case, ranking in zip(self.cases, rankings, strict=True):
            paths, relevant = list(dict.fromkeys(ranking))[:10], set(case["relevant"])
            recalls.append(len(relevant.intersection(paths[:5])) / len(relevant))
            reciprocals.append(next((1 / rank for rank, path in enumerate(paths, 1) if path in relevant), 0))
        return statistics.mean(recalls), statistics.mean(reciprocals)


class Holdfast:
    """Holdfast with its defaults, on a clone and with an empty global store."""

    def __init__(self, folder: Path) -> None:
        self.program = str(Path(sys.executable).with_name("holdfast"))
        self.clone = folder / "clone"
        self.variables = os.environ | {"HOLDFAST_HOME": str(folder / "home")}

    def query(self, text: str, *options: str) -> str:
        command = [self.program, "query", *options, "--", text]
        return subprocess.run(
            command, cwd=self.clone, env=self.variables, check=True, stdout=subprocess.PIPE
        ).stdout.decode()

    def client(self) -> Client:
        return Client(StdioServerParameters(command=self.program, args=["mcp"], env=self.variables, cwd=self.clone))

    def rankings(self, queries: list[str], **options: Any) -> Rankings:
        import holdfast

        os.environ["HOLDFAST_HOME"] = self.variables["HOLDFAST_HOME"]
        memory = holdfast.open(self.clone)
        return [[hit.path for hit in memory.query(text, top_k=10, **options).hits] for text in queries]

    @staticmethod
    async def search(client: Client, query: str) -> None:
        answer = await client.call_tool("search", {"query": query, "topK": 10})
        if answer.is_error:
            raise SystemExit(f"Holdfast failed on {query!r}: {answer.content}")


def spread(items: list[Any], most: int) -> list[Any]:
    """At most so many items, evenly spaced."""
    return items if len(items) <= most else [items[index * len(items) // most] for index in range(most)]


def kept(path: Path, measure: Callable[[], Any]) -> tuple[Any, bool]:
    """A slow measurement of the peer, and whether an earlier run made it."""
    if path.exists():
        return json.loads(path.read_text(encoding="utf-8")), True
    value = measure()
    path.write_text(json.dumps(value), encoding="utf-8")
    return value, False


async def peer_rankings(peer: BasicMemory, queries: list[str], options: dict[str, float]) -> Rankings:
    async with peer.client() as client:
        return [await peer.search(client, query, **options) for query in queries]


async def warm_seconds(ours: Holdfast, peer: BasicMemory, queries: list[str]) -> tuple[float, float]:
    """Each tool's median. They take turns, so that a busy moment slows both."""
    times: tuple[list[float], list[float]] = ([], [])
    async with ours.client() as our_client, peer.client() as peer_client:
        for query in ["warm up", "warm up again", *queries]:
            for tool, client, seconds in zip((ours, peer), (our_client, peer_client), times, strict=True):
                started = time.perf_counter()
                await tool.search(client, query)
                seconds.append(time.perf_counter() - started)
    return statistics.median(times[0][2:]), statistics.median(times[1][2:])


def measure_peer(corpus: Corpus, peer: BasicMemory) -> tuple[tuple[float, bool], dict[str, Rankings]]:
    indexing = kept(peer.folder / "seconds.json", lambda: corpus.time_from_fresh_clone(peer.clone, peer.first_answer))
    settings = {"as installed": {}} | {f"floor lowered to {low}": {"min_similarity": low} for low in LOWERED_FLOORS}
    rankings = {
        f"basic-memory, {label}": kept(
            peer.folder / f"{len(corpus.queries)} rankings, {label}.json",
            lambda options=options: asyncio.run(peer_rankings(peer, corpus.queries, options)),
        )[0]
        for label, options in settings.items()
    }
    return indexing, rankings


def compare(corpus: Corpus, peer: BasicMemory, keyword_peer: BasicMemory) -> None:
    (peer_first, is_earlier), their_rankings = measure_peer(corpus, peer)
    peer_keyword = corpus.time_from_fresh_clone(keyword_peer.clone, keyword_peer.first_answer)
    ours = Holdfast(corpus.folder / "holdfast")
    keyword = corpus.time_from_fresh_clone(ours.clone, lambda text: ours.query(text, "--mode", "keyword"))
    hybrid = corpus.time_from_fresh_clone(ours.clone, lambda text: ours.query(text, "--mode", "hybrid"))
    rankings = {
        "Holdfast, as installed": ours.rankings(corpus.queries),
        "Holdfast, `--no-abstain`": ours.rankings(corpus.queries, abstain=False),
        "Holdfast, `--no-abstain --mode keyword`": ours.rankings(corpus.queries, abstain=False, mode="keyword"),
    }
    warm = asyncio.run(warm_seconds(ours, peer, spread(corpus.queries, TIMED_QUERIES)))

    print(f"\n| `{corpus.name}`, {len(corpus.queries)} queries | Recall@5 | MRR@10 |\n|---|---|---|")
    for label, ranking in (rankings | their_rankings).items():
        print("| {} | {:.3f} | {:.3f} |".format(label, *corpus.quality(ranking)))
    earlier = " (peer timed in an earlier run)" if is_earlier else ""
    print(f"\n| `{corpus.name}` | Holdfast | basic-memory | Ratio |\n|---|---|---|---|")
    for label, (our_seconds, their_seconds) in {
        "Warm hybrid search over MCP, median": warm,
        f"Fresh clone to first answer: by keywords, against the peer with its model{earlier}": (keyword, peer_first),
        "The same, against the peer with semantic search off": (keyword, peer_keyword),
        f"Fresh clone to first hybrid answer{earlier}": (hybrid, peer_first),
    }.items():
        print(f"| {label} | {our_seconds:.3f} s | {their_seconds:.3f} s | {their_seconds / our_seconds:.1f} × |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--peer", required=True, type=Path, help="the environment that basic-memory is installed in")
    parser.add_argument("--work", required=True, type=Path, help="a folder for clones, indexes and kept results")
    parser.add_argument("--queries", type=int, default=300, help="the most queries to take from a set, evenly spaced")
    parser.add_argument("--prepare", action="store_true", help="only index and rank with the peer, for a later run")
    arguments = parser.parse_args()
    environment, work = arguments.peer.resolve(), arguments.work.resolve()
    lay_out_model(environment, work / "models")
    for source in arguments.sets:
        corpus = Corpus(source.resolve(), work, arguments.queries)
        peer = BasicMemory(environment, corpus.folder / "peer", work / "models")
        if arguments.prepare:
            measure_peer(corpus, peer)
        else:
            compare(corpus, peer, BasicMemory(environment, corpus.folder / "keyword", work / "models", semantic=False))


if __name__ == "__main__":
    main()
