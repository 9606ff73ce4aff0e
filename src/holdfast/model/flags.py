"""Review flags: advice to the reviewer of a candidate. A flag never blocks a write."""

from typing import Annotated, Literal

from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line

FlagCode = Literal[
    "REPEATS_DOCS",
    "SIMILAR",
    "MAY_CONTRADICT",
    "LEANS_ON_CONVERSATION",
    "SEVERAL_THINGS",
    "READS_LIKE_DIARY",
    "REPEATS_STATUS_FILE",
    "GLOBAL_NAMES_PROJECT",
    "HIDDEN_CHARACTERS",
    "PROOF_CANNOT_FAIL",
    "PROOF_USES_NETWORK",
]


class Flag(Shape):
    """One reason to look twice at a candidate."""

    code: FlagCode
    message: str
    id: Annotated[str | None, Doc("The record that the candidate was compared with.")] = None
    path: Annotated[str | None, Doc("The file that the passage is in.")] = None
    passage: Annotated[str | None, Doc("The text that the candidate repeats or may contradict.")] = None

    def line(self) -> str:
        """The flag on one line."""
        return one_line(f"{self.code}: {self.message}") + (f' "{one_line(self.passage, 240)}"' if self.passage else "")
