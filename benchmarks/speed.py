"""Search's speed and memory, each as a ratio within one run.

    python -m benchmarks.speed [--work WORK] [--records N] SET [PART...]

The records are made of the set's sentences, so common words are as common as in real text. The parts are cold, warm,
embedding, scale and sources; all run by default. WORK keeps the repositories, and so the vectors. Times are the least
of several interleaved runs, because the least is what a busy machine disturbs least.
"""

import argparse
import asyncio
import compileall
import os
import random
import re
import shutil
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import holdfast
from benchmarks.sets import INDEX, Set, commit, git, print_row, write
from holdfast.formats.record_file import render_record
from holdfast.model.records import KINDS, Record, derived_id, file_name

PROGRAM = shutil.which("holdfast", path=os.path.dirname(sys.executable)) or "holdfast"
ROUNDS = 7
SAMPLED_QUERIES = 9
# A child inherits its parent's peak memory, so a small process has to start the one that is measured.
SPENT = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / (1024 * 1024 if sys.platform == "darwin" else 1024))"""


def drafts(source: Set, count: int) -> list[dict[str, str]]:
    text = " ".join(" ".join(source.documents.values()).split())
    sentences = re.findall(r"(?<=\. )[A-Z][a-z][^.#|]{40,140}\.", text)
    pick = random.Random(0).choice
    return [
        {
            "kind": pick(KINDS[:3]),
            "title": f"{pick(sentences)[:50]} {n}",
            "body": f"{pick(sentences)} {pick(sentences)}",
        }
        for n in range(count)
    ]


def with_records(source: Set, root: Path, count: int) -> Path:
    if not (root / ".git").exists():
        records = (Record(id=derived_id(draft["title"]), **draft) for draft in drafts(source, count))
        commit(root, {f"docs/memory/{file_name(record)}": render_record(record) for record in records})
        settle(root)
    return root


def settle(root: Path) -> None:
    """Git reads again every file that is as young as its own index, which no repository in use suffers for long."""
    time.sleep(1.1)
    git(root, "update-index", "--really-refresh", "--force-write-index")


def timed(root: Path, *command: str) -> float:
    started = time.perf_counter()
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return time.perf_counter() - started


def spent(root: Path, *command: str) -> tuple[float, float]:
    """Processor seconds and peak megabytes."""
    printed = subprocess.run([sys.executable, "-c", SPENT, *command], cwd=root, check=True, capture_output=True).stdout
    seconds, megabytes = map(float, printed.split())
    return seconds, megabytes


def least(tasks: dict[str, list[Callable[[], float]]], rounds: int = ROUNDS) -> dict[str, float]:
    """For each task, the median over its cases of each case's least time."""
    runs = [{name: [case() for case in cases] for name, cases in tasks.items()} for _ in range(rounds)]
    return {name: statistics.median(map(min, zip(*(one[name] for one in runs), strict=True))) for name in tasks}


def cold_cases(queries: list[str], command: str, mode: str, root: Path) -> list[Callable[[], float]]:
    return [lambda query=query: timed(root, PROGRAM, command, "--mode", mode, "--", query) for query in queries]


def sampled(source: Set) -> list[str]:
    return random.Random(0).sample(source.queries, min(SAMPLED_QUERIES, len(source.queries)))


def cold(source: Set, work: Path, count: int) -> None:
    root, queries = with_records(source, work / f"records-{count}", count), sampled(source)
    timed(root, PROGRAM, "ingest", "--mode", "hybrid")
    timed(root, PROGRAM, "wrap", "--goal", queries[0], "--summary", "Halfway.")
    edited = next((root / "docs/memory/facts").iterdir())

    def ingest_an_edit() -> float:
        edited.write_text(
            f"{edited.read_text(encoding='utf-8').rsplit(' ', 1)[0]} {time.time_ns()}\n", encoding="utf-8"
        )
        git(root, "commit", "-qam", "Edit")
        return timed(root, PROGRAM, "ingest")

    commands = [("query", "keyword"), ("recall", "keyword"), ("query", "hybrid")]
    tasks = {f"{mode} `{command}`": cold_cases(queries, command, mode, root) for command, mode in commands}
    bare = [lambda: timed(root, sys.executable, "-c", "pass")] * SAMPLED_QUERIES
    times = least(tasks | {"bare": bare, "ingest": [ingest_an_edit]})
    for (command, mode), name in zip(commands, tasks, strict=True):
        _, memory = spent(root, PROGRAM, command, "--mode", mode, "--", queries[1])
        print_row(
            f"Cold {name}, {count:,} records",
            f"{times[name] / times['bare']:.1f} x `python -c pass` ({times['bare'] * 1000:.0f} ms), {memory:.0f} MB",
        )
    print_row("`ingest` after one edit", f"{times['ingest'] / times['hybrid `query`']:.2f} x a cold hybrid query")


