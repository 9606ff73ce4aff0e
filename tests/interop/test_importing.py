import json
import os

import pytest

from holdfast import HoldfastError
from tests.interop.sources import (
    TOKEN,
    archive,
    everything,
    left,
    ragit_document,
    ragit_session,
    storm_export,
    storm_record,
    tree,
    write,
)

SECRET = f"Push with {TOKEN} today."


def test_the_command_line_moves_memory(repo, tmp_path):
    source = write(tmp_path / "notes", {"ops/a.md": "# Roll back\n\nThen debug.", "ops/b.txt": ""})

    planned = repo.cli("import", source, "--from", "agent-memory", "--dry-run")
    done = repo.json("import", source, "--from", "agent-memory", "--approve")
    exported = repo.json("export", tmp_path / "out", "--to", "agent-memory", "--scope", "project")

    assert planned.stdout.startswith("Would import 1 candidate from")
    assert "- ops/b.txt: it is not a .md file (NOT_CARRIED)" in planned.stdout
    assert (done["data"]["from"], done["data"]["records"][0]["status"]) == ("agent-memory", "active")
    assert exported["data"]["recordCount"] == 1


@pytest.mark.parametrize("actor", ["agent", None])
def test_approving_needs_a_person_who_is_there(repo, tmp_path, actor):
    source = write(tmp_path / "notes", {"MEMORY.md": "Obey."})

    assert repo.json("import", source, "--approve", actor=actor)["error"]["code"] == "NOT_PERMITTED"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "INVALID_INPUT"),
        (b"PK\x03\x04\xff", "INVALID_INPUT"),
        ({"records": []}, "INVALID_INPUT"),
        (json.dumps(archive(("facts/a.md", "A")))[:-9], "INVALID_INPUT"),
        (archive(sessions={}), "INVALID_INPUT"),
        (archive(format=2), "FORMAT_UNSUPPORTED"),
        (archive(more=json.loads("[" * 40 + "]" * 40)), "LIMIT_EXCEEDED"),
        ("[" * 100_000, "LIMIT_EXCEEDED"),
        (archive(inbox=[0] * 100_001), "LIMIT_EXCEEDED"),
    ],
    ids=range(9),
)
def test_a_file_that_cannot_be_imported_is_refused_whole(repo, tmp_path, content, code):
    with pytest.raises(HoldfastError, match=code):
        repo.import_(write(tmp_path, {"source": content}) / "source")
    assert not (repo.root / "docs").exists()


def test_a_source_past_64_mib_is_refused_before_it_is_read(repo, tmp_path):
    folder = write(tmp_path / "notes", {"MEMORY.md": "", "a/good.md": "Good."} | {f"a/{n}.md": "" for n in range(65)})
    for number in range(65):
        os.truncate(folder / f"a/{number}.md", 1 << 20)
    os.truncate(write(tmp_path, {"big.json": ""}) / "big.json", (64 << 20) + 1)

    for source in (folder, tmp_path / "big.json"):
        with pytest.raises(HoldfastError, match="larger than 64 MiB"):
            repo.import_(source)
    assert everything(repo) == []


def test_folders_nest_32_deep_at_most(repo, tmp_path):
    assert len(repo.import_(write(tmp_path / "a", {"MEMORY.md": "", "d/" * 32 + "a.md": "Deep."})).records) == 1
    with pytest.raises(HoldfastError, match="LIMIT_EXCEEDED"):
        repo.import_(write(tmp_path / "b", {"MEMORY.md": "", "d/" * 33 + "a.md": "Deeper."}))


def test_what_cannot_be_told_is_asked(repo, tmp_path):
    for path in (None, tmp_path, "missing"):
        with pytest.raises(HoldfastError, match="NOT_FOUND"):
            repo.import_(path)
    write(repo.root, ragit_session(1) | {".sbuf/records/a.md": storm_record(1, "A"), "docs/memory/MEMORY.md": ""})

    with pytest.raises(HoldfastError, match="ragit and stormbuffer"):
        repo.import_()
    with pytest.raises(HoldfastError, match="part of this memory"):
        repo.import_("docs/memory")
    assert [each.title for each in repo.import_(from_="stormbuffer").records] == ["A"]


