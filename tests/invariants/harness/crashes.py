"""Break off a scenario, and judge what is left against the same scenario left alone and never run."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import suppress

from holdfast.records.usage import usage_log
from holdfast.working.trails import ShownTrail, trail_of
from tests.invariants.harness.faults import Run, scratch
from tests.invariants.harness.scenarios import SESSION

_HONEST_FAILURES = ("IO_ERROR", "READ_ONLY", "REMOTE_UNAVAILABLE")


class Trial:
    """One scenario in a furnished world. Each method starts from the same files, and names the outcome."""

    def __init__(self, world, scenario, saved):
        self.world, self.scenario, self._saved = world, scenario, saved
        if scenario.prepare:
            scenario.prepare(world)
        world.save(saved)
        self._seconds = None
        self._before = self._views()
        self.reset()
        self._whole = scenario.run(world)
        assert self._succeeded(self._whole), self._whole.output
        self.steps = self._whole.steps
        self._after = self._views()
        assert scenario.shows in self._whole.output + str(self._after), f"it has nothing to do: {self._whole.output}"

    def reset(self):
        self.world.put_back(self._saved)

    def struck_by(self, fault):
        """The steps at which a fault can strike. Only a kill does so inside SQLite, and no disk refuses to run git."""
        verbs = [verb for verb, _ in self.steps if fault == "kill" or verb != "commit"]
        if fault == "torn":
            return [at for at, verb in enumerate(verbs) if verb == "open"]
        return [at for at, verb in enumerate(verbs) if fault in ("kill", "interrupt") or verb != "run"]

    def fail_at(self, fault, step):
        self.reset()
        run = self.scenario.run(self.world, fault=fault, at=step)
        return self.judge(run, f"{fault} at step {step}, {run.steps[step : step + 1]}")

    def kill_at_random(self, chance):
        """Kill the real program, with or without its git, somewhere between its start-up and its end."""
        self._seconds = self._seconds or (self._timed(["--version"]), self._timed(self.scenario.arguments(self.world)))
        self.reset()
        delay = chance.uniform(*self._seconds)
        process = self._start(self.scenario.arguments(self.world))
        time.sleep(delay)
        with suppress(ProcessLookupError):
            chance.choice([os.kill, os.killpg])(process.pid, signal.SIGKILL)
        run = Run(process.wait(), process.communicate()[0].decode(), [])
        try:
            return "not killed" if self._succeeded(run) else self.judge(run, f"kill at {delay:.3f} s")
        finally:
            _wait_for_group(process.pid)

    def judge(self, run, what):
        """Whether the change was `made` or `not made`, or for a stepwise one `partly made`. All else is a failure."""
        what = f"`{self.scenario.line}`, {what}"
        error = run.envelope.get("error")
        assert "Traceback" not in run.output, f"{what}: {run.output}"
        assert not error or error["code"] in _HONEST_FAILURES, f"{what}: {error}"
        if run.acknowledged and self.scenario.answer:
            answer, whole = (self.scenario.answer(each.envelope["data"]) for each in (run, self._whole))
            assert answer == whole, f"{what}: it answers {answer}, and not {whole}"
        elsewhere, here = self._views()
        if (
            "GLOBAL_NOT_COMMITTED" in run.output
        ):  # The files are saved, and the user was told that git has not got them.
            here["global uncommitted"] = ""
        assert elsewhere in (self._before[0], self._after[0]), f"{what}: another project sees half: {elsewhere}"
        outcome = "made" if here == self._after[1] else "not made" if here == self._before[1] else "partly made"
        assert outcome == "made" or not run.acknowledged, f"{what}: lost {_differences(here, self._after[1])}"
        if outcome == "partly made" and not self.scenario.stepwise:
            nearest = min((_differences(here, whole[1]) for whole in (self._before, self._after)), key=len)
            raise AssertionError(f"{what}: half visible: {nearest}")
        if error and "Nothing was changed" in error["hint"]:
            assert here == self._before[1] or self.scenario.stepwise, f"{what}: changed after all, despite {error}"
        self._go_on(what, again=outcome != "made" or self._before == self._after)
        return outcome

    def _go_on(self, what, *, again):
        if again:
            second = self.scenario.run(self.world)
            assert second.acknowledged, f"{what}: running it again gives {second.output}"
            here = self._view()
            assert here == self._after[1], f"{what}: running it again leaves {_differences(here, self._after[1])}"
        # Each takes a lock, and the second commits.
        warnings = self.world.project.wrap(goal="Next", summary="Still works", new=True).warnings
        warnings += self.world.project.core_write("next.md", text="Still works.\n", scope="global").warnings
        assert not warnings, f"{what}: the next write says {warnings}"
        assert not self.world.litter(), f"{what}: {self.world.litter()} is left"

    def _succeeded(self, run):
        return run.status >= 0 and run.acknowledged

    def _views(self):
        return self.world.view_from_elsewhere(), self._view()

    def _view(self):
        more = {"the scenario's own view": self.scenario.view(self.world)} if self.scenario.view else {}
        return self.world.view() | more

    def _start(self, arguments):
        with tempfile.TemporaryFile("w+", dir=scratch()) as stdin:
            stdin.write(self.scenario.stdin(self.world))
            stdin.seek(0)
            return subprocess.Popen(
                [sys.executable, "-m", "holdfast", *arguments, "--format", "json"],
                cwd=self.world.project.root,
                env=os.environ | {"HOLDFAST_ACTOR": self.scenario.actor},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    def _timed(self, arguments):
        self.reset()
        start = time.monotonic()
        self._start(arguments).communicate()
        return time.monotonic() - start


class HookTrial(Trial):
    """A hook reports no failure, so it is judged by its reply, by its notes, and by what later hooks say."""

    def __init__(self, world, scenario, saved):
        super().__init__(world, scenario, saved)
        self._later = self._replies()
        self.reset()
        self._views()  # Looking fills caches, and a reply may then say more.
        self._belated = scenario.run(world).output

    def judge(self, run, what):
        """Whether its notes were `made`, `not made`, or `partly made`: the trail and the counts are separate files."""
        what = f"{self.scenario.event['hook_event_name']}, {what}"
        killed, whole = run.status == -signal.SIGKILL, self._whole.output
        assert killed or run.status == 0, f"{what}: it exits with {run.status}: {run.output}"
        assert run.output in ("", whole), f"{what}: it says {run.output}, and not {whole}"
        before, notes, after = (views[1] for views in (self._before, self._views(), self._after))
        for key, value in notes.items():
            assert value in (before[key], after[key]), f"{what}: {key} is {value}"
        again, elsewhere = self._replies()
        if run.output:
            # Notes that went to the temporary folder are not looked for once `.git` can be written again.
            allowed = [self._later[0], *[self._belated] * what.endswith("read-only")]
            assert again in allowed, f"{what}: the same conversation is then told {again}"
        elif not killed and "read-only at" not in what:  # Those two leave no way to take a note back.
            assert again == self._belated, f"{what}: it said nothing, and the same conversation is then told {again!r}"
        assert elsewhere == self._later[1], f"{what}: another conversation is told {elsewhere}, not {self._later[1]}"
        later = self._view()
        assert later["trail"] == after["trail"], f"{what}: the same event again leaves {later['trail']}"
        assert max(later["cited"].values(), default=0) <= 2, f"{what}: two conversations cited {later['cited']}"
        return "made" if notes == after else "not made" if notes == before else "partly made"

    def _replies(self):
        """To the same event in the same conversation, and in a new one."""
        return [self.scenario.run(self.world, session=session).output for session in (SESSION, "another")]

    def _succeeded(self, run):
        return run.status == 0

    def _view(self):
        workspace = self.world.project.workspace()
        usage, trail = usage_log(workspace).read(), trail_of(workspace, f"claude-{SESSION}")
        return {
            "trail": trail and ShownTrail.of(trail).notes(),
            **{name: dict(getattr(usage, name)) for name in ("served", "cited", "heeded")},
            "memory": self.world.view(),
        }


def trial_of(world, scenario, saved):
    return (HookTrial if scenario.event else Trial)(world, scenario, saved)


def _wait_for_group(group):
    """A git that outlived its caller must end before its folder is replaced."""
    deadline = time.monotonic() + 2
    with suppress(ProcessLookupError, PermissionError):
        while time.monotonic() < deadline:
            os.killpg(group, 0)
            time.sleep(0.02)


def _differences(found, wanted):
    lines = []
    for key in wanted:
        if isinstance(wanted[key], list):
            lines += [f"{key} has {item}" for item in found[key] if found[key].count(item) > wanted[key].count(item)]
            lines += [f"{key} lacks {item}" for item in wanted[key] if item not in found[key]]
        if found[key] != wanted[key] and not any(line.startswith(key) for line in lines):
            lines.append(f"{key} is {found[key]}")
    return [line[:200] for line in lines]