def warm(source: Set, work: Path, count: int) -> None:
    from mcp import Client, StdioServerParameters

    from holdfast.search.embeddings import embedder

    roots = [source.root, with_records(source, work / f"records-{count}", count)]
    for root in roots:
        timed(root, PROGRAM, "ingest", "--mode", "hybrid")

    async def searched(client: Client, query: str) -> float:
        started = time.perf_counter()
        assert not (await client.call_tool("search", {"query": query})).is_error
        return time.perf_counter() - started

    def embedded(query: str) -> float:
        started = time.perf_counter()
        model.passage(query)  # Unlike `query`, it caches nothing.
        return time.perf_counter() - started

    async def measure() -> list[float]:
        servers = [
            StdioServerParameters(command=PROGRAM, args=["mcp"], cwd=root, env=dict(os.environ)) for root in roots
        ]
        async with Client(servers[0]) as small, Client(servers[1]) as large:
            times = [
                [embedded(query), await searched(small, query), await searched(large, query)]
                for query in source.queries[:100]
            ]
        return [statistics.median(column) for column in zip(*times, strict=True)]

    model = embedder(source.workspace(), fetch=True)
    bare, small, large = asyncio.run(measure())
    print_row("Warm hybrid search over MCP", f"{small / bare:.1f} x embedding its query ({bare * 1000:.1f} ms)")
    print_row(
        f"Warm hybrid search over MCP, {count:,} records", f"{large / small:.1f} x its {small * 1000:.0f} ms on the set"
    )


