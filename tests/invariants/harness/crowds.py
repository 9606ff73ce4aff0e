"""Many processes at once in the worktrees of one clone, each keeping a list of what it was promised."""

import asyncio
import multiprocessing
import os
import random
import re
import sys
import time
import traceback
import warnings
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import holdfast
from holdfast import HoldfastError
from holdfast.history.reading import read_history
from holdfast.records.usage import usage_log
from holdfast.working.trails import trails_here
from tests.invariants.harness import faults
from tests.scratch import Repo

_DOCUMENTS = 12
_COUNTER = "tally/count.md"


class Report(NamedTuple):
    """`promised` holds pairs of a kind of write and its id. `broken` says in words what went wrong."""

    counts: Counter
    promised: list
    broken: list


def gather(world, *, writers, readers, seconds, seed=0):
    """Run a crowd, with an MCP server, an indexer and someone who commits and switches branches, then audit it."""
    project = Repo.create(world.project.root)
    project.commit(_edition(0))
    project.git("branch", "other")
    project.core_write(_COUNTER, text="0\n", scope="global")
    trees = [project, *(project.worktree(f"desk{number}") for number in range(3))]
    parts = [
        *((_Member.write, trees[at % 4], at % 3 == 2) for at in range(writers)),
        *((_Member.read, trees[at % 3 // 2], at % 2 == 1) for at in range(readers)),
        *((_Member.write_in_a_sandbox, trees[-1], False) for _ in range(1 + writers // 16)),
        (_Member.converse, trees[1], True),
        (_Member.leave_a_trail, project.worktree("quiet"), True),
        (_Member.ask_history, project.worktree("past"), False),
        (_Member.serve, project, False),
        (_Member.index, project, False),
        (_Member.switch, project, False),
    ]
    until = time.time() + seconds
    reports = together(
        partial(_take_part, act, tree.root, by_program, f"{seed}.{at}", until)
        for at, (act, tree, by_program) in enumerate(parts)
    )
    whole = Report(Counter(), [], [])
    for report in reports:
        whole.counts.update(report.counts)
        whole.promised.extend(report.promised)
        whole.broken.extend(report.broken)
    whole.broken.extend(_losses(world, trees, whole))
    return whole


def duel(world, contest, rivals=2):
    """Several people act on one record at the same instant. Gives each one's error code, or `won`."""
    fields = {"kind": "fact", "title": f"Contested {os.urandom(4).hex()}", "body": os.urandom(8).hex(" ")}
    maker = world.project.agent.propose if contest == "approve" else world.project.add
    (record,) = maker([fields | {"sources": ["a talk"]}]).records
    start = multiprocessing.get_context("fork").Barrier(rivals)
    _STARTS.append(start)
    outcomes = together(partial(_contend, world.project.root, contest, record.id, at) for at in range(rivals))
    _STARTS.pop()
    return sorted(outcomes)


def together(jobs):
    """Run each job in a process of its own."""
    jobs = list(jobs)
    with (
        warnings.catch_warnings(action="ignore", category=DeprecationWarning),
        ProcessPoolExecutor(len(jobs), multiprocessing.get_context("fork")) as pool,
    ):
        return [future.result() for future in [pool.submit(job) for job in jobs]]


# A barrier cannot be sent to a process, only inherited.
_STARTS = []


def _contend(root, contest, record_id, number):
    memory = holdfast.open(root, actor="human")
    _STARTS[-1].wait(60)
    try:
        if contest == "approve":
            memory.approve(record_id)
        else:
            memory.supersede(record_id, title=f"Answer {number} to {record_id}", body=f"Mine is {number}.")
    except HoldfastError as error:
        return error.code
    return "won"


def _take_part(act, root, by_program, name, until):
    member = _Member(Repo(root), by_program, name, until)
    while True:
        try:
            act(member)
        except HoldfastError as error:
            member.report.counts[error.code] += 1
            if error.code != "SNAPSHOT_MOVING":
                member.report.broken.append(f"{act.__name__}: {error}")
        except Exception:
            member.report.broken.append(traceback.format_exc())
        if time.time() > until:
            return member.report


class _Member:
    """One process of the crowd. It calls the Python API, or starts the program anew for each command."""

    def __init__(self, repo, by_program, name, until):
        self.report = Report(Counter(), [], [])
        self._repo, self._by_program, self._until = repo, by_program, until
        self._chance = random.Random(name)
        self._open = {actor: holdfast.open(repo.root, actor=actor) for actor in ("human", "agent")}

    def write(self):
        self._chance.choice([self._wrap, self._wrap, self._add, self._review, self._replace, self._count])()

    def write_in_a_sandbox(self):
        """Its wraps wait in the worktree, while everybody else reads them there and moves them home."""
        sandbox = [self._repo.root.with_name("project") / ".git", Path.home()]
        line = ["wrap", "--goal", "Count the beavers", "--summary", "More", "--constraint", constraint := self._words()]
        run = faults.run(line, self._repo.root, actor="agent", sandbox=sandbox)
        if not run.acknowledged or [each.partition(":")[0] for each in run.envelope["warnings"]] != ["PENDING_SAVE"]:
            self.report.broken.append(f"in a sandbox: {run.envelope.get('error') or run.output}")
        if run.acknowledged:
            self.report.counts["wraps in a sandbox"] += 1
            self.report.promised.extend([("wrap", run.envelope["data"]["sessionId"]), ("constraint", constraint)])

    def read(self):
        command, field, hits = self._chance.choice(
            [("query", "query", "hits"), ("context pack", "goal", "hits"), ("recall", "goal", "retrievedHits")]
        )
        size = {"topK": _DOCUMENTS} if command == "query" else {"budget": 20_000}
        answer = self._call(command, {field: "otters edition", "view": "full", "mode": "keyword"} | size)
        self._check_answer(answer, answer[hits])
        self._call(self._chance.choice(["inbox", "list", "core", "log", "status"]), {})

    def converse(self):
        """A guard stops a command once and a proof passes, whatever the others are writing."""
        tool, session = self._words().split()[0], self._words().replace(" ", "-")
        self._call("add", self._draft() | {"triggers": {"commands": [tool]}, "guard": True, "proof": "test -d guide"})
        send = partial(self._send, session)
        refusals = ["deny" in send("PreToolUse", tool_name="Bash", tool_input={"command": tool}) for _ in range(2)]
        if refusals != [True, False]:
            self.report.broken.append(f"a guard refused {refusals}")
        self._repo.write(f"{tool}.py", "x = 1\n")
        send("PostToolUse", tool_name="Write", tool_input={"file_path": f"{tool}.py"})
        if any(each["standing"] != "proven" for each in self._call("check", {"run": True})["records"]):
            self.report.broken.append("a proof that holds was not proven")
        self._call("why", {"target": "guide/0.md"})
        self.report.counts["guards"] += 1

    def leave_a_trail(self):
        """Hooks that run at the same instant note every edit, tell a record once and count it once. A wrap ends that.

        Nobody else wraps on this branch, since that might rightly drop the notes.
        """
        name, send = self._words().split()[0], partial(self._send, self._words().replace(" ", "-"))
        files = [f"{name}/{number}.py" for number in range(3)]
        for path in files:
            self._repo.write(path, "x = 1\n")
        (record,) = self._call("add", self._draft() | {"anchors": files})["records"]
        with ThreadPoolExecutor() as pool:
            edits = [{"tool_name": "Write", "tool_input": {"file_path": path}} for path in files]
            told = sum(record["id"] in reply for reply in pool.map(lambda edit: send("PostToolUse", **edit), edits))
            list(pool.map(lambda _: send("Stop", last_assistant_message=f"See [{record['id']}]."), range(2)))
        noted = [sorted(trail.files) for trail in trails_here(self._repo.workspace()) if trail.files]
        self.report.promised.append(("wrap", self._call("wrap", self._wrapping(), "agent")["sessionId"]))
        left = [trail.files for trail in trails_here(self._repo.workspace()) if trail.files]
        cited = usage_log(self._repo.workspace()).read().cited[record["id"]]
        if (told, cited, noted, left) != (1, 1, [files], []):
            self.report.broken.append(f"parallel hooks: told {told}, cited {cited}, noted {noted}, left {left}")
        self.report.counts["trails of parallel hooks"] += 1

    def ask_history(self):
        """It commits and amends, while others index their branches and `gc` removes what it has amended away."""
        for amend in ([], ["--amend"]):
            self._repo.write("dive.py", f"DEPTH = {self._chance.random()}\n")
            self._repo.git("add", "dive.py")
            self._repo.git("commit", "--quiet", *amend, "-m", self._words())
            found = read_history(self._repo.workspace(), lambda history: history.touching("dive.py"), seconds=None)
            if [commit.sha for commit in found] != (wanted := self._repo.git("rev-list", "HEAD", "dive.py").split()):
                self.report.broken.append(f"history gives {[commit.sha for commit in found]}, and git {wanted}")
            self.report.counts["histories compared with git"] += 1
        time.sleep(0.5)

    def _send(self, session, name, **fields):
        event = {"hook_event_name": name, "session_id": session, "cwd": str(self._repo.root), **fields}
        return self._repo.cli("hook", "claude", stdin=event).stdout

    def index(self):
        self._call("ingest", {"mode": "keyword"})
        self.report.counts["ingests"] += 1
        if self._chance.random() < 0.2:
            self.report.counts["commits removed by gc"] += self._call("gc", {})["commits"]
        time.sleep(0.2)

    def switch(self):
        self._repo.git("switch", "--quiet", "other" if self._repo.git("branch", "--show-current") == "main" else "main")
        self.report.counts["branch switches"] += 1
        time.sleep(self._chance.uniform(0, 2))
        if self._chance.random() < 0.5:
            for path, text in _edition(self.report.counts["branch switches"]).items():
                self._repo.write(path, text)
            self._repo.git("commit", "--quiet", "-m", "Revise", "--", "guide")
            time.sleep(self._chance.uniform(0, 2))

    def serve(self):
        asyncio.run(self._talk_to_the_server())

    async def _talk_to_the_server(self):
        from mcp import ClientSession, StdioServerParameters, stdio_client

        line = ["-m", "holdfast", "mcp", "--cwd", str(self._repo.root)]
        server = StdioServerParameters(command=sys.executable, args=line, env=dict(os.environ))
        async with stdio_client(server, sys.__stderr__) as streams, ClientSession(*streams) as session:
            await session.initialize()
            while not self.report.counts["MCP calls"] or time.time() < self._until:
                wrapped = await self._tool(session, "wrap", self._wrapping())
                if wrapped:
                    self.report.promised.append(("wrap", wrapped["sessionId"]))
                if found := await self._tool(session, "search", {"query": "otters edition", "view": "full"}):
                    self._check_answer(found, found["hits"])

    async def _tool(self, session, name, arguments):
        result = await session.call_tool(name, arguments)
        self.report.counts["MCP calls"] += 1
        if not result.is_error:
            return result.structured_content
        self.report.counts[result.structured_content["error"]["code"]] += 1
        if result.structured_content["error"]["code"] != "SNAPSHOT_MOVING":
            self.report.broken.append(f"MCP {name}: {result.content}")
        return None

    def _wrap(self):
        payload = self._wrapping()
        wrapped = self._call("wrap", payload, "agent")
        self.report.promised.append(("wrap", wrapped["sessionId"]))
        self.report.promised.append(("constraint", payload["constraints"][0]))

    def _wrapping(self):
        return {"goal": "Count the beavers", "summary": self._words(), "constraints": [self._words()]}

    def _add(self):
        scope = self._chance.choice(["project", "project", "global", "local"])
        (record,) = self._call("add", self._draft() | {"scope": scope})["records"]
        self.report.promised.append(("active", record["id"]))
        self._call("show", {"id": record["id"]})

    def _review(self):
        (record,) = self._call("propose", self._draft(), "agent")["records"]
        self._call("approve", {"ids": [record["id"]], "here": True})
        self.report.counts["further writes"] += 1
        self.report.promised.append(("active", record["id"]))

    def _replace(self):
        (old,) = self._call("add", self._draft())["records"]
        new = self._call("supersede", self._draft() | {"id": old["id"]})["records"][0]
        self.report.promised.extend([("superseded", old["id"]), ("active", new["id"])])

    def _count(self):
        """Everyone adds one to the same file. Each must either win or be told."""
        where = {"path": _COUNTER, "scope": "global"}
        seen = self._call("core read", where)
        try:
            self._call("core write", where | {"text": f"{int(seen['content']) + 1}\n", "basedOn": seen["version"]})
        except HoldfastError as error:
            if error.code != "CONFLICT":
                raise
            self.report.counts["stale edits refused"] += 1
        else:
            self.report.promised.append(("count", ""))

    def _draft(self):
        return {"kind": "fact", "title": self._words(), "body": self._words(), "sources": ["a talk"]}

    def _words(self):
        return " ".join("".join(self._chance.choices("bcdfglmnprstaeiou", k=6)) for _ in range(5))

    def _call(self, command, payload, actor="human"):
        if not self._by_program:
            data = getattr(self._open[actor], command.replace(" ", "_"))(payload).to_json()
        else:
            words, stdin = ["--input", "-"], payload
            if command == "core write":  # Its `--input` is the text itself.
                words += [payload["path"], "--scope", payload["scope"], "--based-on", payload["basedOn"]]
                stdin = payload["text"]
            envelope = self._repo.json(*command.split(), *words, stdin=stdin, actor=actor)
            if not envelope["ok"]:
                raise HoldfastError(**envelope["error"])
            data = envelope["data"]
        harmless = ("SNAPSHOT_MOVING", "MODEL_UNAVAILABLE", "ABSTAINED")
        self.report.broken.extend(f"{command}: {each}" for each in data["warnings"] if not each.startswith(harmless))
        return data

    def _check_answer(self, answer, hits):
        self.report.counts["answers"] += 1
        committed = [hit for hit in hits if not hit["uncommitted"] and hit["path"].startswith("guide/")]
        self.report.counts["hits compared with their commit"] += len(committed)
        for hit in committed:
            wanted = _edition_at(self._repo.root, answer["snapshotSha"])
            if re.findall(r"edition (\d+)", hit["text"]) != [wanted]:
                self.report.broken.append(f"{answer['snapshotSha']} is edition {wanted}, but gave {hit}")


def _edition(number):
    """Every commit of the guide says in each file which one it is."""
    return {f"guide/{at}.md": f"# Raft {at}\n\nOtters of raft {at}, edition {number}.\n" for at in range(_DOCUMENTS)}


@cache
def _edition_at(root, commit):
    return re.search(r"edition (\d+)", Repo(root).git("show", f"{commit}:guide/0.md"))[1]


def _losses(world, trees, report):
    threads = trees[0].threads(all=True, wraps=10**6).threads
    held = {("wrap", wrap.session_id) for thread in threads for wrap in thread.timeline}
    held |= {("constraint", text) for thread in threads for text in thread.constraints}
    held |= {(record.status, record.id) for tree in trees for record in tree.list(status="all").records}
    yield from (f"lost: {each}" for each in report.promised if each[0] != "count" and each not in held)
    counted, promised = int(trees[0].core_read(_COUNTER, scope="global").content), report.promised.count(("count", ""))
    if counted != promised:
        yield f"the shared file counts {counted} of {promised} edits"
    if uncommitted := world.global_store.git("status", "--porcelain"):
        yield f"the global store is not committed: {uncommitted}"
    # What `recall` resumes from is kept up wrap by wrap, and must equal what the sessions add up to.
    for thread in threads:
        if trees[0].recall(thread=thread.id, budget=10**7, mode="keyword").constraints != thread.constraints:
            yield f"the saved state of thread {thread.id} differs from its sessions"
    report.counts["acknowledged writes"] = report.counts.pop("further writes", 0) + sum(
        kind != "constraint" for kind, _ in report.promised
    )
