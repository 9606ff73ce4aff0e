"""What each hook costs, as a multiple of `python -c pass`.

    python -m benchmarks.hooks [--work WORK] [--records N] [--rounds N]

The code is Python's standard library. Every record is anchored to one of its functions, and made of sentences from
its docstrings. One in ten also has triggers, quotes an error and applies to a folder. There are also 20 rules, core
memory, a thread, an inbox and a settings file. Each figure is the least of several interleaved runs of the whole
process, and each round starts with no conversations. WORK keeps the repository, so the next run pins no anchors.
"""

import argparse
import ast
import compileall
import json
import os
import random
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import holdfast
from benchmarks.sets import commit, git, print_row, write
from holdfast.anchors.code import Code
from holdfast.anchors.current import code_of
from holdfast.anchors.pinning import fingerprint
from holdfast.formats.record_file import read_record, render_record
from holdfast.model import actor
from holdfast.model.anchors import parse_target
from holdfast.model.records import Anchor, Record, Source, Triggers, file_name
from holdfast.model.times import timestamp, to_the_second
from holdfast.workspace import Workspace

PROGRAM = shutil.which("holdfast", path=os.path.dirname(sys.executable)) or "holdfast"
LEFT_OUT = {"site-packages", "test", "tests", "idle_test", "lib2to3"}
DOCUMENTS = {
    "AGENTS.md": "Prices are rounded by `round_price()` in `shop/prices.py`.\n" + "Keep `commits` small.\n" * 100,
    "docs/adr/0001-tax.md": "# Tax comes last\n\nStatus: accepted\n\nSee `shop/tax.py`.\n",
    "shop/prices.py": "def round_price(price):\n    return round(price, 2)\n",
    "shop/tax.py": "RATE = 0.2\n",
}
SETTINGS = ".holdfast/config.toml"
BUILT = ".git/built"
REVERTED, SETTING = "lib/tabnanny.py", "verbose = 0"
TARGET, TARGET_BEFORE = 6, 4
RULES = 20
COMMANDS = (
    "twine upload", "npm publish", "cargo publish", "git push --force", "terraform apply", "kubectl delete",
    "docker push", "scripts/deploy*", "alembic downgrade", "make release", "gh release create", "aws s3 rm",
)  # fmt: skip
Timing = tuple[float, float]


def library() -> dict[str, str]:
    folder = Path(sysconfig.get_path("stdlib"))
    paths = (path.relative_to(folder) for path in sorted(folder.rglob("*.py")))
    return {
        f"lib/{path.as_posix()}": (folder / path).read_text(encoding="utf-8", errors="replace")
        for path in paths
        if not LEFT_OUT.intersection(path.parts)
    }


def functions(body: list[ast.stmt], prefix: str = "") -> list[tuple[str, str]]:
    """Each function's full name and docstring."""
    found = [(prefix + node.name, ast.get_docstring(node) or "") for node in body if isinstance(node, ast.FunctionDef)]
    classes = (node for node in body if isinstance(node, ast.ClassDef))
    return found + [each for node in classes for each in functions(node.body, f"{prefix}{node.name}.")]


def pinned(code: Code, target: str, head: str) -> Anchor:
    """As `add` pins it, without the search for copies of its code. That takes far longer, and no case needs it."""
    place = parse_target(target)
    return Anchor(target, head[:12], fingerprint(place, code.tree), code.reach(place).stored)


def code_in(root: Path) -> Code:
    return code_of(Workspace(root, actor.agent()))


def facts_in(root: Path, most: int | None = None) -> list[Record]:
    files = sorted(root.glob("docs/memory/facts/*-*.md"))[:most]
    return [read_record(file.read_bytes(), f"facts/{file.name}").record for file in files]


def is_built(root: Path) -> bool:
    """Whether an earlier run finished building it, and pinned anchors as this version does."""
    if not (root / BUILT).exists():
        return False
    git(root, "checkout", "--", ".")  # A run may have been ended in the middle of a case.
    code, anchors = code_in(root), (record.anchors[0] for record in facts_in(root, 20))
    return all(anchor == pinned(code, anchor.target, anchor.commit) for anchor in anchors)


