"""The story: a fact is proven, outlives a refactoring and is refuted; a guard stops a command; a session crashes."""

import os
import shlex
import shutil
import sys

from holdfast.demo import project
from holdfast.demo.stage import AGENT, PERSON, Scene, Stage

_GOAL = "Stop double charges on retry"
_RETRY_DELAY = "billing/retry.py::retry_delay"


def play(stage: Stage) -> list[Scene]:
    """Play the story, and leave something to review."""
    stage.commit("Start the billing service", project.FIRST_FILES)
    _resume(stage)
    learned = _learn(stage)
    _refactor(stage)
    _correct(stage, learned)
    _guard(stage)
    _work_on(stage)
    _crash(stage)
    return stage.scenes


def _resume(stage: Stage) -> None:
    stage.scene("A session ends", "The agent wraps its work: not the transcript, only what matters next time.")
    stage.show(
        AGENT,
        "wrap",
        goal=_GOAL,
        summary="A timeout is retried although the gateway took the money.",
        constraints=["Keep the public API as it is"],
        open_loops=[{"title": "Timeouts count as failures", "nextAction": "Ask the gateway before retrying"}],
    )
    stage.scene("The next session starts", "It recalls a small packet, and carries on where the last one stopped.")
    stage.show(AGENT, "recall")


def _learn(stage: Stage) -> str:
    stage.scene(
        "The agent learns something", "It proposes a record, anchored to its code, with a proof that anyone can run."
    )
    (candidate,) = stage.show(
        AGENT,
        "propose",
        kind="fact",
        title="A failed charge is retried 3 times, a minute apart",
        body="So an outage of over 3 minutes fails every invoice that is due.",
        sources=["#212"],
        anchors=[_RETRY_DELAY],
        proof=_proof_of("60 60 60"),
    ).records
    stage.scene("You approve it", "It becomes a Markdown file to commit. Now an agent in that code is told of it.")
    stage.show(PERSON, "approve", ids=[candidate.id])
    stage.commit("Remember how charges are retried", {})
    stage.show(AGENT, "why", target="billing/retry.py")
    return str(candidate.id)


def _refactor(stage: Stage) -> None:
    stage.commit("Keep the waits in a list", project.REFACTORING)
    stage.scene("A refactoring", "`retry_delay` is rewritten, and does the same. The proof passes, so nobody is asked.")
    stage.show(PERSON, "check", run=True, fix=True)
    stage.commit("Renew the record on retries", {})


def _correct(stage: Stage, learned: str) -> None:
    stage.commit("Back off between retries", project.BACKING_OFF)
    stage.scene(
        "A real change", "The waits grow. Nobody thinks of the record, but its proof fails, and agents are told."
    )
    stage.show(PERSON, "check", run=True)
    stage.show(AGENT, "why", target="billing/retry.py")
    stage.scene("The record is corrected", "The agent proposes a replacement. The old record is kept, as history.")
    (replacement,) = stage.show(
        AGENT,
        "supersede",
        id=learned,
        title="A failed charge is retried 5 times, with a doubling delay",
        body="So invoices survive an outage of about half an hour.",
        sources=["#230"],
        anchors=[_RETRY_DELAY],
        proof=_proof_of("60 120 240 480 960"),
    ).records
    stage.show(PERSON, "approve", ids=[replacement.id])
    stage.commit("Correct the record on retries", {})
    stage.show(PERSON, "check", run=True)


def _guard(stage: Stage) -> None:
    stage.scene("A guard", "Some rules matter at one moment. The hook stops that command once, and gives the reason.")
    stage.show(
        PERSON,
        "add",
        kind="procedure",
        title="Refunds get a dry run first",
        body="`make refunds` pays real money. Run `make preview-refunds`, and have finance read its list.",
        triggers={"commands": ["make refunds"]},
        guard=True,
    )
    stage.commit("Guard the refunds", {})
    stage.show_hook("monday", "PreToolUse", tool_name="Bash", tool_input={"command": "make refunds"})


