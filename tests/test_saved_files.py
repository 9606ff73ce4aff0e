"""Files as people save them: each variant gives the clean result, or a message that names the cause."""

import json
import unicodedata

import pytest

SAVINGS = {
    "clean": lambda text: text.encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "cp1252": lambda text: text.encode("cp1252"),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "no-final-newline": lambda text: text.rstrip().encode(),
    "trailing-spaces": lambda text: text.replace("\n", " \t\n").encode(),
    "blank-lines-after": lambda text: (text + "\n\n\n").encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
}
SCRIPTS = ["Кэш сбрасывается", "缓存失效", "캐시 무효화", "ذاكرة مؤقتة", "कैश अमान्य", "Cache 👩\u200d🔬"]
RECORD = """\
---
id: k7m2q9x4tb
kind: decision
title: The café opens early
tags: [hours]
created: 2026-03-08T10:00:00Z
---
Zoë unlocks the door.
"""


@pytest.fixture(params=SAVINGS)
def saved(request):
    return SAVINGS[request.param]


def composed(text):
    return unicodedata.normalize("NFC", text)


def test_a_wrap_payload(repo, saved):
    payload = {"goal": "Open the café", "summary": "Zoë has the key.", "constraints": ["Before eight"]}
    repo.write("wrap.json", saved(json.dumps(payload, ensure_ascii=False, indent=2) + "\n"))

    assert repo.json("wrap", "--input", "wrap.json")["ok"]

    packet = repo.recall(mode="keyword")
    assert [composed(packet.working_goal), composed(packet.summary), packet.constraints] == list(payload.values())


def test_a_promote_payload(repo, saved):
    payload = [{"kind": "decision", "title": "The café opens early", "summary": "Zoë unlocks the door."}]
    repo.write("promote.json", saved(json.dumps(payload, ensure_ascii=False, indent=2) + "\n"))

    assert repo.json("promote", "--input", "promote.json")["ok"]

    assert [composed(record.title) for record in repo.list().records] == ["The café opens early"]
    assert repo.promote(payload).created_files == []


def test_a_record(repo, saved):
    repo.write("docs/memory/decisions/hours.md", saved(RECORD))

    record = repo.show("k7m2").record

    assert (composed(record.title), record.kind, record.tags) == ("The café opens early", "decision", ["hours"])
    assert composed(record.body).strip() == "Zoë unlocks the door."
    assert [hit.id for hit in repo.query("café zoë", mode="keyword").hits] == ["k7m2q9x4tb"]


def test_the_settings(repo, saved):
    repo.write(".holdfast/config.toml", saved('# Réglages\nreview = "merge"\n\n[memory]\nrecall_budget = 2000\n'))

    found = repo.config()

    assert found.warnings == []
    assert {each.key: each.value for each in found.settings if each.origin == "project"} == {
        "review": "merge",
        "memory.recall_budget": 2000,
    }


def test_a_document(repo, saved):
    repo.commit({"hours.md": saved("# The café\n\nIt is small.\n\n## Opening\n\nZoë unlocks the door.\n")})

    hit = repo.query("zoë unlocks", mode="keyword").hits[0]

    assert (hit.path, hit.section_title, composed(hit.excerpt)) == ("hours.md", "Opening", "Zoë unlocks the door.")


@pytest.mark.parametrize("text", SCRIPTS)
def test_any_script_is_kept_and_found(repo, text):
    repo.wrap(goal=text, summary=text)
    repo.promote([{"kind": "decision", "title": text, "summary": text}])
    repo.commit({"notes.md": f"# Notes\n\n{text}\n", "other.md": "# Other\n\nNothing of the sort.\n"})

    packet = repo.recall(mode="keyword")

    assert packet.working_goal == text
    assert sorted(hit.origin_type for hit in packet.retrieved_hits) == ["document", "record"]


def test_letter_case_of_keywords_does_not_matter(repo):
    repo.write(".holdfast/config.toml", 'Review = "Merge"\n')
    repo.write("docs/memory/decisions/hours.MD", RECORD.replace("kind: decision", "Kind: DECISION"))
    repo.wrap(goal="Open", summary="Soon", openLoops=[{"title": "Key", "nextAction": "Ask", "status": "Blocked"}])

    assert repo.status().review == "merge"
    assert repo.show("K7M2").record.kind == "decision"
    assert repo.recall(mode="keyword").open_loops[0].status == "blocked"


@pytest.mark.parametrize("date", ["2020-03-08", "2020-03-08 10:00", "2020-03-08T10:00:00+09:00", "20200308T100000Z"])
def test_an_expiry_in_any_iso_spelling(repo, date):
    repo.write("docs/memory/decisions/hours.md", RECORD.replace("tags: [hours]", f"expires: {date}"))

    assert repo.query("café", mode="keyword").hits == []
    assert [record.id for record in repo.list(status="expired").records] == ["k7m2q9x4tb"]


def test_an_ambiguous_date_is_named_and_not_guessed(repo):
    payload = {"goal": "Open", "summary": "Soon", "createdAt": "01/02/2026"}
    repo.write("docs/memory/decisions/hours.md", RECORD.replace("tags: [hours]", "expires: 01/02/2020"))

    assert "createdAt" in repo.json("wrap", "--input", "-", stdin=payload)["error"]["message"]
    assert any("hours.md" in each and "expires" in each for each in repo.query("café", mode="keyword").warnings)


@pytest.mark.parametrize(("text", "codec"), [("キャッシュ", "shift_jis"), ("缓存", "gbk"), ("Кэш", "cp1251")])
def test_another_code_page_is_named_and_not_garbled_in_silence(repo, text, codec):
    repo.commit({"old.md": f"# Tapirs\n\n{text}\n".encode(codec), "new.md": f"# Tapirs\n\n{text} too\n"})
    payload = json.dumps({"goal": text, "summary": text}, ensure_ascii=False).encode(codec)

    [of_document] = repo.query("tapirs", mode="keyword").warnings
    [of_input] = repo.json("wrap", "--input", "-", "--dry-run", stdin=payload)["warnings"]

    assert of_document.startswith("LEGACY_ENCODING: old.md")
    assert of_input.startswith("LEGACY_ENCODING: the input")


def test_a_stray_byte_costs_no_other_character(repo):
    repo.commit({"mixed.md": "Tapirs: 缓存 ".encode() + "café".encode("cp1252")})

    assert repo.query("tapirs", mode="keyword").hits[0].excerpt == "Tapirs: 缓存 café"
