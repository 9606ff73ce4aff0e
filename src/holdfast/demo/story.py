"""The story: one fact is learned, approved, overtaken by the code and corrected."""

from holdfast.demo import project
from holdfast.demo.stage import AGENT, PERSON, Scene, Stage

_GOAL = "Stop double charges on retry"
_RETRY_DELAY = "billing/retry.py::retry_delay"


def play(stage: Stage) -> list[Scene]:
    """Play the story, then leave something to review."""
    stage.commit("Start the billing service", project.FIRST_FILES)
    _resume(stage)
    learned = _learn(stage)
    _correct(stage, learned)
    _work_on(stage)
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
    stage.scene("The agent learns something", "It proposes a record, anchored to the code that makes it true.")
    (candidate,) = stage.show(
        AGENT,
        "propose",
        kind="fact",
        title="A failed charge is retried 3 times, a minute apart",
        body="So an outage of over 3 minutes fails every invoice that is due.",
        sources=["#212"],
        anchors=[_RETRY_DELAY],
    ).records
    stage.scene("You approve it", "It becomes a Markdown file to commit. Now an agent in that code is told of it.")
    stage.show(PERSON, "approve", ids=[candidate.id])
    stage.commit("Remember how charges are retried", {})
    stage.show(AGENT, "why", target="billing/retry.py")
    return str(candidate.id)


def _correct(stage: Stage, learned: str) -> None:
    stage.commit("Back off between retries", project.BACKING_OFF)
    stage.scene("The code changes", "A commit rewrites `retry_delay`. Nobody thinks of the record, but it is flagged.")
    stage.show(AGENT, "why", target="billing/retry.py")
    stage.show(PERSON, "check", diff=True)
    stage.scene("The record is corrected", "The agent proposes a replacement. The old record is kept, as history.")
    (replacement,) = stage.show(
        AGENT,
        "supersede",
        id=learned,
        title="A failed charge is retried 5 times, with a doubling delay",
        body="So invoices survive an outage of about half an hour.",
        sources=["#230"],
        anchors=[_RETRY_DELAY],
    ).records
    stage.show(PERSON, "approve", ids=[replacement.id])
    stage.commit("Correct the record on retries", {})
    stage.show(AGENT, "why", target="billing/retry.py")


def _work_on(stage: Stage) -> None:
    """Add more work without showing it, so that every page of `holdfast ui` has content."""
    conventions = "# Conventions\n\n- Run `pytest` before every commit.\n- Never call the real gateway from a test.\n"
    stage.run(PERSON, "core write", path="conventions.md", text=conventions)
    timeout = stage.run(PERSON, "add", records=_KNOWN).records[0]
    stage.commit("Write down what the team knows", {})
    stage.commit("Wait longer for the gateway", project.WAITING_LONGER)
    stage.commit("Accept webhooks signed with any current key", project.ROTATING_KEYS)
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
