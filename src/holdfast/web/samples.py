"""Commands to try a record's triggers on, so that its author sees what a guard would stop."""

from collections.abc import Iterator

from holdfast.records.command_triggers import Script

_MOST_TRIGGERS = 5
_MOST_TYPED = 20


def tried(triggers: list[str], typed: list[str]) -> dict[str, bool]:
    """The typed commands, then some variations of each trigger, with whether any trigger matches them."""
    made = (sample for trigger in triggers[:_MOST_TRIGGERS] for sample in _variations(trigger))
    commands = [*typed[:_MOST_TYPED], *made] if triggers else []
    return {command: any(map(Script(command).runs, triggers)) for command in commands}


def _variations(trigger: str) -> Iterator[str]:
    command = trigger.replace("*", "x")
    yield command
    yield f"cd app && sudo {command} --verbose"
    yield f"{command.split()[0]} --version"
    yield f"echo {command}"
