import pytest

from holdfast.formats.record_file import read_record
from holdfast.formats.record_rewrite import rewrite_record
from holdfast.model.errors import HoldfastError
from holdfast.model.records import Anchor

PATH = "docs/memory/facts/port.md"
TEXT = """\
---
# Ask the platform team first.
Title: Café: the port
Status: active  # reviewed in March
owner: platform
tags: a, b
anchors:
  # The listener
  - {target: a.py, fingerprint: "v1:aa", note: keep}  # main
  - b.py
---

It is 7100.  """


def rewritten(data, **changes):
    return rewrite_record(data, read_record(data, PATH).record.replace(**changes))


@pytest.mark.parametrize("codec", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_archiving_changes_the_status_line_and_no_other_byte(codec, ending):
    text = TEXT.replace("\n", ending)

    assert rewritten(text.encode(codec), status="archived") == text.replace("active", "archived").encode(codec)


def test_renewing_one_anchor_keeps_comments_unknown_keys_and_the_other_anchors():
    data = rewritten(TEXT.encode(), anchors=[Anchor("c.py", None, "v1:bb"), Anchor("b.py")])

    expected = TEXT.replace('a.py, fingerprint: "v1:aa"', 'c.py, fingerprint: "v1:bb"')
    assert data.decode() == expected


def test_a_file_with_no_front_matter_gains_only_what_changed():
    assert rewritten(b"# Port\r\n7100", status="archived") == b"---\r\nstatus: archived\r\n---\r\n# Port\r\n7100"


def test_a_new_body_does_not_lose_a_title_that_was_a_heading():
    assert read_record(rewritten(b"# The port\n7100", body="7200"), PATH).record.title == "The port"


def test_text_that_the_old_code_page_lacks_is_saved_as_utf_8():
    record = read_record(rewritten(TEXT.encode("cp1252"), body="缓存", tags=[]), PATH).record

    assert (record.title, record.body, record.tags) == ("Café: the port", "缓存", [])


def test_front_matter_in_json_can_be_rewritten():
    data = rewritten(b'---\n{"title": "Port", "owner": "me"}\n---\n7100', status="archived")

    assert data == b"---\ntitle: Port\nowner: me\nstatus: archived\n---\n7100"


def test_front_matter_past_repair_is_never_rewritten():
    with pytest.raises(HoldfastError, match=r"port\.md:2"):
        rewritten(b"---\ntags: [a\n---\n7100", status="archived")


def test_a_change_that_would_orphan_a_yaml_alias_is_refused():
    with pytest.raises(HoldfastError, match="would spoil"):
        rewritten(b"---\ntags: &names [a]\naliases: *names\n---\n7100", tags=["b", "c"])