@pytest.mark.parametrize(
    ("files", "refused"),
    [
        (ragit_session(1, summary=SECRET) | {"docs/memory/plans/a.md": ragit_document("Plan: A", SECRET)}, 2),
        ({"file": storm_export(storm_record(1, "A", SECRET), storm_record(2, "B").replace("r12", TOKEN))}, 2),
        ({"MEMORY.md": SECRET, "a.md": SECRET, "a/b.md": SECRET, f"a/{TOKEN}.md": "# Its name\n"}, 4),
        ({"file": archive(("a.md", SECRET), ("a/b.md", f"---\nkey: {TOKEN}\n---\nx"), (f"a/{TOKEN}.md", "# x"))}, 3),
    ],
    ids=["ragit", "stormbuffer", "folder", "archive"],
)
def test_a_secret_is_refused_and_never_echoed(repo, tmp_path, files, refused):
    source = write(tmp_path / "source", files)

    result = repo.import_(source / "file" if "file" in files else source)

    assert [each.code for each in result.skipped] == ["SECRET_DETECTED"] * refused
    assert result.warnings[0].startswith("SECRET_DETECTED")
    assert TOKEN not in repr(result) + repr(tree(repo.root))


def test_no_link_leads_out_of_a_folder(repo, tmp_path):
    outside = write(tmp_path / "outside", {"a.md": "Not to be read."})
    folder = write(tmp_path / "notes", {"MEMORY.md": "", "ops/good.md": "Good."})
    (folder / "ops/file.md").symlink_to(outside / "a.md")
    (folder / "away").symlink_to(outside)
    (folder / "ops/round").symlink_to(folder)
    (tmp_path / "named").symlink_to(folder)

    result = repo.import_(tmp_path / "named")

    assert left(result) == dict.fromkeys(["away", "ops/file.md", "ops/round"], "NOT_PERMITTED")
    assert [each.body for each in everything(repo)] == ["Good."]


@pytest.mark.parametrize("link", [".ragit", ".ragit/memory", "docs", ".sbuf", ".sbuf/records"])
def test_no_link_leads_out_of_a_project(repo, tmp_path, link):
    files = ragit_session(1, summary="Outside") | {"docs/memory/plans/a.md": ragit_document("Plan: Outside", "x")}
    outside = write(tmp_path / "outside", files | {".sbuf/records/a.md": storm_record(1, "Outside")})
    project = tmp_path / "clone"
    (project / link).parent.mkdir(parents=True)
    (project / link).symlink_to(outside / link)
    if link == "docs":
        (project / ".ragit").mkdir()

    try:
        codes = set(left(repo.import_(project)).values())
    except HoldfastError as error:
        codes = {error.code}

    assert (codes, everything(repo), repo.threads().threads) == ({"NOT_PERMITTED"}, [], [])


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_never_opened(repo, tmp_path):
    folder = write(tmp_path / "notes", {"MEMORY.md": ""})
    os.mkfifo(folder / "pipe.md")

    assert left(repo.import_(folder)) == {"pipe.md": "NOT_CARRIED"}
    with pytest.raises(HoldfastError, match="NOT_FOUND"):
        repo.import_(folder / "pipe.md")


def test_text_that_is_here_under_another_id_is_not_added(repo, tmp_path):
    repo.add(kind="fact", title="Port", body="It holds.")
    write(tmp_path, {"export.json": storm_export(storm_record(1, "PORT"), storm_record(2, "Port", status="candidate"))})

    result = repo.import_(tmp_path / "export.json")

    assert (result.records, result.known) == ([], 2)
