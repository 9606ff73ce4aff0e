"""A seeded slice of `benchmarks.reliability.crashes`, and the cases that it has found."""

import os
import random

import pytest

from holdfast.ops.catalog import command_names, lookup
from holdfast.ops.operation import Effect
from tests.invariants.harness import crashes, disks
from tests.invariants.harness.faults import FAULTS
from tests.invariants.harness.scenarios import SCENARIOS, furnish
from tests.invariants.harness.world import World


@pytest.fixture(scope="module")
def furnished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crashes").resolve()
    with World.made(folder / "world") as world:
        furnish(world)
        world.save(folder / "furnished")
        return world, folder / "furnished"


@pytest.fixture
def trial_of(furnished, tmp_path):
    world, saved = furnished
    with world.entered():
        world.put_back(saved)
        yield lambda name: crashes.trial_of(world, SCENARIOS[name], tmp_path / "prepared")


def step_after(trial, renamed):
    return 1 + next(at for at, (verb, path) in enumerate(trial.steps) if verb == "rename" and renamed in path)


def test_every_writing_command_has_a_scenario():
    writers = [name for name in command_names() if lookup(name).effect is Effect.WRITE]
    writers = [name for name in writers if not name.startswith("hub ")]  # See tests/hub/test_failures.py.
    writers.remove("demo")  # It writes only a scratch repository of its own.

    assert [
        name for name in writers if not any(f"{each.line} ".startswith(f"{name} ") for each in SCENARIOS.values())
    ] == []


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_change_that_is_broken_off_is_made_whole_or_not_at_all(trial_of, name):
    trial, chance = trial_of(name), random.Random(name)
    fault = chance.choice([each for each in (*FAULTS, "kill", "kill") if trial.struck_by(each)])

    assert trial.fail_at(fault, chance.choice(trial.struck_by(fault))) != "partly made" or trial.scenario.stepwise


def test_the_judge_sees_half_a_change(trial_of):
    trial = trial_of("add")
    trial.reset()
    run = trial.scenario.run(trial.world, fault="kill", at=step_after(trial, "/one-"))
    (trial.world.project.root / ".git/holdfast/memory/intent.json").unlink()

    with pytest.raises(AssertionError, match="half visible"):
        trial.judge(run, "without its intent")


def test_a_file_is_on_the_disk_before_its_rename_and_the_rename_before_the_answer(trial_of):
    steps = [step for step in trial_of("approve").steps if step[0] != "chmod" and "/cache/" not in step[1]]
    renames = [(at, path) for at, (verb, path) in enumerate(steps) if verb == "rename"]
    drafts = [
        at for at, (verb, path) in enumerate(steps) if verb == "open" and path.endswith(".tmp") and "probe" not in path
    ]

    assert len(drafts) > 4
    assert all(steps[at + 1] == ("flush", steps[at][1]) for at in drafts)
    assert all(("flush", os.path.dirname(path)) in steps[at:] for at, path in renames)


def test_what_another_project_did_to_the_global_store_since_a_crash_stands(trial_of):
    trial = trial_of("add globally")
    trial.reset()
    trial.scenario.run(trial.world, fault="kill", at=step_after(trial, "/one-"))

    found = {record.title: record.id for record in trial.world.neighbour.list().records}
    trial.world.neighbour.forget(found["Three"], yes=True)

    assert sorted(found) == ["Mine", "One", "Three", "Two"]
    assert sorted(record.title for record in trial.world.project.list(scope="global").records) == ["Mine", "One", "Two"]


def test_a_file_edited_by_hand_since_a_crash_is_kept(trial_of):
    trial = trial_of("supersede")
    project = trial.world.project
    trial.reset()
    trial.scenario.run(trial.world, fault="kill", at=step_after(trial, "/better-"))
    (old,) = project.root.glob("docs/memory/facts/plain-*.md")
    old.write_text(old.read_text() + "Typed since.\n")

    listed = project.list(status="superseded")

    assert [record.body.endswith("Typed since.") for record in listed.records] == [True]
    assert [warning.partition(":")[0] for warning in listed.warnings] == ["CONFLICT"]


def test_a_change_that_can_be_neither_finished_nor_taken_back_says_so(trial_of):
    trial = trial_of("add")
    trial.reset()

    failed = trial.scenario.run(trial.world, fault="read-only", at=step_after(trial, "/one-"))
    meanwhile = SCENARIOS["recovery"].run(trial.world, fault="read-only")

    assert "do not repeat the command" in failed.envelope["error"]["hint"]
    assert meanwhile.envelope["warnings"][0].startswith("CHANGE_UNFINISHED")
    assert trial.judge(failed, "read-only half way") == "made"


def test_the_real_program_may_be_killed_at_any_moment(trial_of):
    trial, chance = trial_of("approve globally"), random.Random(0)

    assert {trial.kill_at_random(chance) for _ in range(3)} <= {"made", "not made", "not killed"}


@pytest.mark.skipif(not disks.is_possible(), reason="it mounts a disk in a namespace of its own")
def test_a_really_full_or_read_only_disk_loses_nothing(tmp_path):
    found = disks.on_real_disks(tmp_path, ["approve"])

    assert found["broken"] == []
    assert all(count["not made"] for count in found["counts"].values())


@pytest.mark.parametrize(
    ("name", "later_note"),
    [("hook at a guard", "/told-"), ("hook at a read", "/told-doubt-"), ("hook at a revert", "/told-reverts-")],
)
def test_what_a_hook_failed_to_say_is_said_by_the_next(trial_of, name, later_note):
    trial = trial_of(name)
    trial.reset()

    failed = trial.scenario.run(trial.world, fault="full", at=later_note)

    assert failed.output == ""
    assert trial.scenario.shows in trial.scenario.run(trial.world).output
