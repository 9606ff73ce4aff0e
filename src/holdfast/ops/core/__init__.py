"""The memory that is always loaded."""

TITLE = "Core memory"
COMMANDS: dict[str, str] = {
    "core": "show:core",
    "core read": "read:core_read",
    "core write": "write:core_write",
    "core index": "index:core_index",
    "core check": "check:core_check",
    "attach": "attach:attach",
    "detach": "detach:detach",
}
