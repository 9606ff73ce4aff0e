"""Random lifecycle operations by both kinds of actor, against a model that is a dictionary."""

import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from holdfast.model.errors import HoldfastError
from tests.records.drafts import draft, found, ids
from tests.scratch import Repo

scopes = st.sampled_from(["project", "project", "global", "local"])
limits = st.sampled_from([{}, {}, {"access": "human"}, {"expires": "2020-01-01"}, {"expires": "2999-01-01"}])
places = st.integers(0, 50)


class Lifecycle(RuleBasedStateMachine):
    def __init__(self, folder, monkeypatch):
        super().__init__()
        root = Path(tempfile.mkdtemp(dir=folder))
        monkeypatch.setenv("HOLDFAST_HOME", str(root / "home"))
        self.repo = Repo.create(root / "project")
        self.reader = self.repo.agent
        self.model = {}
        self.archivings = {}
        self.written = 0

    def api(self, by_agent):
        return self.repo.agent if by_agent else self.repo

    def draft(self, limit):
        self.written += 1
        return draft(f"Walrus number {self.written}", **limit)

    def pick(self, place, status):
        """Mostly a record that the step applies to, and sometimes any."""
        fitting = [name for name, state in self.model.items() if state["status"] == status]
        names = fitting if fitting and place % 4 else list(self.model)
        return names[place % len(names)]

    def attempt(self, allowed, step):
        try:
            result = step()
        except HoldfastError as error:
            assert not allowed, error
            assert error.code in ("CONFLICT", "NOT_FOUND", "NOT_PERMITTED", "DUPLICATE")
            return None
        assert allowed
        return result

    def note(self, record, by_agent, scope, limit, replaces=None):
        hidden = "access" in limit or bool(replaces and self.model[replaces]["hidden"])
        status = "candidate" if by_agent else "active"
        expired = limit.get("expires") == "2020-01-01"
        self.model[record.id] = {
            "status": status,
            "scope": scope,
            "hidden": hidden,
            "expired": expired,
            "replaces": replaces,
        }

    def can_change(self, name, by_agent):
        return self.model[name]["status"] == "active" and not (by_agent and self.model[name]["hidden"])

    @initialize()
    def start(self):
        self.add(False, "project", {})
        self.add(True, "project", {})

    @rule(by_agent=st.booleans(), scope=scopes, limit=limits)
    def add(self, by_agent, scope, limit):
        self.note(self.api(by_agent).add(self.draft(limit), scope=scope).records[0], by_agent, scope, limit)

    @rule(by_agent=st.booleans(), place=places, limit=limits)
    def supersede(self, by_agent, place, limit):
        old = self.pick(place, "active")
        step = lambda: self.api(by_agent).supersede(old, self.draft(limit))  # noqa: E731
        if result := self.attempt(self.can_change(old, by_agent), step):
            self.note(result.records[0], by_agent, self.model[old]["scope"], limit, replaces=old)
            if not by_agent:
                self.model[old]["status"] = "superseded"

    @rule(by_agent=st.sampled_from([False, False, True]), place=places, scope=st.none() | scopes)
    def approve(self, by_agent, place, scope):
        name = self.pick(place, "candidate")
        state = self.model[name]
        old = self.model.get(state["replaces"])
        allowed = not by_agent and state["status"] == "candidate" and (not old or old["status"] == "active")
        if self.attempt(allowed, lambda: self.api(by_agent).approve(name, scope=scope)):
            state.update(status="active", scope=scope or state["scope"])
            if old and old["scope"] == state["scope"]:
                old["status"] = "superseded"

    @rule(by_agent=st.booleans(), place=places)
    def archive(self, by_agent, place):
        name = self.pick(place, "active")
        allowed = self.can_change(name, by_agent) and not (by_agent and name in self.archivings)
        if result := self.attempt(allowed, lambda: self.api(by_agent).archive(name)):
            if by_agent:
                self.archivings[name] = result.records[0].id
            else:
                self.model[name]["status"] = "archived"

    @rule()
    def approve_archivings(self):
        while self.archivings:
            name, proposal = self.archivings.popitem()
            self.repo.approve(proposal)
            if self.model[name]["status"] == "active":
                self.model[name]["status"] = "archived"

    @rule(
        by_agent=st.sampled_from([False, False, True]),
        place=places,
        step=st.sampled_from([("reject", "candidate", "rejected"), ("restore", "archived", "active")]),
    )
    def reject_or_restore(self, by_agent, place, step):
        command, before, after = step
        name = self.pick(place, before)
        allowed = not by_agent and self.model[name]["status"] == before
        if self.attempt(allowed, lambda: getattr(self.api(by_agent), command)(name)):
            self.model[name]["status"] = after

    @rule(by_agent=st.booleans(), place=places)
    def forget(self, by_agent, place):
        name = self.pick(place, "any")
        allowed = not by_agent and self.model[name]["status"] != "forgotten"
        if self.attempt(allowed, lambda: self.api(by_agent).forget(name, yes=True)):
            self.model[name]["status"] = "forgotten"
            self.archivings.pop(name, None)

    @rule()
    def commit(self):
        self.repo.commit()
        assert found(self.reader, "walrus", at="HEAD") == self.knowledge("project")

    @rule()
    def recall(self):
        hits = self.reader.recall("walrus", mode="keyword", budget=50_000).retrieved_hits
        knowledge = self.knowledge("project", "global", "local")
        assert {hit.id for hit in hits} <= knowledge

    def knowledge(self, *scopes):
        return {
            name
            for name, state in self.model.items()
            if state["status"] == "active" and not state["hidden"] and not state["expired"] and state["scope"] in scopes
        }

    @invariant()
    def an_agent_retrieves_what_is_active_unexpired_and_not_for_people_only(self):
        assert set(ids(self.reader.list())) == self.knowledge("project", "global", "local")
        assert found(self.reader, "walrus") == self.knowledge("project", "global")

    @invariant()
    def a_person_sees_every_status_as_the_model_has_it(self):
        listed = {each.id: each.status for each in self.repo.list(status="all").records if each.action != "archive"}
        assert listed == {name: state["status"] for name, state in self.model.items() if state["status"] != "forgotten"}


def test_no_agent_ever_retrieves_what_is_not_knowledge(tmp_path, monkeypatch):
    run_state_machine_as_test(
        lambda: Lifecycle(tmp_path, monkeypatch), settings=settings(max_examples=8, stateful_step_count=30)
    )
