"""Agent's view against the real hook and the real `recall`."""

import html
import re

import httpx
import pytest

from tests.hooks.chat import Chat
from tests.web.driving import ANCHOR, RETRY, add, draft, everything_in, propose
from tests.web.reading import links, said, words

ERROR = "Connecting...\nssl.SSLError: CERTIFICATE_VERIFY_FAILED"


def shown(answer):
    assert answer.status_code == 200, said(answer)
    return html.unescape("".join(re.findall(r'<pre class="packet">(.*?)</pre>', answer.text, re.S)))


def verdicts(answer):
    found = re.findall(r'verdict">\s*<h3>(.*?)</h3>(.*?)</div>', answer.text, re.S)
    return {words(title): words(reason) for title, reason in found}


@pytest.fixture
def view(client):
    return lambda moment, text="", **fields: client.get("/packet", params={"as": moment, "q": text, **fields})


def test_each_moment_is_the_real_hooks_text_and_notes_nothing(repo, view, home):
    repo.commit({"retry.py": RETRY})
    repo.add(records=[draft(f"Rule {number} of <retries> & “delays”", anchors=[ANCHOR]) for number in range(16)])
    add(repo, "Releases go through the pipeline", kind="decision", triggers={"commands": ["twine upload"]}, guard=True)
    add(repo, "The proxy has its own certificate", triggers={"errors": ["CERTIFICATE_VERIFY_FAILED"]})
    add(repo, "Migrations are numbered", applies=["migrations/"], triggers={"commands": ["make migrate"]})
    repo.agent.wrap(goal="Fix the retries", summary="Found the cause.")
    repo.commit()
    repo.ingest(mode="keyword")
    Chat(repo).prompt("Rename the billing module")  # Another conversation, in the middle of its turn.

    def bash(command):
        return {"tool_name": "Bash", "tool_input": {"command": command}}

    def guard(chat):
        return chat.reply("before", **bash("twine upload dist/*"))["hookSpecificOutput"]["permissionDecisionReason"]

    new_file = {"tool_name": "Write", "tool_input": {"file_path": str(repo.root / "migrations" / "2.sql")}}
    real = {
        ("start", ""): Chat.start,
        ("prompt", "proxy certificate"): lambda chat: chat.prompt("proxy certificate"),
        ("", "retry.py"): lambda chat: chat.read("retry.py"),
        ("file", "migrations/2.sql"): lambda chat: chat.send("before", **new_file),
        ("command", "make migrate"): lambda chat: chat.send("before", **bash("make migrate")),
        ("command", "twine upload dist/*"): guard,
        ("error", ERROR): lambda chat: chat.send("PostToolUseFailure", **bash("pip install x"), error=ERROR),
    }
    before = everything_in(repo.root, home)
    pages = {asked: view(*asked) for asked in real}
    assert everything_in(repo.root, home) == before

    for asked, hook in real.items():
        assert shown(pages[asked]) == hook(Chat(repo)) != "", asked
    assert "Rename the billing module" in shown(pages["start", ""])
    left_out = verdicts(pages["", "retry.py"])
    assert len(left_out) + shown(pages["", "retry.py"]).count("\n- [") == 16
    assert set(left_out.values()) == {"It matches, but other records came first and used up the room."}


def test_a_threads_packet_is_recall_in_its_own_worktree(repo, client):
    other = repo.worktree("refunds")
    other.commit({"docs/refunds.md": "# Refunds\n\nRefunds are paid in batches.\n"})
    other.agent.wrap(goal="Pay refunds in batches", summary="Started.")

    (address,) = [each for each in links(client.get("/work"), "/packet") if "thread=" in each]
    page = client.get("/packet", params=httpx.URL(address).params)

    assert shown(page) + "\n" == other.cli("recall", actor="agent:claude-code").stdout
    assert "docs/refunds.md" in shown(page)
    assert 'name="thread"' not in page.text
    assert f'value="{other.root}" selected' in page.text
    assert client.get("/packet", params={"worktree": str(repo.root.parent)}).status_code == 404


def test_a_withheld_record_is_named_with_the_reason(repo, view):
    repo.commit({"retry.py": RETRY})
    expired = add(repo, "Freeze for the launch", anchors=[ANCHOR], expires="2999-01-01")
    repo.write(expired.path, repo.read(expired.path).replace("2999", "2001"))
    archived = add(repo, "Deploys use FTP", anchors=[ANCHOR])
    repo.archive([archived.id])
    private = add(repo, "Salaries are in the vault", anchors=[ANCHOR], access="human")
    (waiting,) = propose(repo, draft("Builds use ninja", anchors=[ANCHOR]))
    reasons = {
        expired.title: "It expired on 2001-01-01.",
        archived.title: "It is archived.",
        private.title: "It is for people only.",
        waiting.title: "It is waiting for review.",
    }

    for record in (expired, archived, private, waiting):
        for name in (record.title.lower(), record.id):
            assert verdicts(view("", name)) == {record.title: reasons[record.title]}
    for moment in ("file", "path"):
        page = view(moment, "retry.py")
        assert verdicts(page) == reasons
        assert not any(title in shown(page) for title in reasons)


def test_any_record_gets_its_reason_at_any_moment(repo, view):
    repo.commit({"retry.py": RETRY, "other.py": "x = 1\n"})
    triggers = {"commands": ["make retry"], "errors": ["TooManyRetries"]}
    record = add(repo, "Charges are retried", anchors=[ANCHOR], triggers=triggers)

    def reason(moment, text=""):
        return verdicts(view(moment, text, record=record.id))[record.title]

    repo.ingest(mode="keyword")
    assert reason("file", "retry.py") == "The agent does get it."
    assert reason("file", "other.py") == f"It is about {ANCHOR}."
    assert reason("command", "make all") == "It is triggered only by make retry."
    assert reason("error", "KeyError: 1") == "It is triggered only by TooManyRetries."
    assert "only greets" in reason("prompt", "ok thanks")
    assert "too few of its words" in reason("prompt", "paint the fence")
    assert "apply widely" in reason("start")
    assert reason("goal", "paint the fence") == "It is not relevant enough to the goal."
    assert "budget has no room" in verdicts(view("goal", "charges retried", record=record.id, budget=20))[record.title]
    assert "No record in this worktree" in said(view("start", record="nothing"))


def test_a_nonsense_goal_is_blamed_on_the_threshold_and_words_are_not_paths(repo, view):
    repo.commit({"docs/guide.md": "# Guide\n\nBuilds use ninja.\n"})
    for number in range(22):
        repo.agent.wrap(goal=f"Piece {number}", summary="Begun.", thread="new")

    page = said(view("", "zebra quartz"))

    assert "left out" in page
    assert "is relevant enough" in page
    assert "no room" not in page
    assert "relevance is 0.00. The threshold is 1.00" in page
    for goal in ("CI/CD", "docs"):
        assert shown(view("", goal)) == repo.agent.recall(goal).text()