def build(root: Path, count: int) -> None:
    files, chance = library(), random.Random(0)
    found = [(f"{path}::{name}", doc) for path, text in files.items() for name, doc in functions(ast.parse(text).body)]
    targets = [target for target, times in Counter(target for target, _ in found).items() if times == 1]
    sentences = re.findall(r"[A-Z][a-z][a-z ,]{40,140}\.", " ".join(" ".join(doc for _, doc in found).split()))
    # In order, so that each file is parsed once.
    targets = sorted(chance.sample(targets, min(count, len(targets))))

    def fact(number: int, anchor: Anchor) -> Record:
        title, body = f"{chance.choice(sentences)[:60]} {number}", " ".join(chance.sample(sentences, 3))
        plain = Record(f"r{number:09}", "fact", title, body, anchors=[anchor], sources=[Source("issue", f"#{number}")])
        created = to_the_second(timestamp(1_700_000_000 + chance.randrange(count)))
        plain = plain.replace(created=created, approved_by="dev@example.com")
        if number % 10:
            return plain
        return plain.replace(
            body=f"{body} It says `cannot reach shard {number} in time`.",
            triggers=Triggers([f"{COMMANDS[number // 10 % len(COMMANDS)]} app{number}"], [f"lease {number} was lost"]),
            guard=True,
            applies=[f"services/app{number}/"],
        )

    def rule() -> dict[str, object]:
        title, body = chance.sample(sentences, 2)
        return {"kind": "decision", "title": title[:60], "body": body, "sources": ["#1"]}

    core = {f"docs/memory/{name}.md": " ".join(chance.sample(sentences, 20)) for name in ("product", "conventions")}
    head = commit(root, files | core | DOCUMENTS | {"notes.txt": "Plain.\n", SETTINGS: "[core]\nbudget_percent = 10\n"})
    person, agent = holdfast.open(root, actor="human"), holdfast.open(root, actor="agent")
    code = code_in(root)
    facts = [fact(number, pinned(code, targets[number % len(targets)], head)) for number in range(count)]
    write(root, {f"docs/memory/{file_name(record)}": render_record(record) for record in facts})
    person.add([rule() for _ in range(RULES)])
    commit(root, {})
    commit(root, {REVERTED: files[REVERTED].replace(SETTING, f"{SETTING} + 1")})
    git(root, "revert", "--no-edit", "HEAD")
    agent.propose([rule() for _ in range(5)])
    for _ in range(20):
        agent.wrap(goal=sentences[0], summary=chance.choice(sentences), next_actions=chance.sample(sentences, 3))
    (root / BUILT).touch()


def prepare(root: Path, count: int) -> None:
    """The repository as it was built, with its index up to date."""
    if not is_built(root):
        if root.exists():
            shutil.rmtree(root)
        build(root, count)
    time.sleep(2.1)  # No cache trusts a file that was written a moment ago.
    holdfast.open(root).ingest(mode="keyword")


def timed(root: Path, command: list[str], stdin: bytes = b"") -> tuple[Timing, str]:
    """Elapsed and processor seconds, and the output."""
    import resource

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, started = used(), time.perf_counter()
    done = subprocess.run(command, cwd=root, input=stdin, capture_output=True, check=True)
    return (time.perf_counter() - started, used() - before), done.stdout.decode()


class Conversation:
    """A new conversation. Each event names a text that its reply must have, or must get no reply."""

    def __init__(self, root: Path) -> None:
        self.root, self.id, self.reply = root, str(uuid.uuid4()), ""

    def send(self, name: str, expected: str = "", **details: object) -> Timing:
        event = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.root), **details}
        timing, self.reply = timed(self.root, [PROGRAM, "hook", "claude"], json.dumps(event).encode())
        assert expected in self.reply if expected else not self.reply, (event, self.reply)
        return timing

    def touch(self, tool: str, path: str, expected: str = "") -> Timing:
        return self.send("PostToolUse", expected, tool_name=tool, tool_input={"file_path": path})

    def before(self, command: str, expected: str = "") -> Timing:
        return self.send("PreToolUse", expected, tool_name="Bash", tool_input={"command": command})

    def fail(self, error: str, expected: str = "") -> Timing:
        return self.send("PostToolUseFailure", expected, tool_name="Bash", tool_input={"command": "make"}, error=error)