def embedding(source: Set, work: Path, count: int) -> None:
    import numpy as np
    import onnxruntime

    from holdfast.index import model_download
    from holdfast.index.chunks import split
    from holdfast.search.embeddings import embedder, model_folder

    documents = dict(list(source.documents.items())[:12])
    root, workspace = work / "embedding", source.workspace()
    commit(root, documents)
    chunks = [chunk for path, text in documents.items() for chunk in split(text, path)]
    model = embedder(workspace, fetch=True)
    texts = sorted((model.token_ids(" > ".join(chunk.headings) + "\n" + chunk.text) for chunk in chunks), key=len)
    cores, opened = os.cpu_count() or 1, holdfast.open(root)

    def bare(threads: int, size: int) -> Callable[[], float]:
        """The model alone, on texts already tokenised and sorted by length, with so many threads on each batch."""
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        session = onnxruntime.InferenceSession(model_download.network_in(model_folder(workspace, fetch=True)), options)

        def run(batch: list[list[int]]) -> None:
            ids = np.array([text + [0] * (len(batch[-1]) - len(text)) for text in batch])
            session.run(None, {"input_ids": ids, "attention_mask": np.sign(ids), "token_type_ids": ids * 0})

        def run_all() -> float:
            started = time.perf_counter()
            with ThreadPoolExecutor(cores // threads) as pool:
                list(pool.map(run, (texts[start : start + size] for start in range(0, len(texts), size))))
            return time.perf_counter() - started

        return run_all

    def ours() -> float:
        shutil.rmtree(root / ".git/holdfast", ignore_errors=True)
        opened.ingest(mode="keyword")
        started = time.perf_counter()
        opened.ingest(mode="hybrid")
        return time.perf_counter() - started

    ways = {f"{threads} {size}": [bare(threads, size)] for threads in {1, cores} for size in (1, 8, 32)}
    times = least({"ours": [ours]} | ways, rounds=3)
    share = min(times[way] for way in ways) / times["ours"]
    print_row("Embedding", f"{share:.0%} of the bare model's best, {len(texts) / times['ours']:.0f} passages a second")


def lend_vectors(root: Path, query: str) -> None:
    """Embed a few passages and give their vectors to the rest. What a search costs does not depend on the values."""
    timed(root, PROGRAM, "query", "--", query)
    with closing(sqlite3.connect(root / INDEX)) as index, index:
        (made,) = index.execute("SELECT max(id) FROM vectors").fetchone()
        lent = "SELECT NULL, model, passages.id, vector FROM passages JOIN vectors ON vectors.id = 1 + passages.id % ?"
        index.execute(f"INSERT OR IGNORE INTO vectors {lent}", [made])
        lent = "SELECT vectors.id, signs FROM vectors JOIN token_vectors ON token_vectors.id = 1 + passage % ?"
        index.execute(f"INSERT OR IGNORE INTO token_vectors {lent}", [made])


def scale(source: Set, work: Path, count: int) -> None:
    """In processor time, git's included, because these runs are too long to repeat until one is undisturbed."""
    query = sampled(source)[0]
    roots = [with_records(source, work / f"scale-{size}", size) for size in (count, 10 * count)]
    timed(source.root, PROGRAM, "ingest", "--mode", "hybrid")

    def compare(label: str, rounds: int, *command: str) -> None:
        runs = [[spent(root, PROGRAM, *command) for root in roots] for _ in range(rounds)]
        small, large = map(min, zip(*runs, strict=True))
        growth = (
            f"{b / a:.1f} x ({a:.3g} to {b:.3g} {unit})" for a, b, unit in zip(small, large, ("s", "MB"), strict=True)
        )
        print_row(f"{count:,} to {10 * count:,} records: {label}", ", ".join(growth))

    for root in roots:
        shutil.rmtree(root / ".git/holdfast", ignore_errors=True)
    compare("keyword indexing", 1, "ingest", "--mode", "keyword")
    for root in roots:
        lend_vectors(root, query)
    for mode in ("keyword", "hybrid"):
        compare(f"cold {mode} `query`", 3, "query", "--mode", mode, "--", query)


def sources(source: Set, work: Path, count: int) -> None:
    root, queries = work / f"sources-{10 * count}", sampled(source)[:3]
    if not (root / ".git").exists():
        write(root, {f"src/p{n // 2000}/m{n // 40}/f{n}.py": f"x = {n % 100}\n" for n in range(10 * count)})
        commit(root, source.documents)
        settle(root)

    def first_index(place: Path) -> float:
        with tempfile.TemporaryDirectory(dir=work) as aside:
            if kept := (place / ".git/holdfast").exists():
                (place / ".git/holdfast").rename(Path(aside, "kept"))
            taken = timed(place, PROGRAM, "ingest", "--mode", "keyword")
            if kept:
                shutil.rmtree(place / ".git/holdfast")
                Path(aside, "kept").rename(place / ".git/holdfast")
        return taken

    places = {"alone": source.root, "among": root}
    index = least({name: [lambda place=place: first_index(place)] for name, place in places.items()})
    status = {"status": [lambda: timed(root, "git", "status")]}
    query = least({name: cold_cases(queries, "query", "keyword", place) for name, place in places.items()} | status)
    label = f"The set among {10 * count:,} source files"
    print_row(f"{label}: first keyword index", f"{index['among'] / index['alone']:.1f} x the set alone")
    versus = (
        f"{query['among'] / query['alone']:.1f} x the set alone, {query['among'] / query['status']:.1f} x `git status`"
    )
    print_row(f"{label}: cold keyword `query`", versus)


def main() -> None:
    parts = {part.__name__: part for part in (cold, warm, embedding, scale, sources)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path, metavar="SET")
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--records", type=int, default=10_000)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - parts.keys():
        parser.error(f"no such part: {', '.join(sorted(unknown))}")
    compileall.compile_dir(Path(holdfast.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(HOLDFAST_HOME=os.path.join(scratch, "home"), HOLDFAST_ACTOR="human")
        work = (arguments.work or Path(scratch)).resolve()
        source = Set(arguments.set, work / arguments.set.name)
        print_row("Measure", "Result", heading=True)
        for name in arguments.parts or parts:
            parts[name](source, work, arguments.records)


if __name__ == "__main__":
    main()
