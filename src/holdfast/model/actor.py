"""Who is acting: a person, or an agent."""

from collections.abc import Mapping

from holdfast.model.errors import HoldfastError
from holdfast.model.shape import Shape

# Variables that agent hosts set for the commands they run, and the name that each stands for.
HOST_MARKERS = {
    "CLAUDECODE": "claude-code",
    "CODEX_SANDBOX": "codex",
    "CODEX_THREAD_ID": "codex",
    "GEMINI_CLI": "gemini",
    "CURSOR_AGENT": "cursor",
    "OPENCODE": "opencode",
    "COPILOT_CLI": "copilot",
    "COPILOT_AGENT_SESSION_ID": "copilot",
    "AI_AGENT": None,
}
_LONGEST_PLAIN_NAME = 11


class Actor(Shape):
    """`present` means that a person is known to be there: at a terminal, or by their own declaration."""

    is_agent: bool
    name: str | None = None
    present: bool = False

    def __str__(self) -> str:
        kind = "agent" if self.is_agent else "human"
        return f"{kind}:{self.name}" if self.name else kind


def agent(name: str | None = None) -> Actor:
    """An agent, with its name made safe to store and show. A name that holds a secret is dropped."""
    given = (name or "").strip()
    # The scanner is slow to import, and finds nothing in a text as short as the name of a host.
    if len(given) > _LONGEST_PLAIN_NAME:
        from holdfast.model.secrets import find_secrets

        if find_secrets(given[:4096]):
            return Actor(is_agent=True)
    safe = "".join(char if char.isalnum() or char in "._-" else "-" for char in given[:64])
    return Actor(is_agent=True, name=safe or None)


def parse_actor(text: str) -> Actor:
    """The actor that `human` or `agent[:name]` declares."""
    kind, _, name = text.strip().partition(":")
    if kind.lower() == "agent":
        return agent(name)
    if kind.lower() == "human":
        return Actor(is_agent=False, present=True)
    raise HoldfastError("INVALID_INPUT", f"{text!r} is not an actor", 'use "human", "agent" or "agent:NAME".')


def detect_actor(environment: Mapping[str, str], *, terminal: bool) -> Actor:
    """The declared actor; else an agent when a host's marker is set; else a person."""
    if declared := environment.get("HOLDFAST_ACTOR"):
        return parse_actor(declared)
    for variable, name in HOST_MARKERS.items():
        if environment.get(variable):
            return agent(name)
    return Actor(is_agent=False, present=terminal)
