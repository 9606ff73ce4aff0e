import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import holdfast
from holdfast import HoldfastError
from holdfast.hub import schema
from tests.hub.running import sql


def refusal(repo, *words, env=None):
    reply = repo.json("hub", *words, env=env)
    assert "hunter2" not in str(reply)
    return reply["error"]["code"], reply["error"]["message"]


def test_an_address_that_is_missing_malformed_or_unreachable_is_told_without_its_password(repo, tmp_path):
    assert refusal(repo, "status") == ("INVALID_INPUT", "--db is missing")
    for address in ("mysql://u:hunter2@h/d", "postgresql://u:a@hunter2@h/d", "postgresql://u:hunter2/b@h/d", "hunter2"):
        assert refusal(repo, "status", "--db", address)[0] == "INVALID_INPUT"
    nowhere = {"HOLDFAST_HUB_DB": f"postgresql://u:hunter2@/d?host={tmp_path}"}
    for words in (["status"], ["index"], ["query", "x"], ["serve"], ["token", "list"]):
        assert refusal(repo, *words, env=nowhere)[0] == "DATABASE_UNAVAILABLE"


def test_without_the_extra_the_hub_says_how_to_install_it_and_the_rest_works(repo):
    script = "import sys; sys.modules['psycopg'] = None; from holdfast.cli.main import run; run()"

    def run(*words):
        return subprocess.run(
            [sys.executable, "-c", script, *words], cwd=repo.root, capture_output=True, text=True, check=False
        )

    assert "'.[hub]'" in run("hub", "status", "--db", "postgresql:///hub").stderr
    assert "hub token create" in run("--help", "--all").stdout
    assert run("query", "otters", "--mode", "keyword").returncode == 0


def test_half_a_command_lists_the_rest(repo):
    assert "`holdfast hub token revoke`" in repo.cli("hub", "token").stderr
    assert "`holdfast hub serve`" in repo.cli("hub").stderr
    assert 'did you mean "hub token list"' in repo.cli("hub", "token", "lst").stderr


def test_an_agent_cannot_make_or_end_tokens_or_remove_a_repository(repo):
    for words in (["token", "create", "a"], ["token", "revoke", "a"], ["remove", "a"]):
        assert repo.json("hub", *words, actor="agent")["error"]["code"] == "NOT_PERMITTED"


def test_reading_an_empty_database_says_to_index(hub):
    with pytest.raises(HoldfastError, match="holds no hub"):
        hub.query("otters")


def test_a_role_that_is_no_superuser_needs_the_extension_enabled_and_then_works(hub, postgres):
    hub.address = postgres.new_database()
    name = hub.sql("SELECT current_database()")[0][0]
    hub.sql(f"CREATE ROLE {name} LOGIN; ALTER DATABASE {name} OWNER TO {name}")
    admin, hub.address = hub.address, postgres.address(name, user=name)
    with pytest.raises(HoldfastError, match="pgvector is not enabled") as refused:
        hub.index()
    assert "CREATE EXTENSION vector" in refused.value.hint

    sql(
        admin,
        "CREATE SCHEMA extra; GRANT USAGE ON SCHEMA extra TO PUBLIC; CREATE EXTENSION vector SCHEMA extra",
    )
    hub.index(hub.repository("one", {"a.md": "Otters"}))

    assert hub.found("otters") == ["one:a.md"]


def test_a_server_without_pgvector_is_named_as_the_cause(hub, postgres):
    # The server looks for extensions only where this setting says. It is new in PostgreSQL 18.
    if not hub.sql("SELECT FROM pg_settings WHERE name = 'extension_control_path'"):
        pytest.skip("this PostgreSQL cannot hide an extension")
    hub.address = postgres.new_database() + "&options=-c%20extension_control_path%3D/nowhere"

    with pytest.raises(HoldfastError, match="pgvector is not on this server"):
        hub.index()


def test_a_database_in_another_encoding_is_refused(postgres):
    with pytest.raises(HoldfastError, match="encoding is LATIN1"):
        holdfast.open().hub_index(db=postgres.new_database("ENCODING LATIN1 TEMPLATE template0"), mode="keyword")


def test_several_first_runs_at_once_make_the_tables_once(hub):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: hub.index(), range(4))) == [{}] * 4

    assert hub.sql("SELECT version FROM hub") == [(len(schema.MIGRATIONS),)]


def test_a_migration_is_all_or_nothing_and_keeps_snapshots_and_tokens(hub, monkeypatch):
    hub.index(hub.repository("one", {"a.md": "Otters"}))
    hub.token("one")
    released, step = schema.MIGRATIONS, "ALTER TABLE tokens ADD note text"

    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step, "SELECT 1 / 0"])
    with pytest.raises(HoldfastError, match="division by zero"):
        hub.index()
    with pytest.raises(HoldfastError, match="from an earlier release"):
        hub.query("otters")

    monkeypatch.setattr(schema, "MIGRATIONS", [*released, step])
    hub.index()
    assert (hub.found("otters"), hub.sql("SELECT name, note FROM tokens")) == (["one:a.md"], [("one", None)])

    monkeypatch.setattr(schema, "MIGRATIONS", released)
    for older in (hub.index, hub.status):
        with pytest.raises(HoldfastError, match="FORMAT_UNSUPPORTED"):
            older()


def test_the_manuals_backup_keeps_the_tokens_and_the_next_run_rebuilds_the_rest(hub, postgres, programs):
    hub.index(hub.repository("one", {"a.md": "Otters"}))
    token, manual = hub.token("one"), (Path(__file__).parents[2] / "docs/hub.md").read_text("utf-8")
    flags = shlex.split(re.search("pg_dump hub (.*) >", manual)[1])
    dump = subprocess.run([programs / "pg_dump", hub.address, *flags], capture_output=True, check=True).stdout
    assert b"Otters" not in dump

    hub.address = postgres.new_database()
    hub.sql("CREATE EXTENSION vector")
    subprocess.run(
        [programs / "psql", "-v", "ON_ERROR_STOP=1", hub.address], input=dump, capture_output=True, check=True
    )
    hub.index()

    assert [hit["path"] for hit in hub.serve().ask(token, "search", query="otters").json()["data"]["hits"]] == ["a.md"]
