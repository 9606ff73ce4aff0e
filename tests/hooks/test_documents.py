import pytest

from tests.hooks.chat import AUTH

GUIDE = "# Guide\n\nTokens: `refresh_token()` in `src/auth.py`.\nRun `npm run lint`. It builds into `build/`.\n"


@pytest.fixture
def guide(repo):
    repo.commit({"AGENTS.md": GUIDE, "src/auth.py": AUTH, "package.json": '{"scripts": {\n"lint": "x"}}'})


def replace(chat, path, old, new):
    file = chat.repo.write(path, chat.repo.read(path).replace(old, new))
    return chat.send("tool", tool_name="Edit", tool_input={"file_path": str(file), "old_string": old})


def test_an_agent_that_moves_a_named_file_is_told_once(repo, chat, guide):
    repo.git("mv", "src", "lib")

    assert "AGENTS.md:3 names `src/auth.py`, which is no longer there" in chat.shell("git mv src lib")
    assert chat.shell("git mv src lib") == ""


def test_an_agent_that_renames_a_named_symbol_or_script_is_told(chat, guide):
    assert replace(chat, "src/auth.py", "def refresh_token():", "def refresh_token(now):") == ""
    assert "`refresh_token` is no longer in src/auth.py" in replace(
        chat, "src/auth.py", "def refresh_token", "def renew"
    )
    assert "AGENTS.md:4 names `npm run lint`" in replace(chat, "package.json", '"lint": "x"', '"verify": "x"')


def test_removing_a_generated_folder_or_an_unnamed_symbol_is_not_mentioned(chat, guide):
    assert chat.shell("rm -rf build") == ""
    assert replace(chat, "src/auth.py", "def sign_out", "def leave") == ""


def test_removing_a_call_of_a_named_symbol_is_not_mentioned(repo, chat, guide):
    repo.commit({"src/app.py": "print(refresh_token())\n"})

    assert replace(chat, "src/app.py", "refresh_token", "sign_out") == ""


def test_a_file_brings_its_current_adrs_once(repo, chat):
    adr = "---\nstatus: {}\n---\n# {}\n\nIt is in `src/auth.py`.\n"
    adrs = {
        "docs/adr/0001-a.md": adr.format("superseded", "Cookies"),
        "docs/adr/0002-b.md": adr.format("accepted", "Tokens"),
        "docs/adr/0003-c.md": adr.format("accepted", "Audit"),
    }
    repo.commit({"src/auth.py": AUTH, **adrs})
    repo.ingest(mode="keyword")
    repo.write("docs/adr/0003-c.md", adr.format("accepted\naccess: human", "Audit"))

    assert "ADRs that name src/auth.py: `docs/adr/0002-b.md` (Tokens)\n" in chat.read("src/auth.py")
    assert chat.read("src/auth.py") == ""


def test_a_declaring_document_is_delivered_and_then_doubted(repo, chat):
    text = "---\nanchors: [src/auth.py::refresh_token]\napplies: ['web/**']\n---\n# Tokens\n\nOne token at a time.\n"
    repo.commit({"src/auth.py": AUTH, "web/a.js": "", "docs/tokens.md": text})
    repo.check(fix=True)
    repo.commit()
    repo.ingest(mode="keyword")

    assert "| One token at a time." in chat.read("web/a.js")
    assert chat.read("src/auth.py") == ""
    assert "[docs/tokens.md] Tokens" in chat.edit("src/auth.py", "x = 1\n")
