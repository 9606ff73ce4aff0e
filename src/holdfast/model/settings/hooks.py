"""The `[hooks]` table."""

from typing import Annotated

from holdfast.model.shape import Doc, Shape


class HookSettings(Shape):
    """What hooks tell an agent."""

    on_file: Annotated[bool, Doc("Give the records anchored in a file when the agent reads or edits it.")] = True
    on_prompt: Annotated[bool, Doc("Give up to three records that a prompt is clearly about.")] = True
    remind_to_wrap: Annotated[bool, Doc("At stop, remind the agent once when work changed and is not wrapped.")] = False
