"""The hub under load at two sizes, and how much of the exact answer a token gets from the larger.

    python -m benchmarks.hub.load [--work WORK] [--server URL] [--repositories N] SET

Two repositories are real: the set, and a fifth of it. The rest have 1,000 generated passages each, with generated
vectors. The smaller hub has a tenth of the repositories. The queries are the set's, embedded by the real model.
Without URL it starts a PostgreSQL of its own. With one, it keeps two databases there for the next run.
"""

import argparse
import os
import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import cycle, islice
from pathlib import Path

from psycopg.conninfo import make_conninfo

import holdfast
from benchmarks.hub.generated import Generator
from benchmarks.sets import Set, commit, print_row
from holdfast.hub import candidates, repositories
from holdfast.hub.checkouts import Clones
from holdfast.hub.database import connected, reading
from holdfast.hub.indexer import Indexer
from holdfast.hub.model import VECTOR_INDEX, vector_text
from holdfast.hub.scope import Scope
from holdfast.model.ids import random_id
from holdfast.search.embeddings import embedder
from holdfast.search.evaluation import mean
from tests.hub.running import MISSING, Postgres, Server, find_postgres, sql

PASSAGES, CLIENTS, ROUNDS, TOP = 1000, 16, 3, 10
SETTINGS = {"shared_buffers": "2GB", "maintenance_work_mem": "1GB", "max_wal_size": "8GB"}


