import pytest

from holdfast.model.hidden_characters import revealed
from holdfast.model.records import Record
from holdfast.review.wording import wording_flags


def codes(body, title="A title", kind="fact"):
    return [flag.code for flag in wording_flags(Record("abcd", kind, title, body))]


@pytest.mark.parametrize(
    "body",
    [
        "As discussed above, retries are capped.",
        "Use the approach we discussed.",
        "Cap retries, as you suggested.",
        "Per our conversation, retries are capped.",
        "The bug mentioned earlier is in the parser.",
        "See above for why retries are capped.",
    ],
)
def test_a_candidate_that_leans_on_a_conversation_is_flagged(body):
    assert codes(body) == ["LEANS_ON_CONVERSATION"]


@pytest.mark.parametrize(
    ("title", "body"),
    [
        ("Notes", "The API uses port 7100. Also, logs rotate daily. Also, the frontend is built with Vite."),
        ("Port, logs and frontend", "The API uses port 7100. Logs rotate daily. The frontend is built with Vite."),
        ("Setup", "- The API uses port 7100\n- Logs rotate daily\n- The frontend is built with Vite"),
        ("Setup", "## Port\nThe API uses 7100.\n## Logs\nLogs rotate daily.\n## Frontend\nVite builds the pages."),
        ("Port", "The API uses port 7100. Separately, logs rotate daily."),
        ("Misc notes", "The API uses port 7100."),
    ],
)
def test_a_candidate_that_covers_several_things_is_flagged(title, body):
    assert codes(body, title) == ["SEVERAL_THINGS"]


@pytest.mark.parametrize(
    "body",
    [
        "First I looked at the parser. Then I tried a new lexer, and after that we fixed the tests.",
        "Today I started on auth. Then ran the tests. Later I found the bug.",
        "09:10 read the logs\n10:30 restarted the worker\n11:00 wrote the fix",
    ],
)
def test_a_checkpoint_that_reads_like_a_diary_is_flagged(body):
    assert codes(body, kind="checkpoint") == ["READS_LIKE_DIARY"]


@pytest.mark.parametrize(
    ("kind", "body"),
    [
        ("decision", "A refresh inside a snapshot write deadlocked the store. Refresh first, then write."),
        ("decision", "As discussed in #412, retries are capped. Upstream bans noisy clients. Support asked twice."),
        ("fact", "Run:\n\n```\necho as discussed above\n```\n\nThe above prints a line."),
        ("fact", "Latency above 200 ms pages the team. It also opens a ticket."),
        ("procedure", "1. Tag the commit.\n2. Then build wheels.\n3. Finally, announce the release."),
        ("checkpoint", "## Complete\n\n- Parser fixed\n\n## Next action\n\nAdd tests, then merge, then release."),
        ("fact", "Ship it 👩‍💻 ❤️‍🔥 with 10\u00a0kB, می‌خواهم."),
    ],
)
def test_a_well_made_candidate_has_no_flag(kind, body):
    assert codes(body, kind=kind) == []


@pytest.mark.parametrize("char", ["\u202e", "\u200b", "\u200d", "\U000e0041", "\ufe01", "\u3164", "\x1b", "\u2066"])
def test_a_character_that_a_person_cannot_see_is_flagged_and_can_be_shown(char):
    assert codes(f"Run the{char} tests.") == ["HIDDEN_CHARACTERS"]
    assert revealed(f"é{char}\t缓\n") == f"é<U+{ord(char):04X}>\t缓\n"
