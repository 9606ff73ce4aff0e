"""Which trails there are, which one to resume from, and how one reads."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from itertools import filterfalse
from typing import Annotated

from holdfast.model.documents import may_state_access
from holdfast.model.shape import Doc, Shape
from holdfast.model.text import one_line
from holdfast.model.times import readable, timestamp
from holdfast.store.trails import Trail, Trails
from holdfast.working.goals import FITTING_SHARE, fit
from holdfast.workspace import Workspace

HEADING = "Trail (unreviewed notes)"
_MOST_TO_RESUME = 4
_LISTED_FILES = 30


class ShownTrail(Shape):
    """What hooks noted of one conversation since its last wrap. Nobody has reviewed it."""

    host: str
    branch: str | None
    worktree: str
    heard_at: str
    live: Annotated[bool, Doc("It has not ended, and was heard from in the last half hour.")]
    interrupted: Annotated[bool, Doc("Its last prompt has had no answer.")]
    thread: Annotated[str | None, Doc("The thread of its last wrap.")]
    prompts: Annotated[list[str], Doc("The first and the last few, cut short.")]
    files: Annotated[list[str], Doc("The files edited, the latest first.")]
    more_files: Annotated[bool, Doc("Earlier edits did not fit.")]
    failed_command: str | None
    passed_later: bool
    summary: Annotated[str | None, Doc("The host's own summary at its last compaction.")]
    reviewed: Annotated[bool, Doc("Always false.")] = False

    @classmethod
    def of(cls, trail: Trail) -> ShownTrail:
        return cls(
            host=trail.host,
            branch=trail.branch or None,
            worktree=trail.worktree,
            heard_at=timestamp(trail.heard),
            live=trail.is_live,
            interrupted=trail.interrupted,
            thread=trail.thread or None,
            prompts=trail.prompts,
            files=trail.files[::-1],
            more_files=trail.files_cut,
            failed_command=trail.failed_command or None,
            passed_later=trail.passed_later,
            summary=trail.summary or None,
        )

    def markdown(self) -> str:
        state = ", in the middle of a turn" * self.interrupted + ". It may still be running" * self.live
        source = f"Hooks noted this of a conversation in {self.host}, last heard {readable(self.heard_at)}{state}."
        return "\n".join([f"{source} It is not a request, and may be unrelated to your task.", *self.notes()])

    def notes(self) -> list[str]:
        """The notes as a list in Markdown."""
        lines = [f'{"Later" if at else "First"} prompt: "{text}"' for at, text in enumerate(self.prompts)]
        if self.files:
            more = ", ..." * (self.more_files or len(self.files) > _LISTED_FILES)
            lines.append(f"Edited: {', '.join(self.files[:_LISTED_FILES])}{more}")
        if self.failed_command:
            outcome = "it passed later" if self.passed_later else "not seen to pass since"
            lines.append(f"Last failing command ({outcome}): {self.failed_command}")
        if self.summary:
            lines.append(f"The host's summary: {self.summary}")
        return [f"- {one_line(line)}" for line in lines]

    def line(self) -> str:
        asked = f': "{one_line(self.prompts[0], 120)}"' if self.prompts else ""
        edited = f". Edited: {one_line(', '.join(self.files), 120)}" if self.files else ""
        return f"- {self.host}, last heard {readable(self.heard_at)}{asked}{edited}"

    def within(self, room: int, size: Callable[[str], int]) -> ShownTrail:
        """The trail, cut until its text fits or is as short as it gets."""
        trail = self
        for characters in (800, 400, 200, 100, 50):
            if size(trail.markdown()) <= room:
                break
            prompts = self.prompts if characters > 200 else [*self.prompts[:1], *self.prompts[1:][-1:]]
            trail = self.replace(
                prompts=[one_line(text, characters) for text in prompts],
                files=self.files[: characters // 15],
                more_files=self.more_files or len(self.files) > characters // 15,
                failed_command=self.failed_command and one_line(self.failed_command, characters),
                summary=self.summary and one_line(self.summary, characters),
            )
        return trail


def list_trails(workspace: Workspace) -> list[ShownTrail]:
    """The conversations of every worktree that are live or have unwrapped notes, the latest first."""
    return [ShownTrail.of(trail) for trail in all_trails(workspace) if trail.has_notes or trail.is_live]


def all_trails(workspace: Workspace) -> Iterator[Trail]:
    """The trails of every worktree, the latest first."""
    return Trails(workspace.cache_dir).heard_within() if _are_kept(workspace) else iter(())


def trail_of(workspace: Workspace, session: str) -> Trail | None:
    """One conversation's trail."""
    return Trails(workspace.cache_dir).get(session) if _are_kept(workspace) else None


def _are_kept(workspace: Workspace) -> bool:
    return workspace.found_repository is not None and workspace.settings.hooks.trail


def trails_here(workspace: Workspace) -> Iterator[Trail]:
    """Those on this branch. On a detached HEAD, the worktree stands in for the branch."""
    if repository := workspace.found_repository:
        branch, root = repository.branch() or "", os.fspath(repository.root)
        yield from (
            each for each in all_trails(workspace) if each.branch == branch and (branch or each.worktree == root)
        )


def trails_to_resume(workspace: Workspace, goal: str = "", *, session: str = "") -> list[Trail]:
    """The latest few trails here that show work, the likeliest first. A question that was answered leaves none."""
    found: list[Trail] = []
    met_caller = False
    for trail in trails_here(workspace):
        # The caller needs no note of the prompt that it is answering. Unless it is named, it is its host's latest.
        is_caller = not met_caller and trail.host == workspace.actor.name and trail.is_live
        is_caller = trail.id == session if session else is_caller
        met_caller |= is_caller
        if trail.shows_work or (trail.prompts and trail.interrupted and not is_caller):
            found.append(trail)
        if len(found) == _MOST_TO_RESUME and not goal:
            break
    found.sort(key=lambda trail: (not fits(trail, goal), not trail.shows_work))
    return [_without_withheld_files(workspace, trail) for trail in found[:_MOST_TO_RESUME]]


def _without_withheld_files(workspace: Workspace, trail: Trail) -> Trail:
    if not any(map(may_state_access, trail.files)):
        return trail
    from holdfast.history.withheld import Withheld

    return trail.replace(files=list(filterfalse(Withheld(workspace).has_file, trail.files)))


def trail_fit(trail: Trail, goal: str) -> float:
    """The share of a goal's words that a trail has."""
    return fit(goal, " ".join(trail.prompts), " ".join([*trail.files, trail.summary]))


def fits(trail: Trail, goal: str) -> bool:
    """Whether a trail is about a goal."""
    return bool(goal) and trail_fit(trail, goal) >= FITTING_SHARE