def _crash(stage: Stage) -> None:
    stage.hook("monday", "UserPromptSubmit", prompt="Put the invoice number in the declined-card email")
    stage.write(project.HALF_DONE)
    stage.hook("monday", "PostToolUse", tool_name="Edit", tool_input={"file_path": "billing/dunning.py"})
    stage.hook("monday", "PostToolUseFailure", tool_name="Bash", tool_input={"command": "pytest"}, error="1 failed")
    stage.scene(
        "A crash, with no wrap",
        "The agent gets a prompt, edits a file, sees the tests fail, and dies. The next session has its trail.",
    )
    stage.show_hook("tuesday", "SessionStart", source="startup")


def _proof_of(waits: str) -> str:
    python = "python3" if shutil.which("python3") and os.name != "nt" else shlex.quote(sys.executable)
    return f'waits=$({python} -B -m billing.schedule); echo "waits: $waits"; test "$waits" = "{waits}"'


def _work_on(stage: Stage) -> None:
    """Add more work without showing it, so that every page of `holdfast ui` has content."""
    conventions = "# Conventions\n\n- Run `pytest` before every commit.\n- Never call the real gateway from a test.\n"
    stage.run(PERSON, "core write", path="conventions.md", text=conventions)
    timeout = stage.run(PERSON, "add", records=_KNOWN).records[0]
    stage.commit("Write down what the team knows", {})
    stage.commit("Wait longer for the gateway", project.WAITING_LONGER)
    stage.commit("Accept webhooks signed with any current key", project.ROTATING_KEYS)
    stage.commit("Name the module for what it sends", project.RENAMING)
    stage.run(PERSON, "check", run=True)
    stage.run(AGENT, "supersede", id=timeout.id, **_LONGER_TIMEOUT)
    stage.run(AGENT, "propose", records=_PROPOSED)
    stage.run(
        AGENT,
        "wrap",
        goal=_GOAL,
        summary="Retries back off and the gateway gets 30 seconds. One double charge is still unexplained.",
        open_loops=[
            {
                "title": "Refund the customers who were charged twice",
                "status": "blocked",
                "nextAction": "Run the refund script",
                "blockingConditions": ["the list from finance"],
            }
        ],
        next_actions=["Add a test for a timeout that succeeds late"],
    )


_KNOWN = [
    {
        "kind": "decision",
        "title": "The gateway gets 10 seconds to answer",
        "body": "Checkout waits on `charge`, so it gives up after 10 seconds.\n\nA timeout is not a decline.",
        "tags": ["payments"],
        "anchors": ["billing/charges.py::charge"],
        "proof": 'grep "timeout=" billing/charges.py\ngrep -q "timeout=10)" billing/charges.py',
    },
    {
        "kind": "fact",
        "title": "Webhooks are verified against a single key",
        "body": "Rotating that key drops every event that is on its way, so rotate it only in a quiet hour.",
        "tags": ["webhooks"],
        "anchors": ["billing/webhooks.py::is_genuine"],
    },
    {
        "kind": "glossary",
        "title": "Dunning",
        "body": "The emails that ask a customer for a new card after the last retry of a charge has failed.",
    },
]
_LONGER_TIMEOUT = {
    "title": "The gateway gets 30 seconds to answer",
    "body": "Checkout waits on `charge`, so it gives up after 30 seconds. Some banks need 20.\n\n"
    "A timeout is not a decline.",
    "tags": ["payments"],
    "sources": ["#241", "docs/payments.md"],
    "proof": 'grep "timeout=" billing/charges.py\ngrep -q "timeout=30)" billing/charges.py',
    "anchors": ["billing/charges.py::charge"],
}
_PROPOSED = [
    {
        "kind": "decision",
        "title": "Every retry of an invoice uses the same idempotency key",
        "body": "The gateway takes the money once for each key. A key that held the attempt would charge twice.",
        "tags": ["payments"],
        "sources": ["#212"],
        "anchors": ["billing/charges.py::idempotency_key"],
    },
    {
        "kind": "procedure",
        "title": "Replay a missed webhook",
        "body": "1. Find it in the gateway's dashboard.\n2. Press **Resend**.\n3. Check that `is_genuine` passed.",
        "sources": ["the on-call handover"],
    },
    {
        "kind": "fact",
        "title": "Amounts are whole cents",
        "body": "Amounts are whole cents in an integer, never a float.",
        "sources": ["docs/payments.md"],
    },
]