def build(server: str, work: Path, one: Set, count: int) -> list[str]:
    """The addresses of the smaller hub and the larger. Both are filled by the real indexer."""
    names = [f"holdfast_load_{size}" for size in (count // 10, count)]
    small, large = (make_conninfo(server, dbname=name) for name in names)
    if sql(server, "SELECT FROM pg_database WHERE datname = %s", [names[1]]):
        return [small, large]
    commit(work / "fifth", dict(list(one.documents.items())[::5]))
    generator = Generator(one.documents, embedder(one.workspace(), fetch=True))
    sql(server, f"CREATE DATABASE {names[0]}")
    holdfast.open(work).hub_index(
        [f"whole={one.root}", f"fifth={work / 'fifth'}"], small, "hybrid", str(work / "clones")
    )
    for address, numbers in ((small, range(2, count // 10)), (large, range(count // 10, count))):
        if address is large:
            sql(server, f"CREATE DATABASE {names[1]} TEMPLATE {names[0]}")
        sources = {f"team-{number}": str(work / f"team-{number}") for number in numbers}
        for number, folder in zip(numbers, sources.values(), strict=True):
            commit(Path(folder), generator.files(number, PASSAGES))
        with connected(address) as database:
            database.execute("DROP INDEX nearest_passages")  # Building it afterwards is several times faster.
            repositories.register(database, sources, may_move=False)
            indexer = Indexer(database, Clones(database, str(work / "clones")), generator, 64, lambda *_: None)
            assert all(
                each.state == "updated"
                for each in indexer.run(repositories.ids_of(database, sources).values()).values()
            )
            database.execute(VECTOR_INDEX)
            database.execute("VACUUM ANALYZE")
    return [small, large]


def token_for(address: str, names: list[str]) -> str:
    return holdfast.open(actor="human").hub_token_create(random_id(), names, db=address).token


def latencies(replicas: list[Server], token: str, queries: list[str], clients: int) -> tuple[list[float], float]:
    """Each search's seconds, and the seconds for all, when each client sends its next as soon as it is answered."""

    def search(query: str, replica: Server) -> float:
        started = time.perf_counter()
        reply = replica.ask(token, "search", query=query, topK=TOP, mode="hybrid")
        assert reply.status_code == 200, reply.text
        return time.perf_counter() - started

    started = time.perf_counter()
    with ThreadPoolExecutor(clients) as pool:
        return list(pool.map(search, queries, cycle(replicas))), time.perf_counter() - started


def report_load(hubs: dict[str, list[Server]], queries: list[str]) -> None:
    names = {address: [name for (name,) in sql(address, "SELECT name FROM repositories")] for address in hubs}
    print_row(
        "Token", "Clients", "Repositories", "Passages", "p50", "p95", "Searches a second", "Growth of p95", heading=True
    )
    for scope, clients in (("All repositories", CLIENTS), ("All repositories", 1), ("One repository", CLIENTS)):
        tokens = {each: token_for(each, names[each] if scope.startswith("All") else ["whole"]) for each in hubs}
        runs: dict[str, list[tuple[list[float], float]]] = {address: [] for address in hubs}
        for _ in range(1 + ROUNDS):  # In turns, so that both sizes meet the same machine. The first only warms.
            for address, replicas in hubs.items():
                runs[address].append(latencies(replicas, tokens[address], queries, clients))
        first = None
        for address, (_, *timed) in runs.items():
            times = [each for some, _ in timed for each in some]
            p50, p95 = (statistics.quantiles(times, n=20)[at] for at in (9, 18))
            [(passages,)], first = sql(address, "SELECT count(*) FROM chunks"), first or p95
            rate = len(times) / sum(whole for _, whole in timed)
            sizes = len(names[address]), f"{passages:,}"
            print_row(
                scope,
                clients,
                *sizes,
                f"{p50 * 1000:.0f} ms",
                f"{p95 * 1000:.0f} ms",
                f"{rate:.0f}",
                f"{p95 / first:.2f}",
            )


def report_small_tokens(address: str, replica: Server, work: Path, one: Set) -> None:
    """The exact top ten is a local search's, which compares every passage and has no other repository."""
    print_row("A token for", "Passages", "Share of a local search's top ten", heading=True)
    for name, root in (("fifth", work / "fifth"), ("whole", one.root)):
        token, local, shares = token_for(address, [name]), holdfast.open(root), []
        for query in one.queries:
            exact = {(hit.path, *hit.lines) for hit in local.query(query, TOP, mode="hybrid", abstain=False).hits}
            hits = replica.ask(token, "search", query=query, topK=TOP, mode="hybrid", abstain=False).json()["data"][
                "hits"
            ]
            shares.append(len(exact & {(hit["path"], *hit["lines"]) for hit in hits}) / len(exact))
        [(passages,)] = sql(address, "SELECT chunks FROM repositories WHERE name = %s", [name])
        print_row(f"`{name}`", f"{passages:,}", f"{mean(shares):.1%}")


def report_nearest(address: str, one: Set) -> None:
    """The vector search alone, for tokens large enough to use HNSW too."""
    model = embedder(one.workspace(), fetch=True)
    vectors = [vector_text(model.query(query).vector.tolist()) for query in one.queries[::4]]
    every = """SELECT id FROM chunks JOIN passages USING (repository, hash) WHERE repository = ANY(%s)
        ORDER BY (vector <#> %s::halfvec) + 0 LIMIT %s"""
    print_row("Repositories", "Passages", "Share of the ten nearest among the candidates", heading=True)
    with connected(address) as database, reading(database):
        served = [each for each in Scope(database, None).served.values() if each.name.startswith("team-")]
        for count in (1, len(served) // 20, len(served) // 10, len(served) // 4, len(served)):
            some = list(islice(served, count))
            within = candidates.Within([each.id for each in some], None, sum(each.totals.chunks for each in some))
            shares = []
            for vector in vectors:
                found = {each.chunk for each in candidates.by_meaning(database, within, vector, 40)}
                shares += [chunk in found for (chunk,) in database.execute(every, [within.repositories, vector, TOP])]
            print_row(count, f"{within.chunks:,}", f"{mean(shares):.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("set", type=Path, metavar="SET")
    parser.add_argument("--work", type=Path)
    parser.add_argument("--server", metavar="URL")
    parser.add_argument("--repositories", type=int, default=200)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        os.environ["HOLDFAST_HOME"] = str(scratch / "home")
        work = arguments.work or scratch
        server = arguments.server or stack.enter_context(
            Postgres(find_postgres() or sys.exit(MISSING), **SETTINGS)
        ).address("postgres")
        one = Set(arguments.set, work / arguments.set.name)
        addresses = build(server, work, one, arguments.repositories)
        flags = ("--mode", "hybrid", "--rate-limit", 1_000_000)
        hubs = {address: [stack.enter_context(Server(address, *flags)) for _ in range(2)] for address in addresses}
        report_load(hubs, one.queries)
        print()
        report_small_tokens(addresses[1], hubs[addresses[1]][0], work, one)
        print()
        report_nearest(addresses[1], one)
        [(size,)] = sql(addresses[1], "SELECT pg_size_pretty(pg_database_size(current_database()))")
        [(graph,)] = sql(addresses[1], "SELECT pg_size_pretty(pg_relation_size('nearest_passages'))")
        print(f"\nThe larger database takes {size}, of which the HNSW index takes {graph}.")


if __name__ == "__main__":
    main()
