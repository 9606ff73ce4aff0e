import os

import pytest

import holdfast
from tests.hub.running import MISSING, Postgres, Server, find_postgres, sql
from tests.scratch import Repo


@pytest.fixture(scope="session")
def programs():
    if (found := find_postgres()) is None:
        (pytest.fail if os.environ.get("HOLDFAST_TEST_ALL") else pytest.skip)(MISSING)
    return found


@pytest.fixture(scope="session")
def postgres(programs):
    with Postgres(programs) as server:
        yield server


class Hub:
    """One hub's database, and its operator. It indexes by keywords unless asked otherwise."""

    def __init__(self, address, folder):
        self.address, self.folder, self.servers = address, folder, []
        self.api = holdfast.open(folder, actor="human")

    def repository(self, name, files=None):
        """A new repository, with a first commit of these files."""
        repo = Repo.create(self.folder / name)
        repo.commit(files)
        return repo

    def index(self, *repos, mode="keyword", **options):
        sources = [each if isinstance(each, str) else f"{each.root.name}={each.root}" for each in repos]
        done = self.api.hub_index(sources, self.address, mode, **{"work": str(self.folder / "work")} | options)
        return {each.name: each for each in done.repositories}

    def query(self, text, mode="keyword", **options):
        return self.api.hub_query(text, db=self.address, mode=mode, **options)

    def found(self, text, **options):
        return [f"{hit.repository}:{hit.path}" for hit in self.query(text, **options).hits]

    def status(self):
        return {each.name: each for each in self.api.hub_status(self.address).repositories}

    def token(self, *repositories, name=None):
        return self.api.hub_token_create(name or " ".join(repositories), list(repositories), db=self.address).token

    def serve(self, *flags, address=None):
        self.servers.append(server := Server(address or self.address, "--mode", "keyword", *flags))
        return server

    def sql(self, statement, values=None):
        return sql(self.address, statement, values)

    def dump(self):
        """Every value in the hub's tables, as text."""
        tables = self.sql("SELECT tablename FROM pg_tables WHERE schemaname = 'holdfast'")
        return "\n".join(row for (table,) in tables for (row,) in self.sql(f"SELECT whole::text FROM {table} whole"))

    def close(self):
        for server in self.servers:
            with server:
                assert "Traceback" not in server.log()


@pytest.fixture(scope="session")
def database(postgres):
    return postgres.new_database()


@pytest.fixture
def hub(database, tmp_path):
    sql(database, "DROP SCHEMA IF EXISTS holdfast CASCADE")
    yield (hub := Hub(database, tmp_path))
    hub.close()


@pytest.fixture
def own_hub(programs, tmp_path):
    """A hub on a PostgreSQL that the test may stop."""
    with Postgres(programs) as postgres:
        hub = Hub(postgres.new_database(), tmp_path)
        hub.postgres = postgres
        yield hub
        hub.close()
