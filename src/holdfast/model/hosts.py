"""The limits and switches that apply to every agent host."""

from collections.abc import Mapping

# Claude Code cuts a hook's output at 10,000 characters, and Codex at 2,500 tokens of four bytes each. The
# other hosts state no cap, and get the same, so that no hook floods a context.
OUTPUT_BYTES = 9_500
# Core memory of this size leaves room for the frame and the current thread.
CORE_BYTES = 6_000

PROBE = "holdfast-doctor"
"""The session that `doctor` starts. It gets a reply even when there is nothing to say."""


def hooks_disabled(environment: Mapping[str, str]) -> bool:
    """Whether `HOLDFAST_DISABLE` turns every hook off."""
    return environment.get("HOLDFAST_DISABLE", "").strip().lower() not in ("", "0", "false", "no")