def read_settings(root: Path) -> None:
    """Settings are parsed once after they change, which is rare. No case should pay for the benchmark's changes."""
    time.sleep(0.1)
    Conversation(root).before("true")


def one_round(root: Path, tasks: dict[str, Callable[[Conversation], Timing]]) -> dict[str, Timing]:
    for folder in ("trails", "cache/conversations"):
        shutil.rmtree(root / ".git/holdfast" / folder, ignore_errors=True)
    read_settings(root)
    return {name: task(Conversation(root)) for name, task in tasks.items()}


def cases(root: Path) -> dict[str, Callable[[Conversation], Timing]]:
    records = facts_in(root)
    targets = {record.id: record.anchors[0].target for record in records}
    paths = {id: target.partition("::")[0] for id, target in targets.items()}
    record = sorted(records, key=lambda record: (root / paths[record.id]).stat().st_size)[len(records) // 2]
    path = paths[record.id]
    source = (root / path).read_text(encoding="utf-8")
    size = f"{len(source.splitlines()):,} lines and {Counter(paths.values())[path]} records"
    print(f"The anchored file is that of the median record: {path}, with {size}.\n")

    def after_a_read(conversation: Conversation) -> Conversation:
        conversation.touch("Read", path, "Records about")
        return conversation

    def with_file(file: str, text: str, step: Callable[[], Timing]) -> Timing:
        before = (root / file).read_bytes()
        (root / file).write_text(text, encoding="utf-8")
        try:
            return step()
        finally:
            (root / file).write_bytes(before)
            code = code_in(root)
            for target in (target for id, target in targets.items() if paths[id] == file):
                code.reach(parse_target(target))  # The cache as it was, so that no case pays for another's edit.

    def with_new_line(step: Callable[[], Timing]) -> Timing:
        """No hook has seen this content, so the file has to be parsed."""
        return with_file(path, f"{source}new_{uuid.uuid4().hex} = 1\n", step)

    def edit_elsewhere(conversation: Conversation) -> Timing:
        after_a_read(conversation)
        return with_new_line(lambda: conversation.touch("Edit", path))

    def edit_anchored(conversation: Conversation) -> Timing:
        first_told = re.findall(r"- \[(\w+)\]", after_a_read(conversation).reply)[0]
        signature = f"def {re.split('[.:]', targets[first_told])[-1]}("
        edited = source.replace(signature, f"{signature}_{uuid.uuid4().hex}, ")
        return with_file(path, edited, lambda: conversation.touch("Edit", path, "may be stale"))

    def rename(conversation: Conversation) -> Timing:
        call = {"tool_name": "Edit", "tool_input": {"file_path": "shop/prices.py", "old_string": "def round_price("}}
        return with_file("shop/prices.py", "", lambda: conversation.send("PostToolUse", "AGENTS.md:1", **call))

    def stop_reminding(conversation: Conversation) -> Timing:
        def stop() -> Timing:
            read_settings(root)
            return conversation.send("Stop", "nothing was")

        conversation.send("SessionStart", "Goal:")
        return with_file(SETTINGS, "[hooks]\nremind_to_wrap = true\n", stop)

    name = re.split("[.:]", targets[record.id])[-1]
    line = source[: source.index(f"def {name}(")].count("\n") + 1
    reverted_edit = {"tool_name": "Edit", "tool_input": {"file_path": REVERTED, "new_string": SETTING}}
    new_file = {"tool_name": "Write", "tool_input": {"file_path": "lib/new.py"}}
    return {
        "Before a command, nothing to say": lambda c: c.before("cd lib && git status | head; uv run pytest -x"),
        "Before a new file, nothing to say": lambda c: c.send("PreToolUse", **new_file),
        "Before a command that a guard refuses": lambda c: c.before("twine upload app0", "deny"),
        "Failed command, nothing to say": lambda c: c.fail("test_a PASSED\n" * 200 + "KeyError: 'name'"),
        "Failed command, with a quoted message": lambda c: c.fail("Error: cannot reach shard 10 in time", "Records"),
        "Failed command, with a traceback": lambda c: c.fail(f'File "{path}", line {line}\nKeyError', "traceback"),
        "Session start": lambda c: c.send("SessionStart", "Rules on record", source="startup"),
        'Prompt: "continue"': lambda c: c.send("UserPromptSubmit", prompt="continue"),
        "Prompt with no record": lambda c: c.send("UserPromptSubmit", prompt="Make the checkout button teal on mobile"),
        "Prompt about a record": lambda c: c.send("UserPromptSubmit", record.id, prompt=f"Why: {record.title}?"),
        "Shell command": lambda c: c.send("PostToolUse", tool_name="Bash", tool_input={"command": "make test | tail"}),
        "Read, no records": lambda c: c.touch("Read", "notes.txt"),
        "Read, with records": lambda c: c.touch("Read", path, "Records about"),
        "The same read again": lambda c: after_a_read(c).touch("Read", path),
        "Read, with records, of a changed file": lambda c: with_new_line(lambda: c.touch("Read", path, "Records")),
        "Edit that leaves its records fresh": edit_elsewhere,
        "Edit that makes a record stale": edit_anchored,
        "Edit where a change was reverted": lambda c: c.send("PostToolUse", "was reverted", **reverted_edit),
        "Read of a file that an ADR names": lambda c: c.touch("Read", "shop/tax.py", "ADRs that name"),
        "Edit that renames what AGENTS.md names": rename,
        "Stop": lambda c: c.send("Stop"),
        "Stop with the reminder on, and no edit seen": stop_reminding,
    }


def output_cost(root: Path, megabytes: int) -> float:
    """Processor seconds of a failed command's hook, past reading and decoding its event."""
    text = "warning: step 12 of the build took a long time...\n" * (20_000 * megabytes)
    call = {"session_id": "large", "tool_name": "Bash", "tool_input": {"command": "make"}, "error": text}
    event = json.dumps({"hook_event_name": "PostToolUseFailure", **call}).encode()
    commands = ([PROGRAM, "hook", "claude"], [sys.executable, "-c", "import json, sys; json.load(sys.stdin.buffer)"])
    hook, reading = (min(timed(root, command, event)[0][1] for _ in range(5)) for command in commands)
    return hook - reading


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--work", type=Path)
    parser.add_argument("--records", type=int, default=10_000)
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    compileall.compile_dir(Path(holdfast.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["HOLDFAST_HOME"] = os.path.join(scratch, "home")
        root = (arguments.work or Path(scratch)).resolve() / f"hooks-{arguments.records}"
        prepare(root, arguments.records)
        tasks = {"bare": lambda _: timed(root, [sys.executable, "-c", "pass"])[0]} | cases(root)
        rounds = [one_round(root, tasks) for _ in range(arguments.rounds)]
        small, large = output_cost(root, 1), output_cost(root, 50)
    least = {name: [min(each[name][kind] for each in rounds) for kind in (0, 1)] for name in tasks}
    bare = least.pop("bare")
    print_row("Hook", "Elapsed", "Processor", heading=True)
    for name, costs in least.items():
        print_row(name, *(f"{cost / unit:.1f} x" for cost, unit in zip(costs, bare, strict=True)))
    print(f"\n`python -c pass` took {bare[0] * 1000:.1f} ms.")
    print(f"The target is {TARGET} x, and {TARGET_BEFORE} x before a tool with nothing to say.")
    print(f"Past reading it, 1 MB of output took {small * 1000:.0f} ms, and 50 MB {large * 1000:.0f} ms.")


if __name__ == "__main__":
    main()
