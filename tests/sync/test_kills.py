"""A sync that is killed at any step loses nothing, and the next one completes."""

import os
import shutil
import signal
import subprocess
import sys
import traceback
from itertools import count

import pytest

from tests.sync.team import Remote, team_of

pytestmark = [
    pytest.mark.skipif(os.name == "nt", reason="needs fork and process groups"),
    pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning"),
]

# Whatever a sync does that outlasts it goes through one of these.
STEPS = ("subprocess.Popen", "os.rename", "os.remove")
READS = {"rev-parse", "for-each-ref", "cat-file", "ls-tree", "ls-remote", "config", "remote", "status", "diff"}


def killed_at(step, work):
    """Run `work` in a child that kills itself before its nth step. False when it ends before that."""
    if child := os.fork():
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert status in (0, -signal.SIGKILL)
        return status != 0
    steps = count()

    def listen(event, details):
        is_read = event == "subprocess.Popen" and not READS.isdisjoint(details[1])
        if event in STEPS and not is_read and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    try:
        sys.addaudithook(listen)
        work()
        os._exit(0)
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def each_kill(world, work):
    """Put the world back as it was, kill `work` one step later than last time, and let the caller look."""
    saved = shutil.copytree(world, world.with_name("saved"))
    for step in count():
        shutil.rmtree(world), shutil.copytree(saved, world)
        if not killed_at(step, work):
            assert step > 8
            return
        yield step


def diverged_project(world):
    remote, ann, bob = team_of(world, "ann", "bob")
    bob.wrap(goal="Bob's", summary="s"), bob.suggest("From Bob"), bob.sync(yes=True)
    ann.wrap(goal="Ann's", summary="s"), ann.suggest("From Ann")
    return remote, ann, bob


def assert_shared(*machines):
    for each in machines:
        assert each.sync(yes=True).accepted
        assert (each.goals(), sorted(each.waiting().values())) == (["Ann's", "Bob's"], ["From Ann", "From Bob"])


def test_a_project_sync_killed_at_each_step(tmp_path):
    _, ann, bob = diverged_project(tmp_path / "world")

    for _ in each_kill(tmp_path / "world", lambda: ann.sync(yes=True)):
        assert "Ann's" in ann.goals() and "From Ann" in ann.waiting().values()
        assert_shared(ann, bob)


def test_a_global_sync_killed_at_each_step(tmp_path):
    _, desk, laptop = team_of(tmp_path / "world", "desk", "laptop")
    options = {"scope": "global", "remote": Remote.bare(tmp_path / "world/private.git").url, "yes": True}
    for name in ("merged", "clash", "theirs-gone", "ours-gone"):
        desk.store.write(f"{name}.md", "a\n\nb\n\nc\n")
    desk.sync(**options), laptop.sync(**options)
    for machine, text, gone in ((laptop, "a\n\nb\n\nC\n", "theirs-gone"), (desk, "A\n\nb\n\nc\n", "ours-gone")):
        machine.store.write("merged.md", text), machine.store.write("clash.md", machine.root.name)
        (machine.store.root / f"{gone}.md").unlink()
    laptop.sync(**options)

    for _ in each_kill(tmp_path / "world", lambda: desk.sync(**options)):
        for each in (desk, laptop):
            (conflict,) = each.sync(**options).conflicts
            files = {file.name: file.read_text() for file in each.store.root.glob("*.md")}
            assert files == {"merged.md": "A\n\nb\n\nC\n", "clash.md": "desk"}
            assert each.store.read(conflict.other) == "laptop"
        assert desk.store.git("status", "--porcelain") == ""


@pytest.mark.parametrize("hook", ["pre-receive", "reference-transaction", "post-receive"])
def test_a_sync_killed_with_git_in_the_middle_of_the_push(tmp_path, hook):
    remote, ann, bob = diverged_project(tmp_path)
    # The shell writes its own id, which is that of the new process group, and then becomes the sync.
    script = remote.hook(hook, f"kill -s KILL -- -$(cat '{tmp_path}/group')")
    command = ["sh", "-c", f"echo $$ > '{tmp_path}/group'; exec \"$0\" -m holdfast sync --yes", sys.executable]

    run = subprocess.run(command, cwd=ann.root, start_new_session=True, capture_output=True, timeout=120, check=False)
    script.unlink()

    assert run.returncode == -signal.SIGKILL
    assert_shared(ann, bob)
    remote.git("fsck", "--strict")
