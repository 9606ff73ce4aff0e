"""The `[usage]` table."""

from typing import Annotated

from holdfast.model.shape import Doc, Shape


class UsageSettings(Shape):
    """The usage log, which stays on this machine."""

    log: Annotated[bool, Doc("Note which records are served and which queries find nothing.")] = True
